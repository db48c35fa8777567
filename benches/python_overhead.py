"""The cost of Python: a large fit against the program's, and a small one against scikit-learn's.

Usage: python benches/python_overhead.py PROGRAM DATA C GAMMA

DATA is an svmlight file. Build the program and the package with the same profile.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

from sklearn import svm
from sklearn.datasets import load_svmlight_file

import rkbs


def fit_seconds(estimator: Any, X: Any, y: Any) -> float:
    start = time.perf_counter()
    estimator.fit(X, y)
    return time.perf_counter() - start


def program_seconds(program: str, data: str, c: str, gamma: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        options = ["-o", f"{folder}/model", "-C", c, "--kernel", f"rbf:gamma={gamma}", "--json"]
        output = subprocess.check_output([program, "train", data, *options])
    return float(json.loads(output)["fit_seconds"])


def compare(repeats: int, contenders: dict[str, Callable[[], float]]) -> None:
    """Run the contenders in turn, and print each median with its ratio to the first."""
    rounds = [[measure() for measure in contenders.values()] for _ in range(repeats)]
    medians = [median(times) for times in zip(*rounds, strict=True)]
    for name, seconds in zip(contenders, medians, strict=True):
        print(f"{name:32} {1000 * seconds:9.2f} ms {seconds / medians[0]:6.3f}")


def main(program: str, data: str, c: str, gamma: str) -> None:
    sparse, y = load_svmlight_file(data)
    dense = sparse.toarray()
    parameters: dict[str, Any] = {"C": float(c), "gamma": float(gamma), "cache_size": 1000}
    ours, theirs = rkbs.SVC(**parameters), svm.SVC(**parameters)
    large: dict[str, Callable[[], float]] = {
        "rkbs train": partial(program_seconds, program, data, c, gamma),
        "rkbs.SVC, dense": partial(fit_seconds, ours, dense, y),
        "rkbs.SVC, sparse": partial(fit_seconds, ours, sparse, y),
    }
    compare(9, large)
    few = slice(0, len(y) // 200 * 200, len(y) // 200)
    small: dict[str, Callable[[], float]] = {
        "sklearn.svm.SVC, 200 rows": partial(fit_seconds, theirs, dense[few].copy(), y[few]),
        "rkbs.SVC, 200 rows": partial(fit_seconds, ours, dense[few].copy(), y[few]),
    }
    compare(301, small)


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])
