from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from nirfield_models.arrays import Floats
from nirfield_models.auto.blend import blend_weights
from nirfield_models.auto.candidates import Candidate, SearchData
from nirfield_models.auto.efforts import Effort, effort_named
from nirfield_models.auto.leaderboard import Entry
from nirfield_models.auto.regressions import (
    Method,
    judged_rows,
    local_models,
    narrow_bands,
    processes,
    selections,
)
from nirfield_models.base import UncertainRegressor
from nirfield_models.frozen.gaussian_process import Ensemble, Posterior
from nirfield_models.parallel import one_blas_thread, parallel_map
from nirfield_models.preprocessing.treatments import treatments
from nirfield_models.regression.calibrator import Calibrator, some_rows
from nirfield_models.regression.core import rmse

#: With more rows, the candidates are first compared on half as many, and only the best meet them all.
_MANY_ROWS = 1500
_SHORTLISTED_PROCESSES = 2
#: Finer selection is tried where weighing broad bands already cuts the RMSECV to this share.
_FAR_BETTER = 0.6
#: Past this many values, a selection costs more than all the rest.
_MOST_VALUES_TO_SELECT = 150_000


class AutoRegressor(Calibrator, UncertainRegressor):
    """Searches preprocessing, wavelengths and methods for one quantity, and averages the best few.

    `effort` is `quick`, `normal` or `thorough`. `breaks` are the columns at which a new contiguous
    stretch of the axis begins. Without `preprocess`, the spectra are taken as they are.

    Fitting sets `leaderboard_`, best first, and `rmsecv_`. Those errors chose the model, so they flatter it.
    """

    step_: Ensemble

    def __init__(
        self,
        effort: str = "normal",
        breaks: Sequence[int] = (),
        random_state: int = 0,
        preprocess: bool = True,
    ) -> None:
        self.effort = effort
        self.breaks = breaks
        self.random_state = random_state
        self.preprocess = preprocess

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        effort = effort_named(self.effort, self.preprocess)
        data = SearchData(*self._calibration(X, y, groups), tuple(self.breaks), self.random_state)
        with one_blas_thread():
            candidates = _search(data, effort)
        errors = _errors(candidates, data)
        weights = blend_weights(errors)
        self.rmsecv_ = rmse(weights @ errors)
        self.step_ = _ensemble(candidates, errors, weights)

        entries = [
            Entry(candidate.name, rmse(own), bool(weight), candidate.windows)
            for candidate, own, weight in zip(candidates, errors, weights, strict=True)
        ]
        if (members := np.count_nonzero(weights)) > 1:
            entries.insert(0, Entry(f"average of {members}", self.rmsecv_, True))
        self.leaderboard_ = sorted(entries, key=lambda entry: entry.score)
        return self


def _search(data: SearchData, effort: Effort) -> list[Candidate]:
    tried = treatments(data.X, data.breaks, effort.filters)
    global_methods, local_methods = list(processes(tried, effort)), list(local_models(tried, effort))
    if len(data.y) > _MANY_ROWS:
        global_methods = _shortlist(global_methods, data, _SHORTLISTED_PROCESSES)
        local_methods = _shortlist(local_methods, data, 1)
    candidates = _fitted(global_methods + local_methods, data)
    affordable = len(data.y) * len(tried[0].edges) <= _MOST_VALUES_TO_SELECT
    if effort.exhaustive or (effort.selects and affordable and _selection_promises(candidates, data)):
        candidates += _fitted(list(narrow_bands(tried)), data)
        candidates += selections(effort.exhaustive, tried[0], data)
    return candidates


def _selection_promises(candidates: Sequence[Candidate], data: SearchData) -> bool:
    errors = [rmse(own) for own in _errors(candidates, data)]
    unweighted = [error for error, each in zip(errors, candidates, strict=True) if not each.banded]
    return min(errors) < _FAR_BETTER * min(unweighted, default=0.0)


def _shortlist(methods: list[Method], data: SearchData, count: int) -> list[Method]:
    few = data.only(np.isin(np.arange(len(data.y)), some_rows(len(data.y), _MANY_ROWS // 2, data.seed)))
    if few.groups.max() < 2 or not np.ptp(few.y) or not np.ptp(few.X, axis=0).any():
        return methods[:count]
    order = np.argsort([rmse(own) for own in _errors(_fitted(methods, few), few)], kind="stable")
    return [methods[index] for index in order[:count]]


def _fitted(methods: Sequence[Method], data: SearchData) -> list[Candidate]:
    return list(parallel_map(partial(_fit, data), methods, "Trying methods"))


def _fit(data: SearchData, method: Method) -> Candidate:
    return method(data)


def _errors(candidates: Sequence[Candidate], data: SearchData) -> Floats:
    errors: Floats = np.array([each.predictions for each in candidates]) - data.y[judged_rows(data)]
    return errors


def _ensemble(candidates: Sequence[Candidate], errors: Floats, weights: Floats) -> Ensemble:
    """Only the best Gaussian process keeps its covariance, which is most of its size."""
    steps = [candidate.step for candidate in candidates]
    posteriors = {index: step for index, step in enumerate(steps) if isinstance(step, Posterior)}
    best = min(posteriors, key=lambda index: rmse(errors[index]))
    for index, posterior in posteriors.items():
        steps[index] = replace(posterior, covariance=np.empty((0, 0)))
    others = [index for index in np.flatnonzero(weights).tolist() if index != best]
    scale = rmse(weights @ errors) / (rmse(errors[best]) or 1.0)
    return Ensemble(
        posteriors[best], tuple(steps[index] for index in others), weights[[best, *others]], scale
    )
