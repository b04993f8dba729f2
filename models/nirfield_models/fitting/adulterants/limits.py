"""A test's limits, from genuine samples that were held out, and the level that it detects."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.frozen.adulterants import BASES, AdulterantTests, gate_distances
from nirfield_models.frozen.gate import Gate

#: The shares of genuine samples that all tests together may make `inconclusive`, and `adulterated`.
_FALSE_ALARMS = (0.012, 0.0015)
_CAUGHT = float(special.ndtri(0.95))
_LEVELS = np.geomspace(1e-5, 1, 400)
#: A detection limit is measured if so many spiked samples lie within this factor of it, on both sides.
_ENOUGH_NEAR, _NEAR = 8, 3.0


def false_alarm_limits(
    held_out: Mapping[int, Floats], samples: Indices, active: Mask, named: Mask
) -> list[Floats]:
    """Both limits of each class's tests. `held_out` has, by class, the levels of its own measurements.

    The named tests share half of the false alarms, and the others the rest. Student's limits are widened
    where more of the held-out measurements pass them than they allow.
    """
    kinds = [active & named, active & ~named]
    shares = np.sum([kind / np.maximum(kind.sum(axis=1, keepdims=True), 1) for kind in kinds], axis=0)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
    spread = np.full(active.shape, np.inf)
    for index, levels in held_out.items():
        spread[index, active[index]] = np.sqrt(np.maximum((levels**2).mean(axis=0), 1e-18))[active[index]]
    freedom = np.maximum(samples - 1, 1)[:, None]
    inner, outer = (
        -special.stdtrit(freedom, rate * np.where(active, shares, 1)) * spread for rate in _FALSE_ALARMS
    )
    worst = np.concatenate(
        [[0], *((levels / inner[index]).max(axis=1) for index, levels in held_out.items())]
    )
    widening = max(1, np.quantile(worst, 1 - _FALSE_ALARMS[0], method="lower"))
    return [widening * inner, widening * outer]


def widened(
    tests: AdulterantTests, spectra: Sequence[Floats], classes: Indices, samples: int
) -> AdulterantTests:
    """With limits as wide as these genuine spectra need, such as those of another instrument.

    They are by mode, come from so many `samples`, and took no part in the tests or in their own correction.
    """
    limits = tests.limits[classes]
    if not np.isfinite(limits).any():
        return tests
    excess = (tests.levels(spectra, classes) / limits)[np.isfinite(limits)]
    reach = -special.stdtrit(max(samples - 1, 1), _FALSE_ALARMS[0] / limits.shape[1])
    growth = max(1.0, reach * np.sqrt((excess**2).mean()), excess.max())
    return replace(
        tests,
        limits=growth * tests.limits,
        outer_limits=growth * tests.outer_limits,
        detection_limits=growth * tests.detection_limits,
        bases=np.minimum(tests.bases, BASES.index("extrapolation")),
    )


def by_linear_mixing(limits: Floats, genuine: Floats, pure: Floats) -> Floats:
    """`genuine` and `pure` have two rows: the mean and deviation of the levels that each test reads."""
    level, rest = _LEVELS[:, None], 1 - _LEVELS[:, None]
    lowest = rest * genuine[0] + level * pure[0] - _CAUGHT * np.hypot(rest * genuine[1], level * pure[1])
    caught = lowest > limits
    return np.where(caught.any(axis=0), _LEVELS[caught.argmax(axis=0)], np.inf)


def from_spiked(limit: float, deviation: float, levels: Floats, read: Floats, own: Mask) -> tuple[float, int]:
    """The detection limit and its basis, from the levels `read` in spiked samples that were held out.

    `deviation` is that of genuine samples, and `own` marks the samples that were made from the tested class.
    """

    def detected(rows: Mask, measured: bool) -> float:
        slope = levels[rows] @ read[rows] / (levels[rows] @ levels[rows])
        scatter = np.sqrt(((read - slope * levels)[rows] ** 2).sum() / max(rows.sum() - 1, 1))
        noise = max(scatter, deviation) if measured else deviation
        return float((limit + _CAUGHT * noise) / slope) if slope > 0 else np.inf

    estimate = detected(levels > 0, False)
    near = own & (levels > estimate / _NEAR) & (levels < estimate * _NEAR)
    if (
        near.sum() >= _ENOUGH_NEAR
        and levels[own].min() <= (found := detected(near, True)) <= levels[own].max()
    ):
        return found, BASES.index("measured")
    return estimate, BASES.index("extrapolation")


def seen_by_gates(tests: AdulterantTests, gates: Sequence[Gate]) -> Floats:
    """For each test, the level at which a mixture's distance from its class reaches the gate's limit."""
    classes, columns = np.indices(tests.tested.shape).reshape(2, -1)
    changes, levels = tests.changes(classes, columns), np.full(len(classes), 0.2)
    # The distance is nearly in proportion to the level, so one correction is enough.
    for _ in range(2):
        mixtures = [m[classes] + levels[:, None] * c for m, c in zip(tests.means, changes, strict=True)]
        levels = np.minimum(levels / np.maximum(gate_distances(gates, mixtures, classes), 1e-9), 2)
    return levels.reshape(tests.tested.shape)
