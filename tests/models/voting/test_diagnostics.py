import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from nirfield_models.errors import ModelError
from nirfield_models.voting.diagnostics import filter_map, mwcc, mwcc_spectra, shortest_distances, window_map
from tests.models.voting.plain import plain_norris


def test_mwcc_is_a_correlation_even_of_small_differences_on_a_high_absorbance():
    a, b = 3 + 1e-5 * np.random.default_rng(0).normal(size=(2, 20))
    expected = [np.corrcoef(a[i : i + 5], b[i : i + 5])[0, 1] for i in range(16)]
    assert mwcc(a[None], b, 5)[0] == pytest.approx([np.nan] * 2 + expected + [np.nan] * 2, nan_ok=True)


@pytest.mark.parametrize("spectrum", [np.full(9, 0.1), np.arange(2.0)])
def test_a_flat_or_short_spectrum_has_no_correlation(spectrum):
    assert np.isnan(mwcc(spectrum[None], np.arange(len(spectrum)), 3)).all()


def test_mwcc_spectra_of_two_classes(fitted, three_modes):
    X, y, _ = three_modes(120)

    def mean_correlation(rows, of):
        return np.mean([np.corrcoef(x, X[y == of, 2:7].mean(axis=0))[0, 1] for x in X[y == rows, 2:7]])

    spectra = mwcc_spectra(fitted.search_, 0, 0, 2, points=5)
    between = (mean_correlation("a", "c") + mean_correlation("c", "a")) / 2
    assert spectra.between[4] == pytest.approx(between)
    assert spectra.differences[:, 4] == pytest.approx([mean_correlation(c, c) - between for c in "ac"])
    assert np.flatnonzero(np.isfinite(spectra.between)).tolist() == [2, 3, 4, 5, 6, 7]  # The break is at 10.


def test_shortest_distances_agree_with_scikit_learn(fitted):
    search, sets = fitted.search_, fitted.search_.sets
    for member in search.chosen.members:
        mode, model = search.modes[member.mode].mode, member.model
        X_cal, X_pred = (
            plain_norris(mode.of(X), *model.norris, mode.breaks)[:, model.start :][:, : model.width]
            for X in (sets.X_cal, sets.X_pred)
        )
        distances, nearest = NearestNeighbors(n_neighbors=model.k).fit(X_cal).kneighbors(X_pred)
        found = shortest_distances(search, member)
        assert found.distances == pytest.approx(distances)
        assert (found.same_class == (sets.y_cal[nearest] == found.truth[:, None])).all()
        assert found.recognised.mean() == model.accuracy


def test_the_maps_peak_at_the_global_model(fitted):
    member = fitted.search_.global_vote.members[0]
    window, norris = fitted.search_.modes[member.mode].windows.best, member.model.norris
    for found, row, column, accuracy in [
        (window_map(fitted.search_, member.mode), window.start, window.width, window.accuracy),
        (
            filter_map(fitted.search_, member, norris.order),
            norris.smoothing,
            norris.gap,
            member.model.accuracy,
        ),
    ]:
        at_model = found.accuracies[found.rows == row, found.columns == column].item()
        assert at_model == np.nanmax(found.accuracies) == accuracy


def test_what_was_not_searched_is_refused(fitted):
    search = fitted.search_
    with pytest.raises(ModelError, match="order 3"):
        filter_map(search, search.chosen.members[0], 3)
    with pytest.raises(ModelError, match="no pair"):
        mwcc_spectra(search, 0, 0, 3)
    with pytest.raises(ModelError, match="odd"):
        mwcc_spectra(search, 0, 0, 1, points=4)
