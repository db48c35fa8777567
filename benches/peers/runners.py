"""Times one Python peer on one data set, in a process of its own.

Usage: runners.py PEER CASE_JSON. Prints one JSON object.
"""

import json
import pickle
import sys
import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.datasets import load_svmlight_files
from sklearn.metrics.pairwise import pairwise_kernels

Case = dict[str, Any]
Result = dict[str, Any]

CACHE_MB = 1000
TOLERANCE = 1e-3
# Past this many products, recomputing an objective would take longer than the fit.
MOST_PRODUCTS = 2e10


def status_mb(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


def fastest(action: Callable[[], Any], seconds: float) -> tuple[float, Any]:
    """The best time of up to twenty runs that start within the given seconds, and a result."""
    times: list[float] = []
    while not times or (sum(times) < seconds and len(times) < 20):
        result = None  # so that two models never count towards the peak
        start = time.perf_counter()
        result = action()
        times.append(time.perf_counter() - start)
    return min(times), result


def measure(
    case: Case, fit: Callable[[], Any], predict: Callable[[Any], Any], truth: Any
) -> tuple[Any, Result]:
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak, which parsing has raised
    before = status_mb("VmRSS")
    fit_seconds, model = fastest(fit, case["seconds"])
    peak_mb = status_mb("VmHWM") - before
    predict_seconds, answers = fastest(lambda: predict(model), case["seconds"] / 4)
    errors = np.asarray(answers, dtype=float) - truth
    score = np.mean(errors**2) if "epsilon" in case else np.mean(errors == 0)
    return model, {
        "fit": fit_seconds,
        "predict": predict_seconds,
        "peak_mb": peak_mb,
        "score": float(score),
    }


def objective(case: Case, x: Any, y: Any, rows: Any, coefficients: Any) -> float | None:
    """The minimised dual, recomputed in float64 from a model in LIBSVM's layout."""
    x, y = x[rows], y[rows]
    if len(rows) * (x.size + 50 * len(rows)) > MOST_PRODUCTS or len(coefficients) > 100:
        return None
    if scipy.sparse.issparse(x) and x.shape[1] <= 1000:
        x = x.toarray()

    def energy(members: Any, beta: Any) -> float:
        points, beta = x[members][beta != 0], beta[beta != 0]
        parameters = {"gamma": case["gamma"]} if case["kernel"] == "rbf" else {}
        parts = (slice(start, start + 2000) for start in range(0, len(beta), 2000))
        return (
            sum(
                float(
                    beta[p]
                    @ pairwise_kernels(points[p], points, case["kernel"], **parameters)
                    @ beta
                )
                for p in parts
            )
            / 2
        )

    if "epsilon" in case:
        beta = coefficients[0]
        return energy(slice(None), beta) + float(case["epsilon"] * np.abs(beta).sum() - y @ beta)
    classes = [np.flatnonzero(y == label) for label in dict.fromkeys(y)]
    total = 0.0
    for i, j in combinations(range(len(classes)), 2):
        beta = np.r_[coefficients[j - 1, classes[i]], coefficients[i, classes[j]]]
        total += energy(np.r_[classes[i], classes[j]], beta) - np.abs(beta).sum()
    return total


def run_libsvm(case: Case, x: Any, y: Any, queries: Any, truth: Any) -> Result:
    from libsvm import svm, svmutil

    options = f"-q -m {CACHE_MB} -e {TOLERANCE} -c {case['C']} "
    options += f"-g {case['gamma']}" if case["kernel"] == "rbf" else "-t 0"
    options += f" -s 3 -p {case['epsilon']}" if "epsilon" in case else ""
    # Converting rows is Python's work, not LIBSVM's, so it stays outside the timings.
    problem, parameters, tests = (
        svm.svm_problem(y, x),
        svm.svm_parameter(options),
        svm.svm_problem(truth, queries),
    )
    rows = [tests.x[row] for row in range(tests.l)]
    model, result = measure(
        case,
        lambda: svmutil.svm_train(problem, parameters),
        lambda model: [svm.libsvm.svm_predict(model, row) for row in rows],
        truth,
    )
    support, coefficients = np.array(model.get_sv_indices()) - 1, np.array(model.get_sv_coef()).T
    # LIBSVM has no batch prediction, so its batch time is that of single rows.
    return result | {
        "objective": objective(case, x, y, support, coefficients),
        "one_row": result["predict"] / len(rows),
    }


def run_estimator(
    module: Any, dtype: Any, case: Case, x: Any, y: Any, queries: Any, truth: Any
) -> Result:
    """Tries the dense and the sparse form where either could be the faster, and keeps the best."""
    settings = {key: case[key] for key in ("kernel", "C", "gamma", "epsilon") if key in case}
    estimator = module.SVR if "epsilon" in case else module.SVC
    is_sparse = scipy.sparse.issparse(x)
    density = x.size / (x.shape[0] * x.shape[1])

    def run(form: Callable[[Any], Any]) -> tuple[Any, Result]:
        rows, tests = form(x.astype(dtype)), form(queries.astype(dtype))
        fresh = estimator(cache_size=CACHE_MB, tol=TOLERANCE, **settings)
        return measure(case, lambda: fresh.fit(rows, y), lambda model: model.predict(tests), truth)

    runs = [run(lambda matrix: matrix.toarray())] if is_sparse and density > 0.02 else []
    # scikit-learn's sparse path is the slower one until the data is too sparse to hold dense.
    if not runs or (density < 0.35 and module.__name__.startswith("sklearnex")):
        runs.append(run(lambda matrix: matrix))
    model, result = min(runs, key=lambda pair: pair[1]["fit"])
    coefficients = (
        model.dual_coef_.toarray() if scipy.sparse.issparse(model.dual_coef_) else model.dual_coef_
    )
    if case.get("saves"):
        result["saved_mb"] = len(pickle.dumps(model)) / 1e6
    return result | {
        "predict": min(pair[1]["predict"] for pair in runs),
        "objective": objective(case, x, y, model.support_, coefficients.astype(float)),
    }


def read(case: Case) -> list[Any]:
    """The training rows and targets, then those of the test."""
    if "features" in case:
        shape = (-1, 1 + case["features"])
        halves = (np.fromfile(case[half]).reshape(shape) for half in ("train", "test"))
        return [part.copy() for rows in halves for part in (rows[:, 1:], rows[:, 0])]
    x, y, queries, truth = load_svmlight_files([case["train"], case["test"]])
    for matrix in (x, queries):
        matrix.indices, matrix.indptr = (
            matrix.indices.astype(np.int32),
            matrix.indptr.astype(np.int32),
        )
    return [x, y, queries, truth]


def main(peer: str, case: Case) -> Result:
    x, y, queries, truth = read(case)
    if peer == "LinearSVC":
        if case["kernel"] != "linear":
            return {"note": "linear only"}
        from sklearn.svm import LinearSVC

        fresh = LinearSVC(C=case["C"])
        return measure(case, lambda: fresh.fit(x, y), lambda fit: fit.predict(queries), truth)[1]
    if peer == "LIBSVM":
        return run_libsvm(case, x, y, queries, truth)
    if peer == "scikit-learn":
        import sklearn.svm

        return run_estimator(sklearn.svm, np.float64, case, x, y, queries, truth)
    import sklearnex.svm

    return run_estimator(
        sklearnex.svm,
        np.float32 if peer.endswith("f32") else np.float64,
        case,
        x,
        y,
        queries,
        truth,
    )


if __name__ == "__main__":
    print(json.dumps(main(sys.argv[1], json.loads(sys.argv[2]))))
