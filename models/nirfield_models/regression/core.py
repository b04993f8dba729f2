"""PLS1 on many subsets of the rows at once, for every factor count.

A factor's weights are the covariance of the spectra with what is left of the target. Its scores are
made orthogonal to the earlier ones, so the spectra are never deflated and all the subsets share them.
"""

from dataclasses import dataclass

import numpy as np

from nirfield_models.arrays import Floats, Mask
from nirfield_models.frozen.steps import Affine
from nirfield_models.kernels.rounding import NEGLIGIBLE


@dataclass(frozen=True)
class Factors:
    """A PLS model for each subset. Factors past those that the data holds are zero."""

    #: Subsets x factors x rows, left-out rows included. Orthonormal over a subset's own rows.
    scores: Floats
    #: Subsets x factors x columns: from centred spectra to scores.
    rotations: Floats
    #: Subsets x factors: from scores to the centred target.
    loadings: Floats
    #: Each subset's mean target.
    levels: Floats

    def predictions(self) -> Floats:
        """Subsets x factor counts x rows."""
        return self.levels[:, None, None] + np.cumsum(self.scores * self.loadings[..., None], axis=1)

    def coefficients(self) -> Floats:
        """Subsets x factor counts x columns."""
        return np.cumsum(self.rotations * self.loadings[..., None], axis=1)


def fit_subsets(X: Floats, y: Floats, subsets: Mask, factors: int, scale: bool = False) -> Factors:
    """Fit on the rows that each row of `subsets` marks, centred (and autoscaled) on those rows alone."""
    rows, columns = X.shape
    X = centred(X)
    inside = subsets.astype(np.float64)
    shares = inside / inside.sum(axis=1, keepdims=True)
    levels = shares @ y
    residuals = (y - y[subsets.argmax(axis=1), None]) * inside  # Exactly zero if the target is constant.
    residuals -= np.vecdot(residuals, shares)[:, None] * inside
    precisions = _precisions(X, subsets) if scale else np.ones((1, columns))
    floor = NEGLIGIBLE**2 * (precisions @ np.einsum("ij,ij->j", X, X)) * np.vecdot(residuals, residuals)

    # A factor's scores and rotation lie end to end, since they undergo the same operations.
    basis = np.zeros((len(subsets), factors, rows + columns))
    loadings = np.zeros((len(subsets), factors))
    for factor in range(factors):
        new = basis[:, factor]
        scores, weights = new[:, :rows], new[:, rows:]
        covariances = residuals @ X
        np.multiply(covariances, precisions, out=weights)
        exists = np.vecdot(covariances, weights) > floor
        scores[:] = weights @ X.T
        scores -= np.vecdot(scores, shares)[:, None]
        for _ in range(2):  # One pass of Gram-Schmidt leaves too much behind on collinear spectra.
            overlaps = basis[:, :factor, :rows] @ (scores * inside)[..., None]
            new -= (overlaps.mT @ basis[:, :factor])[:, 0]
        new /= np.where(exists, np.linalg.norm(scores * inside, axis=1), np.inf)[:, None]
        loadings[:, factor] = np.vecdot(scores, residuals)
        residuals -= loadings[:, factor, None] * scores * inside
    return Factors(basis[..., :rows], basis[..., rows:], loadings, levels)


def coefficients(X: Floats, y: Floats, max_factors: int) -> Affine:
    """The step from spectra to predictions, with column `k` for `k + 1` factors."""
    matrix = fit_subsets(X, y, np.ones((1, len(y)), bool), max_factors).coefficients()[0].T
    return Affine(matrix, y.mean() - X.mean(axis=0) @ matrix)


def centred(X: Floats) -> Floats:
    """Centred columns. A constant one becomes exactly zero, which subtracting its mean would not ensure."""
    shifted: Floats = np.subtract(X, X[0], order="C", dtype=np.float64)
    shifted -= shifted.mean(axis=0)
    return shifted


def rmse(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def _precisions(X: Floats, subsets: Mask) -> Floats:
    """One over each column's variance in each subset, or zero where the column is constant."""
    variances = np.array([np.square(centred(X[subset])).mean(axis=0) for subset in subsets])
    return 1 / np.where(variances > 0, variances, np.inf)
