"""The methods that the search tries for a quantity."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nirfield_models.arrays import Indices
from nirfield_models.auto.candidates import Candidate, SearchData
from nirfield_models.auto.efforts import Effort
from nirfield_models.auto.leaderboard import windows_of
from nirfield_models.base import freeze
from nirfield_models.frozen.steps import Chain
from nirfield_models.preprocessing.folding import folded
from nirfield_models.preprocessing.treatments import Treatment
from nirfield_models.progress import track
from nirfield_models.regression.calibrator import some_rows
from nirfield_models.regression.gaussian_process import View, fit_process
from nirfield_models.regression.local_pls import MOST_JUDGED, LocalPLS
from nirfield_models.splits import grouped_folds

#: Fits a candidate, and predicts the `judged_rows` without their groups.
Method = Callable[[SearchData], Candidate]

#: With fewer samples, a choice of wavelengths cannot be told from luck.
_FEWEST_TO_SELECT = 6
_FOLDS = 5
#: Into how many bands the axis is cut, to weigh each by its relevance.
_BANDS, _NARROW_BANDS = 10, 24


def judged_rows(data: SearchData) -> Indices:
    return some_rows(len(data.y), MOST_JUDGED, data.seed)


def processes(treatments: Sequence[Treatment], effort: Effort) -> Iterator[Method]:
    for treatment in treatments:
        yield partial(gaussian_process, [treatment], _BANDS)
    if several := [each for each in treatments if each.filter in effort.multi_kernel]:
        yield partial(gaussian_process, several, 1)


def narrow_bands(treatments: Sequence[Treatment]) -> Iterator[Method]:
    return (partial(gaussian_process, [each], _NARROW_BANDS) for each in treatments if not each.normalised)


def local_models(treatments: Sequence[Treatment], effort: Effort) -> Iterator[Method]:
    return (partial(local_pls, each) for each in treatments if each.filter in effort.local)


def gaussian_process(treatments: Sequence[Treatment], bands: int, data: SearchData) -> Candidate:
    views = [View.of(treatment, data.X, data.y, data.groups, bands) for treatment in treatments]
    step, predictions = fit_process(views, data.y, data.groups, data.seed)
    name = f"{len(views)} preprocessings" if views[1:] else treatments[0].name
    name += ", Gaussian process" + f" on {bands} bands" * (bands > 1)
    return Candidate(name, step, predictions[judged_rows(data)], banded=bands > 1)


def local_pls(treatment: Treatment, data: SearchData) -> Candidate:
    fit = LocalPLS(random_state=data.seed).fit(treatment.step(data.X), data.y, data.groups)
    step = replace(fit.step_, projection=folded([treatment.step, fit.step_.projection], data.X.shape[1]))
    return Candidate(f"{treatment.name}, local PLS", step, fit.predictions_)


def selections(exhaustive: bool, treatment: Treatment, data: SearchData) -> Iterator[Candidate]:
    """The papers' methods. They choose wavelengths by the lab values, so they choose again in every fold."""
    from nirfield_models.selection import methods  # Loads Numba.

    tried = {"OPWC-PLS": methods.opwc_pls, "coarse MW-PLS": methods.coarse_mw_pls}
    if exhaustive:
        tried |= {
            "MW-PLS": methods.mw_pls,
            "MC-UVE-PLS": methods.mc_uve_pls,
            "MC-UVE-SPA": methods.mc_uve_spa,
            "MC-UVE-SPA-MW": methods.mc_uve_spa_mw,
        }
    X, y, folds = treatment.step(data.X), data.y, grouped_folds(data.groups, _FOLDS, data.seed)
    subsets = [folds != fold for fold in np.unique(folds)]
    varied = all(np.ptp(y[rows]) and np.ptp(X[rows], axis=0).any() for rows in subsets)
    if data.groups.max() + 1 < _FEWEST_TO_SELECT or not varied:
        return
    for name, method in track(tried.items(), len(tried), "Running the published searches"):
        predictions = np.empty(len(y))
        for rows in subsets:
            fit = method(X[rows], y[rows], data.groups[rows], treatment.breaks, data.seed)
            predictions[~rows] = freeze(fit)(X[~rows])
        fit, columns = method(X, y, data.groups, treatment.breaks, data.seed), np.arange(X.shape[1])
        for _, selector in fit.steps[:-1]:
            columns = columns[selector.step_.columns]
        windows = windows_of(columns, X.shape[1], treatment.breaks)
        yield Candidate(
            f"{treatment.name}, {name}",
            Chain((treatment.step, freeze(fit))),
            predictions[judged_rows(data)],
            tuple((int(treatment.edges[start]), int(treatment.edges[stop])) for start, stop in windows),
        )
