"""scikit-learn's interface over frozen steps: a subclass writes `fit`, which sets `step_`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.pipeline import Pipeline
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from nirfield_models.arrays import Array, Floats, Indices
from nirfield_models.errors import ModelError
from nirfield_models.frozen.steps import Chain, Step


class StepEstimator(BaseEstimator):
    step_: Step

    def _spectra(self, X: ArrayLike, **checks: Any) -> Floats:
        spectra: Floats = validate_data(self, X, dtype=np.float64, **checks)
        return spectra

    def _labelled(self, X: ArrayLike, y: ArrayLike, **checks: Any) -> tuple[Floats, Indices]:
        """The spectra and each one's index into `classes_`, which this sets."""
        spectra, labels = validate_data(self, X, y, dtype=np.float64, **checks)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ModelError("The data has only one class. Telling classes apart needs at least two.")
        return spectra, classes

    def _measured(self, X: ArrayLike, y: ArrayLike, **checks: Any) -> tuple[Floats, Floats]:
        spectra, values = validate_data(self, X, y, dtype=np.float64, y_numeric=True, **checks)
        return spectra, values.astype(np.float64)

    def _apply(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return self.step_(self._spectra(X, reset=False))


class StepTransformer(TransformerMixin, StepEstimator):
    def transform(self, X: ArrayLike) -> Floats:
        return self._apply(X)


class StepClassifier(ClassifierMixin, StepEstimator):
    def predict(self, X: ArrayLike) -> Array:
        classes = self._apply(X)
        labels: Array = self.classes_[classes]
        return labels


class StepRegressor(RegressorMixin, StepEstimator):
    def predict(self, X: ArrayLike) -> Floats:
        return self._apply(X)


class UncertainRegressor(StepRegressor):
    def deviation(self, X: ArrayLike) -> Floats:
        """Each estimate's standard deviation by the model's own account, which is often too small."""
        check_is_fitted(self)
        return np.asarray(self.step_.deviation(self._spectra(X, reset=False)))


def freeze(fitted: StepEstimator | Pipeline) -> Step:
    """The frozen step of a fitted estimator, or of a pipeline of them."""
    if isinstance(fitted, Pipeline):
        return Chain(tuple(freeze(estimator) for _, estimator in fitted.steps))
    return fitted.step_
