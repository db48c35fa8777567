"""Labels as tables have them, in the estimators that take tables."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rkbs

INPUTS = Path(__file__).parents[2] / "crates/cli/tests/program/inputs"
CLASSIFIERS = [lambda: rkbs.BanachSVC(space="linear:p=2", scale="standard"), rkbs.ParzenClassifier]


def table(name, **options):
    frame = pd.read_csv(INPUTS / f"{name}.csv", **options)
    return frame[["income", "age", "area"]], frame.iloc[:, -1]


@pytest.mark.parametrize("make", CLASSIFIERS)
@pytest.mark.parametrize("codes", [{"no": "no", "yes": "yes"}, {"no": 0, "yes": 1}])
def test_rows_without_a_label_are_skipped(make, codes):
    X, y = table("label-gaps")
    y, weights = y.map(codes), np.linspace(1, 2, len(y))
    kept = y.notna().to_numpy()
    clean = make().fit(X[kept], y[kept], weights[kept])
    with pytest.warns(rkbs.FitWarning, match="skipped 3 of 150 rows"):
        model = make().fit(X, y, weights)
    assert_allclose(model.decision_function(X), clean.decision_function(X))


def test_a_search_and_a_score_skip_them_too():
    X, y = table("label-gaps")
    search = rkbs.GridSearch(CLASSIFIERS[0](), {"C": [1]}, cv=2)
    with pytest.warns(rkbs.FitWarning, match="skipped 3"):
        search.fit(X, y)
    X_new, y_new = table("part-labelled.new")
    right = (search.predict(X_new) == y_new).sum()
    with pytest.warns(rkbs.FitWarning, match="no label"):
        assert search.score(X_new, y_new) == pytest.approx(right / y_new.count())
    with pytest.warns(rkbs.FitWarning), pytest.raises(ValueError, match="no list of rows"):
        search.set_params(cv=[(range(100), range(100, 140))]).fit(X, y)


@pytest.mark.parametrize("make", CLASSIFIERS)
def test_letter_case_and_outer_spaces_make_no_other_class(make):
    X, y = table("label-case")
    model = make().fit(X, y)
    assert sorted(label.lower() for label in model.classes_) == ["no", "yes"]
    assert model.score(X, y.str.upper() + " ") == model.score(X, y) > 0.7


def test_na_may_be_a_class():
    X, y = table("label-na", keep_default_na=False)
    with pytest.warns(rkbs.FitWarning, match="taken as a class"):
        assert list(rkbs.ParzenClassifier().fit(X, y).classes_) == ["APAC", "EU", "NA"]


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_ids_are_no_classes():
    with pytest.raises(ValueError, match="differs in every row"):
        rkbs.ParzenClassifier().fit(*table("label-is-id"))


def test_a_target_may_be_an_amount():
    X, y = table("whole-number-target")
    amounts = y.map("${:,}".format)
    plain, priced = (
        rkbs.BanachSVR(space="linear:p=2", scale="standard").fit(X, it) for it in (y, amounts)
    )
    assert priced.score(X, amounts) == plain.score(X, y) > 0.9
    with pytest.raises(ValueError, match='y holds "ask"'):
        priced.fit(X, amounts.mask(y == 300, "ask"))
