"""Our grid search against scikit-learn's."""

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from imblearn import pipeline as imbalanced
from imblearn.over_sampling import SMOTE
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning
from sklearn.metrics import f1_score, get_scorer, make_scorer
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KernelCenterer, MinMaxScaler, StandardScaler

import rkbs

EXACT = {"tol": 1e-7, "break_ties": True}


def assert_same_search(build, grid, X, y, fit=None, shared_work=True, **options):
    ours = rkbs.GridSearch(build(rkbs), grid, **options).fit(X, y, **fit or {})
    theirs = GridSearchCV(build(svm), grid, **options).fit(X, y, **fit or {})
    assert ours.shared_work_ == shared_work
    assert ours.cv_results_.keys() == theirs.cv_results_.keys()
    assert ours.cv_results_["params"] == theirs.cv_results_["params"]
    for key in theirs.cv_results_:
        if ("_test_" in key or "_train_" in key) and not key.startswith("rank"):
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
@pytest.mark.parametrize("scoring", [None, "matthews_corrcoef"])
def test_keys_of_a_spec(estimator, key, values, spec, scoring, labelled):
    X, y, queries = labelled(2)
    ours = rkbs.GridSearch(estimator, {key: values}, scoring=scoring, cv=3).fit(X, y)
    assert ours.cv_results_["params"] == [{key: value} for value in values]
    name = "space" if getattr(estimator, "space", None) else "kernel"
    theirs = GridSearchCV(
        estimator, {name: [spec.format(v) for v in values]}, scoring=scoring, cv=3
    ).fit(X, y)
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert_array_equal(ours.decision_function(queries), theirs.decision_function(queries))


@pytest.mark.parametrize("scoring", [None, "average_precision"])
def test_the_default_grid(scoring, labelled):
    X, y, _ = labelled(2)
    y = y == "fig"
    pipeline = make_pipeline(StandardScaler(), rkbs.SVC(tol=1e-6))
    search = rkbs.GridSearch(pipeline, scoring=scoring, cv=3).fit(X, y)
    assert search.best_params_.keys() == {"svc__C", "svc__gamma"}
    only = {name: [value] for name, value in search.best_params_.items()}
    known = GridSearchCV(pipeline, only, scoring=scoring, cv=3).fit(X, y).best_score_
    assert search.best_score_ == pytest.approx(known)


@pytest.mark.parametrize("scoring", [None, "f1_micro"])
@pytest.mark.parametrize(
    ("estimator", "grid"),
    [
        (rkbs.ParzenClassifier(), None),
        (rkbs.ParzenClassifier(), {"sigma": [1, 30]}),
        (rkbs.ParzenClassifier(kernel="2 * rbf"), None),
        (rkbs.BanachSVC(space="linear:p=2", tol=1e-6), None),
        (rkbs.NuSVC(), None),
    ],
    ids=repr,
)
def test_the_winner_is_the_model_that_its_folds_scored(estimator, grid, scoring, labelled):
    X, y, _ = labelled(2, rows=90)
    X = X * [1, 10, 30, 1, 1]
    search = rkbs.GridSearch(estimator, grid, scoring=scoring, cv=3).fit(X, y)
    known = cross_val_score(search.best_estimator_, X, y, cv=3).mean()
    assert search.best_score_ == pytest.approx(known)
    repeated = clone(estimator).set_params(**search.best_params_)
    assert repeated.get_params() == search.best_estimator_.get_params()


class Listener:
    def __init__(self):
        self.tasks = []

    def setup(self, estimator, context):
        pass

    teardown = on_fit_task_begin = setup

    def on_fit_task_end(self, estimator, context):
        self.tasks.append(context.task_name)


def test_a_callback_hears_of_the_fits(labelled):
    listener = Listener()
    search = rkbs.GridSearch(rkbs.SVC(), {"C": [1, 5]}, cv=2).set_callbacks(listener)
    assert not search.fit(*labelled()[:2]).shared_work_
    assert listener.tasks.count("candidate-split-evaluation") == 4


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
        (rkbs.GridSearch(rkbs.SVC(), scoring="rock"), "scoring.*'rock'"),
        (rkbs.GridSearch(rkbs.SVC(), {"C": [1, -1]}, error_score="raise"), "C .*-1"),
    ]:
        with pytest.raises(ValueError, match=message):
            search.fit(X, y)
    with pytest.raises(TypeError, match="GridSearchCV"):
        rkbs.GridSearch(svm.SVC()).fit(X, y)


def exact_svc(module):
    return module.SVC(**EXACT)


