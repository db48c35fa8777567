"""The table model on data frames as they are."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import rkbs

DISGUISES = {
    "categories": lambda X: X.astype({"plan": "category"}),
    "nullable types": lambda X: X.convert_dtypes(),
    "objects": lambda X: X.astype(object),
    "none": lambda X: X.astype(object).where(X.notna(), None),
    "spaces and a word for gaps": lambda X: X.assign(plan=(" " + X.plan).fillna("?")),
    "numbers as text": lambda X: X.assign(age=X.age.map(str).where(X.age.notna(), "?")),
    "an array": lambda X: X.to_numpy(),
    "lists": lambda X: X.to_numpy().tolist(),
}


@pytest.mark.parametrize("disguise", DISGUISES.values(), ids=DISGUISES)
def test_any_form_of_a_table_gives_one_model(disguise, table):
    X, _, quantity, queries = table
    known = rkbs.BanachSVR(space="table").fit(X, quantity).predict(queries)
    model = rkbs.BanachSVR(space="table").fit(disguise(X), quantity)
    assert_allclose(model.predict(disguise(queries)), known, rtol=1e-9)


@pytest.mark.parametrize("kind", [rkbs.BanachSVC, rkbs.ParzenClassifier])
def test_a_category_of_numbers_is_learned_and_named(kind):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"noise": random.normal(size=200), "code": random.integers(20, size=200)})
    y = X.code % 2
    model = kind(space="table").fit(X[:150].astype({"code": "category"}), y[:150])
    assert model.score(X[150:], y[150:]) == 1
    assert model.shares_.sum() == pytest.approx(1)
    shares = {
        name.rpartition(": ")[2]: share
        for name, share in zip(model.parts_, model.shares_, strict=True)
    }
    assert shares["code"] > 10 * shares["noise"]


def test_a_search_encodes_each_fold(table):
    X, labels, _, _ = table
    pipeline = make_pipeline(FunctionTransformer(), rkbs.BanachSVC(space="table", break_ties=True))
    ours, theirs = (
        search(pipeline, {"banachsvc__C": [1]}, cv=3).fit(X, labels)
        for search in (rkbs.GridSearch, GridSearchCV)
    )
    assert ours.shared_work_ and ours.best_score_ == pytest.approx(theirs.best_score_)


def test_what_is_refused(table):
    X, labels, _, _ = table
    with pytest.raises(ValueError, match="string"):
        rkbs.SVC().fit(X, labels)
    with pytest.raises(ValueError, match="NaN"):
        rkbs.SVC().fit(X[["age"]], labels)
    model = rkbs.BanachSVC(space="table")
    with pytest.raises(ValueError, match='row 0, column "age": "01/02/2024" may be day first'):
        model.fit(X.assign(age="01/02/2024"), labels)


def test_ids_are_left_out_as_in_a_file(table, tmp_path):
    X, _, quantity, queries = table
    known = rkbs.BanachSVR(space="table").fit(X, quantity)

    def padded(frame):
        ids = [f"C{row}" for row in range(len(frame))]
        return frame.assign(id=ids, row=range(len(frame)))[["id", "row", *frame.columns]]

    with pytest.warns(rkbs.FitWarning, match='left out columns "id", "row"'):
        model = rkbs.BanachSVR(space="table").fit(padded(X), quantity)
    assert list(model.parts_) == list(known.parts_)
    assert_allclose(model.predict(padded(queries)), known.predict(queries))
    rkbs.save(model, tmp_path / "m.model")
    assert_allclose(rkbs.load(tmp_path / "m.model").predict(queries), known.predict(queries))
