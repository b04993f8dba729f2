"""What a search works on, and what it compares."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from nirfield_models.arrays import Array, Floats, Indices, Mask
from nirfield_models.auto.leaderboard import Windows
from nirfield_models.frozen.steps import Step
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

    def only(self, kept: Mask) -> Self:
        scanned = kept[self.owners]
        return replace(
            self,
            X=self.X[kept],
            y=self.y[kept],
            groups=group_indices(self.groups[kept], kept.sum()),
            scans=self.scans[scanned],
            owners=(np.cumsum(kept) - 1)[self.owners[scanned]],
        )


class Candidate(NamedTuple):
    name: str
    step: Step
    #: For the rows that are judged, each from a fit without its group.
    predictions: Floats
    windows: Windows = ()
    #: Whether it weighs bands by their relevance.
    banded: bool = False


def in_row_order(predictions: list[Array], folds: list[Mask]) -> Array:
    return np.concatenate(predictions)[np.concatenate([np.flatnonzero(fold) for fold in folds]).argsort()]
