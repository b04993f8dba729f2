from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from nirfield_models.arrays import Floats
from nirfield_models.base import StepTransformer
from nirfield_models.frozen.steps import Affine


class PCA(StepTransformer):
    """Scores on the first `components` principal components, or on as many as the data has."""

    def __init__(self, components: int = 20):
        self.components = components

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        spectra = self._spectra(X)
        mean = spectra.mean(axis=0)
        loadings = principal_axes(spectra - mean, self.components)[0]
        self.step_ = Affine(loadings, -mean @ loadings)
        return self


def principal_axes(rows: Floats, most: int | None = None) -> tuple[Floats, Floats]:
    """The leading axes of the rows' span, in columns, and the singular value of each. At least one."""
    wide = len(rows) < rows.shape[1]
    gram = rows @ rows.T if wide else rows.T @ rows
    count = min(most or len(gram), len(gram))
    if 8 * count < len(gram):  # Only then is finding a few quicker than finding all.
        eigenvalues, vectors = linalg.eigh(gram, subset_by_index=(len(gram) - count, len(gram) - 1))
    else:
        eigenvalues, vectors = np.linalg.eigh(gram)
    rank = max(1, int((eigenvalues[-count:] > eigenvalues[-1] * 1e-14).sum()))
    singular, vectors = np.sqrt(np.maximum(eigenvalues[::-1][:rank], 1e-200)), vectors[:, ::-1][:, :rank]
    return (rows.T @ vectors / singular if wide else vectors), singular
