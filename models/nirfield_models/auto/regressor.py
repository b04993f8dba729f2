from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from nirfield_models.auto.blend import blend_weights, blended
from nirfield_models.auto.candidates import SearchData, fit_candidates
from nirfield_models.auto.efforts import effort_named
from nirfield_models.auto.leaderboard import Entry
from nirfield_models.auto.regressions import regression_families
from nirfield_models.base import StepRegressor
from nirfield_models.parallel import one_blas_thread
from nirfield_models.regression.calibrator import Calibrator
from nirfield_models.selection.base import stretches


class AutoRegressor(Calibrator, StepRegressor):
    """Searches preprocessing, wavelengths and methods for one quantity, and averages the best few.

    `effort` is `quick`, `normal` or `thorough`. `breaks` are the columns at which a new contiguous
    stretch of the axis begins.

    Fitting sets `leaderboard_`, best first, and `rmsecv_`. Those errors chose the model, so they flatter it.
    """

    def __init__(self, effort: str = "normal", breaks: Sequence[int] = (), random_state: int = 0) -> None:
        self.effort = effort
        self.breaks = breaks
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        effort = effort_named(self.effort)
        X, y, samples = self._calibration(X, y, groups)
        breaks = tuple(start for start, _ in stretches(self.breaks, X.shape[1])[1:])
        with one_blas_thread():
            families = list(regression_families(SearchData(X, y, samples, breaks, self.random_state), effort))
            candidates = fit_candidates(families)
            errors = np.array([candidate.predictions - y for candidate in candidates])
            weights = blend_weights(errors)
            self.step_ = blended([candidate.step for candidate in candidates], weights, X.shape[1])
            self.rmsecv_ = float(np.sqrt(np.mean((weights @ errors) ** 2)))

        entries = [
            Entry(candidate.name, float(np.sqrt(np.mean(own**2))), bool(weight), candidate.windows)
            for candidate, own, weight in zip(candidates, errors, weights, strict=True)
        ]
        if (members := np.count_nonzero(weights)) > 1:
            entries.insert(0, Entry(f"average of {members}", self.rmsecv_, True))
        self.leaderboard_ = sorted(entries, key=lambda entry: entry.score)
        return self
