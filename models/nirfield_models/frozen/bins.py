import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.frozen.steps import Step


class Bins(Step, tag="bins"):
    """The mean of each run of points between two neighbouring `edges`."""

    edges: Indices

    def __call__(self, X: Floats) -> Floats:
        means: Floats = np.add.reduceat(X, self.edges[:-1], axis=-1) / np.diff(self.edges)
        return means
