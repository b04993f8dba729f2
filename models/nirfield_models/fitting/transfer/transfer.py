"""Choose a correction by cross-validation, widen the limits, and refuse what does not work."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.fitting.fit import Fit
from nirfield_models.fitting.folds import Fold, held_out_results
from nirfield_models.fitting.gates import class_limits, outlying
from nirfield_models.fitting.prepared import Prepared
from nirfield_models.fitting.transfer.standardisation import piecewise_direct
from nirfield_models.fitting.transfer.standards import Standards
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.gate import Boundary
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.steps import Step
from nirfield_models.progress import track
from nirfield_models.splits import grouped_folds

#: Past this many samples, leave-one-out becomes this many folds.
_MOST_FOLDS = 30
_PDS_WINDOWS, _PDS_RIDGES = (1, 5, 11), (1e-1, 1e-3)
#: On the parent's own instrument, a correction must cut the loss or the share rejected by this much.
_LEAST_GAIN, _FEWER_REJECTED = 0.1, 0.25


class Correction(NamedTuple):
    name: str
    #: The parent with this correction, fitted to some of the standards' measurements.
    applied: Callable[[Mask], Fit]
    #: Too slow for leave-one-out, so that several folds share one fit.
    most_fits: int = _MOST_FOLDS


@dataclass(frozen=True, eq=False)
class Transferred:
    """`before` and `after` are on the standards, each held out."""

    fit: Fit
    correction: str
    #: The most that a limit of the gate grew.
    widening: float
    before: Validation
    after: Validation
    works: bool
    needed: bool


@dataclass(frozen=True, eq=False)
class Transfer(ABC):
    """`validation` and `refit` are those of the parent's task and recipe."""

    parent: Head
    standards: Standards
    validation: type[Validation]
    refit: Callable[[Prepared], Fit]

    @abstractmethod
    def _corrections(self) -> list[Correction]:
        """The simplest first."""

    @abstractmethod
    def _with_limits(
        self, final: Fit, folds: Sequence[Fold], corrected: Sequence[Floats]
    ) -> tuple[Fit, list[Fold]]:
        """With the limits that the standards need. `corrected` are their measurements, each held out."""

    @abstractmethod
    def _works(self, after: Validation, widening: float) -> bool: ...

    def run(self) -> Transferred:
        standards = self.standards
        fold_of = grouped_folds(standards.data.groups, _MOST_FOLDS, 0)
        corrections = [Correction("no correction", lambda _: self.uncorrected), *self._corrections()]
        tried = [self._folds(each, fold_of) for each in track(corrections, len(corrections), "Corrections")]
        losses = np.array([[self._losses(self.validated("", [fold])).sum() for fold in own] for own in tried])
        # A sample is judged under the correction that the other samples would have chosen.
        picks = [self._best(np.delete(losses, fold, axis=1)) for fold in range(losses.shape[1])]
        folds = [tried[pick][fold] for fold, pick in enumerate(picks)]
        chosen = corrections[self._best(losses)]
        adapters = [[mode.adapter for mode in folds[fold].fit.inputs] for fold in fold_of[standards.origin]]
        corrected = [
            np.vstack([own[mode](row[None]) for own, row in zip(adapters, new, strict=True)])
            for mode, new in enumerate(standards.new)
        ]
        final, folds = self._with_limits(chosen.applied(standards.origin >= 0), folds, corrected)

        design = "leave-one-out" if len(fold_of) <= _MOST_FOLDS else "cross-validation"
        before, after = (
            self.validated(f"{design} on the transfer samples", own) for own in (tried[0], folds)
        )
        widening = max(
            float((new.radii / old.radii).max())
            for gates in zip(self.parent.judge.gates, final.judge.gates, strict=True)
            for old, new in zip(*(gate.boundaries for gate in gates), strict=True)
        )
        needed = (
            standards.other_instrument
            or losses[picks, range(len(picks))].sum() < (1 - _LEAST_GAIN) * losses[0].sum()
            or after.figures["rejected"] <= before.figures["rejected"] - _FEWER_REJECTED
        )
        return Transferred(final, chosen.name, widening, before, after, self._works(after, widening), needed)

    @property
    def uncorrected(self) -> Fit:
        return Fit(self.standards.inputs, self.parent.judge)

    def validated(self, design: str, folds: Sequence[Fold]) -> Validation:
        results, truth = held_out_results(folds)
        return self.validation(
            design, results, truth, self.parent.classes, (), self.parent.calibration_spread
        )

    def _losses(self, held_out: Validation) -> Floats:
        return held_out.losses

    def _folds(self, correction: Correction, fold_of: Indices) -> list[Fold]:
        fit_of = fold_of % correction.most_fits
        fits = [correction.applied(fit_of[self.standards.origin] != fit) for fit in np.unique(fit_of)]
        return [
            Fold(fits[fold % len(fits)], self.standards.data.subset(fold_of == fold))
            for fold in np.unique(fold_of)
        ]

    def _best(self, losses: Floats) -> int:
        """The simplest correction that is within a standard error of the best. One row a correction.

        Two instruments always differ a little, so on another the simplest is not to do nothing.
        """
        excess = losses - losses[losses.sum(axis=1).argmin()]
        margin = excess.std(axis=1, ddof=1) * np.sqrt(losses.shape[1]) + 0.05 * losses.sum(axis=1).min()
        # Losses are skewed, so even a far poorer correction can lie within its own standard error.
        good = excess.sum(axis=1) <= np.minimum(margin, losses.sum(axis=1).min())
        good[0] &= not (self.standards.other_instrument and good[1:].any())
        return int(good.argmax())

    def _of_spectra(
        self, name: str, adapter: Callable[[Floats, Floats], Step], expected: Sequence[Floats]
    ) -> Correction:
        """`adapter` fits a step to new spectra and what they should have been."""

        def applied(rows: Mask) -> Fit:
            modes = zip(self.standards.inputs, self.standards.new, expected, strict=True)
            inputs = tuple(replace(mode, adapter=adapter(new[rows], old[rows])) for mode, new, old in modes)
            return Fit(inputs, self.parent.judge)

        return Correction(name, applied)

    def _of_pairs(self, offset: Callable[[Floats, Floats], Step]) -> list[Correction]:
        """The corrections from samples that both instruments measured: an offset, and then PDS."""
        adapters = {"spectral offset": offset} | {
            f"PDS ({window} points, ridge {ridge:g})": partial(piecewise_direct, window=window, ridge=ridge)
            for window, ridge in product(_PDS_WINDOWS, _PDS_RIDGES)
        }
        original = self.standards.original
        return [self._of_spectra(name, each, original) for name, each in adapters.items()] if original else []

    def _widened(self, boundary: Boundary, corrected: Floats, classes: Indices | None = None) -> Boundary:
        """So that it stops no more of the standards than the gate may, and never narrowed."""
        distances, samples = boundary.distances(corrected, classes), self.standards.origin
        inliers = ~outlying(distances[None], 0 * samples, samples)
        tail = self.parent.provenance["recipe"]["false_rejection"] / len(self.parent.inputs)
        (limit,) = class_limits(distances[inliers], 0 * samples[inliers], samples[inliers], 1, tail)
        return replace(boundary, radii=boundary.radii * max(1.0, limit))
