"""The two-sample test."""

import json
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from . import _core
from ._arrays import Floats, Matrix, check_sample, count_rows, to_points
from ._columns import column_names, in_order
from ._own_spaces import Kernel, KernelFunction, kernel_matrix
from ._results import Result
from ._settings import RandomState, number, require, seed_of, text, whole
from ._tables import check_table, table_points

Witness: TypeAlias = Callable[[Any], Floats]


class TwoSampleResult(Result):
    """What a two-sample test found.

    Attributes
    ----------
    p_value, reject : float, bool
        The p-value, which allows for all parts having been tried, and whether it is at most alpha.
    parts : list
        The kernels, then the spaces. Each has its SPEC as `kernel` or `space`, the biased
        `distance` and the `error` of computing it, and the `p_value` that it would have alone.
        Where they apply, it has `nodes`, `unbiased_square`, `injective` and a sum's `summands`.
    most_significant, distance, error
        The part with the smallest p-value, and its figures.
    columns : list
        Each one's `name`, or else its position, and a `p_value` that allows for their number; the
        most significant first. There are none where the kernel is a function.
    """

    # A slot is neither pickled nor compared.
    __slots__ = ("_witness",)
    _witness: Witness

    def witness(self, X: Matrix) -> Floats:
        """At each row, the function by which the most significant part separates the samples.

        It is positive where the first sample is the denser.
        """
        if not hasattr(self, "_witness"):
            raise ValueError("a copy of a result has no witness, which needs the samples")
        return self._witness(X)


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]


def _points(sample: Matrix, name: str, first: _core.Points | None) -> tuple[_core.Points, int]:
    """The points and their width. Any dense sample is a table."""
    if column_names(sample) is not None:
        return table_points(check_table(sample), first), sample.shape[1]
    matrix = check_sample(sample, name)
    return (to_points if sparse.issparse(matrix) else table_points)(matrix), matrix.shape[1]


def _pooled_matrix(kernel: KernelFunction, a: Any, b: Any) -> Floats:
    blocks = [[kernel_matrix(kernel, left, right) for right in (a, b)] for left in (a, b)]
    return np.block(blocks).astype(np.float64, copy=False).ravel()


def _function_witness(kernel: KernelFunction, a: Any, b: Any, distance: float) -> Witness:
    """The difference of two mean kernel values, shifted and scaled as the library's witness is."""

    def difference(X: Any) -> Floats:
        first, second = (kernel_matrix(kernel, X, sample).mean(axis=1) for sample in (a, b))
        return np.asarray(first - second, dtype=np.float64)

    if distance == 0:
        return lambda X: np.zeros(count_rows(X))
    return lambda X: (difference(X) - float(difference(a).mean())) / distance + distance / 2


def _test(
    a: Any, b: Any, functions: list[KernelFunction], given: dict[str, Any]
) -> tuple[tuple[str, int], Witness, list[str] | None]:
    names = column_names(a)
    b = in_order(names, b)
    if not functions:
        first, width = _points(a, "a", None)
        second, other = _points(b, "b", first)
        if width != other:
            raise ValueError(f"a has {width} features, but b has {other}")
        outcome, witness = _core.two_sample_test((first, second), given)

        def scores(X: Matrix) -> Floats:
            return witness.scores(_points(in_order(names, X), "X", first)[0])

        return outcome, scores, first.names()
    if given["kernels"] or given["spaces"] or given["scale"] not in (None, "none"):
        raise ValueError("a kernel that is a function cannot be combined with a SPEC or a scale")
    matrices = [_pooled_matrix(kernel, a, b) for kernel in functions]
    outcome = _core.test_on_matrices(matrices, (count_rows(a), count_rows(b)), given)
    distance = json.loads(outcome[0])["distance"]
    return outcome, _function_witness(functions[outcome[1]], a, b, distance), None


def two_sample_test(
    a: Matrix,
    b: Matrix,
    *,
    kernel: Kernel | Sequence[Kernel] | None = None,
    space: str | Sequence[str] | None = None,
    permutations: int = 999,
    alpha: float = 0.05,
    scale: str | None = None,
    tol: float | None = None,
    random_state: RandomState = 0,
) -> TwoSampleResult:
    """Test by permutation whether the rows of `a` and `b` come from one distribution.

    `kernel` and `space` each take one SPEC or several, and a missing sigma or width becomes the
    median distance between rows. With neither, the test tries the rbf space at three exponents and
    five widths, and each column alone. The columns of data frames are matched by name, and may have
    categories and missing values.

    A kernel may also be a function, as for `SVC`, and the samples then any inputs that it takes.
    Its matrix over both samples is held whole.

    `scale` is ``"none"``, ``"standard"`` or ``"minmax"``, fitted on both samples together. By
    default dense columns are standardised, unless a SPEC gives its own width. `tol`
    refines the nodes of a space until three errors are within that share of the distance.
    """
    kernels = _listed(kernel)
    require(isinstance(scale, str | None), "scale", scale, "'none', 'standard' or 'minmax'")
    given = {
        "kernels": [text("kernel", spec) for spec in kernels if not callable(spec)],
        "spaces": [text("space", spec) for spec in _listed(space)],
        "permutations": whole("permutations", permutations),
        "alpha": number("alpha", alpha),
        "scale": scale,
        "tolerance": None if tol is None else number("tol", tol),
        "seed": seed_of(random_state),
    }
    (printed, best), witness, compared = _test(a, b, [it for it in kernels if callable(it)], given)
    found = TwoSampleResult._from_json(printed)
    names = compared or column_names(a) or range(found.features)
    for column in found.columns:
        column.name = names[column.column]
    for it in (found, *found.parts):
        it.kernel, it.space = vars(it).get("kernel"), vars(it).get("space")
    found.most_significant, found._witness = found.parts[best], witness
    return found
