import numpy as np

from nirfield_models.auto.blend import blend_weights, blended
from nirfield_models.auto.efforts import EFFORTS
from nirfield_models.auto.leaderboard import windows_of
from nirfield_models.frozen.distances import Rbf
from nirfield_models.frozen.steps import Affine, Chain, Snv, Take
from nirfield_models.preprocessing.savitzky_golay import SavitzkyGolay
from nirfield_models.preprocessing.treatments import treatments


def test_equals_share_the_weight_and_a_poor_candidate_gets_none():
    errors = np.eye(3) * [1, 1, 3]
    assert blend_weights(errors).tolist() == [0.5, 0.5, 0]
    assert blend_weights(errors * [0, 1, 1]).tolist() == [1, 0, 0]


def test_folding_keeps_the_function_and_leaves_one_product():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(7, 30))
    slope = SavitzkyGolay(7, 2, 1, breaks=(12,)).fit(X).step_

    def affine(*shape):
        return Affine(rng.normal(size=shape), rng.normal(size=shape[1:]))

    steps = [
        Chain((slope, Chain((Take(np.arange(5, 25)), Take(np.array([1, 4, 19])), affine(3))))),
        Chain((affine(30, 4), affine(4))),
        Chain((Snv(), slope, affine(30))),
        Chain((slope, affine(30, 2), Rbf(rng.normal(size=(5, 2)), rng.normal(size=5), np.array(2.0)))),
    ]
    for weights in np.array([[0.3, 0.7, 0, 0], [0, 0, 0, 1], [0.1, 0.2, 0.3, 0.4]]):
        np.testing.assert_allclose(blended(steps, weights, 30)(X), weights @ [step(X) for step in steps])
    assert [type(step) for step in blended(steps, np.array([1.0, 0, 0, 0]), 30).steps] == [Affine]


def test_no_filter_reaches_across_a_break():
    X = np.random.default_rng(0).normal(size=(4, 120))
    changed = X + (np.arange(120) >= 50)
    filters = [t.step for t in treatments(X, (50,), EFFORTS["thorough"].filters) if "SNV" not in t.name]
    assert len(filters) == 8
    for step in filters:
        np.testing.assert_array_equal(step(X)[:, :50], step(changed)[:, :50])


def test_a_treatment_that_leaves_only_rounding_error_is_dropped():
    offsets = np.linspace(0, 1, 40) ** 2 + np.arange(5)[:, None] / 3
    assert [treatment.name for treatment in treatments(offsets, (), EFFORTS["normal"].filters)] == ["raw"]


def test_windows_end_at_gaps_and_breaks():
    assert windows_of(np.array([1, 2, 3, 4, 8]), 10, (3,)) == ((1, 3), (3, 5), (8, 9))
    assert windows_of(np.arange(10), 10, (3,)) == ()
