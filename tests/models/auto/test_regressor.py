import pickle

import numpy as np
import pytest
from joblib import parallel_config

from benchmarks.common import load
from nirfield_models.auto import regressor
from nirfield_models.auto.regressor import AutoRegressor
from nirfield_models.designs import kennard_stone
from nirfield_models.errors import ModelError
from nirfield_models.fitting.metrics import rmse
from nirfield_models.frozen import file
from nirfield_models.frozen.steps import Step
from nirfield_models.progress import reporting
from nirfield_models.regression.pls import PLS


def mixtures(rows, points=40, seed=0):
    """Three overlapping bands on a drifting baseline. The target is the first one's amount."""
    rng = np.random.default_rng(seed)
    bands = np.exp(-(((np.linspace(0, 1, points) - [[0.3], [0.4], [0.7]]) / 0.15) ** 2))
    amounts = rng.uniform(size=(rows, 3))
    return amounts @ bands + rng.normal(0, 0.1, (rows, 1)) + rng.normal(0, 0.003, (rows, points)), amounts[
        :, 0
    ]


def test_corn_oil_has_half_the_published_error(data):
    _, X, columns = load("corn/m5.csv")
    y, test = columns["oil"].astype(float), kennard_stone(X)
    assert rmse(AutoRegressor().fit(X[~test], y[~test]).predict(X[test]) - y[test]) < 0.019


def test_a_curved_response_beats_pls():
    X, amount = mixtures(120)
    y = np.exp(3 * amount)
    ours, plain = (
        rmse(m.fit(X[:60], y[:60]).predict(X[60:]) - y[60:]) for m in (AutoRegressor("quick"), PLS())
    )
    assert ours < plain / 3


def test_a_straight_response_stays_straight_past_the_calibration():
    X, y = mixtures(100)
    inside = y < 0.6
    assert rmse(AutoRegressor("quick").fit(X[inside], y[inside]).predict(X[~inside]) - y[~inside]) < 0.02


def test_replicates_do_not_flatter_a_target_of_noise():
    rng = np.random.default_rng(0)
    groups = np.arange(30).repeat(3)
    X, y = rng.normal(size=(30, 50))[groups] + rng.normal(0, 0.01, (90, 50)), rng.normal(size=30)[groups]
    assert AutoRegressor().fit(X, y, groups).leaderboard_[0].score > 0.8 * y.std()


def test_the_model_does_not_depend_on_the_jobs_and_survives_its_file(tmp_path):
    X, y = mixtures(14)
    fits = []
    for jobs in (1, 3):
        with parallel_config(n_jobs=jobs):
            fits.append(AutoRegressor(breaks=(15,)).fit(X, y**2))
    assert fits[0].leaderboard_ == fits[1].leaderboard_
    assert file.checksum(fits[0].step_) == file.checksum(fits[1].step_)
    file.write(fits[0].step_, tmp_path / "step", overwrite=False)
    np.testing.assert_allclose(file.read(tmp_path / "step", Step, lambda _: None)(X), fits[0].predict(X))


def test_thorough_lists_every_published_method_and_shows_their_progress():
    X, y = mixtures(8, 12)
    heard = set()
    with reporting(lambda stages: heard.add(tuple(stage.description for stage in stages))):
        board = AutoRegressor("thorough").fit(X, y).leaderboard_
    windows = {entry.name: entry.windows for entry in board}
    assert {"raw, OPWC-PLS", "raw, MC-UVE-PLS", "raw, MC-UVE-SPA", "raw, MC-UVE-SPA-MW"} < windows.keys()
    assert len(windows["raw, MW-PLS"]) == 1
    assert len(windows) == len(board)
    assert [entry.score for entry in board] == sorted(entry.score for entry in board)
    assert any(len(stages) > 1 and "published" in stages[0] for stages in heard)


