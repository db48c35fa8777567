"""Our grid search against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import rkbs

EXACT = {"tol": 1e-7, "break_ties": True}


def assert_same_search(build, grid, X, y, fit=None, **options):
    ours = rkbs.GridSearch(build(rkbs), grid, **options).fit(X, y, **fit or {})
    theirs = GridSearchCV(build(svm), grid, **options).fit(X, y, **fit or {})
    assert ours.cv_results_.keys() == theirs.cv_results_.keys()
    assert ours.cv_results_["params"] == theirs.cv_results_["params"]
    for key in theirs.cv_results_:
        if key.endswith("test_score") and not key.startswith("rank"):
            assert_allclose(ours.cv_results_[key], theirs.cv_results_[key], atol=1e-4, err_msg=key)
    assert ours.best_score_ == pytest.approx(theirs.best_score_, abs=1e-4)
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y), abs=1e-4)
    assert len(pd.DataFrame(ours.cv_results_)) == len(ours.cv_results_["params"])


@pytest.mark.parametrize(
    "grid",
    [
        {"gamma": [0.5, 0.05], "C": [10, 0.1, 1, 1]},
        {"kernel": ["linear", "rbf"], "gamma": [0.1, 1], "C": np.array([0.1, 2])},
        [{"gamma": ["scale", "auto"]}, {"class_weight": ["balanced", {"fig": 5}], "C": [2]}],
        {"kernel": ["poly"], "degree": [2, 3], "coef0": [1.0]},
        {"kernel": [laplacian_kernel], "C": [0.5, 5]},
        {},
    ],
)
def test_grids(grid, labelled):
    assert_same_search(lambda module: module.SVC(**EXACT), grid, *labelled()[:2], cv=3)


@pytest.mark.parametrize(
    ("scoring", "classes"), [("balanced_accuracy", 3), ("f1_macro", 3), ("f1", 2), ("roc_auc", 2)]
)
def test_scoring(scoring, classes, labelled):
    X, y, _ = labelled(classes)
    y = np.unique(y, return_inverse=True)[1]
    grid = {"nu": [0.3, 0.6]}
    assert_same_search(lambda module: module.NuSVC(**EXACT), grid, X, y, scoring=scoring)


@pytest.mark.parametrize("scoring", [None, "neg_mean_squared_error"])
def test_regression_with_groups_and_weights(scoring, curve):
    X, y, _ = curve
    fit = {"groups": np.arange(len(y)) % 7, "sample_weight": np.arange(len(y)) % 3 + 1.0}
    grid, options = {"C": [1, 5], "epsilon": [0.05, 0.3]}, {"scoring": scoring, "cv": GroupKFold(3)}
    assert_same_search(lambda module: module.SVR(tol=1e-7), grid, X, y, fit, **options)


def test_a_pipeline_is_fitted_to_each_split(labelled):
    X, y, _ = labelled()
    grid = {"svc__C": [0.5, 5], "standardscaler": [StandardScaler(), MinMaxScaler()]}
    frame = pd.DataFrame(X * [1, 10, 100, 1, 1], columns=list("abcde"))
    assert_same_search(
        lambda module: make_pipeline(StandardScaler(), module.SVC(**EXACT)), grid, frame, y, cv=3
    )


def test_precomputed(labelled):
    X, y, _ = labelled()
    assert_same_search(
        lambda m: m.SVC(kernel="precomputed", **EXACT), {"C": [0.5, 5]}, laplacian_kernel(X), y
    )


@pytest.mark.parametrize(
    ("estimator", "key", "values", "spec"),
    [
        (rkbs.SVC(kernel="laplacian"), "sigma", [0.5, 4], "laplacian:sigma={}"),
        (rkbs.SVC(kernel="poly:degree=7,coef0=1"), "degree", [1, 3], "poly:degree={},coef0=1"),
        (rkbs.NuSVC(kernel="matern"), "kernel.nu", [0.5, 2.5], "matern:nu={}"),
        (rkbs.ParzenClassifier(), "sigma", [0.7, 4], "rbf:sigma={}"),
        (rkbs.ParzenClassifier(space="linear"), "q", [2, 6], "linear:q={}"),
        (rkbs.BanachSVC(space="linear", tol=1e-6), "p", [2, 1.3], "linear:p={}"),
    ],
)
def test_keys_of_a_spec(estimator, key, values, spec, labelled):
    X, y, queries = labelled(2)
    ours = rkbs.GridSearch(estimator, {key: values}, cv=3).fit(X, y)
    name = "space" if getattr(estimator, "space", None) else "kernel"
    theirs = GridSearchCV(estimator, {name: [spec.format(v) for v in values]}, cv=3).fit(X, y)
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert_array_equal(ours.decision_function(queries), theirs.decision_function(queries))


def test_the_default_grid(labelled):
    X, y, _ = labelled(2)
    pipeline = make_pipeline(StandardScaler(), rkbs.SVC(tol=1e-6))
    search = rkbs.GridSearch(pipeline, cv=3).fit(X, y)
    assert search.best_params_.keys() == {"svc__C", "svc__gamma"}
    only = {name: [value] for name, value in search.best_params_.items()}
    known = GridSearchCV(pipeline, only, cv=3).fit(X, y).best_score_
    assert search.best_score_ == pytest.approx(known)


def test_trouble_is_reported(labelled):
    X, y, _ = labelled()
    with pytest.warns(FitFailedWarning, match="infeasible"):
        search = rkbs.GridSearch(rkbs.NuSVC(), {"nu": [1, 0.5]}).fit(X, y)
    assert list(search.cv_results_["rank_test_score"]) == [2, 1]
    with pytest.warns(ConvergenceWarning):
        rkbs.GridSearch(rkbs.SVC(max_iter=2), {"C": [1]}, refit=False).fit(X, y)
    for search, message in [
        (rkbs.GridSearch(rkbs.NuSVC(), {"nu": [1]}), "infeasible"),
        (rkbs.GridSearch(rkbs.SVC(), {"gama": [1]}), "gama"),
        (rkbs.GridSearch(rkbs.SVC(), {"C": []}), "non-empty"),
        (rkbs.GridSearch(rkbs.SVC(), scoring="roc_auc"), "scoring .*'roc_auc'"),
    ]:
        with pytest.raises(ValueError, match=message):
            search.fit(X, y)
    with pytest.raises(TypeError, match="GridSearchCV"):
        rkbs.GridSearch(svm.SVC()).fit(X, y)
