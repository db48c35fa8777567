"""The five estimators against scikit-learn's."""

import inspect
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics.pairwise import chi2_kernel, laplacian_kernel
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rkbs

NAMES = ["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM"]
KERNELS = [
    {},
    {"gamma": "auto"},
    {"gamma": 0.7},
    {"kernel": "poly", "degree": 2, "coef0": 1.0},
    {"kernel": laplacian_kernel},
]


def both(name, **parameters):
    return [getattr(module, name)(tol=1e-7, **parameters) for module in (rkbs, svm)]


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def assert_agree(ours, theirs, queries):
    for name in ["support_", "n_support_", "support_vectors_", "shape_fit_", "fit_status_"]:
        mine, known = getattr(ours, name), getattr(theirs, name)
        assert type(mine) is type(known), name
        assert_array_equal(dense(mine), dense(known), name, strict=True)
    for name in ["dual_coef_", "intercept_", "offset_", "coef_", "class_weight_"]:
        if hasattr(theirs, name):
            mine, known = getattr(ours, name), getattr(theirs, name)
            assert type(mine) is type(known), name
            assert_allclose(dense(mine), dense(known), 1e-3, 1e-3, err_msg=name, strict=True)
    assert np.shape(ours.n_iter_) == np.shape(theirs.n_iter_)
    is_regressor = not hasattr(theirs, "decision_function")
    for method in ["predict"] if is_regressor else ["decision_function", "score_samples"]:
        if hasattr(theirs, method):
            mine, known = getattr(ours, method)(queries), getattr(theirs, method)(queries)
            assert_allclose(mine, known, 1e-4, 1e-4, err_msg=method, strict=True)
    if not is_regressor:
        assert_array_equal(ours.predict(queries), theirs.predict(queries), strict=True)


@pytest.fixture
def data(labelled, curve):
    return lambda name: labelled() if name.endswith("SVC") else curve


@pytest.mark.parametrize("name", NAMES)
def test_parameters_and_defaults(name):
    def parameters(module):
        signature = inspect.signature(getattr(module, name))
        return [(p.name, p.kind, p.default) for p in signature.parameters.values()]

    defaults = {"warm_start": False, "scale": None}
    defaults |= {"loss": None, "cell_rows": None} if name in ("SVC", "SVR") else {}
    defaults |= {"positive": None, "threshold": None} if name.endswith("SVC") else {}
    defaults |= {"probability": False} if name.endswith("SVR") else {}
    added = [(key, inspect.Parameter.KEYWORD_ONLY, value) for key, value in defaults.items()]
    assert set(parameters(rkbs)) == {*parameters(svm), *added}


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: "-".join(kernel))
@pytest.mark.parametrize("name", NAMES)
def test_kernels(name, kernel, data):
    X, y, queries = data(name)
    if name == "OneClassSVM":
        X, queries = X + 1, queries + 1
    ours, theirs = (model.fit(X, y) for model in both(name, **kernel))
    assert_agree(ours, theirs, queries)
    assert {key for key in vars(theirs) if re.fullmatch("[a-z].*_", key)} <= set(dir(ours))


@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
@pytest.mark.parametrize("shape", ["ovr", "ovo"])
@pytest.mark.parametrize("classes", [2, 4])
def test_signs_and_layout(classes, shape, layout, labelled):
    X, y, queries = labelled(classes)
    models = both("SVC", kernel="linear", C=0.1, decision_function_shape=shape)
    ours, theirs = (model.fit(layout(X), y) for model in models)
    assert_array_equal(ours.classes_, theirs.classes_)
    assert_agree(ours, theirs, layout(queries))


def test_sparse_attributes_follow_the_configuration(curve):
    X, y, queries = curve
    with config_context(sparse_interface="sparray"):
        models = (model.fit(sparse.csr_array(X), y) for model in both("SVR", kernel="linear"))
        assert_agree(*models, queries)


@pytest.mark.filterwarnings("ignore:the kernel is indefinite")
def test_sigmoid(labelled):
    X, y, queries = labelled()
    models = both("SVC", kernel="sigmoid", gamma=0.02, coef0=-0.5)
    assert_agree(*(model.fit(X, y) for model in models), queries)


@pytest.mark.parametrize("name", NAMES)
def test_sample_weights(name, data):
    X, y, queries = data(name)
    weights = np.random.default_rng(0).uniform(0.2, 3, len(y))
    assert_agree(*(model.fit(X, y, weights) for model in both(name)), queries)


