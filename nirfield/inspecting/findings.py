"""A first look in words and small tables, the same in the terminal, the terminal UI and the report."""

import numpy as np

from nirfield.inspecting.spectra import Column, FirstLook, ModeLook
from nirfield.text import counted
from nirfield.wording.models import Table
from nirfield_models.fitting.influence import FEWEST_FOR_OUTLIERS
from nirfield_models.frozen.spectra import describe_range
from nirfield_models.preprocessing.named import describe_steps
from nirfield_models.words import some_of

SIMULATED = "Simulated data: it says nothing about real samples."


def mode_facts(mode: ModeLook) -> list[tuple[str, str]]:
    measured, counts = mode.measured, np.bincount(mode.owners)
    each = f"{counts.min()}" + f" to {counts.max()}" * bool(np.ptp(counts))
    axis = f"{describe_range(measured.axis, measured.unit)}, {counted(len(measured.axis), 'point')}"
    facts = [
        ("Scans", f"{len(measured.samples):,}, from {counted(len(mode.samples), 'sample')} with {each} each"),
        ("Spectra", ", ".join(filter(None, [axis, measured.quantity]))),
    ]
    if not mode.usable.all():
        parts = some_of(f"{first:.6g}-{last:.6g}" for first, last in mode.stretches)
        facts.append(("Usable range", f"{parts}; the rest is saturated, missing or lost in noise"))
    if mode.has_components:
        shares = ", ".join(f"{100 * share:.1f} %" for share in mode.components.explained[:3])
        facts.append(("PCA", f"the first components explain {shares} {preprocessing(mode)}"))
    return [*facts, ("Replicate noise", _noise(mode)), *suspects(mode)]


def preprocessing(mode: ModeLook) -> str:
    steps = describe_steps(mode.preprocess)
    return "without preprocessing" if steps == "none" else f"after {steps}"


def suspects(mode: ModeLook) -> list[tuple[str, str]]:
    outliers = [outlier.sample for outlier in mode.outliers]
    none = f"not sought among fewer than {FEWEST_FOR_OUTLIERS} samples" if mode.influence is None else "none"
    facts = [("Outliers", f"{len(outliers)}, worst first: {some_of(outliers, 10)}" if outliers else none)]
    if mode.disagreeing:
        facts.append(("Scans disagree", f"in {some_of(mode.disagreeing, 10)}"))
    if mode.unreadable:
        facts.append(("Bad scans", f"dark, flat or incomplete in {some_of(mode.unreadable, 10)}"))
    return facts


def _noise(mode: ModeLook) -> str:
    if mode.noise is None:
        return "unknown, since no sample has two scans"
    worst = mode.noise.argmax()
    text = f"SD {np.median(mode.noise):.2g} (median), up to {mode.noise[worst]:.2g} at {mode.axis[worst]:.6g}"
    return text + f"; samples differ by {np.median(mode.means.std(axis=0)):.2g}" * (len(mode.samples) > 1)


def columns_table(look: FirstLook) -> Table:
    rows = [[each.name, f"{len(each.known):,}", _contents(each)] for each in look.columns]
    return Table("Columns", ["Column", "Samples", "Holds"], rows)


def _contents(column: Column) -> str:
    if column.kind == "class":
        return some_of((f"{label} ({count})" for label, count in column.counts.items()), 8)
    values = np.array(list(column.known.values()), float)
    spread = f", SD {values.std(ddof=1):.3g}" if len(values) > 1 else ""
    return f"{values.min():.4g} to {values.max():.4g}, mean {values.mean():.4g}{spread}"


def outliers_table(mode: ModeLook) -> Table:
    rows = [[sample, f"{scores:.2f}", f"{residual:.2f}"] for sample, scores, residual in mode.outliers]
    return Table(
        "Outliers, worst first (1 is the limit)", ["Sample", "Score distance", "Spectral residual"], rows
    )
