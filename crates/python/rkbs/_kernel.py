"""Estimators whose ``kernel`` is a SPEC, a function or ``"precomputed"``."""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.utils import Tags, _safe_indexing, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _core
from ._arrays import ACCEPTED, Matrix, to_points
from ._estimator import Estimator
from ._report import warn
from ._settings import Rows, brief, number, require, whole

KernelFunction: TypeAlias = Callable[[Any, Any], Any]
Kernel: TypeAlias = str | KernelFunction

DEFAULTS = {"degree": 3, "gamma": "scale", "coef0": 0.0}

# The parameters that each of scikit-learn's kernels reads. It ignores the others in silence.
READS = {
    "rbf": ("gamma",),
    "poly": ("degree", "gamma", "coef0"),
    "sigmoid": ("gamma", "coef0"),
    "linear": (),
    "precomputed": (),
}
# The SPECs that those parameters complete.
COMPLETES = READS | {"chi2": ("gamma",)}


def count_rows(inputs: Any) -> int:
    return int(inputs.shape[0]) if hasattr(inputs, "shape") else len(inputs)


def take_rows(inputs: Any, rows: Any) -> Any:
    return _safe_indexing(inputs.tocsr() if sparse.issparse(inputs) else inputs, rows)


def kernel_matrix(kernel: KernelFunction, left: Any, right: Any) -> Matrix:
    values, needed = kernel(left, right), (count_rows(left), count_rows(right))
    if np.shape(values) != needed:
        raise ValueError(
            f"the kernel gave a matrix of shape {np.shape(values)}, not {needed}; it gets two "
            "collections of inputs, and must return the value of every pair"
        )
    matrix = check_array(values, input_name="the kernel's matrix", **ACCEPTED)
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def support_values(model: _core.Model, kernel: KernelFunction, inputs: Any, X: Any) -> _core.Points:
    """Rows of a precomputed kernel, filled only in the columns of the support vectors' `inputs`."""
    # Column 0 is for serial numbers.
    rows, columns = count_rows(X), model.support().astype(np.int64) + 1
    values = kernel_matrix(kernel, X, inputs) if len(columns) else np.empty(0)
    return _core.Points.sparse(
        np.arange(rows + 1, dtype=np.int64) * len(columns),
        np.tile(columns, rows),
        np.ravel(values).astype(np.float64, copy=False),
        model.columns()[1] + 1,
    )


def refuse_conflict(spec: str, name: str, value: float) -> None:
    """A keyword at its default looks unset, so letting keywords win would skip just that value."""
    keys = "gamma|sigma" if name == "gamma" else name
    stated = re.search(rf"[:,]\s*({keys})\s*=([^,]*)", spec.lower())
    if stated and (stated[1], float(Fraction(stated[2]))) != (name, value):
        raise ValueError(
            f"{name}={value} contradicts the kernel {brief(spec)}; set it in one place"
        )


class KernelEstimator(Estimator):
    """A function is called once on the training inputs, and its matrix counts as precomputed."""

    kernel: Kernel
    degree: int
    gamma: float | str
    coef0: float

    kernel_: str
    # The function that the model was fitted with, and the inputs of its support vectors.
    _function: tuple[KernelFunction, Any] | None = None

    _is_precomputed = False

    def _attributes(self) -> dict[str, Any]:
        return super()._attributes() | {"_is_precomputed": self._model.is_precomputed()}

    def _family(self) -> str:
        if callable(self.kernel):
            return "precomputed"
        require(isinstance(self.kernel, str), "kernel", self.kernel, "a SPEC or a function")
        return self.kernel.partition(":")[0].strip().lower()

    def _kernel_spec(self, rows: Rows, for_folds: bool) -> str:
        family = self._family()
        spec = family if callable(self.kernel) else self.kernel
        given: dict[str, Any] = {
            "degree": whole("degree", self.degree),
            "gamma": self.gamma,
            "coef0": number("coef0", self.coef0),
        }
        if not isinstance(self.gamma, str):
            given["gamma"] = number("gamma", self.gamma)
        elif self.gamma == "auto":
            given["gamma"] = 1 / self.shape_fit_[-1]
        else:
            require(self.gamma == "scale", "gamma", self.gamma, "'scale', 'auto' or a number")
            # The library would leave rows of weight zero out of the variance.
            is_scaled = self.scale in ("standard", "minmax")
            if spec in READS and not (for_folds or is_scaled or rows.weights.all()):
                given["gamma"] = 1 / rows.points.spread()
        for name, value in given.items():
            if value == DEFAULTS[name]:
                continue
            if name in COMPLETES.get(family, ()):
                refuse_conflict(str(self.kernel), name, value)
                spec = _core.kernel_with(spec, name, value)
            elif family not in COMPLETES:
                warn(
                    f"{name} does not apply to the kernel {brief(spec)}; put parameters in the SPEC"
                )
        return spec

    def _training_points(self, X: Matrix) -> _core.Points:
        if callable(self.kernel):
            matrix = kernel_matrix(self.kernel, X, X)
            self.shape_fit_ = getattr(X, "shape", (len(matrix),))
            return to_points(matrix, numbered=True)
        if self._family() != "precomputed":
            return super()._training_points(X)
        matrix = validate_data(self, X, dtype=ACCEPTED["dtype"])
        if matrix.shape[0] != matrix.shape[1]:
            raise ValueError(f"a precomputed kernel must be a square matrix, not {matrix.shape}")
        self.shape_fit_ = matrix.shape
        return to_points(matrix, numbered=True)

    def _finish(self, X: Matrix) -> None:
        super()._finish(X)
        self.__dict__.pop("_function", None)
        if callable(self.kernel):
            self._function = self.kernel, take_rows(X, self._model.support().astype(np.intp))

    def _query_points(self, X: Matrix) -> _core.Points:
        check_is_fitted(self)
        if self._function is None:
            if not self._is_precomputed:
                return super()._query_points(X)
            matrix = validate_data(self, X, reset=False, dtype=ACCEPTED["dtype"])
            return to_points(matrix, numbered=True)
        return support_values(self._model, *self._function, X)

    def _calls_user_code(self) -> bool:
        return self._function is not None

    def _takes_searched(self, name: str) -> bool:
        return name not in DEFAULTS or name in COMPLETES.get(self._family(), DEFAULTS)

    def _set_searched(self, name: str, value: float) -> None:
        is_parameter = name in self.get_params()
        if is_parameter:
            self.set_params(**{name: value})
        is_in_spec = name in DEFAULTS and self._takes_searched(name) and self.kernel not in READS
        if is_in_spec or not is_parameter:
            key = name.removeprefix("kernel.")
            self.kernel = _core.kernel_with(str(self.kernel), key, value)
            self.gamma = "scale" if key == "sigma" else self.gamma

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags
