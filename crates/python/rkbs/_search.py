"""The library's grid search, with the results of scikit-learn's."""

import itertools
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from joblib.parallel import get_active_backend
from numpy.typing import ArrayLike
from scipy.stats import rankdata
from sklearn import get_config
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV, ParameterGrid, PredefinedSplit, check_cv
from sklearn.utils import Tags, assert_all_finite, column_or_1d, indexable

from . import _core
from ._arrays import Floats, Matrix, to_weights
from ._estimator import Estimator
from ._linear import LinearSVC
from ._report import warn, warn_all
from ._settings import require
from ._svc import KernelSVC
from ._table_model import TableModel
from ._tables import row_groups
from ._trials import Candidate, Grid, Trials, configured, last_step

# The library's name for each of scikit-learn's scorers that it has.
LOSSES: dict[Any, str] = {
    "neg_mean_squared_error": "mse",
    "neg_root_mean_squared_error": "rmse",
    "neg_mean_absolute_error": "mae",
}
FOR_NUMBERS: dict[Any, str] = {None: "r2", "r2": "r2", **LOSSES}
FOR_CLASSES = {
    None: "accuracy",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced-accuracy",
    "matthews_corrcoef": "mcc",
}
# scikit-learn's positive label is 1, and the library is told to take the last.
FOR_LABEL_ONE = {"f1": "f1", "average_precision": "average-precision"}


