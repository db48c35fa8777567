"""Why each row got its answer."""

from typing import Any

import numpy as np

from ._arrays import Matrix, count_rows
from ._explain import of_columns
from ._results import Result
from ._settings import whole


class Reasons(Result):
    """What `reasons` found. A row's answer is its baseline plus its effects plus its rest.

    Attributes
    ----------
    columns : ndarray of shape (n_rows, count)
        The name of each reason, or else its position. The largest in size comes first.
    effects : ndarray of shape (n_rows, count)
        How far each moved the answer, up or down.
    rest : ndarray of shape (n_rows,)
        The effect of all other columns.
    baseline : ndarray of shape (n_rows,)
        The mean answer for rows that are typical of the training data.
    """


def reasons(estimator: Any, X: Matrix, count: int = 3) -> Reasons:
    """Find the `count` columns that moved each row's answer most, or all if there are fewer.

    It takes a fitted estimator or search. The answer is a regression's prediction, the decision
    function of two classes or of a one-class model, or else the log-odds of the predicted class.
    """
    estimator = of_columns(estimator, "reasons")
    points = estimator._query_points(X)
    found = estimator._model.reasons(points, whole("count", count)).reshape(count_rows(X), -1)
    columns, names = found[:, 2::2].astype(np.intp), estimator._model_columns()
    return Reasons(
        columns=columns if names is None else np.array(names, dtype=object)[columns],
        effects=found[:, 3::2],
        rest=found[:, 1],
        baseline=found[:, 0],
    )
