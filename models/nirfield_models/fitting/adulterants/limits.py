"""A test's limits, from genuine samples that were held out, and the level that it detects."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.frozen.adulterants import BASES, AdulterantTests, gate_distances
from nirfield_models.frozen.gate import Gate

#: The shares of genuine samples that a class's tests together may make `inconclusive`, and `adulterated`.
#: Real samples stray further than Student allows, so these lie well under the 2 % and 0.5 % that must hold.
_NAMED, _UNASKED = np.array([0.014, 0.0015]), np.array([0.003, 0.0001])
#: A lower reading may be another day's drift or a trace on the window, so no unasked test accuses on it.
_LEAST_UNASKED = 0.01
_CAUGHT = float(special.ndtri(0.95))
_LEVELS = np.geomspace(1e-5, 1, 240)
#: A detection limit is measured if so many spiked samples lie within this factor of it, on both sides.
_ENOUGH_NEAR, _NEAR = 8, 3.0
_POWERS = np.linspace(1, 2, 11)


def false_alarm_limits(held_out: Mapping[int, Floats], samples: Indices, active: Mask, named: Mask) -> Floats:
    """Both limits of each class's tests. `held_out` has, by class, the levels of its own measurements.

    Student's limits are widened where more of those measurements pass them than they allow.
    """
    spread = np.full(active.shape, np.inf)
    for index, levels in held_out.items():
        spread[index, active[index]] = np.sqrt(np.maximum((levels**2).mean(axis=0), 1e-18))[active[index]]
    limits = np.full((2, *active.shape), np.inf)
    for tests, rates in ((active & named, _NAMED), (active & ~named, _UNASKED)):
        shares = rates[:, None, None] / np.maximum(tests.sum(axis=1, keepdims=True), 1)
        own = np.where(tests, -special.stdtrit(np.maximum(samples - 1, 1)[:, None], shares) * spread, np.inf)
        worst = np.concatenate([[0], *((x / own[0, index]).max(axis=1) for index, x in held_out.items())])
        limits = np.minimum(limits, own * max(1, np.quantile(worst, 1 - rates[0], method="lower")))
    limits[1] = np.maximum(limits[1], _LEAST_UNASKED * ~named)
    return limits


def widened(
    tests: AdulterantTests, spectra: Sequence[Floats], classes: Indices, samples: int
) -> AdulterantTests:
    """With limits as wide as these genuine spectra need, such as those of another instrument.

    They are by mode, come from so many `samples`, and took no part in the tests or in their own correction.
    """
    limits = tests.limits[classes]
    if not np.isfinite(limits).any():
        return tests
    excess = (tests.read(spectra, classes) / limits)[np.isfinite(limits)]
    reach = -special.stdtrit(max(samples - 1, 1), _UNASKED[0] / limits.shape[1])
    growth = max(1.0, reach * np.sqrt((excess**2).mean()), excess.max())
    return replace(
        tests,
        limits=growth * tests.limits,
        outer_limits=growth * tests.outer_limits,
        detection_limits=growth * tests.detection_limits,
        bases=np.where(tests.bases == BASES.index("measured"), BASES.index("extrapolation"), tests.bases),
    )


def response(read: Floats, levels: Floats) -> tuple[Floats, Floats]:
    """How much of an adulterant a test reads: the mean share, and how far the lowest twentieth falls short.

    The samples run along the last axis. The scatter of spiked ones is that of their base, and does not count.
    """
    slope = np.vecdot(read, levels) / np.maximum(np.vecdot(levels, levels), 1e-300)
    lowest = np.sort(read)[..., read.shape[-1] // 20]
    return slope, np.maximum(_CAUGHT * read.std(axis=-1), slope - lowest) * (levels.min(axis=-1) == 1)


def by_linear_mixing(limits: Floats, genuine: Floats, slope: Floats, shortfall: Floats) -> Floats:
    """For each test, from the levels that it reads in `genuine` samples and its `response`."""
    level, rest = _LEVELS[:, None], 1 - _LEVELS[:, None]
    mean, spread = genuine.mean(axis=0), _CAUGHT * genuine.std(axis=0, ddof=1)
    caught = rest * mean + level * slope - np.hypot(rest * spread, level * shortfall) > limits
    return np.where(caught.any(axis=0), _LEVELS[caught.argmax(axis=0)], np.inf)


class Detection(NamedTuple):
    limit: float
    basis: int
    slope: float
    power: float


def from_spiked(limit: float, deviation: float, levels: Floats, read: Floats, own: Mask) -> Detection:
    """From what a test has `read` in spiked samples that were held out.

    `deviation` is that of genuine samples, and `own` marks the samples that were made from the tested class.
    A response that curves upward is weaker at low levels than a line through the high ones would promise.
    """
    curves = levels ** _POWERS[:, None]
    slopes = curves @ read / np.vecdot(curves, curves)
    errors = ((read - slopes[:, None] * curves) ** 2).sum(axis=1)
    # Among curves that fit alike, as all do at a single level, the straightest.
    best = int(np.argmax(errors <= errors.min() + deviation**2))
    slope, power = float(slopes[best]), float(_POWERS[best])
    if slope <= 0:
        return Detection(np.inf, BASES.index("extrapolation"), 1, 1)
    estimate = ((limit + _CAUGHT * deviation) / slope) ** (1 / power)
    near = own & (levels > estimate / _NEAR) & (levels < estimate * _NEAR)
    if near.sum() >= _ENOUGH_NEAR:
        curve = curves[best, near]
        local = max(curve @ read[near] / (curve @ curve), 1e-300)
        # Above the limit, errors grow with the level.
        errors = (read[near] - local * curve) / np.maximum(curve / estimate**power, 1)
        scatter = np.sqrt(errors @ errors / (near.sum() - 1))
        found = ((limit + _CAUGHT * max(scatter, deviation)) / local) ** (1 / power)
        if levels[own].min() <= found <= levels[own].max():
            return Detection(found, BASES.index("measured"), slope, power)
    return Detection(estimate, BASES.index("extrapolation"), slope, power)


def seen_by_gates(tests: AdulterantTests, gates: Sequence[Gate]) -> Floats:
    """For each test, the level at which a mixture's distance from its class reaches the gate's limit."""
    classes, columns = np.indices(tests.tested.shape).reshape(2, -1)
    changes, levels = tests.changes(classes, columns), np.full(len(classes), 0.2)
    # The distance is nearly in proportion to the level, so one correction is enough.
    for _ in range(2):
        mixtures = [m[classes] + levels[:, None] * c for m, c in zip(tests.means, changes, strict=True)]
        levels = np.minimum(levels / np.maximum(gate_distances(gates, mixtures, classes), 1e-9), 2)
    return levels.reshape(tests.tested.shape)
