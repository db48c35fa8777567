"""Linear models and cells on many rows, beside scikit-learn and LightGBM.

rkbs must be installed as a release build. The data is generated, but for an svmlight file of text.
"""

import argparse
import resource
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import table_model
from sklearn import svm
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from table_model import timed

import rkbs

TEST_ROWS = 20_000


def noisy(rows: int, features: int, signal: Callable[[Any], Any]) -> tuple[Any, Any]:
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, features))
    return x, signal(x) + random.normal(size=rows) > 0


def flat(x: Any) -> Any:
    return x @ np.sin(np.arange(x.shape[1])) / 3


def curved(x: Any) -> Any:
    return np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + x[:, 3] + np.abs(x[:, 4]) - 0.8


def mixed_table(rows: int) -> pd.DataFrame:
    """Eight numbers, four categories and a date, and a noisy quantity that follows most of them."""
    random = np.random.default_rng(0)
    x, days = random.normal(size=(rows, 8)), random.integers(0, 1000, rows)
    codes = [random.integers(0, levels, rows) for levels in (3, 8, 30, 200)]
    table = pd.DataFrame(x.round(3), columns=[f"x{at}" for at in range(8)])
    table["x7"] = np.exp(x[:, 7]).round(2)
    for at, code in enumerate(codes):
        table[f"c{at}"] = np.char.add("level", code.astype(str))
    table["day"] = (np.datetime64("2022-01-01") + days).astype(str)
    signal = curved(x) + (x[:, 5] > 0.5) * (codes[0] == 1) + np.sin(codes[1]) * x[:, 7] / 2
    signal += np.cos(codes[2]) / 2 + np.sin(codes[3]) / 4 + np.sin(days * 2 * np.pi / 365) / 2
    return table.assign(y=(signal + random.normal(size=rows) / 2).round(3))


def best(job: Callable[[], Any]) -> tuple[Any, float]:
    """The fastest of up to five runs within two seconds."""
    runs = [timed(job)]
    while len(runs) < 5 and sum(run[1] for run in runs) < 2:
        runs.append(timed(job))
    return min(runs, key=lambda run: run[1])


def race(name: str, ours: Any, theirs: Any, x: Any, y: Any, is_logistic: bool = False) -> None:
    def objective(model: Any) -> float:
        margins = np.where(y == model.classes_[1], 1, -1) * model.decision_function(x)
        losses = np.logaddexp(0, -margins) if is_logistic else np.maximum(0, 1 - margins) ** 2
        offset = 0 if is_logistic else model.intercept_[0]
        return float((np.square(model.coef_).sum() + offset**2) / 2 + losses.sum())

    our_time, their_time = best(lambda: ours.fit(x, y))[1], best(lambda: theirs.fit(x, y))[1]
    print(
        f"{name}: {our_time:.3f} s, {their_time / our_time:.1f} times as fast as "
        f"{type(theirs).__name__}; objective over its {objective(ours) / objective(theirs):.7f}"
    )


def linear(asked: argparse.Namespace) -> None:
    x, y = noisy(500_000, 50, flat)
    race("500,000 × 50", rkbs.LinearSVC(), svm.LinearSVC(), x, y)
    logistic = rkbs.SVC(kernel="linear", loss="logistic")
    race("The same, logistic", logistic, LogisticRegression(), x, y, is_logistic=True)
    hinge = rkbs.SVC(kernel="linear")
    few, many = best(lambda: hinge.fit(x[:50_000], y[:50_000]))[1], best(lambda: hinge.fit(x, y))[1]
    print(f"The hinge: {many:.2f} s, {many / few:.1f} times as long as on a tenth of the rows")
    if asked.text:
        x, y = load_svmlight_file(asked.text)
        x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
        race(asked.text.name, rkbs.LinearSVC(), svm.LinearSVC(), x, y)


def rbf(_: argparse.Namespace) -> None:
    x, y = noisy(1_000_000 + TEST_ROWS, 20, curved)

    def fit(rows: int, **options: Any) -> float:
        model, seconds = timed(lambda: rkbs.SVC(cache_size=1000, **options).fit(x[:rows], y[:rows]))
        accuracy = model.score(x[-TEST_ROWS:], y[-TEST_ROWS:])
        print(f"RBF on {rows:,} rows {options}: {seconds:.1f} s, accuracy {accuracy:.4f}")
        return seconds

    in_cells, trial = fit(1_000_000, cell_rows=30_000), 50_000
    # An exact fit grows as the square of its rows.
    fit(int(trial * (in_cells / fit(trial)) ** 0.5))


def table(asked: argparse.Namespace) -> None:
    for rows in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as name:
            path, sizes = Path(name) / "all.csv", {"train": rows, "test": TEST_ROWS}
            mixed_table(rows + TEST_ROWS).to_csv(path, index=False)
            about = {"task": "regress", "dates": ["day"], "texts": [], "large": sizes}
            split = table_model.read(path, about, "large")
        ours = table_model.run_rkbs(asked.program, split)
        print(
            f"{rows:,} rows: {ours['train']:.1f} s, {ours['GB']:.2f} GB, RMSE {ours['score']:.4f}"
        )
        peer = table_model.run_lightgbm(split)
        print(f"LightGBM's search: {peer['train']:.1f} s, RMSE {peer['score']:.4f}")


def cluster(_: argparse.Namespace) -> None:
    import dask.dataframe as dd
    from distributed import Client, get_task_stream, wait

    import rkbs.dask

    times, shares = [], []
    for workers in (1, 2):
        options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
        with Client(n_workers=workers, **options) as client:
            rkbs.dask.limit_threads(client, 1)
            rkbs.set_threads(workers)
            frame = dd.from_pandas(mixed_table(1_000_000), npartitions=16).persist()
            wait(frame)
            with get_task_stream() as stream:
                times.append(_fit_on_dask(frame))
        tasks = [part for task in stream.data for part in task["startstops"]]
        serial = times[-1] - sum(part["stop"] - part["start"] for part in tasks) / workers
        shares.append(serial / times[-1])
        print(f"{workers} worker(s): {times[-1]:.1f} s, of which {serial:.1f} s outside tasks")
    print(f"Two are {times[0] / times[1]:.2f} times as fast as one")
    print(f"By Amdahl's law, 64 would be {1 / (shares[0] + (1 - shares[0]) / 64):.1f} times")


def _fit_on_dask(frame: Any) -> float:
    X, estimator = frame.drop(columns="y"), rkbs.TableRegressor()
    return timed(lambda: rkbs.dask.fit(estimator, X, frame.y, progress=False))[1]


def function(_: argparse.Namespace) -> None:
    x, y = noisy(20_000, 20, curved)
    model, seconds = timed(lambda: rkbs.SVC(kernel=rbf_kernel).fit(x, y))
    model.predict(x)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"A Python function on 20,000 rows: {seconds:.1f} s, and {peak:.2f} GB with prediction")


def main() -> None:
    parts = {part.__name__: part for part in (linear, rbf, table, cluster, function)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--text", type=Path, help="an svmlight file of two classes, for linear")
    parser.add_argument("--program", type=Path, default=Path("target/release/rkbs"))
    asked = parser.parse_args()
    for name in asked.parts:
        parts[name](asked)


if __name__ == "__main__":
    main()
