from collections.abc import Sequence
from typing import Self

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.frozen.steps import Step


class Bins(Step, tag="bins"):
    """The mean of each run of points between two neighbouring `edges`."""

    edges: Indices

    @classmethod
    def side_by_side(cls, modes: Sequence["Bins"]) -> Self:
        return cls(np.cumsum(np.concatenate([[0], *(np.diff(mode.edges) for mode in modes)])))

    @property
    def count(self) -> int:
        return len(self.edges) - 1

    def __call__(self, X: Floats) -> Floats:
        if self.count == X.shape[-1]:
            return X
        means: Floats = np.add.reduceat(X, self.edges[:-1], axis=-1) / np.diff(self.edges)
        return means
