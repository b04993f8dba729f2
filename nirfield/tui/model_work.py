"""The long work on models. Each function runs in a subprocess, and hands back only what a screen shows."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from nirfield.wording.verdicts import rounded
from nirfield_models.arrays import Array, Mask
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.records import Figures
from nirfield_models.monitoring.history import History

if TYPE_CHECKING:
    from nirfield_models.fitting.validation import Validation


@dataclass(frozen=True, eq=False)
class Tested:
    """A head, and how it did."""

    head: Head
    figures: Figures
    notes: Sequence[str]
    #: The truth, the raw answer and whether that was trusted, for each sample. A model file holds none.
    samples: tuple[Array, Array, Mask] | None = None
    #: By sample id, worst first: the held-out answer beside the truth, in words.
    outliers: Mapping[str, str] = field(default_factory=dict)
    #: Of a validation on new samples.
    history: History | None = None

    @classmethod
    def as_saved(cls, head: Head) -> Self:
        return cls(head, head.validation, head.provenance["notes"])


@dataclass(frozen=True, eq=False)
class Outcome:
    model: Model
    heads: Sequence[Tested]
    #: What makes the report, kept pickled since to open it would import every method. Empty for none.
    report: bytes = b""

    @classmethod
    def as_saved(cls, model: Model) -> Self:
        return cls(model, list(map(Tested.as_saved, model.heads)))


def train_model(project: Path, targets: Sequence[str], choices: Mapping[str, Any]) -> Outcome:
    """The choice `adulterants` is the column of labels, and by label, an adulterant's name and level."""
    from nirfield.data import load_tables
    from nirfield.modelling.adulterants import labelled_as
    from nirfield.modelling.train import train

    tables, choices = load_tables(project), dict(choices)
    if "adulterants" in choices:
        choices["adulterants"] = labelled_as(tables, *choices["adulterants"])
    training = train(tables, targets, **choices)
    heads = [
        Tested(
            each.head,
            each.head.validation,
            each.head.provenance["notes"],
            _samples(each.validation),
            _outliers(each.cross_validation),
        )
        for each in training.heads
    ]
    return Outcome(training.model, heads, _report("model_report", training))


def validate_model(model: Model, data: Path) -> Outcome:
    from nirfield.data import load_tables
    from nirfield.modelling.validate import validate_heads

    tables = load_tables(data)
    validated = validate_heads(model, tables)
    heads = [
        Tested(head, own.figures, own.notes, _samples(own), history=own.history) for head, own in validated
    ]
    return Outcome(model, heads, _report("validation_report", model, validated, tables))


def update_model(model: Model, data: Sequence[Path], bias_only: bool) -> Outcome:
    from nirfield.modelling.update import update

    return Outcome.as_saved(update(model, data, bias_only=bias_only))


def transfer_model(model: Model, data: Path) -> Outcome:
    from nirfield.modelling.transfer import transfer

    return Outcome.as_saved(transfer(model, data))


def report_page(report: bytes) -> str:
    make: Callable[[], str] = pickle.loads(report)
    return make()


def _report(function: str, *arguments: object) -> bytes:
    return pickle.dumps(partial(_make_report, function, *arguments))


def _make_report(function: str, *arguments: object) -> object:
    from nirfield import reports

    return getattr(reports, function)(*arguments)


def _samples(validation: "Validation") -> tuple[Array, Array, Mask]:
    return validation.truth, validation.answers, validation.trusted


def _outliers(validation: "Validation") -> dict[str, str]:
    pairs = ((validation.results[row], validation.truth[row]) for row in validation.outliers)
    return {
        result.sample: f"is {truth}, taken for {result.nearest}"
        if result.estimate is None
        else f"lab {truth:g}, model {rounded(result.estimate, result)}"
        for result, truth in pairs
    }
