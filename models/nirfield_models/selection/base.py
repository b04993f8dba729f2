from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.base import StepTransformer
from nirfield_models.frozen.steps import Take
from nirfield_models.parallel import one_blas_thread
from nirfield_models.progress import track
from nirfield_models.regression.calibrator import Calibrator


class Selector(Calibrator, StepTransformer, SelectorMixin):
    """A choice of wavelengths. A subclass writes `_select`; `step_.columns` holds the choice, ascending."""

    step_: Take

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        with one_blas_thread():
            self.step_ = Take(np.sort(self._select(*self._calibration(X, y, groups))))
        return self

    def _select(self, X: Floats, y: Floats, samples: Indices) -> Indices:
        raise NotImplementedError

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.step_.columns)


def fit_cascade(selectors: Sequence[Selector], X: Floats, y: Floats, groups: ArrayLike | None) -> Floats:
    """Fit each selector on what the one before it kept, with `groups` for all. Returns what the last kept."""
    for selector in track(selectors, len(selectors), "Selecting wavelengths"):
        X = selector.fit(X, y, groups=groups).transform(X)
    return X
