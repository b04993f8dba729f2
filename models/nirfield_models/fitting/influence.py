"""Principal components of spectra that have no target, and the outliers that they show."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from nirfield_models.arrays import Floats, Mask
from nirfield_models.preprocessing.pca import principal_axes

FEWEST_FOR_OUTLIERS = 10

#: The leading components of any fold lie in this span, and finding them there is far cheaper.
_SPAN = 60
_MOST_COMPONENTS = 10
_EXPLAINED = 0.99
_FOLDS = 10
#: The chance that clean data has any outlier, if its distances are log-normal.
_FALSE_ALARM = 0.01
#: Nor is anything an outlier within this many times the median distance.
_LEAST_LIMIT = 3.0


@dataclass(frozen=True, eq=False)
class Components:
    """`scores` has one row a spectrum. `explained` is each component's share of the variance."""

    scores: Floats
    explained: Floats
    #: Each spectrum's squared distance from the span of all these components.
    leftover: Floats

    @classmethod
    def of(cls, spectra: Floats) -> Self:
        centred = spectra - spectra.mean(axis=0)
        scores, squares = centred @ principal_axes(centred, _SPAN)[0], np.vecdot(centred, centred)
        leftover = np.maximum(squares - np.vecdot(scores, scores), 0)
        return cls(scores, np.vecdot(scores.T, scores.T) / (squares.sum() or 1), leftover)

    def influence(self) -> Floats:
        """Two rows, the score distance and the spectral residual, each as a share of its limit.

        A spectrum is measured against components fitted without it, and then without the outliers too, since
        an outlier would otherwise get a component of its own.
        """
        distances = self._over_limits(np.ones(len(self.scores), bool))
        inliers = distances.max(axis=0) <= 1
        return distances if inliers.all() or 2 * inliers.sum() < len(inliers) else self._over_limits(inliers)

    def _over_limits(self, used: Mask) -> Floats:
        distances = np.maximum(self._held_out(used), 1e-6 * np.abs(self.scores).max() + 1e-100)
        logs = np.log(distances)
        spread = stats.median_abs_deviation(logs, axis=1, scale="normal")
        reach = np.maximum(stats.norm.isf(_FALSE_ALARM / logs.size) * spread, np.log(_LEAST_LIMIT))
        shares: Floats = np.exp(logs - (np.median(logs, axis=1) + reach)[:, None])
        return shares

    def _held_out(self, used: Mask) -> Floats:
        variances = principal_axes(self.scores[used] - self.scores[used].mean(axis=0))[1] ** 2
        enough = int(np.searchsorted(np.cumsum(variances), _EXPLAINED * variances.sum())) + 1
        # With under three components, the score distance would span too many orders to have a limit.
        count = max(1, min(max(enough, 3), _MOST_COMPONENTS, len(used) // 4, self.scores.shape[1] - 1))
        distances, folds = np.empty((2, len(used))), np.arange(len(used)) % _FOLDS
        for fold in np.unique(folds):
            fitted, own = self.scores[used & (folds != fold)], folds == fold
            axes, singular = principal_axes(fitted - fitted.mean(axis=0), count)
            centred = self.scores[own] - fitted.mean(axis=0)
            scores = centred @ axes
            residuals = centred - scores @ axes.T
            distances[0, own] = np.linalg.norm(scores * singular[0] / singular, axis=1)
            distances[1, own] = np.sqrt(np.vecdot(residuals, residuals) + self.leftover[own])
        return distances
