"""Which columns matter to a model."""

import json
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_regressor
from sklearn.utils.validation import check_is_fitted, column_or_1d

from . import _core
from ._arrays import Floats, Matrix
from ._classifier import Classifier
from ._estimator import Estimator
from ._settings import RandomState, seed_of, text, whole


@dataclass(frozen=True, kw_only=True)
class Importance:
    """How much one column matters.

    Attributes
    ----------
    name : str or int
        The column's name if the estimator was fitted with names, and otherwise its position.
    importance, spread : float
        How much worse the metric is with the column shuffled, and the standard deviation of that.
    values : tuple
        For a leading column, the numbers or levels that it was set to. The level "" is a gap.
    means : tuple of tuples
        For each of the explanation's `outputs`, the mean answer at each of those values.
    """

    name: Hashable
    importance: float
    spread: float
    values: tuple[float, ...] | tuple[str, ...] = ()
    means: tuple[tuple[float, ...], ...] = ()


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """What `explain` found.

    Attributes
    ----------
    columns : tuple of Importance
        The most important first.
    metric : str
        What the importances are measured in.
    score : float
        The metric with no column shuffled.
    rows : int
        How many rows were drawn.
    quantity : str
        What the means are of: "prediction", "score", "probability" or "share predicted".
    outputs : tuple
        The class of each row of means: of two classes the last, and without classes None.
    parts : tuple
        In a sum of kernels, each part's name and its share of the norm, the largest first.
    """

    columns: tuple[Importance, ...]
    metric: str
    score: float
    rows: int
    quantity: str
    outputs: tuple[Any, ...]
    parts: tuple[tuple[str, float], ...]


def _positions(classifier: Classifier, y: ArrayLike) -> Floats:
    """The library's number for each label. Those that the model lacks share one of their own."""
    known = dict(zip(classifier.classes_.tolist(), classifier._model.classes(), strict=True))
    foreign = max(known.values()) + 1
    return np.array([known.get(it, foreign) for it in column_or_1d(y).tolist()], dtype=np.float64)


def _importance(found: dict[str, Any], names: Any) -> Importance:
    effect = found["effect"] or {"values": (), "means": ()}
    return Importance(
        name=found["column"] if names is None else str(names[found["column"]]),
        importance=found["importance"],
        spread=found["spread"],
        values=tuple(effect["values"]),
        means=tuple(map(tuple, effect["means"])),
    )


def explain(
    estimator: Any,
    X: Matrix,
    y: ArrayLike | None = None,
    *,
    metric: str | None = None,
    repeats: int = 5,
    rows: int | None = None,
    effects: int = 5,
    random_state: RandomState = 0,
) -> Explanation:
    """Find which columns matter to a fitted estimator or search, by shuffling each in turn.

    Without `y`, and always for a one-class model, the estimator's own answers stand in for it.
    `metric` is one of the program's, such as ``"auc"`` or ``"mae"``; the default is accuracy or R².
    Each column is shuffled `repeats` times among at most `rows` rows, by default 200 to 2,000.
    So many leading columns as `effects` says also get a partial dependence.
    """
    check_is_fitted(estimator)
    estimator = getattr(estimator, "best_estimator_", estimator)
    if not isinstance(estimator, Estimator):
        raise TypeError(
            f"explain takes an estimator of rkbs, not a {type(estimator).__name__}; "
            "scikit-learn's permutation_importance takes any other"
        )
    if estimator._model.is_precomputed() or estimator._calls_user_code():
        raise ValueError(
            "the model sees kernel values or the output of your function, not the columns of X; "
            "use scikit-learn's permutation_importance"
        )
    truth, outputs = None, [None]
    if isinstance(estimator, Classifier):
        outputs = estimator.classes_.tolist()
        truth = None if y is None else _positions(estimator, y)
    elif y is not None and is_regressor(estimator):
        truth = np.array(column_or_1d(y), dtype=np.float64)
    given = {
        "metric": None if metric is None else text("metric", metric),
        "repeats": whole("repeats", repeats),
        "rows": None if rows is None else whole("rows", rows),
        "effects": whole("effects", effects),
        "seed": seed_of(random_state),
    }
    found = json.loads(_core.explain(estimator._model, estimator._query_points(X), truth, given))
    names = getattr(estimator, "feature_names_in_", None)
    parts = zip(getattr(estimator, "parts_", ()), getattr(estimator, "shares_", ()), strict=True)
    return Explanation(
        parts=tuple(sorted(parts, key=lambda part: -part[1])),
        columns=tuple(_importance(column, names) for column in found["columns"]),
        outputs=tuple(outputs[1:] if len(outputs) == 2 else outputs),
        **{name: found[name] for name in ("metric", "score", "rows", "quantity")},
    )
