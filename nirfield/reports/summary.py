"""The page about a model, which opens with what a reader must know before any chart."""

from collections.abc import Sequence
from typing import NamedTuple

from nirfield.reports.drawing import with_unit
from nirfield.reports.page import Section, render
from nirfield.wording.authenticity import is_one_class, stopped
from nirfield.wording.models import (
    as_in_use,
    cautions,
    error_name,
    head_facts,
    is_pooled,
    percent,
    r_squared,
    subject,
    validation_facts,
)
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.records import Figures, Overlap

OVERLAPS_AT_THE_TOP = 3


class Tile(NamedTuple):
    name: str
    value: str
    remark: str


class HeadReport(NamedTuple):
    title: str
    method: str
    simulated: bool
    cautions: list[str]
    tiles: list[Tile]
    notes: Sequence[str]
    facts: list[tuple[str, str]]
    sections: Sequence[Section]


def model_page(kind: str, model: Model, heads: Sequence[HeadReport]) -> str:
    return render(
        "model.html", kind=kind, model=model, heads=heads, simulated=any(h.simulated for h in heads)
    )


def head_report(
    head: Head, validation: Validation, figures: Figures, notes: Sequence[str], sections: Sequence[Section]
) -> HeadReport:
    warnings = cautions(head)
    simulated = head.simulated or any(result.simulated for result in validation.results)
    if simulated and not head.simulated:
        warnings.append("Validated on simulated data: these figures say nothing about real samples.")
    if head.useful and validation.hopeless and "own_instruments" not in figures:
        warnings.append(f"On these samples the model did no better than {head.judge.baseline}.")
    if as_in_use(figures)["rejected"] > 0.5:
        warnings.append(
            "The model would give most of these samples no answer, so the other figures describe answers "
            "that nobody gets. If they were measured on another instrument, run `nirfield transfer`."
        )
    figures = {**figures, "overlaps": overlaps(figures)[:OVERLAPS_AT_THE_TOP]}
    facts = head_facts(head) + validation_facts(figures, head.unit)
    return HeadReport(
        subject(head),
        head.method,
        simulated,
        warnings,
        _tiles(head, as_in_use(figures)),
        notes,
        facts,
        sections,
    )


def overlaps(figures: Figures) -> list[Overlap]:
    """The pairs of classes that the gate cannot tell apart, worst first."""
    return sorted(figures.get("overlaps", ()), key=lambda pair: -pair["share"])


def _digits(figure: float | None) -> str:
    return "n/a" if figure is None else f"{figure:#.3g}".removesuffix(".")


def _tiles(head: Head, figures: Figures) -> list[Tile]:
    count = figures.get("outsiders", 0)
    caught = percent(1 - figures["outsiders_accepted"] / count) if count else "n/a"
    challenge = Tile("Caught", caught, f"of {count} foreign or spiked samples")
    if count and not figures["samples"]:
        return [challenge]
    if is_one_class(figures):
        own = [Tile("False alarms", percent(stopped(figures)), "of genuine samples are stopped")]
        own += [challenge] * bool(count)
    elif head.classes:
        own = [
            Tile("Accuracy", percent(figures["accuracy"]), f"chance: {percent(figures['chance'])}"),
            Tile(
                "Wrong verdicts",
                str(figures["wrong_verdicts"] + figures["outsiders_accepted"]),
                "samples of any class, known or not"
                if figures["outsiders"]
                else "samples given a wrong name",
            ),
        ]
    else:
        coverage = figures["coverage"]
        own = [
            Tile(
                with_unit(error_name(figures), head.unit),
                f"{figures['rmsep']:.3g}",
                f"guessing the mean: {figures['rmsep_of_mean']:.3g}",
            ),
            Tile("R²", _digits(r_squared(figures)), f"RPD: {_digits(figures['rpd'])}"),
            Tile(
                "Intervals cover",
                "n/a" if coverage is None else percent(coverage),
                "of the lab values; the aim is 95 %",
            ),
        ]
    return [
        *own,
        Tile(
            "Rejected",
            percent(figures["rejected"]),
            "of the training set"
            if is_pooled(figures)
            else f"inconclusive: {percent(figures.get('inconclusive', 0))}",
        ),
        Tile("Samples", str(figures["samples"]), figures["design"]),
    ]
