"""Every estimator that the package exports, under scikit-learn's own checks."""

import pytest
from sklearn.base import BaseEstimator
from sklearn.utils.estimator_checks import check_estimator

import nirfield_models
from nirfield_models import SPA

EXPORTED = [getattr(nirfield_models, name) for name in nirfield_models.__all__]
ESTIMATORS = [each for each in EXPORTED if isinstance(each, type) and issubclass(each, BaseEstimator)]
#: What an estimator cannot do without, or what keeps its search short.
PARAMETERS = {
    "AutoClassifier": {"effort": "quick"},
    "AutoRegressor": {"effort": "quick"},
    "MCUVE": {"runs": 20},
    "MovingWindowKNN": {"norris": False},
    "VotingKNN": {"norris": False},
    "Widen": {"selector": SPA()},
}


@pytest.mark.parametrize("kind", ESTIMATORS, ids=lambda kind: kind.__name__)
def test_follows_scikit_learn(kind):
    checks = check_estimator(kind(**PARAMETERS.get(kind.__name__, {})), on_skip=None, on_fail=None)
    assert {c["check_name"]: c["exception"] for c in checks if c["status"] == "failed"} == {}