@dataclass(repr=False, eq=False)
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
    metric_ : str
        If so, what it measured. Without a ``scoring``, that is the AUC for a rare class or the
        table model, unless `SVC` or `NuSVC` is given a grid.
    """

    estimator: Any
    param_grid: Grid | Sequence[Grid] | None = None
    _: KW_ONLY
    scoring: Any = None
    cv: Any = None
    refit: bool | str | Callable[[dict[str, Any]], int] = True
    n_jobs: int | None = None
    verbose: int = 0
    pre_dispatch: int | str = "2*n_jobs"
    error_score: float | str = np.nan
    return_train_score: bool = False

    def __post_init__(self) -> None:
        super().__init__(**vars(self))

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
        if y is None and self.__sklearn_tags__().target_tags.required:
            raise ValueError("GridSearch requires y to be passed, but the target y is None")
        given = self.param_grid
        grids = [] if given is None else ParameterGrid(given).param_grid
        require(given is None or len(grids) > 0, "param_grid", given, "a grid")
        is_ours = _has_own_learners(self.estimator, grids)
        if is_ours and y is not None:
            rows = np.asarray(y).size
            learner = last_step(self.estimator)[1]
            y, X, sample_weight, groups = learner._labelled(y, X, sample_weight, groups)
            has_positions = isinstance(self.cv, Iterable | PredefinedSplit)
            kind = "a number or a splitter, and no list of rows, if some rows have no label"
            require(np.asarray(y).size == rows or not has_positions, "cv", self.cv, kind)
        named = {"sample_weight": sample_weight, "groups": groups}
        metadata = params | {name: value for name, value in named.items() if value is not None}
        metric = is_ours and self._is_plain(metadata) and _metric(self.estimator, self.scoring, y)
        if metric:
            trials = self._trials(X, y, sample_weight, groups, metric)
            if self.scoring is None and is_classifier(self.estimator):
                trials.metric = self._usual_metric(trials)
            self._fit_in_library(trials, grids)
            self.metric_ = trials.metric
        elif grids:
            super().fit(X, y, **metadata)
        elif is_ours:
            # The library names its default grid only by searching it, for which one split will do.
            trials = self._trials(X, y, None, groups, _metric(self.estimator, None, y))
            del trials.splits[1:]
            try:
                self.param_grid = trials.run(None)[0]
                super().fit(X, y, **metadata)
            finally:
                self.param_grid = None
        else:
            raise TypeError(
                "only a classifier or regressor of rkbs has a default grid; give a param_grid, as "
                "for GridSearchCV"
            )
        self.shared_work_ = bool(metric)
        return self

    def _usual_metric(self, trials: Trials) -> str:
        """A stand-in for scikit-learn's SVC, with a grid as it would get there, keeps accuracy."""
        learner = last_step(self.estimator)[1]
        if (
            isinstance(learner, KernelSVC | LinearSVC)
            and self.param_grid is not None
            and not learner.threshold
        ):
            return trials.metric
        classes = np.unique(trials.y, return_inverse=True)[1].astype(np.uintp)
        weights = np.ones(len(classes)) if trials.weights is None else trials.weights
        held_out = [rows.astype(np.uintp) for _, rows in trials.splits]
        is_for_ranking = isinstance(learner, TableModel) or bool(learner.threshold)
        return _core.usual_metric(classes, weights, held_out, is_for_ranking)

    def _is_plain(self, metadata: Mapping[str, Any]) -> bool:
        """Whether the search asks for nothing that only scikit-learn can do, or refuse."""
        understood = {"groups"} if _is_routing() else {"groups", "sample_weight"}
        # The library's threads stand in for joblib's own backends, but not for a cluster.
        is_local = type(get_active_backend()[0]).__module__.startswith("joblib.")
        return (
            metadata.keys() <= understood
            and (is_local or self.n_jobs in (None, 1))
            and not (self.return_train_score or hasattr(self, "_skl_callbacks"))
            and (self.error_score == "raise" or isinstance(self.error_score, Real))
        )

    def _trials(self, X: Matrix, y: Any, sample_weight: Any, groups: Any, metric: str) -> Trials:
        X, y, groups = indexable(X, column_or_1d(y, warn=True), groups)
        assert_all_finite(y, input_name="y")
        weights = None if sample_weight is None else to_weights(sample_weight, len(y))
        cv = check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        rows = np.arange(len(y))
        tied = self._tied_folds(X, y, groups, cv) if isinstance(self.cv, Integral | None) else None
        pairs = [(np.delete(rows, held), held) for held in tied] if tied else cv.split(X, y, groups)
        splits = [(rows[a], rows[b]) for a, b in pairs]
        require(bool(splits), "cv", self.cv, "a source of at least one split")
        return Trials(self.estimator, X, y, weights, splits, metric, groups)

    def _tied_folds(self, X: Matrix, y: Any, groups: Any, cv: Any) -> list[list[int]] | None:
        """The library's folds, if they must keep copies or groups together."""
        if not (isinstance(self.estimator, Estimator) and self.estimator._takes_tables()):
            return None
        learner = clone(self.estimator)
        rows = learner._rows(X, y, None)
        rows.groups = None if groups is None else row_groups(groups)
        return _core.tied_folds(learner._settings(rows), rows, cv.get_n_splits())

    def _fit_in_library(self, trials: Trials, grids: Sequence[Grid]) -> None:
        # scikit-learn orders the candidates by their sorted names.
        found = [trials.run(dict(sorted(grid.items()))) for grid in grids] or [trials.run(None)]
        candidates = [
            dict(zip(grid, values, strict=True))
            for grid, _ in found
            for values in itertools.product(*grid.values())
        ]
        figures = np.vstack([each.reshape(-1, *each.shape[-2:]) for _, each in found])
        if self.verbose:
            print(f"Fitted {len(trials.splits)} folds for each of {len(candidates)} candidates")
        figures[:, :, 0] *= -1 if self.scoring in LOSSES else 1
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
        # A search of only some candidates or splits cannot tell which is best.
        if len(trials.notes_by_search) == 1:
            warn_all(trials.notes_by_search[0])

    def _refit(self, candidate: Candidate, trials: Trials) -> None:
        start, best = time.perf_counter(), configured(self.estimator, candidate)
        weight_name = last_step(best)[0] + "sample_weight"
        options = {} if trials.weights is None else {weight_name: trials.weights}
        if trials.groups is not None and isinstance(last_step(best)[1], TableModel):
            options[last_step(best)[0] + "groups"] = trials.groups
        self.best_estimator_ = best.fit(trials.X, trials.y, **options)
        self.refit_time_ = time.perf_counter() - start
        self.__dict__.pop("feature_names_in_", None)
        if hasattr(best, "feature_names_in_"):
            self.feature_names_in_ = best.feature_names_in_

    def _get_routed_params_for_fit(self, params: dict[str, Any]) -> Any:
        """scikit-learn has no public way to weight both a pipeline's last step and the scores."""
        routed = super()._get_routed_params_for_fit(params)
        if "sample_weight" in params and not _is_routing():
            for_fit = routed.estimator.fit
            for_fit[last_step(self.estimator)[0] + "sample_weight"] = for_fit.pop("sample_weight")
        return routed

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


def _has_own_learners(estimator: Any, grids: Sequence[Grid]) -> bool:
    """Whether every candidate ends in a learner of rkbs, of one kind, that fits as it does."""
    prefix, step = last_step(estimator)
    steps = [step, *(other for grid in grids for other in grid.get(prefix[:-2], ()))]
    are_own = all(map(_is_own, steps)) and not any("steps" in grid for grid in grids)
    return are_own and (all(map(is_classifier, steps)) or all(map(is_regressor, steps)))


def _metric(estimator: Any, scoring: Any, y: Any) -> str:
    """The library's name for the scorer, or nothing if none means the same on these targets."""
    known = FOR_NUMBERS
    if is_classifier(estimator):
        classes = np.unique(np.asarray(y)).tolist()
        known = FOR_CLASSES | ({"f1_macro": "f1"} if classes[2:] else {"roc_auc": "auc"})
        known |= FOR_LABEL_ONE if classes[1:] == [1] else {}
    return known.get(scoring, "") if isinstance(scoring, str | None) else ""


def _results(candidates: list[Candidate], figures: Floats) -> dict[str, Any]:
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
