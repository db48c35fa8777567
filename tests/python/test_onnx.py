"""Converted models, as onnxruntime runs them."""

import re

import numpy as np
import onnx
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from onnxruntime import InferenceSession, SessionOptions
from scipy import sparse
from skl2onnx import to_onnx
from sklearn import svm
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rkbs
import rkbs.onnx

pytestmark = pytest.mark.filterwarnings("ignore::rkbs.FitWarning")

# The share of the largest value by which any may differ.
PRECISION = 1e-7

KERNELS = [
    *[
        "rbf",
        "linear",
        "poly",
        "sigmoid",
        "laplacian",
        "matern",
        "manhattan",
        "chi2",
        "intersection",
        "sinc",
    ],
    *["radial-sinc", "mgf-gaussian:width=4,p=1.5", "mgf:width=3", "twinpeak:width=5"],
    *["rbf:sigma=2", "poly:degree=2,coef0=-1", "matern:nu=0.5", "matern:nu=2.5"],
    "twinpeak:width=5,p=1.23",
    "twinpeak:width=5,p=6",
    "symmetrised(mgf:width=4,q=3)",
    "0.5 * linear + 2 * (rbf + laplacian) * manhattan",
    "columns(manhattan; 2) + columns(rbf; 3, 1) + mapped(matern; 1:0.5 2:-1, 3:2)",
]
SPACES = [
    *["rbf", "laplacian", "matern", "sinc", "mgf", "mgf-gaussian", "twinpeak", "linear"],
    "rbf:order=1,nodes=64",
    "rbf:nodes=64",
    "sum(rbf + 2 * columns(manhattan; 2)):p=1.3",
    "table",
]


def run(converted, X):
    onnx.checker.check_model(converted, full_check=True)
    options = SessionOptions()
    options.intra_op_num_threads = 1
    session = InferenceSession(converted.SerializeToString(), options)
    names = [each.name for each in session.get_inputs()]
    inputs = [X[[name]].to_numpy() for name in names] if hasattr(X, "columns") else [X]
    return session.run(None, dict(zip(names, inputs, strict=True)))


def assert_close(found, known, precision=PRECISION):
    assert_allclose(found, known, rtol=0, atol=precision * np.abs(known).max())


def assert_converts(model, queries, inputs=None, precision=PRECISION, **settings):
    inputs = queries if inputs is None else inputs
    options = {"zipmap": False} if is_classifier(model) else None
    *labels, numbers = run(to_onnx(model, inputs[:1], options=options, **settings), inputs)
    if is_regressor(model):
        assert_close(numbers, model.predict(queries)[:, None], precision)
        return
    assert_array_equal(labels[0].ravel(), model.predict(queries))
    scores = model.decision_function(queries)
    if not is_classifier(model):
        assert_close(numbers, scores[:, None], precision)
        return
    last = model[-1] if hasattr(model, "steps") else getattr(model, "best_estimator_", model)
    if hasattr(model, "predict_proba"):
        assert_close(numbers, model.predict_proba(queries), precision)
        options = {id(last): {"raw_scores": True}}
        numbers = run(to_onnx(model, inputs[:1], options=options, **settings), inputs)[1]
    if scores.ndim == 1:
        is_first = isinstance(last, rkbs.SVC | rkbs.NuSVC) and not hasattr(model, "predict_proba")
        scores = np.outer(scores, [1, -1] if is_first else [-1, 1])
    assert_close(numbers, scores, precision)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "estimator",
    [
        rkbs.SVC(),
        rkbs.SVC(probability=True, break_ties=True),
        rkbs.NuSVC(kernel="linear", decision_function_shape="ovo"),
        rkbs.SVR(),
        rkbs.SVR(epsilon=100),
        rkbs.NuSVR(),
        rkbs.OneClassSVM(),
        rkbs.ParzenClassifier(),
        rkbs.ParzenClassifier(kernel="linear"),
        rkbs.ParzenClassifier(density=True),
        rkbs.ParzenClassifier(space="rbf:q=4,nodes=64"),
        rkbs.BanachSVC(space="rbf:p=1.5,nodes=64", probability=True),
        rkbs.BanachSVR(space="rbf:p=1.5,nodes=64"),
        rkbs.GridSearch(rkbs.SVC(), {"C": [1, 5]}, cv=2),
    ],
    ids=repr,
)
def test_every_estimator(estimator, classes, labelled):
    X, y, queries = labelled(classes)
    y = np.sin(X[:, 0]) if is_regressor(estimator) else y
    assert_converts(clone(estimator).fit(X, y), queries)


@pytest.mark.parametrize("kernel", KERNELS)
def test_every_kernel(kernel, curve):
    X, y, queries = curve
    queries = np.vstack([queries + 2, abs(X[:5])])
    assert_converts(rkbs.SVR(kernel=kernel).fit(abs(X), y), queries)


@pytest.mark.parametrize("space", SPACES)
def test_every_space_within_and_beyond_its_window(space, labelled):
    X, y, queries = labelled(2, 60)
    queries = np.vstack([queries[:, :2], [[0, 40], [-40, 40]]])
    model = rkbs.ParzenClassifier(space=space, tol=0.1).fit(X[:, :2] + [3, 0], y)
    assert_converts(model, queries[:-2] + np.array([3, 0]))
    assert_converts(model, queries[-2:] / (10 if "mgf" in space else 1))


