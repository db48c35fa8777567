"""Converted models, as onnxruntime runs them."""

import re
import unicodedata
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from onnxruntime import InferenceSession, SessionOptions
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument
from scipy import sparse
from skl2onnx import to_onnx
from sklearn import svm
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.multiclass import OneVsRestClassifier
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
    """skl2onnx takes text as objects only."""
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude=["number", "bool"]), object))


@pytest.mark.parametrize("flags", ["--space table --probability", "--categorical late,age"])
def test_a_loaded_model_takes_a_raw_table(flags, table, program, tmp_path):
    X, labels, _, queries = table
    X.join(labels).to_csv(tmp_path / "t.csv", index=False)
    program("train", "t.csv", "--scale", "standard", *flags.split(), "-o", "model")
    queries = pd.concat([queries, X[:20]])
    assert_converts(rkbs.load(tmp_path / "model"), queries, as_inputs(queries).iloc[:, ::-1])


def test_a_table_model_of_quantities_or_weighted_classes(table):
    X, labels, quantity, queries = table
    # Whole numbers that repeat are also compared as codes.
    X, queries = X.assign(code=X.index * 7 % 30), queries.assign(code=queries.index % 35)
    for estimator, y in [
        (rkbs.TableRegressor(), quantity),
        (rkbs.TableClassifier(class_weight={"pause": 3}), labels),
        (rkbs.TableClassifier(class_weight="balanced"), (labels == "leave").astype(int)),
    ]:
        assert_converts(estimator.fit(X, y), queries, as_inputs(queries))


@pytest.mark.parametrize(
    "X", [np.ones((12, 2)), sparse.eye_array(12, 2500).tocsr()], ids=["constant", "words"]
)
def test_a_table_model_without_axes(X):
    model = rkbs.TableRegressor().fit(X, np.arange(12.0))
    assert_converts(model, X, X.toarray() if sparse.issparse(X) else X)


@pytest.mark.parametrize(
    ("path", "label"),
    [("datasets/customers.csv", "left"), ("tests/python/fixtures/missing-word.csv", "bought")],
)
def test_the_gaps_of_a_file_as_pandas_reads_them(path, label):
    X = pd.read_csv(Path(__file__).parents[2] / path).drop(columns="customer", errors="ignore")
    y = X.pop(label)
    assert_converts(rkbs.TableClassifier().fit(X[:200], y[:200]), X, as_inputs(X))


def fit_levels(levels):
    """A model that gives each level a value of its own."""
    X = pd.DataFrame({"kind": pd.Categorical(levels * 3), "size": 1.0})
    return rkbs.BanachSVR(space="linear:p=2").fit(X, np.arange(len(X)) % len(levels))


@pytest.mark.parametrize(
    "levels",
    [
        ["", "Việt Nam", "한국", "Å", "a.b", "(x|y)*\\", "two\nlines", "None"],
        ["", "2", "2.5", "1.1", "1.10", "true", "many", "9007199254740993"],
        ["a.b", "2", "-2"],
        ["", "na", "İz", "iz", "οδος", "σ", "straße", "sk", "ǰ", "MB", "Mb"],
        [f"{number}th" for number in range(101)],
    ],
    ids=["words", "numerals", "no gaps", "cases", "many"],
)
def test_every_spelling_of_a_level(levels):
    cells = [
        *[unicodedata.normalize("NFD", level) for level in levels],
        *[f"\t {level}\u2003" for level in levels],
        *[change(level) for level in levels for change in (str.upper, str.lower, str.title)],
        *["\N{MINUS SIGN}2,0", "STRAẞE", "\u017fk", "s\u212a", "οδοσ", "ς", "\u0131z"],
        *["Viê\u0323t\xa0Nam", "Vie\u0302\u0323t Nam", "Viet Nam", "하\u11ab국", "\u212b", "axb"],
        *["?", " NA ", "#N/A", "null", "Null", np.nan, pd.NA, "new"],
        *["2.0", "+25e-1", " 2,5", "2,5,", "2x", "1.100", "1", "1e999", "9007199254740992"],
    ]
    queries = pd.DataFrame({"kind": pd.Series(cells, dtype=object), "size": 1.0})
    assert_converts(fit_levels(levels), queries)


