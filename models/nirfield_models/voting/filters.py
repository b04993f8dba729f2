"""The search for each window's Norris filter (the paper's equation 4)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.kernels.knn_filters import recognised
from nirfield_models.kernels.tiles import CalibrationSet
from nirfield_models.parallel import parallel_map
from nirfield_models.preprocessing.norris import Norris, moving_average
from nirfield_models.voting.scores import Score, best_row
from nirfield_models.voting.sets import Sets
from nirfield_models.voting.submodel import SubModel

_PRODUCTS_PER_TASK = 40_000_000_000


@dataclass(frozen=True)
class FilterSearch:
    """`accuracies[i]` is the window's total accuracy, at its best k, after `filters[i]`."""

    best: SubModel
    filters: tuple[Norris, ...]
    accuracies: Floats


def norris_filters(points: int, step: int = 1) -> tuple[Norris, ...]:
    """The paper's 1,525 filters, gentlest first, less those whose mean or differences span all `points`."""
    return tuple(
        Norris(order, smoothing, gap)
        for order in range(3)
        for smoothing in range(1, min(49, points) + 1, 2 * step)
        for gap in (range(1, 31, step) if order else [1])
        if 2 * order * gap < points
    )


def search_filters(
    sets: Sets, models: Sequence[SubModel], breaks: Sequence[int], max_k: int, step: int
) -> tuple[FilterSearch, ...]:
    """Choose a filter, and k again, for each model, by the ranking that chose its window."""
    filters, max_k = norris_filters(sets.X_cal.shape[1], step), sets.limit_k(max_k)
    windows = sorted({(model.start, model.width) for model in models})
    products = len(sets.y_cal) * len(sets.y_pred) * sum(width + 20 for _, width in windows)
    size = max(1, _PRODUCTS_PER_TASK // products)
    tasks = []
    for _, alike in groupby(sorted(filters, key=lambda f: f.smoothing), key=lambda f: f.smoothing):
        batch = list(alike)
        tasks += [batch[i : i + size] for i in range(0, len(batch), size)]
    found: dict[Norris, Indices] = {}
    for part in parallel_map(partial(_hits, sets, windows, breaks, max_k), tasks, "Searching Norris filters"):
        found |= part
    searches = []
    for model in models:
        hits = np.array([found[norris][windows.index((model.start, model.width))] for norris in filters])
        index, k = divmod(best_row(hits.reshape(-1, len(sets.labels)), sets.counts, model.neglected), max_k)
        best = replace(model, k=k + 1, score=Score.of(hits[index, k], sets.counts), norris=filters[index])
        searches.append(FilterSearch(best, filters, hits.sum(axis=2).max(axis=1) / len(sets.y_pred)))
    return tuple(searches)


def _hits(
    sets: Sets, windows: list[tuple[int, int]], breaks: Sequence[int], max_k: int, filters: list[Norris]
) -> dict[Norris, Indices]:
    """Hits by window, k and class, for filters that share their smoothing."""
    columns, cuts = _within_reach(windows, breaks, max(f.reach for f in filters), sets.X_cal.shape[1])
    X = np.vstack([sets.X_cal[:, columns], sets.X_pred[:, columns]])
    smooth = np.hstack([moving_average(part, filters[0].smoothing) for part in np.hsplit(X, cuts)])
    X_cal, X_pred = np.split(smooth, [len(sets.y_cal)])
    spans = np.searchsorted(columns, [(start, start + width) for start, width in windows])
    differences = np.array([(norris.order, norris.gap) for norris in filters])
    cal = CalibrationSet.of(X_cal, sets.y_cal, X_pred, max_k)
    right = recognised(cal, X_pred, sets.y_pred, spans, cuts, differences)[:, :, :max_k]
    return dict(zip(filters, sets.hits(right), strict=True))


def _within_reach(
    windows: list[tuple[int, int]], breaks: Sequence[int], reach: int, points: int
) -> tuple[Indices, list[int]]:
    """The columns that a filter can carry into a window, and where among them a new stretch begins."""
    needed = np.zeros(points, bool)
    for start, width in windows:
        needed[max(0, start - reach) : start + width + reach] = True
    columns = np.flatnonzero(needed)
    return columns, (1 + np.flatnonzero(np.isin(columns[1:], breaks))).tolist()
