import subprocess
import sys

import numpy as np
import pytest
from ikpls.numpy import PLS as IKPLS
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression

from nirfield_models.regression.mlr import MLR
from nirfield_models.regression.pls import PLS
from nirfield_models.splits import grouped_folds
from tests.models.regression.refit import corn_oil, mixtures, mlr_rmsecv, pls_rmsecv


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("factors", [1, 7, 20])
def test_predictions_equal_scikit_learn_and_ikpls(factors, scale):
    X, y = corn_oil()
    ours = PLS(factors, scale=scale).fit(X[:60], y[:60]).predict(X[60:])
    scikit = PLSRegression(factors, scale=scale).fit(X[:60], y[:60])
    ikpls = IKPLS(scale_X=scale, scale_Y=False).fit(X[:60], y[:60], factors)
    assert_allclose(ours, scikit.predict(X[60:]), atol=1e-8, rtol=0)
    assert_allclose(ours, ikpls.predict(X[60:], factors).ravel(), atol=1e-8, rtol=0)


@pytest.mark.parametrize("scale", [False, True])
def test_the_factor_count_is_that_of_refitting_in_grouped_folds(scale):
    X, y = mixtures(36, 40)
    groups = np.arange(36) % 12
    pls = PLS(max_factors=9, scale=scale).fit(X, y, groups)
    expected = [pls_rmsecv(X, y, grouped_folds(groups, 5, 0), k, scale) for k in range(1, 10)]
    assert_allclose(pls.rmsecv_by_factors_, expected, rtol=1e-6)
    assert (pls.factors_, pls.rmsecv_) == (np.argmin(expected) + 1, pytest.approx(min(expected)))


def test_scores_are_white_on_the_calibration():
    X, y = mixtures(30, 40)
    assert_allclose(np.cov(PLS(6).fit(X, y).scores_step_(X).T), np.eye(6), atol=1e-9)


def test_factors_stop_at_the_rank_of_the_spectra():
    X, y = mixtures(30, 40, noise=0)
    assert PLS(15).fit(X, y).factors_ == 6


@pytest.mark.parametrize("scale", [False, True])
def test_a_constant_column_gets_no_weight(scale):
    X, y = mixtures(30, 20)
    X[:, 4] = 0.1
    assert PLS(scale=scale).fit(X, y).step_.matrix[4] == 0


def test_mlr_equals_scikit_learn():
    X, y = mixtures(36, 8)
    groups = np.arange(36) // 3
    mlr = MLR().fit(X, y, groups)
    assert_allclose(
        mlr.predict(X + 0.1), LinearRegression(tol=0).fit(X, y).predict(X + 0.1), atol=1e-8, rtol=0
    )
    assert mlr.rmsecv_ == pytest.approx(mlr_rmsecv(X, y, grouped_folds(groups, 5, 0)))


def test_pls_does_not_import_numba():
    code = "import sys, nirfield_models.regression.pls; sys.exit('numba' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", code]) == 0
