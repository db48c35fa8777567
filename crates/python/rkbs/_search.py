"""The library's grid search, with the results of scikit-learn's."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn.base import is_classifier
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV, ParameterGrid, check_cv
from sklearn.utils import Tags, assert_all_finite, column_or_1d, indexable

from ._arrays import Floats, Matrix, to_weights
from ._report import warn
from ._settings import flag, require
from ._trials import Grid, Trials, configured, last_step, learner

# The library's name for each of scikit-learn's scorers that it has.
METRICS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced-accuracy",
    "f1": "f1",
    "f1_macro": "f1",
    "roc_auc": "auc",
    "r2": "r2",
    "neg_mean_squared_error": "mse",
}


class GridSearch(GridSearchCV):
    """A grid search whose fits share their work, and run on all threads.

    It has the methods and fitted attributes of scikit-learn's ``GridSearchCV``.

    Parameters
    ----------
    estimator
        A classifier or regressor of this package, or a ``Pipeline`` that ends in one.
    param_grid : dict, list of dicts or None
        As for ``GridSearchCV``. A name may also be a key of the kernel's or space's SPEC, such as
        ``sigma`` or ``p``. None searches a grid that is scaled to the data.
    scoring : str or None
        ``"accuracy"``, ``"balanced_accuracy"``, ``"r2"`` or ``"neg_mean_squared_error"``; with two
        classes ``"f1"`` or ``"roc_auc"``; with more ``"f1_macro"``. The default is accuracy or R².
    cv : int, splitter, iterable of splits or None
        As for ``GridSearchCV``.
    refit : bool
        Whether to fit the best candidate on all rows.
    """

    def __init__(
        self,
        estimator: Any,
        param_grid: Grid | Sequence[Grid] | None = None,
        *,
        scoring: str | None = None,
        cv: Any = None,
        refit: bool = True,
    ) -> None:
        self.estimator = estimator
        self.param_grid = param_grid
        self.scoring = scoring
        self.cv = cv
        self.refit = refit

    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Try every candidate. Weights count in the last step's fits and in the scores."""
        learner(self.estimator)
        refit = flag("refit", self.refit)
        if y is None:
            raise ValueError("GridSearch requires y to be passed, but the target y is None")
        X, labels, groups = indexable(X, column_or_1d(y, warn=True), groups)
        assert_all_finite(labels, input_name="y")
        weights = None if sample_weight is None else to_weights(sample_weight, len(labels))
        cv = check_cv(self.cv, labels, classifier=is_classifier(self.estimator))
        rows = np.arange(len(labels))
        splits = [(rows[a], rows[b]) for a, b in cv.split(X, labels, groups)]
        require(bool(splits), "cv", self.cv, "a source of at least one split")
        trials = Trials(X, labels, weights, splits, self._metric(labels))

        found = [trial for grid in self._grids() for trial in trials.run(self.estimator, grid)]
        candidates, figures = [trial[0] for trial in found], np.array([trial[1] for trial in found])
        if trials.metric == "mse":
            figures[:, :, 0] *= -1
        if trials.failures:
            if np.isnan(figures[:, :, 0]).any(axis=1).all():
                raise ValueError(trials.failures[0])
            warn(f"some candidates failed and score NaN: {trials.failures[0]}", FitFailedWarning)
        if trials.unfinished:
            warn(f"for some candidates {trials.unfinished[0]}", ConvergenceWarning)
        results = _results(candidates, figures)
        best = int(results["rank_test_score"].argmin())

        if refit:
            start = time.perf_counter()
            weight_name = last_step(self.estimator)[0] + "sample_weight"
            options = {} if weights is None else {weight_name: weights}
            self.best_estimator_ = configured(self.estimator, candidates[best]).fit(
                X, labels, **options
            )
            self.refit_time_ = time.perf_counter() - start
            self.__dict__.pop("feature_names_in_", None)
            if hasattr(self.best_estimator_, "feature_names_in_"):
                self.feature_names_in_ = self.best_estimator_.feature_names_in_
        self.cv_results_, self.n_splits_ = results, len(splits)
        self.best_index_, self.best_params_ = best, candidates[best]
        self.best_score_ = float(results["mean_test_score"][best])
        self.scorer_, self.multimetric_ = check_scoring(self.estimator, self.scoring), False
        return self

    def _grids(self) -> Sequence[Grid | None]:
        if self.param_grid is None:
            return [None]
        require(len(ParameterGrid(self.param_grid)) > 0, "param_grid", self.param_grid, "a grid")
        return [self.param_grid] if isinstance(self.param_grid, Mapping) else self.param_grid

    def _metric(self, y: Any) -> str:
        if self.scoring is None:
            return "accuracy" if is_classifier(self.estimator) else "r2"
        known = ["r2", "neg_mean_squared_error"]
        if is_classifier(self.estimator):
            classes = np.unique(y).tolist()
            known = ["accuracy", "balanced_accuracy", "f1_macro" if classes[2:] else "roc_auc"]
            # scikit-learn's F1 is that of the label 1, and the library's that of the last.
            known += ["f1"] if classes[1:] == [1] else []
        kind = f"one of {known} for these targets (GridSearchCV takes any other)"
        require(self.scoring in known, "scoring", self.scoring, kind)
        return METRICS[self.scoring]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _results(candidates: list[dict[str, Any]], figures: Floats) -> dict[str, Any]:
    scores, fit_times, score_times = np.moveaxis(figures, 2, 0)
    results: dict[str, Any] = {}
    for name, times in (("fit_time", fit_times), ("score_time", score_times)):
        results |= {f"mean_{name}": times.mean(axis=1), f"std_{name}": times.std(axis=1)}
    for row, candidate in enumerate(candidates):
        for name, value in candidate.items():
            if f"param_{name}" not in results:
                results[f"param_{name}"] = np.ma.masked_all(len(candidates), dtype=object)
            results[f"param_{name}"][row] = value
    results["params"] = candidates
    results |= {f"split{split}_test_score": column for split, column in enumerate(scores.T)}
    means = scores.mean(axis=1)
    ranks = rankdata(np.where(np.isnan(means), np.inf, -means), method="min").astype(np.int32)
    return results | {
        "mean_test_score": means,
        "std_test_score": scores.std(axis=1),
        "rank_test_score": ranks,
    }
