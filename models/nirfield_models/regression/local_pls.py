from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from nirfield_models.arrays import Floats, Indices
from nirfield_models.base import UncertainRegressor
from nirfield_models.frozen.local_pls import LocalRegression
from nirfield_models.frozen.steps import in_blocks
from nirfield_models.regression.calibrator import Calibrator, require_at_least, some_rows
from nirfield_models.regression.components import Components
from nirfield_models.regression.core import fit_subsets, rmse

#: At most this many rows are predicted to compare the factor counts, so the time grows as the rows do.
MOST_JUDGED = 1000
#: Distances are taken on this many factors of a PLS of all rows.
_DISTANCE_FACTORS = 15
#: A factor count's share of the answer falls with this power of its squared error.
_SELECTIVITY = 5


class LocalPLS(Calibrator, UncertainRegressor):
    """Locally weighted PLS: each spectrum gets a PLS of its own, on so many `neighbours`.

    They are the nearest by Mahalanobis distance on the scores of a global PLS, and nearer ones weigh more.
    The fits with up to `max_factors` factors are averaged, those that cross-validate best weighing most.

    Fitting sets `rmsecv_`, and `predictions_` for the `judged_` rows, whose own group is no neighbour.
    """

    step_: LocalRegression

    def __init__(self, neighbours: int = 200, max_factors: int = 25, random_state: int = 0) -> None:
        self.neighbours = neighbours
        self.max_factors = max_factors
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        require_at_least(1, neighbours=self.neighbours, max_factors=self.max_factors)
        X, y, samples = self._calibration(X, y, groups)
        components = Components.of(X)
        scores = components.scores
        neighbours = min(self.neighbours, len(y))
        factors = max(min(self.max_factors, neighbours - 3, scores.shape[1]), 1)
        overall = fit_subsets(scores, y, np.ones((1, len(y)), bool), min(_DISTANCE_FACTORS, len(y) // 3))
        metric = overall.rotations[0].T.copy()
        step = LocalRegression(components.projection, scores, y, metric, neighbours, np.ones(factors))

        self.judged_ = some_rows(len(y), MOST_JUDGED, self.random_state)
        estimates = _left_out(step, samples, self.judged_)
        squares = np.maximum(np.square(estimates.T - y[self.judged_]).mean(axis=1), 1e-200)
        shares = (squares.min() / squares) ** _SELECTIVITY
        self.step_ = replace(step, shares=shares / shares.sum())
        self.predictions_: Floats = estimates @ self.step_.shares
        self.rmsecv_ = rmse(self.predictions_ - y[self.judged_])
        return self


def _left_out(step: LocalRegression, groups: Indices, judged: Indices) -> Floats:
    """The estimates of the `judged` rows by factor count, each from the other groups."""

    def of_rows(block: slice) -> Floats:
        rows = judged[block]
        squares = step.squared_distances(step.points[rows])
        squares[groups[rows, None] == groups] = np.inf
        return step.fits(step.points[rows], squares)[:, 0]

    return in_blocks(of_rows, (len(judged), len(groups) + step.neighbours * step.points.shape[1]))
