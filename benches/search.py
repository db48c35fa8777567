"""rkbs.GridSearch beside GridSearchCV, on 5 values of C × 5 of gamma and the same five folds.

Usage: python benches/search.py SVMLIGHT_FILE C GAMMA, where C and GAMMA are the middle of the grid.
"""

import sys

import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC
from table_model import timed

import rkbs

# Those of LIBSVM's grid.py.
STEPS = 4.0 ** np.arange(-2, 3)


def main(path: str, c: str, gamma: str) -> None:
    x, y = load_svmlight_file(path)
    x, grid = x.toarray(), {"C": float(c) * STEPS, "gamma": float(gamma) * STEPS}
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    ours = rkbs.GridSearch(rkbs.SVC(cache_size=1000), grid, cv=folds)
    theirs = GridSearchCV(SVC(cache_size=1000, break_ties=True), grid, cv=folds, n_jobs=-1)
    our_time, their_time = timed(lambda: ours.fit(x, y))[1], timed(lambda: theirs.fit(x, y))[1]
    apart = ours.cv_results_["mean_test_score"] - theirs.cv_results_["mean_test_score"]
    print(f"{our_time:.2f} s against {their_time:.2f} s: {their_time / our_time:.1f} times as fast")
    print(f"No candidate's score differs by more than {np.abs(apart).max():.5f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
