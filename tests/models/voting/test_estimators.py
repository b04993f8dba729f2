import pickle
from collections import Counter
from itertools import product

import numpy as np
import pytest

from nirfield_models.errors import ModelError
from nirfield_models.progress import reporting
from nirfield_models.voting import fusion
from nirfield_models.voting.estimators import MovingWindowKNN, VotingKNN
from nirfield_models.voting.tables import validation_table
from tests.models.voting.plain import plain_norris


def plain_answers(search, mode, model):
    sets, columns = search.sets, search.modes[mode].mode
    X_cal, X_pred = (
        plain_norris(columns.of(X), *model.norris, columns.breaks)[:, model.start :][:, : model.width]
        for X in (sets.X_cal, sets.X_pred)
    )
    nearest = np.argsort(((X_pred[:, None] - X_cal) ** 2).sum(axis=2))[:, : model.k]
    return np.array([Counter(row).most_common(1)[0][0] for row in sets.y_cal[nearest].tolist()])


def test_the_votes_are_the_best_of_all_27_assignments(fitted):
    search = fitted.search_
    right = [
        [plain_answers(search, i, m) == search.sets.y_pred for m in mode.models]
        for i, mode in enumerate(search.modes)
    ]
    accuracy = {
        modes: np.mean(sum(right[mode][slot + 1] for slot, mode in enumerate(modes)) >= 2)
        for modes in product(range(3), repeat=3)
    }
    best = [max(value for modes, value in accuracy.items() if len(set(modes)) == size) for size in (2, 3)]
    singles = [accuracy[mode, mode, mode] for mode in range(3)]
    assert [vote.score.accuracy for vote in search.compensation_votes] == [*singles, *best]
    assert search.global_vote.score.accuracy == np.mean(sum(mode[0] for mode in right) >= 2)


def test_the_vote_beats_any_one_mode_on_new_samples(fitted, three_modes):
    X, y, _ = three_modes(600, seed=1)
    rows = validation_table(fitted.search_, X, y)
    alone = max(row.validation.accuracy for row in rows if len(row.fusion.modes) == 1)
    assert min(rows[-1].validation.accuracy, fitted.score(X, y)) > alone + 0.02


def test_the_table_gives_the_prediction_set_its_own_scores(fitted):
    sets = fitted.search_.sets
    rows = validation_table(fitted.search_, sets.X_pred, sets.labels[sets.y_pred])
    assert len(rows) == 3 * 6 + 5 + 2
    assert [row.validation for row in rows] == [row.fusion.score for row in rows]


@pytest.mark.parametrize(
    ("columns", "label", "message"), [(41, "a", "every mode"), (42, "z", "no class 'z'")]
)
def test_a_validation_set_must_fit_the_search(fitted, columns, label, message):
    with pytest.raises(ModelError, match=message):
        validation_table(fitted.search_, np.zeros((1, columns)), [label])


def test_shuffled_labels_flatter_the_prediction_set_and_give_chance_on_validation(three_modes):
    X, y, groups = three_modes(1590)
    y = np.random.default_rng(0).permutation(y[::2])[groups]
    model = VotingKNN([14, 14, 14]).fit(X[:180], y[:180], groups[:180])
    assert model.search_.chosen.score.accuracy > 0.5
    assert model.score(X[180:], y[180:]) == pytest.approx(1 / 3, abs=0.04)


def test_replicates_stay_in_one_set(fitted):
    first, second = fitted.prediction_rows_.reshape(-1, 2).T
    assert first.tolist() == second.tolist()
    assert fitted.search_.sets.counts.tolist() == [40, 40, 40]


def test_one_mode_is_asked_for_when_it_does_as_well(three_modes):
    X, y, groups = three_modes(30)
    X[:, 20] += 100 * np.unique(y, return_inverse=True)[1]
    panel = VotingKNN([14, 14, 14], norris=False).fit(X, y, groups).panel_
    assert [(voter.mode, voter.name) for voter in panel.voters] == [(1, "tuned on all classes")]


def test_two_classes_vote_only_the_global_models(three_modes):
    search = VotingKNN([14, 14, 14], norris=False).fit(*three_modes(40, classes=2)).search_
    assert search.compensation_votes == ()
    assert search.global_vote.modes == [0, 1, 2]


def test_an_even_panel_gets_a_global_model(three_modes):
    search = VotingKNN([14, 28], norris=False).fit(*three_modes(40, classes=4)).search_
    for vote in search.compensation_votes:
        assert Counter(model.neglected for _, model in vote.members) == Counter([None, 0, 1, 2, 3])


def test_climbing_ends_between_the_single_modes_and_the_full_search(three_modes, monkeypatch):
    def accuracies():
        search = VotingKNN([14, 14, 14], norris=False).fit(*three_modes(100, classes=5)).search_
        return [vote.score.accuracy for vote in search.compensation_votes]

    full = accuracies()
    monkeypatch.setattr(fusion, "_ASSIGNMENTS_TRIED_IN_FULL", 0)
    climbed = accuracies()
    assert max(full[:3]) < max(climbed) <= max(full)


def test_k_never_exceeds_the_smallest_class(three_modes):
    search = MovingWindowKNN(norris=False).fit(*three_modes(6)).search_
    assert search.chosen.members[0].model.k <= 2


def test_tasks_survive_the_trip_to_a_cluster(three_modes, monkeypatch):
    def far_away(function, items, description):
        return [pickle.loads(pickle.dumps(function))(pickle.loads(pickle.dumps(item))) for item in items]

    here = VotingKNN(step=6).fit(*three_modes(30)).search_.chosen
    for module in ("windows", "filters"):
        monkeypatch.setattr(f"nirfield_models.voting.{module}.parallel_map", far_away)
    assert VotingKNN(step=6).fit(*three_modes(30)).search_.chosen == here


def test_every_stage_reports_progress(three_modes):
    heard = set()
    with reporting(lambda stages: heard.add(stages[-1].description)):
        VotingKNN(step=6).fit(*three_modes(12))
    assert heard == {"Searching modes", "Searching windows", "Searching Norris filters", "Voting"}


@pytest.mark.parametrize(
    ("settings", "groups", "message"),
    [
        ({"modes": [14, 14]}, None, "add up"),
        ({"breaks": [42]}, None, "breaks"),
        ({}, [0, 1], "one sample for each"),
        ({}, [0, 0, 1, 1, 2, 2] * 2, "only one sample"),
    ],
)
def test_bad_input_is_refused(three_modes, settings, groups, message):
    with pytest.raises(ModelError, match=message):
        VotingKNN(**settings).fit(*three_modes(6)[:2], groups)
