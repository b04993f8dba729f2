"""The verdict on a quantity: each mode's estimate, Mahalanobis distance weighting (MDW), and the interval."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nirfield_models.arrays import Floats, Mask
from nirfield_models.errors import ModelError
from nirfield_models.frozen.gate import Boundary, Gate
from nirfield_models.frozen.inputs import Flaw, ModeInput, Readings
from nirfield_models.frozen.part import Part
from nirfield_models.frozen.results import Judgement, sentence
from nirfield_models.frozen.steps import Step, in_blocks

#: A mode that is this many times past its limit has no say, however poor the others are.
_FURTHEST_REPRIEVE = 3.0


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

    def estimate(self, X: Floats) -> Floats:
        """Each row's value, its leverage, and the gate's distance and boundary."""

        def block(rows: slice) -> Floats:
            some = X[rows]
            return np.column_stack(
                [self.step(some), self.leverage.distances(some), *self.gate.distances(some)]
            )

        return in_blocks(block, X.shape)


def mdw_weights(boundaries: Sequence[Boundary], leverage: Floats, errors: Floats, allowed: Mask) -> Floats:
    """One row a mode: 1 / (Mahalanobis distance x error⁴) among the allowed modes, summing to 1 a sample.

    `leverage` is that distance as a share of the limit in `boundaries`. The square of the error would suit
    independent modes; real ones err together, so a poor one earns less than that.
    """
    distances = np.maximum(leverage, 1e-12) * [boundary.radii for boundary in boundaries]
    weights = allowed / (distances * np.maximum(errors / (errors.max() or 1), 1e-30)[:, None] ** 4)
    total = weights.sum(axis=0)
    shares: Floats = weights / np.where(total > 0, total, 1.0)
    return shares


class Quantifier(Part, tag="quantifier"):
    members: tuple[Member, ...]
    interval: Interval
    calibrated_range: tuple[float, float]
    unit: str = ""
    limits: tuple[float | None, float | None] = (None, None)
    #: False gives the published weights, which ignore how good each mode is.
    weigh_by_error: bool = True

    def judge(
        self, inputs: Sequence[ModeInput], readings: Sequence[Readings], claim: str | None
    ) -> Judgement:
        if claim is not None:
            raise ModelError("This model gives a value, not a class, so it cannot check a claim.")
        pairs = list(zip(self.members, (mode.spectra for mode in readings), strict=True))
        values, leverage, gated, boundaries = np.transpose([m.estimate(X) for m, X in pairs], (2, 0, 1))
        distances = np.maximum(leverage, gated)
        flaws, readable = (
            np.array([mode.flaws for mode in readings]),
            np.array([m.readable for m in readings]),
        )
        inside = (flaws == 0) & (distances <= 1)

        weights = self._weights(leverage, np.where(flaws == 0, distances, np.inf), readable)
        estimates = np.where(readable.any(axis=0), (weights * values).sum(axis=0), np.nan)
        half_widths = self._half_widths(estimates, values, weights, inside)
        low, high = estimates - half_widths, estimates + half_widths
        least, most = self.calibrated_range
        lower, upper = self.limits
        status = np.select(
            [
                (flaws == Flaw.MISSING).any(axis=0) | (~inside.any(axis=0) & flaws.any(axis=0)),
                ~inside.any(axis=0) | (high < least) | (low > most),
                (low < (-np.inf if lower is None else lower)) | (high > (np.inf if upper is None else upper)),
            ],
            ["bad_scan", "unknown", "out_of_spec"],
            "ok",
        )

        def why_out(row: int, mode: int) -> str:
            if flaws[mode, row]:
                return inputs[mode].explain(flaws[mode, row])
            distance, boundary = gated[mode, row], int(boundaries[mode, row])
            if distance > 1:
                return self.members[mode].gate.explain(inputs[mode].name, distance, boundary)
            return Gate((self.members[mode].leverage,)).explain(inputs[mode].name, leverage[mode, row], 0)

        def reason(row: int) -> str:
            out = "; ".join(why_out(row, mode) for mode in range(len(inputs)) if not inside[mode, row])
            if status[row] == "bad_scan":
                return sentence(out)
            if not inside[:, row].any():
                return f"Unlike the calibration: {out}."
            if status[row] == "unknown":
                return f"Outside the calibrated range of {least:.4g} to {most:.4g} {self.unit}".rstrip() + "."
            return self._against_limits(low[row], high[row]) + (
                f" Wider interval, since {out}." if out else ""
            )

        def details(row: int) -> dict[str, Any]:
            modes = {
                mode.name: {
                    "value": float(values[i, row]) if readable[i, row] else None,
                    "weight": float(weights[i, row]) if inside[:, row].any() else 0.0,
                    "distance": float(distances[i, row]) if readable[i, row] else None,
                }
                for i, mode in enumerate(inputs)
            }
            estimate = float(estimates[row]) if readable[:, row].any() else None
            fields = {
                "value": estimate,
                "low": float(low[row]),
                "high": float(high[row]),
                "estimate": estimate,
                "unit": self.unit,
                "specification": self.specification,
            }
            return {"kind": "quantity", "reason": reason(row), "modes": modes, **fields}

        return Judgement(status, estimates, details)

    def _weights(self, leverage: Floats, distances: Floats, readable: Mask) -> Floats:
        errors = np.array([member.rmsecv if self.weigh_by_error else 1.0 for member in self.members])
        inside = distances <= 1
        # A mode just past its limit still beats one with many times its error, so it keeps its say.
        best_inside = np.where(inside, errors[:, None], np.inf).min(axis=0)
        reprieve = np.clip(best_inside / np.maximum(errors, 1e-100)[:, None], 1, _FURTHEST_REPRIEVE)
        # With every mode out, the weights only make the raw estimate.
        allowed = np.where(inside.any(axis=0), distances <= reprieve, readable)
        return mdw_weights([member.leverage for member in self.members], leverage, errors, allowed)

    def _half_widths(self, estimates: Floats, values: Floats, weights: Floats, inside: Mask) -> Floats:
        """The fused interval; or, with a mode out, one that holds what the remaining modes allow."""
        own = np.array([member.interval(row) for member, row in zip(self.members, values, strict=True)])
        shares = weights * inside / np.maximum((weights * inside).sum(axis=0), 1e-300)
        remaining = (shares * own).sum(axis=0) + np.abs((shares * values).sum(axis=0) - estimates)
        fused = self.interval(estimates)
        return np.where(inside.all(axis=0), fused, np.maximum(fused, remaining))

    @property
    def specification(self) -> str:
        """The limits in words, or nothing if there are none."""
        match self.limits:
            case (None, None):
                return ""
            case (lower, None):
                text = f"at least {lower:g}"
            case (None, upper):
                text = f"at most {upper:g}"
            case (lower, upper):
                text = f"{lower:g} to {upper:g}"
        return f"{text} {self.unit}".rstrip()

    def _against_limits(self, low: float, high: float) -> str:
        if not self.specification:
            return "Inside the calibration."
        lower, upper = self.limits
        lower, upper = -np.inf if lower is None else lower, np.inf if upper is None else upper
        if lower <= low and high <= upper:
            return f"Within the specification of {self.specification}."
        if high < lower or low > upper:
            return f"Outside the specification of {self.specification}."
        return f"The interval crosses the specification of {self.specification}."
