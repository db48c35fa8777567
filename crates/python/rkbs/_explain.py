"""Which columns matter to a model."""

import json
import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_regressor
from sklearn.utils.validation import check_is_fitted, column_or_1d

from . import _core
from ._arrays import Floats, Matrix
from ._classifier import Classifier
from ._estimator import Estimator
from ._files import Path
from ._results import Result
from ._settings import RandomState, seed_of, text, whole


class Explanation(Result):
    """What `explain` found.

    Attributes
    ----------
    columns : list
        The most important first. Each has a `name`, or else its position, and an `importance` with
        its `spread`. A leading one also has the `values` that it was set to, where the level "" is
        a missing one, and for each of the `outputs` the `means` of the answers at those values.
        A text in a table model has its strongest `words`, each a `word` with its `weights`.
    metric, score : str, float
        What the importances are measured in, and its value with no column shuffled.
    rows : int
        How many rows were drawn.
    quantity : str
        What the means are of: "prediction", "score", "probability" or "share predicted".
    outputs : tuple
        The class of each row of means: of two classes the positive, and without classes None.
    parts : list
        In a table model or a sum of kernels, each part's `name` and `share`, the largest first.
    """

    def plot(self, path: Path) -> None:
        """Draw it as ``rkbs explain --plot`` does, in a .png or .svg file."""
        found = json.loads(json.dumps(vars(self) | {"outputs": []}, default=vars))
        found["outputs"] = ["" if output is None else str(output) for output in self.outputs]
        for column in found["columns"]:
            column["name"] = str(column["name"])
        _core.plot_explanation(json.dumps(found), os.fspath(path))


def of_columns(estimator: Any, function: str) -> Estimator:
    """The fitted estimator, or the best of a search, if its model sees the columns of X."""
    check_is_fitted(estimator)
    estimator = getattr(estimator, "best_estimator_", estimator)
    if not isinstance(estimator, Estimator):
        raise TypeError(
            f"{function} takes an estimator of rkbs, not a {type(estimator).__name__}; "
            "scikit-learn's permutation_importance takes any other"
        )
    if estimator._model.is_precomputed() or estimator._own_space:
        raise ValueError(
            "the model sees kernel values or the output of your function, not the columns of X; "
            "use scikit-learn's permutation_importance"
        )
    return estimator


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
    effects: int | None = None,
    random_state: RandomState = 0,
) -> Explanation:
    """Find which columns matter to a fitted estimator or search, by shuffling each in turn.

    Without `y`, and always for a one-class model, the estimator's own answers stand in for it.
    `metric` is one of the program's, such as ``"auc"`` or ``"mae"``, with its default.
    Each column is shuffled `repeats` times among at most `rows` rows, by default 200 to 2,000.
    So many leading columns as `effects` says also get a partial dependence: by default 5, or in a
    table model 11.
    """
    estimator = of_columns(estimator, "explain")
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
        "effects": None if effects is None else whole("effects", effects),
        "seed": seed_of(random_state),
    }
    found = Explanation._from_json(
        _core.explain(estimator._model, estimator._query_points(X), truth, given)
    )
    names = estimator._model_columns()
    for it in found.columns:
        it.name = it.column if names is None else str(names[it.column])
        it.values, it.means = (it.effect.values, it.effect.means) if it.effect else ([], [])
    found.outputs = (estimator.positive_,) if len(outputs) == 2 else tuple(outputs)
    return found


def plot_curves(estimator: Any, X: Matrix, y: ArrayLike, path: Path) -> None:
    """Draw how a fitted classifier or search ranks these rows, in a .png or .svg file.

    The panels are the ROC curve, precision against recall, lift, and calibration if it applies.
    """
    check_is_fitted(estimator)
    classifier = getattr(estimator, "best_estimator_", estimator)
    if not isinstance(classifier, Classifier):
        raise TypeError(f"plot_curves takes a classifier of rkbs, not {classifier!r}")
    y, X = classifier._labelled(y, X, known=classifier.classes_)
    names = {label: str(label) for label in classifier.classes_.tolist()}
    labels = [names.get(label, str(label)) for label in column_or_1d(y).tolist()]
    points = classifier._query_points(X)
    _core.plot_curves(classifier._model, points, [*names.values()], labels, os.fspath(path))
