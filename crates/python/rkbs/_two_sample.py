"""The two-sample test."""

import json
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from scipy import sparse

from . import _core
from ._arrays import Floats, Matrix, check_sample, to_points
from ._columns import column_names, in_order
from ._kernel import Kernel, KernelFunction, count_rows
from ._report import warn_all
from ._settings import RandomState, number, require, seed_of, text, whole
from ._tables import check_table, table_points
from ._witness import FunctionWitness, pooled_matrix

Witness: TypeAlias = Callable[[Any], Floats]


@dataclass(frozen=True, kw_only=True)
class TwoSampleColumn:
    """One column, tested alone.

    Attributes
    ----------
    name : str or int
        Its name in a data frame, or else its position.
    p_value : float
        It allows for the number of columns.
    """

    name: Hashable
    p_value: float


@dataclass(frozen=True, kw_only=True)
class TwoSamplePart:
    """One kernel or space of a test.

    Attributes
    ----------
    kernel, space : str or None
        One of them is the SPEC, with its scale filled in.
    distance : float
        Between the mean embeddings. It is the biased estimate, and is not squared.
    error : float
        The absolute error of computing that distance.
    p_value : float
        The p-value that this part would have alone.
    nodes : int or None
        How many nodes the distance was computed on, unless it is exact.
    unbiased_square : float or None
        For a kernel, the unbiased estimate of the squared distance.
    injective : bool or None
        For a space, whether it can tell any two distributions apart.
    summands : tuple
        For a sum, each kernel's SPEC, distance and share of the whole.
    """

    kernel: str | None
    space: str | None
    distance: float
    error: float
    p_value: float
    nodes: int | None
    unbiased_square: float | None
    injective: bool | None
    summands: tuple[tuple[str, float, float], ...] = ()


@dataclass(frozen=True, kw_only=True)
class TwoSampleResult:
    """What a two-sample test found.

    Attributes
    ----------
    p_value : float
        It allows for all parts having been tried, and is never zero.
    reject : bool
        Whether the p-value is at most alpha.
    distance, error : float
        Those of the most significant part.
    most_significant : TwoSamplePart
        The part with the smallest p-value.
    parts : tuple of TwoSamplePart
        The kernels, then the spaces.
    columns : tuple of TwoSampleColumn
        The most significant first. There are none where the kernel is a function.
    """

    p_value: float
    reject: bool
    distance: float
    error: float
    most_significant: TwoSamplePart
    parts: tuple[TwoSamplePart, ...]
    columns: tuple[TwoSampleColumn, ...] = ()

    def witness(self, X: Matrix) -> Floats:
        """At each row, the function by which the most significant part separates the samples.

        It is positive where the first sample is the denser.
        """
        if "_witness" not in vars(self):
            raise ValueError("a copy of a result has no witness, which needs the samples")
        witness: Witness = vars(self)["_witness"]
        return witness(X)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_witness"}


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]


def _points(sample: Matrix, name: str) -> tuple[_core.Points, int]:
    """The points and their width. Any dense sample is a table."""
    try:
        matrix = check_sample(sample, name)
    except (TypeError, ValueError):
        if column_names(sample) is None:
            raise
        return table_points(check_table(sample)), sample.shape[1]
    return (to_points if sparse.issparse(matrix) else table_points)(matrix), matrix.shape[1]


def _part(found: dict[str, Any]) -> TwoSamplePart:
    summands = tuple((it["kernel"], it["distance"], it["share"]) for it in found.pop("summands"))
    return TwoSamplePart(**{"kernel": None, "space": None, **found}, summands=summands)


def _test(
    a: Any, b: Any, functions: list[KernelFunction], given: dict[str, Any]
) -> tuple[tuple[str, int, list[Any]], Witness]:
    names = column_names(a)
    b = in_order(names, b)
    if not functions:
        (first, width), (second, other) = _points(a, "a"), _points(b, "b")
        if width != other:
            raise ValueError(f"a has {width} features, but b has {other}")
        outcome, witness = _core.two_sample_test((first, second), given)
        return outcome, lambda X: witness.scores(_points(in_order(names, X), "X")[0])
    if given["kernels"] or given["spaces"] or given["scale"] not in (None, "none"):
        raise ValueError("a kernel that is a function cannot be combined with a SPEC or a scale")
    matrices = [pooled_matrix(kernel, a, b).ravel() for kernel in functions]
    outcome = _core.test_on_matrices(matrices, (count_rows(a), count_rows(b)), given)
    return outcome, FunctionWitness(functions[outcome[1]], a, b, json.loads(outcome[0])["distance"])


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
    categories and gaps.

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
    (printed, best, doubts), witness = _test(a, b, [it for it in kernels if callable(it)], given)
    warn_all(doubts)
    found = json.loads(printed)
    names = column_names(a) or range(found["features"])
    parts = tuple(map(_part, found["parts"]))
    result = TwoSampleResult(
        **{name: found[name] for name in ("p_value", "reject", "distance", "error")},
        most_significant=parts[best],
        parts=parts,
        columns=tuple(
            TwoSampleColumn(name=names[it["column"]], p_value=it["p_value"])
            for it in found["columns"]
        ),
    )
    vars(result)["_witness"] = witness
    return result
