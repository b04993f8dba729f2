from collections.abc import Sequence
from itertools import pairwise
from numbers import Integral
from typing import NamedTuple, Self

import numpy as np

from nirfield_models.arrays import Floats
from nirfield_models.errors import ModelError


class Mode(NamedTuple):
    """The columns of one mode in a table of all modes. `breaks` count from the mode's first column."""

    start: int
    stop: int
    breaks: tuple[int, ...]

    @classmethod
    def side_by_side(cls, widths: Sequence[int], breaks: Sequence[int], points: int) -> tuple[Self, ...]:
        if not all(isinstance(width, Integral) and width > 0 for width in widths) or sum(widths) != points:
            raise ModelError(f"modes must be widths that add up to the {points} columns, not {widths}.")
        if not all(isinstance(column, Integral) and 0 <= column < points for column in breaks):
            raise ModelError(f"breaks must be columns below {points}, not {breaks}.")
        return tuple(
            cls(start, stop, tuple(sorted({int(b) - start for b in breaks if start < b < stop})))
            for start, stop in pairwise(np.cumsum([0, *widths]).tolist())
        )

    def of(self, X: Floats) -> Floats:
        return X[:, self.start : self.stop]
