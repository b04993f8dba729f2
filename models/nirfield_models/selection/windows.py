"""Moving-window PLS: every start, width and factor count, by cross-validated error."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nirfield_models.arrays import Floats, Indices
from nirfield_models.parallel import parallel_map
from nirfield_models.preprocessing.axis import stretches
from nirfield_models.regression.calibrator import calibration, random_folds, require_at_least
from nirfield_models.regression.cross_validation import CrossValidation

#: The map's starts, and its widths, unless told otherwise.
MAP_SIZE = 64
#: Room for rounding error, so that a window as good as the map's best is not given up.
MARGIN = 1 + 1e-6


@dataclass(frozen=True)
class PlsWindow:
    start: int
    width: int
    factors: int
    secv: float


@dataclass(frozen=True)
class PlsWindowSearch:
    best: PlsWindow
    #: How many windows were searched.
    windows: int
    #: The map, `starts` x `widths`: each window's SECV at its best factor count, or NaN where none fits.
    secv: Floats
    starts: Indices
    widths: Indices


class Ray(NamedTuple):
    """Windows that share a start."""

    start: int
    widths: Indices


def search_pls_windows(
    X: ArrayLike,
    y: ArrayLike,
    max_factors: int = 20,
    *,
    groups: ArrayLike | None = None,
    breaks: Sequence[int] = (),
    folds: int | None = None,
    stride: int = 1,
    map_stride: int | None = None,
    random_state: int = 0,
) -> PlsWindowSearch:
    """The window of columns and the factor count with the lowest error, leave-one-out or in so many `folds`.

    Starts and widths advance by `stride`, and no window crosses `breaks`, the columns at which a new stretch
    of the axis begins.

    The windows of the map, which takes every `map_stride`-th of those starts and widths, are validated in
    full. Any other is given up once its errors pass those of the map's best, since it can no longer win.
    """
    X, y, samples = calibration(X, y, groups)
    columns = X.shape[1]
    require_at_least(1, max_factors=max_factors, stride=stride)
    map_stride = ceil(columns / stride / MAP_SIZE) if map_stride is None else map_stride
    require_at_least(1, map_stride=map_stride)
    validation = CrossValidation.of(X, y, random_folds(samples, folds, random_state))

    coarse = stride * map_stride
    mapped = list(rays(columns, breaks, coarse))
    starts, widths = np.array([ray.start for ray in mapped]), np.arange(coarse, columns + coarse, coarse)
    secv = np.full((len(starts), len(widths)), np.nan)
    finalists = []
    for ray, errors, winner in _validate(validation, mapped, max_factors, np.inf, "Mapping windows"):
        # A ray's last window stops short, at the end of its stretch, and takes the cell that it reaches into.
        secv[np.searchsorted(starts, ray.start), np.searchsorted(widths, ray.widths)] = errors
        finalists.append(winner)

    searched = list(rays(columns, breaks, stride))
    if map_stride > 1:
        bound = MARGIN * np.nanmin(secv)
        finalists += [
            winner for *_, winner in _validate(validation, searched, max_factors, bound, "Searching windows")
        ]
    best = min(finalists, key=lambda window: (window.secv, window.width, window.factors, window.start))
    return PlsWindowSearch(best, sum(len(ray.widths) for ray in searched), secv, starts, widths)


def rays(columns: int, breaks: Sequence[int], stride: int) -> Iterator[Ray]:
    """The windows on a grid. Whatever the stride, those that reach the end of a stretch are among them."""
    for first, end in stretches(breaks, columns):
        for start in range(first, end, stride):
            yield Ray(start, np.append(np.arange(stride, end - start, stride), end - start))


def _validate(
    validation: CrossValidation, windows: list[Ray], max_factors: int, bound: float, description: str
) -> Iterator[tuple[Ray, Floats, PlsWindow]]:
    tasks = [
        Ray(start, batch) for start, widths in windows for batch in validation.batches(widths, max_factors)
    ]
    return parallel_map(partial(_validate_ray, validation, max_factors, bound), tasks, description)


def _validate_ray(
    validation: CrossValidation, max_factors: int, bound: float, ray: Ray
) -> tuple[Ray, Floats, PlsWindow]:
    secv = validation.pls(slice(ray.start, None), ray.widths, max_factors, bound)
    window, factor = divmod(int(secv.argmin()), secv.shape[1])
    return ray, secv.min(axis=1), PlsWindow(ray.start, int(ray.widths[window]), factor + 1, float(secv.min()))
