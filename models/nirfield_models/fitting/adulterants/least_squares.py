"""Generalised least squares: the level of an adulterant, under the covariance of one genuine class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.preprocessing.savitzky_golay import SavitzkyGolay

#: Against the mean variance of a point. A spectrum's variance is mostly baseline, so it takes far less.
_RIDGE_OF_SPECTRA, _RIDGE_OF_DERIVATIVES = 1e-4, 5e-3
_FEWEST_TO_DERIVE = 20
#: Window, order and derivative.
_FILTERS = ((5, 2, 1), (9, 2, 2), (3, 2, 2))


@dataclass(frozen=True, eq=False)
class View:
    """A preprocessing of one mode, whose bins are `columns` among those of all modes."""

    mode: int
    columns: slice
    matrix: Floats
    ridge: float


def views_of(mode: int, columns: slice, breaks: tuple[int, ...], thorough: bool) -> list[View]:
    """The first derivative, which is seldom far from the best; or also the spectrum and the second."""
    points = np.eye(columns.stop - columns.start)
    views = [View(mode, columns, points, _RIDGE_OF_SPECTRA)]
    if len(points) < _FEWEST_TO_DERIVE:
        return views
    derivatives = (
        SavitzkyGolay(*each, breaks).fit_transform(points) for each in _FILTERS[: None if thorough else 1]
    )
    return views * thorough + [View(mode, columns, matrix, _RIDGE_OF_DERIVATIVES) for matrix in derivatives]


def in_each_view(
    scans: Sequence[Floats], groups: Indices, changes: Floats, views: Sequence[View]
) -> tuple[Floats, Floats]:
    """By view: the weights that give the level along `changes`, and the levels of held-out measurements.

    `scans` are by mode. `changes` is shaped (test, variant, bin), and only the first variant is held out for.
    """
    weights, levels = np.zeros((len(views), *changes.shape)), []
    for own, view in zip(weights, views, strict=True):
        count, replicates, points = scans[view.mode].shape
        X, along = (
            each.reshape(-1, points) @ view.matrix for each in (scans[view.mode], changes[..., view.columns])
        )
        found, held_out = least_squares(X, groups.repeat(replicates), along, changes.shape[1], view.ridge)
        own[..., view.columns] = (found @ view.matrix.T).reshape(*changes.shape[:2], points)
        levels.append(held_out.reshape(count, replicates, -1).mean(axis=1))
    return weights, np.array(levels)


def least_squares(
    X: Floats, groups: Indices, directions: Floats, every: int, ridge: float
) -> tuple[Floats, Floats]:
    """With A the inverse of the ridged scatter of `X`, the weights for a change d are A d / (d' A d).

    Leaving a group out moves the mean, the scatter and d. Woodbury's identity gives each row's level under
    those without a refit, for one in `every` so many directions.
    """
    rows, centred = len(X), X - X.mean(axis=0)
    gram = centred @ centred.T
    penalty = ridge * max(np.trace(gram) / X.shape[1], 1e-24)
    inverse = np.linalg.inv(gram + penalty * np.eye(rows))
    fitted = inverse @ (centred @ directions.T)
    weights = (directions - fitted.T @ centred) / penalty
    norms = np.maximum(np.vecdot(weights, directions), 1e-300)

    together = (groups[:, None] == groups).astype(np.float64)
    hat = together * (np.eye(rows) - penalty * inverse)
    shift = 1 / (rows - together.sum(axis=1, keepdims=True))
    first = fitted[:, ::every]
    moved = first + hat @ shift
    residuals = np.linalg.solve(together * (penalty * inverse - 1 / rows), moved)
    held_out_norms = norms[::every] + together @ (shift * (first + moved) + moved * residuals)
    return weights / norms[:, None], residuals / np.maximum(held_out_norms, 1e-300)
