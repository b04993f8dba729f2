"""Several saved models, on the samples that none of them was trained on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import stats

from nirfield.data import Source, load_tables
from nirfield.errors import NirfieldError
from nirfield.modelling.assembly import Known
from nirfield.modelling.fingerprints import seen_by
from nirfield.modelling.predict import ModelSource, as_model
from nirfield.modelling.validate import judged, known_to_heads
from nirfield_drivers.table import SpectraTable
from nirfield_models.arrays import Floats
from nirfield_models.errors import ModelError
from nirfield_models.fitting.tasks.classes import ClassValidation
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.head import Head

_SIGNIFICANT = 0.05


@dataclass(frozen=True, eq=False)
class Entrant:
    model: str
    head: Head
    validation: Validation
    #: The chance of so large a gap to the best model by luck, by a paired t-test. None for the best itself.
    p_value: float | None = None

    @property
    def clearly_worse(self) -> bool:
        return self.p_value is not None and self.p_value < _SIGNIFICANT

    @property
    def losses(self) -> Floats:
        """For each sample, its squared error; or 1 unless it got its own name or, being of no class, none."""
        own = self.validation
        if isinstance(own, ClassValidation):
            return np.asarray(own.passed != own.genuine, float)
        return np.asarray((own.answers - own.truth) ** 2, float)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The heads that answer one target, all on the same samples."""

    target: str
    entrants: list[Entrant]
    notes: list[str]
    #: False where a model was trained on the samples, which would win it the comparison.
    ranked: bool = True

    def as_json(self) -> dict[str, Any]:
        each = [
            {"model": one.model, "validation": one.validation.figures, "p_value": one.p_value}
            for one in self.entrants
        ]
        return {"target": self.target, "models": each, "notes": self.notes}


def compare(
    models: Mapping[str, ModelSource], data: Source | Iterable[Source], target: str | None = None
) -> list[Comparison]:
    """One for each target that `data` has answers for. `models` are keyed by what to call them."""
    tables, by_target = load_tables(data), defaultdict(list)
    for name, model in models.items():
        try:
            for head, known, _ in known_to_heads(as_model(model), tables, target):
                key = (target or head.target).casefold(), head.applies_to, head.judge.kind
                by_target[key].append((name, head, known))
        except NirfieldError as error:
            raise NirfieldError(f"{name}: {error}") from error
    return [_on_common_samples(heads, tables) for heads in by_target.values()]


def _on_common_samples(
    heads: Sequence[tuple[str, Head, Known]], tables: Sequence[SpectraTable]
) -> Comparison:
    common = set.intersection(*(set(known) for *_, known in heads))
    seen = common & {sample for _, head, _ in heads for sample in seen_by(head, tables)}
    design, notes = "new samples", []
    if seen and seen < common:
        notes.append(f"Samples skipped because a model was trained on them or excluded them: {len(seen)}.")
        common -= seen
    elif seen:
        design = "the training samples themselves"
        notes.append("A model was trained on these samples, so its figures are optimistic. Use new samples.")
    entrants = []
    for name, head, known in heads:
        try:
            own = judged(head, tables, {s: truth for s, truth in known.items() if s in common}, design)
        except ModelError as error:
            raise NirfieldError(f"{name}: {error}") from error
        entrants.append(Entrant(name, head, own))
    readable = np.all([entrant.validation.judged for entrant in entrants], axis=0)
    if not readable.any():
        raise NirfieldError("No sample has scans that every model can read, so there is nothing to compare.")
    if not readable.all():
        notes.append(f"Samples skipped because a model cannot read their scans: {(~readable).sum()}.")
    entrants = [replace(e, validation=_only(e.validation, np.flatnonzero(readable))) for e in entrants]
    if seen >= common:
        return Comparison(heads[0][1].target, entrants, notes, ranked=False)
    best = min(entrants, key=lambda entrant: entrant.losses.mean())
    ranked = [e if e is best else replace(e, p_value=_p_value(e.losses - best.losses)) for e in entrants]
    return Comparison(heads[0][1].target, ranked, notes)


def _only(validation: Validation, rows: Iterable[int]) -> Validation:
    rows = list(rows)
    return replace(
        validation, results=[validation.results[row] for row in rows], truth=validation.truth[rows]
    )


def _p_value(differences: Floats) -> float:
    if len(differences) < 2 or not differences.any():
        return 1.0
    t = differences.mean() / max(stats.sem(differences), 1e-12 * np.abs(differences).max())
    return float(2 * stats.t.sf(t, len(differences) - 1))
