"""Each wavelength's optimal partner: the one with which it gives the best two-variable regression."""

from functools import partial

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.kernels.pairs import press_with_lower
from nirfield_models.kernels.pls import LANES
from nirfield_models.parallel import parallel_map
from nirfield_models.regression.core import centred


def best_partners(X: Floats, y: Floats, samples: Indices) -> tuple[Indices, Floats]:
    """Each column's partner and their SECV, with the rows of a sample left out together.

    No column may be constant. Each pair is computed once and a tie goes to the lower column, so
    following partners always ends in a mutual pair.
    """
    order = np.argsort(samples, kind="stable")
    columns = np.ascontiguousarray(centred(X[order]).T)
    columns /= np.linalg.norm(columns, axis=1, keepdims=True)
    with_lower = partial(press_with_lower, columns, y[order] - y.mean(), np.cumsum(np.bincount(samples)))
    partners, least = np.arange(len(columns)), np.full(len(columns), np.inf)
    firsts = range(0, len(columns), LANES)
    for press, first in zip(parallel_map(with_lower, firsts, "OPWC"), firsts, strict=True):
        partners[first : len(press)], least[first : len(press)] = press.argmin(axis=0), press.min(axis=0)
        better = np.flatnonzero(press.min(axis=1) < least[: len(press)])
        partners[better], least[better] = first + press[better].argmin(axis=1), press[better].min(axis=1)
    return partners, np.sqrt(least / len(y))
