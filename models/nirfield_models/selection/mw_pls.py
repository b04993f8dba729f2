from collections.abc import Sequence
from math import ceil

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.kernels.pls import LANES
from nirfield_models.regression.calibrator import random_folds, require_at_least
from nirfield_models.regression.cross_validation import CrossValidation
from nirfield_models.selection.base import Selector
from nirfield_models.selection.windows import rays, search_pls_windows

MOST_SAMPLES_LEFT_OUT_SINGLY = 120
#: What a search may take, as counted by `CrossValidation.work`: about half a minute on one core.
BUDGET = 1.2e11
#: Leave-one-out gives a window up after about this share of its folds.
SHARE_VALIDATED = 0.25


class MWPLS(Selector):
    """Moving-window PLS: the window of wavelengths with the lowest cross-validated error.

    Every window is validated by leave-one-out where that takes seconds. Unless `exhaustive`, more samples
    are validated in folds, and a search still too long takes starts and widths at a coarser stride. Both
    depend on the size of the data alone. No window crosses `breaks`, where a new stretch of the axis begins.
    With `steps`, the window crosses the axis in so many, whatever the size of the data.

    Fitting sets `search_` (the best window and the map), `factors_`, `rmsecv_`, `folds_` (None for
    leave-one-out), `stride_`, and `shortcut_`: a sentence on those two, or None if the search was exhaustive.
    """

    def __init__(
        self,
        max_factors: int = 20,
        breaks: Sequence[int] = (),
        exhaustive: bool = False,
        random_state: int = 0,
        steps: int | None = None,
    ) -> None:
        self.max_factors = max_factors
        self.breaks = breaks
        self.exhaustive = exhaustive
        self.random_state = random_state
        self.steps = steps

    def _select(self, X: Floats, y: Floats, samples: Indices) -> Indices:
        require_at_least(1, max_factors=self.max_factors)
        self.folds_, self.stride_ = (None, 1) if self.exhaustive else self._affordable(X, y, samples)
        self.shortcut_ = _shortcut(self.folds_, self.stride_)
        self.search_ = search_pls_windows(
            X,
            y,
            self.max_factors,
            groups=samples,
            breaks=self.breaks,
            folds=self.folds_,
            stride=self.stride_,
            random_state=self.random_state,
        )
        best = self.search_.best
        self.factors_, self.rmsecv_ = best.factors, best.secv
        return np.arange(best.start, best.start + best.width)

    def _affordable(self, X: Floats, y: Floats, samples: Indices) -> tuple[int | None, int]:
        # As many folds as lanes cost no more than one.
        folds = None if samples.max() < MOST_SAMPLES_LEFT_OUT_SINGLY else LANES
        if self.steps is not None:
            require_at_least(1, steps=self.steps)
            return folds, ceil(X.shape[1] / self.steps)
        validation = CrossValidation.of(X, y, random_folds(samples, folds, self.random_state))
        share = max(SHARE_VALIDATED, 1 / validation.blocks)

        def work(stride: int) -> float:
            windows = rays(X.shape[1], self.breaks, stride)
            return share * sum(validation.work(ray.widths, self.max_factors) for ray in windows)

        return folds, next((stride for stride in range(1, X.shape[1]) if work(stride) <= BUDGET), X.shape[1])


def _shortcut(folds: int | None, stride: int) -> str | None:
    changes = []
    if folds:
        changes.append(f"validated in {folds} folds instead of by leave-one-out")
    if stride > 1:
        changes.append(f"moved and widened its window {stride} points at a time")
    return f"To save time, MW-PLS {' and '.join(changes)}." if changes else None
