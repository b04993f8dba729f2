"""What one fit leaves behind."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from nirfield_models.arrays import Floats, Indices
from nirfield_models.fitting.dataset import Dataset
from nirfield_models.fitting.prepared import Prepared
from nirfield_models.frozen.blends import WeightedSum
from nirfield_models.frozen.gate import Gate
from nirfield_models.frozen.gaussian_process import Ensemble
from nirfield_models.frozen.head import judged, sort_by_mode
from nirfield_models.frozen.inputs import ModeInput, Readings
from nirfield_models.frozen.judges.judge import Judge
from nirfield_models.frozen.results import Results
from nirfield_models.frozen.steps import Affine, Banded, Snv, Step, Take
from nirfield_models.preprocessing.folding import folded


@dataclass(frozen=True, eq=False)
class Fit:
    """`inputs` are the modes that the judge uses, and `columns` the points of each that decide the answer.

    `estimators` keep what the searches found: one a calibrated mode, or one for all modes side by side.
    """

    inputs: tuple[ModeInput, ...]
    judge: Judge
    columns: tuple[Indices, ...] = ()
    estimators: tuple[BaseEstimator, ...] = ()

    def predict(self, data: Dataset) -> Results:
        return judged(self.inputs, self.judge, data.samples.tolist(), data.batches, pooled=True)

    def read(self, data: Dataset) -> list[Readings]:
        by_mode = sort_by_mode(self.inputs, data.batches)
        return [mode.read(own, len(data)) for mode, own in zip(self.inputs, by_mode, strict=True)]

    def gated_means(self, data: Prepared) -> list[tuple[Gate, Floats]]:
        """Each gate, with the measurements in its mode."""
        by_name = {mode.name: own for mode, own in zip(data.inputs, data.measurements, strict=True)}
        return [
            (gate, by_name[mode.name].means) for gate, mode in zip(self.judge.gates, self.inputs, strict=True)
        ]


def last_step(estimator: BaseEstimator) -> BaseEstimator:
    return estimator[-1] if isinstance(estimator, Pipeline) else estimator


def columns_read(step: Step, points: int) -> Indices:
    """The points that a chain's selections keep, and that its first projection gives any weight."""
    columns = np.arange(points)
    for link in folded([step], points).steps:
        if isinstance(link, WeightedSum | Ensemble):
            terms = compress(link.steps, link.weights)
            return np.unique(np.hstack([columns[columns_read(term, len(columns))] for term in terms]))
        if isinstance(link, Affine) and link.matrix.any():
            return np.unique(columns[link.matrix.reshape(len(columns), -1).any(axis=1)])
        if isinstance(link, Take):
            columns = columns[link.columns]
        elif not isinstance(link, Snv | Banded):
            break
    return np.unique(columns)
