"""What all estimators share: checking data, fitting and pickling."""

from abc import ABCMeta, abstractmethod
from dataclasses import replace
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from . import _core
from ._arrays import ACCEPTED, Floats, Matrix, to_points, to_weights
from ._columns import picked
from ._report import Report, warn_all
from ._scalers import Scale, active_steps, after_scalers
from ._settings import UNKNOWN, Rows, Settings, require
from ._tables import check_table, table_points

Earlier: TypeAlias = tuple[_core.Model, list[str]] | None


class Estimator(BaseEstimator, metaclass=ABCMeta):
    """An estimator around a model of the library.

    A pickle holds the content of the model file. What `_attributes` reads from the model is left
    out of it, and read again on loading.
    """

    _model: _core.Model
    _derived: tuple[str, ...]
    _label_name: str | None = None
    _is_from_file = False

    scale: Scale

    report_: Report
    shape_fit_: tuple[int, ...]
    n_features_in_: int

    @abstractmethod
    def _method_settings(self, rows: Rows, for_folds: bool) -> Settings:
        """The parameters but for `scale`, checked."""

    def _settings(self, rows: Rows, *, for_folds: bool = False) -> Settings:
        """The parameters, checked. Folds take whatever depends on the data from their own rows."""
        parameters = self.get_params(deep=False).items()
        unknown = [name for name, v in parameters if isinstance(v, str) and v == UNKNOWN]
        if unknown:
            raise ValueError(
                f"this estimator came from a file that does not tell how to repeat its fit; set "
                f"{', '.join(unknown)} with set_params first"
            )
        has_own = rows.own_space is not None or callable(getattr(self, "kernel", None))
        if has_own and self.scale not in (None, "none"):
            raise ValueError("scale does not apply beside a kernel or space of your own")
        is_name = isinstance(self.scale, str | None)
        kind = "'none', 'standard' or 'minmax' here, with any other scaler in a Pipeline"
        require(is_name or rows.are_scaled, "scale", self.scale, kind)
        scaling = "none" if rows.are_scaled else self.scale
        return replace(self._method_settings(rows, for_folds), scaling=scaling)

    def _takes_tables(self) -> bool:
        """Whether a fit takes categories and gaps."""
        return False

    def _points(self, X: Matrix, *, is_table: bool, reset: bool) -> _core.Points:
        is_table = is_table and not sparse.issparse(X)
        checks = {"skip_check_array": True} if is_table else ACCEPTED
        X = validate_data(self, check_table(X) if is_table else X, reset=reset, **checks)
        if reset:
            self.shape_fit_ = X.shape
        return table_points(X) if is_table else to_points(X)

    def _training_points(self, X: Matrix) -> _core.Points:
        return self._points(X, is_table=self._takes_tables(), reset=True)

    def _query_points(self, X: Matrix) -> _core.Points:
        check_is_fitted(self)
        if self._is_from_file and hasattr(self, "feature_names_in_"):
            X = picked(self.feature_names_in_.tolist(), X)
        return self._points(X, is_table=self._model.takes_tables(), reset=False)

    def _calls_user_code(self) -> bool:
        """Whether the model sees what a function of the user's makes of the inputs."""
        return False

    def _refuse_code(self, destination: str) -> None:
        if self._calls_user_code():
            raise TypeError(f"{destination} cannot hold a function of your own; use pickle")

    def _handed_back(self) -> _core.Space | None:
        """The space that the model's JSON cannot hold."""
        return None

    def _targets(self, y: Any) -> tuple[Floats, list[str]]:
        """The targets, and the names of any labels."""
        return np.array(column_or_1d(y, warn=True), dtype=np.float64), []

    def _rows(self, X: Matrix, y: Any, sample_weight: ArrayLike | None) -> Rows:
        if y is None and self.__sklearn_tags__().target_tags.required:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None")
        points = self._training_points(X)
        return Rows(points, *self._targets(y), to_weights(sample_weight, self.shape_fit_[0]))

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from the rows of `X`, each counting as often as its `sample_weight` says.

        A fit that fails or is interrupted leaves the estimator as it was.
        """
        before = vars(self).copy()
        earlier = self._earlier()
        try:
            stale = "n_features_in_", "feature_names_in_", "_label_name", "_is_from_file"
            for name in (*stale, *before.get("_derived", ())):
                self.__dict__.pop(name, None)
            self._adopt(self._learn(X, y, sample_weight, earlier))
            self._finish(X)
            if isinstance(label_name := getattr(y, "name", None), str):
                self._label_name = label_name
        except BaseException:
            self.__dict__ = before
            raise
        if getattr(self, "verbose", False):
            print(f"[rkbs] {self.report_}")
        warn_all(self._model.warnings())
        return self

    def _learn(self, X: Matrix, y: Any, weights: ArrayLike | None, earlier: Earlier) -> _core.Model:
        if isinstance(self.scale, str | None):
            rows = self._rows(X, y, weights)
            return _core.fit(self._settings(rows), rows, earlier)
        is_scaler = hasattr(self.scale, "fit_transform")
        require(is_scaler, "scale", self.scale, "'none', 'standard', 'minmax' or a scaler")
        scaler = clone(self.scale)
        rows = replace(self._rows(scaler.fit_transform(X), y, weights), are_scaled=True)
        # The scaler has dropped the names of the columns.
        validate_data(self, X, skip_check_array=True)
        model = _core.fit(self._settings(rows), rows, earlier)
        return after_scalers(model, active_steps(scaler, "scale"))

    def _earlier(self) -> Earlier:
        """The model that a fit is to start from, and the names of its labels."""
        return None

    def _finish(self, X: Matrix) -> None:
        """Record what the model does not hold, once a fit has succeeded."""

    def _adopt(self, model: _core.Model) -> None:
        self._model = model
        attributes = self._attributes()
        self.__dict__.update(attributes, _derived=tuple(attributes))

    def _attributes(self) -> dict[str, Any]:
        """The fitted attributes that follow from the model."""
        status, objective, gap, steps = self._model.report()
        messages = tuple(message for _, message in self._model.warnings())
        return {"report_": Report(status, objective, gap, sum(steps), messages)}

    def _takes_searched(self, name: str) -> bool:
        """Whether a number that a search can vary by itself has any effect here."""
        return True

    @abstractmethod
    def _set_searched(self, name: str, value: float) -> None:
        """Apply a parameter of the estimator or a key of its SPEC, as the search did."""

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = tags.input_tags.string = self._takes_tables()
        return tags

    def __getstate__(self) -> dict[str, Any]:
        left_out = ("_derived", *vars(self).get("_derived", ()))
        state = {name: value for name, value in vars(self).items() if name not in left_out}
        if "_model" in state:
            state["_model"] = self._model.to_json()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Older pickles lack `scale`.
        self.__dict__.update({"scale": None} | state)
        if "_model" in state:
            self._adopt(_core.Model.from_json(state["_model"], self._handed_back()))
