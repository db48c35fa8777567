"""Parzen rules, the Banach SVM, embeddings and the two-sample test, against closed forms."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.base import clone
from sklearn.metrics.pairwise import rbf_kernel

import rkbs


def mmd(a, b, gamma):
    means = [rbf_kernel(left, right, gamma).mean() for left, right in [(a, a), (b, b), (a, b)]]
    return np.sqrt(means[0] + means[1] - 2 * means[2])


@pytest.fixture
def samples():
    random = np.random.default_rng(0)
    return random.normal(size=(80, 2)), random.normal(0.8, size=(60, 2))


@pytest.mark.parametrize(
    "parameters",
    [{"gamma": 0.5}, {"kernel": lambda a, b: rbf_kernel(a, b, 0.5)}, {"space": "rbf:sigma=1"}],
)
def test_nearest_mean(parameters, samples):
    a, b = samples
    X, y = np.vstack(samples), np.repeat(["a", "b"], [len(a), len(b)])
    raw = rbf_kernel(X, b, 0.5).mean(axis=1) - rbf_kernel(X, a, 0.5).mean(axis=1)
    known = (raw - (raw[y == "a"].mean() + raw[y == "b"].mean()) / 2) / mmd(a, b, 0.5)
    model = rkbs.ParzenClassifier(**parameters).fit(X, y)
    assert_allclose(model.decision_function(X), known, atol=1e-3)


@pytest.mark.parametrize("priors", [None, [0.6, 0.3, 0.1]])
def test_densities(priors, labelled):
    X, y, queries = labelled()
    model = rkbs.ParzenClassifier(gamma=0.5, density=True, priors=priors).fit(X, y)
    densities = [rbf_kernel(queries, X[y == label], 0.5).mean(axis=1) for label in model.classes_]
    known = np.transpose(densities) * (priors or np.unique(y, return_counts=True)[1])
    assert_allclose(model.predict_proba(queries), known / known.sum(axis=1, keepdims=True))
    assert_array_equal(model.predict(queries), model.classes_[known.argmax(axis=1)])


@pytest.mark.parametrize("classes", [2, 3])
def test_banach_svc_at_p_2_is_the_usual_svm(classes, labelled):
    X, y, queries = labelled(classes)
    shared = {"tol": 1e-8, "decision_function_shape": "ovo", "class_weight": {"fig": 2}}
    ours = rkbs.BanachSVC(space="linear:p=2", **shared).fit(X, y)
    theirs = svm.SVC(kernel="linear", **shared).fit(X, y)
    assert_allclose(ours.decision_function(queries), theirs.decision_function(queries), atol=2e-3)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=2e-3)
    assert_allclose(ours.spectrum_, np.abs(theirs.coef_), atol=2e-3)
    assert_allclose(ours.coef_, theirs.coef_, atol=2e-3)
    assert_array_equal(ours.support_, np.sort(theirs.support_))


def test_the_heaviest_node_is_the_frequency_of_the_labels():
    x = np.linspace(0, 10, 400)[:, None]
    model = rkbs.BanachSVC(space="rbf:sigma=0.4,p=1.1,nodes=256").fit(x, np.sin(4 * x[:, 0]) > 0)
    assert abs(model.nodes_[model.spectrum_[0].argmax(), 0]) == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize(("family", "power"), [("rbf", -1), ("mgf", -1), ("twinpeak", 1)])
def test_nodes_are_in_the_units_of_the_data(family, power):
    x = np.linspace(0, 10, 60)[:, None]
    space = f"{family}:p=1.5,nodes=16"
    metres, small = (rkbs.BanachSVC(space=space).fit(x * unit, x[:, 0] > 4) for unit in (1, 128))
    assert (small.scale_, small.space_) == ("standard", metres.space_)
    assert_allclose(small.nodes_, metres.nodes_ * 128.0**power)


def test_a_regression_follows_the_units_of_its_target(curve):
    X, y, queries = curve
    svr = rkbs.BanachSVR(space="rbf:p=1.5,nodes=64")
    small, large = (clone(svr).fit(X, y * unit).predict(queries) / unit for unit in (1, 1000))
    assert_allclose(large, small, atol=0.05)


def test_the_default_banach_svc_learns_and_calibrates(labelled):
    X, y, _ = labelled(2)
    model = rkbs.BanachSVC(probability=True).fit(X, y)
    assert model.space_.startswith("rbf:sigma=") and model.report_.gap <= 1e-3
    assert model.nodes_.shape == (model.spectrum_.shape[1], 5)
    assert np.mean(model.classes_[model.predict_proba(X).argmax(axis=1)] == y) > 0.8


@pytest.mark.parametrize(
    "estimator",
    [
        rkbs.SVC(gamma=0.3, tol=1e-9),
        rkbs.NuSVC(gamma=0.3, tol=1e-9),
        rkbs.ParzenClassifier(gamma=0.3),
        rkbs.ParzenClassifier(gamma=0.3, density=True),
        rkbs.BanachSVC(space="rbf:sigma=2,p=1.5,nodes=64", tol=1e-9),
    ],
    ids=repr,
)
def test_with_a_given_scale_weights_repeat_rows(estimator, labelled):
    X, y, queries = labelled(2)
    counts = np.arange(len(y)) % 3
    models = [
        clone(estimator).fit(X, y, counts),
        clone(estimator).fit(X.repeat(counts, axis=0), y.repeat(counts)),
    ]
    assert_allclose(*(model.decision_function(queries) for model in models), atol=1e-3)


@pytest.mark.parametrize(("bounds", "most_error"), [((-4, 5), 1e-3), (None, 3e-2)])
def test_embeddings_merge_and_measure(bounds, most_error, samples):
    a, b = samples
    whole, first, second, other = (
        rkbs.Embedding("rbf:sigma=1", 2, bounds=bounds).add(rows)
        for rows in (a, a[:30], sparse.csr_array(a[30:]), b)
    )
    merged = copy.copy(first).merge(pickle.loads(pickle.dumps(second)))
    assert (merged.total_weight, first.total_weight) == (80, 30)
    found = merged.distance(other)
    assert found.value == pytest.approx(whole.distance(other).value, rel=1e-12)
    assert abs(found.value - mmd(a, b, 0.5)) <= 4 * found.error + 1e-9
    assert found.error < most_error


def test_weights_stay_with_their_rows_in_a_long_batch():
    X = np.random.default_rng(0).normal(size=(20_000, 2))
    weights = np.exp(X[:, 0])
    weighted = rkbs.Embedding("linear:q=4", 2).add(X, weights)
    origin = rkbs.Embedding("linear:q=4", 2).add([[0, 0]])
    known = np.linalg.norm(np.average(X, axis=0, weights=weights), 4)
    assert weighted.distance(origin).value == pytest.approx(known)


def test_what_an_embedding_refuses(samples):
    embedding = rkbs.Embedding("rbf:sigma=1", 2).add(samples[0])
    for call, message in [
        (lambda: rkbs.Embedding("rbf:q=4", 2), "needs a value for sigma"),
        (lambda: rkbs.Embedding("rbf:sigma=1", 2, bounds=([0, 0, 0], 1)), "bounds"),
        (lambda: embedding.add([[1, 2, 3]]), "3 features"),
        (lambda: embedding.add([[1, 2]], [np.inf]), "weight"),
        (lambda: embedding.merge(rkbs.Embedding("rbf:sigma=2", 2)), "different nodes"),
        (lambda: embedding.distance(rkbs.Embedding("rbf:sigma=1", 2)), "no mean"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    assert embedding.total_weight == 80


def test_two_sample_test(samples):
    found = rkbs.two_sample_test(*samples, kernel="rbf:sigma=1", space=["rbf:sigma=1", "rbf:q=4"])
    assert found.reject and found.p_value < 0.01
    assert [part.kernel for part in found.parts] == ["rbf:sigma=1", None, None]
    assert [part.injective for part in found.parts] == [None, True, True]
    assert found.most_significant in found.parts
    assert_allclose([part.distance for part in found.parts[:2]], mmd(*samples, 0.5), rtol=1e-3)
    assert not rkbs.two_sample_test(samples[0][:40], samples[0][40:]).reject
    with pytest.warns(rkbs.FitWarning, match="never reject"):
        rkbs.two_sample_test(*samples, permutations=9)


def test_a_wide_column_that_hides_a_difference_is_named_and_scaled_away():
    a, b = np.random.default_rng(0).normal(size=(2, 100, 2)) * [1e4, 1]
    with pytest.warns(rkbs.FitWarning, match="scale=.standard."):
        assert not rkbs.two_sample_test(a, b + np.array([0, 5]), kernel="rbf", scale="none").reject
    assert rkbs.two_sample_test(a, b + np.array([0, 5]), kernel="rbf").reject


def test_two_sample_columns_are_matched_by_name(samples):
    a = pd.DataFrame(samples[0] + np.array([0, 5]), columns=["u", "v"])
    assert rkbs.two_sample_test(a, a[["v", "u"]], kernel="rbf").p_value == 1
    with pytest.raises(ValueError, match=r"\['v', 'w'\]"):
        rkbs.two_sample_test(a, a.rename(columns={"v": "w"}))


@pytest.mark.parametrize("names", [["u", "v"], [0, 1]])
def test_an_embedding_knows_its_columns(names, samples):
    frame = pd.DataFrame(samples[0] + np.array([0, 5]), columns=names)
    ours, reordered = (
        rkbs.Embedding("rbf:sigma=1", 2).add(rows) for rows in (frame, frame[names[::-1]])
    )
    twice = pickle.loads(pickle.dumps(ours)).add(frame[names[::-1]])
    assert twice.distance(ours).value < 1e-14
    for call in [
        lambda: ours.distance(reordered),
        lambda: rkbs.Embedding("rbf:sigma=1", 2).merge(ours).merge(reordered),
        lambda: rkbs.ParzenClassifier.from_embeddings({"a": ours, "b": reordered}),
    ]:
        with pytest.raises(ValueError, match="different orders"):
            call()
