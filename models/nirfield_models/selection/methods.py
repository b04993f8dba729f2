"""The papers' calibrations: a cascade of selectors, then the regression that suits what they keep."""

from collections.abc import Sequence

from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline

from nirfield_models.arrays import Floats
from nirfield_models.methods import fit_method as fit_method
from nirfield_models.regression.mlr import MLR
from nirfield_models.regression.pls import PLS
from nirfield_models.selection.base import Selector, fit_cascade
from nirfield_models.selection.mc_uve import MCUVE
from nirfield_models.selection.mw_pls import MWPLS
from nirfield_models.selection.opwc import OPWC
from nirfield_models.selection.spa import SPA
from nirfield_models.selection.widen import Widen


def mw_pls(X: Floats, y: Floats, groups: ArrayLike | None, breaks: Sequence[int], seed: int) -> Pipeline:
    return _fit([MWPLS(breaks=breaks, random_state=seed)], X, y, groups, seed)


def coarse_mw_pls(
    X: Floats, y: Floats, groups: ArrayLike | None, breaks: Sequence[int], seed: int
) -> Pipeline:
    return _fit([MWPLS(breaks=breaks, random_state=seed, steps=8)], X, y, groups, seed)


def opwc_pls(X: Floats, y: Floats, groups: ArrayLike | None, breaks: Sequence[int], seed: int) -> Pipeline:
    return _fit([OPWC()], X, y, groups, seed)


def mc_uve_pls(X: Floats, y: Floats, groups: ArrayLike | None, breaks: Sequence[int], seed: int) -> Pipeline:
    return _fit([MCUVE(random_state=seed)], X, y, groups, seed)


def mc_uve_spa(X: Floats, y: Floats, groups: ArrayLike | None, breaks: Sequence[int], seed: int) -> Pipeline:
    return _fit([MCUVE(random_state=seed), SPA(random_state=seed)], X, y, groups, seed)


def mc_uve_spa_mw(
    X: Floats, y: Floats, groups: ArrayLike | None, breaks: Sequence[int], seed: int
) -> Pipeline:
    points = make_pipeline(MCUVE(random_state=seed), SPA(random_state=seed))
    return _fit([Widen(points, breaks, random_state=seed)], X, y, groups, seed)


def _fit(selectors: list[Selector], X: Floats, y: Floats, groups: ArrayLike | None, seed: int) -> Pipeline:
    kept = fit_cascade(selectors, X, y, groups)
    return make_pipeline(*selectors, _regressor_after(selectors, seed).fit(kept, y, groups))


def _regressor_after(selectors: list[Selector], seed: int) -> MLR | PLS:
    match selectors:
        case [*_, MWPLS(factors_=factors)]:
            return PLS(factors, random_state=seed)
        case [*_, SPA()]:
            return MLR(random_state=seed)
        case [*_, Widen(regressor_=regressor)]:
            unfitted: MLR | PLS = clone(regressor)
            return unfitted
    return PLS(random_state=seed)