@pytest.mark.parametrize(
    ("options", "shared_work"),
    [
        ({"n_jobs": 2, "verbose": 1, "pre_dispatch": 2}, True),
        ({"scoring": "f1_weighted"}, False),
        ({"scoring": make_scorer(f1_score, average="micro")}, False),
        ({"scoring": ["accuracy", "recall_macro"], "refit": "recall_macro"}, False),
        ({"return_train_score": True}, False),
    ],
)
def test_the_options_of_scikit_learn(options, shared_work, labelled):
    with joblib.parallel_config(backend="threading"):
        assert_same_search(
            exact_svc, {"C": [0.5, 5]}, *labelled()[:2], None, shared_work, **options
        )


def test_a_function_picks_the_candidate(labelled):
    search = rkbs.GridSearch(rkbs.SVC(), {"C": [1, 1e-3]}, refit=lambda _: 1).fit(*labelled()[:2])
    assert search.shared_work_ and search.best_estimator_.C == 1e-3


@pytest.mark.filterwarnings("ignore:One or more of the test scores")
@pytest.mark.parametrize("error_score", [np.nan, -7])
@pytest.mark.parametrize(
    "grid", [{"C": [1, -1, 5], "gamma": [0.1, -2]}, {"kernel": ["rbf", "none"], "C": [1, 5]}]
)
def test_one_bad_candidate_spoils_no_other(grid, error_score, labelled):
    with pytest.warns(FitFailedWarning):
        assert_same_search(exact_svc, grid, *labelled()[:2], error_score=error_score, cv=3)


def test_a_sampler_acts_on_training_rows_only(labelled):
    X, y, _ = labelled()
    kept = (y != "fig") | (np.arange(len(y)) % 3 == 0)

    def build(module):
        return imbalanced.make_pipeline(StandardScaler(), SMOTE(random_state=0), exact_svc(module))

    grid = {"svc__C": [0.5, 5], "smote__k_neighbors": [2, 4]}
    assert_same_search(build, grid, X[kept], y[kept], cv=3)


class KernelValues(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.training_ = X
        return self

    def transform(self, X):
        return laplacian_kernel(X, self.training_)


@pytest.mark.parametrize("first", [KernelValues(), KernelCenterer()], ids=repr)
def test_a_pipeline_before_a_precomputed_kernel(first, labelled):
    X, y, _ = labelled()
    X = X if isinstance(first, KernelValues) else laplacian_kernel(X)

    def build(module):
        return make_pipeline(first, module.SVC(kernel="precomputed", **EXACT))

    assert_same_search(build, {"svc__C": [0.5, 5]}, X, y, cv=3)


def test_metadata_routing(labelled):
    X, y, _ = labelled()
    fit = {"sample_weight": np.arange(len(y)) % 3 + 1.0, "groups": np.arange(len(y)) % 7}

    def build(module):
        scaler = StandardScaler().set_fit_request(sample_weight=True)
        return make_pipeline(scaler, exact_svc(module).set_fit_request(sample_weight=True))

    with sklearn.config_context(enable_metadata_routing=True):
        scorer = get_scorer("accuracy").set_score_request(sample_weight=False)
        grid = {"svc__C": [0.5, 5]}
        assert_same_search(build, grid, X, y, fit, False, scoring=scorer, cv=GroupKFold(3))


def test_weights_reach_the_last_step_whatever_the_scorer(labelled):
    X, y, _ = labelled()
    pipeline, weights = make_pipeline(StandardScaler(), exact_svc(rkbs)), np.arange(len(y)) % 3 + 1
    shared, alone = (
        rkbs.GridSearch(pipeline, {"svc__C": [0.5, 5]}, scoring=scoring).fit(X, y, weights)
        for scoring in ("accuracy", "f1_micro")
    )
    assert (shared.shared_work_, alone.shared_work_) == (True, False)
    assert_allclose(shared.cv_results_["mean_test_score"], alone.cv_results_["mean_test_score"])


def test_other_estimators(labelled):
    X, y, _ = labelled()
    assert_same_search(lambda _: svm.SVC(), {"C": [0.5, 5]}, X, y, shared_work=False)
    grid = {"svc": [svm.SVC(), rkbs.NuSVC()], "svc__gamma": [0.1]}
    assert not rkbs.GridSearch(make_pipeline(rkbs.SVC()), grid).fit(X, y).shared_work_
    inside = rkbs.GridSearch(
        rkbs.OneClassSVM(), {"nu": [0.6, 0.1]}, scoring=lambda model, X: model.predict(X).mean()
    )
    assert inside.fit(X).best_params_ == {"nu": 0.1}
