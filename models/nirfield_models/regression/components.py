from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import linalg

from nirfield_models.arrays import Floats
from nirfield_models.frozen.steps import Affine
from nirfield_models.preprocessing.pca import principal_axes
from nirfield_models.regression.core import centred

#: Kernels and local models work on this many principal components, which keeps a saved model small.
MOST_COMPONENTS = 64
#: The dimensions in which those of a large matrix are sought.
_SKETCH = 80
#: Balancing lifts no component further than this one, since later ones are mostly noise.
_LAST_LIFTED = 40


@dataclass(frozen=True, eq=False)
class Components:
    """The leading principal components of some rows, scaled to a total variance of 1."""

    projection: Affine
    scores: Floats

    @classmethod
    def of(cls, X: Floats, weights: Floats | None = None) -> Self:
        """`weights` scale the columns first, and are part of the `projection`."""
        rows, weights = centred(X), np.ones(X.shape[1]) if weights is None else weights
        rows *= weights
        axes, singular = _leading_axes(rows)
        axes *= np.sqrt(len(X)) / np.linalg.norm(singular)
        matrix = axes * weights[:, None]
        return cls(Affine(matrix, -X.mean(axis=0) @ matrix), rows @ axes)

    @cached_property
    def balance(self) -> Floats:
        """A factor for each score, after which the total variance is again 1.

        One or two components, mostly scatter, hold nearly all the variance of NIR spectra. Dividing
        each by the root of its size, half way to whitening, lets the chemistry count in a distance.
        """
        sizes = np.maximum(self.scores.std(axis=0), 1e-100)
        factors = 1 / np.sqrt(sizes + sizes[min(_LAST_LIFTED, len(self.scores) // 2, len(sizes) - 1)])
        balance: Floats = factors / np.linalg.norm(sizes * factors)
        return balance


def _leading_axes(rows: Floats) -> tuple[Floats, Floats]:
    """For a large matrix, by Halko's randomised range finder with one power iteration."""
    if min(rows.shape) <= 2 * _SKETCH:
        return principal_axes(rows, MOST_COMPONENTS)
    mixtures = np.random.default_rng(0).standard_normal((_SKETCH, len(rows))) @ rows
    span = linalg.qr(mixtures.T, mode="economic", check_finite=False)[0]
    span = linalg.qr(rows.T @ (rows @ span), mode="economic", check_finite=False)[0]
    axes, singular = principal_axes(rows @ span, MOST_COMPONENTS)
    return span @ axes, singular
