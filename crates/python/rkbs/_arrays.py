"""Arrays on their way to the compiled module, and back."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn import get_config
from sklearn.utils import _safe_indexing, check_array

from . import _core

Floats: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = Any
"""A NumPy array, a SciPy sparse matrix, a data frame or a list of rows."""

ACCEPTED: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


def _aligned(array: NDArray[Any], dtype: Any = None, order: Any = "K") -> NDArray[Any]:
    """Rust needs an aligned address, and NumPy calls an empty array aligned wherever it points."""
    array = np.asarray(array, dtype, order)
    return array if array.size and array.flags.aligned else array.copy()


def to_points(matrix: Matrix, *, numbered: bool = False) -> _core.Points:
    """Copy a matrix that has been checked with `ACCEPTED`."""
    if not sparse.issparse(matrix):
        return _core.Points.dense(_aligned(matrix), numbered)
    if not matrix.has_canonical_format:
        matrix = matrix.astype(np.float64, copy=True)
        matrix.sum_duplicates()
    return _core.Points.sparse(
        _aligned(matrix.indptr, np.int64, "C"),
        _aligned(matrix.indices[: matrix.nnz], np.int64, "C"),
        _aligned(matrix.data[: matrix.nnz], np.float64, "C"),
        matrix.shape[1],
    )


def check_sample(sample: Matrix, name: str, *, least_rows: int = 1) -> Matrix:
    """Check a sample, in which a plain sequence of numbers is one feature."""
    matrix = check_array(
        sample, ensure_2d=False, ensure_min_samples=least_rows, input_name=name, **ACCEPTED
    )
    return matrix.reshape(-1, 1) if matrix.ndim == 1 else matrix


def to_weights(sample_weight: ArrayLike | None, rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(rows)
    weights = np.array(sample_weight, dtype=np.float64)
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but there are {rows} rows")
    return weights


def count_rows(inputs: Any) -> int:
    return int(inputs.shape[0]) if hasattr(inputs, "shape") else len(inputs)


def take_rows(inputs: Any, rows: Any) -> Any:
    return _safe_indexing(inputs.tocsr() if sparse.issparse(inputs) else inputs, rows)


def stacked(parts: Sequence[Matrix]) -> Matrix:
    if any(map(sparse.issparse, parts)):
        return sparse.vstack(parts, format="csr")
    if hasattr(parts[0], "columns"):
        return nw.concat([nw.from_native(part, eager_only=True) for part in parts]).to_native()
    return np.concatenate(parts)


def csr(*arguments: Any, **options: Any) -> Matrix:
    """A sparse matrix of the kind that scikit-learn is configured to return."""
    wants_array = get_config()["sparse_interface"] == "sparray"
    return (sparse.csr_array if wants_array else sparse.csr_matrix)(*arguments, **options)


def from_parts(values: Floats, width: int, pattern: tuple[Any, Any] | None) -> Matrix:
    if pattern is None:
        return values.reshape(-1, width)
    indices, offsets = pattern
    if max(width, len(values)) < 2**31:
        indices, offsets = indices.astype(np.int32), offsets.astype(np.int32)
    return csr((values, indices, offsets), shape=(len(offsets) - 1, width))
