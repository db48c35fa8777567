"""Models on their way between Python, the program and LIBSVM."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from libsvm import svmutil
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_regressor
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

import rkbs

ROOT = Path(__file__).parents[2]
SAVED_BY_RUST = ROOT / "crates/rkbs/tests/formats/saved"
ANSWERS = ("predict", "decision_function", "predict_proba")

# Each estimator, and the flags that give the program's.
KINDS = [
    (rkbs.SVC(probability=True), "--probability"),
    (rkbs.NuSVC(kernel="matern"), "--method nu-svc --kernel matern"),
    (rkbs.SVR(), "--method svr"),
    (rkbs.NuSVR(kernel="linear"), "--method nu-svr --kernel linear"),
    (rkbs.OneClassSVM(), "--method one-class"),
    (rkbs.ParzenClassifier(), "--method parzen"),
    (rkbs.ParzenClassifier(density=True), "--method parzen-density"),
    (rkbs.ParzenClassifier(space="rbf:q=4,nodes=64"), "--method parzen --space rbf:q=4,nodes=64"),
    (rkbs.BanachSVC(space="rbf:p=1.5,nodes=64"), "--space rbf:p=1.5,nodes=64"),
    (rkbs.BanachSVR(space="rbf:p=1.5,nodes=64"), "--method svr --space rbf:p=1.5,nodes=64"),
    (rkbs.TableClassifier(), "--space table"),
    (rkbs.BanachSVR(space="sum(rbf + linear):p=1.5"), "--method svr --space sum(rbf+linear):p=1.5"),
]


def assert_same_answers(found, known, queries):
    for name in ANSWERS:
        assert hasattr(found, name) == hasattr(known, name), name
        if hasattr(known, name):
            assert_same(getattr(found, name)(queries), getattr(known, name)(queries))


def assert_same(found, known):
    if known.dtype.kind == "f":
        assert_allclose(found.astype(float), known, rtol=1e-9, atol=1e-11)
    else:
        assert_array_equal(found.astype(str), known.astype(str))


@pytest.fixture
def predicted(program, tmp_path):
    """What the program predicts for a frame with the model in the file ``model``."""

    def run(frame):
        frame.to_csv(tmp_path / "queries.csv", index=False)
        program("predict", "model", "queries.csv", "-o", "answers")
        return np.array((tmp_path / "answers").read_text().splitlines())

    return run


@pytest.fixture
def reloaded(tmp_path):
    def run(model):
        rkbs.save(model, tmp_path / "model")
        return rkbs.load(tmp_path / "model")

    return run


def frames(estimator, labelled):
    X, y, queries = labelled(4)
    y = pd.Series(np.sin(X[:, 0]) if is_regressor(estimator) else y, name="target")
    X, queries = (
        pd.DataFrame(a * [1, 10, 100, 1, 1] + 5, columns=[*"abcde"]) for a in (X, queries)
    )
    return X, y, queries


@pytest.mark.parametrize("estimator", [kind[0] for kind in KINDS], ids=repr)
def test_from_python_to_the_program_and_back(estimator, labelled, reloaded, predicted):
    X, y, queries = frames(estimator, labelled)
    pipeline = make_pipeline(StandardScaler(), clone(estimator)).fit(X, y)
    loaded = reloaded(pipeline)
    assert type(loaded) is type(estimator) and loaded.report_ == pipeline[-1].report_
    assert_same_answers(pickle.loads(pickle.dumps(loaded)), pipeline, queries)
    shuffled = queries[[*"edcba"]]
    assert_same(loaded.predict(shuffled.assign(id="x")), pipeline.predict(queries))
    assert_same(predicted(shuffled), pipeline.predict(queries))


@pytest.mark.parametrize(("estimator", "flags"), KINDS, ids=[kind[1] for kind in KINDS])
def test_from_the_program_to_python_and_back(
    estimator, flags, table, program, tmp_path, reloaded, predicted
):
    X, labels, quantity, queries = table
    X.join(quantity if is_regressor(estimator) else labels).to_csv(tmp_path / "t.csv", index=False)
    label = ["--label", str(X.shape[1] + 1)]
    program("train", "t.csv", *label, "--scale", "standard", *flags.split(), "-o", "model")
    loaded, known = rkbs.load(tmp_path / "model"), predicted(queries)
    assert type(loaded) is type(estimator)
    assert_same(known, loaded.predict(queries))
    assert_same_answers(reloaded(loaded), loaded, queries)
    assert_same(predicted(queries), loaded.predict(queries))


def test_a_table_model_of_a_raw_table(table, reloaded, predicted):
    X, labels, _, queries = table
    X = X.assign(plan=X.plan.str.normalize("NFD"))
    model = rkbs.BanachSVC(space="table", probability=True).fit(X, labels)
    loaded = reloaded(model)
    assert type(loaded) is rkbs.TableClassifier
    assert (loaded.parts_, loaded.space_) == (model.parts_, model.space_)
    assert_same_answers(loaded, model, queries)
    assert_same(predicted(queries), model.predict(queries))


def assert_same_file(estimator, path, flags, program, folder):
    program("train", path, *flags.split(), "-o", "program")
    frame = pd.read_csv(path)
    rkbs.save(clone(estimator).fit(frame.iloc[:, :-1], frame.iloc[:, -1]), folder / "python")
    assert (folder / "python").read_text() == (folder / "program").read_text()


@pytest.mark.parametrize(
    ("estimator", "flags"),
    [
        (rkbs.TableClassifier(), ""),
        (rkbs.ParzenClassifier(), "--method parzen"),
    ],
    ids=["table", "parzen"],
)
def test_python_and_the_program_save_the_same_model(estimator, flags, program, tmp_path):
    with pytest.warns(rkbs.FitWarning) as caught:
        assert_same_file(estimator, ROOT / "datasets/customers.csv", flags, program, tmp_path)
    assert any("customer" in str(warning.message) for warning in caught)


@pytest.mark.filterwarnings("ignore::rkbs.FitWarning")
def test_they_save_the_same_regression(table, program, tmp_path):
    X, _, quantity, _ = table
    X.join(quantity.round(3)).to_csv(tmp_path / "t.csv", index=False)
    assert_same_file(rkbs.TableRegressor(), tmp_path / "t.csv", "", program, tmp_path)


@pytest.mark.parametrize("break_ties", [False, True])
def test_tied_votes_fall_alike_everywhere(break_ties, labelled, reloaded, predicted):
    X, y, _ = labelled(4)
    queries = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 5)), columns=[*"abcde"])
    model = rkbs.SVC(kernel="linear", break_ties=break_ties)
    known = model.fit(pd.DataFrame(X, columns=queries.columns), y).predict(queries)
    assert_same(reloaded(model).predict(queries), known)
    assert_same(predicted(queries), known)
    assert (model.set_params(break_ties=not break_ties).predict(queries) != known).any()


@pytest.mark.parametrize(
    "classes", [[-1, 10, 9], ["1", "10", "9"], [2.0, 1.0], [True, False], ["a b", 'é"'], [2**62, 1]]
)
def test_labels_keep_their_type(classes, labelled, reloaded):
    X, y, queries = labelled(len(classes))
    model = rkbs.SVC().fit(X, np.array(classes)[np.unique(y, return_inverse=True)[1]])
    found, known = reloaded(model).predict(queries), model.predict(queries)
    assert found.dtype == known.dtype and (found == known).all()


@pytest.mark.parametrize("spellings", ["+1 -1", "9 10", "0.5 2", "TRUE FALSE", "1 other", "1_0 2"])
def test_the_programs_labels_get_the_type_of_pandas(spellings, program, tmp_path):
    rows = [
        f"{x},{label}"
        for x, label in zip([0, 0.1, 1, 1.1], np.repeat(spellings.split(), 2), strict=True)
    ]
    (tmp_path / "t.csv").write_text("\n".join(["x,y", *rows]))
    program("train", "t.csv", "-o", "model")
    frame = pd.read_csv(tmp_path / "t.csv")
    assert rkbs.load(tmp_path / "model").predict(frame).tolist() == frame.y.tolist()


@pytest.mark.parametrize(
    "scalers",
    [
        [MinMaxScaler((-1, 2))],
        [StandardScaler(with_mean=False), "passthrough"],
        [StandardScaler(with_std=False), make_pipeline(MinMaxScaler())],
    ],
    ids=repr,
)
def test_scalers(scalers, labelled, reloaded):
    X, y, queries = frames(rkbs.SVC(), labelled)
    search = rkbs.GridSearch(make_pipeline(*scalers, rkbs.SVC()), {"svc__C": [1, 5]}, cv=2)
    assert_same_answers(reloaded(search.fit(X.assign(e=3), y)), search, queries)


@pytest.mark.parametrize("spell", [str, str.lower, str.upper])
def test_flags_are_the_same_labels_in_any_case(spell, program, tmp_path):
    X, y = pd.DataFrame({"x": [0, 0.1, 1, 1.1]}), pd.Series([False, False, True, True], name="y")
    X.assign(y=y.astype(str).map(spell)).to_csv(tmp_path / "t.csv", index=False)
    rkbs.save(rkbs.SVC().fit(X, y), tmp_path / "model")
    assert json.loads(program("predict", "model", "t.csv", "--json"))["accuracy"] == 1
    X.assign(y=["false", "FALSE", "True", "true"]).to_csv(tmp_path / "mixed.csv", index=False)
    program("train", "mixed.csv", "-o", "model")
    assert json.loads(program("predict", "model", "t.csv", "--json"))["accuracy"] == 1
    assert rkbs.load(tmp_path / "model").score(X, y) == 1


def assert_refits_alike(loaded, X, y, queries):
    known = answers(loaded, queries)
    for model in (clone(loaded), loaded):
        assert_allclose(answers(model.fit(X, y), queries), known, atol=0.01)


def answers(model, queries):
    return getattr(model, "decision_function", model.predict)(queries)


@pytest.mark.parametrize(
    "steps",
    [
        [StandardScaler(), rkbs.SVC(C=30, class_weight={"fig": 5}, probability=True)],
        [StandardScaler(), rkbs.SVC(C=np.inf)],
        [MinMaxScaler(), rkbs.NuSVC(nu=0.3, tol=1e-5)],
        [MinMaxScaler((-1, 2)), rkbs.SVR(kernel="poly", C=0.2, epsilon=0.5)],
        [MinMaxScaler(), StandardScaler(with_mean=False), rkbs.NuSVR(nu=0.2, C=3)],
        [StandardScaler(with_std=False), rkbs.OneClassSVM(nu=0.1, scale="minmax")],
        [rkbs.ParzenClassifier(density=True, priors=[7, 2, 1, 1], scale="standard")],
        [StandardScaler(), rkbs.BanachSVC(space="rbf:p=1.5,nodes=64", C=9, random_state=3)],
        [rkbs.TableRegressor(C=3, p=1.5, random_state=2)],
    ],
    ids=lambda steps: type(steps[-1]).__name__,
)
def test_a_loaded_estimator_repeats_its_fit(steps, labelled, reloaded):
    X, y, queries = frames(steps[-1], labelled)
    loaded = reloaded(make_pipeline(*steps).fit(X, y))
    assert_refits_alike(loaded, X, y, queries)
    assert_refits_alike(reloaded(loaded), X, y, queries)


@pytest.mark.parametrize(
    "flags",
    [
        "-C 20 --class-weight fig=4",
        "--method svr -C 0.1 --epsilon 0.6",
        "--method parzen-density --class-weight fig=4",
    ],
)
def test_a_model_of_the_program_repeats_its_fit(flags, labelled, program, tmp_path):
    X, y, queries = frames(rkbs.SVR() if "svr" in flags else rkbs.SVC(), labelled)
    X.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    program("train", "t.csv", "--scale", "minmax", "-o", "model", *flags.split())
    assert_refits_alike(rkbs.load(tmp_path / "model"), X, y, queries)


def test_a_loaded_estimator_has_the_saved_parameters(labelled, reloaded):
    given = {"C": 4, "class_weight": "balanced", "tol": 0.01, "max_iter": 900, "scale": "minmax"}
    found = clone(reloaded(rkbs.SVC(**given).fit(*labelled()[:2]))).get_params()
    assert {name: found[name] for name in given} == given


def test_unknown_settings_must_be_set_before_a_fit(labelled, reloaded):
    X, y, _ = labelled()
    old = clone(rkbs.load(SAVED_BY_RUST / "2" / "svc-sparse.json"))
    with pytest.raises(ValueError, match="set C, class_weight, scale with"):
        old.fit(X, y)
    assert old.set_params(C=1, class_weight=None, scale="standard").fit(X, y).score(X, y) > 0.5
    with pytest.warns(UserWarning, match="weight zero"):
        without_figs = reloaded(rkbs.SVC(class_weight={"fig": 0}).fit(X, y))
    with pytest.raises(ValueError, match="set class_weight with"):
        without_figs.fit(X, y)


def test_a_scale_that_cannot_apply_is_refused(labelled):
    X, y, _ = labelled()
    for estimator in (rkbs.SVC(scale=3), rkbs.SVC(kernel=rbf_kernel, scale="standard")):
        with pytest.raises(ValueError, match="scale"):
            estimator.fit(X, y)


def test_a_long_spec_is_not_quoted_in_full(labelled):
    for kernel in ("rbf + " * 5000 + "(", "rbf:" + "é" * 5000, ["rbf" * 5000]):
        with pytest.raises(ValueError, match=r"^.{20,1000}$"):
            rkbs.SVC(kernel=kernel).fit(*labelled()[:2])


def test_a_scaler_before_a_table_with_gaps(table, reloaded):
    X, _, quantity, queries = table
    pipeline = make_pipeline(MinMaxScaler(), rkbs.BanachSVR(space="table"))
    pipeline.fit(X[["age", "spend"]], quantity)
    assert_same_answers(reloaded(pipeline), pipeline, queries[["age", "spend"]])


def test_a_precomputed_kernel(labelled, reloaded, predicted):
    X, y, queries = labelled()
    model = rkbs.SVC(kernel="precomputed").fit(rbf_kernel(X), y)
    values = rbf_kernel(queries, X)
    assert_same_answers(reloaded(reloaded(model)), model, values)
    assert_same(predicted(pd.DataFrame(values).add_prefix("k")), model.predict(values))


@pytest.mark.parametrize("options", ["-s 0 -b 1", "-s 1 -t 1", "-s 2", "-s 3 -t 0", "-s 4"])
def test_the_files_of_libsvm(options, labelled, tmp_path):
    X, y, queries = labelled(2)
    X[:, -1], y = 0, np.where(y == "fig", 7, -2)
    theirs = svmutil.svm_train(y, X, f"{options} -q")
    svmutil.svm_save_model(str(tmp_path / "model"), theirs)
    theirs = svmutil.svm_load_model(str(tmp_path / "model"))
    known = svmutil.svm_predict([], queries, theirs, "-q")[0]
    assert_allclose(rkbs.load(tmp_path / "model").predict(queries), known, atol=1e-9)


@pytest.mark.parametrize(
    "path", sorted(SAVED_BY_RUST.glob("*/*-*.json")), ids=lambda p: p.parent.name + p.stem
)
def test_every_kind_that_rust_saves(path, reloaded):
    if "custom" in path.name:
        with pytest.raises(ValueError, match=r"custom (space|kernel)|no sound"):
            rkbs.load(path)
    else:
        loaded = rkbs.load(path)
        assert reloaded(loaded)._model.to_json() == loaded._model.to_json()


def test_what_is_refused(labelled, tmp_path):
    X, y, queries = frames(rkbs.SVC(), labelled)
    path = tmp_path / "model"
    rkbs.save(rkbs.SVC().fit(X, y), path)
    for model, message in [
        (Pipeline([("rotate", PCA()), ("svc", rkbs.SVC())]), "step 'rotate'"),
        (make_pipeline(MinMaxScaler(clip=True), rkbs.SVC()), "step 'minmaxscaler'"),
        (SVC(), "estimator of rkbs"),
        (rkbs.SVC(kernel=rbf_kernel), "function"),
    ]:
        with pytest.raises(TypeError, match=message):
            rkbs.save(model.fit(X, y), path)
    with pytest.raises(NotFittedError):
        rkbs.save(rkbs.SVC(), path)
    loaded = rkbs.load(path)
    with pytest.raises(ValueError, match=r"\['c'\]"):
        loaded.predict(queries.drop(columns="c"))
    with pytest.raises(OSError, match="cannot write"):
        rkbs.save(loaded, tmp_path / "absent" / "model")
    with pytest.raises(FileNotFoundError):
        rkbs.load(tmp_path / "absent")
    path.write_bytes(pickle.dumps(loaded))
    with pytest.raises(ValueError, match="no model file"):
        rkbs.load(path)


def test_declared_classes_that_are_one_number_load_as_text(program, tmp_path):
    header = "@relation r\n@attribute x real\n@attribute y {1.1,1.10}\n@data\n"
    (tmp_path / "t.arff").write_text(header + "0,1.1\n1,1.10\n")
    program("train", "t.arff", "-o", "model")
    predicted = rkbs.load(tmp_path / "model").predict(pd.DataFrame({"x": [0, 1]}))
    assert predicted.tolist() == ["1.1", "1.10"]
