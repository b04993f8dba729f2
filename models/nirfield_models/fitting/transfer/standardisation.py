"""Corrections that make another instrument's spectra like the first one's."""

import numpy as np

from nirfield_models.arrays import Floats
from nirfield_models.frozen.steps import Banded, Chain, Standardise, Step


def spectral_offset(new: Floats, expected: Floats) -> Step:
    return Standardise((new - expected).mean(axis=0), np.ones(new.shape[1]))


def significant_offset(new: Floats, expected: Floats) -> Step:
    """Samples and their packing differ, so part of the mean difference is chance, which a calibration feels.

    Along each principal axis of the differences, the offset is shrunk by what three standard errors explain.
    """
    offset = (new - expected).mean(axis=0)
    _, singular, axes = np.linalg.svd(new - expected - offset, full_matrices=False)
    along = axes @ offset
    by_chance = np.minimum(1, (3 * singular / len(new)) ** 2 / np.maximum(along**2, 1e-300))
    return Standardise(offset - (along * by_chance) @ axes, np.ones(new.shape[1]))


def piecewise_direct(new: Floats, original: Floats, window: int, ridge: float) -> Step:
    """PDS: each original point from the `window` new points around it, on samples measured on both.

    Neighbouring points are nearly collinear, so the regression is shrunk toward changing nothing, by
    `ridge` times the window's mean variance. Principal components would shrink it toward zero.
    """
    points = new.shape[1]
    window = min(window, points)
    first = np.clip(np.arange(points) - window // 2, 0, points - window)
    centred, difference = new - new.mean(axis=0), original - new
    blocks = centred[:, first[:, None] + np.arange(window)].transpose(1, 2, 0)
    gram = blocks @ blocks.mT
    penalty = np.maximum(ridge * np.trace(gram, axis1=1, axis2=2) / window, 1e-300)
    weights = np.linalg.solve(
        gram + penalty[:, None, None] * np.eye(window), blocks @ difference.T[..., None]
    )
    weights[np.arange(points), np.arange(points) - first] += 1
    band = Banded(first, weights[..., 0])
    return Chain((band, spectral_offset(band(new), original)))
