from collections.abc import Sequence

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from nirfield_models.arrays import Floats, Indices
from nirfield_models.preprocessing.axis import stretches
from nirfield_models.regression.mlr import MLR
from nirfield_models.regression.pls import PLS
from nirfield_models.selection.base import Selector, fit_cascade

#: Each window as offsets from its point. The paper calls the last three 2L, 2R and 3.
WINDOWS = {"none": (0,), "left": (-1, 0), "right": (0, 1), "both": (-1, 0, 1)}
#: With fewer spectra than this for each wavelength, least squares is unsteady and PLS takes over.
ROWS_PER_MLR_VARIABLE = 2


class Widen(Selector):
    """Widen the points that `selector` keeps by a neighbour to the left, the right, both or neither.

    The neighbours are among the columns that `selector` drops, so it goes inside this step:
    `Widen(make_pipeline(MCUVE(), SPA()))`. No window crosses `breaks`, the columns at which a new
    stretch of the axis begins.

    Fitting sets `selector_`, `points_` (its columns), `rmsecv_by_window_`, the `window_` with the
    lowest, its `rmsecv_`, and the `regressor_` that gave it: MLR, or PLS where the samples are few.
    """

    def __init__(
        self, selector: Selector | Pipeline, breaks: Sequence[int] = (), folds: int = 5, random_state: int = 0
    ) -> None:
        self.selector = selector
        self.breaks = breaks
        self.folds = folds
        self.random_state = random_state

    def _select(self, X: Floats, y: Floats, samples: Indices) -> Indices:
        columns = X.shape[1]
        ends = [end for _, end in stretches(self.breaks, columns)]
        self.selector_ = clone(self.selector)
        stages = list(self.selector_) if isinstance(self.selector_, Pipeline) else [self.selector_]
        fit_cascade(stages, X, y, samples)
        self.points_: Indices = np.arange(columns)
        for stage in stages:
            self.points_ = self.points_[stage.get_support()]

        varying = np.flatnonzero(np.ptp(X, axis=0))
        windows = {
            name: np.intersect1d(_around(self.points_, offsets, ends), varying)
            for name, offsets in WINDOWS.items()
        }
        regressors = {name: self._regress(X[:, kept], y, samples) for name, kept in windows.items()}
        self.rmsecv_by_window_ = {name: regressor.rmsecv_ for name, regressor in regressors.items()}
        self.window_ = min(WINDOWS, key=self.rmsecv_by_window_.__getitem__)
        self.regressor_ = regressors[self.window_]
        self.rmsecv_ = self.regressor_.rmsecv_
        return windows[self.window_]

    def _regress(self, X: Floats, y: Floats, samples: Indices) -> MLR | PLS:
        kind = MLR if len(X) >= ROWS_PER_MLR_VARIABLE * X.shape[1] else PLS
        return kind(folds=self.folds, random_state=self.random_state).fit(X, y, samples)


def _around(points: Indices, offsets: Sequence[int], ends: Sequence[int]) -> Indices:
    """The columns at `offsets` from each point that lie in its stretch of the axis."""
    neighbours = np.add.outer(offsets, points)
    kept: Indices = neighbours[np.digitize(neighbours, ends) == np.digitize(points, ends)]
    return kept
