from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from nirfield_models.arrays import Floats
from nirfield_models.base import StepRegressor
from nirfield_models.errors import ModelError
from nirfield_models.frozen.steps import Affine
from nirfield_models.regression.calibrator import Calibrator, random_folds, require_at_least
from nirfield_models.regression.core import fit_subsets

#: A held-out spectrum is an outlier if its scores lie this many times further out than the median.
_OUTLYING = 6.0


class PLS(Calibrator, StepRegressor):
    """Partial least squares regression of one quantity.

    Without `factors`, takes the count up to `max_factors` with the lowest error in grouped
    cross-validation. `scale` autoscales the columns, within each fold too. With `robust`, a spectrum
    far unlike all others has no say in that count, which its error alone could otherwise decide.

    Fitting sets `factors_`, `rmsecv_`, `rmsecv_by_factors_` (from one factor up), and `scores_step_`,
    which maps spectra to scores that are uncorrelated and of unit variance on the calibration.
    """

    step_: Affine

    def __init__(
        self,
        factors: int | None = None,
        max_factors: int = 20,
        folds: int = 5,
        scale: bool = False,
        robust: bool = False,
        random_state: int = 0,
    ) -> None:
        self.factors = factors
        self.max_factors = max_factors
        self.folds = folds
        self.scale = scale
        self.robust = robust
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        X, y, samples = self._calibration(X, y, groups)
        folds = random_folds(samples, self.folds, self.random_state)
        # The subset after the last fold leaves nothing out: it is the model.
        subsets = folds != np.arange(folds.max() + 2)[:, None]
        fitted = fit_subsets(X, y, subsets, self._most_factors(X), self.scale)
        available = max(int(fitted.scores[-1].any(axis=1).sum()), 1)
        errors = fitted.predictions()[folds, :available, np.arange(len(y))] - y[:, None]

        self.rmsecv_by_factors_: Floats = np.sqrt(np.mean(errors**2, axis=0))
        leverage = np.linalg.norm(fitted.scores[folds, :, np.arange(len(y))], axis=1)
        counted = errors[leverage <= _OUTLYING * np.median(leverage)] if self.robust else errors
        self.factors_ = int(available if self.factors else np.vecdot(counted.T, counted.T).argmin() + 1)
        self.rmsecv_ = float(self.rmsecv_by_factors_[self.factors_ - 1])
        centre = X.mean(axis=0)
        slopes = fitted.coefficients()[-1, self.factors_ - 1].copy()
        rotations = fitted.rotations[-1, : self.factors_].T * np.sqrt(len(y) - 1)
        self.step_ = Affine(slopes, np.asarray(y.mean() - centre @ slopes))
        self.scores_step_ = Affine(rotations, -centre @ rotations)
        return self

    def _most_factors(self, X: Floats) -> int:
        rows, columns = X.shape
        limit = min(rows - 1, columns)
        if self.factors is None:
            require_at_least(1, max_factors=self.max_factors)
            return min(self.max_factors, limit)
        require_at_least(1, factors=self.factors)
        if self.factors > limit:
            raise ModelError(
                f"{self.factors} factors need at least {self.factors + 1} samples and {self.factors} "
                f"wavelengths, and the data has {rows} and {columns}. Ask for at most {limit} factors."
            )
        return self.factors
