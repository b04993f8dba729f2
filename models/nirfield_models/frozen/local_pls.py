"""Locally weighted PLS: a calibration for each spectrum, on the stored ones that are most like it."""

from functools import cached_property

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.frozen.distances import squared_distances
from nirfield_models.frozen.steps import Step, in_blocks

#: A neighbour's weight falls to 1/e over this many standard deviations of the neighbours' distances.
_REACH = 2.0
#: Beside the neighbours' total variance, this share of it is rounding error.
_ROUNDING = 1e-14


class LocalRegression(Step, tag="local_pls"):
    """The answer averages the fits with one factor, two and so on, by `shares`.

    `projection` takes spectra to the scores that `points` hold, and `metric` to where distances are taken.
    """

    projection: Step
    points: Floats
    values: Floats
    metric: Floats
    neighbours: int
    shares: Floats

    def __call__(self, X: Floats) -> Floats:
        return self.with_deviation(X)[0]

    def with_deviation(self, X: Floats) -> tuple[Floats, Floats]:
        estimates, variances = (self._fits(X) @ self.shares).T
        return estimates, np.sqrt(variances)

    def _fits(self, X: Floats) -> Floats:
        def of_rows(rows: slice) -> Floats:
            scores = self.projection(X[rows])
            return self.fits(scores, self.squared_distances(scores))

        return in_blocks(of_rows, (len(X), len(self.points) + self.neighbours * self.points.shape[1]))

    @cached_property
    def _positions(self) -> Floats:
        return self.points @ self.metric

    def squared_distances(self, scores: Floats) -> Floats:
        return squared_distances(scores @ self.metric, self._positions)

    def fits(self, scores: Floats, squares: Floats) -> Floats:
        """By row, estimate or variance, and factor count. A point at infinite distance has no weight."""
        nearest, weights = self._weighted_neighbours(squares)
        X, y, roots = self.points[nearest], self.values[nearest], np.sqrt(weights)
        centres, levels = weights[:, None] @ X, np.vecdot(weights, y)
        X -= centres
        X *= roots[..., None]
        y = (y - levels[:, None]) * roots
        rotations, loadings = _pls(X.mT @ X, (y[:, None] @ X)[:, 0], len(self.shares))
        own = np.vecdot(rotations, scores[:, None] - centres)
        # The weighted fit rests on 1 / share samples, less one for the mean and one for each factor.
        share = np.vecdot(weights, weights)[:, None]
        freedom = np.maximum(1 - share * (np.arange(len(self.shares)) + 2), share)
        residuals = np.maximum(np.vecdot(y, y)[:, None] - np.cumsum(loadings**2, axis=1), 0) / freedom
        leverages = share * (1 + np.cumsum(own**2, axis=1))
        return np.stack([levels[:, None] + np.cumsum(own * loadings, axis=1), residuals * (1 + leverages)], 1)

    def _weighted_neighbours(self, squares: Floats) -> tuple[Indices, Floats]:
        nearest = np.argpartition(squares, self.neighbours - 1, axis=1)[:, : self.neighbours]
        distances = np.sqrt(np.take_along_axis(squares, nearest, axis=1))
        distances -= distances.min(axis=1, keepdims=True)
        known = np.isfinite(distances)
        spread = np.where(known, distances, 0).std(axis=1, keepdims=True, where=known)
        weights = np.exp(-distances / np.maximum(_REACH * spread, 1e-100))
        return nearest, weights / weights.sum(axis=1, keepdims=True)


def _pls(xx: Floats, xy: Floats, factors: int) -> tuple[Floats, Floats]:
    """Dayal and MacGregor's kernel algorithm on a stack of covariances, for scores of variance 1.

    Returns each factor's rotation and its loading on the target, or zeros once no factor is left.
    """
    rotations, x_loadings = np.zeros((2, len(xy), factors, xy.shape[1]))
    loadings, floor = np.zeros((len(xy), factors)), _ROUNDING * np.trace(xx, axis1=1, axis2=2)
    for factor in range(factors):
        overlaps = x_loadings[:, :factor] @ xy[..., None]
        rotation = xy - (overlaps.mT @ rotations[:, :factor])[:, 0]
        x_loading = (xx @ rotation[..., None])[..., 0]
        variance = np.vecdot(rotation, x_loading)
        exists = variance > floor * np.vecdot(rotation, rotation)
        size = np.sqrt(np.where(exists, variance, np.inf))[:, None]
        rotations[:, factor], x_loadings[:, factor] = rotation / size, x_loading / size
        loadings[:, factor] = np.vecdot(rotations[:, factor], xy)
        xy = xy - x_loadings[:, factor] * loadings[:, factor, None]
    return rotations, loadings
