"""MW-kNN: every start, every width and every k (the paper's equations 5 to 7 and 9 to 11)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nirfield_models.arrays import Array, Floats, Indices
from nirfield_models.errors import ModelError
from nirfield_models.kernels.knn_windows import MOST_QUERIES, count_hits
from nirfield_models.kernels.tiles import LANES, CalibrationSet
from nirfield_models.parallel import parallel_map
from nirfield_models.voting.scores import Score, best_row, best_rows
from nirfield_models.voting.sets import Sets
from nirfield_models.voting.submodel import SubModel

LARGEST_K = 20  # The kernel's loops over k are unrolled.
_COUNTS_PER_BATCH = 16_000_000  # Bounds the memory.
_WORK_PER_TASK = 25_000_000  # Spectra times tiles: a fraction of a second, after which the search can stop.


@dataclass(frozen=True, eq=False)
class _Batch:
    """The windows from `starts`, which are the first `edges` in rows of `LANES`, to any later edge."""

    edges: Indices
    starts: Indices


class _Task(NamedTuple):
    batch: _Batch
    truth: int
    queries: Floats


@dataclass(frozen=True)
class WindowSearch:
    """`compensation[i]` gives priority to every class but `labels[i]`.

    `accuracies[i, j]` is the total accuracy, at its best k, of the window from `starts[i]` that is
    `widths[j]` wide, or ends with the spectrum. It is NaN where there is no such window.
    """

    best: SubModel
    compensation: tuple[SubModel, ...]
    labels: Array
    starts: Indices
    widths: Indices
    accuracies: Floats


def search_knn_windows(
    X_cal: ArrayLike, y_cal: ArrayLike, X_pred: ArrayLike, y_pred: ArrayLike, max_k: int = 5, step: int = 1
) -> WindowSearch:
    """Find the window and k with which the calibration spectra best classify the prediction spectra.

    Ties go to the more even class accuracies, the narrower window, the smaller k, the lower start.
    With a `step`, windows begin and end at its multiples, or end with the spectrum. The winner's
    accuracy flatters it: judge it on spectra that took no part here.
    """
    sets = Sets.of(X_cal, y_cal, X_pred, y_pred)
    if sets.X_cal.shape[1] < 2:
        raise ModelError("The spectra have one point. A window needs at least two.")
    return search_windows(sets, max_k, step)


def search_windows(sets: Sets, max_k: int, step: int) -> WindowSearch:
    if not (isinstance(max_k, Integral) and 1 <= max_k <= LARGEST_K):
        raise ModelError(f"max_k must be a whole number from 1 to {LARGEST_K}, not {max_k!r}.")
    if not (isinstance(step, Integral) and step >= 1):
        raise ModelError(f"step must be a whole number from 1, not {step!r}.")
    points = sets.X_cal.shape[1]
    edges = np.append(np.arange(0, points, step), points)
    accuracies = np.full((len(edges) - 1, len(edges) - 1), np.nan)
    goals = [None, *range(len(sets.labels))]
    finalists: list[SubModel] = []
    for starts, widths, hits in window_hits(sets, edges, sets.limit_k(max_k)):
        accuracies[starts // step, (widths - 1) // step] = hits.sum(axis=0, dtype=hits.dtype).max(
            axis=0
        ) / len(sets.y_pred)
        finalists += [_finalist(starts, widths, hits, sets.counts, goal) for goal in goals]
    finalists.sort(key=lambda model: (model.width, model.k, model.start))
    hits = np.array([model.score.hits for model in finalists])
    best, *compensation = (replace(finalists[best_row(hits, sets.counts, g)], neglected=g) for g in goals)
    return WindowSearch(best, tuple(compensation), sets.labels, edges[:-1], edges[1:], accuracies)


def window_hits(sets: Sets, edges: Indices, max_k: int) -> Iterator[tuple[Indices, Indices, Array]]:
    """The windows between any two `edges`, in batches: starts, widths, and hits by class, k and window."""
    cal, narrowest = CalibrationSet.of(sets.X_cal, sets.y_cal, sets.X_pred, max_k), min(2, edges[-1])
    tasks = list(_tasks(sets, edges, narrowest, len(cal.ks)))
    results = parallel_map(partial(_count, cal), tasks, "Searching windows")
    for batch, done in groupby(zip(results, tasks, strict=True), key=lambda result: result[1].batch):
        starts, stops = np.broadcast_arrays(batch.starts[:, None], batch.edges[1:, None])
        hits = np.zeros((len(sets.labels), max_k, *starts.shape), np.min_scalar_type(len(sets.y_pred)))
        for counted, task in done:
            hits[task.truth] += counted[:max_k]
        exists = stops - starts >= narrowest
        hits = hits.reshape(len(hits), max_k, -1).compress(exists.ravel(), axis=2)
        yield starts[exists], (stops - starts)[exists], hits


def _tasks(sets: Sets, edges: Indices, narrowest: int, ks: int) -> Iterator[_Task]:
    by_class = [sets.X_pred[sets.y_pred == truth] for truth in range(len(sets.labels))]
    while edges[0] + narrowest <= edges[-1]:
        blocks = -(-(len(edges) - 1) // LANES)
        taken = np.clip(_COUNTS_PER_BATCH // (len(by_class) * len(edges) * ks * LANES), 1, blocks)
        batch = _Batch(edges, edges.take(np.arange(taken * LANES).reshape(taken, LANES), mode="clip"))
        work = len(sets.y_cal) * (taken * (blocks - taken // 2) + (edges[-1] - edges[0]) // 8)
        size = np.clip(_WORK_PER_TASK // work, 1, MOST_QUERIES)
        for truth, queries in enumerate(by_class):
            for row in range(0, len(queries), size):
                yield _Task(batch, truth, queries[row : row + size])
        edges = edges[min(taken * LANES, len(edges) - 1) :]


def _count(cal: CalibrationSet, task: _Task) -> Array:
    return count_hits(cal, task.queries, task.truth, task.batch.edges, task.batch.starts)


def _finalist(
    starts: Indices, widths: Indices, hits: Array, counts: Indices, neglected: int | None
) -> SubModel:
    ks, tied = np.divmod(best_rows(hits.reshape(len(hits), -1).T, counts, neglected), len(widths))
    narrowest = widths[tied].argmin()  # Those of one width come in order of k, then of start.
    k, window = ks[narrowest], tied[narrowest]
    return SubModel(
        int(starts[window]), int(widths[window]), int(k) + 1, Score.of(hits[:, k, window], counts)
    )
