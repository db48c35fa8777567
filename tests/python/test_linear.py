"""`LinearSVC` and `LinearSVR` against scikit-learn's."""

import inspect
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.linear_model import LogisticRegression

import rkbs

CLOSELY = {"tol": 1e-7, "max_iter": 1_000_000}


def assert_agree(name, X, y, weights=None, **parameters):
    ours, theirs = (
        getattr(module, name)(**CLOSELY, **parameters).fit(X, y, weights) for module in (rkbs, svm)
    )
    assert ours.report_.status == "converged"
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-3, strict=True)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-3, strict=True)
    answer = "decision_function" if name == "LinearSVC" else "predict"
    assert_allclose(getattr(ours, answer)(X), getattr(theirs, answer)(X), atol=3e-3, strict=True)


@pytest.mark.parametrize("name", ["LinearSVC", "LinearSVR"])
def test_parameters_and_defaults(name):
    ours, theirs = (inspect.signature(getattr(it, name)).parameters.values() for it in (rkbs, svm))
    assert [(p.name, p.kind, p.default) for p in ours] == [
        (p.name, p.kind, p.default) for p in theirs
    ]


@pytest.mark.parametrize("loss", ["squared_hinge", "hinge"])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "more",
    [{}, {"fit_intercept": False}, {"intercept_scaling": 5}, {"class_weight": "balanced"}],
    ids=str,
)
def test_classes(loss, classes, more, labelled):
    X, y, _ = labelled(classes)
    kept = (y != "fig") | (np.arange(len(y)) % 3 == 0)
    assert_agree("LinearSVC", X[kept], y[kept], 0.5 + np.arange(kept.sum()) % 3, loss=loss, **more)


@pytest.mark.parametrize("loss", ["epsilon_insensitive", "squared_epsilon_insensitive"])
@pytest.mark.parametrize("epsilon", [0, 0.3])
def test_quantities(loss, epsilon, curve):
    assert_agree("LinearSVR", *curve[:2], loss=loss, epsilon=epsilon)


@pytest.mark.parametrize("loss", ["squared_hinge", "hinge"])
@pytest.mark.parametrize("shape", [(200, 3000), (2000, 200)])
def test_sparse_rows(loss, shape):
    X = sparse.random(*shape, density=0.02, format="csr", random_state=0)
    assert_agree("LinearSVC", X, X @ np.sin(np.arange(shape[1])) > 0.1, loss=loss)


def test_the_logistic_loss_has_a_logistic_regressions_probabilities(labelled):
    X, y, queries = labelled(2)
    ours = rkbs.LinearSVC(loss="logistic", tol=1e-8).fit(X, y)
    theirs = LogisticRegression(solver="liblinear", tol=1e-8).fit(X, y)
    assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries), atol=1e-4)


def test_it_is_saved_and_pickled(labelled, tmp_path):
    X, y, queries = labelled()
    model = rkbs.LinearSVC(C=0.3, intercept_scaling=2).fit(X, y)
    rkbs.save(model, tmp_path / "m")
    for back in (rkbs.load(tmp_path / "m"), pickle.loads(pickle.dumps(model))):
        assert (type(back), back.C, back.intercept_scaling) == (rkbs.LinearSVC, 0.3, 2)
        assert_array_equal(back.decision_function(queries), model.decision_function(queries))


@pytest.mark.parametrize(
    ("name", "value"), [("penalty", "l1"), ("multi_class", "crammer_singer"), ("loss", "huber")]
)
def test_what_it_lacks_is_named(name, value, labelled):
    with pytest.raises(ValueError, match=name):
        rkbs.LinearSVC(**{name: value}).fit(*labelled()[:2])
