"""Frozen steps. Each maps a matrix with one spectrum a row to one result a row."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from nirfield_models.arrays import Array, Floats, Indices
from nirfield_models.frozen.part import Part


class Step(Part):
    def __call__(self, X: Floats) -> Array:
        raise NotImplementedError

    def support(self, X: Floats) -> Floats:
        """For a step that names classes: how strongly each row speaks for each, as shares of 1."""
        raise NotImplementedError

    def with_deviation(self, X: Floats) -> tuple[Floats, Floats | None]:
        """For a regression: its estimates and, if it knows them, their predictive standard deviations."""
        return self(X), None

    def deviation(self, X: Floats) -> Floats | None:
        return self.with_deviation(X)[1]


def in_blocks(of_rows: Callable[[slice], Array], shape: tuple[int, ...]) -> Array:
    """Work through a tall matrix a few rows at a time, so that what lies between steps stays in cache."""
    rows = max(64, (1 << 19) // shape[1])
    return np.concatenate([of_rows(slice(start, start + rows)) for start in range(0, shape[0] or 1, rows)])


class Chain(Step, tag="chain"):
    steps: tuple[Step, ...]

    def __call__(self, X: Floats) -> Array:
        for step in self.steps:
            X = step(X)
        return X

    def support(self, X: Floats) -> Floats:
        return self.steps[-1].support(Chain(self.steps[:-1])(X))

    def then(self, step: Step) -> Step:
        return Chain((*self.steps, step)) if self.steps else step

    def with_deviation(self, X: Floats) -> tuple[Floats, Floats | None]:
        return self.steps[-1].with_deviation(Chain(self.steps[:-1])(X))


class Take(Step, tag="take"):
    columns: Indices

    def __call__(self, X: Floats) -> Floats:
        return X.take(self.columns, axis=1)


class Affine(Step, tag="affine"):
    """`X @ matrix + offset`. With a vector for `matrix`, one number a row."""

    matrix: Floats
    offset: Floats

    def __call__(self, X: Floats) -> Floats:
        return X @ self.matrix + self.offset


class Standardise(Step, tag="standardise"):
    centre: Floats
    scale: Floats

    def __call__(self, X: Floats) -> Floats:
        return (X - self.centre) / self.scale


class Corrected(Step, tag="corrected"):
    """A regression, with a slope and an intercept applied to its values."""

    step: Step
    slope: float
    intercept: Floats

    def __call__(self, X: Floats) -> Floats:
        return self.slope * self.step(X) + self.intercept

    def with_deviation(self, X: Floats) -> tuple[Floats, Floats | None]:
        estimates, deviations = self.step.with_deviation(X)
        return self.slope * estimates + self.intercept, deviations


class Snv(Step, tag="snv"):
    def __call__(self, X: Floats) -> Floats:
        centred: Floats = X - X.mean(axis=1, keepdims=True)
        deviation = np.sqrt(np.einsum("ij,ij->i", centred, centred) / X.shape[1])
        centred /= np.where(deviation > 0, deviation, 1.0)[:, None]
        return centred


class Msc(Step, tag="msc"):
    """Regress each spectrum on `reference`, and take the fitted offset and slope out of it."""

    reference: Floats

    def __call__(self, X: Floats) -> Floats:
        level = self.reference.mean()
        shape = self.reference - level
        centred = X - X.mean(axis=1, keepdims=True)
        slope = centred @ shape / (shape @ shape or 1.0)
        corrected: Floats = centred / np.where(slope != 0, slope, 1.0)[:, None] + level
        return corrected


class Banded(Step, tag="banded"):
    """A filter with weights of its own at each point: output i is `weights[i] @ x[first[i]:][:width]`."""

    first: Indices
    weights: Floats

    @classmethod
    def of(
        cls, linear_filter: Callable[[Floats], Floats], points: int, reach: int, breaks: Sequence[int] = ()
    ) -> Self:
        """Freeze a filter of rows whose output at a point needs no input further than `reach` away.

        Each stretch between `breaks` is filtered alone, so nothing leaks across a masked range.
        """
        width = min(2 * reach + 1, points)
        index = np.arange(points)
        # Impulses one width apart never meet in an output, so `width` rows show every weight.
        combs = (index % width == np.arange(width)[:, None]).astype(np.float64)
        response = np.hstack([linear_filter(combs[:, a:b]) for a, b in pairwise([0, *breaks, points])])
        first = np.clip(index - reach, 0, points - width)
        return cls(first, response[(first[:, None] + np.arange(width)) % width, index[:, None]])

    @cached_property
    def _blocks(self) -> list[tuple[slice, slice, Floats]]:
        """The band as small dense matrices, which BLAS multiplies far faster than NumPy can gather."""
        outputs, width = self.weights.shape
        blocks = []
        for start in range(0, outputs, 64):
            rows = slice(start, start + 64)
            first = self.first[rows]
            low, high = int(first.min()), int(first.max()) + width
            dense = np.zeros((len(first), high - low))
            np.put_along_axis(dense, first[:, None] - low + np.arange(width), self.weights[rows], axis=1)
            blocks.append((slice(low, high), rows, dense.T))
        return blocks

    def __call__(self, X: Floats) -> Floats:
        filtered = np.empty((len(X), len(self.first)))
        for inputs, outputs, dense in self._blocks:
            np.matmul(X[:, inputs], dense, out=filtered[:, outputs])
        return filtered
