"""The gate of a one-class model, as a scikit-learn outlier detector."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from nirfield_models.arrays import Floats, Indices
from nirfield_models.fitting.dataset import Measurements
from nirfield_models.fitting.gates import fit_class_gate
from nirfield_models.fitting.tasks.genuine import FEWEST_GENUINE, check_genuine
from nirfield_models.splits import group_indices


class OneClass(OutlierMixin, BaseEstimator):
    """Fitted to genuine spectra, it gives 1 for their like and -1 for others.

    `false_rejection` is the share of new genuine spectra that get -1. It is set on held-out `groups`, so
    give the replicates of a sample one group.
    """

    def __init__(
        self, false_rejection: float = 0.05, breaks: tuple[int, ...] = (), random_state: int = 0
    ) -> None:
        self.false_rejection = false_rejection
        self.breaks = breaks
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None, groups: ArrayLike | None = None) -> Self:
        spectra = validate_data(
            self, X, dtype=np.float64, ensure_min_samples=FEWEST_GENUINE, ensure_min_features=2
        )
        samples = group_indices(groups, len(spectra))
        check_genuine(samples)
        measurements = Measurements(spectra[:, None], samples, samples, tuple(self.breaks))
        self.gate_, self.outer_limit_ = fit_class_gate(
            measurements, 0 * samples, self.false_rejection, self.random_state
        )
        self.offset_ = -1.0
        return self

    def score_samples(self, X: ArrayLike) -> Floats:
        """Minus the distance from the genuine spectra, in units of the limit."""
        check_is_fitted(self)
        return -self.gate_.distances(validate_data(self, X, dtype=np.float64, reset=False))[0]

    def decision_function(self, X: ArrayLike) -> Floats:
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> Indices:
        return np.where(self.decision_function(X) >= 0, 1, -1)
