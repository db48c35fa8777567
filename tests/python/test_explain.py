"""Explanations, and what a two-sample test says of where the samples differ."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline

import rkbs


def test_an_explanation_agrees_with_scikit_learn(curve):
    X, y, _ = curve
    X = pd.DataFrame(X, columns=["wave", "line", "idle"])
    model = rkbs.SVR(C=10).fit(X, y)
    found = rkbs.explain(model, X, y, repeats=40)
    theirs = permutation_importance(model, X, y, n_repeats=40, random_state=0)
    assert [column.name for column in found.columns] == ["line", "wave", "idle"]
    assert found.score == pytest.approx(model.score(X, y))
    for column, at in zip(found.columns, [1, 0, 2], strict=True):
        assert column.importance == pytest.approx(theirs.importances_mean[at], rel=0.12)
        assert column.spread == pytest.approx(theirs.importances_std[at], rel=0.5)
        grid = {column.name: np.array(column.values)}
        dependence = partial_dependence(model, X, [column.name], custom_values=grid)
        assert_allclose(column.means, dependence.average, atol=1e-9)


def test_classifiers_and_searches_are_explained(labelled):
    X, y, _ = labelled()
    search = rkbs.GridSearch(rkbs.SVC(break_ties=True), {"C": [1, 3]}).fit(X, y)
    found = rkbs.explain(search, X, y)
    assert found.score == search.score(X, y) and found.outputs == ("fig", "pear", "plum")
    assert_allclose(np.sum(found.columns[0].means, axis=0), 1)
    assert rkbs.explain(search, X).score == 1
    assert rkbs.explain(rkbs.OneClassSVM().fit(X), X).quantity == "score"
    with pytest.raises(ValueError, match="no label"):
        rkbs.explain(search, X, np.zeros(len(X)))
    with pytest.raises(TypeError, match="Pipeline"):
        rkbs.explain(make_pipeline(rkbs.SVC()).fit(X, y), X)


def test_the_column_that_differs_is_named(table):
    a = table[0]
    b = a.sample(frac=1, random_state=0)[["late", "plan", "age", "spend"]]
    b["plan"] = b.plan.replace({"plus": "gold"})
    found = rkbs.two_sample_test(a, b, kernel="rbf", scale="standard", permutations=99)
    assert (found.columns[0].name, found.columns[0].p_value) == ("plan", 0.01)
    assert [column.p_value for column in found.columns[1:]] == [1, 1, 1]
    assert found.witness(b).mean() == pytest.approx(-found.distance / 2)
    assert pickle.loads(pickle.dumps(found)) == found


def test_a_tolerance_is_only_for_spaces(curve):
    with pytest.raises(ValueError, match="tol"):
        rkbs.two_sample_test(curve[0], curve[0], kernel="rbf", tol=0.1)


def test_a_function_tests_like_its_spec(curve):
    a, b, queries = curve[0][:70], curve[0][70:] + 0.3, curve[2]
    spec = rkbs.two_sample_test(a, b, kernel="rbf:gamma=0.5")
    own = rkbs.two_sample_test(a, b, kernel=lambda u, v: rbf_kernel(u, v, gamma=0.5))
    assert own.p_value == spec.p_value and own.distance == pytest.approx(spec.distance)
    assert_allclose(own.witness(queries), spec.witness(queries), atol=1e-9)

    def shared_letters(left, right):
        return [[len(set(u) & set(v)) for v in right] for u in left]

    words = rkbs.two_sample_test(["banana", "band"] * 6, ["cherry"] * 9, kernel=shared_letters)
    assert words.reject and np.sign(words.witness(["nab", "her"])).tolist() == [1, -1]
    with pytest.raises(ValueError, match="function"):
        rkbs.two_sample_test(a, b, kernel=rbf_kernel, space="rbf")
