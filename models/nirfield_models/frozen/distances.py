"""Steps that answer by how far a spectrum lies from stored ones."""

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.frozen.steps import Step, in_blocks


def squared_distances(X: Floats, points: Floats) -> Floats:
    """One row for each of `X`, one column a point. Precise if the points lie around the origin."""
    distances: Floats = X @ (-2 * points.T)
    distances += np.vecdot(points, points)
    distances += np.vecdot(X, X)[:, None]
    return np.maximum(distances, 0, out=distances)


def rbf_kernel(X: Floats, points: Floats) -> Floats:
    """The Gaussian kernel less 1, which keeps the digits that a wide kernel would lose."""
    return np.expm1(-squared_distances(X, points))


class Rbf(Step, tag="rbf"):
    """A weighted sum of Gaussians of unit width, one on each of `points`."""

    points: Floats
    weights: Floats
    offset: Floats

    def __call__(self, X: Floats) -> Floats:
        sums = in_blocks(
            lambda rows: rbf_kernel(X[rows], self.points) @ self.weights, (len(X), len(self.points))
        )
        return sums + self.offset


class Nearness(Step, tag="nearness"):
    """For each class, minus the mean distance to its `k` nearest points, or to as many as it has."""

    points: Floats
    classes: Indices
    k: int

    def __call__(self, X: Floats) -> Floats:
        return in_blocks(lambda rows: self._nearness(X[rows]), (len(X), len(self.points)))

    def _nearness(self, X: Floats) -> Floats:
        squares = squared_distances(X, self.points)
        by_class = (squares[:, self.classes == index] for index in range(self.classes.max() + 1))
        return -np.column_stack([np.sqrt(np.sort(own)[:, : self.k]).mean(axis=1) for own in by_class])
