"""Cross-validation for searches, which ask for it thousands of times."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.kernels.pls import LANES, growing_mlr, growing_pls
from nirfield_models.regression.core import centred

#: About a quarter of a second on one core, as counted by `CrossValidation.work`.
TASK_WORK = 1e9


@dataclass(frozen=True)
class CrossValidation:
    """A calibration and its folds, which give the RMSECV of models on some of its columns."""

    #: The centred spectra, one column a row.
    columns: Floats
    y: Floats
    #: Each row's fold, numbered from 0.
    folds: Indices

    @classmethod
    def of(cls, X: Floats, y: Floats, folds: Indices) -> Self:
        return cls(np.ascontiguousarray(centred(X).T), y - y.mean(), folds)

    @cached_property
    def blocks(self) -> int:
        """How many passes the kernels make, with `LANES` folds in each."""
        return int(self.folds.max()) // LANES + 1

    @cached_property
    def most_factors(self) -> int:
        """The most factors, or variables of an MLR, that every fold has the rows for."""
        return max(len(self.y) - int(np.bincount(self.folds).max()) - 1, 1)

    def pls(
        self, chosen: Indices | slice, widths: Indices, max_factors: int, bound: float = np.inf
    ) -> Floats:
        """The RMSECV of PLS on the first so many of the `chosen` columns: ascending `widths` x factor counts.

        More factors than columns read infinity, and so may an RMSECV above `bound`, which saves time.
        """
        press = np.zeros((len(widths), min(max_factors, self.most_factors)))
        limit = bound**2 * len(self.y)
        growing_pls(self.columns[chosen], self.y, self.folds, self._order(), widths.copy(), limit, press)
        return np.sqrt(press / len(self.y))

    def mlr(self, chosen: Indices) -> Floats:
        """The RMSECV of least squares on the first of the `chosen` columns, on the first two, and so on."""
        press = np.zeros(len(chosen))
        growing_mlr(self.columns[chosen], self.y, self.folds, self._order(), press)
        return np.sqrt(press / len(self.y))

    def work(self, widths: Indices, max_factors: int) -> float:
        """Roughly how many vector operations `pls` takes without a bound."""
        rows, factors = len(self.y), min(max_factors, self.most_factors)
        ranks = np.minimum(widths, rows)
        per_factor = ranks * (2 * rows - ranks) + rows * (factors + 10)
        return float(self.blocks * factors * per_factor.sum())

    def batches(self, widths: Indices, max_factors: int) -> list[Indices]:
        """`widths` in runs short enough that progress moves, and the work can be stopped between them."""
        return np.array_split(widths, min(int(self.work(widths, max_factors) / TASK_WORK) + 1, len(widths)))

    def _order(self) -> Floats:
        return np.arange(self.blocks * LANES, dtype=np.float64)
