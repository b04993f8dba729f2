"""What the errors that a head's ancestors made on later samples say of it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import stats

from nirfield_models.arrays import Array, Floats
from nirfield_models.errors import ModelError
from nirfield_models.fitting.bias import with_line
from nirfield_models.fitting.intervals import COVERAGE
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.fusion import Interval
from nirfield_models.frozen.head import Head, sort_by_mode
from nirfield_models.frozen.judges.quantity import Quantifier
from nirfield_models.frozen.records import Ancestor, Figures
from nirfield_models.frozen.results import Result
from nirfield_models.frozen.spectra import Owned
from nirfield_models.monitoring.health import bias_chance, promised_error

FEWEST_FOR_A_BIAS = 4
#: How many later samples' worth of weight the cross-validation has.
_VALIDATION_WEIGHT = 10
_MOST_POOLED = 100
#: An error of more than this many half intervals is a fault, such as a new lamp or a wrong lab value, and
#: no drift that will go on. It counts as this large.
_GROSS = 3.0
_BIAS_SIGNIFICANCE = 0.05


def with_errors(change: Ancestor, parent: Head, later: Sequence[Result], truth: Array) -> Ancestor:
    """With the errors that a calibration made on `later` samples. One without a value promised nothing."""
    if not isinstance(parent.judge, Quantifier):
        return change
    errors, scales = _errors(parent.judge, later, truth)
    return {**change, "errors": errors.tolist(), "scales": scales.tolist()}


def _errors(judge: Quantifier, results: Sequence[Result], truth: Array) -> tuple[Floats, Floats]:
    """Of those that got a value: each one's error, and its interval as a multiple of the usual one."""
    values, high = np.array([(result.value, result.high) for result in results], float).reshape(-1, 2).T
    valued = np.isfinite(values)
    return (values - truth)[valued], ((high - values) / judge.interval(values))[valued]


def with_later_errors(head: Head) -> Head:
    """With the interval and the figures that its ancestors' errors on this instrument give."""
    since: list[Ancestor] = []
    for step in head.ancestry:
        since = [] if step["change"] == "transfer" else [*since, step]
    errors = np.array([error for step in since for error in step.get("errors", ())])[-_MOST_POOLED:]
    scales = np.array([scale for step in since for scale in step.get("scales", ())])[-_MOST_POOLED:]
    return _pooled(head, errors, scales) if len(errors) else head


def bias_corrected(head: Head, later: Validation, batches: Sequence[Owned]) -> tuple[Head, float]:
    """Less its bias, if that is significant; and the bias. `batches` are the scans behind `later`."""
    if not isinstance(head.judge, Quantifier):
        raise ModelError(f"'{head.target}' names classes, which have no bias to correct. Update it in full.")
    rows = later.trusted
    if (count := int(rows.sum())) < FEWEST_FOR_A_BIAS:
        raise ModelError(
            f"A bias needs {FEWEST_FOR_A_BIAS} new samples that get a value of '{head.target}', and "
            f"{count} of these {len(rows)} do. Add samples, update in full, or transfer the model."
        )
    errors, scales = _errors(head.judge, later.results, later.truth)
    if bias_chance(errors) > _BIAS_SIGNIFICANCE:
        return head, float(errors.mean())
    modes = zip(head.inputs, sort_by_mode(head.inputs, batches), strict=True)
    spectra = [mode.read(own, len(rows)).spectra[rows] for mode, own in modes]
    corrected = replace(head, judge=with_line(head.judge, spectra, later.truth[rows], with_slope=False))
    left_out = (errors - errors.mean()) * count / (count - 1)
    return _pooled(corrected, left_out, scales, only_wider=True), float(errors.mean())


def _pooled(head: Head, errors: Floats, scales: Floats, only_wider: bool = False) -> Head:
    judge, before, count = head.judge, head.promised, len(errors)
    assert isinstance(judge, Quantifier)
    usual, weight = judge.interval.half_widths.mean(), count + _VALIDATION_WEIGHT
    errors = errors.clip(-_GROSS * usual * scales, _GROSS * usual * scales)

    def shrunk(own: Floats, validated: float) -> float:
        return float(np.sqrt((own @ own + _VALIDATION_WEIGHT * validated**2) / weight))

    factor = shrunk(stats.t.ppf((1 + COVERAGE) / 2, weight) * errors / scales / usual, 1)
    rmsep, bias = shrunk(errors, promised_error(before)), float(errors.sum() / weight)
    if only_wider:
        factor, rmsep = max(factor, 1), max(rmsep, promised_error(before))

    def widened(interval: Interval) -> Interval:
        return replace(interval, half_widths=factor * interval.half_widths)

    members = tuple(replace(member, interval=widened(member.interval)) for member in judge.members)
    figures: Figures = {
        "design": "later ones, before the model or its ancestors saw them",
        "samples": count,
        "rejected": before["rejected"],
        "bad_scans": 0,
        "rmsep": rmsep,
        "bias": bias,
        "sep": float(np.sqrt(rmsep**2 - bias**2)),
        "slope": None,
        "r": None,
        "rpd": head.calibration_spread / rmsep,
        "rmsep_of_mean": head.calibration_spread,
        "rmsep_accepted": None,
        "coverage": None,
        "rmsep_by_mode": {},
        "cross_validation": before.get("cross_validation", before),
    }
    judge = replace(judge, members=members, interval=widened(judge.interval))
    return replace(head, judge=judge, validation=figures)
