import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, DotProduct, Matern, WhiteKernel
from sklearn.linear_model import Ridge as TheirRidge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from nirfield_models import GaussianProcess
from nirfield_models.frozen.steps import Chain
from nirfield_models.regression import evidence, gaussian_process
from nirfield_models.regression.core import rmse
from nirfield_models.regression.evidence import CONSTANT_VARIANCE, likeliest_variances
from nirfield_models.regression.gaussian_process import View, fit_process
from nirfield_models.regression.relevance import band_relevance
from nirfield_models.regression.ridge import Ridge
from nirfield_models.regression.triangles import inverse_root, times_triangle


def curved(rows, noise=0.05, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (rows, 2))
    return X, np.sin(X[:, 0]) * X[:, 1] + X[:, 0] + 7 + rng.normal(0, noise, rows)


def process(X, y, groups=None):
    return fit_process(
        [View(Chain(()), X, np.ones(2))], y, np.arange(len(y)) if groups is None else groups, 0
    )


def test_mean_deviation_and_left_out_errors_equal_scikit_learn():
    X, y = curved(40)
    target, new = (y - y.mean()) / y.std(), 2 * curved(20, seed=1)[0]
    found = likeliest_variances(np.array([X @ X.T, Matern(5**0.5, nu=2.5)(X)]), np.array([10, 1]), target)
    linear, matern = found.kernels
    kernel = ConstantKernel(CONSTANT_VARIANCE) + linear * DotProduct(1e-9) + matern * Matern(5**0.5, nu=2.5)
    noise = found.noise * found.inflation

    def theirs(rows):
        return GaussianProcessRegressor(kernel, alpha=noise[rows], optimizer=None).fit(X[rows], target[rows])

    ours, left_out = process(X, y)

    mean, deviation = theirs(slice(None)).predict(new, return_std=True)
    np.testing.assert_allclose(ours(new), y.mean() + y.std() * mean, atol=1e-3)
    np.testing.assert_allclose(ours.deviation(new), y.std() * np.sqrt(deviation**2 + noise.mean()), rtol=1e-3)
    np.testing.assert_allclose(
        left_out[0], y.mean() + y.std() * theirs(slice(1, None)).predict(X[:1]), atol=1e-3
    )


def test_the_weights_are_as_likely_as_those_that_scikit_learn_finds(monkeypatch):
    monkeypatch.setattr(evidence, "_FREEDOM", 1e9)
    X, y = curved(80)
    y, kernels = (y - y.mean()) / y.std(), np.array([X @ X.T, Matern(2, nu=2.5)(X)])
    found = likeliest_variances(kernels, np.array([10, 1]), y)
    covariance = np.tensordot(found.kernels, kernels, 1) + CONSTANT_VARIANCE + found.noise * np.eye(80)
    free = ConstantKernel() * DotProduct(1e-9, "fixed") + ConstantKernel() * Matern(2, "fixed", nu=2.5)
    theirs = GaussianProcessRegressor(ConstantKernel(CONSTANT_VARIANCE, "fixed") + free + WhiteKernel(0.01))
    assert multivariate_normal(cov=covariance).logpdf(y) > theirs.fit(X, y).log_marginal_likelihood() - 0.5


@pytest.mark.parametrize(("points", "sizes"), [(5, [1] * 12), (40, [3, 1, 2, 3, 3, 1]), (6, [21, 23, 4])])
def test_left_out_groups_equal_refitting_scikit_learn(points, sizes):
    rng = np.random.default_rng(1)
    groups = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    X, y = rng.normal(size=(len(groups), points)), rng.normal(size=len(groups))
    theirs = cross_val_predict(TheirRidge(fit_intercept=False), X, y, groups=groups, cv=LeaveOneGroupOut())
    np.testing.assert_allclose(y - Ridge.of(X.copy(), y).left_out_residuals(groups), theirs, atol=1e-9)


@pytest.mark.parametrize("size", [1, 64, 301])
def test_the_triangular_algebra_equals_numpys(size):
    rows = np.random.default_rng(0).normal(size=(2 * size, size))
    root = inverse_root(rows.T @ rows)
    np.testing.assert_allclose(root, np.linalg.inv(np.linalg.cholesky(rows.T @ rows)).T, atol=1e-12)
    np.testing.assert_allclose(times_triangle(rows.copy(), root), rows @ root, atol=1e-12)


def test_landmarks_give_nearly_the_full_kernel(monkeypatch):
    (X, y), (new, truth) = curved(300), curved(100, noise=0, seed=1)
    full = process(X, y)[0]
    monkeypatch.setattr(gaussian_process, "MOST_LANDMARKS", 80)
    monkeypatch.setattr(gaussian_process, "MOST_WEIGHING", 60)
    sparse = process(X, y)[0]
    assert len(sparse.kernels[0].points) == 80
    assert rmse(sparse(new) - truth) < 1.3 * rmse(full(new) - truth) < 0.04


@pytest.mark.parametrize("weighing", [400, 60])
def test_a_wrong_lab_value_weighs_little(monkeypatch, weighing):
    monkeypatch.setattr(gaussian_process, "MOST_WEIGHING", weighing)
    (X, y), (new, truth) = curved(150), curved(100, noise=0, seed=1)
    y[:3] += 3
    assert rmse(process(X, y)[0](new) - truth) < 0.08


def test_the_deviation_covers_new_samples_and_grows_away_from_the_calibration():
    (X, y), (new, truth) = curved(150), curved(500, seed=1)
    model = GaussianProcess(bands=1).fit(X, y)
    assert 0.88 < np.mean(np.abs(model.predict(new) - truth) < 1.96 * model.deviation(new)) < 0.99
    assert np.median(model.deviation(new + 5)) > 5 * np.median(model.deviation(new))


def test_the_two_bands_that_matter_outweigh_the_rest():
    X = np.random.default_rng(0).normal(size=(80, 100))
    X[:, 90:] = 1
    weights = band_relevance(X, X[:, 20:30].sum(axis=1) - X[:, 70:80].sum(axis=1), np.arange(80), 10).weights[
        ::10
    ]
    assert weights[[2, 7]].min() > 20 * np.delete(weights, [2, 7]).max()
    assert weights[9] == 0
