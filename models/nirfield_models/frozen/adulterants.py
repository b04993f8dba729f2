"""Tests for adulterants: how much of each one a sample of a class seems to hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.frozen.bins import Bins
from nirfield_models.frozen.gate import Gate
from nirfield_models.frozen.part import Part
from nirfield_models.frozen.spectra import Spectra
from nirfield_models.frozen.steps import in_blocks
from nirfield_models.words import some_of

#: What a detection limit rests on. Only the last is more than an estimate.
Basis = Literal["linear mixing", "extrapolation", "measured"]
BASES: tuple[Basis, ...] = get_args(Basis)
_IN_BRIEF = dict(zip(BASES, ("estimate, if it mixes linearly", "estimate", "measured"), strict=True))
#: Real mixtures are not linear, so a named adulterant need only explain half of the squared gate distance.
_LEFT_OVER = 0.5**0.5
#: For the same reason, its level is also tried at these multiples.
_OTHER_LEVELS = (0.6, 1.5)
_MOST_TRIED = 6


class AdulterantScans(Part, tag="adulterant_scans"):
    """One mode's mean spectrum of each sample, on the whole axis that was measured."""

    mode: str
    axis: Floats
    values: Floats
    unit: str | None
    quantity: str | None
    configuration: str
    reference_kind: str

    @property
    def spectra(self) -> Spectra:
        return Spectra(
            axis=self.axis,
            values=self.values,
            samples=[""] * len(self.values),
            mode=self.mode,
            unit=self.unit,
            quantity=self.quantity,
            configuration=self.configuration,
            reference_kind=self.reference_kind,
        )


class Adulterant(Part, tag="adulterant"):
    """The samples that a named test is made from. A model keeps them, so that it can be refitted."""

    name: str
    scans: tuple[AdulterantScans, ...]
    #: For each sample, the adulterant's share of it, and the class that was spiked where that is stated.
    levels: Floats
    labels: tuple[str, ...]
    simulated: bool
    #: Of its scans, by which training and validation recognise them.
    fingerprints: tuple[str, ...]


class DetectionLimit(NamedTuple):
    """`level` is the share at which 95 % of samples are stopped; None if not even the pure adulterant is."""

    adulterant: str
    named: bool
    level: float | None
    basis: Basis


