"""Tables with categories and gaps, on their way to the compiled module."""

import unicodedata
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from . import _core
from ._arrays import Floats, Matrix

Column: TypeAlias = tuple[Floats, list[str] | None]
"""Numbers, or positions among the names of levels. A gap is NaN."""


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


def table_points(X: Matrix) -> _core.Points:
    """Copy a table that has been through `check_table`."""
    if hasattr(X, "columns"):
        pick = (lambda at, _: X.iloc[:, at]) if hasattr(X, "iloc") else (lambda _, name: X[name])
        columns = [_column(name, pick(at, name)) for at, name in enumerate(X.columns)]
    else:
        columns = [_column(at, cells) for at, cells in enumerate(X.T)]
    return _core.Points.table(columns)


def _column(name: Any, series: Any) -> Column:
    is_category = str(series.dtype).lower().startswith(("categor", "enum"))
    cells: NDArray[Any] = np.asarray(series)
    if cells.dtype.kind in "biuf" and not is_category:
        return _finite(name, cells.astype(np.float64)), None
    if cells.dtype.kind in "cmM":
        raise TypeError(f"the column {name!r} is of type {series.dtype}; turn it into real numbers")
    places: dict[Any, int] = {}
    codes = np.array([places.setdefault(cell, len(places)) for cell in cells.tolist()])
    values = [None if _is_gap(value) else value for value in places]
    if not is_category and all(
        isinstance(value, Real | Decimal | np.bool_ | None) for value in values
    ):
        return _finite(name, np.array(values, dtype=np.float64)[codes]), None
    return codes.astype(np.float64), [_level_name(value) for value in values]


def _is_gap(value: Any) -> bool:
    """NaN differs from itself, and pandas' own missing value cannot tell."""
    is_itself = value == value
    return value is None or not (isinstance(is_itself, bool | np.bool_) and is_itself)


def _level_name(value: Any) -> str:
    """The name that the program would read from a file."""
    # A gap turns the whole numbers of a column into floats, which must not rename them.
    is_whole = isinstance(value, float) and value.is_integer()
    name = "" if value is None else str(int(value) if is_whole else value)
    return unicodedata.normalize("NFC", name).replace("\N{NO-BREAK SPACE}", " ")


def _finite(name: Any, numbers: Floats) -> Floats:
    if np.isinf(numbers).any():
        raise ValueError(f"the column {name!r} contains infinity")
    return numbers
