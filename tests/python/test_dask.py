"""A real cluster on loopback, with two worker processes."""

import os
import pickle
import signal
import time
import warnings
from copy import copy

import dask
import dask.array as da
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, wait
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.ensemble import BaggingClassifier
from sklearn.exceptions import ConvergenceWarning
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


@pytest.fixture
def noisy(monkeypatch):
    """Rows for a fit of several rounds."""
    monkeypatch.setattr("rkbs._cluster.LEAST_INTAKE", 300)
    random = np.random.default_rng(1)
    X = random.normal(size=(1600, 3))
    values = X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) + random.normal(0, 0.4, len(X))
    return X, values, np.array(["low", "mid", "top"])[np.digitize(values, [-0.3, 0.9])]


def assert_same_fit(spread, alone, X):
    assert spread.report_.status == "converged" and spread.report_.gap <= spread.tol
    assert spread.report_.objective == pytest.approx(alone.report_.objective, rel=1e-5)
    if hasattr(alone, "classes_"):
        assert_array_equal(spread.classes_, alone.classes_)
        assert_allclose(spread.class_weight_, alone.class_weight_)
    assert_allclose(values(spread, X), values(alone, X), atol=0.02)


def true_gap(svc, X, y):
    """From nothing but the model's own answers."""
    alpha = np.zeros(len(X))
    alpha[svc.support_] = svc.dual_coef_[0]
    errors = np.where(y, 1, -1) - svc.decision_function(X)
    rises, falls = alpha < np.where(y, svc.C, 0), alpha > np.where(y, 0, -svc.C)
    return errors[rises].max() - errors[falls].min()


def values(model, X):
    return model._model.values(model._query_points(X))


