"""Tables with categories and gaps, on their way to the compiled module."""

from typing import Any

import numpy as np
from sklearn.utils import check_array

from . import _core
from ._arrays import Floats, Matrix


def check_table(X: Matrix) -> Matrix:
    """A data frame stays as it is, and anything else becomes a matrix of numbers or objects."""
    if hasattr(X, "columns"):
        if 0 in X.shape:
            raise ValueError(f"a table needs a row and a column, but its shape is {X.shape}")
        return X
    # NumPy would turn the numbers in a list of mixed rows into text.
    has_text = isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "SU"
    X = np.array(X, dtype=object) if has_text else X
    return check_array(X, dtype=None, ensure_all_finite=False, input_name="X")


def table_points(X: Matrix, earlier: _core.Model | _core.Points | None = None) -> _core.Points:
    """Copy a table that has been through `check_table`, with the columns of any `earlier` one."""
    if hasattr(X, "columns"):
        pick = (lambda at, _: X.iloc[:, at]) if hasattr(X, "iloc") else (lambda _, name: X[name])
        columns = [_column(name, pick(at, name)) for at, name in enumerate(X.columns)]
    else:
        columns = [_column(None, cells) for cells in X.T]
    return _core.table(columns, earlier)


def _column(name: Any, series: Any) -> tuple[str, bool, Floats | list[Any]]:
    is_category = str(series.dtype).lower().startswith(("categor", "enum"))
    cells = np.asarray(series)
    if cells.dtype.kind in "cm":
        raise TypeError(f"the column {name!r} is of type {series.dtype}; turn it into real numbers")
    if cells.dtype.kind == "M":
        cells = np.where(np.isnat(cells), "", cells.astype(str))
    # As in scikit-learn, only text names a column.
    name = name if isinstance(name, str) else ""
    are_numbers = cells.dtype.kind in "biuf" and not is_category
    return name, is_category, cells.astype(np.float64) if are_numbers else cells.tolist()
