from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from nirfield_models.base import StepTransformer
from nirfield_models.frozen.blends import WeightedSum
from nirfield_models.frozen.steps import Affine, Chain


class Detrend(StepTransformer):
    """Subtracts a least-squares polynomial from each spectrum, one for each stretch between `breaks`."""

    def __init__(self, order: int = 2, breaks: tuple[int, ...] = ()) -> None:
        self.order = order
        self.breaks = breaks

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        stretches = pairwise([0, *self.breaks, self._spectra(X).shape[1]])
        powers = (
            np.polynomial.legendre.legvander(np.linspace(-1, 1, b - a), self.order) for a, b in stretches
        )
        basis = linalg.block_diag(*map(linalg.orth, powers))
        trend = Chain((Affine(basis, np.zeros(())), Affine(basis.T.copy(), np.zeros(()))))
        self.step_ = WeightedSum((Chain(()), trend), np.array([1.0, -1.0]))
        return self
