"""Measuring a quantity: a method on each mode, with its gate, fused by Mahalanobis distance weighting."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from sklearn.pipeline import Pipeline

from nirfield_models.arrays import Array, Floats, Mask
from nirfield_models.base import freeze
from nirfield_models.errors import ModelError
from nirfield_models.fitting.dataset import Dataset, Measurements
from nirfield_models.fitting.fit import Fit, columns_read
from nirfield_models.fitting.folds import Fold
from nirfield_models.fitting.gates import fit_quantity_gate
from nirfield_models.fitting.intervals import with_intervals
from nirfield_models.fitting.metrics import beats_the_mean, rmse, with_regression_figures
from nirfield_models.fitting.prepared import Prepared
from nirfield_models.fitting.tasks.task import Task
from nirfield_models.fitting.transfer.quantity import QuantityTransfer
from nirfield_models.fitting.validation import ENOUGH_TO_CONDEMN, Validation
from nirfield_models.fitting.witness import fit_witness
from nirfield_models.frozen.fusion import Interval, Member
from nirfield_models.frozen.gate import Boundary
from nirfield_models.frozen.judges.quantity import Quantifier
from nirfield_models.frozen.records import Figures
from nirfield_models.methods import Settings
from nirfield_models.progress import track
from nirfield_models.regression.pls import PLS

_FEWEST_SAMPLES = 8
#: Stands in until validation has measured the errors.
_UNMEASURED = Interval(np.zeros(1), np.array([1e100]))
#: Beyond these sizes, squares of the values overflow or vanish.
_SMALLEST, _LARGEST = 1e-30, 1e30
#: Beyond this many times the mean Mahalanobis distance of the calibration, a mode has no weight.
_LEVERAGE_LIMIT = 3.0
#: An outlier's error is this many half intervals, which is 3.5 standard deviations.
_OUTLYING = 3.5 / 1.96


class QuantityValidation(Validation):
    @cached_property
    def answers(self) -> Array:
        return np.array([result.estimate for result in self.results], float)

    @cached_property
    def scored(self) -> Mask:
        return np.isfinite(self.answers)

    @property
    def convincing(self) -> bool:
        return any(
            beats_the_mean(self.truth[rows], self.answers[rows]) for rows in (self.scored, self._valued)
        )

    @property
    def hopeless(self) -> bool:
        # Among samples that are all alike their own mean is unbeatable, but nobody knew it beforehand.
        spread = max(self.figures["rmsep_of_mean"], self.calibration_spread)
        enough = self.figures["samples"] >= ENOUGH_TO_CONDEMN
        return enough and 0 < spread <= rmse((self.answers - self.truth)[self._valued])

    @property
    def outliers(self) -> list[int]:
        errors, (low, high) = np.abs(self.answers - self.truth), self._intervals
        usual = 1.96 * 1.4826 * np.median(errors[self.scored])
        # A wide interval excuses a larger error, but an odd spectrum must not excuse any.
        flagged = np.flatnonzero(errors > _OUTLYING * np.fmin(np.fmax((high - low) / 2, usual), 2 * usual))
        worst_first: list[int] = flagged[np.argsort(-errors[flagged])].tolist()
        return worst_first

    @property
    def losses(self) -> Floats:
        squares: Floats = (self.answers - self.truth) ** 2
        return squares

    @cached_property
    def _intervals(self) -> Floats:
        return np.array([(result.low, result.high) for result in self.results], float).T

    @cached_property
    def _valued(self) -> Mask:
        """The samples that were given a value; if most were not, all that have an estimate."""
        return self.trusted if 2 * self.trusted.sum() > self.scored.sum() else self.scored

    def _with_own_figures(self, common: Figures) -> Figures:
        truth, trusted, (low, high) = self.truth[self.scored], self.trusted, self._intervals
        errors = {mode: self.of_mode(mode, "value") - self.truth for mode in self.results[0].modes}
        covered = (low <= self.truth) & (self.truth <= high)
        return {
            **with_regression_figures(common, truth, self.answers[self.scored]),
            "rmsep_of_mean": float(truth.std()),
            "rmsep_accepted": rmse((self.answers - self.truth)[trusted]) if trusted.any() else None,
            "coverage": float(covered[trusted].mean()) if trusted.any() else None,
            "rmsep_by_mode": {
                mode: rmse(own[np.isfinite(own)]) if np.isfinite(own).any() else None
                for mode, own in errors.items()
            },
        }


class QuantityTask(Task):
    validation = QuantityValidation
    transfer = QuantityTransfer
    fewest_groups = 4
    #: The intervals need every sample's error.
    needs_every_fold = True

    def strata(self, data: Dataset) -> None:
        return None

    def check_enough(self, data: Dataset, target: str) -> None:
        if len(data) < _FEWEST_SAMPLES:
            raise ModelError(
                f"Only {len(data)} training samples have a value in '{target}'. Fitting and validating "
                f"needs at least {_FEWEST_SAMPLES}."
            )
        if data.truth.min() == data.truth.max():
            raise ModelError(
                f"'{target}' is {data.truth[0]:g} in every training sample. Calibrate on samples that span "
                "the range you want to measure."
            )
        if not _SMALLEST < (largest := np.abs(data.truth).max()) < _LARGEST:
            raise ModelError(
                f"The largest value in '{target}' is {largest:g}. Give it in a unit that puts it between "
                f"{_SMALLEST:g} and {_LARGEST:g}."
            )

    def fit(self, data: Prepared, settings: Settings) -> Fit:
        y, modes = data.truth, len(data.inputs)
        members, pipelines, outer_limits = [], [], [Quantifier.outer_limit]
        for own in track(data.measurements, modes, "Modes"):
            member, pipeline, outer_limit = fit_member(own, y, settings, modes)
            members.append(replace(member, witness=fit_witness(own, y)))
            pipelines.append(pipeline)
            outer_limits.append(outer_limit)
        judge = Quantifier(
            tuple(members),
            _UNMEASURED,
            (float(y.min()), float(y.max())),
            weigh_by_error=not settings.as_published,
            outer_limit=max(outer_limits),
        )
        columns = (
            columns_read(freeze(p), len(mode.axis)) for p, mode in zip(pipelines, data.inputs, strict=True)
        )
        return Fit(data.inputs, judge, tuple(columns), tuple(pipelines))

    def calibrated(
        self, fit: Fit, folds: Sequence[Fold], replicates: Sequence[int]
    ) -> tuple[Fit, list[Fold]]:
        return with_intervals(fit, folds, replicates)


def fit_member(
    data: Measurements, y: Floats, settings: Settings, modes: int
) -> tuple[Member, Pipeline, float]:
    """One of so many `modes`: its calibration, the estimators behind it, and its gate's outer limit."""
    preprocessing, preprocessed = data.preprocessed(settings.preprocess)
    X = preprocessed.means
    pipeline = settings.methods[0].building(settings)(X, y, data.groups, data.breaks)
    whole_range = len(pipeline) == 1 and isinstance(pipeline[0], PLS)
    pls = pipeline[0] if whole_range else PLS(random_state=settings.seed).fit(X, y, data.groups)
    scores = pls.scores_step_(X)
    limit = _LEVERAGE_LIMIT * np.linalg.norm(scores, axis=1).mean() or 1.0
    leverage = Boundary(
        "leverage", preprocessing.then(pls.scores_step_), np.zeros((1, scores.shape[1])), np.array([limit])
    )
    gate, outer_limit = fit_quantity_gate(data, settings.false_rejection / modes, settings.seed)
    return (
        Member(
            preprocessing.then(freeze(pipeline)), leverage, gate, float(pipeline[-1].rmsecv_), _UNMEASURED
        ),
        pipeline,
        outer_limit,
    )
