"""Each mode's calibration, and their fusion by Mahalanobis distance weighting (MDW)."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.frozen.gate import Boundary, Gate
from nirfield_models.frozen.inputs import Readings
from nirfield_models.frozen.part import Part
from nirfield_models.frozen.steps import Step, in_blocks
from nirfield_models.frozen.witness import Witness

#: A mode that is this many times past its limit has no weight, however poor the others are.
_FURTHEST_WITH_WEIGHT = 3.0


class Interval(Part, tag="interval"):
    """Half the width of the 95 % interval, at some levels of the estimate and linear between them."""

    levels: Floats
    half_widths: Floats

    def __call__(self, estimates: Floats) -> Floats:
        return np.interp(estimates, self.levels, self.half_widths)


class Member(Part, tag="member"):
    """One mode's calibration. `leverage` is the Mahalanobis distance on its PLS scores."""

    step: Step
    leverage: Boundary
    gate: Gate
    rmsecv: float
    interval: Interval
    #: Without one, every sample is taken to be equally uncertain.
    witness: Witness | None = None

    def estimate(self, X: Floats) -> Floats:
        """For each row, the first six fields of `Estimates`."""

        def block(rows: slice) -> Floats:
            some = X[rows]
            values, deviations = self.step.with_deviation(some)
            linear, scales = self._witnessed(some, values, deviations)
            return np.column_stack(
                [values, linear, scales, self.leverage.distances(some), *self.gate.distances(some)]
            )

        return in_blocks(block, X.shape)

    def _witnessed(self, X: Floats, values: Floats, deviations: Floats | None) -> tuple[Floats, Floats]:
        usual = np.ones(len(X))
        if self.witness is None:
            return values, usual
        variances = usual if deviations is None else (deviations / max(self.rmsecv, 1e-100)) ** 2
        return self.witness(X, values, variances)


@dataclass(frozen=True, eq=False)
class Estimates:
    """What the modes say of many samples: one row a mode, one column a sample."""

    values: Floats
    #: The witness's values.
    linear: Floats
    #: How uncertain each value is, as a multiple of what its `Interval` allows.
    scales: Floats
    leverage: Floats
    gate_distances: Floats
    gate_boundaries: Floats
    flaws: Indices
    readable: Mask
    weights: Floats

    @classmethod
    def of(cls, members: Sequence[Member], readings: Sequence[Readings], weigh_by_error: bool) -> Self:
        each = [member.estimate(mode.spectra) for member, mode in zip(members, readings, strict=True)]
        values, linear, scales, leverage, gated, boundaries = np.transpose(each, (2, 0, 1))
        flaws = np.array([mode.flaws for mode in readings])
        readable = np.array([mode.readable for mode in readings])
        distances = np.where(flaws == 0, np.maximum(leverage, gated), np.inf)
        errors = np.array([member.rmsecv if weigh_by_error else 1.0 for member in members])
        weights = mdw_weights([member.leverage for member in members], leverage, distances, errors, readable)
        return cls(values, linear, scales, leverage, gated, boundaries, flaws, readable, weights)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.hstack([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    @cached_property
    def distances(self) -> Floats:
        return np.maximum(self.leverage, self.gate_distances)

    @cached_property
    def fused(self) -> Floats:
        """NaN where no mode could be read."""
        return np.where(self.readable.any(axis=0), (self.weights * self.values).sum(axis=0), np.nan)

    @cached_property
    def widened_scales(self) -> Floats:
        """Past the gate they also grow with the distance."""
        scales: Floats = np.sqrt(self.scales**2 + np.maximum(self.distances, 1) ** 2 - 1)
        return scales

    @cached_property
    def fused_scales(self) -> Floats:
        scales: Floats = (self.weights * self.widened_scales).sum(axis=0)
        return scales

    def within(self, limit: float) -> Mask:
        inside: Mask = (self.flaws == 0) & (self.distances <= limit)
        return inside


def mdw_weights(
    boundaries: Sequence[Boundary], leverage: Floats, distances: Floats, errors: Floats, readable: Mask
) -> Floats:
    """One row a mode: 1 / (Mahalanobis distance x error⁴) among the modes in their gates, summing to 1.

    `leverage` is that distance as a share of the limit in `boundaries`. The square of the error would suit
    independent modes; real ones err together, so a poor one earns less than that.
    """
    inside = distances <= 1
    # A mode just past its limit still beats one with many times its error, so it keeps its weight.
    best_inside = np.where(inside, errors[:, None], np.inf).min(axis=0)
    limits = np.clip(best_inside / np.maximum(errors, 1e-100)[:, None], 1, _FURTHEST_WITH_WEIGHT)
    allowed = np.where(inside.any(axis=0), distances <= limits, readable)
    mahalanobis = np.maximum(leverage, 1e-12) * [boundary.radii for boundary in boundaries]
    weights = allowed / (mahalanobis * np.maximum(errors / (errors.max() or 1), 1e-30)[:, None] ** 4)
    total = weights.sum(axis=0)
    shares: Floats = weights / np.where(total > 0, total, 1.0)
    return shares
