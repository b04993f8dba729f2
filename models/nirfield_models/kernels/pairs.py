"""The leave-one-out error of the regression on each pair of columns, in closed form."""

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.kernels.lanes import Lanes, empty, fill, inner_loop, kernel, load, store, where
from nirfield_models.kernels.pls import DOUBLES, LANES

#: Beside a sum of squares, this share of it is rounding error.
ROUNDING = 1e-12


def press_with_lower(columns: Floats, y: Floats, ends: Indices, first: int) -> Floats:
    """The squared errors of `LANES` columns from `first` on (across) with each lower column (down)."""
    stop = min(first + LANES, len(columns))
    seconds = np.ascontiguousarray(columns.take(range(first, first + LANES), axis=0, mode="clip").T)
    press = np.empty((stop, LANES))
    _fill_table(columns, seconds, y, ends, press)
    return np.where(np.arange(stop)[:, None] < np.arange(first, stop), press[:, : stop - first], np.inf)


@kernel
def _fill_table(columns: Floats, seconds: Floats, y: Floats, ends: Indices, press: Floats) -> None:
    b = empty(DOUBLES, (len(y),))
    for column in range(len(press)):
        # Made orthogonal to `a`, the second column fits the same, and close neighbours lose no digits.
        a, overlap = columns[column], fill(DOUBLES, 0)
        for i in range(len(y)):
            b[i] = load(DOUBLES, seconds[i])
            overlap += a[i] * b[i]
        for i in range(len(y)):
            b[i] -= overlap * a[i]
        store(press[column], _press(a, b, y, ends))


@inner_loop
def _press(a: Floats, b: Lanes, y: Floats, ends: Indices) -> Lanes:
    """The squared errors of `y` on `a` and `b`, leaving out each sample, whose rows stop at one of `ends`.

    All three are centred, and `a` has unit length and is orthogonal to `b`.
    """
    all_ay, begin = 0.0, np.uintp(0)
    all_bb = all_by = press = fill(DOUBLES, 0)
    for i in range(len(y)):
        all_ay, all_by, all_bb = all_ay + a[i] * y[i], all_by + b[i] * y[i], all_bb + b[i] * b[i]
    for end in ends:
        sample, begin = range(begin, np.uintp(end)), np.uintp(end)
        # Sums over the other samples: the totals less this one's part, then about their own means.
        sum_a, sum_y, aa, ay = 0.0, 0.0, 1.0, all_ay
        sum_b, ab, bb, by = fill(DOUBLES, 0), fill(DOUBLES, 0), all_bb, all_by
        for i in sample:
            sum_a, sum_b, sum_y = sum_a - a[i], sum_b - b[i], sum_y - y[i]
            aa, ab, bb = aa - a[i] * a[i], ab - a[i] * b[i], bb - b[i] * b[i]
            ay, by = ay - a[i] * y[i], by - b[i] * y[i]
        share = 1 / (len(y) - len(sample))
        mean_a, mean_b, mean_y = sum_a * share, sum_b * share, sum_y * share
        aa, ab, bb = aa - sum_a * mean_a, ab - sum_b * mean_a, bb - sum_b * mean_b
        ay, by = ay - sum_a * mean_y, by - sum_b * mean_y
        # A column with nothing left in the other samples gets a slope of 0.
        per_aa = 1 / aa if aa > ROUNDING else 0.0
        bb, by = bb - ab * ab * per_aa, by - ab * (ay * per_aa)
        slope_b = where(bb > ROUNDING * (all_bb + ROUNDING), by / bb, 0)
        slope_a = (ay - slope_b * ab) * per_aa
        for i in sample:
            error = (y[i] - mean_y) - slope_a * (a[i] - mean_a) - slope_b * (b[i] - mean_b)
            press += error * error
    return press
