from threading import Barrier

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import cpu_count, parallel_config
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.common import load
from nirfield_models.errors import ModelError
from nirfield_models.kernels.knn_windows import count_hits
from nirfield_models.progress import reporting
from nirfield_models.voting import windows
from nirfield_models.voting.sets import Sets
from nirfield_models.voting.windows import search_knn_windows, window_hits
from tests.models.voting.plain import plain_best, plain_search

SPECTRA = {
    "noise": lambda rng, shape: rng.normal(size=shape),
    "smooth": lambda rng, shape: rng.normal(size=shape).cumsum(axis=1),
    "ties": lambda rng, shape: rng.integers(0, 2, shape).astype(float),
    "ties but for rounding": lambda rng, shape: 0.1 * rng.integers(0, 4, shape),
    "duplicates": lambda rng, shape: rng.normal(size=shape)[rng.integers(0, 4, shape[0])],
    "duplicates but for float32's last digits": lambda rng, shape: (
        rng.normal(size=shape)[rng.integers(0, 3, shape[0])] + 1e-6 * rng.normal(size=shape)
    ),
    "huge beside tiny": lambda rng, shape: (
        rng.normal(size=shape) * np.resize([1e-30] * 20 + [1e90], shape[1])
    ),
    "constant": lambda rng, shape: np.ones(shape),
    "1e-5 on 3": lambda rng, shape: 3 + 1e-5 * rng.integers(-3, 4, shape),
    "1e-5 beside a spike": lambda rng, shape: (
        3 + rng.normal(size=shape) * np.resize([1e-5] * 8 + [1e4], shape[1])
    ),
    "tight clusters far apart": lambda rng, shape: (
        rng.integers(0, 3, (shape[0], 1)) * rng.normal(size=shape[1]) + 1e-7 * rng.normal(size=shape)
    ),
    "offsets": lambda rng, shape: rng.normal(size=(shape[0], 1)) + 0.02 * rng.normal(size=shape),
    "underflow": lambda rng, shape: 1e-161 * rng.normal(size=shape),
}


def generated(kind, points, classes=3, seed=0, rows=(21, 9)):
    rng = np.random.default_rng(seed)
    X = SPECTRA[kind](rng, (sum(rows), points))
    y_cal = rng.permutation(np.arange(rows[0]) % classes)
    return X[: rows[0]], y_cal, X[rows[0] :], rng.integers(0, classes, rows[1])


def assert_equals_plain_search(arrays, max_k=5, step=1):
    sets = Sets.of(*arrays)
    points, k_limit = sets.X_cal.shape[1], min(max_k, np.bincount(sets.y_cal).min())
    table = plain_search(*arrays, k_limit, step)
    found = {
        (start, width, k + 1): tuple(hits[:, k, window])
        for starts, widths, hits in window_hits(sets, np.append(np.arange(0, points, step), points), k_limit)
        for window, (start, width) in enumerate(zip(starts, widths, strict=True))
        for k in range(k_limit)
    }
    assert found == table
    search = search_knn_windows(*arrays, max_k=max_k, step=step)
    for model in (search.best, *search.compensation):
        key = plain_best(table, sets.counts.tolist(), model.neglected)
        assert ((model.start, model.width, model.k), model.score.hits) == (key, table[key])


@pytest.mark.parametrize("kind", SPECTRA)
def test_every_count_equals_a_plain_search(kind):
    assert_equals_plain_search(generated(kind, points=52, rows=(75, 5)))


@given(
    kind=st.sampled_from(list(SPECTRA)),
    points=st.integers(2, 35),
    classes=st.integers(1, 7),
    max_k=st.integers(1, 5),
    step=st.integers(1, 3),
    seed=st.integers(0, 1000),
)
def test_any_shape_equals_a_plain_search(kind, points, classes, max_k, step, seed):
    assert_equals_plain_search(generated(kind, points, classes, seed), max_k, step)


def test_more_queries_than_a_byte_can_count():
    assert_equals_plain_search(generated("noise", 3, classes=1, rows=(5, 600)))


