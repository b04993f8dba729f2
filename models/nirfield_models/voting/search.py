"""The paper's procedure from end to end, and its results on the prediction set as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass

from nirfield_models.arrays import Floats, Indices
from nirfield_models.frozen.neighbours import NearestNeighbours
from nirfield_models.frozen.panel import Panel, Voter
from nirfield_models.progress import track
from nirfield_models.voting.filters import FilterSearch, search_filters
from nirfield_models.voting.fusion import Election, Fusion, Member, best_fusion
from nirfield_models.voting.modes import Mode
from nirfield_models.voting.scores import Score, best_row
from nirfield_models.voting.sets import Sets
from nirfield_models.voting.submodel import SubModel
from nirfield_models.voting.windows import WindowSearch, search_windows


@dataclass(frozen=True)
class ModeSearch:
    """One mode's results: the paper's table 1 (`plain`), 2 and 3 (`windows`), and 4 and 5 (`filters`).

    `models` are those that may vote, filtered if filters were searched. The global model comes first.
    """

    mode: Mode
    plain: SubModel
    windows: WindowSearch
    filters: tuple[FilterSearch, ...]
    models: tuple[SubModel, ...]


@dataclass(frozen=True)
class VotingSearch:
    """`compensation_votes` and `global_vote` are the paper's tables 6 and 7.

    Every score is on the prediction set, which chose the models, so it is no estimate of accuracy.
    """

    sets: Sets
    modes: tuple[ModeSearch, ...]
    compensation_votes: tuple[Fusion, ...]
    global_vote: Fusion | None

    @property
    def chosen(self) -> Fusion:
        singles = [Fusion.alone(Member(index, mode.models[0])) for index, mode in enumerate(self.modes)]
        return best_fusion([*singles, *self.compensation_votes, *filter(None, [self.global_vote])])

    def name(self, model: SubModel) -> str:
        return "all classes" if model.neglected is None else f"all but {self.sets.labels[model.neglected]}"

    def freeze(self, fusion: Fusion, X: Floats, classes: Indices) -> Panel:
        """The panel whose neighbours are the rows of `X`, which holds all modes."""
        voters = []
        for index, model in fusion.members:
            mode = self.modes[index].mode
            voters.append(
                Voter(f"tuned on {self.name(model)}", index, model.freeze(mode.of(X), classes, mode.breaks))
            )
        return Panel(tuple(voters))


def search_votes(
    sets: Sets,
    modes: Sequence[Mode],
    *,
    max_k: int = 5,
    step: int = 1,
    norris: bool = True,
    vote: bool = True,
) -> VotingSearch:
    # With two classes a compensation model has one class to get right, and does so by always naming it.
    compensate = vote and len(sets.labels) > 2
    by_mode = tuple(
        _search_mode(sets.columns(mode.start, mode.stop), mode, max_k, step, norris, compensate)
        for mode in track(modes, len(modes), "Searching modes")
    )
    answers = {
        Member(index, model): model.freeze(mode.of(sets.X_cal), sets.y_cal, mode.breaks)(mode.of(sets.X_pred))
        for index, mode in enumerate(modes)
        for model in by_mode[index].models
    }
    election = Election(answers, sets)
    return VotingSearch(
        sets,
        by_mode,
        election.compensation_votes() if compensate else (),
        election.global_vote() if vote and len(modes) > 1 else None,
    )


def _search_mode(sets: Sets, mode: Mode, max_k: int, step: int, norris: bool, compensate: bool) -> ModeSearch:
    windows = search_windows(sets, max_k, step)
    models = (windows.best, *windows.compensation) if compensate else (windows.best,)
    filters = search_filters(sets, models, mode.breaks, max_k, step) if norris else ()
    neighbours = NearestNeighbours(sets.X_cal, sets.y_cal, sets.limit_k(max_k)).neighbours(sets.X_pred)
    hits = sets.hits_by_k(neighbours[None])[0]
    row = best_row(hits, sets.counts)
    plain = SubModel(0, mode.stop - mode.start, row + 1, Score.of(hits[row], sets.counts))
    return ModeSearch(mode, plain, windows, filters, tuple(search.best for search in filters) or models)
