"""The program's notes and hints, in Python's words."""

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning

import rkbs

X = np.linspace(0, 1, 40)[:, None]
Y = X[:, 0] > 0.5


def test_hints_name_the_parameters_that_apply():
    with pytest.warns(ConvergenceWarning, match="scale='standard', lower C, or .* with max_iter"):
        rkbs.SVC(max_iter=1).fit(50 * X, Y)
    with pytest.warns(ConvergenceWarning, match="ran out; allow more iterations with max_iter"):
        rkbs.NuSVC(max_iter=1).fit(X, Y)


def test_lookalike_labels_are_noted():
    with pytest.warns(rkbs.FitWarning, match="'Yes.' and 'yes' are two classes"):
        rkbs.SVC().fit(X, np.where(Y, "yes", "Yes."))


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_labels_that_all_differ_are_doubted():
    with pytest.warns(rkbs.FitWarning, match="differs in every row"):
        rkbs.SVC().fit(X[::4], np.arange(10))


def test_an_open_p_is_noted():
    with pytest.warns(rkbs.FitWarning, match="without p"):
        rkbs.BanachSVC(space="linear").fit(X, Y)


def test_pooled_levels_are_noted():
    rows = np.arange(300)
    table = pd.DataFrame({"x": rows / 300, "town": [f"t{row % 2 * row}" for row in rows]})
    with pytest.warns(rkbs.FitWarning, match="has 151 levels, so all but the .* are pooled"):
        rkbs.BanachSVC(space="table").fit(table, rows > 150)


def test_a_prediction_tells_of_unseen_levels_and_gaps():
    table = pd.DataFrame({"x": X[:, 0], "plan": np.where(Y, "gold", "tin")})
    model = rkbs.BanachSVC(space="table").fit(table, Y)
    with pytest.warns(rkbs.FitWarning) as told:
        model.predict(pd.DataFrame({"x": [np.nan, 0.1], "plan": ["tin", "lead"]}))
    gap, level = (str(warning.message) for warning in told)
    assert "1 row has a missing value, filled with the training median 0.5" in gap
    assert '1 row has a level that training never saw, such as "lead"' in level


def test_a_prediction_tells_of_rows_beyond_the_training_range():
    table = pd.DataFrame({"year": 2000 + np.arange(60) // 3})
    model = rkbs.BanachSVR(space="table").fit(table, table["year"])
    with pytest.warns(rkbs.FitWarning, match=r'range of column "year" \(2000 to 2019; 3 rows'):
        model.predict(pd.DataFrame({"year": [2020, 2021, 2022, 2023]}))


def test_a_search_tells_of_an_open_end():
    search = rkbs.GridSearch(rkbs.SVR(), {"C": [1e-4, 1e-3, 1e-2, 1e-1]})
    with pytest.warns(rkbs.FitWarning, match="best C is the largest .* a wider param_grid"):
        search.fit(X, np.sin(6 * X[:, 0]))
