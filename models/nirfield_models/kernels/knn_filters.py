"""kNN on a few windows after each of many gap differences, with one query in each SIMD lane.

The windows are cut into cells at each other's ends, so that what they share is summed once. The filtered
spectra are centred and rounded to float32, which puts an error of up to `4 |query| distance` roundings
into a squared distance. That is below `2 m (distance² + |query / m|²)` for any m. So each squared distance
is given `|query / m|²` to begin with, which changes no rank and makes the error a relative one.
"""

from typing import NamedTuple

import numpy as np

from nirfield_models.arrays import Array, Floats, Indices, Mask
from nirfield_models.kernels.close_calls import close_classes, insert_exactly, may_displace
from nirfield_models.kernels.knn_windows import vote
from nirfield_models.kernels.lanes import (
    Lanes,
    bits,
    empty,
    fill,
    inner_loop,
    kernel,
    lane_bits,
    load,
    singles,
    square,
    store,
)
from nirfield_models.kernels.ranking import insert, key, reach
from nirfield_models.kernels.tiles import DOUBLES, KEYS, LANES, SINGLES, CalibrationSet, in_lanes

_M = 128


class _Layout(NamedTuple):
    """`stretches` gives each column its stretch's first and last. `columns` are those in any window.

    `edges` cut `columns` into cells, and `windows` are pairs of indices into `edges`.
    """

    stretches: Indices
    columns: Indices
    edges: Indices
    windows: Indices


def recognised(
    cal: CalibrationSet,
    queries: Floats,
    classes: Indices,
    windows: Indices,
    breaks: list[int],
    differences: Indices,
) -> Mask:
    """Whether each query is given its class, by (order, gap), (start, stop), k and query."""
    bounds = np.array([0, *breaks, queries.shape[1]])
    stretches = np.column_stack([bounds[:-1], bounds[1:] - 1]).repeat(np.diff(bounds), axis=0)
    columns = np.unique(np.concatenate([np.arange(*window) for window in windows]))
    edges, cells = np.unique(np.searchsorted(columns, windows), return_inverse=True)
    layout = _Layout(stretches, columns, edges, cells.reshape(-1, 2))
    cal = cal._replace(roundings=2 * _M + len(columns) + len(edges) + 8)
    groups = np.vstack([cal.groups, in_lanes(queries), in_lanes(cal.rows.mean(axis=0)[None])])
    truths = in_lanes(classes[:, None])[:, 0].astype(np.int32)
    hits = np.zeros((len(differences), len(windows), len(cal.ks), len(truths), LANES), np.uint8)
    scale = 1e17 / np.sqrt(len(columns)) / max(np.abs(groups).max(), 1e-100)
    _count(hits, groups, truths, differences, scale, layout, cal)
    return hits.reshape(*hits.shape[:3], -1)[..., : len(queries)] > 0


@kernel
def _count(
    hits: Array,
    groups: Floats,
    truths: Array,
    differences: Indices,
    scale: float,
    layout: _Layout,
    cal: CalibrationSet,
) -> None:
    """`groups` are the calibration spectra, the queries, and last the centre."""
    shape, room = (len(groups), len(layout.columns), LANES), len(cal.groups) * LANES
    exact, rough = np.empty(shape), np.empty(shape, np.float32)
    cells, keys = empty(SINGLES, (len(layout.edges) - 1, room)), empty(KEYS, (room + 3,))
    nearest, distances = empty(KEYS, (len(cal.ks) + 1,)), empty(DOUBLES, (len(cal.ks),))
    for f in range(len(differences)):
        for g in range(len(groups) - 1, -1, -1):
            for j, column in enumerate(layout.columns):
                values = _filtered(groups[g], column, differences[f, 0], differences[f, 1], layout.stretches)
                store(exact[g, j], values)
                store(rough[g, j], singles((values - load(DOUBLES, exact[-1, j])) * scale))
        for q in range(len(truths)):
            g = len(cal.groups) + q
            for cell in range(len(cells)):
                _measure(cells[cell], rough, g, layout.edges[cell], layout.edges[cell + 1], cal)
            for w in range(len(layout.windows)):
                first, last = layout.windows[w, 0], layout.windows[w, 1]
                _rank(nearest, keys, cells[first:last], cal)
                _settle(nearest, keys, distances, exact, g, layout.edges[first], layout.edges[last], cal)
                vote(hits[f, w], q, nearest, load(KEYS, truths[q]), cal)


