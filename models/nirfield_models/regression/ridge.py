"""Ridge regression with a penalty of 1, whose errors on left-out groups come in closed form."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.regression.triangles import inverse_root, times_triangle

_JITTER = 1e-9


@dataclass(frozen=True, eq=False)
class Ridge:
    """Scale the columns by their prior deviations and the rows by their noise, and this is the posterior."""

    slopes: Floats
    residuals: Floats
    #: Times its transpose, the covariance of the slopes.
    root: Floats
    #: The features times `root`. Times its transpose, the hat matrix.
    whitened: Floats

    @classmethod
    def of(cls, features: Floats, y: Floats) -> Self:
        """`y` is a vector or a matrix. `features` is overwritten."""
        gram = features.T @ features
        gram.flat[:: len(gram) + 1] += 1 + 1e-14 * gram.trace()
        root = inverse_root(gram)
        whitened = times_triangle(features, root)
        projected = whitened.T @ y
        return cls(root @ projected, y - whitened @ projected, root, whitened)

    @property
    def leverages(self) -> Floats:
        leverages: Floats = np.vecdot(self.whitened, self.whitened)
        return leverages

    def left_out_residuals(self, groups: Indices) -> Floats:
        """Each row's residual from the fit without its group."""
        residuals = self.residuals.reshape(len(groups), -1).copy()
        sizes, order = np.bincount(groups), np.argsort(groups, kind="stable")
        for size in np.unique(sizes[sizes > 0]):
            members = order[sizes[groups[order]] == size].reshape(-1, size)
            rows, own = self.whitened[members], residuals[members]
            if size <= len(self.root):
                residuals[members] = np.linalg.solve(np.eye(size) - rows @ rows.mT, own)
            else:  # The same by Woodbury's identity, in the smaller dimension.
                change = np.linalg.solve(np.eye(len(self.root)) - rows.mT @ rows, rows.mT @ own)
                residuals[members] = own + rows @ change
        return residuals.reshape(self.residuals.shape)


def nystrom_root(covariance: Floats) -> Floats:
    """Takes covariances with the landmarks to features of prior variance 1. Landmarks may coincide."""
    return inverse_root(covariance + _JITTER * covariance[0, 0] * np.eye(len(covariance)))