def test_the_largest_k_equals_a_plain_search():
    assert_equals_plain_search(generated("ties", 20, rows=(65, 9)), max_k=windows.LARGEST_K)


@pytest.mark.parametrize(("name", "step"), [("mayonnaise/nir.csv", 19), ("plastics/led.csv", 1)])
@pytest.mark.usefixtures("data")
def test_real_spectra_equal_a_plain_search(name, step):
    _, X, columns = load(name)
    y = columns["label"]
    assert_equals_plain_search((X[::2], y[::2], X[1::6], y[1::6]), step=step)


def test_small_tasks_on_one_thread_change_nothing(monkeypatch):
    monkeypatch.setattr(windows, "_WORK_PER_TASK", 100)
    monkeypatch.setattr(windows, "_COUNTS_PER_BATCH", 100)
    with parallel_config(n_jobs=1):
        assert_equals_plain_search(generated("smooth", 35))


def test_the_map_agrees_with_scikit_learn():
    X_cal, y_cal, X_pred, y_pred = generated("noise", 12, rows=(30, 40))
    search = search_knn_windows(X_cal, y_cal, X_pred, y_pred, max_k=1)
    assert np.isfinite(search.accuracies).sum() == 11 * 12 // 2
    for i, j in np.argwhere(np.isfinite(search.accuracies)):
        window = slice(search.starts[i], search.starts[i] + search.widths[j])
        peer = KNeighborsClassifier(1).fit(X_cal[:, window], y_cal)
        assert search.accuracies[i, j] == peer.score(X_pred[:, window], y_pred)


def test_a_class_that_the_calibration_lacks_is_missed():
    best = search_knn_windows([[0, 0], [5, 5]], ["a", "c"], [[0, 1], [5, 4]], ["a", "b"]).best
    assert (best.accuracy, best.score.hits, best.score.counts) == (0.5, (1, 0, 0), (1, 1, 0))


@pytest.mark.parametrize("config", [{}, {"n_jobs": 2}])
def test_tasks_run_side_by_side(monkeypatch, config):
    def meeting(*arguments):
        both.wait(timeout=30)
        return count_hits(*arguments)

    both = Barrier(min(2, config.get("n_jobs", cpu_count())))
    monkeypatch.setattr(windows, "count_hits", meeting)
    with parallel_config(**config):
        assert search_knn_windows(np.eye(2), [0, 1], np.eye(2), [0, 1]).best.accuracy == 1


def test_a_listener_stops_the_search():
    def stop(stages):
        raise KeyboardInterrupt

    with reporting(stop), pytest.raises(KeyboardInterrupt):
        search_knn_windows(*generated("noise", 8))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X_cal": [[0, np.nan], [1, 1]]}, "NaN"),
        ({"X_pred": [[0, 1e200]]}, "beyond"),
        ({"X_pred": [[0, 1, 2]]}, "one axis"),
        ({"X_pred": [0, 1]}, "one spectrum a row"),
        ({"X_pred": np.empty((0, 2)), "y_pred": []}, "one spectrum a row"),
        ({"X_cal": [[0, 1], [1]]}, "real numbers"),
        ({"X_pred": [[1j, 0]]}, "real numbers"),
        ({"X_cal": [[0], [1]], "X_pred": [[0]]}, "at least two"),
        ({"y_cal": [0]}, "one label a spectrum"),
        ({"y_cal": [0, np.nan]}, "label is NaN"),
        ({"y_cal": [0, None]}, "mixed types"),
        ({"y_pred": ["0"]}, "same way"),
        ({"max_k": 0}, "max_k"),
        ({"max_k": 2.5}, "max_k"),
        ({"step": 0}, "step"),
    ],
)
def test_bad_input_is_refused(change, message):
    good = {"X_cal": [[0, 0], [1, 1]], "y_cal": [0, 1], "X_pred": [[0, 1]], "y_pred": [0]}
    with pytest.raises(ModelError, match=message):
        search_knn_windows(**good | change)
