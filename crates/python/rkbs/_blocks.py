"""Arrays and frames in blocks of whole rows, each row with its own target and weight.

Dask plans each selection from a frame anew, and a shuffle gives its rows in no fixed order. So
`frame[columns]` and `frame.y`, computed apart, need not list their rows alike.
"""

import re
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ._arrays import Matrix

# The tasks that end a shuffle of a frame. Dask has no public way to ask whether there is one.
_SHUFFLE = re.compile("(disk|task|simple|p2p)shuffle|hashjoin|broadcastjoin")

_REMEDY = (
    "take all of them from one Dask frame, as in frame[columns] and frame[label], after any merge, "
    "sort or persist, and do not turn them into arrays"
)


class Part(NamedTuple):
    """One block of rows."""

    X: Matrix
    y: Any = None
    sample_weight: Any = None


def in_row_blocks(X: Matrix) -> Any:
    X = _dask_array(X)
    if X.ndim not in (1, 2):
        raise ValueError(f"the array must have one or two dimensions, but has {X.ndim}")
    return X[:, None] if X.ndim == 1 else X.rechunk({1: -1})


def in_parts(
    X: Matrix, y: ArrayLike | None, sample_weight: ArrayLike | None, *, as_table: bool = False
) -> list[Any]:
    """The delayed `Part`s. `as_table` keeps the blocks of a frame frames."""
    given = {"y": y, "sample_weight": sample_weight}
    columns = {name: column for name, column in given.items() if column is not None}
    if (frame := _one_frame(X, columns)) is not None:
        return [dask.delayed(_split)(it, list(columns), as_table) for it in frame.to_delayed()]
    parts = _by_position(X, columns)
    if as_table and hasattr(X, "dtypes") and X.ndim == 2:
        empty = X._meta if _is_frame(X) else X.iloc[:0]
        return [dask.delayed(_framed)(part, empty) for part in parts]
    return parts


def _framed(part: Part, empty: Any) -> Part:
    """Dask may not know a category's levels, so each block finds its own."""
    kinds = {name: "category" if it == "category" else it for name, it in empty.dtypes.items()}
    return part._replace(X=type(empty)(part.X, columns=empty.columns).astype(kinds))


def _is_frame(values: Any) -> bool:
    return hasattr(values, "map_partitions")


def _numpy_array(values: Any) -> Any:
    """pandas has a missing value of its own, which no check for NaN can handle."""
    has_missing = hasattr(values, "isna") and np.any(values.isna().to_numpy())
    return values.to_numpy(na_value=np.nan) if has_missing else np.asarray(values)


def _dask_array(values: Any) -> Any:
    if _is_frame(values):
        return values.map_partitions(_numpy_array)
    if isinstance(values, da.Array) or sparse.issparse(values):
        return da.asarray(values)
    array = _numpy_array(values)
    # Dask cannot tell the size of objects, so it cannot choose blocks for them.
    return da.from_array(array, chunks=-1 if array.dtype == object else "auto")


def _one_frame(X: Any, columns: dict[str, Any]) -> Any:
    """`X` with the columns at its end, if all come from the same partitions of one Dask frame."""
    are_series = all(_is_frame(column) and column.ndim == 1 for column in columns.values())
    if not (columns and _is_frame(X) and are_series):
        return None
    frame = X.to_frame("X") if X.ndim == 1 else X
    for name, column in columns.items():
        frame = frame.assign(**{f"__rkbs_{name}": column})
        # Any other kind of assignment would match rows by an index, which need not be unique.
        if type(frame.expr).__name__ != "Assign":
            return None
    return frame


def _split(block: Any, names: list[str], as_table: bool) -> Part:
    features = block.shape[1] - len(names)
    columns = {name: _numpy_array(block.iloc[:, at]) for at, name in enumerate(names, features)}
    X = block.iloc[:, :features]
    return Part(X if as_table else _numpy_array(X), **columns)


def _by_position(X: Any, columns: dict[str, Any]) -> list[Any]:
    rows = in_row_blocks(X)
    shuffles = _shuffles(rows)
    # Optimising each apart could run a step that they share twice, with another order each time.
    blocks = {"X": rows.to_delayed(optimize_graph=False).ravel()}
    for name, column in columns.items():
        values = _dask_array(column)
        if _shuffles(values) != shuffles:
            raise ValueError(
                f"the rows of X and {name} may come in different orders, because Dask would "
                f"shuffle one without the other; {_REMEDY}"
            )
        if _is_frame(X) and _is_frame(column) and (_is_persisted(X) or _is_persisted(column)):
            raise ValueError(
                f"the rows of X and {name} may come in different orders, because one was "
                f"persisted apart from the other; {_REMEDY}"
            )
        blocks[name] = _beside(rows, values, name).to_delayed(optimize_graph=False)
    places = range(rows.numblocks[0])
    return [dask.delayed(Part)(**{name: blocks[name][at] for name in blocks}) for at in places]


def _shuffles(array: Any) -> set[str]:
    names = {str(key[0] if isinstance(key, tuple) else key) for key in array.dask}
    return set(filter(_SHUFFLE.search, names))


def _is_persisted(frame: Any) -> bool:
    """If so, it has forgotten any shuffles behind it."""
    return any(type(step).__name__ == "FromGraph" for step in frame.expr.walk())


def _beside(X: Any, values: Any, name: str) -> Any:
    """A column in the blocks of `X`."""
    lengths = X.shape[0], values.shape[0]
    if np.isnan(lengths).all() and values.numblocks == X.numblocks[:1]:
        return values
    X, values = (a.copy().compute_chunk_sizes() if np.isnan(a.size) else a for a in (X, values))
    if values.shape != X.shape[:1]:
        raise ValueError(f"{name} has shape {values.shape}, but there are {X.shape[0]} rows")
    return values.rechunk(X.chunks[:1])
