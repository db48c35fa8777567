"""Functions of the user's own. Python calls them, and the library gets their values.

An estimator keeps a copy of such a space, which turns its inputs into the library's points.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, gen_batches

from . import _core
from ._arrays import ACCEPTED, Floats, Matrix, count_rows, take_rows, to_points
from ._settings import Rows, Settings, number, require
from ._tables import check_table, table_points

KernelFunction: TypeAlias = Callable[[Any, Any], Any]
Kernel: TypeAlias = str | KernelFunction

# A kernel is asked for at most so many rows and columns at once, unless the solver asks.
BLOCK = 512, 2048
# Up to so many values are computed once and kept. Of more, the solver asks for those that it needs.
MOST_KEPT = 1 << 25


@dataclass(repr=False, eq=False)
class CustomSpace(BaseEstimator):
    """The functions f(x) = Re Σ weight × u(t) × feature(x, t) over nodes t, normed by u in L^p.

    Parameters
    ----------
    feature : callable
        ``feature(X, nodes)`` returns a real or complex matrix, with a row for each input and a
        column for each node. Inputs may be of any type.
    nodes : array or sequence
        Whatever the feature takes.
    weights : array of shape (n_nodes,) or None
        The measure. The default gives the nodes equal weights that sum to one.
    p : float
        The exponent, above 1. The nearer it is to 1, the fewer nodes a function uses.
    """

    feature: Callable[[Any, Any], ArrayLike]
    nodes: Any
    weights: ArrayLike | None = None
    _: KW_ONLY
    p: float = 1.5

    _is_complex: bool = field(init=False)

    def _training(self, X: Any) -> tuple[_core.Points, _core.Space]:
        require(callable(self.feature), "feature", self.feature, "a function")
        features = self._features(X)
        self._is_complex = np.iscomplexobj(features)
        return self._points(features), self._compiled()

    def _queries(self, model: _core.Model, X: Any) -> _core.Points:
        return self._points(self._features(X))

    def _features(self, X: Any) -> NDArray[Any]:
        values = np.asarray(_all_pairs("feature", self.feature, X, self.nodes))
        if not np.isfinite(values).all():
            raise ValueError("the feature gave a value that is not finite")
        return values

    def _points(self, features: NDArray[Any]) -> _core.Points:
        """Each row holds the real parts, and in a complex space then the imaginary ones."""
        if np.iscomplexobj(features) and not self._is_complex:
            raise ValueError("the feature gave complex values, but real ones in training")
        matrix = np.hstack([features.real, features.imag]) if self._is_complex else features
        return to_points(matrix.astype(np.float64, copy=False))

    def _compiled(self) -> _core.Space:
        count = count_rows(self.nodes)
        require(count > 0, "nodes", self.nodes, "at least one node")
        weights = _per_item("weights", self.weights, count, 1 / count)
        return _core.Space.on_nodes(weights, self._is_complex, number("p", self.p))


@dataclass(repr=False, eq=False)
class SumSpace(BaseEstimator):
    """The p-norm over the Hilbert spaces of some kernels, in which a fit learns what each matters.

    It is the space ``sum(...)`` for kernels among which are functions.

    Parameters
    ----------
    kernels : sequence of callables and SPECs
        Each is positive definite. A function is called as the ``kernel`` of `SVC` is. A SPEC takes
        its width and scaling from the inputs, as the ``kernel`` of `ParzenClassifier` does.
    factors : array of shape (n_kernels,) or None
        Positive numbers. The default is 1 for each.
    p : float
        The exponent, above 1 and at most 2. At 2 this is the Hilbert space of the kernels' sum.
    """

    kernels: Sequence[Kernel]
    factors: ArrayLike | None = None
    _: KW_ONLY
    p: float = 1.5

    # For each SPEC, the JSON of a model that holds its columns, scaling and width.
    _built_in: dict[str, str] = field(init=False)
    _support_inputs: Any = field(init=False)

    def _training(self, X: Any) -> tuple[_core.Points, _core.Space]:
        """The points are the serial numbers of the rows of the kernels' matrices."""
        is_list = isinstance(self.kernels, Sequence) and not isinstance(self.kernels, str)
        are_kernels = is_list and all(callable(it) or isinstance(it, str) for it in self.kernels)
        require(are_kernels, "kernels", self.kernels, "a list of functions and SPECs")
        factors = _per_item("factors", self.factors, len(self.kernels), 1)
        specs = [kernel for kernel in self.kernels if isinstance(kernel, str)]
        self._built_in = {spec: _carrier(spec, X).to_json() for spec in specs}
        return serials(X), _core.Space.sum(factors, self._parts(X), number("p", self.p))

    def _parts(self, X: Any) -> list[object]:
        """Each kernel's matrix, or a function that gives its blocks."""
        if len(self.kernels) * count_rows(X) ** 2 <= MOST_KEPT:
            return [to_points(self._values(kernel, X, X)) for kernel in self.kernels]
        # The solver asks from many threads, which a function need not bear.
        inputs, turn = X.tocsr() if sparse.issparse(X) else X, threading.Lock()

        def block(kernel: Kernel, rows: Any, columns: Any) -> Floats:
            with turn:
                sides = (take_rows(inputs, it.astype(np.intp)) for it in (rows, columns))
                return np.ravel(self._values(kernel, *sides)).astype(np.float64, copy=False)

        return [partial(block, kernel) for kernel in self.kernels]

    def _keep_support(self, model: _core.Model, X: Any) -> None:
        self._support_inputs = take_rows(X, model.support().astype(np.intp))

    def _queries(self, model: _core.Model, X: Any) -> _core.Points:
        """Rows of the weighted sum's matrix, filled only in the support vectors' columns."""
        # Column 0 is for serial numbers.
        rows, columns = count_rows(X), model.support().astype(np.int64) + 1
        weights = [weight for _, _, weight, _ in model.parts()] or [1.0]
        values = np.zeros((rows, len(columns)))
        for weight, kernel in zip(weights, self.kernels, strict=True) if len(columns) else ():
            values += np.float64(weight) * self._values(kernel, X, self._support_inputs)
        offsets, width = np.arange(rows + 1, dtype=np.int64) * len(columns), model.columns()[1] + 1
        return _core.Points.sparse(offsets, np.tile(columns, rows), values.ravel(), width)

    def _values(self, kernel: Kernel, left: Any, right: Any) -> Matrix:
        if callable(kernel):
            return kernel_matrix(kernel, left, right)
        model = _core.Model.from_json(self._built_in[kernel], None)
        samples = _table(left, model), _table(right, model)
        return model.kernel_values(*samples).reshape(count_rows(left), -1)


