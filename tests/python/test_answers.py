"""Intervals and reasons."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rkbs


@pytest.fixture
def sales():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"size": random.uniform(-1, 1, 300), "shop": ["a", "b", "c"] * 100})
    return X, 4 * X["size"] + 3 * (X["shop"] == "c") + random.normal(0, 0.2, 300)


def test_intervals_cover_new_rows_and_survive_a_pickle(sales):
    X, y = sales
    model = rkbs.TableRegressor().fit(X[:100], y[:100])
    bounds = model.predict_interval(X[100:], 0.8)
    assert y[100:].between(*bounds.T).mean() == pytest.approx(0.8, abs=0.12)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_interval(X[100:], 0.8), bounds)


@pytest.mark.parametrize("kind", [rkbs.SVR, rkbs.NuSVR, rkbs.BanachSVR])
def test_a_plain_regression_has_intervals_with_probability(kind, sales, tmp_path):
    X, y = sales[0][["size"]][:40], sales[1][:40]
    with pytest.raises(ValueError, match="probability=True"):
        kind().fit(X, y).predict_interval(X)
    rkbs.save(kind(probability=True).fit(X, y), tmp_path / "model")
    loaded = rkbs.load(tmp_path / "model")
    assert loaded.probability
    assert y.between(*loaded.predict_interval(X).T).mean() >= 0.8


def test_reasons_are_the_terms_of_a_linear_model(sales):
    X, y = sales
    model = rkbs.BanachSVR(space="linear", C=10).fit(X, y)
    found = rkbs.reasons(model, X[:9], 2)
    size = 4 * (X["size"][:9] - X["size"].mean())
    assert_allclose(found.effects[found.columns == "size"], size, atol=0.1)
    assert_allclose(found.effects[found.columns == "shop"], [-1, -1, 2] * 3, atol=0.1)
    assert_allclose(found.baseline + found.effects.sum(1) + found.rest, model.predict(X[:9]))


def test_the_reasons_of_an_array_are_positions():
    X = np.random.default_rng(0).normal(size=(60, 3))
    model = rkbs.SVC().fit(X, np.where(X[:, 1] > 0, "down", "up"))
    found = rkbs.reasons(model, [[0, 1.5, 0]], 1)
    assert found.columns.tolist() == [[1]]
    score = model.decision_function([[0, 1.5, 0]])
    assert_allclose(found.baseline + found.effects[:, 0] + found.rest, score)
