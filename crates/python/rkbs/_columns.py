"""Matching the columns of data frames by name."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TypeAlias

from ._arrays import Matrix

Names: TypeAlias = tuple[Hashable, ...] | None


def column_names(X: Matrix) -> Names:
    if not hasattr(X, "columns"):
        return None
    return tuple(X.column_names if _is_arrow(X) else X.columns)


def _is_arrow(X: Matrix) -> bool:
    # The type is asked, since pandas would answer with a column of that name.
    return hasattr(type(X), "column_names")


def _select(names: Sequence[Hashable], X: Matrix) -> Matrix:
    return X.select(list(names)) if _is_arrow(X) else X[list(names)]


def are_reordered(ours: Names, theirs: Names) -> bool:
    """Whether the same columns come in another order. Other columns are an error.

    Columns without names count by position, and so do those that pandas has merely numbered.
    """
    if ours is None or theirs is None or ours == theirs:
        return False
    first, second = Counter(ours), Counter(theirs)
    unmatched = [name for name in first + second if (first[name], second[name]) != (1, 1)]
    if unmatched and tuple(range(len(ours))) not in (ours, theirs):
        raise ValueError(f"the columns {unmatched} are not in both samples once each")
    return not unmatched


def in_order(names: Names, X: Matrix) -> Matrix:
    """`X` with its columns in the order of `names`."""
    return _select(names, X) if names and are_reordered(names, column_names(X)) else X


def picked(names: list[str], X: Matrix) -> Matrix:
    """These columns of a data frame, which may have others too."""
    present = column_names(X)
    if present is None or present == tuple(names):
        return X
    counts = Counter(present)
    if unmatched := [name for name in names if counts[name] != 1]:
        raise ValueError(f"the model takes the columns {unmatched}, which X must have once each")
    return _select(names, X)