def test_tasks_pickle_for_a_cluster(monkeypatch):
    def shipped(function, items, _):
        return [pickle.loads(pickle.dumps(function))(pickle.loads(pickle.dumps(item))) for item in items]

    X, y = mixtures(8, 12)
    local = AutoRegressor().fit(X, y).predict(X)
    monkeypatch.setattr("nirfield_models.auto.regressor.parallel_map", shipped)
    np.testing.assert_allclose(AutoRegressor().fit(X, y).predict(X), local)


@pytest.mark.parametrize(("rows", "points"), [(3, 40), (6, 8), (7, 2), (6, 1)])
def test_tiny_sets_find_a_clear_signal(rows, points):
    rng = np.random.default_rng(0)
    y = np.append(np.linspace(0, 1, rows), rng.uniform(size=20))
    X = np.outer(y, rng.uniform(1, 2, points)) + rng.normal(0, 0.003, (len(y), points))
    assert rmse(AutoRegressor().fit(X[:rows], y[:rows]).predict(X[rows:]) - y[rows:]) < 0.1 * y.std()


def test_constant_columns_are_ignored():
    X, _ = mixtures(60)
    X[:, :25], y = 2, X[:, 30]
    assert rmse(AutoRegressor().fit(X[:12], y[:12]).predict(X[12:]) - y[12:]) < 0.05 * y.std()


def test_a_single_sample_that_differs_does_not_spoil_the_rest():
    X, _ = mixtures(60)
    assert np.abs(np.median(AutoRegressor().fit(X[:12], np.eye(12)[0]).predict(X[12:]))) < 1 / 12


def test_a_labs_own_preprocessing_gets_none_added():
    names = [entry.name for entry in AutoRegressor(preprocess=False).fit(*mixtures(20)).leaderboard_]
    assert {name.split(",")[0] for name in names if "average" not in name} == {"raw"}


def test_a_noisy_end_of_the_axis_is_ignored():
    X, y = mixtures(80, 200)
    X[:, 180:] += np.random.default_rng(1).normal(0, 20, (80, 20))
    assert rmse(AutoRegressor().fit(X[:20], y[:20]).predict(X[20:]) - y[20:]) < 0.1 * y.std()


def test_many_rows_meet_only_a_shortlist(monkeypatch):
    monkeypatch.setattr(regressor, "_MANY_ROWS", 60)
    X, y = mixtures(150)
    model = AutoRegressor().fit(X[:100], y[:100])
    assert len([entry for entry in model.leaderboard_ if "Gaussian" in entry.name]) == 2
    assert rmse(model.predict(X[100:]) - y[100:]) < 0.02 * y.std()


def test_a_very_fine_axis_is_binned():
    X, y = mixtures(60, 30_000)
    model = AutoRegressor("quick").fit(X[:20], y[:20])
    assert rmse(model.predict(X[20:]) - y[20:]) < 0.01 * y.std()
    assert len(pickle.dumps(model.step_)) < 2_000_000


def test_two_wavelengths_are_found_where_they_are_the_lab_value(data):
    _, X, columns = load("corn/m5.csv")
    y = columns["moisture"].astype(float)
    model = AutoRegressor().fit(X[::2], y[::2])
    assert "OPWC" in model.leaderboard_[0].name
    assert rmse(model.predict(X[1::2]) - y[1::2]) < 0.001


def test_the_units_of_spectra_and_target_do_not_matter():
    X, y = mixtures(20)
    plain = AutoRegressor("quick").fit(X, y).predict(X)
    scaled = AutoRegressor("quick").fit(X * 6e4, y * 1e-6 + 1).predict(X * 6e4)
    np.testing.assert_allclose((scaled - 1) * 1e6, plain, atol=1e-4)


@pytest.mark.parametrize(("choice", "message"), [({"effort": "hard"}, "quick"), ({"breaks": [99]}, "breaks")])
def test_bad_choices_are_named(choice, message):
    with pytest.raises(ModelError, match=message):
        AutoRegressor(**choice).fit(*mixtures(9))
