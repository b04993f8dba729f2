"""An axis as contiguous stretches, and as fewer points where it is finer than a method needs."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil

import numpy as np

from nirfield_models.errors import ModelError
from nirfield_models.frozen.bins import Bins


def stretches(breaks: Sequence[int], columns: int) -> list[tuple[int, int]]:
    """The first column and the end of each contiguous stretch of the axis."""
    if not all(0 <= column < columns and column == int(column) for column in breaks):
        raise ModelError(f"breaks is {list(breaks)}. Give column numbers from 0 to {columns - 1}.")
    return list(pairwise(sorted({0, *map(int, breaks), columns})))


def binning(breaks: Sequence[int], columns: int, most: int) -> tuple[Bins, tuple[int, ...]]:
    """About `most` bins or fewer, none of which spans a break; and the breaks among the bins."""
    spans, size = stretches(breaks, columns), ceil(columns / most)
    edges = np.concatenate([*(np.arange(start, stop, size) for start, stop in spans), [columns]])
    return Bins(edges), tuple(np.searchsorted(edges, [start for start, _ in spans[1:]]).tolist())
