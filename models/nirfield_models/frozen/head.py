"""A head: the part of a model that answers one target."""

from collections.abc import Sequence

import numpy as np

from nirfield_models.arrays import Array, Floats, Mask
from nirfield_models.errors import ModelError
from nirfield_models.frozen.inputs import ModeInput, Origin, Readings
from nirfield_models.frozen.judges.judge import Judge
from nirfield_models.frozen.part import Part
from nirfield_models.frozen.records import Ancestor, Figures, Provenance
from nirfield_models.frozen.results import WITHHELD, Result, Results
from nirfield_models.frozen.spectra import Owned

_DISAGREE = "The scans give answers too far apart to be of one sample. See that no two samples share this id."
_NOT_TRANSFERRED = "No verdict: the model is not proven on this instrument, and must be transferred to it."
_UNPROVEN = " Nothing shows that the model was made for this instrument, so it is unproven there."


class Head(Part, tag="head"):
    method: str
    target: str
    inputs: tuple[ModeInput, ...]
    judge: Judge
    #: Trained on simulated data.
    simulated: bool
    #: Beat chance, or the mean, on samples that it had not seen.
    useful: bool
    validation: Figures
    provenance: Provenance
    #: The target of the earlier head whose class chooses this one, or its limits.
    depends_on: str = ""
    #: The classes of that head for which this one answers. Empty for all.
    applies_to: tuple[str, ...] = ()

    @property
    def classes(self) -> tuple[str, ...]:
        """Empty for a quantity."""
        return self.judge.classes

    @property
    def unit(self) -> str:
        return self.judge.unit

    @property
    def repack(self) -> bool:
        """Its samples were repacked between their scans, so its error holds only for those that are."""
        return bool(self.provenance["recipe"].get("repack"))

    @property
    def calibration_spread(self) -> float:
        """The standard deviation of the values that it was fitted to; 0 for classes."""
        return self.validation.get("cross_validation", self.validation).get("rmsep_of_mean", 0.0)

    @property
    def promised(self) -> Figures:
        """The figures that new samples on its own instruments should repeat."""
        return self.validation.get("own_instruments", self.validation)

    @property
    def ancestry(self) -> list[Ancestor]:
        return self.provenance.get("ancestry", [])

    def predict(self, samples: Sequence[str], batches: Sequence[Owned], claims: Array) -> Results:
        return judged(self.inputs, self.judge, samples, batches, claims, self.target, self.useful)


def judged(
    inputs: Sequence[ModeInput],
    judge: Judge,
    samples: Sequence[str],
    batches: Sequence[Owned],
    claims: Array | None = None,
    target: str = "",
    useful: bool = True,
    *,
    pooled: bool = False,
) -> Results:
    """One result a sample, from the mean of its scans in each mode.

    The `pooled` scans of a training no longer name their instrument, which is no cause for doubt.
    """
    by_mode = sort_by_mode(inputs, batches)
    readings = [mode.read(own, len(samples)) for mode, own in zip(inputs, by_mode, strict=True)]
    found = judge.judge(inputs, readings, np.full(len(samples), "") if claims is None else claims)
    origin, simulated, portions = _circumstances(inputs, by_mode, len(samples))

    readable = found.status != "bad_scan"
    disagree = _disagree(inputs, judge, readings, readable)
    no_use = readable & (not useful)
    elsewhere = (origin >= Origin.OTHER_AXIS) & found.doubtful
    elsewhere = readable & (elsewhere | ((origin == Origin.OTHER) & (not judge.crosses_instruments)))
    status = np.select(
        [no_use, elsewhere, disagree], ["unknown", "not_transferred", "bad_scan"], found.status
    )

    def result(row: int) -> Result:
        fields, verdict, final = found.details(row), status[row].item(), bool(portions[row] > 1)
        if no_use[row]:
            fields["reason"] = f"This model did no better than {judge.baseline} in validation."
        elif elsewhere[row] or disagree[row]:
            fields["reason"] = _NOT_TRANSFERRED if elsewhere[row] else _DISAGREE
        elif readable[row] and not pooled:
            fields["reason"] += _UNPROVEN * bool(origin[row])
        if verdict != found.status[row]:
            fields |= {"adulterant": None, "adulterants": []}
        return Result(
            sample=samples[row],
            target=target,
            kind=judge.kind,
            status=verdict,
            final=final,
            simulated=bool(simulated[row]),
            **(fields if verdict in judge.trusted else fields | WITHHELD),
        )

    return Results(samples, np.full(len(samples), target), status, found.answers, result)


def _circumstances(inputs: Sequence[ModeInput], by_mode: Sequence[Sequence[Owned]], samples: int) -> Floats:
    """For each sample, the highest `Origin`, `simulated` and `portion` among its scans."""
    highest = np.zeros((3, samples))
    for mode, batches in zip(inputs, by_mode, strict=True):
        for batch, owners in batches:
            own = np.array([[mode.origin(batch)], [batch.simulated], [batch.portion]])
            highest[:, owners] = np.maximum(highest[:, owners], own)
    return highest


def _disagree(inputs: Sequence[ModeInput], judge: Judge, readings: Sequence[Readings], rows: Mask) -> Mask:
    """Among `rows`, the samples of several measurements, whose average would hide that they differ."""
    pairs = list(zip(inputs, readings, strict=True))
    counts = np.min(
        [np.bincount(own.owners, minlength=len(rows)) // m.replicates for m, own in pairs], axis=0
    )
    several = rows & (counts > 1)
    if several.any():
        apart = [mode.read_apart(own, counts * several) for mode, own in pairs]
        several[several] = judge.disagree(inputs, apart, np.arange(several.sum()).repeat(counts[several]))
    return np.asarray(several)


def sort_by_mode(inputs: Sequence[ModeInput], batches: Sequence[Owned]) -> list[list[Owned]]:
    """The batches for each input. A lone mode needs no name, unless both sides give one."""
    given = list(dict.fromkeys(batch.mode for batch, _ in batches))
    needed = [mode.name for mode in inputs]
    if len(needed) == len(given) == 1 and not (needed[0] and given[0]):
        return [list(batches)]
    if needed == [""] and "" not in given:
        raise ModelError(f"The model takes one mode, but the data has {_list(given)}. Give only one.")
    if missing := [name for name in needed if name not in given]:
        raise ModelError(
            f"The model needs scans in {_list(needed)}, but the data has {_list(given)}. "
            f"Measure in {_list(missing)}, or name each file's mode, as in {missing[0]}=FILE."
        )
    return [[each for each in batches if each[0].mode == name] for name in needed]


def _list(modes: Sequence[str]) -> str:
    return ", ".join(mode or "an unnamed mode" for mode in modes) or "none"
