"""The two-sample test."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from . import _core
from ._arrays import Matrix, check_sample, to_points
from ._report import warn_all
from ._settings import RandomState, number, seed_of, text, whole


@dataclass(frozen=True)
class TwoSamplePart:
    """One kernel or space of a test, with the p-value that it would have alone."""

    name: str
    """The SPEC, with its scale filled in."""
    is_space: bool
    distance: float
    error: float
    p_value: float


@dataclass(frozen=True)
class TwoSampleResult:
    """What a two-sample test found."""

    distance: float
    """Between the mean embeddings, in the most significant part. It is not squared."""
    error: float
    """The absolute error of computing that distance."""
    p_value: float
    """It allows for all parts having been tried, and is never zero."""
    reject: bool
    """Whether the p-value is at most alpha."""
    parts: tuple[TwoSamplePart, ...]


def _specs(name: str, given: str | Sequence[str]) -> list[str]:
    is_many = isinstance(given, Sequence) and not isinstance(given, str)
    return [text(name, spec) for spec in (given if is_many else [given])]


def _in_order_of(a: Matrix, b: Matrix) -> Matrix:
    """Match the columns of two data frames by name."""
    if not (hasattr(a, "columns") and hasattr(b, "columns")) or list(a.columns) == list(b.columns):
        return b
    ours, theirs = Counter(a.columns), Counter(b.columns)
    unmatched = [name for name in ours + theirs if (ours[name], theirs[name]) != (1, 1)]
    if unmatched:
        raise ValueError(f"the columns {unmatched} are not in both samples once each")
    return b[list(a.columns)]


def two_sample_test(
    a: Matrix,
    b: Matrix,
    *,
    kernel: str | Sequence[str] = (),
    space: str | Sequence[str] = (),
    permutations: int = 999,
    alpha: float = 0.05,
    random_state: RandomState = 0,
) -> TwoSampleResult:
    """Test by permutation whether the rows of `a` and `b` come from one distribution.

    `kernel` and `space` each take one SPEC or several, and a missing sigma or width becomes the
    median distance between rows. With neither, the test tries the rbf space at three exponents and
    five widths. The columns of data frames are matched by name.
    """
    a, b = check_sample(a, "a"), check_sample(_in_order_of(a, b), "b")
    if a.shape[1] != b.shape[1]:
        raise ValueError(f"a has {a.shape[1]} features, but b has {b.shape[1]}")
    distance, error, p_value, reject, parts, doubts = _core.two_sample_test(
        (to_points(a), to_points(b)),
        _specs("kernel", kernel),
        _specs("space", space),
        whole("permutations", permutations),
        number("alpha", alpha),
        seed_of(random_state),
    )
    warn_all(doubts)
    return TwoSampleResult(
        distance, error, p_value, reject, tuple(TwoSamplePart(*part) for part in parts)
    )
