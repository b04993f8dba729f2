"""Wavelength selection by degrees: automatic relevance determination, with one weight for each band.

Each band's regression coefficients have a prior variance of their own, which MacKay's updates raise or
lower to make the lab values more probable. A few smooth weights overfit far less than the best of
thousands of windows, and they can keep several distant bands.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.preprocessing.pca import principal_axes
from nirfield_models.regression.core import centred, rmse
from nirfield_models.regression.evidence import CONSTANT_VARIANCE
from nirfield_models.splits import group_means, grouped_folds

#: Run to the end, the updates keep too few bands; stopping early leaves the doubtful ones a say.
_UPDATES = 8
#: The principal components that stand for all the bands together.
_COMPONENTS = 192
#: A band that explains less than this share of what the best one does is dropped.
_NEGLIGIBLE = 1e-6
#: With more samples than this, the weights fit too little of their noise to matter.
_FEW_SAMPLES = 150
#: The fewer the samples, the more each is missed, and so the more folds there are.
_FEWEST_FOLDS, _ROWS_IN_ALL_FOLDS = 5, 300


class Relevance(NamedTuple):
    #: One for each column, equal within a band, and 0 where a band is dropped.
    weights: Floats
    #: By what factor left-out errors are too small, if the weights are not fitted again without them.
    optimism: float


def band_relevance(X: Floats, y: Floats, groups: Indices, bands: int) -> Relevance:
    # Replicates share their lab value's error, and would be taken for so many confirmations of it.
    _, first, samples = np.unique(groups + 1j * y, return_index=True, return_inverse=True)
    if len(first) < len(y):
        X, y = group_means(X, samples), y[first]
    edges = np.unique(np.arange(bands + 1) * X.shape[1] // bands)
    blocks = [centred(X[:, start:stop]) for start, stop in pairwise(edges)]
    scores = [block @ principal_axes(block, max(_COMPONENTS // bands, 1))[0] for block in blocks]
    band = np.repeat(np.arange(len(blocks)), [own.shape[1] for own in scores])
    features, target = np.hstack(scores), y / (y.std() or 1.0)
    features /= np.linalg.norm(features) or 1.0

    variances, noise = _variances(features, band, target)
    shares = variances * np.bincount(band, np.vecdot(features.T, features.T))
    weights = np.sqrt(variances) * (shares > _NEGLIGIBLE * shares.max()) if shares.any() else 1 + 0 * shares
    optimism = _optimism(features, band, target, variances, noise) if len(y) <= _FEW_SAMPLES else 1.0
    return Relevance(np.repeat(weights, np.diff(edges)), optimism)


def _variances(features: Floats, band: Indices, y: Floats) -> tuple[Floats, float]:
    """Each band's, and the noise's."""
    rows = centred(np.column_stack([features, y]))
    if len(rows) > rows.shape[1]:
        # The evidence sees the rows only through their products, which the triangle of a QR keeps.
        rows = np.asarray(np.linalg.qr(rows, mode="r"))
    features, target = rows[:, :-1], rows[:, -1]
    # A noisy band, as at a detector's edge, would drown the rest, so none starts above the median.
    sizes = np.bincount(band, np.vecdot(features.T, features.T))
    variances, noise = 1 / np.maximum(sizes, max(np.median(sizes), 1e-12)), 0.01
    variances *= 100 * len(y) / (variances @ sizes or 1.0)
    for _ in range(_UPDATES):
        precision = np.linalg.inv((features * variances[band]) @ features.T + noise * np.eye(len(target)))
        duals = precision @ target
        explained = np.bincount(band, (duals @ features) ** 2)
        expected = np.bincount(band, np.einsum("ij,ij->j", precision @ features, features))
        variances *= explained / np.maximum(expected, 1e-300)
        freedom = noise * np.trace(precision) + len(y) - 1 - len(target)
        noise = max(noise**2 * (duals @ duals) / max(freedom, 1e-3), 1e-7)
    return variances, noise


def _optimism(features: Floats, band: Indices, y: Floats, variances: Floats, noise: float) -> float:
    """The linear model's RMSECV with variances fitted in each fold, over that in closed form."""
    folds = grouped_folds(np.arange(len(y)), max(_FEWEST_FOLDS, _ROWS_IN_ALL_FOLDS // len(y)), 0)
    errors = np.empty(len(y))
    for kept in folds != np.unique(folds)[:, None]:
        own, own_noise = _variances(features[kept], band, y[kept])
        rows, target = features - features[kept].mean(axis=0), y - y[kept].mean()
        covariances = (rows * own[band]) @ rows[kept].T
        duals = np.linalg.solve(covariances[kept] + own_noise * np.eye(kept.sum()), target[kept])
        errors[~kept] = covariances[~kept] @ duals - target[~kept]
    covariance = (features * variances[band]) @ features.T + CONSTANT_VARIANCE + noise * np.eye(len(y))
    precision = np.linalg.inv(covariance)
    return max(rmse(errors) / (rmse(precision @ (y - y.mean()) / precision.diagonal()) or 1.0), 1.0)
