"""The water paper's moving-window kNN and its votes, as contenders."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from nirfield_models.arrays import Mask
from nirfield_models.auto.candidates import SearchData, in_row_order
from nirfield_models.auto.contest import Contender
from nirfield_models.frozen.panel import tally
from nirfield_models.progress import track
from nirfield_models.voting.estimators import VotingKNN
from nirfield_models.voting.modes import Mode

#: A fold takes one sample of a class, and the search halves the rest.
_FEWEST_IN_A_CLASS = 3


def window_contenders(data: SearchData, modes: Sequence[Mode], folds: list[Mask]) -> list[Contender]:
    """The whole search is run again in each fold. It is left out where a class is too small for that."""
    smallest = np.bincount(np.unique(np.column_stack([data.y, data.groups]), axis=0)[:, 0]).min()
    if smallest < _FEWEST_IN_A_CLASS:
        return []
    widths = [mode.stop - mode.start for mode in modes]
    search = partial(
        VotingKNN,
        modes=widths,
        breaks=[mode.start + column for mode in modes for column in mode.breaks],
        random_state=data.seed,
    )
    answers = []
    for fold in track(folds, len(folds), "Searching windows"):
        rest = data.only(~fold)
        panel = search().fit(rest.X, rest.y, rest.groups).panel_
        named, majority = tally(panel.votes({i: mode.of(data.X[fold]) for i, mode in enumerate(modes)}))
        answers.append(np.where(majority, named, -1))
    final = search().fit(data.X, data.y, data.groups)
    members = final.search_.chosen.members
    spans = sorted({(model.start, model.start + model.width) for _, model in members})
    return [
        Contender(
            "voting kNN" if members[1:] else "MW-kNN",
            final.panel_.voters,
            in_row_order(answers, folds)[:, None],
            data.y[np.any(folds, axis=0)],
            windows=tuple(spans) if len(final.panel_.modes) == 1 else (),
        )
    ]