@pytest.mark.parametrize(
    ("estimator", "tested"),
    [(rkbs.SVC(kernel="none"), [*KERNELS, "precomputed"]), (rkbs.BanachSVC(space="none"), SPACES)],
)
def test_no_built_in_name_is_left_out(estimator, tested):
    with pytest.raises(ValueError, match="choose from") as refusal:
        estimator.fit([[0], [1]], [0, 1])
    names = str(refusal.value).partition("choose from ")[2].split(", ")
    family = re.compile(r"[\w-]+").match
    assert {family(name)[0] for name in names} <= {family(spec)[0] for spec in tested}


@pytest.mark.parametrize(
    "kernel", ["rbf:sigma=0.01 + 2 * manhattan:sigma=0.001", "twinpeak:width=0.01"]
)
def test_densities_far_from_the_data(kernel, labelled):
    X, y, queries = labelled()
    assert_converts(rkbs.ParzenClassifier(kernel=kernel, density=True).fit(X, y), queries)


def test_precomputed_sparse_and_distant_data(labelled):
    X, y, queries = labelled()
    assert_converts(rkbs.SVC(kernel="precomputed").fit(rbf_kernel(X), y), rbf_kernel(queries, X))
    assert_converts(rkbs.SVC().fit(sparse.csr_array(X), y), queries)
    assert_converts(rkbs.SVC().fit(X + 1e7, y), queries + 1e7)


@pytest.mark.parametrize("opset", [12, 15, 18, None])
def test_a_pipeline_in_single_precision(opset, labelled):
    X, y, queries = labelled()
    model = make_pipeline(StandardScaler(), rkbs.SVC(kernel="manhattan", probability=True))
    assert_converts(model.fit(X, y), queries.astype(np.float32), None, 1e-5, target_opset=opset)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("probability", [False, True])
@pytest.mark.parametrize("labels", [[3, 7], ["a", "b", "c"]])
def test_the_outputs_are_those_of_scikit_learns_svc(labels, probability, labelled):
    X, y, queries = labelled(len(labels))
    y, queries = np.array(labels)[np.unique(y, return_inverse=True)[1]], queries.astype(np.float32)
    ours, theirs = (
        to_onnx(
            make_pipeline(StandardScaler(), module.SVC(probability=probability, tol=1e-6)).fit(
                X, y
            ),
            queries,
        )
        for module in (rkbs, svm)
    )
    assert list(ours.graph.output) == list(theirs.graph.output)
    (found_labels, found), (known_labels, known) = run(ours, queries), run(theirs, queries)
    assert_array_equal(found_labels, known_labels)
    assert_allclose(pd.DataFrame(found), pd.DataFrame(known), atol=0.15 if probability else 1e-4)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "model",
    [
        rkbs.SVC(probability=True),
        CalibratedClassifierCV(rkbs.SVC(), ensemble=False),
        CalibratedClassifierCV(make_pipeline(StandardScaler(), rkbs.ParzenClassifier()), cv=2),
        StackingClassifier(
            [("a", rkbs.ParzenClassifier(density=True)), ("b", rkbs.NuSVC(probability=True))], cv=2
        ),
    ],
    ids=["alone", "calibrated", "calibrated pipeline", "stacked"],
)
def test_dictionaries_of_probabilities(model, classes, labelled):
    X, y, queries = labelled(classes)
    model = clone(model).fit(X, np.unique(y, return_inverse=True)[1])
    queries = queries.astype(np.float64 if isinstance(model, rkbs.SVC) else np.float32)
    labels, probabilities = run(to_onnx(model, queries), queries)
    assert_array_equal(labels, model.predict(queries))
    assert_allclose(pd.DataFrame(probabilities), model.predict_proba(queries), atol=1e-5)


def as_inputs(frame):
    """Words are text, and their gaps are empty."""
    return frame.assign(plan=frame.plan.fillna("").astype(object))


@pytest.mark.parametrize("flags", ["--space table --probability", "--categorical late,age"])
def test_a_loaded_model_takes_a_raw_table(flags, table, program, tmp_path):
    X, labels, _, queries = table
    X.join(labels).to_csv(tmp_path / "t.csv", index=False)
    program("train", "t.csv", "--scale", "standard", *flags.split(), "-o", "model")
    queries = pd.concat([queries, X[:20]])
    assert_converts(rkbs.load(tmp_path / "model"), queries, as_inputs(queries).iloc[:, ::-1])


def test_a_table_space_regression(table):
    X, _, quantity, queries = table
    assert_converts(rkbs.BanachSVR(space="table").fit(X, quantity), queries, as_inputs(queries))


def test_what_is_refused(labelled):
    X, y, _ = labelled()
    with pytest.raises(TypeError, match="function"):
        to_onnx(rkbs.SVC(kernel=rbf_kernel).fit(X, y), X)
    with pytest.raises(ValueError, match="3 columns"):
        to_onnx(rkbs.SVC().fit(X, y), X[:, :3])
    with pytest.raises(ValueError, match="at least 12"):
        to_onnx(rkbs.SVC().fit(X, y), X, target_opset=11)
