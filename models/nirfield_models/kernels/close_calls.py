"""Where rounding could have changed a vote, the neighbours are ranked again as `NearestNeighbours` would.

That is by float64 sums from left to right, then by class.
"""

from typing import NamedTuple

import numpy as np

from nirfield_models.arrays import Array, Floats, Indices
from nirfield_models.kernels.lanes import Lanes, empty, fill, inner_loop, lane_bits, subroutine, where
from nirfield_models.kernels.ranking import Tile, key, reach
from nirfield_models.kernels.tiles import DOUBLES, KEYS, CalibrationSet


class ExactSums(NamedTuple):
    """Each spectrum's distance up to the column that it has `reached`. They grow only when `wanted`."""

    distances: Lanes
    reached: Indices
    wanted: Indices
    nearest: Lanes


@subroutine
def new_exact_sums(cal: CalibrationSet) -> ExactSums:
    room = len(cal.rows)
    reached, wanted = np.empty(room, np.intp), np.empty(room, np.intp)
    return ExactSums(empty(DOUBLES, (room,)), reached, wanted, empty(DOUBLES, (len(cal.ks),)))


@inner_loop
def settle_close_calls(
    tile: Tile,
    candidates: Indices,
    cells: Array,
    exact: ExactSums,
    query: Floats,
    starts: Lanes,
    stops: Indices,
    cal: CalibrationSet,
) -> None:
    """Rank again in float64 where the float32 keys are too close to trust. Overwrites `tile.before`."""
    max_k, passed = len(cal.ks), 0
    for end in range(len(stops)):
        nearest, limit = tile.nearest[end], tile.limits[end]
        unsure, last = (limit > 0) & close_classes(nearest, cal), nearest[max_k - 1]
        doubtful = unsure | (nearest[max_k] <= limit)
        if not lane_bits(doubtful):
            continue
        count = 0
        for i in range(len(candidates)):
            s = np.uintp(candidates[i])
            for cell in range(np.uintp(passed), np.uintp(end + 1)):
                tile.before[s] += tile.begun[cell] * cells[s, cell]
            rough = key(tile.before[s], s, cal)
            unsure |= may_displace(rough, last, cal)
            exact.wanted[np.uintp(count)] = s
            count += lane_bits(doubtful & (rough <= limit)) != 0
        passed = end + 1
        if lane_bits(unsure):
            _rank_exactly(nearest, unsure, exact, count, query, starts, stops[end], cal)


@inner_loop
def _rank_exactly(
    nearest: Lanes,
    unsure: Lanes,
    exact: ExactSums,
    count: int,
    query: Floats,
    starts: Lanes,
    stop: int,
    cal: CalibrationSet,
) -> None:
    for rank in range(len(cal.ks)):
        exact.nearest[rank] = fill(DOUBLES, np.inf)
    for i in range(count):
        s = np.uintp(exact.wanted[i])
        distance, spectrum = where(starts < exact.reached[s], exact.distances[s], 0), cal.rows[s]
        for column in range(np.uintp(exact.reached[s]), np.uintp(stop)):
            distance += where(starts <= column, fill(DOUBLES, (spectrum[column] - query[column]) ** 2), 0)
        exact.distances[s], exact.reached[s] = distance, stop
        insert_exactly(nearest, exact.nearest, unsure, distance, s, cal)


@inner_loop
def insert_exactly(
    nearest: Lanes,
    distances: Lanes,
    unsure: Lanes,
    distance: Lanes,
    spectrum: int | np.uintp,
    cal: CalibrationSet,
) -> None:
    """In the `unsure` lanes, put a spectrum's class after those of all that are no farther."""
    carried, label = distance, fill(KEYS, cal.classes[spectrum])
    for rank in range(len(cal.ks)):
        held, held_label = distances[rank], nearest[rank]
        moves = unsure & (distance < held)
        distances[rank], carried = where(moves, carried, held), where(moves, held, carried)
        nearest[rank], label = where(moves, label, held_label), where(moves, held_label, label)


@inner_loop
def close_classes(nearest: Lanes, cal: CalibrationSet) -> Lanes:
    """The lanes in which rounding may have swapped neighbours of two classes."""
    unsure = nearest[0] < 0
    for rank in range(len(cal.ks) - 1):
        a, b = nearest[rank], nearest[rank + 1]
        unsure |= (b <= reach(a, cal)) & (a & cal.class_mask != b & cal.class_mask)
    return unsure


@inner_loop
def may_displace(candidate: Lanes, last: Lanes, cal: CalibrationSet) -> Lanes:
    """The lanes in which a spectrum of another class might in truth be nearer than the k-th neighbour."""
    return (
        (candidate > last)
        & (candidate <= reach(last, cal))
        & (candidate & cal.class_mask != last & cal.class_mask)
    )
