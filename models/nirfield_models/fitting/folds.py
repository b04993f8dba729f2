"""The outer validation: the whole fit, every choice included, repeated without the samples that judge it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nirfield_models.arrays import Array, Indices
from nirfield_models.fitting.dataset import Dataset
from nirfield_models.fitting.fit import Fit
from nirfield_models.frozen.results import Result
from nirfield_models.splits import grouped_folds

_DEALS = 20


@dataclass(frozen=True, eq=False)
class Fold:
    fit: Fit
    held_out: Dataset

    def measurements(self, replicates: Sequence[int]) -> tuple[Dataset, Indices]:
        """The held-out samples as the field would measure them, and the sample of each measurement."""
        return self.held_out.in_measurements(replicates)


def deal(groups: Indices, strata: Array | None, count: int, seed: int) -> Indices:
    """Each sample's fold. Of a few random deals, the first that leaves most classes in every training set."""
    if strata is None:
        return grouped_folds(groups, count, seed)
    best = grouped_folds(groups, count, seed, strata)
    unavoidable = classes_in_one(groups, strata)
    for other in (grouped_folds(groups, count, seed + number, strata) for number in range(1, _DEALS)):
        if classes_in_one(best, strata) == unavoidable:
            break
        best = min(best, other, key=lambda folds: classes_in_one(folds, strata))
    return best


def classes_in_one(groups: Indices, classes: Array) -> int:
    """How many classes lie wholly in one group, and so are lost when it is held out."""
    pairs = np.unique(np.column_stack([np.unique(classes, return_inverse=True)[1], groups]), axis=0)
    return int((np.bincount(pairs[:, 0]) == 1).sum())


def held_out_results(
    folds: Sequence[Fold], replicates: Sequence[int] | None = None
) -> tuple[list[Result], Array]:
    """What each fit says of its held-out samples or, given `replicates`, of their measurements."""
    results, truth = [], []
    for fold in folds:
        data, origin = fold.measurements(replicates) if replicates else (fold.held_out, None)
        own = list(fold.fit.predict(data)) if len(data) else []
        if origin is not None:
            own = [
                replace(r, sample=s) for r, s in zip(own, fold.held_out.samples[origin].tolist(), strict=True)
            ]
        results += own
        truth.append(data.truth)
    return results, np.concatenate(truth)
