"""Generalised least squares: the level of an adulterant, under the covariance of one genuine class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.preprocessing.savitzky_golay import SavitzkyGolay

#: A Savitzky-Golay window, order and derivative; and the ridge, against the mean variance of a point.
#: The first is seldom far from the best. A spectrum's variance is mostly baseline, so it takes far less.
_DERIVATIVE, _SPECTRUM = ((5, 2, 1), 2e-2), ((1, 0, 0), 1e-4)
_EVERY_VIEW = (_SPECTRUM, ((5, 2, 1), 5e-3), ((5, 2, 1), 0.5), ((9, 2, 2), 5e-3), ((3, 2, 2), 2e-2))
_FEWEST_TO_DERIVE = 20


@dataclass(frozen=True, eq=False)
class View:
    """A preprocessing of one mode, whose bins are `columns` among those of all modes."""

    mode: int
    columns: slice
    matrix: Floats
    ridge: float


def views_of(mode: int, columns: slice, breaks: tuple[int, ...], thorough: bool) -> list[View]:
    points = np.eye(columns.stop - columns.start)
    wanted = (_SPECTRUM,) if len(points) < _FEWEST_TO_DERIVE else _EVERY_VIEW if thorough else (_DERIVATIVE,)
    return [
        View(mode, columns, SavitzkyGolay(*each, breaks).fit_transform(points), ridge)
        for each, ridge in wanted
    ]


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