@pytest.mark.parametrize("class_weight", ["balanced", {"fig": 4.0}])
def test_class_weights(class_weight, labelled):
    X, y, queries = labelled()
    weights = np.arange(len(y)) % 3 + 0.5
    models = both("SVC", class_weight=class_weight)
    assert_agree(*(model.fit(X, y, weights) for model in models), queries)


def test_nu_svc_says_that_it_ignores_class_weights(labelled):
    X, y, queries = labelled()
    with pytest.warns(rkbs.FitWarning, match="ignores class_weight"):
        models = [model.fit(X, y) for model in both("NuSVC", class_weight={"fig": 4.0})]
    assert_agree(*models, queries)


def test_rows_of_weight_zero_still_count_in_the_default_gamma(labelled):
    X, y, queries = labelled()
    ours, theirs = (model.fit(X, y, np.abs(X[:, 0]) < 1.5) for model in both("SVC"))
    assert_allclose(ours.decision_function(queries), theirs.decision_function(queries), atol=1e-4)


@pytest.mark.parametrize("name", NAMES)
def test_precomputed(name, data):
    X, y, queries = data(name)
    models = (model.fit(laplacian_kernel(X), y) for model in both(name, kernel="precomputed"))
    assert_agree(*models, laplacian_kernel(queries, X))


def test_tied_votes(labelled):
    X, y, _ = labelled(4)
    queries = np.random.default_rng(0).normal(size=(3000, 5))
    labels = []
    for break_ties in (False, True):
        ours, theirs = (m.fit(X, y) for m in both("SVC", kernel="linear", break_ties=break_ties))
        labels.append(ours.predict(queries))
        assert_array_equal(labels[-1], theirs.predict(queries))
    assert (labels[0] != labels[1]).any()
    assert_array_equal(labels[1], ours.classes_[ours.decision_function(queries).argmax(axis=1)])


def test_infinite_c_is_a_hard_margin():
    X, y = [[0.0, 0.0], [1.0, -1.0], [0.0, 3.0], [4.0, 5.0]], [0, 0, 1, 1]
    assert_agree(*(model.fit(X, y) for model in both("SVC", kernel="linear", C=np.inf)), X)
    with pytest.raises(ValueError, match="cannot be separated"):
        rkbs.SVC(kernel="linear", C=np.inf).fit([[0], [1], [2]], [0, 1, 0])


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities(classes, labelled):
    """The folds behind the sigmoids are random, so these agree only roughly."""
    X, y, queries = labelled(classes, rows=900)
    uneven = (y != "fig") | (np.arange(len(y)) % 3 == 0)
    X, y = X[uneven], y[uneven]
    ours, theirs = (m.fit(X, y) for m in both("SVC", probability=True, random_state=0))
    assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries), atol=0.07)
    assert_allclose(ours.probA_, theirs.probA_, rtol=0.2)
    assert_allclose(ours.probB_, theirs.probB_, atol=0.15)
    assert not hasattr(rkbs.SVC(), "predict_proba")


def test_inside_a_pipeline_and_a_search(labelled):
    X, y, queries = labelled()
    grid = {"svc__C": [0.3, 3], "svc__gamma": ["scale", 0.05]}
    ours, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), model), grid, cv=3).fit(X, y)
        for model in both("SVC")
    )
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert_array_equal(ours.predict(queries), theirs.predict(queries))


def test_precomputed_matrices_are_split_both_ways(labelled):
    X, y, _ = labelled()
    models = both("SVC", kernel="precomputed")
    assert_allclose(*(cross_val_score(model, laplacian_kernel(X), y) for model in models))


@pytest.mark.parametrize("classes", [2, 3])
def test_inside_calibration(classes, labelled):
    X, y, queries = labelled(classes)
    ours, theirs = (CalibratedClassifierCV(m, ensemble=False).fit(X, y) for m in both("SVC"))
    assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries), atol=1e-4)


def test_gamma_completes_chi2(labelled):
    X, y, queries = labelled(2)
    ours = rkbs.SVC(kernel="chi2", gamma=0.7, tol=1e-8).fit(abs(X), y)
    theirs = svm.SVC(kernel=lambda a, b: chi2_kernel(a, b, gamma=0.7), tol=1e-8).fit(abs(X), y)
    scores = (model.decision_function(abs(queries)) for model in (ours, theirs))
    assert_allclose(*scores, atol=1e-5)
