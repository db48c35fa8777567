"""Tables with categories and missing values, on their way to the compiled module."""

from decimal import Decimal
from typing import Any, Literal, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
from sklearn.utils import check_array, column_or_1d

from . import _core
from ._arrays import Floats, Matrix
from ._columns import column_names

Declared: TypeAlias = Literal["category", "date"] | None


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


def table_points(
    X: Matrix, earlier: _core.Model | _core.Points | _core.Brief | None = None
) -> _core.Points:
    """Copy a table that has been through `check_table`, with the columns of any `earlier` one."""
    names = column_names(X)
    if names is None:
        columns: list[tuple[Any, Any]] = [(None, cells) for cells in X.T]
    else:
        # In pandas a name may repeat.
        columns = list(X.items()) if hasattr(X, "iloc") else [(name, X[name]) for name in names]
    # As in scikit-learn, only text names a column.
    typed = [(name if isinstance(name, str) else "", *_cells(name, it)) for name, it in columns]
    return _core.table(typed, earlier)


def row_times(times: Any) -> list[float]:
    """Dates, text that spells them, or numbers, as numbers."""
    return _core.times(("times", *_cells("times", _column(times))))


def row_groups(groups: Any) -> list[int]:
    """A number for each row's group. A row with a missing value is a group of its own."""
    numbers: dict[Any, int] = {}
    cells = _cells("groups", _column(groups))[1]
    # NaN is the one value that differs from itself.
    keys = (object() if cell is None or cell != cell else cell for cell in cells)
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def _column(cells: Any) -> Any:
    return cells if nw.dependencies.is_into_series(cells) else column_or_1d(cells)


def _cells(name: Any, column: Any) -> tuple[Declared, Floats | list[Any]]:
    """What a column's type says that it is, and its numbers, seconds since 1970 or objects."""
    kind = column.dtype.kind if isinstance(getattr(column, "dtype", None), np.dtype) else "O"
    if kind in "biuf":
        return None, np.array(column, dtype=np.float64)
    if kind == "M":
        return "date", _seconds(column)
    if kind in "cm":
        raise TypeError(f"the column {name!r} is of type {column.dtype}; turn it into real numbers")
    if isinstance(column, np.ndarray):
        return None, column.tolist()
    series = nw.from_native(column, series_only=True)
    dtype, is_missing = series.dtype, series.is_null().to_numpy()
    if dtype == nw.Duration:
        raise TypeError(f"the column {name!r} holds durations; turn it into real numbers")
    is_date = dtype in (nw.Date, nw.Datetime)
    if is_date or dtype.is_numeric() or dtype == nw.Boolean:
        # Each library has its own way with a missing value among these.
        numbers, present = np.full(len(series), np.nan), series.drop_nulls().to_numpy()
        numbers[~is_missing] = _seconds(present) if is_date else present
        return "date" if is_date else None, numbers
    cells = [
        None if missing else cell
        for cell, missing in zip(series.to_list(), is_missing, strict=True)
    ]
    cells = [float(cell) if isinstance(cell, Decimal) else cell for cell in cells]
    return "category" if dtype in (nw.Categorical, nw.Enum) else None, cells


def _seconds(instants: Any) -> Floats:
    return (np.asarray(instants, "datetime64[us]") - np.datetime64(0, "s")) / np.timedelta64(1, "s")
