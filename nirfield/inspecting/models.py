"""Saved models and their comparisons in words and tables, for the terminal and for reports."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from nirfield.wording.authenticity import stopped
from nirfield.wording.models import (
    Table,
    error_name,
    head_facts,
    percent,
    r_squared,
    specification,
    title,
    validation_facts,
)
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.judges.quantity import Quantifier
from nirfield_models.frozen.model import Model
from nirfield_models.words import some_of

if TYPE_CHECKING:
    from nirfield.inspecting.comparison import Comparison, Entrant

_MOST_CLASSES = 40
_FINGERPRINTS = ("fingerprints", "corrected_with", "excluded_scans")


def model_facts(model: Model) -> list[tuple[str, str]]:
    facts = [("Name", model.name), ("Description", model.description), ("Model hash", model.checksum)]
    return [fact for fact in facts if fact[1]]


def making_facts(head: Head) -> list[tuple[str, str]]:
    """What `train` need not print, since whoever trains has just said it."""
    provenance, recipe = head.provenance, head.provenance["recipe"]
    calibrated = head.judge.calibrated_range if isinstance(head.judge, Quantifier) else ()
    settings = ", ".join(
        f"{name.replace('_', ' ')} {recipe[name]}" for name in ("effort", "false_rejection", "seed")
    )

    def stated(field: str) -> str:
        return some_of(dict.fromkeys(filter(None, (getattr(mode, field) for mode in head.inputs))))

    facts = [
        ("Classes", some_of(head.classes, _MOST_CLASSES)),
        ("Calibrated", " to ".join(f"{end:.4g} {head.unit}".rstrip() for end in calibrated)),
        ("Spectra", stated("quantity")),
        ("Instruments", some_of(sorted({name for mode in head.inputs for name in mode.instruments}))),
        ("Configuration", stated("configuration")),
        ("Reference", stated("reference_kind")),
        ("Data", some_of(provenance["data"])),
        ("Settings", settings + ", as published" * recipe["as_published"]),
        ("Made by", f"nirfield {provenance['nirfield']}"),
    ]
    return [fact for fact in facts if fact[1]]


def all_facts(head: Head) -> list[tuple[str, str]]:
    return head_facts(head) + making_facts(head) + validation_facts(head.validation, head.unit)


def described(model: Model) -> dict[str, Any]:
    """As JSON."""
    whole = {
        name: getattr(model, name) for name in ("name", "description", "checksum", "useful", "simulated")
    }
    return whole | {"heads": list(map(_head_described, model.heads))}


def _head_described(head: Head) -> dict[str, Any]:
    stated = ("unit", "quantity", "replicates", "instruments", "configuration", "reference_kind")
    needs = [
        {"mode": mode.name, "range": mode.axis[[0, -1]].tolist(), "points": len(mode.axis)}
        | {name: getattr(mode, name) for name in stated}
        for mode in head.inputs
    ]
    own = ("target", "method", "classes", "unit", "depends_on", "applies_to", "useful", "validation")
    return (
        {name: getattr(head, name) for name in own}
        | {"kind": head.judge.kind, "specification": specification(head), "needs": needs}
        | {name: value for name, value in head.provenance.items() if name not in _FINGERPRINTS}
    )


def side_by_side(models: Mapping[str, Model]) -> list[Table]:
    """For each target, a column for each model that answers it, and a row for each fact that any states."""
    by_target: dict[str, dict[str, dict[str, str]]] = {}
    for name, model in models.items():
        for head in model.heads:
            facts: dict[str, str] = {"Name": model.name, "Model hash": model.checksum[:12]}
            last = ""
            for label, text in all_facts(head):
                last = label or last
                facts[last] = "; ".join(filter(None, [facts.get(last), text]))
            by_target.setdefault(title(head), {})[name] = facts
    tables = []
    for target, columns in by_target.items():
        rows = [
            [label, *(own.get(label, "") for own in columns.values())]
            for label in _merged(list(columns.values()))
        ]
        tables.append(Table(target, ["", *columns], [row for row in rows if any(row[1:])]))
    return tables


def _merged(orders: list[dict[str, str]]) -> list[str]:
    """Every label, each after the one that it follows where it first appears."""
    merged: list[str] = []
    for labels in orders:
        place = 0
        for label in labels:
            if label not in merged:
                merged.insert(place, label)
            place = merged.index(label) + 1
    return merged


def comparison_table(comparison: "Comparison") -> Table:
    rows = []
    for entrant in comparison.entrants:
        if entrant.p_value is None:
            standing = "best" * (comparison.ranked and len(comparison.entrants) > 1)
        else:
            standing = (
                f"{'worse' if entrant.clearly_worse else 'not clearly worse'} (p = {entrant.p_value:.2g})"
            )
        figures = _figures(entrant)
        rows.append([entrant.model, *figures.values(), standing])
    first = comparison.entrants[0]
    heading = (
        f"{title(first.head)}, on the same {len(first.validation.results)} samples: {first.validation.design}"
    )
    return Table(heading, ["Model", *figures, ""], rows)


def _figures(entrant: "Entrant") -> dict[str, str]:
    figures = entrant.validation.figures
    if entrant.head.classes:
        others, known = figures["outsiders"], figures["samples"] > 0
        return {
            "Right verdicts": percent(1 - entrant.losses.mean()),
            "Wrong names": str(figures["wrong_verdicts"]),
            "Genuine stopped": percent(stopped(figures)) * known,
            "Others stopped": f"{others - figures['outsiders_accepted']} of {others}" * bool(others),
        }
    explained, coverage = r_squared(figures), figures["coverage"]
    return {
        error_name(figures): f"{figures['rmsep']:.3g}",
        "R²": "" if explained is None else f"{explained:z.3f}",
        "Bias": f"{figures['bias']:z.2g}",
        "Covered": "" if coverage is None else percent(coverage),
        "Rejected": percent(figures["rejected"]),
    }
