"""Arrays and frames as Dask arrays, in blocks of whole rows."""

from typing import Any

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ._arrays import Matrix


def _numpy_array(values: Any) -> Any:
    """pandas has a missing value of its own, which no check for NaN can handle."""
    has_gaps = hasattr(values, "isna") and np.any(values.isna().to_numpy())
    return values.to_numpy(na_value=np.nan) if has_gaps else np.asarray(values)


def _dask_array(values: Any) -> Any:
    if hasattr(values, "map_partitions"):
        return values.map_partitions(_numpy_array)
    if isinstance(values, da.Array) or sparse.issparse(values):
        return da.asarray(values)
    array = _numpy_array(values)
    # Dask cannot tell the size of objects, so it cannot choose blocks for them.
    return da.from_array(array, chunks=-1 if array.dtype == object else "auto")


def in_row_blocks(X: Matrix) -> Any:
    X = _dask_array(X)
    if X.ndim not in (1, 2):
        raise ValueError(f"the array must have one or two dimensions, but has {X.ndim}")
    return X[:, None] if X.ndim == 1 else X.rechunk({1: -1})


def beside(X: Any, column: ArrayLike | None, name: str) -> list[Any]:
    """The blocks of a column that go with those of `X`."""
    if column is None:
        return [None] * X.numblocks[0]
    values = _dask_array(column)
    lengths = X.shape[0], values.shape[0]
    if np.isnan(lengths).all() and values.numblocks == X.numblocks[:1]:
        return list(values.to_delayed())
    X, values = (a.copy().compute_chunk_sizes() if np.isnan(a.size) else a for a in (X, values))
    if values.shape != X.shape[:1]:
        raise ValueError(f"{name} has shape {values.shape}, but there are {X.shape[0]} rows")
    return list(values.rechunk(X.chunks[:1]).to_delayed())
