"""The verdict on a class: the panel's vote, its margin, and every mode's gate for the class it named."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from nirfield_models.arrays import Array, Floats, Indices, Mask
from nirfield_models.frozen.gate import Gate
from nirfield_models.frozen.inputs import ModeInput, Readings
from nirfield_models.frozen.judges.judge import Judgement
from nirfield_models.frozen.panel import Panel, margins, tally
from nirfield_models.frozen.part import Part
from nirfield_models.kinds import Kind
from nirfield_models.words import sentence

#: A `least_margins` entry that every answer passes, and one that none does.
ANY_MARGIN, NO_MARGIN = -1.0, 2.0
_CANDIDATES = 3


class Band(Part, tag="band"):
    """Where each class's calibration spectra lie in one mode, one class a row. No verdict depends on it."""

    mean: Floats
    low: Floats
    high: Floats


class Classifier(Part, tag="classifier"):
    classes: tuple[str, ...]
    panel: Panel
    gates: tuple[Gate, ...]
    bands: tuple[Band, ...]
    #: From the gate's limit, which is 1, to this distance a sample is `inconclusive`; beyond, `unknown`.
    outer_limit: float
    #: For each class, the margin by which it must lead to be named.
    least_margins: tuple[float, ...]

    kind: ClassVar[Kind] = "class"
    unit: ClassVar[str] = ""
    baseline: ClassVar[str] = "chance"
    trusted: ClassVar[tuple[str, ...]] = ("ok", "mismatch")
    is_test: ClassVar[bool] = False
    crosses_instruments: ClassVar[bool] = True

    def specification(self, label: str = "") -> str:
        return ""

    def judge(self, inputs: Sequence[ModeInput], readings: Sequence[Readings], claims: Array) -> Judgement:
        found = _Evidence(self, inputs, readings, claims)
        return Judgement(found.status, found.answers, found.status != "ok", found.details)

    def disagree(self, inputs: Sequence[ModeInput], readings: Sequence[Readings], samples: Indices) -> Mask:
        """Two measurements are clearly of different classes."""
        apart = self.judge(inputs, readings, np.full(len(samples), ""))
        names = np.unique(apart.answers, return_inverse=True)[1]
        distinct = np.unique(np.column_stack([samples, names])[apart.status == "ok"], axis=0)
        return np.bincount(distinct[:, 0], minlength=samples[-1] + 1) > 1


@dataclass(frozen=True, eq=False)
class _Evidence:
    """What a classifier finds in many samples. Arrays by mode have one row a mode."""

    judge: Classifier
    inputs: Sequence[ModeInput]
    readings: Sequence[Readings]
    claims: Array

    @cached_property
    def status(self) -> Array:
        furthest, checkable = self.distances.max(axis=0), np.isin(self.claims, ("", *self.judge.classes))
        return np.select(
            [
                self.flaws.any(axis=0),
                ~(furthest <= self.judge.outer_limit),
                (furthest > 1) | ~self.clear | ~checkable,
                (self.claims != "") & (self.answers != self.claims),
            ],
            ["bad_scan", "unknown", "inconclusive", "mismatch"],
            "ok",
        )

    @cached_property
    def votes(self) -> Indices:
        return self.judge.panel.votes(dict(enumerate(mode.spectra for mode in self.readings)))

    @cached_property
    def support(self) -> Floats:
        return self.judge.panel.support(dict(enumerate(mode.spectra for mode in self.readings)))

    @cached_property
    def named(self) -> Indices:
        return tally(self.votes)[0]

    @cached_property
    def majority(self) -> Mask:
        return tally(self.votes)[1]

    @cached_property
    def clear(self) -> Mask:
        least = np.array(self.judge.least_margins)
        if least.max() <= ANY_MARGIN:
            return self.majority
        return self.majority & (margins(self.support, self.named) >= least[self.named])

    @cached_property
    def answers(self) -> Array:
        readable = np.all([mode.readable for mode in self.readings], axis=0)
        return np.where(readable, np.array(self.judge.classes)[self.named], "")

    @cached_property
    def flaws(self) -> Indices:
        return np.array([mode.flaws for mode in self.readings])

    @cached_property
    def distances(self) -> Floats:
        return np.array([distances for distances, _ in self._gated])

    @cached_property
    def _gated(self) -> list[tuple[Floats, Indices]]:
        pairs = zip(self.judge.gates, self.readings, strict=True)
        return [gate.distances(mode.spectra, self.named) for gate, mode in pairs]

    def details(self, row: int) -> dict[str, Any]:
        fields: dict[str, Any] = {"reason": self._reason(row), "claim": str(self.claims[row]) or None}
        if not (nearest := str(self.answers[row])):
            return fields
        candidates = [
            {"label": self.judge.classes[index], "score": float(self.support[row, index])}
            for index in self._ranked(row)[:_CANDIDATES]
        ]
        modes = {mode.name: self._of_mode(row, index) for index, mode in enumerate(self.inputs)}
        return fields | {"label": nearest, "nearest": nearest, "candidates": candidates, "modes": modes}

    def _ranked(self, row: int) -> Indices:
        """The named class, and then the others by their support."""
        return np.argsort(-self.support[row] - (np.arange(len(self.judge.classes)) == self.named[row]))

    def _of_mode(self, row: int, mode: int) -> dict[str, Any]:
        cast = {
            voter.name: self.judge.classes[vote]
            for voter, vote in zip(self.judge.panel.voters, self.votes[row].tolist(), strict=True)
            if voter.mode == mode
        }
        vote = max(cast.values(), key=list(cast.values()).count)
        return {"vote": vote, "votes": cast, "distance": float(self.distances[mode, row])}

    def _reason(self, row: int) -> str:
        nearest, claim = self.answers[row], self.claims[row]
        match self.status[row]:
            case "bad_scan":
                worst = int(self.flaws[:, row].argmax())
                return sentence(self.inputs[worst].explain(self.flaws[worst, row]))
            case "unknown":
                return f"Unlike any known class. Nearest is {nearest}, but {self._past_gate(row)}."
            case "inconclusive":
                return self._doubt(row)
            case "mismatch":
                return f"Matches {nearest}, not the claimed {claim}."
        return f"Matches {nearest}{', as claimed' if claim else ''}."

    def _doubt(self, row: int) -> str:
        classes, nearest = self.judge.classes, self.answers[row]
        if not self.majority[row]:
            return f"No majority: the votes were {', '.join(classes[vote] for vote in self.votes[row])}."
        if self.distances[:, row].max() > 1:
            return f"Close to {nearest}, but {self._past_gate(row)}."
        if not self.clear[row]:
            return f"Too close to call between {nearest} and {classes[self._ranked(row)[1]]}."
        return f"Matches {nearest}, but the model does not know the claimed {self.claims[row]}."

    def _past_gate(self, row: int) -> str:
        mode = int(self.distances[:, row].argmax())
        distances, boundaries = self._gated[mode]
        return self.judge.gates[mode].explain(self.inputs[mode].name, distances[row], boundaries[row])
