"""The two-sample test."""

from collections.abc import Sequence
from dataclasses import dataclass

from . import _core
from ._arrays import Matrix, check_sample, to_points
from ._columns import column_names, in_order
from ._report import warn_all
from ._settings import RandomState, number, require, seed_of, text, whole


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
    """

    kernel: str | None
    space: str | None
    distance: float
    error: float
    p_value: float
    nodes: int | None
    unbiased_square: float | None
    injective: bool | None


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
    """

    p_value: float
    reject: bool
    distance: float
    error: float
    most_significant: TwoSamplePart
    parts: tuple[TwoSamplePart, ...]


def _specs(name: str, given: str | Sequence[str] | None) -> list[str]:
    if given is None:
        return []
    is_many = isinstance(given, Sequence) and not isinstance(given, str)
    return [text(name, spec) for spec in (given if is_many else [given])]


def two_sample_test(
    a: Matrix,
    b: Matrix,
    *,
    kernel: str | Sequence[str] | None = None,
    space: str | Sequence[str] | None = None,
    permutations: int = 999,
    alpha: float = 0.05,
    scale: str = "none",
    tol: float | None = None,
    random_state: RandomState = 0,
) -> TwoSampleResult:
    """Test by permutation whether the rows of `a` and `b` come from one distribution.

    `kernel` and `space` each take one SPEC or several, and a missing sigma or width becomes the
    median distance between rows. With neither, the test tries the rbf space at three exponents and
    five widths. The columns of data frames are matched by name.

    `scale` is ``"none"``, ``"standard"`` or ``"minmax"``, fitted on both samples together. `tol`
    refines the nodes of a space until three errors are within that share of the distance.
    """
    a, b = check_sample(a, "a"), check_sample(in_order(column_names(a), b), "b")
    if a.shape[1] != b.shape[1]:
        raise ValueError(f"a has {a.shape[1]} features, but b has {b.shape[1]}")
    require(isinstance(scale, str), "scale", scale, "'none', 'standard' or 'minmax'")
    plan = {
        "kernels": _specs("kernel", kernel),
        "spaces": _specs("space", space),
        "permutations": whole("permutations", permutations),
        "alpha": number("alpha", alpha),
        "scale": scale,
        "tolerance": None if tol is None else number("tol", tol),
        "seed": seed_of(random_state),
    }
    p_value, reject, best, parts, doubts = _core.two_sample_test((to_points(a), to_points(b)), plan)
    warn_all(doubts)
    return TwoSampleResult(
        p_value=p_value,
        reject=reject,
        distance=best["distance"],
        error=best["error"],
        most_significant=TwoSamplePart(**best),
        parts=tuple(TwoSamplePart(**part) for part in parts),
    )
