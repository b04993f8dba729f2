"""Mahalanobis distance weighting: one PLS a mode, trusted by how close a sample lies to its calibration."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from nirfield_models.arrays import Floats
from nirfield_models.base import StepRegressor
from nirfield_models.errors import ModelError
from nirfield_models.fitting.dataset import Measurements
from nirfield_models.fitting.tasks.quantity import fit_member
from nirfield_models.frozen.fusion import Estimates, Member
from nirfield_models.frozen.inputs import Readings
from nirfield_models.frozen.steps import Step
from nirfield_models.methods import Settings
from nirfield_models.regression.calibrator import Calibrator


class _SideBySide(Step):
    members: tuple[Member, ...]
    edges: tuple[int, ...]
    weigh_by_error: bool

    def __call__(self, X: Floats) -> Floats:
        return self.estimates(X).fused

    def estimates(self, X: Floats) -> Estimates:
        rows = np.arange(len(X))
        readings = [Readings(X[:, a:b], 0 * rows, X[:, a:b], rows) for a, b in pairwise(self.edges)]
        return Estimates.of(self.members, readings, self.weigh_by_error)


class MDWPLS(Calibrator, StepRegressor):
    """The fused estimate of modes that stand side by side in X, `modes` being their widths.

    The published weights are 1 / distance; the default also divides by each mode's RMSECV⁴. A mode that
    fails its gate has no weight. Where every mode fails, all count: it takes a `Model` to refuse a sample.
    """

    step_: _SideBySide

    def __init__(self, modes: Sequence[int] | None = None, as_published: bool = False, random_state: int = 0):
        self.modes = modes
        self.as_published = as_published
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        X, y, samples = self._calibration(X, y, groups)
        edges = tuple(np.cumsum([0, *([X.shape[1]] if self.modes is None else self.modes)]).tolist())
        if edges[-1] != X.shape[1]:
            raise ModelError(
                f"modes must be widths that add up to the {X.shape[1]} columns, not {self.modes}."
            )
        settings = Settings(method="mdw-pls", seed=self.random_state)
        fits = [
            fit_member(Measurements(X[:, None, a:b], samples, samples), y, settings, len(edges) - 1)
            for a, b in pairwise(edges)
        ]
        self.members_ = [pipeline[-1] for _, pipeline, _ in fits]
        self.step_ = _SideBySide(tuple(member for member, *_ in fits), edges, not self.as_published)
        return self

    def weights(self, X: ArrayLike) -> Floats:
        """One row a spectrum, one column a mode."""
        check_is_fitted(self)
        return self.step_.estimates(self._spectra(X, reset=False)).weights.T
