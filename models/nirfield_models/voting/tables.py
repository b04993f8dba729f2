"""The paper's tables: each stage of the search, scored again on spectra that took no part in it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from nirfield_models.errors import ModelError
from nirfield_models.frozen.panel import tally
from nirfield_models.voting.fusion import Fusion, Member
from nirfield_models.voting.scores import Score
from nirfield_models.voting.search import VotingSearch
from nirfield_models.voting.sets import checked


@dataclass(frozen=True)
class TableRow:
    """`fusion.score` is on the prediction set, which chose it. Only `validation` estimates its accuracy."""

    stage: str
    fusion: Fusion
    validation: Score


def validation_table(search: VotingSearch, X: ArrayLike, y: ArrayLike) -> list[TableRow]:
    """`X` holds all modes, for samples of neither set. The neighbours are the calibration spectra."""
    known = search.sets
    X, y = checked(X, y, "validation")
    if X.shape[1] != known.X_cal.shape[1]:
        raise ModelError(f"The search had {known.X_cal.shape[1]} columns, not {X.shape[1]}. Give every mode.")
    if strangers := set(y.tolist()) - set(known.labels.tolist()):
        raise ModelError(f"The search had no class {strangers.pop()!r}. Validate on the classes that it had.")
    sets = replace(known, X_pred=X, y_pred=np.searchsorted(known.labels, y))
    spectra = {index: each.mode.of(sets.X_pred) for index, each in enumerate(search.modes)}
    rows = []
    for stage, fusion in stages(search):
        winners, majority = tally(search.freeze(fusion, sets.X_cal, sets.y_cal).votes(spectra))
        rows.append(
            TableRow(stage, fusion, Score.of(sets.hits(majority & (winners == sets.y_pred)), sets.counts))
        )
    return rows


def stages(search: VotingSearch) -> Iterator[tuple[str, Fusion]]:
    """Each model that the search led through, and last the chosen one again."""
    for index, mode in enumerate(search.modes):
        yield "kNN", Fusion.alone(Member(index, mode.plain))
        yield "MW-kNN", Fusion.alone(Member(index, mode.windows.best))
        if mode.filters:
            yield "MW-kNN with Norris", Fusion.alone(Member(index, mode.models[0]))
        for model in mode.models[1:]:
            yield search.name(model), Fusion.alone(Member(index, model))
    for fusion in search.compensation_votes:
        yield "compensation vote", fusion
    if search.global_vote:
        yield "global vote", search.global_vote
    yield "chosen", search.chosen
