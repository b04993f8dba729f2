"""MW-kNN and voting kNN as scikit-learn classifiers."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from nirfield_models.arrays import Indices, Mask
from nirfield_models.base import StepClassifier
from nirfield_models.errors import ModelError
from nirfield_models.frozen.panel import tally
from nirfield_models.splits import group_indices
from nirfield_models.voting.modes import Mode
from nirfield_models.voting.search import VotingSearch, search_votes
from nirfield_models.voting.sets import Sets, prediction_rows


class MovingWindowKNN(StepClassifier):
    """kNN on the best window of the best mode, after that window's best Norris filter if `norris`.

    `modes` are the widths of the modes, which stand side by side in X. `breaks` are the columns of X at
    which a new contiguous stretch begins. A `step` above 1 thins the grids of windows and of filters.

    `fit` searches on two halves of the groups (`prediction_rows_` marks the second, unless
    `prediction_set` gives it) and keeps its findings in `search_`. The result, `panel_`, has all rows for
    neighbours.
    """

    _votes: ClassVar[bool] = False

    def __init__(
        self,
        modes: Sequence[int] | None = None,
        breaks: Sequence[int] = (),
        max_k: int = 5,
        step: int = 1,
        norris: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.modes = modes
        self.breaks = breaks
        self.max_k = max_k
        self.step = step
        self.norris = norris
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, prediction_set: Mask | None = None
    ) -> Self:
        X, classes = self._labelled(X, y)
        if groups is not None and np.shape(groups) != classes.shape:
            raise ModelError(f"groups must name one sample for each of the {len(X)} spectra.")
        modes = Mode.side_by_side([X.shape[1]] if self.modes is None else self.modes, self.breaks, X.shape[1])
        seed = int(np.random.default_rng(self.random_state).integers(2**32))
        if prediction_set is None:
            prediction_set = prediction_rows(classes, group_indices(groups, len(X)), seed)
        rows = self.prediction_rows_ = np.asarray(prediction_set, bool)
        labels = self.classes_[classes]
        sets = Sets.of(X[~rows], labels[~rows], X[rows], labels[rows])
        self.search_ = search_votes(
            sets, modes, max_k=self.max_k, step=self.step, norris=self.norris, vote=self._votes
        )
        self.panel_ = self.search_.freeze(self.search_.chosen, X, classes)
        return self

    @property
    def study_(self) -> VotingSearch:
        """Another name for `search_`."""
        return self.search_

    def _apply(self, X: ArrayLike) -> Indices:
        check_is_fitted(self)
        X = self._spectra(X, reset=False)
        return tally(
            self.panel_.votes({i: search.mode.of(X) for i, search in enumerate(self.search_.modes)})
        )[0]


class VotingKNN(MovingWindowKNN):
    """The best vote of compensation or global models across modes, unless one global model does as well.

    The parameters are those of `MovingWindowKNN`. `predict` always names a class, the commonest vote;
    `tally` of `panel_.votes` also says whether it had a majority.
    """

    _votes = True
