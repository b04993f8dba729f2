"""What every regression and selection asks of its data and its parameters."""

from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_X_y

from nirfield_models.arrays import Floats, Indices
from nirfield_models.base import StepEstimator
from nirfield_models.errors import ModelError
from nirfield_models.splits import group_indices, grouped_folds

MIN_SAMPLES = 3


class Calibrator(StepEstimator):
    """An estimator that is fitted to lab values, and never splits the rows of one of its `groups`."""

    # Under scikit-learn's metadata routing, `groups` arrive without being asked for.
    __metadata_request__fit: ClassVar = {"groups": True}

    def _calibration(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None
    ) -> tuple[Floats, Floats, Indices]:
        return calibration(*self._measured(X, _numbers(y)), groups)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def calibration(X: ArrayLike, y: ArrayLike, groups: ArrayLike | None) -> tuple[Floats, Floats, Indices]:
    """The spectra, the values and each row's sample as a number from 0, if they can be calibrated at all."""
    spectra, values = check_X_y(X, _numbers(y), dtype=np.float64)
    samples = group_indices(groups, len(values))
    if samples.shape != values.shape:
        raise ModelError(
            f"There are {samples.size} groups for {len(values)} spectra. Give one for each spectrum."
        )
    if (count := int(samples.max()) + 1) < MIN_SAMPLES:
        raise ModelError(
            f"The data has {count} sample{'s' * (count != 1)}. "
            f"A calibration needs at least {MIN_SAMPLES} with lab values: measure more."
        )
    if np.ptp(values) == 0:
        raise ModelError(
            f"Every sample has the same target value, {values[0]:g}. "
            "Choose another target, or add samples whose values differ."
        )
    if not np.ptp(spectra, axis=0).any():
        raise ModelError("Every spectrum is the same. Check that the right columns and range were read.")
    return spectra, values.astype(np.float64), samples


def random_folds(samples: Indices, folds: int | None, seed: int) -> Indices:
    """Each row's fold. Without `folds`, each sample is one: leave-one-out."""
    if folds is None:
        return samples
    require_at_least(2, folds=folds)
    return grouped_folds(samples, folds, seed)


def some_rows(rows: int, most: int, seed: int) -> Indices:
    """At most so many, at random and ascending. With one seed, fewer rows are among any more."""
    return np.sort(np.random.default_rng(seed).permutation(rows)[:most])


def require_at_least(minimum: int, **counts: object) -> None:
    for name, count in counts.items():
        if not isinstance(count, Integral) or int(count) < minimum:
            raise ModelError(f"{name} is {count!r}. Give a whole number of at least {minimum}.")


def _numbers(y: ArrayLike) -> ArrayLike:
    values = np.asarray(y)
    if y is None or values.dtype.kind not in "OSU":
        return y
    try:
        return values.astype(np.float64)
    except ValueError as error:
        raise ModelError(
            f"The target holds text ({error}). Give a number for each sample, or leave that sample out."
        ) from None
