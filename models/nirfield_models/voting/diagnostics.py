"""The paper's figures 2 to 5 as data, from a `VotingSearch` such as a fitted estimator's `search_`."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.errors import ModelError
from nirfield_models.frozen.neighbours import NearestNeighbours
from nirfield_models.voting.fusion import Member
from nirfield_models.voting.search import VotingSearch


@dataclass(frozen=True)
class MWCCSpectra:
    """The mean MWCC of two classes' spectra with their own mean (a row each), and with the other's."""

    within: Floats
    between: Floats

    @property
    def differences(self) -> Floats:
        """Positive where the classes differ in shape."""
        return self.within - self.between


@dataclass(frozen=True)
class ShortestDistances:
    """A row for each prediction spectrum, whose class is in `truth`. Neighbours come nearest first."""

    distances: Floats
    same_class: Mask
    recognised: Mask
    truth: Indices


@dataclass(frozen=True)
class AccuracyMap:
    """Total accuracy on the prediction set, at the best k. It is NaN where there is no such model."""

    rows: Indices
    columns: Indices
    accuracies: Floats


def mwcc(X: Floats, reference: Floats, points: int) -> Floats:
    """Equation 1: each spectrum's correlation with `reference` over `points` points around each point.

    It is NaN where the window does not fit, or either spectrum is flat in it.
    """
    if points < 3 or points % 2 == 0:
        raise ModelError(f"A correlation window needs an odd number of points from 3, not {points}.")
    correlations = np.full(X.shape, np.nan)
    if X.shape[1] >= points:
        shapes = _normalised_shapes(reference, points)
        for spectrum, row in zip(X, correlations, strict=True):
            row[points // 2 : -(points // 2)] = np.vecdot(_normalised_shapes(spectrum, points), shapes)
    return correlations


def _normalised_shapes(spectrum: Floats, points: int) -> Floats:
    windows = sliding_window_view(spectrum, points)
    centred = windows - windows.mean(axis=1, keepdims=True)
    shapes: Floats = (
        centred / np.where(np.ptp(windows, axis=1), np.linalg.norm(centred, axis=1), np.nan)[:, None]
    )
    return shapes


def mwcc_spectra(search: VotingSearch, mode: int, first: int, second: int, points: int = 11) -> MWCCSpectra:
    """For two classes, numbered as in `search.sets.labels`, over both sets. No window spans a break."""
    sets, columns = search.sets, search.modes[mode].mode
    X, y = columns.of(np.vstack([sets.X_cal, sets.X_pred])), np.concatenate([sets.y_cal, sets.y_pred])
    if not np.isin([first, second], y).all():
        raise ModelError(f"Classes are numbered from 0 to {y.max()}, so {first} and {second} are no pair.")

    def against_mean(rows: int, of: int) -> Floats:
        stretches = [X[:, a:b] for a, b in pairwise([0, *columns.breaks, X.shape[1]])]
        return np.hstack([mwcc(part[y == rows], part[y == of].mean(axis=0), points) for part in stretches])

    within = [against_mean(each, each).mean(axis=0) for each in (first, second)]
    between = np.vstack([against_mean(first, second), against_mean(second, first)])
    return MWCCSpectra(np.array(within), between.mean(axis=0))


def shortest_distances(search: VotingSearch, member: Member) -> ShortestDistances:
    """The k shortest Euclidean distances in a sub-model, such as one of `search.chosen.members`."""
    sets, mode = search.sets, search.modes[member.mode].mode
    features = member.model.features(mode.stop - mode.start, mode.breaks)
    X_cal, X_pred = features(mode.of(sets.X_cal)), features(mode.of(sets.X_pred))
    classifier = NearestNeighbours(X_cal, sets.y_cal, member.model.k)
    nearest = classifier.neighbours(X_pred)
    return ShortestDistances(
        np.linalg.norm(X_cal[nearest] - X_pred[:, None], axis=2),
        sets.y_cal[nearest] == sets.y_pred[:, None],
        classifier(X_pred) == sets.y_pred,
        sets.y_pred,
    )


def window_map(search: VotingSearch, mode: int) -> AccuracyMap:
    """By start (rows) and width (columns), before any filter."""
    windows = search.modes[mode].windows
    return AccuracyMap(windows.starts, windows.widths, windows.accuracies)


def filter_map(search: VotingSearch, member: Member, order: int) -> AccuracyMap:
    """By smoothing points S (rows) and gap G (columns), for a sub-model's window and one order D."""
    tried = {
        (norris.smoothing, norris.gap): accuracy
        for search in search.modes[member.mode].filters
        if search.best == member.model
        for norris, accuracy in zip(search.filters, search.accuracies, strict=True)
        if norris.order == order
    }
    if not tried:
        raise ModelError(f"No Norris filter of order {order} was searched for this sub-model.")
    smoothings, gaps = (np.unique(values) for values in zip(*tried, strict=True))
    return AccuracyMap(smoothings, gaps, np.array([[tried[s, g] for g in gaps] for s in smoothings]))
