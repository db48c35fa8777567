"""The scikit-learn side of the tune_sklearn benchmark.

Reads the job as JSON on stdin, and prints the seconds, the best score and its parameters as JSON.
"""

import json
import sys
import time

from sklearn.datasets import load_svmlight_file
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC


def main() -> None:
    job = json.load(sys.stdin)
    sparse, labels = load_svmlight_file(job["data"])
    # scikit-learn is faster on dense rows, unless most values are zero.
    is_dense = 10 * sparse.nnz > sparse.shape[0] * sparse.shape[1]
    rows = sparse.toarray() if is_dense else sparse
    search = GridSearchCV(
        SVC(cache_size=1000 / job["threads"]),
        job["grid"],
        cv=PredefinedSplit(job["fold_of_row"]),
        n_jobs=job["threads"],
    )
    start = time.perf_counter()
    search.fit(rows, labels)
    result = {
        "seconds": time.perf_counter() - start,
        "score": search.best_score_,
        "best": search.best_params_,
        "scores": search.cv_results_["mean_test_score"].tolist(),
    }
    json.dump(result, sys.stdout)


if __name__ == "__main__":
    main()
