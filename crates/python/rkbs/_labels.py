"""Labels as a table has them: with missing values, in several spellings, or as amounts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import indexable
from sklearn.utils.validation import column_or_1d

from . import _core
from ._arrays import take_rows
from ._report import warn


def labelled(y: Any, *others: Any, are_classes: bool, known: Any = ()) -> list[Any]:
    """`y` by the library's rules, and the same rows of the `others`, less those without a label.

    A class takes its spelling from the `known` ones, if it is among them.
    """
    y, has_label = read_labels(column_or_1d(y, warn=True), are_classes, list(known))
    if has_label.all():
        return [y, *others]
    rows = np.flatnonzero(has_label)
    if not len(rows):
        raise ValueError(
            "no row has a label, since y holds nothing but NaN or other missing values"
        )
    warn(f"skipped {len(y) - len(rows)} of {len(y)} rows, which have no label")
    y, *rest = [part if part is None else take_rows(part, rows) for part in indexable(y, *others)]
    # Only the missing values may have made objects of numbers or flags.
    are_objects = y.dtype == object and not isinstance(y[0], str)
    return [np.array(y.tolist()) if are_objects else y, *rest]


def read_labels(
    y: NDArray[Any], are_classes: bool, known: list[Any]
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The labels, and which rows have one."""
    if y.dtype.kind not in "OU" or not len(y):
        return y, ~np.isnan(y) if y.dtype.kind == "f" else np.ones(len(y), dtype=bool)
    texts = ["" if cell is None else str(cell) for cell in y]
    if not are_classes:
        values = np.array(_core.label_values(texts))
        return values, ~np.isnan(values)
    if not any(isinstance(cell, str) for cell in y):
        return y, ~np.isin(texts, _core.missing_words())
    firsts = _core.label_classes([*map(str, known), *texts])[len(known) :]
    spellings = [*known, *(cell.strip() if isinstance(cell, str) else cell for cell in y)]
    classes = np.array([spellings[first or 0] for first in firsts], dtype=object)
    has_label = np.array([first is not None for first in firsts])
    return classes.astype(str) if y.dtype.kind == "U" else classes, has_label
