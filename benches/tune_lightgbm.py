"""The LightGBM side of the tune_lightgbm benchmark.

Reads the job as JSON on stdin, and prints the seconds of its search and the test score as JSON.
"""

import itertools
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import lightgbm
import numpy as np
import pandas as pd

LEAVES = (40, 12, 4)
ROWS_PER_LEAF = (3, 20)
RATE = 0.06
MOST_TREES = 2000
PATIENCE = 50


def main() -> None:
    job = json.load(sys.stdin)
    train, test = (pd.read_csv(job[name], na_values="?") for name in ("train", "test"))
    rows = len(train)
    x = pd.concat([train, test], ignore_index=True)
    labels = x.pop(x.columns[-1])
    x.columns = [f"x{at}" for at in range(x.shape[1])]
    x = x.astype(dict.fromkeys(x.select_dtypes(exclude=["number", "bool"]), "category"))

    goal: dict[str, Any] = {"objective": "regression"}
    y = labels.to_numpy()
    if not job["is_regression"]:
        y, classes = pd.factorize(labels, sort=True)
        many = {"objective": "multiclass", "num_class": len(classes)}
        goal = {"objective": "binary"} if len(classes) == 2 else many
    goal |= {"learning_rate": RATE, "verbose": -1}
    fold_of_row = np.array(job["fold_of_row"])
    folds = [
        (np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold))
        for fold in np.unique(fold_of_row)
    ]

    def validate(candidate: tuple[int, int]) -> tuple[float, int, dict[str, Any]]:
        settings = goal | {"num_leaves": candidate[0], "min_data_in_leaf": candidate[1]}
        history = lightgbm.cv(
            settings | {"num_threads": 1},
            lightgbm.Dataset(x[:rows], y[:rows]),
            MOST_TREES,
            folds,
            callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False)],
        )
        losses = next(values for name, values in history.items() if name.endswith("-mean"))
        return losses[-1], len(losses), settings

    # On tables this small, a thread for each candidate is faster than all threads on each tree.
    start = time.perf_counter()
    with ThreadPoolExecutor(job["threads"]) as pool:
        results = pool.map(validate, itertools.product(LEAVES, ROWS_PER_LEAF))
        _, trees, best = min(results, key=lambda result: result[0])
    settings = best | {"num_threads": job["threads"]}
    model = lightgbm.train(settings, lightgbm.Dataset(x[:rows], y[:rows]), trees)
    seconds = time.perf_counter() - start

    guess, truth = model.predict(x[rows:]), y[rows:]
    if job["is_regression"]:
        score = 1 - np.mean((guess - truth) ** 2) / truth.var()
    else:
        score = np.mean((guess.argmax(axis=1) if guess.ndim == 2 else guess > 0.5) == truth)
    json.dump({"seconds": seconds, "score": score}, sys.stdout)


if __name__ == "__main__":
    main()
