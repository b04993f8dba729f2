"""Consecutive linear steps as one matrix, which is quicker to apply."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.sparse import csr_array

from nirfield_models.frozen.bins import Bins
from nirfield_models.frozen.steps import Affine, Banded, Chain, Step, Take


def folded(steps: Iterable[Step], points: int) -> Chain:
    """`steps` on spectra of so many `points`, with each linear one multiplied into the next `Affine`."""
    chain: list[Step] = []
    widths: list[int] = []
    for step in _flattened(steps):
        while chain and isinstance(step, Affine) and (product := _product(chain[-1], step, widths[-1])):
            step, points = product, widths.pop()
            chain.pop()
        chain.append(step)
        widths.append(points)
        points = _width_after(step, points)
    return Chain(tuple(chain))


def _product(before: Step, after: Affine, points: int) -> Affine | None:
    match before:
        case Affine():
            return Affine(before.matrix @ after.matrix, np.asarray(after(before.offset)))
        case Banded(first=first, weights=weights):
            columns = first[:, None] + np.arange(weights.shape[1])
            starts = np.arange(len(first) + 1) * weights.shape[1]
            band = csr_array((weights.ravel(), columns.ravel(), starts), (len(first), points))
            return Affine(band.T @ after.matrix, after.offset)
        case Take(columns=columns):
            matrix = np.zeros((points, *after.matrix.shape[1:]))
            matrix[columns] = after.matrix
            return Affine(matrix, after.offset)
    return None


def _width_after(step: Step, points: int) -> int:
    match step:
        case Affine():
            return int(step.matrix.shape[-1])
        case Take():
            return len(step.columns)
        case Bins():
            return step.count
    return points


def _flattened(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        if isinstance(step, Chain):
            yield from _flattened(step.steps)
        else:
            yield step
