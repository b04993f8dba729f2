"""The gate: is a spectrum like the calibration at all?"""

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.frozen.distances import squared_distances
from nirfield_models.frozen.part import Part
from nirfield_models.frozen.steps import Step, in_blocks

#: The aspects whose stored names are no terms of the field.
_DIFFERS_IN = {"shape": "shape", "fine shape": "fine detail", "strength": "overall absorbance"}


def _mean_and_variance(X: Floats) -> tuple[Floats, Floats]:
    mean = X @ np.full(X.shape[1], 1 / X.shape[1])
    return mean, np.maximum(np.vecdot(X, X) / X.shape[1] - mean**2, 1e-24)


class Level(Step, tag="level"):
    """The mean and the log contrast of a spectrum: what SNV takes out."""

    def __call__(self, X: Floats) -> Floats:
        mean, variance = _mean_and_variance(X)
        return np.column_stack([mean, 0.5 * np.log(variance)])


class Shape(Step, tag="shape"):
    """`SNV(X) @ matrix` without forming SNV(X), for a matrix whose columns each sum to zero."""

    matrix: Floats

    def __call__(self, X: Floats) -> Floats:
        shapes: Floats = X @ self.matrix
        shapes *= _mean_and_variance(X)[1][:, None] ** -0.5
        return shapes


class Residual(Step, tag="residual"):
    """How far a spectrum lies from the plane through `centre` that the orthonormal `axes` span."""

    centre: Floats
    axes: Floats

    def __call__(self, X: Floats) -> Floats:
        centred = X - self.centre
        scores = centred @ self.axes
        squares: Floats = np.vecdot(centred, centred) - np.vecdot(scores, scores)
        return np.sqrt(np.maximum(squares, 0))[:, None]


class Boundary(Part, tag="boundary"):
    """A ball around each class's centre, in the space that `step` leads to. A quantity has one class."""

    aspect: str
    step: Step
    centres: Floats
    radii: Floats

    def distances(self, X: Floats, classes: Indices | None = None) -> Floats:
        """From the centre of each row's class, with 1 on the boundary."""
        own = 0 if classes is None else classes
        offsets = self.step(X) - self.centres[own]
        distances: Floats = np.sqrt(np.vecdot(offsets, offsets)) / self.radii[own]
        return distances


class Gate(Part, tag="gate"):
    boundaries: tuple[Boundary, ...]

    def distances(self, X: Floats, classes: Indices | None = None) -> tuple[Floats, Indices]:
        """Each row's largest distance, which passes up to 1, and the boundary that it is for."""

        def block(rows: slice) -> Floats:
            own = None if classes is None else classes[rows]
            return np.column_stack([boundary.distances(X[rows], own) for boundary in self.boundaries])

        each = in_blocks(block, X.shape)
        worst = each.argmax(axis=1)
        return each[np.arange(len(X)), worst], worst

    def distances_to_each(self, X: Floats) -> Floats:
        """One row a spectrum, one column a class."""
        each = []
        for boundary in self.boundaries:
            middle = boundary.centres.mean(axis=0)
            squares = squared_distances(boundary.step(X) - middle, boundary.centres - middle)
            each.append(np.sqrt(squares) / boundary.radii)
        largest: Floats = np.max(each, axis=0)
        return largest

    def explain(self, mode: str, distance: float, boundary: int) -> str:
        where = f" in {mode}" if mode else ""
        aspect = self.boundaries[boundary].aspect
        # Just past the limit must not read as on it.
        times = f"{distance:,.0f}" if distance >= 10 else f"{max(distance, 1.01):.2f}"
        if aspect in _DIFFERS_IN:
            return f"its spectrum{where} differs in {_DIFFERS_IN[aspect]} by {times} times the limit"
        return f"its {aspect}{where} is {times} times the limit"
