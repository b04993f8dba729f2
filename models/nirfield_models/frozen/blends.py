"""Steps that make one answer of several."""

import numpy as np

from nirfield_models.arrays import Floats, Indices
from nirfield_models.frozen.steps import Step


class WeightedSum(Step, tag="weighted_sum"):
    steps: tuple[Step, ...]
    weights: Floats

    def __call__(self, X: Floats) -> Floats:
        return np.asarray(
            sum(weight * step(X) for step, weight in zip(self.steps, self.weights, strict=True))
        )


class Softmax(Step, tag="softmax"):
    """From class scores to probabilities, which models of different kinds can average."""

    sharpness: float

    def __call__(self, X: Floats) -> Floats:
        odds = np.exp(self.sharpness * (X - X.max(axis=1, keepdims=True)))
        probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
        return probabilities


class Highest(Step, tag="highest"):
    """The index of the class with the highest score."""

    def __call__(self, X: Floats) -> Indices:
        classes: Indices = X.argmax(axis=1)
        return classes

    def support(self, X: Floats) -> Floats:
        """Probabilities stay as they are."""
        shares: Floats = X - X.min(axis=1, keepdims=True, initial=0) + 1e-300
        shares /= shares.sum(axis=1, keepdims=True)
        return shares
