"""The papers' own figures. To add one, write a function and give it a line in `_FIGURES`."""

from collections.abc import Callable, Iterator
from typing import Any

from sklearn.pipeline import Pipeline

from nirfield.modelling.train import TrainedHead
from nirfield.reports.methods import discriminant, selection, voting
from nirfield.reports.page import Chart, Section
from nirfield.wording.models import Table, leaderboard_table
from nirfield_models.discriminant.finlda import FiNLDA
from nirfield_models.discriminant.scatter import Discriminant
from nirfield_models.progress import track
from nirfield_models.regression.pls import PLS
from nirfield_models.selection.mc_uve import MCUVE
from nirfield_models.selection.mw_pls import MWPLS
from nirfield_models.selection.opwc import OPWC
from nirfield_models.selection.spa import SPA
from nirfield_models.selection.widen import Widen
from nirfield_models.voting.estimators import MovingWindowKNN

#: Takes the fitted estimators of one type by their mode's number (0 for one over all modes side by side).
Draw = Callable[[TrainedHead, dict[int, Any]], Chart | Table | None]

_FIGURES: tuple[tuple[type, Draw], ...] = (
    (Discriminant, discriminant.scores),
    (FiNLDA, discriminant.memberships),
    (MovingWindowKNN, voting.comparison),
    (MovingWindowKNN, voting.voters),
    (MovingWindowKNN, voting.window_maps),
    (MovingWindowKNN, voting.filter_maps),
    (MovingWindowKNN, voting.mwcc),
    (MovingWindowKNN, voting.k_shortest_distances),
    (MCUVE, selection.stability),
    (MCUVE, selection.mc_uve_curve),
    (SPA, selection.spa_curve),
    (Widen, selection.widenings),
    (OPWC, selection.partners),
    (MWPLS, selection.window_map),
    (PLS, selection.factors_curve),
)


def method_section(trained: TrainedHead) -> Section:
    stages = [(mode, stage) for mode, each in enumerate(trained.fit.estimators) for stage in _stages(each)]
    wanted = [
        (draw, found)
        for kind, draw in _FIGURES
        if (found := {mode: stage for mode, stage in stages if isinstance(stage, kind)})
    ]
    parts = [draw(trained, found) for draw, found in track(wanted, len(wanted), "Drawing the report")]
    return Section(
        "How the model was chosen",
        "These figures come from the data that chose the model, so they are optimistic. "
        "Only held-out samples show how the model will do on new ones.",
        charts=[part for part in parts if isinstance(part, Chart)],
        tables=[leaderboard_table(trained.head), *(part for part in parts if isinstance(part, Table))],
        chose_the_model=True,
    )


def _stages(estimator: object) -> Iterator[object]:
    yield estimator
    if isinstance(estimator, Widen):
        yield from _stages(estimator.selector_)
    if isinstance(estimator, Pipeline):
        for _, step in estimator.steps:
            yield from _stages(step)
