"""Banach spaces of the user's own. Python calls their functions, and the library gets matrices."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator

from . import _core
from ._arrays import Floats, Matrix, to_points
from ._kernel import KernelFunction, count_rows, kernel_matrix
from ._settings import number, require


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

    def __init__(
        self,
        feature: Callable[[Any, Any], ArrayLike],
        nodes: Any,
        weights: ArrayLike | None = None,
        *,
        p: float = 1.5,
    ) -> None:
        self.feature = feature
        self.nodes = nodes
        self.weights = weights
        self.p = p

    def _features(self, X: Any) -> NDArray[Any]:
        require(callable(self.feature), "feature", self.feature, "a function")
        values, needed = (
            np.asarray(self.feature(X, self.nodes)),
            (count_rows(X), count_rows(self.nodes)),
        )
        if values.shape != needed:
            raise ValueError(
                f"the feature gave a matrix of shape {values.shape}, not {needed}; it gets all "
                "inputs and all nodes, and must return the value of every pair"
            )
        if not np.isfinite(values).all():
            raise ValueError("the feature gave a value that is not finite")
        return values

    def _compiled(self, is_complex: bool) -> _core.Space:
        count = count_rows(self.nodes)
        require(count > 0, "nodes", self.nodes, "at least one node")
        weights = _per_item("weights", self.weights, count, 1 / count)
        return _core.Space.on_nodes(weights, is_complex, number("p", self.p))


class SumSpace(BaseEstimator):
    """The p-norm over the Hilbert spaces of some kernels, in which a fit learns what each matters.

    It is the space ``sum(...)`` for kernels that are functions.

    Parameters
    ----------
    kernels : sequence of callables
        Each is positive definite, and is called as the ``kernel`` of `SVC` is.
    factors : array of shape (n_kernels,) or None
        Positive numbers. The default is 1 for each.
    p : float
        The exponent, above 1 and at most 2. At 2 this is the Hilbert space of the kernels' sum.
    """

    def __init__(
        self, kernels: Sequence[KernelFunction], factors: ArrayLike | None = None, *, p: float = 1.5
    ) -> None:
        self.kernels = kernels
        self.factors = factors
        self.p = p

    def _compiled(self, X: Any) -> _core.Space:
        are_functions = isinstance(self.kernels, Sequence) and all(map(callable, self.kernels))
        kind = "a list of functions (built-in kernels go in a SPEC, 'sum(rbf + linear):p=1.5')"
        require(are_functions, "kernels", self.kernels, kind)
        factors = _per_item("factors", self.factors, len(self.kernels), 1)
        matrices = [to_points(kernel_matrix(kernel, X, X)) for kernel in self.kernels]
        return _core.Space.sum(factors, matrices, number("p", self.p))

    def _weighted(self, weights: Sequence[float], left: Any, right: Any) -> Matrix:
        parts = zip(weights, self.kernels, strict=True)
        return sum(
            weight * kernel_matrix(kernel, left, right).astype(np.float64)
            for weight, kernel in parts
        )


def feature_points(features: NDArray[Any], is_complex: bool) -> _core.Points:
    """Each row holds the real parts, and in a complex space then the imaginary ones."""
    if np.iscomplexobj(features) and not is_complex:
        raise ValueError("the feature gave complex values, but real ones in training")
    matrix = np.hstack([features.real, features.imag]) if is_complex else features
    return to_points(matrix.astype(np.float64, copy=False))


def _per_item(name: str, given: ArrayLike | None, count: int, default: float) -> Floats:
    numbers = np.full(count, float(default)) if given is None else np.array(given, np.float64)
    require(numbers.shape == (count,), name, given, f"{count} numbers")
    return numbers
