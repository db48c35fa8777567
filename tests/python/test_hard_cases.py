"""Situations that trouble the users of other SVM libraries."""

import pickle
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_predict

import rkbs


def column(*values):
    return np.array(values, dtype=float)[:, None]


def test_an_unfinished_fit_warns(labelled):
    with pytest.warns(ConvergenceWarning, match="gap is still") as caught:
        model = rkbs.SVC(max_iter=2).fit(*labelled()[:2])
    assert (model.fit_status_, model.report_.status) == (1, "iteration_limit")
    assert caught[0].filename == __file__


def test_unscaled_inseparable_points_end():
    with warnings.catch_warnings(record=True, action="always") as caught:
        model = rkbs.SVC(kernel="linear").fit(column(0, 1000, 2000, 3000), [0, 1, 0, 1])
    assert model.fit_status_ == 0 or "scale" in str(caught[0].message)


def test_threads_and_batches_change_no_digit(labelled):
    X, y, _ = labelled(rows=2000)
    queries = np.random.default_rng(0).normal(size=(16385, 5))
    scores = []
    for threads in (1, 2):
        rkbs.set_threads(threads)
        model = rkbs.SVC().fit(X, y)
        scores.append(model.decision_function(queries))
    assert_array_equal(*scores)
    assert_array_equal(model.decision_function(queries[4096:4097])[0], scores[0][4096])
    assert_array_equal(model.decision_function(queries[-2:]), scores[0][-2:])


def test_large_close_values_before_and_after_pickling():
    X = column(100000001, 100000002)
    model = rkbs.SVC(gamma=1).fit(X, [0, 1])
    assert list(model.predict(X)) == list(pickle.loads(pickle.dumps(model)).predict(X)) == [0, 1]


def test_probabilities_of_one_point_per_class_are_not_reversed():
    with pytest.warns(rkbs.FitWarning):
        model = rkbs.SVC(probability=True).fit(column(0, 1), [0, 1])
    low, high = model.predict_proba(column(0, 1))[:, 1]
    assert low <= high


@pytest.mark.filterwarnings("ignore::rkbs.FitWarning")
def test_probabilities_of_a_rare_class_with_a_tiny_c():
    X = np.random.default_rng(0).normal(size=(100, 2))
    model = rkbs.SVC(C=1e-6, probability=True, random_state=0).fit(X, np.arange(100) < 2)
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)


@pytest.mark.parametrize("weight", [1 / 150, 1000])
def test_the_unit_of_the_weights_changes_no_probability(weight):
    X, y = load_iris(return_X_y=True)
    options = {"probability": True, "random_state": 0, "tol": 1e-8}
    weighted = rkbs.SVC(C=1 / weight, **options).fit(X, y, np.full(150, weight)).predict_proba(X)
    assert_allclose(weighted, rkbs.SVC(**options).fit(X, y).predict_proba(X), atol=1e-4)
    assert weighted[0, 0] == pytest.approx(0.98, abs=0.02)


@pytest.mark.parametrize("break_ties", [False, True])
@pytest.mark.parametrize("name", ["SVC", "NuSVC"])
def test_a_score_of_zero_gives_scikit_learns_class(name, break_ties):
    ours, theirs = (
        getattr(module, name)(kernel="linear", break_ties=break_ties).fit(column(-1, 1), [3, 7])
        for module in (rkbs, svm)
    )
    queries = column(*[0] * 20)
    assert (ours.decision_function(queries) == 0).all()
    assert_array_equal(ours.predict(queries), theirs.predict(queries))


def test_columns_follow_sorted_labels():
    X, y = column(0, 5, 1, 6), np.array([7, 2, 7, 2])
    for step in (1, -1):
        model = rkbs.SVC().fit(X[::step], y[::step])
        assert list(model.classes_) == [2, 7]
        assert_array_equal(model.decision_function(X) > 0, y == 7)


def test_a_class_of_weight_zero_is_left_out():
    X, y = column(-9, -3, -1, 1, 3, 9), ["a", "a", "b", "b", "c", "c"]
    with pytest.warns(rkbs.FitWarning, match="class 'a' has weight zero"):
        model = rkbs.SVC(kernel="linear").fit(X, y, [0, 0, 1, 1, 1, 1])
    assert "".join(model.predict(X)) == "bbbbcc"
    assert (list(model.classes_), list(model.support_)) == (["b", "c"], [3, 4])


