"""The quantity methods that select no wavelengths of their own."""

from collections.abc import Sequence
from functools import partial

from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline, make_pipeline

from nirfield_models.arrays import Floats
from nirfield_models.regression.pls import PLS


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


def auto(
    X: Floats, y: Floats, groups: ArrayLike | None, breaks: Sequence[int], seed: int, effort: str
) -> Pipeline:
    from nirfield_models.auto.regressor import AutoRegressor

    return make_pipeline(AutoRegressor(effort=effort, breaks=breaks, random_state=seed).fit(X, y, groups))
