"""Spaces of the user's own, and regression in a space, against forms that are known."""

import pickle
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import svm
from sklearn.base import clone, is_regressor
from sklearn.metrics.pairwise import laplacian_kernel, linear_kernel, rbf_kernel
from sklearn.model_selection import GridSearchCV, StratifiedKFold

import rkbs

NODES = np.random.default_rng(0).normal(scale=0.5, size=(40, 5))
WEIGHTS = np.linspace(0.01, 0.04, 40)
KERNELS = [partial(rbf_kernel, gamma=0.2), partial(laplacian_kernel, gamma=0.25), linear_kernel]
KINDS = [rkbs.BanachSVC(tol=1e-7), rkbs.BanachSVR(tol=1e-7), rkbs.ParzenClassifier()]


def waves(X, nodes):
    return np.exp(1j * X @ nodes.T)


def ramps(X, nodes):
    return np.maximum(X @ nodes.T, 0)


def answers(estimator, space, X, y, queries):
    y = np.sin(np.unique(y, return_inverse=True)[1]) if is_regressor(estimator) else y
    model = pickle.loads(pickle.dumps(clone(estimator).set_params(space=space).fit(X, y)))
    return model, getattr(model, "decision_function", model.predict)(queries)


@pytest.mark.parametrize("feature", [waves, ramps])
def test_at_p_2_a_custom_space_is_that_of_its_kernel(feature, labelled):
    def kernel(a, b):
        return (feature(a, NODES) * WEIGHTS @ feature(b, NODES).conj().T).real

    X, y, queries = labelled(2)
    space = rkbs.CustomSpace(feature, NODES, WEIGHTS, p=2)
    model, found = answers(rkbs.BanachSVC(tol=1e-9), space, X, y, queries)
    known = svm.SVC(kernel=kernel, tol=1e-9).fit(X, y).decision_function(queries)
    assert_allclose(found, known, atol=1e-3)
    assert model.spectrum_.shape == (1, 40) and (model.nodes_ == NODES).all()
    known = svm.SVR(kernel=kernel, tol=1e-9).fit(X, X[:, 0]).predict(queries)
    found = rkbs.BanachSVR(space=space, C=1, epsilon=0.1, tol=1e-9).fit(X, X[:, 0]).predict(queries)
    assert_allclose(found, known, atol=1e-3)


@pytest.mark.parametrize("estimator", KINDS, ids=repr)
def test_a_complex_feature_is_a_sum_of_planes(estimator, labelled):
    X, y, queries = labelled(2)
    planes = rkbs.SumSpace(
        [partial(kernel_of_one_wave, node) for node in NODES[:6]], WEIGHTS[:6] * 20, p=1.3
    )
    nodes = rkbs.CustomSpace(waves, NODES[:6], WEIGHTS[:6] * 20, p=1.3)
    found, known = (answers(estimator, space, X, y, queries)[1] for space in (nodes, planes))
    assert_allclose(found, known, atol=3e-3)


def kernel_of_one_wave(node, a, b):
    return np.cos(np.subtract.outer(a @ node, b @ node))


@pytest.mark.parametrize("estimator", KINDS, ids=repr)
def test_a_sum_of_functions_equals_the_built_in_sum(estimator, labelled):
    own = rkbs.SumSpace(KERNELS, [1, 2, 0.1], p=1.3)
    spec = "sum(rbf:gamma=0.2 + 2 * manhattan:sigma=4 + 0.1 * linear):p=1.3"
    (ours, found), (theirs, known) = (answers(estimator, s, *labelled()) for s in (own, spec))
    assert_allclose(found, known, atol=2e-3)
    assert_allclose(ours.shares_, theirs.shares_, atol=2e-3)


@pytest.mark.parametrize("estimator", KINDS, ids=repr)
def test_a_function_mixes_with_built_in_kernels(estimator, labelled):
    own = rkbs.SumSpace([KERNELS[0], "manhattan:sigma=4", "linear"], [1, 2, 0.1], p=1.3)
    spec = "sum(rbf:gamma=0.2 + 2 * manhattan:sigma=4 + 0.1 * linear):p=1.3"
    (ours, found), (theirs, known) = (answers(estimator, s, *labelled()) for s in (own, spec))
    assert_allclose(found, known, atol=2e-3)
    assert ours.parts_[1:] == theirs.parts_[1:]


def same_plan(a, b):
    return np.equal.outer(a.plan.to_numpy(), b.plan.to_numpy()).astype(float)


def test_a_built_in_kernel_beside_a_function_reads_a_table_as_it_would_alone(table):
    X, labels, _, queries = (it.fillna({"plan": "none"}) if it.ndim > 1 else it for it in table)
    mixed = rkbs.ParzenClassifier(space=rkbs.SumSpace([same_plan, "rbf"], [1e-12, 1], p=2))
    alone = rkbs.ParzenClassifier().fit(X, labels)
    assert mixed.fit(X, labels).parts_[1] == alone.kernel_
    found = mixed.decision_function(queries[queries.columns[::-1]])
    assert_allclose(found, alone.decision_function(queries), atol=1e-5)


