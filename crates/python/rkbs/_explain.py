"""Which columns matter to a model."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_regressor
from sklearn.utils.validation import check_is_fitted, column_or_1d

from . import _core
from ._arrays import Floats, Matrix
from ._classifier import Classifier
from ._estimator import Estimator
from ._results import Result
from ._settings import RandomState, seed_of, text, whole


class Explanation(Result):
    """What `explain` found.

    Attributes
    ----------
    columns : list
        The most important first. Each has a `name`, or else its position, and an `importance` with
        its `spread`. A leading one also has the `values` that it was set to, where the level "" is
        a gap, and for each of the `outputs` the `means` of the answers at those values.
    metric, score : str, float
        What the importances are measured in, and its value with no column shuffled.
    rows : int
        How many rows were drawn.
    quantity : str
        What the means are of: "prediction", "score", "probability" or "share predicted".
    outputs : tuple
        The class of each row of means: of two classes the last, and without classes None.
    parts : list
        In a table model or a sum of kernels, each part's `name` and `share`, the largest first.
    """


def _positions(classifier: Classifier, y: ArrayLike) -> Floats:
    """The library's number for each label. Those that the model lacks share one of their own."""
    known = dict(zip(classifier.classes_.tolist(), classifier._model.classes(), strict=True))
    foreign = max(known.values()) + 1
    return np.array([known.get(it, foreign) for it in column_or_1d(y).tolist()], dtype=np.float64)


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
    if estimator._model.is_precomputed() or estimator._own_space:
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
    found = Explanation._from_json(
        _core.explain(estimator._model, estimator._query_points(X), truth, given)
    )
    names = estimator._model_columns()
    for it in found.columns:
        it.name = it.column if names is None else str(names[it.column])
        it.values, it.means = (it.effect.values, it.effect.means) if it.effect else ([], [])
    found.outputs = tuple(outputs[1:] if len(outputs) == 2 else outputs)
    return found