def test_levels_of_one_value_given_as_numbers():
    queries = pd.DataFrame({"kind": [1.1, 2, 3, np.nan], "size": 1.0})
    assert_converts(fit_levels(["", "1.1", "1.10", "2"]), queries)


def test_dates_and_free_text_are_refused_by_name():
    rows = range(40)
    columns = {
        "sold": [f"2024-03-{1 + row % 28:02}" for row in rows],
        "remark": [f"parcel {row} came {row % 3} days late and the box was wet" for row in rows],
    }
    for name, cells in columns.items():
        X = as_inputs(pd.DataFrame({name: cells, "size": np.arange(40) % 7 / 2}))
        model = rkbs.TableRegressor().fit(X, X["size"])
        with pytest.raises(ValueError, match=f"'{name}' holds (dates|free text)"):
            to_onnx(model, X[:1])


def test_words_among_numbers_and_a_models_own_missing_words(program, tmp_path):
    rows = np.arange(60)
    sizes = [{0: ">20", 1: "-999"}.get(row % 9, str(row * 7 % 31 / 2)) for row in rows]
    kinds = np.array(["NA", "none", "eu"])[rows % 3]
    table = pd.DataFrame({"size": sizes, "kind": kinds, "y": rows % 9 + rows % 3})
    table.to_csv(tmp_path / "t.csv", index=False)
    program("train", "t.csv", "--method", "svr", "--missing", "none,-999", "-o", "model")
    kinds = pd.Series(["NA", "na", "none", "NONE", "?", "", "-999.0"], dtype=object)
    queries = pd.DataFrame({"size": [1, 2.5, -999, np.nan, 3, 4, 5], "kind": kinds})
    assert_converts(rkbs.load(tmp_path / "model"), queries)


def test_text_that_is_refused():
    model = fit_levels(["", "a", "b"])
    queries = pd.DataFrame({"kind": pd.Series(["a", None], dtype=object), "size": 1.0})
    with pytest.raises(InvalidArgument, match="'kind' has None"):
        run(to_onnx(model, queries), queries)
    with pytest.raises(ValueError, match="at least 20"):
        to_onnx(model, queries, target_opset=18)
    with pytest.raises(ValueError, match="'size' held numbers"):
        to_onnx(model, queries.astype(object))


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_number_that_predict_refuses_fails_the_run(bad, labelled):
    X, y, queries = labelled()
    converted = to_onnx(rkbs.SVC().fit(X, y), X)
    with pytest.raises(InvalidArgument, match="infinity, or a missing value"):
        run(converted, np.vstack([queries, queries[:1] + bad]))


def test_a_misspelt_input_is_refused(labelled):
    X, y, _ = labelled()
    X = pd.DataFrame(X[:, :2], columns=["net pay", "age"])
    model = rkbs.SVC().fit(X, y)
    with pytest.raises(ValueError, match=r"\['age'\], which are not among"):
        to_onnx(model, X[["age", "net pay"]].rename(columns={"age": "Age"}))
    inputs = X[["age", "net pay"]]
    session = InferenceSession(to_onnx(model, inputs).SerializeToString())
    feed = {
        each.name: inputs.iloc[:, [at]].to_numpy() for at, each in enumerate(session.get_inputs())
    }
    assert_array_equal(session.run(None, feed)[0], model.predict(X))


@pytest.mark.parametrize(
    "kernel", ["rbf:gamma=1", "laplacian:sigma=1", "matern:sigma=1", "radial-sinc:width=1"]
)
def test_clusters_far_from_the_centre(kernel, curve):
    X, y, queries = curve
    X, queries = (rows + 1e6 * (np.arange(len(rows)) % 2)[:, None] for rows in (X, queries))
    assert_converts(rkbs.SVR(kernel=kernel).fit(X, y), np.vstack([queries, X]))


