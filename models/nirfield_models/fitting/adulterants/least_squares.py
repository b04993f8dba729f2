"""Generalised least squares: the level of an adulterant, under the covariance of one genuine class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.preprocessing.savitzky_golay import SavitzkyGolay

_SMOOTHED_OVER = 5
#: Against the mean variance of a point. A spectrum's variance is mostly baseline, so it takes far less.
_RIDGE_OF_SPECTRA, _RIDGE_OF_DERIVATIVES = 1e-4, 5e-3


@dataclass(frozen=True, eq=False)
class View:
    """A preprocessing of one mode, whose bins are `columns` among those of all modes."""

    mode: int
    columns: slice
    matrix: Floats
    ridge: float


def views_of(mode: int, columns: slice, breaks: tuple[int, ...]) -> list[View]:
    """The spectrum itself and, where there are points enough, its first and second derivative."""
    points = np.eye(columns.stop - columns.start)
    views = [View(mode, columns, points, _RIDGE_OF_SPECTRA)]
    if len(points) >= 4 * _SMOOTHED_OVER:
        first = SavitzkyGolay(_SMOOTHED_OVER, 2, 1, breaks).fit_transform(points)
        second = np.delete(
            np.diff(points, 2),
            [b - back for b in breaks for back in (1, 2) if 0 <= b - back < len(points) - 2],
            axis=1,
        )
        views += [View(mode, columns, matrix, _RIDGE_OF_DERIVATIVES) for matrix in (first, second)]
    return views


def class_tests(
    scans: Sequence[Floats], groups: Indices, changes: Floats, views: Sequence[View]
) -> tuple[Floats, Floats]:
    """The weights that give the level along each of `changes`, and the levels of held-out measurements.

    `scans` are by mode. `changes` is shaped (test, variant, bin), and only the first variant is held out for.
    Every view gives an estimate, and counts by its precision on the groups that were held out.
    """
    weights, levels, total = np.zeros(changes.shape), np.zeros((len(groups), len(changes))), 0.0
    for view in views:
        count, replicates, points = scans[view.mode].shape
        own, held_out = least_squares(
            scans[view.mode].reshape(-1, points) @ view.matrix,
            groups.repeat(replicates),
            changes[:, :, view.columns] @ view.matrix,
            view.ridge,
        )
        held_out = held_out.reshape(count, replicates, -1).mean(axis=1)
        precision = 1 / np.maximum((held_out**2).mean(axis=0), 1e-18)
        weights[:, :, view.columns] += precision[:, None, None] * (own @ view.matrix.T)
        levels += precision * held_out
        total += precision
    return weights / np.reshape(total, (-1, 1, 1)), levels / total


def least_squares(X: Floats, groups: Indices, changes: Floats, ridge: float) -> tuple[Floats, Floats]:
    """With A the inverse of the ridged scatter of `X`, the weights for a change d are A d / (d' A d).

    Leaving a group out moves the mean, the scatter and d. Woodbury's identity gives each row's level under
    those, without a refit.
    """
    rows, centred = len(X), X - X.mean(axis=0)
    directions = changes.reshape(-1, X.shape[1])
    gram = centred @ centred.T
    penalty = ridge * max(np.trace(gram) / X.shape[1], 1e-24)
    inverse = np.linalg.inv(gram + penalty * np.eye(rows))
    fitted = inverse @ (centred @ directions.T)
    weights = (directions - fitted.T @ centred) / penalty
    norms = np.maximum(np.vecdot(weights, directions), 1e-300)

    together = (groups[:, None] == groups).astype(np.float64)
    hat = together * (np.eye(rows) - penalty * inverse)
    shift = 1 / (rows - together.sum(axis=1, keepdims=True))
    first = fitted[:, :: changes.shape[1]]
    moved = first + hat @ shift
    residuals = np.linalg.solve(together * (penalty * inverse - 1 / rows), moved)
    held_out_norms = norms[:: changes.shape[1]] + together @ (shift * (first + moved) + moved * residuals)
    return (weights / norms[:, None]).reshape(changes.shape), residuals / np.maximum(held_out_norms, 1e-300)
