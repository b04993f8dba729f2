import numpy as np
import pytest

from nirfield_models.errors import ModelError
from nirfield_models.kernels.knn_filters import recognised
from nirfield_models.kernels.tiles import CalibrationSet
from nirfield_models.preprocessing.norris import Norris, NorrisFilter
from nirfield_models.voting.filters import norris_filters, search_filters
from nirfield_models.voting.scores import Score
from nirfield_models.voting.sets import Sets
from nirfield_models.voting.submodel import SubModel
from tests.models.voting.plain import plain_hits, plain_norris
from tests.models.voting.test_windows import SPECTRA, generated


@pytest.mark.parametrize("settings", [(0, 1, 1), (0, 7, 1), (1, 1, 1), (1, 5, 3), (2, 9, 4), (2, 49, 30)])
def test_each_stretch_is_filtered_alone_as_a_plain_loop_would(settings):
    X = np.random.default_rng(0).normal(size=(3, 60))
    filtered = NorrisFilter(*settings, breaks=[1, 20]).fit_transform(X)
    assert filtered == pytest.approx(plain_norris(X, *settings, breaks=[1, 20]), abs=1e-12)


def test_derivatives_of_a_parabola():
    x = np.arange(50.0)
    assert NorrisFilter(1, 5, 3).fit_transform([x**2])[0, 5:-5] == pytest.approx(2 * x[5:-5])
    assert NorrisFilter(2, 5, 3).fit_transform([x**2])[0, 8:-8] == pytest.approx(2)


@pytest.mark.parametrize(
    "change", [{"order": 3}, {"smoothing": 4}, {"gap": 0}, {"gap": 1.5}, {"breaks": [9]}]
)
def test_bad_settings_are_refused(change):
    with pytest.raises(ModelError, match=next(iter(change))):
        NorrisFilter(**change).fit(np.ones((2, 9)))


def test_the_grid_is_the_papers():
    assert len(set(norris_filters(305))) == 1525
    assert norris_filters(305)[0] == Norris()


def test_the_search_equals_filtering_whole_spectra_one_filter_at_a_time():
    X, y = np.random.default_rng(1).normal(size=(42, 400)).cumsum(axis=1), np.arange(42) % 3
    sets, breaks = Sets.of(X[:21], y[:21], X[21:], y[21:]), [40, 200, 335]
    models = [SubModel(start, 12, 1, Score((), ()), goal) for start, goal in [(3, None), (330, 1), (388, 0)]]
    searches = search_filters(sets, models, breaks, max_k=3, step=12)
    spectra = [plain_norris(X, *norris, breaks) for norris in searches[0].filters]
    for model, search in zip(models, searches, strict=True):
        windows = [filtered[:, model.start :][:, :12] for filtered in spectra]
        hits = np.array([plain_hits(window[:21], y[:21], window[21:], y[21:], 3) for window in windows])
        assert search.accuracies.tolist() == (hits.sum(axis=2).max(axis=1) / 21).tolist()
        chosen = hits[search.filters.index(search.best.norris), search.best.k - 1]
        priority = np.arange(3) != model.neglected
        assert search.best.score.hits == tuple(chosen)
        assert chosen @ priority == (hits @ priority).max()


@pytest.mark.parametrize("kind", SPECTRA)
@pytest.mark.parametrize(("classes", "rows", "max_k"), [(3, (48, 35), 5), (2, (3, 16), 1)])
def test_every_count_after_a_difference_equals_a_plain_search(kind, classes, rows, max_k):
    sets, breaks = Sets.of(*generated(kind, 45, classes, rows=rows)), [1, 25]
    windows, differences = [(0, 2), (4, 30), (6, 12), (6, 45), (10, 14)], [(0, 1), (1, 1), (1, 30), (2, 3)]
    cal = CalibrationSet.of(sets.X_cal, sets.y_cal, sets.X_pred, max_k)
    right = recognised(cal, sets.X_pred, sets.y_pred, np.array(windows), breaks, np.array(differences))
    found = sets.hits(right[:, :, :max_k])
    for (order, gap), by_window in zip(differences, found, strict=True):
        X_cal, X_pred = (plain_norris(X, order, 1, gap, breaks) for X in (sets.X_cal, sets.X_pred))
        for (a, b), hits in zip(windows, by_window, strict=True):
            expected = plain_hits(X_cal[:, a:b], sets.y_cal, X_pred[:, a:b], sets.y_pred, max_k)
            assert hits.tolist() == expected.tolist()
