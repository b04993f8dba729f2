import pickle

import numpy as np
import pytest
from joblib import parallel_config
from sklearn.covariance import EmpiricalCovariance
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from benchmarks.common import load
from nirfield_models.auto import discriminants
from nirfield_models.auto.candidates import SearchData
from nirfield_models.auto.classifier import AutoClassifier
from nirfield_models.auto.discriminants import shrinkage_ldas
from nirfield_models.errors import ModelError
from nirfield_models.frozen import file
from nirfield_models.frozen.blends import Softmax
from nirfield_models.frozen.panel import Panel


def scans(samples, points=12, apart=3.0, classes=3, seed=0):
    """Triplicates, their classes and their samples. The class means do not depend on the seed."""
    means = np.random.default_rng(9).normal(size=(classes, points)) * apart
    rng, sample = np.random.default_rng(seed), np.arange(samples).repeat(3)
    X = means[sample % classes] + rng.normal(size=(samples, points))[sample]
    return X + rng.normal(0, 0.1, X.shape), sample % classes, sample


def test_shrinkage_lda_equals_scikit_learn():
    class Shrunk(EmpiricalCovariance):
        def fit(self, X):
            super().fit(X).covariance_ += 0.1 * np.trace(self.covariance_) / X.shape[1] * np.eye(X.shape[1])

    X, y, _ = scans(7, points=30, apart=0.2)
    rows = np.arange(len(X))
    ours = shrinkage_ldas(SearchData(X, y, rows, (), 0, X, rows))["shrinkage LDA (0.1)"]
    theirs = LinearDiscriminantAnalysis("lsqr", covariance_estimator=Shrunk()).fit(X, y)
    new = scans(20, points=30, apart=0.2, seed=1)[0]
    np.testing.assert_allclose(Softmax(1.0)(ours(new)), theirs.predict_proba(new), atol=1e-8)


def test_names_the_oil_of_every_mayonnaise(data):
    _, X, columns = load("mayonnaise/nir.csv")
    test, y, samples = columns["set"] == "test", columns["label"], columns["sample"]
    model = AutoClassifier().fit(X[~test], y[~test], samples[~test], samples[~test])
    assert model.score(X[test].reshape(14, 3, -1).mean(axis=1), y[test][::3]) == 1


def test_names_every_drink_though_a_few_lie_far_from_the_rest(data):
    _, X, columns = load("drinks/nirscan.csv")
    y, samples, triplicates = columns["label"], columns["sample"], np.arange(len(X)) // 3
    test = np.char.endswith(samples, "1")
    model = AutoClassifier().fit(X[~test], y[~test], samples[~test], triplicates[~test])
    assert model.score(X[test].reshape(32, 3, -1).mean(axis=1), y[test][::3]) == 1


def test_a_very_fine_axis_is_binned():
    X, y, samples = scans(12, points=20_000, apart=0.3)
    model = AutoClassifier("quick").fit(X, y, samples, samples)
    assert model.score(*scans(30, points=20_000, apart=0.3, seed=1)[:2]) == 1
    assert len(pickle.dumps(model.panel_)) < 1_000_000


@pytest.mark.parametrize("landmarks", [150, 60])
def test_classes_that_no_plane_parts(monkeypatch, landmarks):
    monkeypatch.setattr(discriminants, "MOST_ROWS_IN_FULL", landmarks)
    monkeypatch.setattr(discriminants, "LANDMARKS", landmarks)
    X = np.random.default_rng(0).uniform(-1, 1, (400, 2))
    y = np.where(X.prod(axis=1) > 0, "alike", "opposed")
    assert AutoClassifier("quick").fit(X[:150], y[:150]).score(X[150:], y[150:]) > 0.9


def test_a_mode_that_adds_nothing_is_not_asked_for():
    (good, y, samples), also_good = scans(15), scans(15, seed=1)[0]
    X = np.hstack([np.ones((45, 5)), scans(15, apart=0, seed=2)[0], good, also_good])
    model = AutoClassifier("quick", modes=[5, 12, 12, 12]).fit(X, y, samples, samples)
    assert model.panel_.modes in ([2], [3])
    assert {entry.mode for entry in model.leaderboard_ if entry.chosen} == set(model.panel_.modes)
    assert model.leaderboard_[0].chosen


def test_modes_that_err_apart_vote():
    modes = [scans(900, points=6, apart=0.6, classes=2, seed=seed) for seed in range(3)]
    X, y = np.hstack([mode[0] for mode in modes])[::3], modes[0][1][::3]
    fused = AutoClassifier("quick", modes=[6, 6, 6]).fit(X[:200], y[:200])
    alone = LinearDiscriminantAnalysis().fit(X[:200, :6], y[:200])
    assert fused.panel_.modes == [0, 1, 2]
    assert fused.score(X[200:], y[200:]) > alone.score(X[200:, :6], y[200:]) + 0.04


def test_replicates_do_not_flatter_labels_of_noise():
    X, y, samples = scans(60, apart=0)
    assert AutoClassifier("quick").fit(X, y, samples).leaderboard_[0].score < 0.55


def test_a_measurement_is_judged_by_its_mean():
    rng, measurements = np.random.default_rng(0), np.arange(40).repeat(25)
    X = (measurements % 2)[:, None] + rng.normal(size=(1000, 2))
    assert (
        AutoClassifier("quick").fit(X, measurements % 2, measurements=measurements).leaderboard_[0].score == 1
    )


def test_the_model_does_not_depend_on_the_jobs_and_survives_its_file(tmp_path):
    X, y, samples = scans(15, apart=0.5)
    fits = []
    for jobs in (1, 3):
        with parallel_config(n_jobs=jobs):
            fits.append(AutoClassifier(breaks=(5,)).fit(X, y, samples, samples))
    assert fits[0].leaderboard_ == fits[1].leaderboard_
    assert file.checksum(fits[0].panel_) == file.checksum(fits[1].panel_)
    file.write(fits[0].panel_, tmp_path / "panel", overwrite=False)
    loaded = file.read(tmp_path / "panel", Panel, lambda _: None)
    np.testing.assert_array_equal(loaded.votes({0: X})[:, 0], fits[0].predict(X))


@pytest.mark.parametrize(
    ("samples", "effort"), [(3, "normal"), (4, "normal"), (6, "normal"), (9, "thorough")]
)
@pytest.mark.parametrize("replicates", [1, 3])
def test_tiny_sets_fit(samples, effort, replicates):
    X, y, groups = (values[:: 4 - replicates] for values in scans(samples, points=8))
    model = AutoClassifier(effort).fit(X, y, groups, groups)
    assert model.score(*scans(30, points=8, seed=1)[:2]) > 0.9
    assert np.isnan(model.leaderboard_[0].score) == (samples == 3)


def test_groups_may_hold_several_classes():
    X, y, samples = scans(18)
    assert AutoClassifier().fit(X, y, samples // 6, samples).leaderboard_[0].score == 1


@pytest.mark.parametrize(
    ("given", "message"),
    [({"measurements": np.arange(18) % 3}, "one measurement differ"), ({"groups": [1, 2]}, "18 spectra")],
)
def test_bad_measurements_and_groups_are_named(given, message):
    with pytest.raises(ModelError, match=message):
        AutoClassifier().fit(*scans(6)[:2], **given)
