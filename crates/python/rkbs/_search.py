"""The library's grid search, with the results of scikit-learn's."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from joblib.parallel import get_active_backend
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn import get_config
from sklearn.base import is_classifier, is_regressor
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV, ParameterGrid, check_cv
from sklearn.utils import Tags, assert_all_finite, column_or_1d, indexable

from ._arrays import Floats, Matrix, to_weights
from ._candidates import Candidate, Grid, configured, for_set_params, last_step
from ._estimator import Estimator
from ._report import warn
from ._settings import require
from ._trials import Trials

# The library's name for each of scikit-learn's scorers that it has.
METRICS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced-accuracy",
    "f1": "f1",
    "f1_macro": "f1",
    "roc_auc": "auc",
    "average_precision": "average-precision",
    "matthews_corrcoef": "mcc",
    "r2": "r2",
    "neg_mean_squared_error": "mse",
    "neg_root_mean_squared_error": "rmse",
    "neg_mean_absolute_error": "mae",
}
LOSSES = [scorer for scorer in METRICS if scorer.startswith("neg_")]


class GridSearch(GridSearchCV):
    """A grid search whose fits share their work, and run on all threads.

    It has the parameters, methods and fitted attributes of scikit-learn's ``GridSearchCV``. What
    the library cannot search itself, such as another scorer or estimator, is left to that class.

    Parameters
    ----------
    param_grid : dict, list of dicts or None
        A name may also be a key of the kernel's or space's SPEC, such as ``sigma`` or ``p``. None
        searches a grid that is scaled to the data.

    Attributes
    ----------
    shared_work_ : bool
        Whether the library did the search, which is the faster way.
    """

    _parameter_constraints: ClassVar = GridSearchCV._parameter_constraints | {
        "param_grid": [Mapping, Sequence, None]
    }

    def __init__(
        self,
        estimator: Any,
        param_grid: Grid | Sequence[Grid] | None = None,
        *,
        scoring: Any = None,
        cv: Any = None,
        refit: bool | str | Callable[[dict[str, Any]], int] = True,
        n_jobs: int | None = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        error_score: float | str = np.nan,
        return_train_score: bool = False,
    ) -> None:
        super().__init__(
            estimator,
            param_grid,
            scoring=scoring,
            cv=cv,
            refit=refit,
            n_jobs=n_jobs,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            error_score=error_score,
            return_train_score=return_train_score,
        )

    def fit(
        self,
        X: Matrix,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        **params: Any,
    ) -> Self:
        """Try every candidate. Without metadata routing, weights count in the last step's fits
        and in the scores."""
        self._validate_params()
        if y is None and self.__sklearn_tags__().target_tags.required:
            raise ValueError("GridSearch requires y to be passed, but the target y is None")
        if self.param_grid is not None:
            require(
                len(ParameterGrid(self.param_grid)) > 0, "param_grid", self.param_grid, "a grid"
            )
        named = {"sample_weight": sample_weight, "groups": groups}
        metadata = params | {name: value for name, value in named.items() if value is not None}
        is_shared = self._can_share_work(y, metadata)
        if is_shared:
            self._fit_in_library(self._trials(X, y, sample_weight, groups))
        else:
            self._fit_one_by_one(X, y, metadata)
        self.shared_work_ = is_shared
        return self

    def _can_share_work(self, y: Any, metadata: Mapping[str, Any]) -> bool:
        understood = {"groups"} if _is_routing() else {"groups", "sample_weight"}
        # The library's threads stand in for joblib's own backends, but not for a cluster.
        is_local = type(get_active_backend()[0]).__module__ == "joblib._parallel_backends"
        is_spread = self.n_jobs not in (None, 1) and not is_local
        has_extras = self.return_train_score or hasattr(self, "_skl_callbacks")
        return (
            self._has_own_learners()
            and metadata.keys() <= understood
            and not (is_spread or has_extras)
            and self._metric(y) is not None
        )

    def _has_own_learners(self) -> bool:
        """Whether every candidate ends in a learner of rkbs, of one kind, that fits as it does."""
        prefix, step = last_step(self.estimator)
        is_same_kind = is_classifier if _is_own(step) and is_classifier(step) else is_regressor
        steps = [step, *(other for grid in self._grids() for other in grid.get(prefix[:-2], ()))]
        keeps_steps = not any("steps" in grid for grid in self._grids())
        return keeps_steps and all(_is_own(step) and is_same_kind(step) for step in steps)

    def _grids(self) -> Sequence[Grid]:
        return [self.param_grid] if isinstance(self.param_grid, Mapping) else self.param_grid or []

    def _metric(self, y: Any) -> str | None:
        """The library's name for the scorer, if it has one that means the same on these targets."""
        if self.scoring is None:
            return _default_metric(self.estimator)
        known = ["r2", *LOSSES]
        if is_classifier(self.estimator):
            classes = np.unique(y).tolist()
            known = ["accuracy", "balanced_accuracy", "matthews_corrcoef"]
            known += ["f1_macro" if classes[2:] else "roc_auc"]
            # scikit-learn's positive label is 1, and the library's the last.
            known += ["f1", "average_precision"] if classes[1:] == [1] else []
        return METRICS[self.scoring] if self.scoring in known else None

    def _trials(self, X: Matrix, y: Any, sample_weight: Any, groups: Any) -> Trials:
        X, y, groups = indexable(X, column_or_1d(y, warn=True), groups)
        assert_all_finite(y, input_name="y")
        weights = None if sample_weight is None else to_weights(sample_weight, len(y))
        cv = check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        rows = np.arange(len(y))
        splits = [(rows[a], rows[b]) for a, b in cv.split(X, y, groups)]
        require(bool(splits), "cv", self.cv, "a source of at least one split")
        return Trials(X, y, weights, splits, self._metric(y) or _default_metric(self.estimator))

    def _fit_in_library(self, trials: Trials) -> None:
        found = [trial for grid in self._grids() for trial in trials.run(self.estimator, grid)]
        found = found or list(trials.run_default(self.estimator))
        candidates = [candidate for candidate, _ in found]
        figures = np.array([figures for _, figures in found])
        if self.verbose:
            print(f"Fitted {len(trials.splits)} folds for each of {len(candidates)} candidates")
        if trials.metric in map(METRICS.get, LOSSES):
            figures[:, :, 0] *= -1
        self._report_trouble(trials, figures[:, :, 0])
        results = _results(candidates, figures)
        best = self.refit(results) if callable(self.refit) else results["rank_test_score"].argmin()
        require(best in range(len(candidates)), "the result of refit", best, "a candidate's index")
        if self.refit:
            self._refit(candidates[best], trials)
        self.cv_results_, self.n_splits_ = results, len(trials.splits)
        self.best_index_, self.best_params_ = int(best), candidates[best]
        if not callable(self.refit):
            self.best_score_ = float(results["mean_test_score"][best])
        self.scorer_, self.multimetric_ = check_scoring(self.estimator, self.scoring), False

    def _report_trouble(self, trials: Trials, scores: Floats) -> None:
        """Raise or warn, and give the failed fits their `error_score`."""
        if trials.failures:
            cause, failed = trials.failures[0], np.isnan(scores)
            if self.error_score == "raise" or failed.all():
                raise cause
            scores[failed] = self.error_score
            if np.isnan(scores).any(axis=1).all():
                raise cause
            warn(f"some fits failed and score {self.error_score}: {cause}", FitFailedWarning)
        if trials.unfinished:
            warn(f"for some candidates {trials.unfinished[0]}", ConvergenceWarning)

    def _refit(self, candidate: Candidate, trials: Trials) -> None:
        start = time.perf_counter()
        weight_name = last_step(self.estimator)[0] + "sample_weight"
        options = {} if trials.weights is None else {weight_name: trials.weights}
        self.best_estimator_ = configured(self.estimator, candidate).fit(
            trials.X, trials.y, **options
        )
        self.refit_time_ = time.perf_counter() - start
        self.__dict__.pop("feature_names_in_", None)
        if hasattr(self.best_estimator_, "feature_names_in_"):
            self.feature_names_in_ = self.best_estimator_.feature_names_in_

    def _fit_one_by_one(self, X: Matrix, y: Any, metadata: dict[str, Any]) -> None:
        """scikit-learn's search, whose results then get the names that the grid used."""
        if self.param_grid is not None:
            candidates = list(ParameterGrid(self.param_grid))
        elif self._has_own_learners():
            # The library names its default grid only by searching it, for which one split will do.
            trials = self._trials(X, y, None, metadata.get("groups"))
            del trials.splits[1:]
            candidates = [candidate for candidate, _ in trials.run_default(self.estimator)]
        else:
            raise TypeError(
                "only a classifier or regressor of rkbs has a default grid; give a param_grid, as "
                "for GridSearchCV"
            )
        self._candidates = [for_set_params(self.estimator, candidate) for candidate in candidates]
        super().fit(X, y, **metadata)
        if [*map(set, self._candidates)] != [*map(set, candidates)]:
            kept = {
                key: column
                for key, column in self.cv_results_.items()
                if not key.startswith("param")
            }
            self.cv_results_ = kept | _parameter_columns(candidates)
            if hasattr(self, "best_index_"):
                self.best_params_ = candidates[self.best_index_]

    def _run_search(self, evaluate_candidates: Any, *, callback_ctx: Any = None) -> None:
        fits = len(self._candidates) * self.n_splits_
        task = callback_ctx.subcontext(
            task_name="search", max_subtasks=fits, sequential_subtasks=False
        )
        task.call_on_fit_task_begin(estimator=self)
        evaluate_candidates(self._candidates, callback_ctx=task)
        task.call_on_fit_task_end(estimator=self)

    def _get_routed_params_for_fit(self, params: dict[str, Any]) -> Any:
        routed = super()._get_routed_params_for_fit(params)
        if "sample_weight" in params and not _is_routing():
            for_fit = routed.estimator.fit
            for_fit[last_step(self.estimator)[0] + "sample_weight"] = for_fit.pop("sample_weight")
        return routed

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The pickles of release 0.1 lack some parameters."""
        super().__setstate__(vars(GridSearch(None)) | state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = is_classifier(self.estimator) or is_regressor(self.estimator)
        return tags


def _is_routing() -> bool:
    return bool(get_config()["enable_metadata_routing"])


def _is_own(step: Any) -> bool:
    """A subclass with a way of its own to fit, predict or score must be asked to."""
    methods = [getattr(type(step), name, None) for name in ("fit", "predict", "score")]
    homes = [getattr(method, "__module__", "").partition(".")[0] for method in methods]
    return isinstance(step, Estimator) and set(homes) <= {"rkbs", "sklearn"}


def _default_metric(estimator: Any) -> str:
    return "accuracy" if is_classifier(estimator) else "r2"


def _parameter_columns(candidates: list[Candidate]) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for row, candidate in enumerate(candidates):
        for name, value in candidate.items():
            if f"param_{name}" not in columns:
                columns[f"param_{name}"] = np.ma.masked_all(len(candidates), dtype=object)
            columns[f"param_{name}"][row] = value
    return columns | {"params": candidates}


def _results(candidates: list[Candidate], figures: Floats) -> dict[str, Any]:
    scores, fit_times, score_times = np.moveaxis(figures, 2, 0)
    results: dict[str, Any] = {}
    for name, times in (("fit_time", fit_times), ("score_time", score_times)):
        results |= {f"mean_{name}": times.mean(axis=1), f"std_{name}": times.std(axis=1)}
    results |= _parameter_columns(candidates)
    results |= {f"split{split}_test_score": column for split, column in enumerate(scores.T)}
    means = scores.mean(axis=1)
    ranks = rankdata(np.where(np.isnan(means), np.inf, -means), method="min").astype(np.int32)
    return results | {
        "mean_test_score": means,
        "std_test_score": scores.std(axis=1),
        "rank_test_score": ranks,
    }
