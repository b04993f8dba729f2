import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

from nirfield_models.base import freeze
from nirfield_models.designs import kennard_stone
from nirfield_models.errors import ModelError
from nirfield_models.methods import METHODS as ROWS
from nirfield_models.methods import fit_method
from nirfield_models.progress import reporting
from nirfield_models.regression.mlr import MLR
from nirfield_models.regression.pls import PLS
from nirfield_models.selection.mc_uve import MCUVE
from nirfield_models.selection.mw_pls import MWPLS
from nirfield_models.selection.spa import SPA
from tests.models.regression.refit import corn_oil, mixtures

SELECTING = [row.name for row in ROWS if row.builder.startswith("selection")]
METHODS = ["pls", *SELECTING]
X, y = mixtures(12, 30)


@pytest.mark.parametrize("name", METHODS)
def test_a_method_predicts_freezes_and_refits(name):
    X, y = mixtures(80, 40)
    pipeline = fit_method(name, X[:60], y[:60], breaks=(30,), seed=3)
    predictions = pipeline.predict(X[60:])
    assert np.sqrt(np.mean((predictions - y[60:]) ** 2)) < 0.03
    assert 0.005 < pipeline[-1].rmsecv_ < 0.03
    assert_array_equal(freeze(pipeline)(X[60:]), predictions)
    assert_array_equal(clone(pipeline).fit(X[:60], y[:60]).predict(X[60:]), predictions)


@pytest.mark.parametrize("name", METHODS)
def test_replicates_do_not_flatter_a_method(name):
    rng = np.random.default_rng(0)
    groups = np.arange(72) // 3
    X, y = rng.normal(size=(24, 30))[groups] + rng.normal(0, 1e-3, (72, 30)), rng.normal(size=24)[groups]
    assert fit_method(name, X, y, groups)[-1].rmsecv_ > 0.25 * y.std()


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(("rows", "points"), [(3, 1), (3, 9), (4, 2), (9, 1)])
def test_the_least_data_still_fits(name, rows, points):
    X, y = mixtures(rows, points)
    assert np.isfinite(fit_method(name, X, y).predict(X)).all()


@pytest.mark.parametrize("name", METHODS)
def test_constant_columns_have_no_say(name):
    X, y = mixtures(30, 20)
    X[:, ::3] = 0.1
    pipeline = fit_method(name, X, y)
    moved = X + 5.0 * (np.arange(20) % 3 == 0)
    assert_array_equal(pipeline.predict(moved), pipeline.predict(X))


@pytest.mark.parametrize("name", SELECTING)
def test_a_selection_reports_progress(name):
    heard = []
    with reporting(heard.append):
        fit_method(name, X, y)
    assert max(map(len, heard)) > 1


@pytest.mark.usefixtures("data")
def test_the_cascade_on_corn_is_as_good_as_published():
    X, y = corn_oil()
    test = kennard_stone(X)
    fits = [fit_method("mc-uve-spa-mw", X[~test], y[~test], seed=seed) for seed in range(5)]
    assert np.median([np.sqrt(np.mean((fit.predict(X[test]) - y[test]) ** 2)) for fit in fits]) < 0.0381


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X, np.full(12, 3.5)), "same target value, 3.5. Choose another target"),
        ((X, [*y[:-1], "n/a"]), "holds text.*'n/a'.*Give a number"),
        ((X[:2], y[:2]), "2 samples.*measure more"),
        ((X, y, np.arange(12) % 2), "2 samples.*measure more"),
        ((X, y, np.arange(5)), "5 groups for 12 spectra"),
        ((np.ones((12, 30)), y), "Every spectrum is the same"),
    ],
)
def test_data_that_cannot_be_calibrated_is_named(name, arguments, message):
    with pytest.raises(ModelError, match=message):
        fit_method(name, *arguments)


@pytest.mark.parametrize(
    ("estimator", "spectra", "message"),
    [
        (PLS(12), X, "12 factors need at least 13 samples.*at most 11 factors"),
        (PLS(0), X, "factors is 0"),
        (PLS(folds=1), X, "folds is 1"),
        (MLR(), X, "needs at least 31 samples.*use PLS"),
        (MLR(), np.column_stack([X[:, 0], np.ones(12)]), "Column 1 .* is constant.*Leave it out"),
        (MCUVE(share=80), X, "between 0 and 1"),
        (SPA(max_variables=2.5), X, "max_variables is 2.5"),
        (MWPLS(breaks=(1400,)), X, "column numbers from 0 to 29"),
    ],
)
def test_what_cannot_be_fitted_says_what_to_change(estimator, spectra, message):
    with pytest.raises(ModelError, match=message):
        estimator.fit(spectra, y)


def test_an_unknown_method_lists_the_known():
    with pytest.raises(ModelError, match=r"Choose from auto, pls, .*mw-pls"):
        fit_method("cars", X, y)
