"""A fitted Gaussian process, and an average of models that takes its uncertainty from one."""

import numpy as np

from nirfield_models.arrays import Floats
from nirfield_models.frozen.distances import squared_distances
from nirfield_models.frozen.steps import Step, in_blocks


def matern(X: Floats, points: Floats) -> Floats:
    """The Matérn 5/2 correlation, at a length scale of root 5."""
    squares = squared_distances(X, points)
    distances = np.sqrt(squares)
    squares /= 3
    squares += distances
    squares += 1
    squares *= np.exp(np.negative(distances, out=distances), out=distances)
    return squares


class MaternKernel(Step, tag="matern_kernel"):
    """The covariance of spectra with the landmarks, which lie at `points` once scores are scaled."""

    #: From spectra to scores.
    projection: Step
    scale: Floats
    points: Floats
    variance: float

    def __call__(self, X: Floats) -> Floats:
        return self.of_scores(self.projection(X))

    def of_scores(self, scores: Floats) -> Floats:
        return self.variance * matern(scores * self.scale, self.points)


class Posterior(Step, tag="gaussian_process"):
    """A linear model on a constant, each kernel's scores, and the summed covariances with the landmarks.

    A new value's variance is `baseline` plus the quadratic form of those terms in `covariance`, and is
    at least `noise`. The `covariance` is empty where only the mean is wanted.
    """

    kernels: tuple[MaternKernel, ...]
    weights: Floats
    covariance: Floats
    baseline: float
    noise: float

    def __call__(self, X: Floats) -> Floats:
        return in_blocks(lambda rows: self._terms(X[rows]) @ self.weights, (len(X), len(self.weights)))

    def with_deviation(self, X: Floats) -> tuple[Floats, Floats]:
        def of_rows(rows: slice) -> Floats:
            terms = self._terms(X[rows])
            return np.column_stack([terms @ self.weights, np.vecdot(terms @ self.covariance, terms)])

        means, forms = in_blocks(of_rows, (len(X), len(self.weights))).T
        return means, np.sqrt(np.maximum(self.baseline + forms, self.noise))

    def _terms(self, X: Floats) -> Floats:
        scores = [kernel.projection(X) for kernel in self.kernels]
        covariances = sum(kernel.of_scores(own) for kernel, own in zip(self.kernels, scores, strict=True))
        return np.column_stack([np.ones(len(X)), *scores, covariances])


class Ensemble(Step, tag="ensemble"):
    """The weighted mean of `process` and the `others`, whose weights follow its own.

    It is uncertain where the process is, whose deviation counts `scale` times, and where they disagree.
    """

    process: Posterior
    others: tuple[Step, ...]
    weights: Floats
    scale: float

    @property
    def steps(self) -> tuple[Step, ...]:
        return (self.process, *self.others)

    def __call__(self, X: Floats) -> Floats:
        means: Floats = self.weights @ np.array([step(X) for step in self.steps])
        return means

    def with_deviation(self, X: Floats) -> tuple[Floats, Floats]:
        own, deviations = self.process.with_deviation(X)
        estimates = np.array([own, *(step(X) for step in self.others)])
        means = self.weights @ estimates
        return means, np.sqrt(
            np.square(self.scale * deviations) + self.weights @ np.square(estimates - means)
        )
