"""The verdict on a class: the panel's vote, its margin, every mode's gate, and the adulterant tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from nirfield_models.arrays import Array, Floats, Indices, Mask
from nirfield_models.frozen.adulterants import (
    Adulterant,
    AdulterantTests,
    DetectionLimit,
    Findings,
    rough,
    ruled_out,
)
from nirfield_models.frozen.gate import Gate
from nirfield_models.frozen.inputs import ModeInput, Readings
from nirfield_models.frozen.judges.judge import Judgement
from nirfield_models.frozen.panel import Panel, margins, tally
from nirfield_models.frozen.part import Part
from nirfield_models.kinds import Kind
from nirfield_models.words import sentence

#: A `least_margins` entry that every answer passes. Margins run from -1 to 1.
ANY_MARGIN = -1.0
_CANDIDATES = 3
#: Adulterants fit alike if they leave gate distances within this factor of each other.
_ALIKE, _MOST_ALIKE = 1.15, 5


class Band(Part, tag="band"):
    """Where each class's calibration spectra lie in one mode, one class a row. No verdict depends on it."""

    mean: Floats
    low: Floats
    high: Floats
    #: The standard deviation about the mean after scatter correction, which format 1 lacks.
    scatter: Floats | None = None


class Classifier(Part, tag="classifier"):
    classes: tuple[str, ...]
    panel: Panel
    gates: tuple[Gate, ...]
    bands: tuple[Band, ...]
    #: From the gate's limit, which is 1, to this distance a sample is `inconclusive`; beyond, `unknown`.
    outer_limit: float
    #: For each class, the margin by which it must lead to be named.
    least_margins: tuple[float, ...]
    tests: AdulterantTests | None = None

    kind: ClassVar[Kind] = "class"
    unit: ClassVar[str] = ""
    baseline: ClassVar[str] = "chance"
    trusted: ClassVar[tuple[str, ...]] = ("ok", "mismatch")
    is_test: ClassVar[bool] = False
    crosses_instruments: ClassVar[bool] = True

    @property
    def adulterants(self) -> tuple[Adulterant, ...]:
        """The named ones, as a refit takes them."""
        return self.tests.named if self.tests else ()

    def detection_limits(self, label: str) -> list[DetectionLimit]:
        return self.tests.detected_in(self.classes.index(label)) if self.tests else []

    def rules_out(self, label: str) -> str:
        """In words, what it means that a sample of that class passed."""
        if label not in self._ruled_out:
            self._ruled_out[label] = ruled_out(self.detection_limits(label))
        return self._ruled_out[label]

    @cached_property
    def _ruled_out(self) -> dict[str, str]:
        return {}

    def specification(self, label: str = "") -> str:
        return ""

    def judge(self, inputs: Sequence[ModeInput], readings: Sequence[Readings], claims: Array) -> Judgement:
        return self._evidence(inputs, readings, claims).judgement

    def disagree(self, inputs: Sequence[ModeInput], readings: Sequence[Readings], samples: Indices) -> Mask:
        """Two measurements are clearly of different classes, or one passes and others clearly fail.

        Among many genuine ones a few fail by chance, so it takes half, or one at twice the outer limit.
        """
        apart = self._evidence(inputs, readings, np.full(len(samples), ""))
        distinct = np.unique(np.column_stack([samples, apart.named])[apart.status == "ok"], axis=0)
        classes = np.bincount(distinct[:, 0], minlength=samples[-1] + 1)
        failed = np.bincount(samples, np.isin(apart.status, ("unknown", "adulterated")))
        far = np.bincount(samples, (apart.status != "bad_scan") & (apart.furthest > 2 * self.outer_limit))
        return classes + ((2 * failed >= np.bincount(samples)) | (far > 0)) > 1

    def _evidence(
        self, inputs: Sequence[ModeInput], readings: Sequence[Readings], claims: Array
    ) -> "Evidence":
        return Evidence(self, inputs, readings, claims)


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a classifier finds in many samples. Arrays by mode have one row a mode."""

    judge: Classifier
    inputs: Sequence[ModeInput]
    readings: Sequence[Readings]
    claims: Array

    @property
    def judgement(self) -> Judgement:
        return Judgement(self.status, self.answers, self.status != "ok", self.details)

    @cached_property
    def status(self) -> Array:
        checkable = np.isin(self.claims, ("", *self.judge.classes))
        return np.select(
            [
                self.flaws.any(axis=0),
                self.adulterated,
                ~(self.furthest <= self.judge.outer_limit),
                (self.furthest > 1) | ~self.clear | ~checkable | self.suspect,
                (self.claims != "") & (self.answers != self.claims),
            ],
            ["bad_scan", "adulterated", "unknown", "inconclusive", "mismatch"],
            "ok",
        )

    @cached_property
    def spectra(self) -> list[Floats]:
        return [mode.spectra for mode in self.readings]

    @cached_property
    def findings(self) -> Findings:
        """For the class that was named or, where the sample is not of that, for the claimed one."""
        judge, classes = self.judge, self.named.copy()
        if judge.tests is None:
            return Findings(classes, *np.zeros((3, len(classes), 0)))
        claimed = (self.furthest > 1) & np.isin(self.claims, judge.classes)
        classes[claimed] = np.searchsorted(judge.classes, self.claims[claimed])
        return judge.tests.findings(self.spectra, classes, judge.gates, judge.outer_limit)

    @cached_property
    def suspect(self) -> Mask:
        return np.asarray((self.findings.excess > 1).any(axis=1))

    @cached_property
    def adulterated(self) -> Mask:
        """A sample that could as well be genuine in another class is not accused."""
        positive: Mask = np.asarray(np.isfinite(self.findings.misfits).any(axis=1))
        if positive.any():
            pairs = zip(self.judge.gates, self.spectra, strict=True)
            distances = np.max([gate.distances_to_each(X[positive]) for gate, X in pairs], axis=0)
            distances[np.arange(len(distances)), self.findings.classes[positive]] = np.inf
            positive[positive] = distances.min(axis=1) > 1
        return positive

    @cached_property
    def votes(self) -> Indices:
        return self.judge.panel.votes(dict(enumerate(self.spectra)))

    @cached_property
    def support(self) -> Floats:
        return self.judge.panel.support(dict(enumerate(self.spectra)))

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
    def furthest(self) -> Floats:
        return np.asarray(self.distances.max(axis=0))

    @cached_property
    def _gated(self) -> list[tuple[Floats, Indices]]:
        pairs = zip(self.judge.gates, self.readings, strict=True)
        return [gate.distances(mode.spectra, self.named) for gate, mode in pairs]

    def details(self, row: int) -> dict[str, Any]:
        fields: dict[str, Any] = {"reason": self._reason(row), "claim": str(self.claims[row]) or None}
        if not (nearest := str(self.answers[row])):
            return fields
        if self.status[row] == "ok":
            fields["rules_out"] = self.judge.rules_out(nearest)
        elif self.status[row] == "adulterated":
            fitting = self._adulterants(row)
            fields |= {"adulterant": " or ".join(each["name"] for each in fitting), "adulterants": fitting}
        modes = {mode.name: self._of_mode(row, index) for index, mode in enumerate(self.inputs)}
        return fields | {
            "label": nearest,
            "nearest": nearest,
            "candidates": self._candidates(row),
            "modes": modes,
        }

    def _candidates(self, row: int) -> list[dict[str, Any]]:
        return [
            {"label": self.judge.classes[index], "score": float(self.support[row, index])}
            for index in self._ranked(row)[:_CANDIDATES]
        ]

    def _adulterants(self, row: int) -> list[dict[str, Any]]:
        """The one that fits best, and those that fit alike."""
        misfits = self.findings.misfits[row]
        best = np.argsort(misfits)[: min((misfits <= _ALIKE * misfits.min()).sum(), _MOST_ALIKE)]
        return [
            {"name": self._tested(row, test), "level": 100 * float(self.findings.levels[row, test])}
            for test in best
        ]

    def _tested(self, row: int, test: int) -> str:
        assert self.judge.tests
        return self.judge.tests.names[int(self.judge.tests.tested[self.findings.classes[row], test])]

    def _ranked(self, row: int) -> Indices:
        """The named class, and then the others by their support."""
        return np.argsort(-self.support[row] - (np.arange(len(self.judge.classes)) == self.named[row]))

    def _cast(self, row: int, mode: int) -> dict[str, str]:
        return {
            voter.name: self.judge.classes[vote]
            for voter, vote in zip(self.judge.panel.voters, self.votes[row].tolist(), strict=True)
            if voter.mode == mode
        }

    def _of_mode(self, row: int, mode: int) -> dict[str, Any]:
        cast = self._cast(row, mode)
        vote = max(cast.values(), key=list(cast.values()).count, default=str(self.answers[row]))
        return {"vote": vote, "votes": cast, "distance": float(self.distances[mode, row])}

    def _reason(self, row: int) -> str:
        nearest, claim = self.answers[row], self.claims[row]
        match self.status[row]:
            case "bad_scan":
                worst = int(self.flaws[:, row].argmax())
                return sentence(self.inputs[worst].explain(self.flaws[worst, row]))
            case "adulterated":
                each = (f"{rough(a['level'] / 100)} {a['name']}" for a in self._adulterants(row))
                tested = self.judge.classes[self.findings.classes[row]]
                return f"Looks like {tested} with about {' or '.join(each)}."
            case "unknown":
                foreign = claim not in ("", *self.judge.classes)
                return self._unlike(row) + f" The model does not know the claimed {claim}." * foreign
            case "inconclusive":
                return self._doubt(row)
            case "mismatch":
                return f"Matches {nearest}, not the claimed {claim}."
        return self._match(row)

    def _match(self, row: int) -> str:
        return f"Matches {self.answers[row]}{', as claimed' if self.claims[row] else ''}."

    def _unlike(self, row: int) -> str:
        return f"Unlike any known class. Nearest is {self.answers[row]}, but {self._past_gate(row)}."

    def _doubt(self, row: int) -> str:
        classes, nearest = self.judge.classes, self.answers[row]
        if not self.majority[row]:
            return f"The sub-models disagree: they vote {', '.join(classes[v] for v in self.votes[row])}."
        if self.suspect[row] and self.clear[row]:
            test, tested = int(self.findings.excess[row].argmax()), classes[self.findings.classes[row]]
            amount = f"{rough(self.findings.levels[row, test])} {self._tested(row, test)}"
            return f"Close to {tested}, but it may contain about {amount}."
        if self.furthest[row] > 1:
            return f"Close to {nearest}, but {self._past_gate(row)}."
        if not self.clear[row]:
            return f"Too close to call between {nearest} and {classes[self._ranked(row)[1]]}."
        return f"Matches {nearest}, but the model does not know the claimed {self.claims[row]}."

    def _past_gate(self, row: int) -> str:
        mode = int(self.distances[:, row].argmax())
        distances, boundaries = self._gated[mode]
        return self.judge.gates[mode].explain(self.inputs[mode].name, distances[row], boundaries[row])
