"""Triangular algebra by matrix products. SciPy's own routines hold the GIL, so threads would take turns."""

import numpy as np

from nirfield_models.arrays import Floats

_BLOCK = 128


def inverse_root(matrix: Floats) -> Floats:
    """The upper triangle that, times its transpose, inverts a positive definite `matrix`."""
    return _inverted(np.asarray(np.linalg.cholesky(matrix).T, np.float64))


def _inverted(upper: Floats) -> Floats:
    if len(upper) <= _BLOCK // 2:
        return np.asarray(np.linalg.inv(upper))
    half, inverse = len(upper) // 2, np.zeros(upper.shape)
    inverse[:half, :half] = first = _inverted(upper[:half, :half])
    inverse[half:, half:] = second = _inverted(upper[half:, half:])
    inverse[:half, half:] = -first @ upper[:half, half:] @ second
    return inverse


def times_triangle(rows: Floats, upper: Floats) -> Floats:
    """`rows @ upper` in about half the time, and in the memory of `rows`."""
    for stop in range(len(upper), 0, -_BLOCK):
        columns = slice(max(stop - _BLOCK, 0), stop)
        rows[:, columns] = rows[:, :stop] @ upper[:stop, columns]
    return rows
