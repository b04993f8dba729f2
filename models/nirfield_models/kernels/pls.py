"""Cross-validated PLS and MLR on growing sets of columns, with one fold in each SIMD lane.

PLS sees spectra only through `X @ X.T`, so the kernel keeps a triangular `root` for which `root.T @ root`
is that product. Its size does not grow with the window, and it loses fewer digits than the product would.
The recurrence is that of `regression.core`.
"""

from typing import NamedTuple

import numpy as np
from numba import float64

from nirfield_models.arrays import Floats, Indices
from nirfield_models.kernels.lanes import (
    Lanes,
    Vector,
    empty,
    fill,
    inner_loop,
    kernel,
    load,
    store,
    subroutine,
    where,
)
from nirfield_models.kernels.rounding import NEGLIGIBLE

LANES = 8
DOUBLES = Vector(float64, LANES)


class Fits(NamedTuple):
    """Regressions under way in `LANES` folds. Each array covers every row, the left-out ones too."""

    #: 1 where the fold trains on the row, else 0.
    inside: Lanes
    residuals: Lanes
    #: What is projected next, with zeros in the left-out rows.
    masked: Lanes
    #: One array a factor, orthonormal over the rows inside. Factor 0 is the constant, which centres.
    scores: Lanes
    #: One vector's lanes as plain numbers.
    numbers: Floats


@kernel
def growing_pls(
    columns: Floats, y: Floats, folds: Indices, order: Floats, widths: Indices, bound: float, press: Floats
) -> None:
    """Add to `press` the squared out-of-fold errors for each of the ascending `widths` and each factor count.

    `order` lists the folds, padded to fill the lanes. A sum only grows from fold to fold, so one that passes
    `bound` is given up and reads infinity. The last window's hardest folds go first, to get there soonest.
    """
    rows = len(y)
    fits, ease = _new_fits(rows, press.shape[1]), np.zeros(len(order))
    root = np.empty((min(rows, widths[-1]) + 1, rows))
    width, size = 0, 0.0
    for window in range(len(widths)):
        while width < widths[window]:
            size += _add_column(root, min(width, rows), columns[width])
            width += 1
        sums, factors = press[window], min(press.shape[1], width)
        for first in range(0, len(order), LANES):
            floor = _begin(fits, y, folds, order[first:]) * (NEGLIGIBLE**2 * size)
            closeness = fill(DOUBLES, 0)
            for factor in range(1, factors + 1):
                squares = _add_pls_factor(fits, factor, root[: min(width, rows)], floor)
                sums[factor - 1] += _total(fits, squares)
                closeness += 1 / (squares + 1e-300)
            store(ease[first:], closeness)
            while factors and sums[factors - 1] > bound:
                factors -= 1
            if not factors:
                break
        for factor in range(factors, len(sums)):
            sums[factor] = np.inf
        _sort_by(ease, order)


@kernel
def growing_mlr(columns: Floats, y: Floats, folds: Indices, order: Floats, press: Floats) -> None:
    """Add to `press` the squared out-of-fold errors of MLR on one of `columns`, on two, and so on."""
    fits = _new_fits(len(y), len(columns))
    for first in range(0, len(order), LANES):
        _begin(fits, y, folds, order[first:])
        for factor in range(1, len(columns) + 1):
            size = 0.0
            for i in range(len(y)):
                fits.scores[factor, i] = fill(DOUBLES, columns[factor - 1, i])
                size += columns[factor - 1, i] * columns[factor - 1, i]
            for _ in range(2):
                _orthogonalise(fits, factor)
            press[factor - 1] += _total(fits, _regress(fits, factor, fill(DOUBLES, NEGLIGIBLE**2 * size)))


@subroutine
def _new_fits(rows: int, factors: int) -> Fits:
    vectors = empty(DOUBLES, (factors + 4, rows))
    return Fits(vectors[0], vectors[1], vectors[2], vectors[3:], np.zeros(LANES))


@inner_loop
def _add_column(root: Floats, rank: int, column: Floats) -> float:
    """Put `column` below the first `rank` rows, and restore the triangle by Givens rotations.

    Returns the column's sum of squares.
    """
    new, squares = root[rank], 0.0
    for i in range(len(column)):
        new[i] = column[i]
        squares += column[i] * column[i]
    for j in range(rank):
        length = np.sqrt(root[j, j] * root[j, j] + new[j] * new[j])
        if length > 0:
            cosine, sine = root[j, j] / length, new[j] / length
            for i in range(np.uintp(j), np.uintp(len(new))):
                root[j, i], new[i] = cosine * root[j, i] + sine * new[i], cosine * new[i] - sine * root[j, i]
        new[j] = 0.0
    return squares


