"""The class methods. Each gives a panel of voters, and the estimators that found them."""

from itertools import accumulate
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import make_pipeline

from nirfield_models.base import freeze
from nirfield_models.discriminant.finlda import FiNLDA
from nirfield_models.discriminant.knn import KNN
from nirfield_models.discriminant.lda import INLDA, LDA
from nirfield_models.discriminant.scatter import Discriminant
from nirfield_models.fitting.prepared import Prepared
from nirfield_models.frozen.panel import Panel, Voter
from nirfield_models.frozen.steps import Chain
from nirfield_models.preprocessing.folding import folded
from nirfield_models.preprocessing.pca import PCA
from nirfield_models.preprocessing.savitzky_golay import SavitzkyGolay

Election = tuple[Panel, tuple[BaseEstimator, ...]]

#: With fewer points than this, a mode is separate bands, which smoothing would blur together.
_FEWEST_TO_SMOOTH = 22
#: A quick search tries every so many starts, widths and filters.
_QUICK_STEP = 8


def finlda_knn(data: Prepared, seed: int, as_published: bool, preprocess: str) -> Election:
    return _discriminant_knn("finlda-knn", FiNLDA(as_published=as_published), data, preprocess)


def inlda_knn(data: Prepared, seed: int, preprocess: str) -> Election:
    return _discriminant_knn("inlda-knn", INLDA(), data, preprocess)


def lda_knn(data: Prepared, seed: int, preprocess: str) -> Election:
    return _discriminant_knn("lda-knn", LDA(), data, preprocess)


def mw_knn(data: Prepared, seed: int, effort: str, preprocess: str) -> Election:
    from nirfield_models.voting.estimators import MovingWindowKNN

    return _window_knn(MovingWindowKNN, data, seed, effort, preprocess)


def voting_knn(data: Prepared, seed: int, effort: str, preprocess: str) -> Election:
    from nirfield_models.voting.estimators import VotingKNN

    return _window_knn(VotingKNN, data, seed, effort, preprocess)


def auto(data: Prepared, seed: int, effort: str, preprocess: str) -> Election:
    from nirfield_models.auto.classifier import AutoClassifier

    most = max(data.replicates)
    scans = np.concatenate(
        [m.scans[:, np.arange(most) % m.scans.shape[1]] for m in data.measurements], axis=2
    )
    owners = np.arange(len(scans)).repeat(most)
    search = AutoClassifier(effort, **_side_by_side(data), random_state=seed, preprocess=not preprocess)
    search.fit(np.concatenate(scans), data.truth[owners], data.groups[owners], owners)
    return search.panel_, (search,)


def _discriminant_knn(name: str, discriminant: Discriminant, data: Prepared, preprocess: str) -> Election:
    """The milk paper's pipeline on each mode. Single scans show the projection what noise to ignore."""
    voters, pipelines = [], []
    for mode, own in enumerate(data.measurements):
        _, replicates, points = own.scans.shape
        smooths = points >= _FEWEST_TO_SMOOTH and not preprocess
        smoothing = SavitzkyGolay(11, 1, 0, own.breaks) if smooths else SavitzkyGolay(1, 0)
        pipeline = make_pipeline(smoothing, PCA(20), clone(discriminant), KNN(3))
        pipeline[:-1].fit(own.scans.reshape(-1, points), data.truth.repeat(replicates))
        pipeline[-1].fit(pipeline[:-1].transform(own.means), data.truth)
        projection = folded([freeze(pipeline[:-1])], points)
        voters.append(Voter(name, mode, Chain((projection, freeze(pipeline[-1])))))
        pipelines.append(pipeline)
    return Panel(tuple(voters)), tuple(pipelines)


def _window_knn(
    estimator: type[BaseEstimator], data: Prepared, seed: int, effort: str, preprocess: str
) -> Election:
    step = _QUICK_STEP if effort == "quick" else 1
    search = estimator(**_side_by_side(data), step=step, norris=not preprocess, random_state=seed)
    given = np.isin(data.samples, list(data.prediction_set))
    X = np.hstack([own.means for own in data.measurements])
    search.fit(X, data.truth, data.groups, given if 0 < given.sum() < len(given) else None)
    return search.panel_, (search,)


def _side_by_side(data: Prepared) -> dict[str, Any]:
    widths = [len(mode.axis) for mode in data.inputs]
    starts = accumulate(widths, initial=0)
    breaks = [start + b for start, own in zip(starts, data.measurements, strict=False) for b in own.breaks]
    return {"modes": widths, "breaks": breaks}
