"""The table model, which learns its kernel from the columns."""

import json
from dataclasses import dataclass, field
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from ._arrays import Matrix
from ._classifier import ClassWeight, WeightedClassifier
from ._results import Result
from ._settings import RandomState, number
from ._space import SpaceEstimator
from ._svr import Regressor


@dataclass(kw_only=True, repr=False, eq=False)
class TableModel(SpaceEstimator):
    C: float | None = None
    loss: str | None = None
    p: float | None = None
    cell_rows: int | None = None
    cache_size: float | None = None
    random_state: RandomState = 0

    C_: float = field(init=False)
    validation_: Result | None = field(init=False)

    def fit(  # type: ignore[override]
        self,
        X: Matrix,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from the rows of `X`, and judge the model on rows that it did not learn from.

        With `groups`, such as patients, those are whole groups. With `times`, which are dates or
        numbers, they are later rows. Each row counts as often as its `sample_weight` says.
        """
        return self._fit(X, y, sample_weight, groups, times)

    def _basis(self) -> tuple[str, str]:
        return "space", "table" if self.p is None else f"table:p={number('p', self.p)}"

    def set_params(self, **params: Any) -> Self:
        """Set parameters."""
        BaseEstimator.set_params(self, **params)
        return self

    def _attributes(self) -> dict[str, Any]:
        c, validation = (
            json.loads(self._model.settings())["c"],
            json.loads(self._model.validation()),
        )
        return super()._attributes() | {"C_": c, "validation_": validation and Result(**validation)}


@dataclass(kw_only=True, repr=False, eq=False)
class TableClassifier(WeightedClassifier, TableModel):
    """The table model of classes, as ``rkbs train`` fits it.

    X may be a data frame with numbers, categories, dates, text and missing values. It needs no
    scaling or tuning, and the model always has probabilities.

    Parameters
    ----------
    C : float or None
        The penalty on errors. By default the model chooses it.
    loss : str or None
        ``"logistic"``, which is the default, ``"squared-hinge"`` or ``"hinge"``.
    p : float or None
        The nearer it is to 1, the fewer columns the model leans on. `space_` tells the default.
    cell_rows : int or None
        Fits cells of about so many nearby rows. Past 40,000 rows the default is 6,000.
    cache_size : float or None
        The most megabytes of kernel values to keep.
    random_state : int, RandomState or None
        The seed of the batches that the kernel is learned from.
    class_weight : dict, "balanced" or None
        As for `SVC`.
    positive : label or None
        Of two classes, the one that is looked for. By default it is the rarer.
    threshold : str or None
        What to choose the threshold of `predict` for, on held-out rows: a metric such as ``"f1"``,
        or a share as in ``"top=5%"``, ``"precision=0.9"`` or ``"recall=0.8"``.

    Attributes
    ----------
    C_ : float
        The penalty that was used.
    validation_ : object or None
        How the model should do on new rows: its ``metric``, ``score`` and ``spread``, the
        ``baseline`` of a trivial guess, and the held-out ``rows``. A tiny table has none.
    parts_, shares_ : list of str, ndarray
        Each part of the learned kernel by name, and its share.
    space_ : str
        The SPEC of the model, with its p.

    ``classes_``, ``class_weight_`` and ``report_`` are those of `SVC`.
    """

    _method = "svc"

    class_weight: ClassWeight = None
    positive: Any = None
    threshold: str | None = None

    def _always_has_probabilities(self) -> bool:
        return True


@dataclass(kw_only=True, repr=False, eq=False)
class TableRegressor(Regressor, TableModel):
    """The table model of quantities, as ``rkbs train`` fits it.

    ``loss`` is ``"squared"``, which is the default, ``"huber"``, ``"epsilon"`` or a quantile such
    as ``"quantile:q=0.9"``. The other parameters and attributes are those of `TableClassifier`.
    """

    _method = "svr"
