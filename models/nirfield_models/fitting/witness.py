"""Fitting a calibration's witness: ridge regressions of six preprocessings."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import linalg

from nirfield_models.arrays import Floats
from nirfield_models.fitting.dataset import Measurements
from nirfield_models.frozen.steps import Affine, Snv
from nirfield_models.frozen.witness import Witness
from nirfield_models.preprocessing.axis import binning
from nirfield_models.preprocessing.savitzky_golay import SavitzkyGolay
from nirfield_models.splits import group_indices, group_means

_MOST_POINTS = 200
#: The window of the Savitzky-Golay filter for each derivative.
_WINDOWS = {1: 7, 2: 11}
#: The penalties that are tried, as shares of the largest eigenvalue.
_PENALTIES = np.logspace(-10, 0, 31)


class _Ridge(NamedTuple):
    line: Affine
    scores: Affine
    #: Of each sample, when it is left out.
    errors: Floats
    leverages: Floats


def fit_witness(data: Measurements, y: Floats) -> Witness:
    bins, breaks = binning(data.breaks, data.means.shape[1], _MOST_POINTS)
    samples = group_indices(data.samples, len(y))
    X, y = group_means(bins(data.means), samples), group_means(y, samples)
    identity = np.eye(X.shape[1])
    filters = [identity] + [
        SavitzkyGolay(window, 2, derivative, breaks).fit_transform(identity)
        for derivative, window in _WINDOWS.items()
        if X.shape[1] >= 2 * window
    ]
    ridges = [_ridge(spectra, matrix, y) for spectra, matrix in product((X, Snv()(X)), filters)]
    errors, floor = np.array([ridge.errors for ridge in ridges]), 1e-18 * y.var() + 1e-200
    weights = 1 / np.maximum((errors**2).mean(axis=1), floor)
    weights /= weights.sum()
    best, mean_errors = int(weights.argmax()), weights @ errors
    usual = [
        max(np.median(weights @ (errors - mean_errors) ** 2), floor),
        max(np.median(ridges[best].leverages), 1e-12),
        max(np.mean(mean_errors**2), floor),
    ]
    plain, normalised = (
        Affine(np.column_stack([r.line.matrix for r in own]), np.array([r.line.offset for r in own]))
        for own in (ridges[: len(filters)], ridges[len(filters) :])
    )
    return Witness(
        bins, plain, normalised, weights, ridges[best].scores, best >= len(filters), np.array(usual)
    )


def _ridge(X: Floats, matrix: Floats, y: Floats) -> _Ridge:
    """On `X @ matrix`, with the largest penalty whose leave-one-out error is within 2 % of the least."""
    centre, centred = X.mean(axis=0), y - y.mean()
    features = (X - centre) @ matrix
    eigenvalues, axes = linalg.eigh(features.T @ features, driver="evd", check_finite=False)
    components = features @ axes
    inverses = 1 / (np.maximum(eigenvalues, 0) + max(eigenvalues[-1], 1e-200) * _PENALTIES[:, None])
    coefficients = inverses * (centred @ components)
    hats = 1 / len(y) + inverses @ (components**2).T
    rest = np.maximum(1 - hats, 1e-12)
    errors = (coefficients @ components.T - centred) / rest
    sizes = np.linalg.norm(errors, axis=1)
    chosen = np.flatnonzero(sizes <= 1.02 * sizes.min())[-1]
    slopes, scores = matrix @ (axes @ coefficients[chosen]), matrix @ (axes * np.sqrt(inverses[chosen]))
    line = Affine(slopes, np.asarray(y.mean() - centre @ slopes))
    return _Ridge(line, Affine(scores, -centre @ scores), errors[chosen], hats[chosen] / rest[chosen])
