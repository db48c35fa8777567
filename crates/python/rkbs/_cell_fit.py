"""The table model across the workers of Dask. Each step is an ordinary task."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import dask
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import is_classifier

from . import _core
from ._arrays import Floats, Matrix, count_rows, stacked, take_rows, to_points, to_weights
from ._blocks import Part
from ._labels import read_labels
from ._report import warn, warn_all
from ._settings import Rows, whole
from ._table_model import TableClassifier, TableModel
from ._tables import check_table, table_points

# Cells travel in at most so many parcels, since Dask has a task for each parcel of each block.
MOST_PARCELS = 256

Classes = NDArray[Any] | None


def fit_table(estimator: TableModel, parts: list[Any], show: Callable[[str], None]) -> None:
    """Fit the estimator on these delayed `Part`s."""
    are_classes = is_classifier(estimator)
    show("counting rows")
    censuses = dask.compute(*(dask.delayed(_census)(part, are_classes) for part in parts))
    classes, sizes = _merged(censuses, are_classes)
    cell_rows = None if estimator.cell_rows is None else whole("cell_rows", estimator.cell_rows)
    drawn = _core.sample_sizes(sizes.tolist(), cell_rows)
    show("learning from a sample")
    shares = None if drawn is None else np.array(drawn) / sizes
    X, y, weights = _joined(
        dask.compute(*(dask.delayed(_sample)(it, classes, shares) for it in parts))
    )
    if drawn is None:
        estimator.fit(X, y, sample_weight=weights)
        return
    strata = np.zeros(len(y), np.intp) if classes is None else np.searchsorted(classes, y)
    sample = estimator._rows(X, y, weights * (sizes / np.bincount(strata))[strata])
    settings = estimator._settings(sample)
    if isinstance(estimator, TableClassifier) and estimator.class_weight == "balanced":
        estimator.class_weight_ = sizes.mean() / sizes
        settings.balanced, settings.class_weights = False, estimator.class_weight_.tolist()
    lead = _core.CellFit(settings, sample, int(sizes.sum()))
    del X, sample

    brief = lead.brief()
    shared, cells = dask.delayed(brief), brief.cells()
    count = min(cells, MOST_PARCELS)
    dealt = [dask.delayed(_deal, nout=count)(shared, part, classes, count) for part in parts]
    show(f"dealing rows into {cells} cells")
    parcels = dask.persist(*(dask.delayed(list)([it[at] for it in dealt]) for at in range(count)))
    loads = [(parcels[cell % count], cell // count) for cell in range(cells)]
    rehearse = dask.delayed(_rehearse)
    rehearsed = list(dask.compute(*(rehearse(shared, *loads[it]) for it in brief.rehearsed())))
    show(f"fitting {cells} cells")
    factor = lead.factor(rehearsed)
    fitted = dask.compute(*(dask.delayed(_fit)(shared, *load, factor) for load in loads))
    estimator.shape_fit_ = int(sizes.sum()), estimator.shape_fit_[1]
    estimator._adopt(lead.model(rehearsed, list(fitted)))
    estimator._finish(None)
    warn_all(estimator._model.warnings())


def _labelled(
    part: Part, are_classes: bool, known: Classes
) -> tuple[NDArray[np.intp], Any, Floats]:
    """The rows that have a label and weight, with those."""
    weights = to_weights(part.sample_weight, count_rows(part.X))
    if part.y.shape != weights.shape:
        raise ValueError(
            f"a block of y has shape {part.y.shape}, but X has {len(weights)} rows there"
        )
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("weights must be finite and not negative")
    y, has_label = read_labels(part.y, are_classes, [] if known is None else known.tolist())
    rows = np.flatnonzero(has_label & (weights > 0))
    return rows, np.array(y[rows].tolist(), None if are_classes else np.float64), weights[rows]


def _census(part: Part, are_classes: bool) -> tuple[Any, Any, int]:
    """The labels of a block, how many rows have each, and how many rows are left out."""
    rows, y, _ = _labelled(part, are_classes, None)
    labels, sizes = np.unique(y if are_classes else np.zeros(len(y)), return_counts=True)
    return labels, sizes, len(part.y) - len(rows)


def _merged(censuses: Sequence[Any], are_classes: bool) -> tuple[Classes, NDArray[np.intp]]:
    """The classes and their sizes. Blocks may spell a class differently."""
    filled = [census[:2] for census in censuses if len(census[0])]
    if not filled:
        raise ValueError("there are no rows to train on")
    if skipped := sum(census[2] for census in censuses):
        warn(f"skipped {skipped} rows, which have no label or no weight")
    labels, sizes = map(np.concatenate, zip(*filled, strict=True))
    classes, places = np.unique(read_labels(labels, are_classes, [])[0], return_inverse=True)
    if are_classes:
        _core.check_classes(len(classes), int(sizes.sum()))
    return classes if are_classes else None, np.bincount(places, sizes).astype(np.intp)


def _sample(part: Part, classes: Classes, shares: Floats | None) -> Part:
    """Evenly spaced rows of each class, or without `shares` all."""
    rows, y, weights = _labelled(part, classes is not None, classes)
    chosen = np.arange(len(rows))
    if shares is not None and len(rows):
        strata = np.zeros(len(y), np.intp) if classes is None else np.searchsorted(classes, y)
        is_free, picks = ~np.array(_core.reserved(len(rows))), []
        for stratum in np.unique(strata):
            members = np.flatnonzero(strata == stratum)
            free = members[is_free[members]] if is_free[members].any() else members
            count = min(len(free), math.ceil(shares[stratum] * len(members)))
            picks.append(free[np.arange(count) * len(free) // count])
        chosen = np.sort(np.concatenate(picks))
    return Part(take_rows(part.X, rows[chosen]), y[chosen], weights[chosen])


def _joined(parts: Sequence[Part]) -> tuple[Matrix, Any, Floats]:
    blocks, y, weights = zip(*(part for part in parts if len(part.y)), strict=True)
    X = stacked(blocks)
    if hasattr(X, "dtypes"):
        # Joining categories whose levels differ makes them plain.
        X = X.astype(
            {name: "category" for name, it in blocks[0].dtypes.items() if it == "category"}
        )
    return X, np.concatenate(y), np.concatenate(weights)


def _deal(brief: _core.Brief, part: Part, classes: Classes, parcels: int) -> list[list[bytes]]:
    rows, y, weights = _labelled(part, classes is not None, classes)
    if not len(rows):
        return [[] for _ in range(parcels)]
    X = part.X if len(rows) == len(part.y) else take_rows(part.X, rows)
    points = to_points(X.tocsr()) if sparse.issparse(X) else table_points(check_table(X), brief)
    targets = y if classes is None else np.searchsorted(classes, y).astype(np.float64)
    loads = brief.deal(Rows(points, targets, [], weights))
    return [loads[first::parcels] for first in range(parcels)]


def _rehearse(brief: _core.Brief, parcel: list[list[bytes]], place: int) -> bytes:
    return brief.rehearse([block[place] for block in parcel if block])


def _fit(brief: _core.Brief, parcel: list[list[bytes]], place: int, factor: float) -> bytes:
    return brief.fit([block[place] for block in parcel if block], factor)
