"""Running the candidates, so that each one predicts rows that took no part in any of its choices."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from nirfield_models.arrays import Array, Floats, Indices, Mask
from nirfield_models.auto.leaderboard import Windows
from nirfield_models.auto.treatments import Treatment
from nirfield_models.frozen.steps import Chain, Step
from nirfield_models.parallel import parallel_map
from nirfield_models.progress import track
from nirfield_models.splits import group_indices


@dataclass(frozen=True)
class SearchData:
    """`X`, `y` and `groups` have one row a measurement, which is the mean of its `scans`."""

    X: Floats
    y: Array
    groups: Indices
    breaks: tuple[int, ...]
    seed: int
    scans: Floats = field(default_factory=lambda: np.empty((0, 0)))
    #: Each scan's measurement.
    owners: Indices = field(default_factory=lambda: np.empty(0, np.intp))

    def without(self, held_out: Mask) -> Self:
        kept, scanned = ~held_out, ~held_out[self.owners]
        return replace(
            self,
            X=self.X[kept],
            y=self.y[kept],
            groups=group_indices(self.groups[kept], kept.sum()),
            scans=self.scans[scanned],
            owners=(np.cumsum(kept) - 1)[self.owners[scanned]],
        )

    def treated(self, step: Step) -> Self:
        """As in the field, a measurement's mean is taken before it is treated."""
        return replace(self, X=step(self.X), scans=step(self.scans) if len(self.scans) else self.scans)


class Candidate(NamedTuple):
    name: str
    step: Step
    windows: Windows = ()
    #: Out of fold, one row a measurement. Empty until the candidate is validated.
    predictions: Floats = np.empty(0)


#: Fits candidates that share work. It returns the same ones, in the same order, for any rows.
Method = Callable[[SearchData], list[Candidate]]


@dataclass(frozen=True)
class Family:
    """A method on treated data. Without `folds`, the method validates its candidates itself."""

    treatment: Treatment
    data: SearchData
    method: Method
    #: The measurements that each fold holds out.
    folds: Sequence[Mask] = ()
    #: A long fit splits its own work, and so shows progress and can be stopped.
    long: bool = False


def fit_candidates(families: Sequence[Family]) -> list[Candidate]:
    """Each candidate fitted on all rows, with predictions for those that some fold holds out."""
    tasks = [(family, fold) for family in families for fold in (None, *family.folds)]
    short, long = ([task for task in tasks if task[0].long == kind] for kind in (False, True))
    short_results = deque(parallel_map(_fit, short, "Trying methods"))
    long_results = deque(map(_fit, track(long, len(long), "Running exhaustive searches")))
    candidates = []
    for family in families:
        results = long_results if family.long else short_results
        fitted, by_fold = results.popleft(), [results.popleft() for _ in family.folds]
        for index, (name, step, windows, predictions) in enumerate(fitted):
            if family.folds:
                predictions = in_row_order([fold[index].predictions for fold in by_fold], family.folds)
            chain = Chain((family.treatment.step, step))
            candidates.append(Candidate(f"{family.treatment.name}, {name}", chain, windows, predictions))
    return candidates


def in_row_order(predictions: Sequence[Array], folds: Sequence[Mask]) -> Array:
    return np.concatenate(predictions)[np.concatenate([np.flatnonzero(fold) for fold in folds]).argsort()]


def _fit(task: tuple[Family, Mask | None]) -> list[Candidate]:
    family, held_out = task
    if held_out is None:
        return family.method(family.data)
    # Only a fold's predictions are of use, so its steps are let go.
    return [
        Candidate(name, Chain(()), predictions=step(family.data.X[held_out]))
        for name, step, *_ in family.method(family.data.without(held_out))
    ]