@inner_loop
def _filtered(group: Floats, column: int, order: int, gap: int, stretches: Indices) -> Lanes:
    """`Norris.differentiate` at one column, to the last bit."""
    if order == 0:
        return load(DOUBLES, group[column])
    if order == 1:
        return _slope(group, column, gap, stretches)
    a, b = _span(column, gap, stretches)
    return (_slope(group, b, gap, stretches) - _slope(group, a, gap, stretches)) / max(b - a, 1)


@inner_loop
def _slope(group: Floats, column: int, gap: int, stretches: Indices) -> Lanes:
    a, b = _span(column, gap, stretches)
    return (load(DOUBLES, group[b]) - load(DOUBLES, group[a])) / max(b - a, 1)


@inner_loop
def _span(column: int, gap: int, stretches: Indices) -> tuple[int, int]:
    return max(column - gap, stretches[column, 0]), min(column + gap, stretches[column, 1])


@inner_loop
def _measure(sums: Lanes, rough: Array, queries: int, start: int, stop: int, cal: CalibrationSet) -> None:
    """Most of the time goes here. Eight spectra go together, so that no sum waits for its last term."""
    query, offset = rough[queries, start:stop], fill(SINGLES, 0)
    for j in range(len(query)):
        offset += square(load(SINGLES, query[j]) / _M)
    for s in range(0, len(cal.rows), 8):
        group, lane = rough[s // LANES, start:stop], s % LANES
        a = b = c = d = e = f = g = h = offset
        for j in range(len(query)):
            x, y = load(SINGLES, query[j]), group[j, lane:]
            a, b, c, d = _add(a, x - y[0]), _add(b, x - y[1]), _add(c, x - y[2]), _add(d, x - y[3])
            e, f, g, h = _add(e, x - y[4]), _add(f, x - y[5]), _add(g, x - y[6]), _add(h, x - y[7])
        sums[s], sums[s + 1], sums[s + 2], sums[s + 3] = a, b, c, d
        sums[s + 4], sums[s + 5], sums[s + 6], sums[s + 7] = e, f, g, h


@inner_loop
def _add(total: Lanes, difference: Lanes) -> Lanes:
    return total + difference * difference


@inner_loop
def _rank(nearest: Lanes, keys: Lanes, cells: Lanes, cal: CalibrationSet) -> None:
    for s in range(len(cal.rows)):
        distance = cells[0, s]
        for cell in range(1, len(cells)):
            distance += cells[cell, s]
        keys[s] = key(distance, s, cal)
    for s in range(len(cal.rows), len(cal.rows) + 3):
        keys[s] = bits(fill(SINGLES, np.inf))
    for rank in range(len(cal.ks) + 1):
        nearest[rank] = bits(fill(SINGLES, np.inf))
    for s in range(0, len(cal.rows), 4):
        insert(nearest, keys[s], keys[s + 1], keys[s + 2], keys[s + 3], cal)


@inner_loop
def _settle(
    nearest: Lanes,
    keys: Lanes,
    distances: Lanes,
    exact: Floats,
    queries: int,
    start: int,
    stop: int,
    cal: CalibrationSet,
) -> None:
    unsure, last = close_classes(nearest, cal), nearest[len(cal.ks) - 1]
    if lane_bits(nearest[len(cal.ks)] <= reach(last, cal)):
        for s in range(len(cal.rows)):
            unsure |= may_displace(keys[s], last, cal)
    if not lane_bits(unsure):
        return
    for rank in range(len(cal.ks)):
        distances[rank] = fill(DOUBLES, np.inf)
    for s in range(len(cal.rows)):
        if lane_bits(unsure & (keys[s] <= reach(last, cal))):
            distance = fill(DOUBLES, 0)
            for j in range(start, stop):
                distance += square(load(DOUBLES, exact[queries, j]) - exact[s // LANES, j, s % LANES])
            insert_exactly(nearest, distances, unsure, distance, s, cal)
