from dataclasses import replace

import numpy as np
from sklearn.cross_decomposition import PLSRegression

from nirfield_models import PLS, LocalPLS
from nirfield_models.frozen import local_pls
from nirfield_models.regression.core import rmse


def two_products(rows, seed=0):
    """The target is the first column in one product, and the second in the other."""
    rng = np.random.default_rng(seed)
    X, second = rng.normal(size=(rows, 6)), np.arange(rows) % 2
    y = np.where(second, X[:, 1], X[:, 0]) + rng.normal(0, 0.05, rows)
    return np.column_stack([X, np.outer(second, [9, 9, 9])]), y


def test_with_equal_weights_it_is_scikit_learns_pls_on_the_neighbours(monkeypatch):
    monkeypatch.setattr(local_pls, "_REACH", 1e12)
    (X, y), new = two_products(100), two_products(5, seed=1)[0]
    step = replace(LocalPLS(neighbours=30, max_factors=4).fit(X, y).step_, shares=np.eye(4)[2])
    for spectrum, squares in zip(new, step.squared_distances(step.projection(new)), strict=True):
        near = squares.argsort()[:30]
        theirs = PLSRegression(3, scale=False).fit(X[near], y[near]).predict(spectrum[None])
        np.testing.assert_allclose(step(spectrum[None]), theirs, atol=1e-8)


def test_each_product_gets_a_calibration_of_its_own():
    (X, y), (new, truth) = two_products(1200), two_products(200, seed=1)
    local = LocalPLS(neighbours=40).fit(X, y)
    errors = local.predict(new) - truth
    assert rmse(errors) < rmse(PLS().fit(X, y).predict(new) - truth) / 2
    assert np.mean(np.abs(errors) < 1.96 * local.deviation(new)) > 0.85
    np.testing.assert_allclose(local.predict(new[:1]), local.predict(new)[:1])


def test_one_large_batch_does_not_limit_the_neighbours():
    (X, y), (new, truth) = two_products(600), two_products(200, seed=1)
    batches = np.minimum(np.arange(600) // 10, 2)
    local = LocalPLS(neighbours=60).fit(X, y, batches)
    assert rmse(local.predict(new) - truth) < 0.5 * truth.std()


def test_a_samples_own_replicates_are_no_neighbours():
    rng, groups = np.random.default_rng(0), np.arange(40).repeat(3)
    X, y = rng.normal(size=(40, 5))[groups], rng.normal(size=40)[groups]
    assert LocalPLS(neighbours=10).fit(X, y, groups).rmsecv_ > 0.7 * y.std()
