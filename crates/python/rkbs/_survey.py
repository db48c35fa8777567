"""Checking the blocks of a fit across workers, and learning what the fit must know of them all."""

import math
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import dask
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets

from ._arrays import Floats, Matrix, check_sample, stacked, to_weights
from ._blocks import Part

# The rows on which the kernel is tested, and from which some kernels take their default scale.
SAMPLE_ROWS = 4096

# The rows on which the model is reviewed, and the least of them that a class has.
PROBE_ROWS = 8192
LEAST_PROBES = 16


class Summary(NamedTuple):
    """Of one block. `sizes` has for each label the rows, those with weight, and their weight."""

    rows: int
    mean: float
    squared_deviations: float
    labels: NDArray[Any] | None
    sizes: Floats
    checksum: int


class Block(NamedTuple):
    X: Matrix
    y: NDArray[Any]
    weights: Floats
    has_labels: bool

    @classmethod
    def checked(cls, part: Part, has_labels: bool) -> Self:
        X, y, weights = part
        X = check_sample(X, "X", least_rows=0)
        weights = to_weights(weights, X.shape[0])
        if y.shape != weights.shape:
            raise ValueError(f"a block of y has shape {y.shape}, but X has {X.shape[0]} rows there")
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError("weights must be finite and not negative")
        y = y if has_labels else np.array(y, dtype=np.float64)
        assert_all_finite(y, input_name="y")
        if has_labels and len(y):
            check_classification_targets(y)
        return cls(X, y, weights, has_labels)

    def summary(self) -> Summary:
        rows, features = self.X.shape
        values = (self.X.data if sparse.issparse(self.X) else self.X).astype(np.float64, copy=False)
        mean = values.sum() / max(rows * features, 1)
        deviations = np.square(values - mean).sum() + (rows * features - values.size) * mean**2
        labels, classes = self._classes()
        sizes = [np.bincount(classes, each) for each in (None, self.weights > 0, self.weights)]
        return Summary(rows, mean, deviations, labels, np.array(sizes, float), self.checksum())

    def rows(self, numbers: NDArray[np.intp]) -> Matrix:
        return self.X[numbers]

    def probes(self, shares: Floats) -> "Block":
        """Evenly spaced rows that have weight: of each of the block's classes, its share."""
        classes = self._classes()[1]
        chosen = []
        for place, share in enumerate(shares):
            members = np.flatnonzero((classes == place) & (self.weights > 0))
            chosen.append(members[_evenly_spaced(len(members), math.ceil(share * len(members)))])
        rows = np.sort(np.concatenate(chosen))
        return Block(self.X[rows], self.y[rows], self.weights[rows], self.has_labels)

    def checksum(self) -> int:
        """It changes with the order of the rows."""
        X = self.X
        arrays = [X.data, X.indices, X.indptr] if sparse.issparse(X) else [X]
        checksum = 0
        for array in (*arrays, self._classes()[1] if self.has_labels else self.y, self.weights):
            checksum = zlib.crc32(np.ascontiguousarray(array).data, checksum)
        return checksum

    def _classes(self) -> tuple[NDArray[Any] | None, NDArray[np.intp]]:
        """The labels, and each row's place among them. A regression has a single class."""
        if self.has_labels:
            return np.unique(self.y, return_inverse=True)
        return None, np.zeros(len(self.y), np.intp)


class Survey:
    """The arrays of sizes have an entry for each label, or for a regression a single one."""

    def __init__(self, blocks: Sequence[Any]) -> None:
        """Takes the delayed `Block`s."""
        summaries = dask.compute(*(dask.delayed(Block.summary)(block) for block in blocks))
        self.block_rows = [summary.rows for summary in summaries]
        self.checksums = [summary.checksum for summary in summaries]
        if not (filled := [summary for summary in summaries if summary.rows]):
            raise ValueError("there are no rows to train on")
        self.labels: NDArray[Any] | None = None
        classes = np.zeros(len(filled), np.intp)
        if filled[0].labels is not None:
            found = np.concatenate([summary.labels for summary in filled])
            self.labels, classes = np.unique(found, return_inverse=True)
        sizes = np.hstack([summary.sizes for summary in filled])
        self.class_rows, counts, self.totals = (np.bincount(classes, each) for each in sizes)
        self.counts = counts.astype(np.intp)
        self.first_rows = np.cumsum([0, *self.block_rows[:-1]]).tolist()
        self.sample = _sample(blocks, self.first_rows, sum(self.block_rows))
        self.spread = _spread(filled, self.sample.shape[1])
        self.probes = _probes(blocks, summaries, self.labels, self.counts)


def _evenly_spaced(rows: int, most: int) -> NDArray[np.intp]:
    count = min(rows, most)
    return np.arange(count) * rows // count


def _sample(blocks: Sequence[Any], first_rows: list[int], rows: int) -> Matrix:
    numbers = _evenly_spaced(rows, SAMPLE_ROWS)
    shares = np.split(numbers, np.searchsorted(numbers, first_rows[1:]))
    places = zip(blocks, shares, first_rows, strict=True)
    take = dask.delayed(Block.rows)
    parts = dask.compute(*(take(block, some - first) for block, some, first in places if len(some)))
    return stacked(parts)


def _probes(
    blocks: Sequence[Any], summaries: Sequence[Summary], labels: Any, counts: NDArray[np.intp]
) -> Block:
    counts = np.maximum(counts, 1)
    shares = np.maximum(PROBE_ROWS / counts.sum(), LEAST_PROBES / counts)

    def of_block(own: NDArray[Any] | None) -> Floats:
        return shares if own is None else shares[np.searchsorted(labels, own)]

    parts = [
        dask.delayed(Block.probes)(block, of_block(summary.labels))
        for block, summary in zip(blocks, summaries, strict=True)
        if summary.rows
    ]
    X, y, weights, has_labels = zip(*dask.compute(*parts), strict=True)
    return Block(stacked(X), np.concatenate(y), np.concatenate(weights), has_labels[0])


def _spread(summaries: list[Summary], features: int) -> float:
    """Features × the variance of all values, or 1 if they are constant."""
    rows, means, deviations = np.array([summary[:3] for summary in summaries]).T
    mean = np.average(means, weights=rows)
    spread = (deviations.sum() + features * rows @ np.square(means - mean)) / rows.sum()
    return float(spread) if spread > features * (1e-12 * mean) ** 2 else 1.0
