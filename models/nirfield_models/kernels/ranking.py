"""The nearest spectra in each window of a tile, with one window start in each SIMD lane.

They are ranked by keys: float32 distances read as integers, with the class in the lowest bits, so that a
minimum and a maximum do all the sorting.
"""

from typing import NamedTuple

import numpy as np

from nirfield_models.arrays import Array, Indices
from nirfield_models.kernels.lanes import Lanes, bits, empty, fill, inner_loop, lane_bits, ordered, subroutine
from nirfield_models.kernels.tiles import KEYS, LANES, SINGLES, CalibrationSet

_FEW_CANDIDATES = 40  # Up to this many, screening costs more than it saves.
_SCREENED_TOGETHER = 32


class Tile(NamedTuple):
    """`before` is each spectrum's distance up to the tile's last block.

    The others have a row for each window end. `begun` is 1 in the windows that hold that cell.
    `nearest` has k + 1 keys.
    No key above `limits` can belong to a neighbour. They are -1 where there is no window.
    """

    before: Lanes
    begun: Lanes
    limits: Lanes
    nearest: Lanes


@subroutine
def new_tile(cal: CalibrationSet) -> Tile:
    before = empty(SINGLES, (len(cal.rows) + 1,))
    before[-1] = fill(SINGLES, np.inf)  # One past the last spectrum stands for none.
    return Tile(
        before, empty(SINGLES, (LANES,)), empty(KEYS, (LANES,)), empty(KEYS, (LANES, len(cal.ks) + 1))
    )


@inner_loop
def rank_candidates(
    tile: Tile, candidates: Indices, guesses: Indices, cells: Array, cal: CalibrationSet
) -> int:
    """Fill `nearest`. The candidates that matter move to the front, in order, and their count is returned.

    The `guesses` set the first limits on a neighbour's distance. They affect only the speed.
    """
    few = len(candidates) <= _FEW_CANDIDATES
    _clear(tile, cal)
    _rank(tile, candidates if few else guesses, cells, cal)
    if few:
        return len(candidates)
    _clear(tile, cal)
    count = 0
    for i in range(0, len(candidates), _SCREENED_TOGETHER):
        kept = _screen(tile, candidates[i : i + _SCREENED_TOGETHER], candidates[count:], cells)
        _rank(tile, candidates[count : count + kept], cells, cal)
        count += kept
    return _screen(tile, candidates[:count], candidates, cells)


@inner_loop
def _clear(tile: Tile, cal: CalibrationSet) -> None:
    for end in range(LANES):
        for rank in range(len(cal.ks) + 1):
            tile.nearest[end, rank] = bits(fill(SINGLES, np.inf))


@inner_loop
def _screen(tile: Tile, candidates: Indices, kept: Indices, cells: Array) -> int:
    """List in `kept` the candidates that are within the limit of any window. Returns their count."""
    count = 0
    for i in range(len(candidates)):
        s = np.uintp(candidates[i])
        distance, margin = tile.before[s], fill(KEYS, 1)
        for end in range(LANES):
            distance += tile.begun[end] * cells[s, end]
            margin = ordered(margin, bits(distance) - tile.limits[end])[0]
        kept[np.uintp(count)] = s
        count += lane_bits(margin <= 0) != 0
    return count


@inner_loop
def _rank(tile: Tile, candidates: Indices, cells: Array, cal: CalibrationSet) -> None:
    before, begun, limits, nearest = tile
    for i in range(0, len(candidates), 4):
        s, t = _candidate(candidates, i, cal), _candidate(candidates, i + 1, cal)
        u, v = _candidate(candidates, i + 2, cal), _candidate(candidates, i + 3, cal)
        a, b, c, d = before[s], before[t], before[u], before[v]
        for end in range(LANES):
            a, b = a + begun[end] * cells[s, end], b + begun[end] * cells[t, end]
            c, d = c + begun[end] * cells[u, end], d + begun[end] * cells[v, end]
            insert(nearest[end], key(a, s, cal), key(b, t, cal), key(c, u, cal), key(d, v, cal), cal)
    for end in range(LANES):
        limits[end] = ordered(limits[end], reach(nearest[end, len(cal.ks) - 1], cal) | cal.class_mask)[0]


@inner_loop
def _candidate(candidates: Indices, i: int, cal: CalibrationSet) -> np.uintp:
    return np.uintp(candidates[np.uintp(i)] if i < len(candidates) else len(cal.rows))


@inner_loop
def insert(nearest: Lanes, a: Lanes, b: Lanes, c: Lanes, d: Lanes, cal: CalibrationSet) -> None:
    """Keep the k + 1 smallest keys. Four go together, so that each rank is stored less often."""
    for rank in range(len(cal.ks) + 1):
        held, a = ordered(nearest[rank], a)
        held, b = ordered(held, b)
        held, c = ordered(held, c)
        nearest[rank], d = ordered(held, d)


@inner_loop
def key(distance: Lanes, spectrum: int | np.uintp, cal: CalibrationSet) -> Lanes:
    return bits(distance) & ~cal.class_mask | cal.classes[np.uintp(spectrum)]


@inner_loop
def reach(key: Lanes, cal: CalibrationSet) -> Lanes:
    """The largest key whose spectrum might in truth be as near as this one's."""
    return key + 2 * (cal.roundings + cal.class_mask)