@pytest.mark.parametrize("classes", [2, 4, "multilabel"])
@pytest.mark.parametrize(
    "binary",
    [
        rkbs.SVC(),
        rkbs.SVC(probability=True, class_weight={1: 9}),
        rkbs.ParzenClassifier(density=True),
        make_pipeline(StandardScaler(), rkbs.GridSearch(rkbs.SVC(), {"C": [1, 5]}, cv=2)),
    ],
    ids=["plain", "probability", "density", "pipeline"],
)
def test_one_against_the_rest(binary, classes, labelled):
    X, y, queries = labelled(2 if classes == "multilabel" else classes)
    model = OneVsRestClassifier(binary).fit(X, X[:, :3] > 0 if classes == "multilabel" else y)
    scores = model.decision_function(queries)
    scores = np.outer(scores, [-1, 1]) if classes == 2 else scores
    usual = model.predict_proba(queries) if hasattr(model, "predict_proba") else scores
    for is_raw, known in [(False, usual), (True, scores)]:
        options = {id(model): {"zipmap": False, "raw_scores": is_raw}}
        labels, numbers = run(to_onnx(model, queries, options=options), queries)
        assert_array_equal(labels, model.predict(queries))
        assert_close(numbers, known)


@pytest.mark.parametrize(
    "model",
    [
        OneVsRestClassifier(rkbs.SVC()),
        OneVsRestClassifier(svm.LinearSVC()),
        VotingClassifier([("a", OneVsRestClassifier(rkbs.SVC()))], flatten_transform=False),
    ],
    ids=["ours", "theirs", "nested"],
)
def test_the_labels_of_wrappers(model, labelled):
    X, y, queries = labelled(3)
    model = clone(model).fit(X, np.unique(y, return_inverse=True)[1])
    queries = queries.astype(np.float32)
    assert_array_equal(run(to_onnx(model, queries), queries)[0], model.predict(queries))


def test_probabilities_leave_the_label_to_the_scores(labelled):
    X, y, _ = labelled(2)
    queries = np.random.default_rng(0).normal(size=(500, X.shape[1]))
    model = rkbs.SVC(C=0.1, probability=True, class_weight={y[0]: 4}).fit(X, y)
    labels, chances = run(to_onnx(model, queries, options={"zipmap": False}), queries)
    is_later = model.decision_function(queries) > 0
    assert_array_equal(labels, model.classes_[is_later.astype(int)])
    assert (chances.argmax(axis=1) != is_later).any()


@pytest.mark.parametrize("wrap", [clone, OneVsRestClassifier])
def test_the_size_limit_counts_the_whole_file(wrap, labelled, monkeypatch):
    X, y, _ = labelled(4)
    model = wrap(rkbs.SVC(kernel="rbf + manhattan")).fit(np.tile(X, 20), y)
    size = to_onnx(model, np.tile(X, 20)).ByteSize()
    monkeypatch.setattr("rkbs.onnx._graph.MOST_BYTES", size * 1.05)
    to_onnx(model, np.tile(X, 20))
    monkeypatch.setattr("rkbs.onnx._graph.MOST_BYTES", size * 0.95)
    with pytest.raises(ValueError, match="2 GB"):
        to_onnx(model, np.tile(X, 20))


def test_what_is_refused(labelled):
    X, y, _ = labelled()
    with pytest.raises(TypeError, match="function"):
        to_onnx(rkbs.SVC(kernel=rbf_kernel).fit(X, y), X)
    with pytest.raises(ValueError, match="3 columns"):
        to_onnx(rkbs.SVC().fit(X, y), X[:, :3])
    with pytest.raises(ValueError, match="at least 12"):
        to_onnx(rkbs.SVC().fit(X, y), X, target_opset=11)
