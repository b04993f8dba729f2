import numpy as np
import pytest
from scipy import stats

from nirfield_models import ModelError, OneClass
from nirfield_models.fitting.adulterants.least_squares import least_squares
from nirfield_models.fitting.adulterants.limits import from_spiked
from nirfield_models.fitting.challenge import challenge
from nirfield_models.frozen.adulterants import BASES


@pytest.mark.parametrize("points", [8, 60])
def test_held_out_levels_equal_those_of_a_refit(points):
    rng = np.random.default_rng(0)
    X, pure, groups = rng.normal(size=(24, points)), rng.normal(3, 1, (2, points)), rng.integers(7, size=24)
    penalty = 0.01 * ((X - X.mean(axis=0)) ** 2).sum() / points

    def refit(kept):
        centre = X[kept].mean(axis=0)
        scatter = (X[kept] - centre).T @ (X[kept] - centre) + penalty * np.eye(points)
        weights = np.linalg.solve(scatter, (pure - centre).T).T
        return weights / np.vecdot(weights, pure - centre)[:, None], centre

    weights, held_out = least_squares(X, groups, pure - X.mean(axis=0), 1, 0.01)
    np.testing.assert_allclose(weights, refit(groups >= 0)[0], atol=1e-10)
    for group in np.unique(groups):
        own, centre = refit(groups != group)
        np.testing.assert_allclose(
            held_out[groups == group], (X[groups == group] - centre) @ own.T, atol=1e-9
        )


@pytest.mark.parametrize(
    ("levels", "basis"), [([0.01, 0.02, 0.04, 0.08], "measured"), ([0.3, 0.4, 0.5, 0.6], "extrapolation")]
)
def test_a_limit_is_measured_only_among_spiked_samples_near_it(levels, basis):
    levels = np.repeat(levels, 20)
    read = levels + np.random.default_rng(0).normal(0, 0.01, len(levels))
    found = from_spiked(0.025, 0.01, levels, read, levels > 0)
    assert BASES[found.basis] == basis
    assert found.limit == pytest.approx(0.025 + 0.01645, rel=0.15)


def test_a_response_that_curves_upward_promises_less_than_a_line():
    levels = np.array([0.1, 0.2, 0.3])
    assert from_spiked(0.008, 0.001, levels, 4 * levels**2, levels > 0).limit == pytest.approx(
        0.049, abs=0.002
    )


def test_a_challenge_counts_by_name_and_level():
    spikes = [("water", 5.0)] * 10 + [("water", 1.0), ("goat", None), ("cow", None)]
    stopped = np.arange(13) < 8
    goat, low, high = challenge(spikes, np.arange(13) < 12, stopped, np.arange(13) < 3)
    assert (goat["name"], low["level"], low["stopped"], high["catch_rate"], high["adulterated"]) == (
        "goat", 1, 0, 0.8, 3,
    )  # fmt: skip
    for limit in (high["low"], high["high"]):
        assert abs(0.8 - limit) / np.sqrt(limit * (1 - limit) / 10) == pytest.approx(stats.norm.ppf(0.975))


def test_the_outlier_detector_keeps_its_rate_and_refuses_a_new_band():
    rng, axis = np.random.default_rng(0), np.linspace(0, 1, 80)
    bands = np.exp(-(((axis - np.linspace(0.1, 0.9, 5)[:, None]) / 0.08) ** 2))
    X = rng.normal(1, 0.05, (1100, 5)) @ bands + rng.normal(0, 0.002, (1100, 80))
    detector = OneClass().fit(X[:100])
    assert 0.01 < (detector.predict(X[100:]) == -1).mean() < 0.09
    assert (detector.predict(X[100:] + 0.1 * np.exp(-(((axis - 0.4) / 0.02) ** 2))) == -1).all()
    with pytest.raises(ModelError, match="at least 4 independent"):
        OneClass().fit(X[:30], groups=np.arange(30) % 3)
