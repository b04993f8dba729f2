import numpy as np
import pytest
from chemotools.scatter import MultiplicativeScatterCorrection, StandardNormalVariate
from scipy.linalg import null_space, subspace_angles
from scipy.signal import savgol_filter
from sklearn.covariance import ledoit_wolf as their_ledoit_wolf
from sklearn.decomposition import PCA as TheirPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier

from nirfield_models import INLDA, KNN, LDA, MDWPLS, MSC, PCA, PLS, SNV, FiNLDA, SavitzkyGolay
from nirfield_models.discriminant.finlda import fuzzy_memberships
from nirfield_models.errors import ModelError
from nirfield_models.fitting.gates import ledoit_wolf
from nirfield_models.splits import grouped_folds


def classes_of(rows, points, count=3, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % count
    return rng.normal(size=(rows, points)) + rng.normal(size=(count, points))[y] + 5, y


def test_savitzky_golay_takes_breaks_in_any_order_and_names_those_off_the_axis():
    X, _ = classes_of(5, 60)
    plain = SavitzkyGolay(breaks=(20, 40)).fit_transform(X)
    np.testing.assert_array_equal(SavitzkyGolay(breaks=(40, 0, 20, 20)).fit_transform(X), plain)
    for breaks in [(60,), (-1,), (2.5,)]:
        with pytest.raises(ModelError, match="from 0 to 59"):
            SavitzkyGolay(breaks=breaks).fit(X)


@pytest.mark.parametrize(("window", "order", "derivative"), [(11, 1, 0), (11, 2, 1), (21, 3, 2)])
def test_savitzky_golay_equals_scipy_on_each_stretch(window, order, derivative):
    X, _ = classes_of(5, 200)
    ours = SavitzkyGolay(window, order, derivative, breaks=(70,)).fit_transform(X)
    theirs = [savgol_filter(part, window, order, derivative) for part in (X[:, :70], X[:, 70:])]
    np.testing.assert_allclose(ours, np.hstack(theirs), atol=1e-10)


@pytest.mark.parametrize(
    ("ours", "theirs"), [(SNV, StandardNormalVariate), (MSC, MultiplicativeScatterCorrection)]
)
def test_scatter_corrections_equal_chemotools(ours, theirs):
    X, _ = classes_of(9, 40)
    np.testing.assert_allclose(ours().fit_transform(X), theirs().fit_transform(X), atol=1e-9)


@pytest.mark.parametrize("shape", [(30, 80), (80, 30)])
def test_pca_equals_scikit_learn(shape):
    X, _ = classes_of(*shape)
    theirs = TheirPCA(5, svd_solver="full").fit_transform(X)
    np.testing.assert_allclose(np.abs(PCA(5).fit_transform(X)), np.abs(theirs), atol=1e-8)


def test_lda_spans_scikit_learns_discriminants():
    X, y = classes_of(90, 12)
    theirs = LinearDiscriminantAnalysis().fit(X, y).scalings_
    assert subspace_angles(LDA().fit(X, y).step_.matrix, theirs).max() < 1e-7


@pytest.mark.parametrize("discriminant", [INLDA(), FiNLDA()], ids=repr)
def test_a_true_null_space_is_spanned(discriminant):
    X, y = classes_of(12, 40)
    within = X - np.array([X[y == c].mean(axis=0) for c in y])
    outside_the_data = null_space(X - X.mean(axis=0)).T
    true_null_space = null_space(np.vstack([within, outside_the_data]))
    assert true_null_space.shape[1] == 2
    assert subspace_angles(discriminant.fit(X, y).step_.matrix, true_null_space).max() < 1e-5


def test_memberships_follow_the_c_means_formula():
    X, _ = classes_of(10, 4)
    centres, m = X[:3] + 0.1, 1.7
    d = np.linalg.norm(X[:, None] - centres, axis=2)
    plain = 1 / ((d[:, :, None] / d[:, None, :]) ** (2 / (m - 1))).sum(axis=2)
    np.testing.assert_allclose(fuzzy_memberships(X, centres, m), plain)


def test_knn_equals_scikit_learn_without_ties():
    X, y = classes_of(300, 3, count=2)
    theirs = KNeighborsClassifier(3).fit(X[:100], y[:100]).predict(X[100:])
    np.testing.assert_array_equal(KNN(3).fit(X[:100], y[:100]).predict(X[100:]), theirs)


def test_knn_ties_go_to_the_nearest_then_to_the_lower_class():
    knn = KNN(2).fit([[0.0], [9], [2], [-9]], ["b", "b", "a", "a"])
    assert knn.predict([[0.9], [1.1], [1.0]]).tolist() == ["b", "a", "a"]


def test_ledoit_wolf_equals_scikit_learn():
    X = classes_of(40, 25)[0] - 5
    np.testing.assert_allclose(ledoit_wolf(X), their_ledoit_wolf(X, assume_centered=True)[0])


def test_published_mdw_weights_are_inverse_mahalanobis_distances():
    X, _ = classes_of(60, 20)
    y = X[:, :3].sum(axis=1) + X[:, -3:].sum(axis=1)
    mdw = MDWPLS(modes=[8, 12], as_published=True).fit(X, y)
    distances = []
    for block in (X[:, :8], X[:, 8:]):
        scores = PLS(scale=True).fit(block, y).scores_step_(block)
        precision = np.linalg.inv(np.atleast_2d(np.cov(scores.T)))
        distance = np.sqrt(np.einsum("ij,jk,ik->i", scores, precision, scores))
        distances.append(distance)
    inverse = 1 / np.array(distances).T
    np.testing.assert_allclose(mdw.weights(X), inverse / inverse.sum(axis=1, keepdims=True))

    X[:, :8] += 50
    np.testing.assert_array_equal(mdw.weights(X)[:, 0], 0)


def test_folds_keep_groups_whole_and_leave_every_class_something():
    groups = np.arange(20).repeat(3)
    classes = groups // 2
    folds = grouped_folds(groups, 5, 1, classes)
    assert all(len(set(folds[groups == group])) == 1 for group in range(20))
    assert all(len(set(classes[folds != fold])) == 10 for fold in range(5))
