"""The verdict on a quantity: the fused estimate, its interval, the calibrated range and the limits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from nirfield_models.arrays import Array, Floats, Indices, Mask
from nirfield_models.frozen.fusion import Estimates, Interval, Member
from nirfield_models.frozen.gate import Gate
from nirfield_models.frozen.inputs import Flaw, ModeInput, Readings
from nirfield_models.frozen.judges.judge import Judgement
from nirfield_models.frozen.limits import Limits
from nirfield_models.frozen.part import Part
from nirfield_models.kinds import Kind
from nirfield_models.words import sentence

_AGAINST_SPECIFICATION = {
    "ok": "Within",
    "out_of_spec": "Outside",
    "inconclusive": "Its interval is partly outside",
}


class Quantifier(Part, tag="quantifier"):
    members: tuple[Member, ...]
    interval: Interval
    calibrated_range: tuple[float, float]
    unit: str = ""
    limits: tuple[Limits, ...] = ()
    #: False gives the published weights, which ignore how good each mode is.
    weigh_by_error: bool = True
    #: From the gate's limit, which is 1, to this distance a sample gets a value with a wider interval.
    outer_limit: float = 2.0

    kind: ClassVar[Kind] = "quantity"
    classes: ClassVar[tuple[str, ...]] = ()
    baseline: ClassVar[str] = "guessing the mean"
    trusted: ClassVar[tuple[str, ...]] = ("ok", "out_of_spec", "inconclusive")
    #: Another instrument's bias does not show in the gate.
    crosses_instruments: ClassVar[bool] = False

    @property
    def gates(self) -> tuple[Gate, ...]:
        return tuple(member.gate for member in self.members)

    @property
    def is_test(self) -> bool:
        return any(limits.in_words("") for limits in self.limits)

    def specification(self, label: str = "") -> str:
        return self._limits_of(label).in_words(self.unit)

    def estimates(self, readings: Sequence[Readings]) -> Estimates:
        return Estimates.of(self.members, readings, self.weigh_by_error)

    def judge(self, inputs: Sequence[ModeInput], readings: Sequence[Readings], claims: Array) -> Judgement:
        raw = self.estimates(readings)
        found = self._without_far_modes(raw)
        inside, used = found.within(1), self._modes_used(found)
        half_widths = self._half_widths(found)
        low, high = found.fused - half_widths, found.fused + half_widths
        least, most = self.calibrated_range
        labels, of_sample = np.unique(claims, return_inverse=True)
        lower, upper = np.array([self._limits_of(label).ends for label in labels]).reshape(-1, 2)[of_sample].T
        # A kernel model flattens outside the calibrated range, so only a linear one shows a sample there.
        linear = (found.weights * found.linear).sum(axis=0)
        unproven = (np.isfinite(lower) & (np.minimum(low, linear - half_widths) < least)) | (
            np.isfinite(upper) & (np.maximum(high, linear + half_widths) > most)
        )
        vague = 2 * half_widths >= most - least
        outside = (high < least) | (low > most)
        crosses = (low < lower) | (high > upper)
        status = np.select(
            [
                (found.flaws == Flaw.MISSING).any(axis=0) | (~used.any(axis=0) & found.flaws.any(axis=0)),
                ~used.any(axis=0) | outside | vague,
                (high < lower) | (low > upper),
                crosses | unproven,
            ],
            ["bad_scan", "unknown", "out_of_spec", "inconclusive"],
            "ok",
        )
        span = f"the calibrated range of {least:.4g} to {most:.4g} {self.unit}".rstrip()

        def against_limits(row: int) -> str:
            limits, estimate = self.specification(claims[row]), found.fused[row]
            place = f"Below {span}." if estimate < least else f"Above {span}." if estimate > most else ""
            if not limits:
                return place or "Within the calibrated range."
            if status[row] == "inconclusive" and not crosses[row]:
                return f"It may lie outside {span}, so the model cannot confirm that it is {limits}."
            words = _AGAINST_SPECIFICATION[status[row]]
            return f"{words} the specification of {limits}. {place}".rstrip()

        def reason(row: int) -> str:
            out = "; ".join(
                self._why_out(inputs, found, row, mode) for mode in np.flatnonzero(~inside[:, row]).tolist()
            )
            if status[row] == "bad_scan":
                return sentence(out)
            if not used[:, row].any():
                return f"Unlike the calibration samples: {out}."
            if outside[row]:
                return f"{'Below' if high[row] < least else 'Above'} {span}."
            if vague[row]:
                return f"Too uncertain for a value: its interval would be wider than {span}."
            return against_limits(row) + (f" The interval is wider than usual, since {out}." if out else "")

        def details(row: int) -> dict[str, Any]:
            modes = {
                mode.name: {
                    "value": float(found.values[i, row]) if found.readable[i, row] else None,
                    "weight": float(found.weights[i, row]) if used[:, row].any() else 0.0,
                    "distance": float(found.distances[i, row]) if found.readable[i, row] else None,
                }
                for i, mode in enumerate(inputs)
            }
            estimate = float(raw.fused[row]) if found.readable[:, row].any() else None
            return {
                "reason": reason(row),
                "modes": modes,
                "value": float(found.fused[row]),
                "low": float(low[row]),
                "high": float(high[row]),
                "estimate": estimate,
                "unit": self.unit,
                "specification": self.specification(claims[row]),
            }

        return Judgement(status, raw.fused, ~inside.any(axis=0) | (status == "unknown"), details)

    def disagree(self, inputs: Sequence[ModeInput], readings: Sequence[Readings], samples: Indices) -> Mask:
        """The estimates scatter by more than their intervals allow once in a thousand times."""
        found = self._without_far_modes(self.estimates(readings))
        estimates, counts = np.nan_to_num(found.fused), np.bincount(samples)
        weights = np.nan_to_num(1.96 / self._half_widths(found).clip(1e-100, 1e100)) ** 2
        centres = np.bincount(samples, weights * estimates) / np.bincount(samples, weights).clip(1e-300)
        scatter = np.sqrt(np.bincount(samples, weights * (estimates - centres[samples]) ** 2) / (counts - 1))
        # Within 2 % of the root of chi-square's 99.9 % point over its degrees of freedom.
        too_wide: Mask = scatter > 1 + 2.3 / np.sqrt(counts - 1)
        return too_wide

    def _limits_of(self, label: str) -> Limits:
        by_label = {limits.label: limits for limits in self.limits}
        return by_label.get(label) or by_label.get("") or Limits()

    def _modes_used(self, found: Estimates) -> Mask:
        """The modes inside their gates or, for a sample with none, those just past them."""
        inside = found.within(1)
        return np.where(inside.any(axis=0), inside, found.within(self.outer_limit))

    def _without_far_modes(self, raw: Estimates) -> Estimates:
        """With no mode inside its gate the raw estimate uses them all, a value only the close ones."""
        weights = raw.weights * (raw.within(self.outer_limit) | raw.within(1).any(axis=0))
        total = weights.sum(axis=0)
        changed = (total > 0) & (weights != raw.weights).any(axis=0)
        return replace(raw, weights=np.where(changed, weights / np.where(changed, total, 1), raw.weights))

    def _half_widths(self, found: Estimates) -> Floats:
        """The fused interval; or, with a mode out, one that holds what the modes that are used allow."""
        own = np.array([member.interval(row) for member, row in zip(self.members, found.values, strict=True)])
        own *= found.widened_scales
        shares = found.weights * self._modes_used(found)
        shares /= np.maximum(shares.sum(axis=0), 1e-300)
        remaining = (shares * own).sum(axis=0) + np.abs((shares * found.values).sum(axis=0) - found.fused)
        fused = self.interval(found.fused) * found.fused_scales
        return np.where(found.within(1).all(axis=0), fused, np.maximum(fused, remaining))

    def _why_out(self, inputs: Sequence[ModeInput], found: Estimates, row: int, mode: int) -> str:
        member, name, distance = self.members[mode], inputs[mode].name, found.gate_distances[mode, row]
        if flaw := found.flaws[mode, row]:
            return inputs[mode].explain(flaw)
        if distance > 1:
            return member.gate.explain(name, distance, int(found.gate_boundaries[mode, row]))
        return Gate((member.leverage,)).explain(name, found.leverage[mode, row], 0)
