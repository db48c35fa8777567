"""One SVM fit, embeddings, distances and Parzen classifiers, on Dask arrays and frames.

Each block of rows stays where it lies. Searches and ensembles spread through joblib's Dask backend.
"""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

try:
    import dask
    from distributed import Client, Worker, WorkerPlugin
except ImportError as error:
    raise ImportError("rkbs.dask needs Dask: install rkbs with its extra, rkbs[dask]") from error

from ._arrays import Matrix, check_sample, to_points
from ._blocks import Part, in_parts, in_row_blocks
from ._cluster import Progress, fit
from ._columns import Names, column_names, in_order
from ._embedding import Embedding, Estimate
from ._parzen import ParzenClassifier
from ._settings import RandomState, whole
from ._survey import Block
from ._threads import MOST_THREADS, set_threads

__all__ = ["Progress", "distance", "embed", "fit", "limit_threads", "parzen"]

_FAN_IN = 8


class _ThreadLimit(WorkerPlugin):
    name = "rkbs-threads"

    def __init__(self, threads: int) -> None:
        self.threads = threads

    def setup(self, worker: Worker) -> None:
        set_threads(self.threads)


def limit_threads(client: Client, threads: int = 1) -> None:
    """Limit the threads of each task that calls rkbs, on every present and future worker."""
    client.register_plugin(_ThreadLimit(whole("threads", threads, most=MOST_THREADS)))


def embed(
    X: Matrix,
    space: str,
    *,
    sample_weight: ArrayLike | None = None,
    bounds: tuple[ArrayLike, ArrayLike] | None = None,
    level: int = 0,
    random_state: RandomState = 0,
) -> Embedding:
    """The `rkbs.Embedding` of the rows of `X`.

    Without `bounds`, a first pass finds those of `X`. Embeddings that are to be merged or compared
    need the same bounds.
    """
    parts = in_parts(X, None, sample_weight)
    empty = _empty([in_row_blocks(X)], column_names(X), space, bounds, level, random_state)
    return dask.compute(_embeddings(empty, parts))[0][None]


def distance(
    a: Matrix,
    b: Matrix,
    space: str,
    *,
    bounds: tuple[ArrayLike, ArrayLike] | None = None,
    level: int = 0,
    random_state: RandomState = 0,
) -> Estimate:
    """The distance between the distributions of the rows of `a` and `b`.

    The columns of data frames are matched by name.
    """
    names = column_names(a)
    samples = [in_row_blocks(a), in_row_blocks(in_order(names, b))]
    if samples[0].shape[1] != samples[1].shape[1]:
        raise ValueError(f"a has {samples[0].shape[1]} features, but b has {samples[1].shape[1]}")
    empty = _empty(samples, names, space, bounds, level, random_state)
    first, second = dask.compute(*(_embeddings(empty, in_parts(X, None, None)) for X in samples))
    return first[None].distance(second[None])


def parzen(
    X: Matrix,
    y: ArrayLike,
    space: str,
    *,
    sample_weight: ArrayLike | None = None,
    bounds: tuple[ArrayLike, ArrayLike] | None = None,
    level: int = 0,
    random_state: RandomState = 0,
) -> ParzenClassifier:
    """The fitted `rkbs.ParzenClassifier` of the rows of `X` with labels `y`."""
    parts = in_parts(X, y, sample_weight)
    empty = _empty([in_row_blocks(X)], column_names(X), space, bounds, level, random_state)
    return ParzenClassifier.from_embeddings(dask.compute(_embeddings(empty, parts))[0])


def _empty(
    samples: Sequence[Any],
    names: Names,
    space: str,
    bounds: Any,
    level: int,
    random_state: RandomState,
) -> Any:
    """The empty embedding that all blocks start from, as one node of the graph."""
    if bounds is None:
        blocks = [block for X in samples for block in X.to_delayed().ravel()]
        corners = dask.compute(
            _reduce(_corners, [dask.delayed(_corners)(block) for block in blocks])
        )
        if not len(corners[0]):
            raise ValueError("there are no rows")
        bounds = tuple(corners[0])
    features = samples[0].shape[1]
    empty = Embedding(space, features, bounds=bounds, level=level, random_state=random_state)
    empty._names = names
    return dask.delayed(empty)


def _corners(*blocks: Matrix) -> Any:
    """The lowest and highest corner of the box around some rows, or no rows if there are none."""
    block = check_sample(np.vstack(blocks) if blocks[1:] else blocks[0], "X", least_rows=0)
    return np.array(to_points(block).bounds()) if block.shape[0] else np.empty(block.shape)


def _embeddings(empty: Any, parts: list[Any]) -> Any:
    """The embedding of each label, which is None if there is no `y`."""
    return _reduce(_merge, [dask.delayed(_embed_block)(empty, part) for part in parts])


def _embed_block(empty: Embedding, part: Part) -> dict[Any, Embedding]:
    X, y, weights = part
    if y is None:
        return {None: copy(empty).add(X, weights)}
    X, y, weights, _ = Block.checked(part, has_labels=True)
    members = {label: np.flatnonzero(y == label) for label in np.unique(y[weights > 0]).tolist()}
    return {label: copy(empty).add(X[rows], weights[rows]) for label, rows in members.items()}


def _merge(*parts: dict[Any, Embedding]) -> dict[Any, Embedding]:
    merged: dict[Any, Embedding] = {}
    for part in parts:
        for label, embedding in part.items():
            merged[label] = merged[label].merge(embedding) if label in merged else copy(embedding)
    return merged


def _reduce(combine: Callable[..., Any], parts: list[Any]) -> Any:
    """Combine in a fixed tree, so that no digit depends on the workers."""
    while len(parts) > 1:
        starts = range(0, len(parts), _FAN_IN)
        parts = [dask.delayed(combine)(*parts[start : start + _FAN_IN]) for start in starts]
    return parts[0]