def serials(X: Any) -> _core.Points:
    return to_points(np.arange(1.0, count_rows(X) + 1)[:, None])


def kernel_matrix(kernel: KernelFunction, left: Any, right: Any) -> Matrix:
    rows, columns = count_rows(left), count_rows(right)
    if rows * columns > BLOCK[0] * BLOCK[1]:
        whole = np.empty((rows, columns))
        for across in gen_batches(columns, BLOCK[1]):
            for down in gen_batches(rows, BLOCK[0]):
                sides = take_rows(left, down), take_rows(right, across)
                whole[down, across] = kernel_matrix(kernel, *sides)
        return whole
    values = _all_pairs("kernel", kernel, left, right)
    matrix = check_array(values, input_name="the kernel's matrix", **ACCEPTED)
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def _all_pairs(name: str, function: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    values, needed = function(left, right), (count_rows(left), count_rows(right))
    if np.shape(values) != needed:
        raise ValueError(
            f"the {name} gave a matrix of shape {np.shape(values)}, not {needed}; it gets two "
            "collections, and must return the value of every pair"
        )
    return values


def _carrier(spec: str, X: Matrix) -> _core.Model:
    """The least fit that takes from the rows all that any fit with this kernel would."""
    rows = count_rows(X)
    settings = Settings("one-class", spec, nu=1 / rows, max_iterations=1)
    return _core.fit(settings, Rows(_table(X, None), np.empty(0), [], np.ones(rows)), None)


def _table(X: Matrix, earlier: _core.Model | None) -> _core.Points:
    if sparse.issparse(X):
        return to_points(check_array(X, **ACCEPTED))
    return table_points(check_table(X), earlier)


def _per_item(name: str, given: ArrayLike | None, count: int, default: float) -> Floats:
    numbers = np.full(count, float(default)) if given is None else np.array(given, np.float64)
    require(numbers.shape == (count,), name, given, f"{count} numbers")
    return numbers
