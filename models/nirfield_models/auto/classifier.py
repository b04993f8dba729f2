from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from nirfield_models.arrays import Floats, Indices, Mask
from nirfield_models.auto.candidates import Candidate, SearchData
from nirfield_models.auto.contest import Contender, fusions, mode_contenders, winner
from nirfield_models.auto.discriminants import (
    ScoreSpace,
    discriminant_neighbours,
    kernel_ridges,
    shrinkage_ldas,
)
from nirfield_models.auto.efforts import Effort, effort_named
from nirfield_models.auto.leaderboard import Entry
from nirfield_models.base import StepClassifier
from nirfield_models.errors import ModelError
from nirfield_models.frozen.blends import Highest
from nirfield_models.frozen.panel import Panel, Voter, tally
from nirfield_models.frozen.steps import Chain
from nirfield_models.parallel import one_blas_thread, parallel_map
from nirfield_models.preprocessing.treatments import treatments
from nirfield_models.progress import track
from nirfield_models.splits import group_indices, group_means, grouped_folds
from nirfield_models.voting.modes import Mode

_FOLDS = 5
#: Once so many measurements are held out, further folds change no choice.
_ENOUGH_JUDGED = 500
#: The kernels meet about so many rows in all: on a large set, only the treatments that suit LDA best.
_KERNEL_ROWS = 8000


class AutoClassifier(StepClassifier):
    """Searches preprocessing, methods, modes and their fusion for the best way to name a class.

    `effort` is `quick`, `normal` or `thorough`. `modes` are the widths of the modes, which stand side by
    side in X. `breaks` are the columns of X at which a new contiguous stretch begins. Without
    `preprocess`, the spectra are taken as they are.

    Fitting sets `panel_`, which may leave modes out, and `leaderboard_`, best first. Its accuracies chose
    the model, so they flatter it; they are NaN if no class has a second sample to be judged on.
    """

    def __init__(
        self,
        effort: str = "normal",
        modes: Sequence[int] | None = None,
        breaks: Sequence[int] = (),
        random_state: int = 0,
        preprocess: bool = True,
    ) -> None:
        self.effort = effort
        self.modes = modes
        self.breaks = breaks
        self.random_state = random_state
        self.preprocess = preprocess

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        measurements: ArrayLike | None = None,
        *,
        units: ArrayLike | None = None,
    ) -> Self:
        """Rows are single scans. Those of one measurement, such as a triplicate, are judged by their mean.

        `measurements`, also named `units`, gives each scan's. The scans of one must share a group.
        """
        effort = effort_named(self.effort, self.preprocess)
        X, classes = self._labelled(X, y)
        self.modes_ = Mode.side_by_side(
            [X.shape[1]] if self.modes is None else self.modes, self.breaks, X.shape[1]
        )
        data = _in_measurements(
            X, classes, groups, units if measurements is None else measurements, self.random_state
        )
        with one_blas_thread():
            if folds := _folds(data):
                self.panel_, self.leaderboard_ = _search(data, self.modes_, effort, folds)
            else:
                self.panel_, self.leaderboard_ = _without_search(data, self.modes_)
        return self

    def _apply(self, X: ArrayLike) -> Indices:
        check_is_fitted(self)
        X = self._spectra(X, reset=False)
        return tally(self.panel_.votes({index: mode.of(X) for index, mode in enumerate(self.modes_)}))[0]


def _search(
    data: SearchData, modes: Sequence[Mode], effort: Effort, folds: list[Mask]
) -> tuple[Panel, list[Entry]]:
    by_mode = [
        _search_mode(_in_mode(data, mode), index, effort, folds)
        for index, mode in enumerate(track(modes, len(modes), "Searching modes"))
    ]
    votes, windows = list(fusions(by_mode)), []
    if effort.exhaustive:
        from nirfield_models.auto.window_votes import window_contenders  # Loads Numba.

        windows = window_contenders(data, modes, folds)
    best = winner([contenders[0] for contenders in by_mode], [*votes, *windows])
    best_vote = sorted(votes, key=lambda vote: vote.rank)[:1]
    listed = dict.fromkeys([best, *best_vote, *chain.from_iterable(by_mode), *windows])
    # Among equally accurate ones, the winner and its parts come first.
    ranked = sorted(listed, key=lambda c: (c.rank[0], c is not best, not best.includes(c), c.rank))
    return Panel(best.voters), [contender.entry(best.includes(contender)) for contender in ranked]


def _search_mode(data: SearchData, mode: int, effort: Effort, folds: list[Mask]) -> list[Contender]:
    """Once every name is right, nothing larger or more flexible can show that it is better."""
    tried = treatments(data.scans, data.breaks, effort.filters)
    spaces = list(parallel_map(partial(ScoreSpace.of, data), tried, "Preprocessing"))
    truth = data.y[np.any(folds, axis=0)]
    candidates: list[Candidate] = []
    for method in (shrinkage_ldas, kernel_ridges, *[discriminant_neighbours] * effort.exhaustive):
        fit = partial(ScoreSpace.candidates, method=method, folds=folds)
        by_space = list(parallel_map(fit, spaces, "Trying methods"))
        candidates += chain.from_iterable(by_space)
        contenders = mode_contenders(candidates, truth, mode, data.X.shape[1])
        if contenders[0].hits.all():
            break
        if not effort.exhaustive:
            hits = [max(np.sum(c.predictions.argmax(axis=1) == truth) for c in own) for own in by_space]
            best = np.argsort(np.negative(hits), kind="stable")[: max(_KERNEL_ROWS // len(data.y), 2)]
            spaces = [spaces[index] for index in np.sort(best)]
    return contenders


def _without_search(data: SearchData, modes: Sequence[Mode]) -> tuple[Panel, list[Entry]]:
    """With no sample to judge on, each mode votes by the most cautious LDA."""
    voters = []
    for index, mode in enumerate(modes):
        own = _in_mode(data, mode)
        space = ScoreSpace.of(own, treatments(own.scans, own.breaks, ())[0])
        name, lda = next(iter(shrinkage_ldas(space.data).items()))
        voters.append(Voter(name, index, Chain((space.projection, lda, Highest()))))
    return Panel(tuple(voters)), [Entry(voter.name, np.nan, True, mode=voter.mode) for voter in voters]


def _in_mode(data: SearchData, mode: Mode) -> SearchData:
    return replace(data, X=mode.of(data.X), scans=mode.of(data.scans), breaks=mode.breaks)


def _in_measurements(
    X: Floats, classes: Indices, groups: ArrayLike | None, measurements: ArrayLike | None, seed: int
) -> SearchData:
    for name, labels in (("groups", groups), ("measurements", measurements)):
        if labels is not None and np.shape(labels) != classes.shape:
            raise ModelError(f"{name} must have one entry for each of the {len(X)} spectra.")
    owners = group_indices(measurements, len(X))
    samples = owners if groups is None else group_indices(groups, len(X))
    first = np.unique(owners, return_index=True)[1]
    if (classes != classes[first][owners]).any() or (samples != samples[first][owners]).any():
        raise ModelError(
            "The scans of one measurement differ in class or in group. Give each its own number."
        )
    if not np.ptp(X, axis=0).any():
        raise ModelError("Every spectrum is the same. Check that the right columns and range were read.")
    return SearchData(group_means(X, owners), classes[first], samples[first], (), seed, X, owners)


def _folds(data: SearchData) -> list[Mask]:
    """The measurements that each fold holds out. A group stays in if its class would be lost without it."""
    numbers = grouped_folds(data.groups, _FOLDS, data.seed, strata=data.y)
    folds: list[Mask] = []
    for fold in range(numbers.max() + 1):
        if np.sum(folds) >= _ENOUGH_JUDGED:
            break
        lost = ~np.isin(data.y, data.y[numbers != fold])
        folds.append((numbers == fold) & ~np.isin(data.groups, data.groups[lost]))
    return [fold for fold in folds if fold.any()]