@pytest.mark.parametrize("shards", [1, 2, 8])
def test_one_fit_reaches_the_optimum_of_one_machine(client, noisy, shards):
    X, y, seen = noisy[0], noisy[1] > 0, []
    rows, estimator = da.from_array(X, chunks=(len(X) // shards, -1)), rkbs.SVC(C=3)
    assert rkbs.dask.fit(estimator, rows, y, progress=seen.append) is estimator
    assert_same_fit(estimator, rkbs.SVC(C=3).fit(X, y), X)
    assert_array_equal(estimator.support_vectors_, X[estimator.support_])
    assert len(seen) == seen[-1].rounds > 3 and seen[-1].gap == estimator.report_.gap

    assert true_gap(estimator, X, y) == pytest.approx(estimator.report_.gap, abs=1e-9)


@pytest.mark.parametrize("tol", [1e-3, 1e-8])
def test_rows_that_a_bound_clears_hide_no_violation(tol):
    X = np.random.default_rng(3).normal(size=(30_000, 2))
    y = np.hypot(*X.T) + np.random.default_rng(4).normal(0, 0.03, len(X)) > 1.2
    estimator = rkbs.SVC(C=3, gamma=2, tol=tol)
    with dask.config.set(scheduler="sync"):
        spread = rkbs.dask.fit(copy(estimator), da.from_array(X, (10_000, -1)), y, progress=False)
    assert_same_fit(spread, estimator.fit(X, y), X)
    assert true_gap(spread, X, y) == pytest.approx(spread.report_.gap, abs=1e-10)


def test_a_killed_worker_changes_nothing(client, noisy):
    X, y = da.from_array(noisy[0], chunks=(200, -1)), noisy[1]
    killed = []

    def kill(progress):
        if progress.rounds == 3:
            address = max(client.has_what().items(), key=lambda held: len(held[1]))[0]
            killed.append(client.run(os.getpid)[address])
            os.kill(killed[0], signal.SIGKILL)

    survivor = rkbs.dask.fit(rkbs.SVR(), X, y, progress=kill)
    assert killed and survivor.report_ == rkbs.dask.fit(rkbs.SVR(), X, y, progress=False).report_
    assert_same_fit(survivor, rkbs.SVR().fit(noisy[0], y), noisy[0])
    client.wait_for_workers(2)


def test_an_interrupt_cancels_the_tasks_and_keeps_the_estimator(client, noisy):
    def interrupt(progress):
        raise KeyboardInterrupt

    estimator = rkbs.SVR()
    with pytest.raises(KeyboardInterrupt) as caught:
        rkbs.dask.fit(estimator, *noisy[:2], progress=interrupt)
    assert vars(estimator) == vars(rkbs.SVR())
    deadline = time.monotonic() + 30
    while any("advance" in str(key) for key in client.who_has()):
        assert time.monotonic() < deadline, caught
        time.sleep(0.05)


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly", "manhattan", "0.5 * matern + sinc"])
def test_sorted_weighted_classes_in_uneven_shards(noisy, kernel):
    order = np.argsort(noisy[2])[::2]
    X, y = noisy[0][order], noisy[2][order]
    weights = np.random.default_rng(2).integers(kernel != "rbf", 4, len(X))
    estimator = rkbs.SVC(kernel=kernel, C=0.3, class_weight="balanced", tol=1e-4)
    rows = da.from_array(X, chunks=((0, 100, 0, 1, 699), -1))
    with dask.config.set(scheduler="sync"):
        spread = rkbs.dask.fit(copy(estimator), rows, y, sample_weight=weights)
    assert_same_fit(spread, estimator.fit(X, y, weights), X)


def test_one_fit_on_frames_and_sparse_blocks(noisy, monkeypatch, capsys):
    monkeypatch.setattr("rkbs._cluster.QUIET_SECONDS", 0)
    monkeypatch.setattr("rkbs._survey.SAMPLE_ROWS", 50)
    frame = pd.DataFrame(noisy[0][:700], columns=["u", "v", "w"])
    parts = dd.from_pandas(frame.assign(label=noisy[2][:700]), npartitions=3)
    thin = sparse.csr_matrix(np.maximum(frame.to_numpy(), 0))
    with dask.config.set(scheduler="sync"):
        classifier = rkbs.dask.fit(rkbs.SVC(), parts[["u", "v", "w"]], parts["label"])
        regression = rkbs.dask.fit(rkbs.SVR(), da.from_array(thin, (250, -1)), noisy[1][:700])
        with pytest.warns(ConvergenceWarning):
            rkbs.dask.fit(rkbs.SVC(max_iter=50), frame, noisy[2][:700], progress=False)
    assert "round 2, gap" in capsys.readouterr().err
    assert list(classifier.feature_names_in_) == ["u", "v", "w"]
    assert_same_fit(
        pickle.loads(pickle.dumps(classifier)), rkbs.SVC().fit(frame, noisy[2][:700]), frame
    )
    assert_same_fit(regression, rkbs.SVR().fit(thin, noisy[1][:700]), thin)


@pytest.mark.parametrize(
    ("estimator", "change", "cause"),
    [
        (rkbs.NuSVC(), {}, "NuSVC"),
        (rkbs.SVC(probability=True), {}, "probability"),
        (rkbs.SVC(kernel="precomputed"), {}, "precomputed"),
        (rkbs.SVC(kernel=np.inner), {}, "function"),
        (rkbs.SVC(C=np.inf), {}, "infinite C"),
        (rkbs.SVR(C=-1), {}, "C must be positive"),
        (rkbs.SVC(), {"y": [1, 1, 1]}, "one class"),
        (rkbs.SVR(), {"y": [1, np.nan, 1]}, "NaN"),
        (rkbs.SVR(), {"X": np.empty((0, 2)), "y": []}, "no rows"),
        (rkbs.SVR(), {"sample_weight": [0, 0, 0]}, "zero"),
        (rkbs.SVR(), {"sample_weight": [1, -1, 1]}, "negative"),
    ],
)
def test_what_one_fit_cannot_take_is_named(estimator, change, cause):
    with dask.config.set(scheduler="sync"), pytest.raises((TypeError, ValueError), match=cause):
        rkbs.dask.fit(estimator, **{"X": np.eye(3), "y": [0, 1, 1]} | change)


COLUMNS = ["u", "v"]
IN_PROCESS = {"scheduler": "sync", "dataframe.shuffle.method": "disk"}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """16 Parquet files whose label follows from the features. Only mislabelled rows lack weight."""
    random, folder = np.random.default_rng(5), tmp_path_factory.mktemp("rows")
    frame = pd.DataFrame(random.normal(size=(1600, 6)), columns=[*COLUMNS, *"abcd"])
    frame["key"], frame["weight"] = random.integers(0, 40, 1600), random.integers(0, 2, 1600)
    frame["y"] = np.where((frame.u > 0) == (frame.weight > 0), "right", "left")
    dd.from_pandas(frame, npartitions=16).to_parquet(folder)
    return folder


def keys():
    return dd.from_pandas(pd.DataFrame({"key": range(40), "extra": 1.0}), npartitions=4)


def merged_and_filtered(frame):
    merged = frame.merge(keys(), on="key", broadcast=False)
    return merged[merged.a > -2]


SHUFFLES = {
    "merge": lambda frame: frame.merge(keys(), on="key", broadcast=False),
    "broadcast": lambda frame: frame.merge(keys(), on="key", broadcast=True),
    "filter": merged_and_filtered,
    "sort_values": lambda frame: frame.sort_values("key"),
    "set_index": lambda frame: frame.set_index("key"),
}


def assert_learns_the_sign(X, y, weights):
    queries = pd.DataFrame(np.random.default_rng(6).normal(size=(400, 2)), columns=COLUMNS)
    signs = np.where(queries.u > 0, "right", "left")
    queries = queries if hasattr(X, "columns") else queries.to_numpy()
    svc = rkbs.dask.fit(rkbs.SVC(), X, y, sample_weight=weights, progress=False)
    assert svc.score(queries, signs) > 0.97 and len(svc.support_) < 200
    assert rkbs.dask.parzen(X, y, SPACE, sample_weight=weights).score(queries, signs) > 0.9


@pytest.mark.parametrize("shuffle", SHUFFLES)
def test_rows_keep_their_labels_and_weights_through_a_shuffle(client, files, shuffle):
    frame = SHUFFLES[shuffle](dd.read_parquet(files))
    assert_learns_the_sign(frame[COLUMNS], frame.y, frame.weight)


def test_features_and_labels_may_be_derived_from_a_shuffled_frame(files):
    with dask.config.set(IN_PROCESS):
        frame = dd.read_parquet(files).sort_values("key")
        for each in (frame, frame.persist()):
            X = each[COLUMNS]
            assert_learns_the_sign(X / X.std(), each.y.str.lower(), 2 * each.weight)
        found = rkbs.dask.embed(frame.u, SPACE, sample_weight=frame.weight, bounds=(-5, 5))
        rows = frame.compute()
    known = rkbs.Embedding(SPACE, 1, bounds=(-5, 5)).add(rows[["u"]], rows.weight)
    assert found.distance(known).value < 1e-12


def test_slices_of_one_array_share_its_shuffle(client, files):
    array = dd.read_parquet(files).sort_values("key")[[*COLUMNS, "weight"]].to_dask_array()
    signs = da.where((array[:, 0] > 0) == (array[:, 2] > 0), "right", "left")
    assert_learns_the_sign(array[:, :2], signs, array[:, 2])


@pytest.mark.parametrize("method", ["disk", "tasks", "p2p"])
@pytest.mark.parametrize("shuffle", SHUFFLES)
def test_rows_that_are_shuffled_apart_from_their_labels_are_refused(client, files, shuffle, method):
    with dask.config.set({"dataframe.shuffle.method": method}):
        source = dd.read_parquet(files)
        frame = SHUFFLES[shuffle](source)
        X, y = frame[COLUMNS], frame.y
        for apart in [(X.values, y.values), (X, source.y), (X, np.arange(1600) % 2)]:
            with pytest.raises(ValueError, match="X and y may come in different orders"):
                rkbs.dask.fit(rkbs.SVC(), *apart)
        with pytest.raises(ValueError, match="X and sample_weight may come in different orders"):
            rkbs.dask.parzen(source[COLUMNS], source.y, SPACE, sample_weight=frame.weight)


def test_frames_that_are_persisted_apart_are_refused(files):
    with dask.config.set(IN_PROCESS), pytest.raises(ValueError, match="persisted apart"):
        frame = dd.read_parquet(files).sort_values("key")
        rkbs.dask.fit(rkbs.SVC(), frame[COLUMNS].persist(), frame.y.persist())


def test_a_lost_block_that_returns_in_another_order_ends_the_fit(client, noisy):
    def in_any_order(block):
        return np.random.default_rng().permutation(block)

    def kill(progress):
        if progress.rounds == 2:
            held = client.has_what().items()
            address = max(held, key=lambda each: str(each[1]).count("advance"))[0]
            os.kill(client.run(os.getpid)[address], signal.SIGKILL)

    rows = da.from_array(np.column_stack(noisy[:2]), (200, -1)).map_blocks(in_any_order)
    with pytest.raises(RuntimeError, match="another order"):
        rkbs.dask.fit(rkbs.SVR(), rows[:, :3], rows[:, 3], progress=kill)
    client.wait_for_workers(2)


@pytest.mark.parametrize(
    ("estimator", "stretch", "doubt"),
    [
        (rkbs.SVC(C=1e-4), 1, "the model is constant: it predicts"),
        (rkbs.SVR(C=1e-5), 1, "almost constant"),
        (rkbs.SVR(epsilon=100), 1, "within epsilon"),
        (rkbs.SVC(gamma=1e5), 1, "only memorises"),
        (rkbs.SVC(), [1, 1, 1000], "ranges of the features differ"),
    ],
)
def test_one_fit_has_the_warnings_of_one_machine(noisy, estimator, stretch, doubt):
    X, y = noisy[0] * stretch, noisy[1] > 0.5 if isinstance(estimator, rkbs.SVC) else noisy[1]
    with dask.config.set(scheduler="sync"), pytest.warns(rkbs.FitWarning) as caught:
        spread = rkbs.dask.fit(copy(estimator), da.from_array(X, (500, -1)), y, progress=False)
        assert any(doubt in str(warning.message) for warning in caught)
        assert spread.report_.warnings == copy(estimator).fit(X, y).report_.warnings


def test_a_rare_class_that_is_learned_earns_no_warning():
    X, y = np.random.default_rng(7).normal(size=(30_000, 2)), np.zeros(30_000)
    X[1:4], y[1:4] = X[1:4] / 10 + 8, 1
    with dask.config.set(scheduler="sync"), warnings.catch_warnings(action="error"):
        svc = rkbs.dask.fit(rkbs.SVC(), da.from_array(X, (10_000, -1)), y, progress=False)
    assert_array_equal(svc.predict(X[:5]), y[:5])


def test_a_quantile_is_fitted_across_shards_and_a_smooth_loss_is_refused(client, noisy):
    X, y = noisy[0][:300], noisy[1][:300]
    shards = da.from_array(X, chunks=(100, -1))
    alone = rkbs.SVR(loss="quantile:q=0.8", gamma=0.5)
    together = rkbs.dask.fit(copy(alone), shards, y)
    assert_allclose(together.predict(X), alone.fit(X, y).predict(X), atol=0.02)
    with pytest.raises(ValueError, match="cannot take loss='squared'"):
        rkbs.dask.fit(rkbs.SVR(loss="squared"), shards, y)


def raw_frame(rows, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "size": random.normal(size=rows),
            "plan": random.choice(["basic", "plus", "max"], rows),
            "sent": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(random.integers(0, 700, rows), "D"),
            "note": [
                f"the parcel number {number} came {when} again"
                for number, when in enumerate(random.choice(["late", "early"], rows))
            ],
        }
    )
    truth = np.sin(2 * frame["size"]) + (frame.plan == "plus") + frame.note.str.contains("late")
    return frame, truth


@pytest.mark.filterwarnings("ignore::rkbs.FitWarning")
def test_a_raw_frame_is_fitted_in_cells_and_a_lost_worker_changes_nothing(client, monkeypatch):
    (frame, truth), (later, later_truth) = raw_frame(600, 0), raw_frame(200, 1)
    parts = dd.from_pandas(frame.assign(label=np.where(truth > 1, "high", "low")), npartitions=3)

    def fit():
        estimator = rkbs.TableClassifier(cell_rows=200)
        return rkbs.dask.fit(estimator, parts[list(frame)], parts.label, progress=False)

    model = fit()
    assert model.score(later, np.where(later_truth > 1, "high", "low")) > 0.9
    assert model.validation_.score > 0.9 and model.shape_fit_ == (600, 4)
    assert any("3 cells" in str(warning) for warning in model.report_.warnings)

    killed, persist = [], dask.persist

    def persist_and_kill(*tasks):
        held = persist(*tasks)
        wait(held)
        address = max(client.has_what().items(), key=lambda each: len(each[1]))[0]
        killed.append(client.run(os.getpid)[address])
        os.kill(killed[-1], signal.SIGKILL)
        return held

    monkeypatch.setattr(dask, "persist", persist_and_kill)
    assert_array_equal(fit().predict_proba(later), model.predict_proba(later))
    assert killed


@pytest.mark.filterwarnings("ignore::rkbs.FitWarning")
def test_a_quantity_is_fitted_in_cells_or_if_the_table_is_small_at_once():
    (frame, truth), (later, later_truth) = raw_frame(400, 0), raw_frame(100, 1)
    X, y = dd.from_pandas(frame, npartitions=2), dd.from_pandas(truth, npartitions=2)
    with dask.config.set(scheduler="sync"):
        in_cells = rkbs.dask.fit(rkbs.TableRegressor(cell_rows=200), X, y, progress=False)
        small = rkbs.dask.fit(rkbs.TableRegressor(), X.head(60), y.head(60), progress=False)
    assert in_cells.score(later, later_truth) > 0.98
    assert in_cells.predict_interval(later, 0.9).shape == (100, 2)
    alone = rkbs.TableRegressor().fit(frame[:60], truth[:60])
    assert_allclose(small.predict(later), alone.predict(later))
