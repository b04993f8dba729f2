"""Fitting a calibration's witness: ridge regressions of six preprocessings."""

from itertools import product

import numpy as np
from scipy import linalg

from nirfield_models.arrays import Floats
from nirfield_models.fitting.dataset import Measurements
from nirfield_models.fitting.gates import binning
from nirfield_models.frozen.steps import Affine, Snv
from nirfield_models.frozen.witness import Witness
from nirfield_models.preprocessing.savitzky_golay import SavitzkyGolay

_MOST_POINTS = 200
#: The window of the Savitzky-Golay filter for each derivative.
_WINDOWS = {1: 7, 2: 11}
#: The penalties that are tried, as shares of the largest eigenvalue.
_PENALTIES = np.logspace(-11, 0, 45)
_MOST_SCORES = 40


def fit_witness(data: Measurements, y: Floats) -> Witness:
    bins, breaks = binning(data.means.shape[1], data.breaks, _MOST_POINTS)
    filters = [bins] + [
        SavitzkyGolay(window, 2, derivative, breaks).fit_transform(bins)
        for derivative, window in _WINDOWS.items()
        if bins.shape[1] >= 2 * window
    ]
    spectra = data.means, Snv()(data.means)
    fits = [
        _ridge(X, matrix, y, len(y) / len(np.unique(data.samples))) for X, matrix in product(spectra, filters)
    ]
    best = int(np.argmin([error for *_, error in fits]))
    plain, normalised = (
        Affine(
            np.column_stack([line.matrix for line, *_ in own]), np.array([line.offset for line, *_ in own])
        )
        for own in (fits[: len(filters)], fits[len(filters) :])
    )
    return Witness(plain, normalised, fits[best][1], best >= len(filters), max(fits[best][2], 1e-9 * y.std()))


def _ridge(X: Floats, matrix: Floats, y: Floats, repeats: float) -> tuple[Affine, Affine, float]:
    """The regression on `X @ matrix`, the scores that give its leverage, and its error.

    Generalised cross-validation chooses the penalty, counting the `repeats` of a sample as one.
    """
    centre, centred = X.mean(axis=0), y - y.mean()
    features = (X - centre) @ matrix
    eigenvalues, axes = linalg.eigh(features.T @ features, check_finite=False)
    eigenvalues = np.maximum(eigenvalues, 0)
    projections = axes.T @ (features.T @ centred)
    inverses = 1 / (eigenvalues + max(eigenvalues[-1], 1e-200) * _PENALTIES[:, None])
    squares = (((inverses * projections) @ (features @ axes).T - centred) ** 2).mean(axis=1)
    free = 1 - repeats * (1 + inverses @ eigenvalues) / len(y)
    errors = np.sqrt(squares) / np.maximum(free, 1e-9)
    inverse = inverses[errors.argmin()]
    slopes = matrix @ (axes @ (inverse * projections))
    scores = matrix @ (axes * np.sqrt(inverse))
    return (
        Affine(slopes, np.asarray(y.mean() - centre @ slopes)),
        Affine(scores, -centre @ scores),
        float(errors.min()),
    )
