"""kNN on every window at once: prune each tile of windows, rank what is left, vote, and count the hits."""

from typing import NamedTuple

import numpy as np
from numba import uint8

from nirfield_models.arrays import Array, Floats, Indices
from nirfield_models.kernels.close_calls import ExactSums, new_exact_sums, settle_close_calls
from nirfield_models.kernels.lanes import (
    Lanes,
    Vector,
    bits,
    fill,
    inner_loop,
    kernel,
    load,
    ordered,
    store,
    tail_sums,
    where,
)
from nirfield_models.kernels.ranking import Tile, new_tile, rank_candidates
from nirfield_models.kernels.tiles import (
    DOUBLES,
    KEYS,
    LANES,
    SINGLES,
    Blocks,
    CalibrationSet,
    find_candidates,
    measure_blocks,
    new_blocks,
)

#: Hits are counted in bytes, to stay in the cache.
MOST_QUERIES = 255
_COUNTS = Vector(uint8, LANES)


class _Sweep(NamedTuple):
    """Working memory for the tiles that begin in one block. `between` sums the blocks wholly in a tile."""

    blocks: Blocks
    between: Floats
    candidates: Indices
    guesses: Indices
    ceilings: Floats
    tile: Tile
    exact: ExactSums


def count_hits(cal: CalibrationSet, queries: Floats, truth: int, edges: Indices, starts: Indices) -> Array:
    """How many queries are given the class `truth`, by k, row of `starts`, later edge and lane."""
    hits = np.zeros((len(cal.ks), len(starts) * (len(edges) - 1), LANES), np.uint8)
    queries = np.array(queries, order="C")
    _count(hits, queries, cal.typical_neighbours(queries), truth, edges, starts.astype(np.float64), cal)
    return hits.reshape(len(hits), len(starts), -1, LANES)


@kernel
def _count(
    hits: Array,
    queries: Floats,
    neighbours: Indices,
    truth: int,
    edges: Indices,
    starts: Floats,
    cal: CalibrationSet,
) -> None:
    blocks, room = new_blocks(len(edges) - 1, cal), len(cal.groups) * LANES
    candidates, guesses, opening = np.empty(room, np.intp), np.empty(room, np.intp), np.empty(room, np.intp)
    sweep = _Sweep(
        blocks, np.empty(room), candidates, guesses, np.empty(len(cal.ks)), new_tile(cal), new_exact_sums(cal)
    )
    for q in range(len(queries)):
        measure_blocks(blocks, queries[q], neighbours[q], edges, cal)
        count = _copy(neighbours[q], opening)
        for first in range(len(starts)):
            count = _sweep(
                sweep,
                opening,
                count,
                hits,
                queries[q],
                truth,
                edges,
                first,
                load(DOUBLES, starts[first]),
                cal,
            )


@inner_loop
def _sweep(
    sweep: _Sweep,
    opening: Indices,
    count: int,
    hits: Array,
    query: Floats,
    truth: int,
    edges: Indices,
    first: int,
    starts: Lanes,
    cal: CalibrationSet,
) -> int:
    """Count the hits in each tile whose windows begin in block `first`.

    A tile starts from the previous tile's candidate neighbours, and the first from `opening[:count]`.
    The second tile's candidates suit the next block, so they replace those, and their count is returned.
    """
    blocks, between, candidates, guesses, ceilings, tile, exact = sweep
    guessed = _copy(opening[:count], guesses)
    for s in range(len(cal.rows)):
        exact.reached[s] = edges[first * LANES]
    for last in range(first, len(blocks.cells)):
        for s in range(len(between)):
            between[s] = between[s] + blocks.totals[last - 1, s] if last > first + 1 else 0
        stops, cells = edges[last * LANES + 1 :][:LANES], blocks.cells[last]
        row = first * (len(edges) - 1) + last * LANES
        found = find_candidates(blocks, first, last, between, guesses[:guessed], candidates, ceilings, cal)
        own = 0
        for i in range(found):
            own += cal.classes[np.uintp(candidates[i])] == truth
        if own == found:  # If all are of the true class, or none is, their order does not matter.
            for end in range(len(stops)):
                for k in range(len(cal.ks)):
                    store(hits[k, row + end], load(_COUNTS, hits[k, row + end]) + 1)
        elif own:
            _mark_windows(tile, starts, stops, min(2, len(query)))
            _sum_to_last_block(sweep, guesses[:guessed], first, last, cal)
            _sum_to_last_block(sweep, candidates[:found], first, last, cal)
            found = rank_candidates(tile, candidates[:found], guesses[:guessed], cells, cal)
            settle_close_calls(tile, candidates[:found], cells, exact, query, starts, stops, cal)
            for end in range(len(stops)):
                vote(hits, row + end, tile.nearest[end], truth, cal)
        guessed = _copy(candidates[:found], guesses)
        if last == first + 1:
            count = _copy(candidates[:found], opening)
    return count


@inner_loop
def _mark_windows(tile: Tile, starts: Lanes, stops: Indices, narrowest: int) -> None:
    for end in range(LANES):
        stop = stops[end] if end < len(stops) else 0
        tile.begun[end] = where(starts < stop, fill(SINGLES, 1), 0)
        tile.limits[end] = where(starts + narrowest <= stop, bits(fill(SINGLES, np.inf)), -1)


@inner_loop
def _sum_to_last_block(sweep: _Sweep, spectra: Indices, first: int, last: int, cal: CalibrationSet) -> None:
    """Sum the distances of some spectra up to the last block."""
    for i in range(len(spectra)):
        s = np.uintp(spectra[i])
        before = tail_sums(load(SINGLES, sweep.blocks.cells[first, s])) + sweep.between[s] * cal.scale
        sweep.tile.before[s] = before if last > first else fill(SINGLES, 0)


@inner_loop
def _copy(source: Indices, target: Indices) -> int:
    for i in range(len(source)):
        target[i] = source[i]
    return len(source)


@inner_loop
def vote(hits: Array, row: int, nearest: Lanes, truth: int | Lanes, cal: CalibrationSet) -> None:
    """Add 1 to `hits[k, row]` where the true class wins. Of tied classes, the one with the nearest wins."""
    full, lead = 2 * len(cal.ks), fill(KEYS, 0)
    for k in range(len(cal.ks)):
        label = nearest[k] = nearest[k] & cal.class_mask
        votes, earliest = fill(KEYS, full), fill(KEYS, 2 * k)
        for rank in range(k - 1, -1, -1):
            same = nearest[rank] == label
            votes, earliest = where(same, votes + full, votes), where(same, 2 * rank, earliest)
        support = votes - earliest  # It is even, so the lowest bit is free to mark the true class.
        lead = ordered(lead, where(label == truth, support + 1, support))[1]
        counts = hits[k, np.uintp(row)]
        store(counts, where(lead & 1 != 0, load(_COUNTS, counts) + 1, load(_COUNTS, counts)))