@inner_loop
def _begin(fits: Fits, y: Floats, folds: Indices, order: Floats) -> Lanes:
    """Fit the mean in the first `LANES` folds of `order`. Returns the target's sum of squares."""
    left_out, squares = load(DOUBLES, order), fill(DOUBLES, 0)
    for i in range(len(y)):
        fits.inside[i] = where(left_out != folds[i], fill(DOUBLES, 1), 0)
        fits.residuals[i], fits.scores[0, i] = fill(DOUBLES, y[i]), fill(DOUBLES, 1)
        squares += fits.inside[i] * y[i] * y[i]
    _regress(fits, 0, fill(DOUBLES, 0))
    return squares


@inner_loop
def _add_pls_factor(fits: Fits, factor: int, root: Floats, floor: Lanes) -> Lanes:
    """Where the squared covariance of spectra and residuals is under `floor`, no factor is left."""
    scores, last, overlap = fits.scores[factor], fits.scores[factor - 1], fill(DOUBLES, 0)
    for i in range(len(scores)):
        fits.masked[i] = fits.residuals[i] * fits.inside[i]
        scores[i] = fill(DOUBLES, 0)
    covariance = _project(root, True, fits.masked, scores, 1.0)
    # In exact arithmetic only the last factor and the constant overlap the new one.
    for i in range(len(scores)):
        overlap += scores[i] * fits.inside[i] * last[i]
    for i in range(len(scores)):
        scores[i] -= overlap * last[i]
    _orthogonalise(fits, factor)
    return _regress(fits, factor, where(covariance > floor, fill(DOUBLES, 0), np.inf))


@inner_loop
def _orthogonalise(fits: Fits, factor: int) -> None:
    scores = fits.scores[factor]
    for i in range(len(scores)):
        fits.masked[i] = scores[i] * fits.inside[i]
    _project(fits.scores[:factor], False, fits.masked, scores, -1.0)


@inner_loop
def _regress(fits: Fits, factor: int, floor: Lanes) -> Lanes:
    """Normalise the scores, or zero them if their squares are under `floor`, and fit the residuals to them.

    Returns the sum of the left-out rows' squared residuals.
    """
    scores = fits.scores[factor]
    squares = overlap = press = fill(DOUBLES, 0)
    for i in range(len(scores)):
        masked = scores[i] * fits.inside[i]
        squares += masked * masked
        overlap += masked * fits.residuals[i]
    store(fits.numbers, squares)
    for lane in range(LANES):
        fits.numbers[lane] = np.sqrt(fits.numbers[lane])
    scale = where(squares > floor, 1 / load(DOUBLES, fits.numbers), 0)
    loading = overlap * scale
    for i in range(len(scores)):
        scores[i] = score = scores[i] * scale
        fits.residuals[i] = residual = fits.residuals[i] - loading * score
        press += (1 - fits.inside[i]) * residual * residual
    return press


@inner_loop
def _project(matrix: Lanes, triangular: bool, source: Lanes, target: Lanes, sign: float) -> Lanes:
    """Add `sign * matrix.T @ matrix @ source` to `target`. Returns the sum of squares of `matrix @ source`.

    Nearly all the time goes here. Six rows are taken together, so that their sums overlap in the processor.
    """
    last, squares = len(matrix) - 1, fill(DOUBLES, 0)
    for j in range(0, last + 1, 6):
        row_a, row_b, row_c = matrix[j], matrix[min(j + 1, last)], matrix[min(j + 2, last)]
        row_d, row_e, row_f = matrix[min(j + 3, last)], matrix[min(j + 4, last)], matrix[min(j + 5, last)]
        span = range(np.uintp(j * triangular), np.uintp(len(source)))
        a = b = c = d = e = f = fill(DOUBLES, 0)
        for i in span:
            a, b, c = a + row_a[i] * source[i], b + row_b[i] * source[i], c + row_c[i] * source[i]
            d, e, f = d + row_d[i] * source[i], e + row_e[i] * source[i], f + row_f[i] * source[i]
        # Rows past the last only repeated it, and count for nothing.
        a, b, c = a * sign, b * (sign * (j + 1 <= last)), c * (sign * (j + 2 <= last))
        d, e, f = d * (sign * (j + 3 <= last)), e * (sign * (j + 4 <= last)), f * (sign * (j + 5 <= last))
        squares += a * a + b * b + c * c + d * d + e * e + f * f
        for i in span:
            half = target[i] + row_a[i] * a + row_b[i] * b + row_c[i] * c
            target[i] = half + row_d[i] * d + row_e[i] * e + row_f[i] * f
    return squares


@inner_loop
def _total(fits: Fits, vector: Lanes) -> float:
    store(fits.numbers, vector)
    total = 0.0
    for lane in range(LANES):
        total += fits.numbers[lane]
    return total


@inner_loop
def _sort_by(keys: Floats, values: Floats) -> None:
    """By insertion, since little moves between one window and the next."""
    for i in range(1, len(keys)):
        while i and keys[i] < keys[i - 1]:
            keys[i], keys[i - 1] = keys[i - 1], keys[i]
            values[i], values[i - 1] = values[i - 1], values[i]
            i -= 1
