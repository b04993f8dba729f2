"""The k-nearest-neighbour rule, with its ties settled."""

from functools import cached_property

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.frozen.distances import Nearness, squared_distances
from nirfield_models.frozen.panel import tally
from nirfield_models.frozen.steps import Step, in_blocks


class NearestNeighbours(Step, tag="nearest_neighbours"):
    """Gives each row the class index that most of its `k` nearest `points` have.

    A tied vote goes to the tied class with the nearest neighbour; equal distances go to the lower class.
    """

    points: Floats
    classes: Indices
    k: int

    def __call__(self, X: Floats) -> Indices:
        named = in_blocks(lambda rows: self._certain(X[rows]), (len(X), self.classes.max() + X.shape[1]))
        named[named < 0] = tally(self.classes[self.neighbours(X[named < 0])])[0]
        return named

    def support(self, X: Floats) -> Floats:
        """By the inverse square of the mean distance to each class's `k` nearest points."""
        centre = self.points.mean(axis=0)
        distances = np.maximum(-Nearness(self.points - centre, self.classes, self.k)(X - centre), 1e-150)
        closeness: Floats = (distances.min(axis=1, keepdims=True) / distances) ** 2
        closeness /= closeness.sum(axis=1, keepdims=True)
        return closeness

    @cached_property
    def _spheres(self) -> tuple[Floats, Floats, Floats]:
        """Each class's centre, and the distances from it to its k-th nearest and its furthest point."""
        members = [self.points[self.classes == index] for index in range(self.classes.max() + 1)]
        centres = np.array([own.mean(axis=0) if len(own) else self.points[0] for own in members])
        reaches = [np.sort(np.linalg.norm(own - c, axis=1)) for own, c in zip(members, centres, strict=True)]
        inner = [own[self.k - 1] if len(own) >= self.k else np.inf for own in reaches]
        return centres, np.array(inner), np.array([own.max(initial=0) for own in reaches])

    def _certain(self, X: Floats) -> Indices:
        """The class that the triangle inequality shows all k neighbours to have, or -1."""
        centres, inner, outer = self._spheres
        distances = np.sqrt(squared_distances(centres - centres[0], X - centres[0]))
        nearest, rows = distances.argmin(axis=0), np.arange(len(X))
        within = distances[nearest, rows] + inner[nearest] + 1e-6 * distances.max(axis=0)
        distances[nearest, rows] = np.inf
        return np.where(within < (distances - outer[:, None]).min(axis=0), nearest, -1)

    def neighbours(self, X: Floats) -> Indices:
        """Each row's `k` nearest points, nearest first."""
        return in_blocks(lambda rows: self._nearest(X[rows]), (len(X), len(self.points)))

    @cached_property
    def _expanded(self) -> tuple[Floats, Floats, float]:
        """The centre, and a matrix that takes `[x, 1]` to each squared distance less `|x|²`."""
        centre = self.points.mean(axis=0)
        centred = self.points - centre
        norms = (centred**2).sum(axis=1)
        return centre, np.vstack([-2 * centred.T, norms]), float(norms.max())

    def _nearest(self, X: Floats) -> Indices:
        centre, matrix, largest_norm = self._expanded
        queries = np.ones((len(X), len(matrix)))
        queries[:, :-1] = X - centre
        distances = queries @ matrix
        rows = np.arange(len(X))
        nearest = np.empty((self.k + 1, len(X)), np.intp)
        found = np.empty(nearest.shape)
        for rank in range(self.k + 1):
            nearest[rank] = distances.argmin(axis=1)
            found[rank] = distances[rows, nearest[rank]]
            distances[rows, nearest[rank]] = np.inf
        # The matrix product rounds differently from batch to batch, so close calls are settled exactly.
        rounding = 1e-11 * (largest_norm + ((X - centre) ** 2).sum(axis=1))
        for row in np.flatnonzero((np.diff(found, axis=0) <= rounding).any(axis=0)):
            rivals = np.flatnonzero(distances[row] <= found[-1, row] + rounding[row])
            rivals = np.union1d(nearest[:, row], rivals)
            exact = ((self.points[rivals] - X[row]) ** 2).cumsum(axis=1)[:, -1]
            nearest[: self.k, row] = rivals[np.lexsort((self.classes[rivals], exact))[: self.k]]
        return nearest[: self.k].T
