"""A real cluster on loopback, with two worker processes."""

import os
from copy import copy

import dask
import dask.array as da
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import GridSearchCV

import rkbs
import rkbs.dask

SPACE = "rbf:sigma=1,q=4"


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "processes": True}
    with (
        LocalCluster(host="127.0.0.1", dashboard_address="127.0.0.1:0", **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def data():
    X = np.random.default_rng(0).normal(size=(1000, 2))
    return X, np.array(["in", "mid", "out"])[np.digitize(np.hypot(*X.T), [0.9, 1.5])]


def test_the_thread_limit_reaches_restarted_workers(client):
    rkbs.dask.limit_threads(client, 3)
    assert list(client.run(rkbs.get_threads).values()) == [3, 3]
    client.restart()
    assert list(client.run(rkbs.get_threads).values()) == [3, 3]
    rkbs.dask.limit_threads(client)
    assert list(client.run(rkbs.get_threads).values()) == [1, 1]


def test_a_search_and_an_ensemble(client, data):
    def fit(jobs):
        scoring = {"score": "accuracy", "process": lambda *_: os.getpid()}
        grid = {"C": [0.1, 1, 10], "gamma": [0.1, 1]}
        search = GridSearchCV(rkbs.SVC(), grid, scoring=scoring, refit="score", n_jobs=jobs)
        bag = BaggingClassifier(rkbs.SVC(), n_estimators=4, random_state=0, n_jobs=jobs)
        return search.fit(*data).cv_results_, bag.fit(*data).decision_function(data[0])

    with joblib.parallel_config(backend="dask"):
        results, scores = fit(-1)
    known_results, known_scores = fit(1)
    assert_array_equal(results["mean_test_score"], known_results["mean_test_score"])
    assert_allclose(scores, known_scores, rtol=1e-12)
    processes = {pid for split in range(5) for pid in results[f"split{split}_test_process"]}
    assert processes == set(client.run(os.getpid).values())


@pytest.mark.parametrize("block", [np.asarray, sparse.csr_array])
def test_an_embedding(client, data, block):
    X, weights = data[0], np.arange(1000) % 4
    shards = da.from_array(X, chunks=((0, *[50] * 20), 2)).map_blocks(block)
    found = rkbs.dask.embed(shards, SPACE, sample_weight=weights)
    bounds = X.min(axis=0), X.max(axis=0)
    known = rkbs.Embedding(SPACE, 2, bounds=bounds).add(X, weights)
    assert found.total_weight == weights.sum()
    assert found.distance(known).value < 1e-14


def test_a_distance_between_filtered_arrays(client, data):
    X = da.from_array(data[0], chunks=(300, 1))
    found = rkbs.dask.distance(X[X[:, 0] < 0], X[X[:, 0] >= 0], SPACE)
    a, b = data[0][data[0][:, 0] < 0], data[0][data[0][:, 0] >= 0]
    known = rkbs.two_sample_test(a, b, space=SPACE, permutations=19).distance
    assert found.value == pytest.approx(known, rel=2e-3)


def test_a_parzen_classifier(client, data):
    order = np.argsort(data[1])
    X, y, weights = data[0][order], data[1][order], np.arange(1000) % 3
    shards = da.from_array(X, chunks=(90, 2))
    found = rkbs.dask.parzen(shards, da.from_array(y, 400), SPACE, sample_weight=weights, level=1)
    known = rkbs.ParzenClassifier(space=SPACE, tol=1e-5).fit(X, y, weights)
    assert_allclose(found.decision_function(X), known.decision_function(X), atol=1e-4)
    labels = shards.map_blocks(found.predict, drop_axis=1, meta=y[:0]).compute()
    assert_array_equal(labels, known.predict(X))


def test_errors_come_back_from_the_workers(client):
    with pytest.raises(ValueError, match="NaN"):
        rkbs.dask.embed(da.full((4, 2), np.nan, chunks=2), SPACE, bounds=(0, 1))
    with pytest.raises(ValueError, match="4 rows"):
        rkbs.dask.parzen(da.ones((4, 2)), [0, 1], SPACE)


def test_a_local_cluster_limits_its_workers_only(client, monkeypatch):
    monkeypatch.delenv("RAYON_NUM_THREADS", raising=False)
    assert "OMP_NUM_THREADS" in os.environ
    assert rkbs.get_threads() == (rkbs._threads._limit_on_import or rkbs._core.cores())
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    assert rkbs.get_threads() == 5


def in_partitions(table):
    return dd.from_pandas(table, npartitions=3)


@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
@pytest.mark.parametrize(
    ("rows", "labels"),
    [(pd.DataFrame, pd.Series), (in_partitions, in_partitions), (in_partitions, pd.Series)],
)
def test_frames_and_series(rows, labels, dtype, data):
    frame, y = pd.DataFrame(data[0], columns=["u", "v"]), pd.Series(data[1], dtype=dtype)
    weights = pd.Series(np.arange(1000) % 3, dtype="Int64")
    with dask.config.set(scheduler="synchronous"):
        found = rkbs.dask.parzen(rows(frame), labels(y), SPACE, sample_weight=labels(weights))
        known = rkbs.dask.parzen(*data, SPACE, sample_weight=np.arange(1000) % 3)
        with pytest.raises(ValueError, match="NaN"):
            rkbs.dask.parzen(rows(frame), labels(y.where(y != "mid")), SPACE)
    assert list(found.feature_names_in_) == ["u", "v"]
    assert_array_equal(found.classes_, known.classes_)
    assert_allclose(found.decision_function(frame), known.decision_function(data[0]), atol=1e-12)


@pytest.mark.parametrize("rows", [pd.DataFrame, in_partitions])
def test_columns_are_matched_by_name(rows, client, data):
    frame = pd.DataFrame(data[0] + [0, 5], columns=["u", "v"])
    assert rkbs.dask.distance(rows(frame), rows(frame[["v", "u"]]), SPACE).value < 1e-14
    embedding = rkbs.dask.embed(rows(frame), SPACE)
    assert copy(embedding).add(frame[["v", "u"]]).distance(embedding).value < 1e-14
