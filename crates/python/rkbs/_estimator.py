"""What all estimators share: checking data, fitting and pickling."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils import Tags, gen_batches
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from . import _core
from ._arrays import ACCEPTED, Floats, Matrix, count_rows, take_rows, to_points, to_weights
from ._columns import column_names, picked
from ._labels import labelled
from ._own_spaces import MOST_KEPT, CustomSpace, SumSpace, kernel_matrix, serials
from ._report import Report, warn_all
from ._scalers import Scale, active_steps, after_scalers
from ._settings import UNKNOWN, Rows, Settings, is_number, number, require, seed_of, text, whole
from ._tables import check_table, row_groups, row_times, table_points

Earlier: TypeAlias = tuple[_core.Model, list[str]] | None

# The library's name for each parameter that is a number or None.
NUMBERS = {"C": "c", "nu": "nu", "epsilon": "epsilon", "tol": "tolerance", "cache_size": "cache_mb"}
OF_ONE_FIT = "n_features_in_", "feature_names_in_", "_label_name", "_is_from_file", "_own_space"


class Estimator(BaseEstimator):
    """An estimator around a model of the library.

    A pickle holds the content of the model file. What `_attributes` reads from the model is left
    out of it, and read again on loading.
    """

    _method: str
    _model: _core.Model
    _derived: tuple[str, ...]
    _label_name: str | None = None
    _is_from_file = False
    # The user's functions, as they were fitted. A kernel that is one counts as a sum of one part.
    _own_space: CustomSpace | SumSpace | None = None

    scale_: str
    report_: Report
    shape_fit_: tuple[int, ...]
    n_features_in_: int

    def _has_space(self) -> bool:
        return False

    def _basis(self) -> tuple[str, Any]:
        """The name and the value of the parameter that the model is built on."""
        name = "space" if self._has_space() else "kernel"
        return name, getattr(self, name)

    def _scale(self) -> Scale:
        return getattr(self, "scale", None)

    def _spec(self) -> str:
        return "precomputed" if self._own_space else text(*self._basis())

    def set_params(self, **params: Any) -> Self:
        """Set parameters, or keys of the SPEC such as ``sigma`` and ``p``."""
        own = self.get_params(deep=False)
        keys = [key for key, value in params.items() if is_number(value) and "__" not in key]
        values = {key: params.pop(key) for key in keys if key not in own}
        super().set_params(**params)
        for key, value in values.items():
            name, spec = self._basis()
            require(isinstance(spec, str), name, spec, f"a SPEC to have the key {key!r}")
            setattr(self, name, _core.spec_with(spec, self._has_space(), key, value))
        return self

    def _settings(self, rows: Rows) -> Settings:
        """The parameters, checked."""
        parameters = self.get_params(deep=False).items()
        unknown = [name for name, v in parameters if isinstance(v, str) and v == UNKNOWN]
        if unknown:
            raise ValueError(
                f"this estimator came from a file that does not tell how to repeat its fit; set "
                f"{', '.join(unknown)} with set_params first"
            )
        scale = self._scale()
        if self._own_space and scale not in (None, "none"):
            raise ValueError("scale does not apply beside a kernel or space of your own")
        is_name = isinstance(scale, str | None)
        kind = "'none', 'standard' or 'minmax' here, with any other scaler in a Pipeline"
        require(is_name or rows.are_scaled, "scale", scale, kind)
        settings = Settings(self._method, self._spec(), self._has_space())
        for name, setting in NUMBERS.items():
            if (value := getattr(self, name, None)) is not None:
                setattr(settings, setting, number(name, value))
        settings.loss = loss = getattr(self, "loss", None)
        require(isinstance(loss, str | None), "loss", loss, "the name of a loss, or None")
        steps = whole("max_iter", getattr(self, "max_iter", -1), least=-1)
        settings.max_iterations = None if steps == -1 else max(steps, 1)
        if (cell_rows := getattr(self, "cell_rows", None)) is not None:
            require(not self._own_space, "cell_rows", cell_rows, "None for a kernel of your own")
            settings.cell_rows = whole("cell_rows", cell_rows)
        settings.seed = seed_of(getattr(self, "random_state", 0))
        settings.scaling = "none" if rows.are_scaled or self._own_space else scale
        return settings

    def _takes_tables(self) -> bool:
        """Whether a fit takes categories and missing values."""
        return False

    def _points(self, X: Matrix, *, reset: bool) -> _core.Points:
        """The points of a fit if `reset`, and else those of a query."""
        is_table = self._takes_tables() if reset else self._model.takes_tables()
        is_table = is_table and not sparse.issparse(X)
        checks = {"skip_check_array": True} if is_table else ACCEPTED
        X = validate_data(self, check_table(X) if is_table else X, reset=reset, **checks)
        if reset:
            self.shape_fit_ = X.shape
        return table_points(X, None if reset else self._model) if is_table else to_points(X)

    def _training_points(self, X: Matrix) -> tuple[_core.Points, _core.Space | None]:
        name, basis = self._basis()
        found: tuple[_core.Points, _core.Space | None]
        if name == "kernel" and callable(basis):
            self._own_space = own = SumSpace([basis])
            if count_rows(X) ** 2 <= MOST_KEPT:
                found = to_points(kernel_matrix(basis, X, X), numbered=True), None
            else:
                found = serials(X), _core.Space.kernel(*own._parts(X))
        elif name == "space" and isinstance(basis, CustomSpace | SumSpace):
            self._own_space = space = clone(basis)
            found = space._training(X)
        else:
            return self._points(X, reset=True), None
        self.shape_fit_ = getattr(X, "shape", (count_rows(X),))
        return found

    def _answers(self, X: Matrix, answer: Callable[[_core.Model, _core.Points], Any]) -> Any:
        """With a kernel of the user's own a row has many values, so rows go some at a time."""
        check_is_fitted(self)
        size = MOST_KEPT // 8 // self.shape_fit_[0] + 1 if self._own_space else None
        if size is None or count_rows(X) <= size:
            return answer(self._model, self._query_points(X))
        parts = (take_rows(X, rows) for rows in gen_batches(count_rows(X), size))
        return np.concatenate([answer(self._model, self._query_points(it)) for it in parts])

    def _query_points(self, X: Matrix) -> _core.Points:
        check_is_fitted(self)
        if self._own_space:
            return self._own_space._queries(self._model, X)
        is_named = any(isinstance(name, str) for name in column_names(X) or ())
        if is_named and hasattr(self, "feature_names_in_"):
            X = picked(self._model_columns() or [], X)
            # A table has no need of the columns that training left out.
            if self._model.takes_tables():
                return table_points(check_table(X), self._model)
        return self._points(X, reset=False)

    def _model_columns(self) -> list[str] | None:
        """The names of the columns that the model takes. A table may have had others too."""
        return self._model.columns()[2] or list(getattr(self, "feature_names_in_", ())) or None

    def _refuse_code(self, destination: str) -> None:
        if self._own_space:
            raise TypeError(f"{destination} cannot hold a function of your own; use pickle")

    def _labelled(self, y: Any, *others: Any, known: Any = ()) -> list[Any]:
        """If it takes tables, `y` as a table's labels, and the rows of the `others` with one."""
        if y is None or not self._takes_tables():
            return [y, *others]
        return labelled(y, *others, are_classes=is_classifier(self), known=known)

    def _targets(self, y: Any) -> tuple[Floats, list[str]]:
        """The targets, and the names of any labels."""
        return np.array(column_or_1d(y, warn=True), dtype=np.float64), []

    def _rows(self, X: Matrix, y: Any, sample_weight: ArrayLike | None) -> Rows:
        if y is None and self.__sklearn_tags__().target_tags.required:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None")
        points, space = self._training_points(X)
        return Rows(points, *self._targets(y), to_weights(sample_weight, self.shape_fit_[0]), space)

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from the rows of `X`, each counting as often as its `sample_weight` says.

        A fit that fails or is interrupted leaves the estimator as it was.
        """
        return self._fit(X, y, sample_weight)

    def _fit(self, X: Matrix, y: Any, weights: Any, groups: Any = None, times: Any = None) -> Self:
        before = vars(self).copy()
        earlier = self._earlier()
        try:
            for name in (*OF_ONE_FIT, *before.get("_derived", ())):
                self.__dict__.pop(name, None)
            labels, X, weights, groups, times = self._labelled(y, X, weights, groups, times)
            self._adopt(self._learn(X, labels, weights, earlier, groups, times))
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

    def _learn(
        self,
        X: Matrix,
        y: Any,
        weights: ArrayLike | None,
        earlier: Earlier,
        groups: Any,
        times: Any,
    ) -> _core.Model:
        scale = self._scale()
        if isinstance(scale, str | None):
            rows = self._rows(X, y, weights)
            rows.groups = None if groups is None else row_groups(groups)
            rows.times = None if times is None else row_times(times)
            return self._solve(rows, earlier)
        is_scaler = hasattr(scale, "fit_transform")
        require(is_scaler, "scale", scale, "'none', 'standard', 'minmax' or a scaler")
        scaler = clone(scale)
        rows = replace(self._rows(scaler.fit_transform(X), y, weights), are_scaled=True)
        # The scaler has dropped the names of the columns.
        validate_data(self, X, skip_check_array=True)
        return after_scalers(self._solve(rows, earlier), active_steps(scaler, "scale"))

    def _solve(self, rows: Rows, earlier: Earlier) -> _core.Model:
        return _core.fit(self._settings(rows), rows, earlier)

    def _earlier(self) -> Earlier:
        """The model that a fit is to start from, and the names of its labels."""
        return None

    def _finish(self, X: Matrix) -> None:
        """Record what the model does not hold, once a fit has succeeded."""
        if isinstance(self._own_space, SumSpace):
            self._own_space._keep_support(self._model, X)

    def _adopt(self, model: _core.Model) -> None:
        self._model = model
        attributes = self._attributes()
        self.__dict__.update(attributes, _derived=tuple(attributes))

    def _attributes(self) -> dict[str, Any]:
        """The fitted attributes that follow from the model."""
        status, objective, gap, steps = self._model.report()
        messages = tuple(message for _, message in self._model.warnings())
        report = Report(status, objective, gap, sum(steps), messages)
        return {"report_": report, "scale_": self._model.scaling_name()}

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
        self.__dict__.update(state)
        # Older pickles hold in the estimator what its own space now does.
        if "_function" in state:
            kernel, self.__dict__["_support_inputs"] = self.__dict__.pop("_function")
            self._own_space = SumSpace([kernel])
        for name in vars(self).keys() & {"_is_complex", "_support_inputs"}:
            setattr(self._own_space, name, self.__dict__.pop(name))
        if "_model" in state:
            space = self._own_space
            nodes = space._compiled() if isinstance(space, CustomSpace) else None
            self._adopt(_core.Model.from_json(state["_model"], nodes))
