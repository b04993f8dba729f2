"""The methods that the search tries for a quantity."""

from collections.abc import Iterator
from functools import partial
from math import ceil

import numpy as np

from nirfield_models.arrays import Mask
from nirfield_models.auto.candidates import Candidate, Family, Method, SearchData
from nirfield_models.auto.efforts import Effort
from nirfield_models.auto.leaderboard import windows_of
from nirfield_models.auto.relevance import band_weights
from nirfield_models.auto.ridge import Components, kernel_ridge, linear_ridge
from nirfield_models.auto.treatments import Treatment, treatments
from nirfield_models.base import freeze
from nirfield_models.frozen.steps import Chain, Take
from nirfield_models.methods import fit_method
from nirfield_models.regression.pls import PLS
from nirfield_models.selection.windows import search_pls_windows
from nirfield_models.splits import grouped_folds

#: With fewer samples, a choice of wavelengths or factors cannot be told from luck.
_FEWEST_TO_SELECT = 6
#: Up to this many samples get ten folds, since each one left out is missed. More get five.
_FEW_SAMPLES = 100
_CASCADES = ("opwc-pls", "mc-uve-pls", "mc-uve-spa-mw")
#: Past this many values, the cascades cost more than all the rest, and only an exhaustive search runs them.
_MOST_VALUES_FOR_CASCADES = 150_000
#: Bands are weighed for a linear model, so the kernel on them is a wide one.
_WEIGHTED_GAMMA = 0.02


def regression_families(data: SearchData, effort: Effort) -> Iterator[Family]:
    """A method that chooses by the lab values must choose again in every fold. Ridge alone needs no folds."""
    samples = int(data.groups.max()) + 1
    five, ten = _folds(data, 5), _folds(data, 10)
    for treatment in treatments(data.X, data.breaks, effort):
        treated = data.treated(treatment.step)
        yield Family(treatment, treated, partial(ridges, effort.gammas))
        if treatment.main and samples >= _FEWEST_TO_SELECT and all(_fits(treated, f) for f in five + ten):
            for method in _selecting_methods(treatment, data, effort):
                yield Family(treatment, treated, method, ten if samples <= _FEW_SAMPLES else five)
            if treatment.raw and effort.exhaustive:
                for name in ("mw-pls", "mc-uve-spa", *_CASCADES):
                    yield Family(treatment, treated, partial(published, name), five, long=True)


def _folds(data: SearchData, count: int) -> list[Mask]:
    numbers = grouped_folds(data.groups, count, data.seed)
    return [numbers == fold for fold in range(numbers.max() + 1)]


def _fits(data: SearchData, held_out: Mask) -> bool:
    return bool(np.ptp(data.y[~held_out]) and np.ptp(data.X[~held_out], axis=0).any())


def _selecting_methods(treatment: Treatment, data: SearchData, effort: Effort) -> Iterator[Method]:
    yield partial(published, "pls")
    yield from (partial(weighted_ridges, bands) for bands in effort.bands)
    if effort.exhaustive:
        yield partial(coarse_window, effort.window_steps)
    elif effort.window_steps and treatment.raw:
        yield partial(coarse_window, effort.window_steps)
        if data.X.size <= _MOST_VALUES_FOR_CASCADES:
            yield from (partial(published, name) for name in _CASCADES)


def ridges(gammas: tuple[float, ...], data: SearchData) -> list[Candidate]:
    components = Components.of(data.X)
    fits = {"ridge": linear_ridge(components, data.y, data.groups)}
    for gamma in gammas:
        fits[f"RBF ridge ({gamma:g})"] = kernel_ridge(components, data.y, data.groups, gamma, False)
        fits[f"balanced RBF ridge ({gamma:g})"] = kernel_ridge(components, data.y, data.groups, gamma, True)
    return [Candidate(name, fit.step, predictions=fit.predictions) for name, fit in fits.items()]


def weighted_ridges(bands: int, data: SearchData) -> list[Candidate]:
    weights = band_weights(data.X, data.y, bands)
    components = Components.of(data.X, weights)
    fits = {
        "ridge": linear_ridge(components, data.y, data.groups),
        "RBF ridge": kernel_ridge(components, data.y, data.groups, _WEIGHTED_GAMMA, False),
    }
    windows = windows_of(np.flatnonzero(weights), len(weights), data.breaks)
    return [Candidate(f"{name} on {bands} weighted bands", fit.step, windows) for name, fit in fits.items()]


def coarse_window(steps: int, data: SearchData) -> list[Candidate]:
    points = data.X.shape[1]
    search = search_pls_windows(
        data.X,
        data.y,
        groups=data.groups,
        breaks=data.breaks,
        folds=8,
        stride=ceil(points / steps),
        random_state=data.seed,
    )
    window = Take(np.arange(search.best.width) + search.best.start)
    pls = PLS(search.best.factors, random_state=data.seed).fit(window(data.X), data.y, data.groups)
    return [
        Candidate(
            "coarse MW-PLS", Chain((window, pls.step_)), windows_of(window.columns, points, data.breaks)
        )
    ]


def published(name: str, data: SearchData) -> list[Candidate]:
    pipeline = fit_method(name, data.X, data.y, data.groups, data.breaks, data.seed)
    columns = np.arange(data.X.shape[1])
    for _, selector in pipeline.steps[:-1]:
        columns = columns[selector.step_.columns]
    return [Candidate(name.upper(), freeze(pipeline), windows_of(columns, data.X.shape[1], data.breaks))]