class AdulterantTests(Part, tag="adulterant_tests"):
    """The arrays from `tested` on have one row a class, and one column a test."""

    #: The classes and then the named adulterants; and by mode, the mean spectrum of each.
    names: tuple[str, ...]
    means: tuple[Floats, ...]
    named: tuple[Adulterant, ...]
    #: One for each mode. `weights` are for all modes' bins side by side.
    bins: tuple[Bins, ...]
    #: Indices into `names`.
    tested: Indices
    weights: Floats
    offsets: Floats
    #: A test reads `slope * level ** power`. Spiked samples can show that to be other than the level.
    slopes: Floats
    powers: Floats
    #: Past the first a reading is `inconclusive`, and past the second, `adulterated`. Infinite for no test.
    limits: Floats
    outer_limits: Floats
    #: NaN for no test; and indices into `BASES`.
    detection_limits: Floats
    bases: Indices

    def read(self, spectra: Sequence[Floats], classes: Indices) -> Floats:
        """One row a sample, one column for each test of its class."""
        readings, order = -self.offsets[classes], np.argsort(classes, kind="stable")
        ends = np.cumsum([bins.count for bins in self.bins])[:-1]
        for rows in np.split(order, np.flatnonzero(np.diff(classes[order])) + 1) if len(order) else ():
            by_mode = np.split(self.weights[classes[rows[0]]].T, ends)
            for X, bins, weights in zip(spectra, self.bins, by_mode, strict=True):
                readings[rows] += bins(X[rows]) @ weights
        return readings

    def changes(self, classes: Indices, tests: Indices) -> list[Floats]:
        """By mode, what the whole way from each class to that test's adulterant does to a spectrum."""
        return [means[self.tested[classes, tests]] - means[classes] for means in self.means]

    def findings(
        self, spectra: Sequence[Floats], classes: Indices, gates: Sequence[Gate], outer_limit: float
    ) -> "Findings":
        """A positive test counts if, with that much of its adulterant taken out, the rest is of the class."""
        readings = self.read(spectra, classes)
        levels = np.clip(readings / self.slopes[classes], 0, 1) ** (1 / self.powers[classes])
        misfits = np.full(levels.shape, np.inf)

        def without(which: Mask, times: float) -> Floats:
            def block(some: slice) -> Floats:
                own, tests = rows[some], columns[some]
                pairs = zip(spectra, self.changes(classes[own], tests), strict=True)
                rest = [X[own] - times * levels[own, tests, None] * change for X, change in pairs]
                return gate_distances(gates, rest, classes[own])

            rows, columns = which.nonzero()
            return in_blocks(block, (len(rows), spectra[0].shape[1]))

        excess, named = readings / self.limits[classes], self.tested[classes] >= len(self.tested)
        positive = readings > self.outer_limits[classes]
        # A foreign sample sets off most tests, and the adulterant that fits is among the strongest.
        many = positive.sum(axis=1) > _MOST_TRIED
        positive[many] &= named[many] | (np.argsort(np.argsort(-excess[many])) < _MOST_TRIED)
        allowed = np.full(levels.shape, outer_limit)
        if positive.any():
            misfits[positive] = without(positive, 1)
        if (asked := positive & named).any():
            tried = (without(asked, times) for times in _OTHER_LEVELS)
            misfits[asked] = np.min([misfits[asked], *tried], axis=0)
            allowed[asked] = np.maximum(outer_limit, _LEFT_OVER * without(asked, 0))
        return Findings(classes, levels, excess, np.where(misfits <= allowed, misfits, np.inf))

    def detected_in(self, index: int) -> list[DetectionLimit]:
        """For one class: the named adulterants, and then the other classes, the hardest to notice first."""
        each = zip(self.tested[index], self.detection_limits[index].tolist(), self.bases[index], strict=True)
        found = [
            DetectionLimit(
                self.names[other],
                bool(other >= len(self.tested)),
                level if level <= 1 else None,
                BASES[basis],
            )
            for other, level, basis in each
            if not np.isnan(level)
        ]
        return sorted(found, key=lambda limit: (not limit.named, -(limit.level or 2)))


@dataclass(frozen=True, eq=False)
class Findings:
    """What the tests of `classes` say of many samples: one row a sample, one column a test."""

    classes: Indices
    levels: Floats
    #: The readings in units of their limits.
    excess: Floats
    #: The gate distance that is left once a positive test's adulterant is taken out. Else infinite.
    misfits: Floats


def gate_distances(gates: Sequence[Gate], spectra: Sequence[Floats], classes: Indices) -> Floats:
    """Each sample's largest, over the modes."""
    largest: Floats = np.max(
        [g.distances(X, classes)[0] for g, X in zip(gates, spectra, strict=True)], axis=0
    )
    return largest


def rough(level: float) -> str:
    """A share in per cent, to the digits that it deserves."""
    return f"{float(f'{100 * level:.2g}'):g} %"


def ruled_out(limits: Sequence[DetectionLimit]) -> str:
    """Each named adulterant with its detection limit, and the other classes together."""
    if not limits:
        return "Rules out only what differs clearly: it was tested for no adulterant."
    unseen = [limit.adulterant for limit in limits if limit.level is None]
    seen = [
        f"{rough(level)} or more {name} ({_IN_BRIEF[basis]})"
        for name, named, level, basis in limits
        if named and level
    ]
    if others := [limit.level for limit in limits if limit.level and not limit.named]:
        # The classes that were not tested are left to the gate, which may notice them later.
        which = f"any of {len(others)} other classes" if len(others) > 1 else "one other class"
        seen.append(f"{rough(max(others))} or more of {which} (estimate)")
    sentences = [f"Rules out {', '.join(seen)}."] * bool(seen)
    return " ".join(sentences + [f"Cannot rule out {some_of(unseen, 3)}."] * bool(unseen))