@pytest.mark.parametrize("kernel", ["rbf", "linear", lambda a, b: a @ b.T])
def test_a_constant_regression_warns(kernel):
    X = column(0, 1, 2, 3)
    with pytest.warns(rkbs.FitWarning, match="constant.*epsilon"):
        model = rkbs.SVR(kernel=kernel).fit(X, [0.01, 0.02, 0.03, 0.04])
    assert model.dual_coef_.shape == (1, 0)
    assert_allclose(model.predict(X), 0.025)


@pytest.mark.parametrize("X", [column(0, 1e3, 2e3, 3e3), [[0, 0], [1, 100], [0, 200], [1, 50]]])
def test_a_bad_scale_warns(X):
    with pytest.warns(rkbs.FitWarning, match="scale=.standard."):
        rkbs.SVC(gamma=1).fit(X, [0, 1, 0, 1])


@pytest.mark.parametrize("nu", [1e-6, 0.2, 1])
def test_one_class_flags_about_nu(nu):
    X = np.random.default_rng(0).uniform(size=(200, 2))
    model = rkbs.OneClassSVM(nu=nu).fit(X)
    assert np.isfinite(model.offset_).all()
    assert nu - 0.05 <= np.mean(model.predict(X) == -1) <= nu


def test_a_kernel_on_strings():
    random, sizes = np.random.default_rng(0), []
    words = ["".join(random.choice(list(few), 7)) for few in ["abcd", "cdef", "efab"] * 20]
    y = np.arange(60) % 3

    def shared_bigrams(left, right):
        sizes.append(len(right))
        a, b = ([{w[i : i + 2] for i in range(len(w) - 1)} for w in side] for side in (left, right))
        return [[len(first & second) for second in b] for first in a]

    method = "decision_function"
    scores = cross_val_predict(rkbs.SVC(kernel=shared_bigrams), words, y, method=method)
    matrix = np.array(shared_bigrams(words, words))
    known = cross_val_predict(rkbs.SVC(kernel="precomputed"), matrix, y, method=method)
    assert_allclose(scores, known, atol=1e-12)
    model = rkbs.SVC(kernel=shared_bigrams).fit(words, y)
    assert list(model.predict(["ababcb", "fafafb"])) == [0, 2]
    assert sizes[-1] == len(model.support_) < len(words)


def test_indefinite_and_asymmetric_matrices():
    with pytest.warns(rkbs.FitWarning, match="indefinite"):
        rkbs.SVC(kernel="precomputed").fit([[1, 2], [2, 1]], [0, 1])
    with pytest.raises(ValueError, match="asymmetric"):
        rkbs.SVC(kernel="precomputed").fit([[1, 0.9], [0.1, 1]], [0, 1])


def test_memory_follows_the_non_zeros():
    indices = np.array([0, 2_000_000_000, 0, 2_000_000_000], dtype=np.int64)
    X = sparse.csr_array(([1.0, 1, 2, 2], indices, np.arange(5)), shape=(4, 2_000_000_001))
    model = rkbs.SVC(kernel="linear").fit(X, [0, 1, 0, 1])
    assert list(model.predict(X)) == [0, 1, 0, 1]
    assert list(model.coef_.indices) == [0, 2_000_000_000]
    assert list(rkbs.SVC().fit(X, [0, 1, 0, 1]).predict(X)) == [0, 1, 0, 1]


def test_p_values_at_the_extremes():
    near = np.random.default_rng(0).normal(size=20)
    assert rkbs.two_sample_test(near, near + 100, permutations=99).p_value == 0.01
    assert rkbs.two_sample_test(np.ones(20), np.ones(30), permutations=99).p_value == 1


def test_densities_far_from_the_data():
    model = rkbs.ParzenClassifier(kernel="rbf:sigma=0.01", density=True).fit(column(0, 1), [0, 1])
    assert model.predict([[50]]) == [1]
    assert_allclose(model.predict_proba([[50]]), [[0, 1]])


def test_a_warm_start_survives_a_pickle_and_a_new_class():
    X = np.random.default_rng(0).normal(size=(600, 3))
    y = np.array(["a", "b", "c"])[np.digitize(X[:, 0] + X[:, 1] ** 2, [0, 1])]
    cold = rkbs.SVC(gamma=0.5, tol=1e-5).fit(X, y)
    warm = rkbs.SVC(gamma=0.5, tol=1e-5, warm_start=True).fit(X[y != "a"], y[y != "a"])
    warm = pickle.loads(pickle.dumps(warm)).fit(X, y)
    assert warm.report_.objective == pytest.approx(cold.report_.objective, rel=1e-7)
    assert warm.n_iter_[2] < 3 < cold.n_iter_[2]
    assert warm.set_params(warm_start=False).fit(X, y).report_ == cold.report_
