"""Embeddings of samples, which grow batch by batch and merge."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Matrix, check_sample, to_points, to_weights
from ._columns import Names, are_reordered, column_names, in_order
from ._settings import RandomState, require, seed_of, text, whole


@dataclass(frozen=True)
class Estimate:
    """A value that was computed on nodes, and the absolute error of that, not of sampling."""

    value: float
    error: float


class Embedding:
    """The weighted sum of a sample's features in a Banach space. It starts empty.

    Its size depends on the nodes alone. Embeddings made with equal arguments, in any process, have
    the same nodes, so they merge and compare. A call that fails leaves the embedding as it was.

    The first data frame that is added fixes the names and order of the columns, and later frames
    are matched to it by name. Arrays count by position.

    Parameters
    ----------
    space : str
        A SPEC with its sigma or width, such as ``"rbf:sigma=1,q=4"``.
    n_features : int
        The number of columns.
    bounds : (low, high) or None
        A box that holds all the rows to come, as two numbers or two arrays. In few dimensions it
        gives a grid of nodes, which is far more accurate than sampled ones.
    level : int
        Each level has about four times the nodes of the last.
    random_state : int, RandomState or None
        The seed of sampled nodes.
    """

    _names: Names = None

    def __init__(
        self,
        space: str,
        n_features: int,
        *,
        bounds: tuple[ArrayLike, ArrayLike] | None = None,
        level: int = 0,
        random_state: RandomState = 0,
    ) -> None:
        self._space = text("space", space)
        features, box = whole("n_features", n_features, least=1, most=2**22), None
        if bounds is not None:
            sides = [np.asarray(side, dtype=np.float64) for side in bounds]
            fits = len(sides) == 2 and all(side.shape in ((), (features,)) for side in sides)
            require(fits, "bounds", bounds, f"(low, high), each a number or {features} numbers")
            low, high = (np.broadcast_to(side, features).tolist() for side in sides)
            box = low, high
        level = whole("level", level, most=16)
        self._sum = _core.Embedding(space, features, box, level, seed_of(random_state))

    @property
    def space(self) -> str:
        """The SPEC of the space."""
        return self._space

    @property
    def n_features(self) -> int:
        """The number of columns."""
        return self._sum.features()

    @property
    def total_weight(self) -> float:
        """The sum of the weights, which is the number of rows if none were given."""
        return self._sum.total_weight()

    def add(self, X: Matrix, sample_weight: ArrayLike | None = None) -> Self:
        """Add rows, and return this embedding."""
        names = self._names or column_names(X)
        X = check_sample(in_order(names, X), "X", least_rows=0)
        if X.shape[1] != self.n_features:
            raise ValueError(f"X has {X.shape[1]} features, the embedding {self.n_features}")
        self._sum = self._sum.added(to_points(X), to_weights(sample_weight, X.shape[0]))
        self._names = names
        return self

    def merge(self, other: Embedding) -> Self:
        """Add all that another embedding holds, and return this one."""
        names = shared_names([self, other])
        self._sum, self._names = self._sum.merged(other._sum), names
        return self

    def distance(self, other: Embedding) -> Estimate:
        """The distance between the distributions of the two samples."""
        shared_names([self, other])
        return Estimate(*self._sum.distance(other._sum))

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return {"space": self._space, "sum": self._sum.to_json(), "names": self._names}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._space, self._sum = state["space"], _core.Embedding.from_json(state["sum"])
        self._names = state.get("names")

    def __repr__(self) -> str:
        return (
            f"<Embedding in {self.space!r}: {self.n_features} features, "
            f"total weight {self.total_weight:g}>"
        )


def shared_names(embeddings: Iterable[Embedding]) -> Names:
    """The names of the embeddings' columns. A sum over nodes cannot be reordered afterwards."""
    names: Names = None
    for embedding in embeddings:
        require(isinstance(embedding, Embedding), "other", embedding, "an Embedding")
        if are_reordered(names, embedding._names):
            raise ValueError(
                f"the embeddings have their columns in different orders, {names} and "
                f"{embedding._names}; select the columns in one order before adding rows"
            )
        names = names or embedding._names
    return names
