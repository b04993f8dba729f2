"""Tests of a head on samples whose answer is known, informed by ISO 12099."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np

from nirfield_models.arrays import Array, Floats
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.records import Figures
from nirfield_models.frozen.results import Result

Test = Literal["bias", "slope", "SEP", "coverage", "wrong names", "rejected"]
Remedy = Literal["bias correction", "update", "transfer"]

FEWEST_SAMPLES = 10
#: The control chart's limits, in promised errors.
WARNING_LIMIT, ACTION_LIMIT = 2, 3

#: For each test. Together they fail a sound head less than once in twenty times.
_SIGNIFICANCE = 0.01
_LARGE_BIAS, _LARGE_SEP = 0.6, 1.3
#: A share is large if it is this much above the promised one.
_LARGE_SHARE: dict[Test, float] = {"coverage": 0.1, "wrong names": 0.05, "rejected": 0.15}


class Departure(NamedTuple):
    """A figure that is both significantly and far from the one that was `promised`."""

    test: Test
    found: float
    promised: float


@dataclass(frozen=True)
class Health:
    samples: int
    departures: tuple[Departure, ...] = ()
    #: Most scans were from an instrument that the head is not proven on.
    elsewhere: bool = False

    @property
    def holds(self) -> bool | None:
        """None for too few samples to tell."""
        return None if self.samples < FEWEST_SAMPLES else not self.departures

    @property
    def remedy(self) -> Remedy | None:
        if self.holds is not False:
            return None
        tests = {departure.test for departure in self.departures} - {"coverage"}
        return "transfer" if self.elsewhere else "bias correction" if tests == {"bias"} else "update"


def health(head: Head, results: Sequence[Result], truth: Array) -> Health:
    """From its results for samples that it has not seen. Bad scans and foreign classes do not count."""
    counted = np.array([result.status != "bad_scan" for result in results], bool)
    if head.classes:
        counted &= np.isin(truth, head.classes)
    results, truth = list(compress(results, counted)), truth[counted]
    if len(results) < FEWEST_SAMPLES:
        return Health(len(results))
    tests = _of_classes if head.classes else _of_values
    elsewhere = 2 * sum(result.status == "not_transferred" for result in results) > len(results)
    departures = tuple(tests(head.promised, results, truth))
    # A head that answers hardly any sample, as it did in validation, has shown nothing.
    answered = sum(result.trusted for result in results)
    shown = departures or answered >= min(FEWEST_SAMPLES, len(results) / 2)
    return Health(len(results) if shown else answered, departures, elsewhere)


def promised_error(figures: Figures) -> float:
    """Of the samples that get a value."""
    return figures["rmsep_accepted"] or figures["rmsep"]


def _of_classes(promised: Figures, results: Sequence[Result], truth: Array) -> Iterator[Departure]:
    named = np.array([result.label or "" for result in results])
    passed = np.array([result.status in ("ok", "mismatch") for result in results])
    samples, stopped = (
        promised["samples"],
        promised["rejected"] + promised.get("inconclusive", 0) + promised.get("adulterated", 0),
    )
    yield from _of_share(
        "wrong names", passed & (named != truth), promised["wrong_verdicts"] / samples, samples
    )
    yield from _of_share("rejected", ~passed, stopped, samples)


def _of_values(promised: Figures, results: Sequence[Result], truth: Array) -> Iterator[Departure]:
    from scipy.special import fdtrc

    values, low, high = np.array([(result.value, result.low, result.high) for result in results], float).T
    valued, sigma = np.isfinite(values), promised_error(promised)
    yield from _of_share("rejected", ~valued, promised["rejected"], promised["samples"])
    if (count := int(valued.sum())) < FEWEST_SAMPLES:
        return
    missed, values, errors = (
        ((truth < low) | (truth > high))[valued],
        values[valued],
        (values - truth)[valued],
    )
    bias, sep = float(errors.mean()), float(errors.std(ddof=1))
    if abs(bias) > _LARGE_BIAS * sigma and bias_chance(errors) < _SIGNIFICANCE:
        yield Departure("bias", bias, 0.0)
    tilt, chance = _tilt(values, errors)
    if abs(tilt) * values.std() > _LARGE_BIAS * sigma and chance < _SIGNIFICANCE:
        yield Departure("slope", 1 - tilt, 1.0)
    # Real errors have longer tails than the F test assumes, and one wrong lab value must not fail a model.
    clipped = np.clip(errors - np.median(errors), -ACTION_LIMIT * sigma, ACTION_LIMIT * sigma)
    ratio = clipped.var(ddof=1) / sigma**2
    if sep > _LARGE_SEP * sigma and fdtrc(count - 1, promised["samples"], ratio) < _SIGNIFICANCE:
        yield Departure("SEP", sep, sigma)
    for misses in _of_share("coverage", missed, 0.05, promised["samples"]):
        yield Departure("coverage", 1 - misses.found, 0.95)


def bias_chance(errors: Floats) -> float:
    """The two-sided p-value of Student's test that their mean is zero."""
    return _student(errors.mean(), errors.std(ddof=1) / np.sqrt(len(errors)), len(errors) - 1)


def _tilt(values: Floats, errors: Floats) -> tuple[float, float]:
    """The slope of error on value, and its p-value. Errors often grow with the value, which HC3 allows."""
    centred = values - values.mean()
    weights = centred / max(centred @ centred, 1e-300)
    tilt = float(weights @ errors)
    held_out = (errors - errors.mean() - tilt * centred) / np.maximum(
        1 - 1 / len(values) - weights * centred, 1e-9
    )
    return tilt, _student(tilt, float(np.linalg.norm(weights * held_out)), len(values) - 2)


def _student(estimate: float, standard_error: float, freedom: int) -> float:
    from scipy.special import stdtr

    return float(2 * stdtr(freedom, -abs(estimate) / max(standard_error, 1e-200)))


def _of_share(test: Test, events: Array, promised: float, samples: int) -> Iterator[Departure]:
    """A binomial test. A share that was seen among so many `samples` may be one event too low."""
    from scipy.special import bdtrc

    found, allowed = float(events.mean()), min(promised + 1 / (samples + 1), 1)
    if (
        found > promised + _LARGE_SHARE[test]
        and bdtrc(events.sum() - 1, len(events), allowed) < _SIGNIFICANCE
    ):
        yield Departure(test, found, promised)
