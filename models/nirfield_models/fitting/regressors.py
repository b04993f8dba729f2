"""The quantity methods that select no wavelengths of their own."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline, make_pipeline

from nirfield_models.arrays import Floats
from nirfield_models.auto.regressor import AutoRegressor
from nirfield_models.preprocessing.savitzky_golay import SavitzkyGolay
from nirfield_models.regression.gaussian_process import GaussianProcess
from nirfield_models.regression.local_pls import LocalPLS
from nirfield_models.regression.pls import PLS

#: With fewer points, a mode is separate bands, or too short for the filter.
_FEWEST_TO_DIFFERENTIATE = 50


def pls(
    X: Floats,
    y: Floats,
    groups: ArrayLike | None,
    breaks: Sequence[int],
    seed: int,
    factors: int | None,
    scale: bool = False,
) -> Pipeline:
    return make_pipeline(PLS(factors, scale=scale, robust=True, random_state=seed).fit(X, y, groups))


autoscaled_pls = partial(pls, scale=True)


def gaussian_process(
    X: Floats, y: Floats, groups: ArrayLike | None, breaks: Sequence[int], seed: int, preprocess: str
) -> Pipeline:
    process = GaussianProcess(breaks=breaks, random_state=seed, preprocess=not preprocess)
    return make_pipeline(process.fit(X, y, groups))


def local_pls(
    X: Floats, y: Floats, groups: ArrayLike | None, breaks: Sequence[int], seed: int, preprocess: str
) -> Pipeline:
    """By default on the first derivative, since baselines would otherwise decide which spectra are near."""
    if preprocess or np.shape(X)[1] < _FEWEST_TO_DIFFERENTIATE:
        return make_pipeline(LocalPLS(random_state=seed).fit(X, y, groups))
    slope = SavitzkyGolay(17, 2, 1, tuple(breaks))
    return make_pipeline(slope, LocalPLS(random_state=seed).fit(slope.fit_transform(X), y, groups))


def auto(
    X: Floats,
    y: Floats,
    groups: ArrayLike | None,
    breaks: Sequence[int],
    seed: int,
    effort: str,
    preprocess: str,
) -> Pipeline:
    return make_pipeline(AutoRegressor(effort, breaks, seed, preprocess=not preprocess).fit(X, y, groups))