def counts(words, letters):
    return [[word.count(letter) for letter in letters] for word in words]


def test_words_as_inputs_and_a_search_of_the_exponent():
    random = np.random.default_rng(0)
    words = ["".join(random.choice([*few], 8)) for few in ["abcd", "abce"] * 30]
    y = np.arange(60) % 2
    svc = rkbs.BanachSVC(space=rkbs.CustomSpace(counts, [*"abcde"]), probability=True)
    grid = {"space__p": [1.1, 2], "C": [0.5, 5]}
    searches = (kind(svc, grid, cv=StratifiedKFold(3)) for kind in (rkbs.GridSearch, GridSearchCV))
    ours, theirs = (search.fit(words, y) for search in searches)
    assert ours.shared_work_
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert set(ours.best_estimator_.spectrum_[0].argsort()[-2:]) == {3, 4}
    assert ours.predict_proba(["abdd", "aeec"]).argmax(axis=1).tolist() == [0, 1]


def test_a_search_with_probabilities_and_weights_in_a_sum(labelled):
    X, y, queries = labelled(2)
    svc = rkbs.BanachSVC(space=rkbs.SumSpace(KERNELS), probability=True, tol=1e-6)
    fit = {"X": X, "y": y, "sample_weight": np.arange(len(y)) % 3}
    ours, theirs = (
        kind(svc, {"C": [0.2, 2]}, cv=3).fit(**fit) for kind in (rkbs.GridSearch, GridSearchCV)
    )
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries))


@pytest.mark.parametrize(
    ("space", "message"),
    [
        (rkbs.CustomSpace(lambda X, nodes: X, NODES), "shape"),
        (rkbs.CustomSpace(lambda X, nodes: ramps(X, nodes) * np.nan, NODES), "not finite"),
        (rkbs.CustomSpace(ramps, NODES, [1, 2]), "40 numbers"),
        (rkbs.CustomSpace(ramps, NODES, -WEIGHTS), "weight"),
        (rkbs.CustomSpace(ramps, NODES, p=1), "p "),
        (rkbs.SumSpace("rbf"), "list of functions"),
        (rkbs.SumSpace([linear_kernel, "gauss"]), "no kernel .gauss"),
        (rkbs.SumSpace([]), "at least one part"),
        (rkbs.SumSpace(KERNELS, p=3), "at most 2"),
        (rkbs.SumSpace([lambda a, b: -linear_kernel(a, b)]), "positive definite"),
    ],
)
def test_what_is_refused(space, message, labelled):
    with pytest.raises(ValueError, match=message):
        rkbs.BanachSVC(space=space).fit(*labelled()[:2])


def test_no_file_holds_a_function(labelled, tmp_path):
    model = rkbs.BanachSVC(space=rkbs.CustomSpace(ramps, NODES)).fit(*labelled()[:2])
    assert not hasattr(model, "coef_")
    with pytest.raises(TypeError, match="pickle"):
        rkbs.save(model, tmp_path / "model")


@pytest.mark.parametrize(
    "estimator",
    [
        rkbs.SVC(tol=1e-7, probability=True, random_state=0),
        rkbs.SVR(tol=1e-7),
        rkbs.ParzenClassifier(),
        rkbs.BanachSVC(tol=1e-7),
    ],
    ids=repr,
)
def test_on_many_rows_a_function_is_asked_only_for_blocks(estimator, labelled, monkeypatch):
    def fitted():
        is_space = isinstance(estimator, rkbs.BanachSVC)
        basis = {"space": rkbs.SumSpace([kernel, "linear"])} if is_space else {"kernel": kernel}
        model = clone(estimator).set_params(**basis).fit(X, (y == "fig").astype(int))
        return getattr(model, "decision_function", model.predict)(queries)

    def kernel(a, b):
        sizes.append(len(a) * len(b))
        return KERNELS[0](a, b)

    (X, y, queries), sizes = labelled(2, rows=200), []
    known = fitted()
    for module in ("_own_spaces", "_estimator"):
        monkeypatch.setattr(f"rkbs.{module}.MOST_KEPT", 20_000)
    sizes.clear()
    assert_allclose(fitted(), known, atol=1e-4)
    assert max(sizes) < 200**2 / 4


def test_an_exception_in_a_block_reaches_the_caller(labelled, monkeypatch):
    def kernel(a, b):
        return KERNELS[0](a, b) if len(a) == len(b) else 1 / 0

    monkeypatch.setattr("rkbs._estimator.MOST_KEPT", 0)
    monkeypatch.setattr("rkbs._own_spaces.MOST_KEPT", 0)
    with pytest.raises(ZeroDivisionError):
        rkbs.SVC(kernel=kernel).fit(*labelled()[:2])
