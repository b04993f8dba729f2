"""Tiles of windows, and the calibration spectra that can be among a query's k nearest in each.

Windows begin and end at `edges`. What lies between two edges is a cell, and `LANES` cells are a block.
A tile holds the windows that begin in one block and end in the same or a later one. They share the
blocks between, so each distance is known to within what those two blocks add. Taking the same amount off
every distance changes no rank, so a block's running sum is bounded after a typical one is taken off:
what is left wanders far less than the sum grows. Where no block lies between, a spectrum is bounded
instead by its smallest and its largest cell.
"""

from typing import NamedTuple, Self

import numpy as np
from numba import float32, float64, int32
from numba.cpython.unsafe.numbers import trailing_zeros

from nirfield_models.arrays import Array, Floats, Indices
from nirfield_models.kernels.lanes import (
    Lanes,
    Vector,
    empty,
    fill,
    inner_loop,
    lane_bits,
    load,
    ordered,
    singles,
    square,
    store,
    store_transposed,
    subroutine,
)

LANES = 16
DOUBLES, SINGLES, KEYS = (Vector(element, LANES) for element in (float64, float32, int32))
_TYPICAL_NEIGHBOURS = 16
_SLACK = 1e-9  # More than float64 loses in a sum of a million terms.


def in_lanes(rows: Array) -> Array:
    """Spectra by group, column and lane. The last group ends in one or more copies of the last spectrum."""
    padded = rows.take(np.arange((len(rows) // LANES + 1) * LANES).reshape(-1, LANES), axis=0, mode="clip")
    return np.ascontiguousarray(padded.swapaxes(1, 2))


class CalibrationSet(NamedTuple):
    """The spectra in order of class, as `rows` and again in `groups` of `LANES`.

    `class_mask` covers the bits of any class. `scale` brings any squared distance within float32's range.
    No term of a float32 distance is rounded as many as `roundings` times.
    `ks` is a tuple because its length is then compiled in; it comes in fives, to need few compilations.
    """

    rows: Floats
    groups: Floats
    classes: Array
    class_mask: int
    scale: float
    roundings: int
    ks: tuple[int, ...]

    @classmethod
    def of(cls, X: Floats, classes: Indices, queries: Floats, max_k: int) -> Self:
        order = np.argsort(classes, kind="stable")
        rows = np.ascontiguousarray(X[order])
        farthest = (np.ptp(np.vstack([rows, queries]), axis=0) ** 2).sum()
        return cls(
            rows,
            in_lanes(rows),
            np.pad(classes[order], (0, LANES)).astype(np.int32),
            2 ** int(classes.max()).bit_length() - 1,
            1e36 / max(farthest, 1e-250),
            2 * LANES,
            tuple(range(1, max_k + 1 + -max_k % 5)),
        )

    def typical_neighbours(self, queries: Floats) -> Indices:
        """The spectra nearest to each query as a whole, roughly. They affect only the speed."""
        distances = np.vecdot(self.rows, self.rows) - 2 * queries @ self.rows.T
        count = min(_TYPICAL_NEIGHBOURS, len(self.rows))
        return np.argpartition(distances, count - 1, axis=1)[:, :count].copy()


class Blocks(NamedTuple):
    """One query's squared differences, by block and calibration spectrum.

    `cells` are scaled. `lows` and `highs` bound the block's running sum less the typical one.
    `least` and `most` bound its cells.
    """

    cells: Array
    totals: Floats
    lows: Floats
    highs: Floats
    least: Floats
    most: Floats
    typical: Floats
    scratch: Lanes


@subroutine
def new_blocks(cells: int, cal: CalibrationSet) -> Blocks:
    shape = (-(-cells // LANES), len(cal.groups) * LANES)
    scaled = np.empty((shape[0], shape[1], LANES), np.float32)
    bounds, typical = np.empty((5, shape[0], shape[1])), np.empty(cal.rows.shape[1])
    return Blocks(
        scaled, bounds[0], bounds[1], bounds[2], bounds[3], bounds[4], typical, empty(SINGLES, (LANES,))
    )


@inner_loop
def measure_blocks(
    blocks: Blocks, query: Floats, neighbours: Indices, edges: Indices, cal: CalibrationSet
) -> None:
    typical, share = blocks.typical, 1 / len(neighbours)
    for j in range(len(query)):
        typical[j] = 0
    for neighbour in neighbours:
        for j in range(len(query)):
            typical[j] += share * (cal.rows[neighbour, j] - query[j]) ** 2
    for group in range(len(cal.groups)):
        columns, s = cal.groups[group], group * LANES
        for block in range(len(blocks.totals)):
            total = low = high = most = fill(DOUBLES, 0)
            least = fill(DOUBLES, np.inf)
            drift, column = 0.0, np.uintp(edges[block * LANES])
            for cell in range(LANES):
                sums, stop = fill(DOUBLES, 0), np.uintp(edges[min(block * LANES + cell + 1, len(edges) - 1)])
                while column < stop:
                    sums += square(load(DOUBLES, columns[column]) - query[column])
                    drift, column = drift + typical[column], column + np.uintp(1)
                blocks.scratch[cell], total = singles(sums * cal.scale), total + sums
                low, high = ordered(low, total - drift)[0], ordered(high, total - drift)[1]
                if block * LANES + cell + 1 < len(edges):
                    least, most = ordered(least, sums)[0], ordered(most, sums)[1]
            store_transposed(blocks.cells[block, s:], blocks.scratch)
            store(blocks.totals[block, s:], total)
            store(blocks.lows[block, s:], low - _SLACK * (total + drift))
            store(blocks.highs[block, s:], high + _SLACK * (total + drift))
            store(blocks.least[block, s:], least * (1 - _SLACK))
            store(blocks.most[block, s:], most * (1 + _SLACK))


@inner_loop
def find_candidates(
    blocks: Blocks,
    first: int,
    last: int,
    between: Floats,
    guesses: Indices,
    candidates: Indices,
    ceilings: Floats,
    cal: CalibrationSet,
) -> int:
    """List the spectra that can be among the k nearest in some window of a tile, and return their count.

    A spectrum cannot be if k of the `guesses` are nearer in every window.
    """
    totals, lows, highs = blocks.totals[first], blocks.lows, blocks.highs
    least, most, apart = blocks.least, blocks.most, last > first + 1
    for rank in range(len(cal.ks)):
        ceilings[rank] = np.inf
    for i in range(len(guesses)):
        s = np.uintp(guesses[i])
        if apart:
            ceiling = (totals[s] + between[s]) * (1 + _SLACK) - lows[first, s] + highs[last, s]
        else:
            ceiling = max(most[first, s], most[last, s])
        for rank in range(len(cal.ks)):
            ceilings[rank], ceiling = min(ceilings[rank], ceiling), max(ceilings[rank], ceiling)
    count, ceiling = 0, ceilings[len(cal.ks) - 1]
    for j in range(0, len(cal.rows), LANES):
        if apart:
            floors = (load(DOUBLES, totals[j:]) + load(DOUBLES, between[j:])) * (1 - _SLACK)
            floors += load(DOUBLES, lows[last, j:]) - load(DOUBLES, highs[first, j:])
        else:
            floors = ordered(load(DOUBLES, least[first, j:]), load(DOUBLES, least[last, j:]))[0]
        found = lane_bits(floors <= ceiling)
        while found:
            candidates[np.uintp(count)] = spectrum = j + trailing_zeros(found)
            count += spectrum < len(cal.rows)
            found &= found - 1
    return count
