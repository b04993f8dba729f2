"""Which candidates to average, and their average as one compact step."""

from collections.abc import Sequence

import numpy as np

from nirfield_models.arrays import Floats
from nirfield_models.frozen.blends import WeightedSum
from nirfield_models.frozen.steps import Step
from nirfield_models.preprocessing.folding import folded

#: A weight falls with this power of the squared error: 19 % more RMSECV halves it.
_SELECTIVITY = 2
_MOST_AVERAGED = 12
#: A candidate with less than this share of the best one's weight is left out.
_NEGLIGIBLE = 0.1


def blend_weights(errors: Floats) -> Floats:
    """A weight for each candidate, from its row of held-out `errors`. That of a poor one is 0.

    Weights fitted for the lowest error of the average would fit the noise of a small calibration.
    """
    squares = np.maximum(np.vecdot(errors, errors), 1e-200)
    weights: Floats = (squares.min() / squares) ** _SELECTIVITY
    weights[np.argsort(squares, kind="stable")[_MOST_AVERAGED:]] = 0
    weights[weights < _NEGLIGIBLE] = 0
    weights /= weights.sum()
    return weights


def blended(steps: Sequence[Step], weights: Floats, points: int) -> Step:
    """The weighted sum of `steps`, on spectra of so many `points`."""
    members = tuple(folded([step], points) for step, weight in zip(steps, weights, strict=True) if weight)
    return WeightedSum(members, weights[weights > 0]) if members[1:] else members[0]
