"""From the values of pairs of classes to labels, scores and probabilities."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Floats
from ._functions import contrasts
from ._graph import Tensor, side_by_side

# No pair of classes is ever surer than this.
LEAST_PROBABILITY = 1e-7


class Answers(NamedTuple):
    """The value of each pair of classes, and how to get each class's score and probability."""

    values: Tensor
    scores: Callable[[], Tensor]
    probabilities: Callable[[], Tensor]


def of_pairs(values: Tensor, sigmoids: list[tuple[float, float]], classes: int) -> Answers:
    return Answers(
        values, lambda: scores(values, classes), lambda: probabilities(values, sigmoids, classes)
    )


def against_the_rest(values: Tensor, classes: int) -> Answers:
    """Such a model has no probabilities."""
    return Answers(values @ contrasts(classes), lambda: values, lambda: values)


def of_densities(logs: Tensor, classes: int) -> Answers:
    values = logs @ contrasts(classes)
    return Answers(values, lambda: scores(values, classes), lambda: logs.apply("Softmax", axis=1))


def of_table_model(logs: Tensor, favours: Floats, classes: int) -> Answers:
    """Of two classes only the later has a function. The class weights move no probability."""
    if classes == 2:
        logs, favours = side_by_side([logs * 0, logs]), np.r_[0, favours]
    favoured = logs + favours
    return Answers(
        favoured @ contrasts(classes),
        lambda: favoured - logs.along("ReduceLogSumExp", 1),
        lambda: logs.apply("Softmax", axis=1),
    )


def labels(scope: Any, classifier: Any) -> Any:
    """ONNX's labels are text or integers."""
    classes = classifier.classes_
    if scope.get_options(classifier, {"nocl": False})["nocl"]:
        return np.arange(len(classes))
    if classes.dtype.kind in "OSU":
        return classes.astype(str).astype(object)
    if (classes.astype(np.int64) != classes).any():
        raise ValueError(f"ONNX's labels are text or 64-bit integers, not {classes.tolist()}")
    return classes.astype(np.int64)


def votes(for_later: Tensor, classes: int) -> Tensor:
    """Each class's votes, from whether each pair favours its later class."""
    earlier_pairs = np.arange(classes - 1.0, -1, -1)
    return for_later.double() @ contrasts(classes).T + earlier_pairs


def scores(values: Tensor, classes: int) -> Tensor:
    """Each class's votes plus a tie-breaker below 1/3 in size."""
    totals = values @ contrasts(classes).T
    return votes(values > 0, classes) + totals / ((abs(totals) + 1) * 3)


def probabilities(values: Tensor, sigmoids: list[tuple[float, float]], classes: int) -> Tensor:
    slopes, constants = np.transpose(sigmoids)
    later = (1 + (values * slopes + constants).exp()).apply("Reciprocal")
    later = later.apply("Clip", LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    return side_by_side([1 - later, later]) if classes == 2 else _coupled(later, classes)


def _coupled(later: Tensor, classes: int) -> Tensor:
    """The p that minimises pᵀQp and sums to one is a multiple of the z with (Q + 1) z = 1."""
    pairs = list(itertools.combinations(range(classes), 2))
    places = np.zeros((classes, classes), np.int64)
    for place, (first, second) in enumerate(pairs):
        places[second, first], places[first, second] = place, len(pairs) + place
    identity, both = np.eye(classes), side_by_side([later, 1 - later])
    wins, losses = both.take(places), both.take(places.T)
    diagonal = (losses * losses * (1 - identity)).along("ReduceSum", 2)
    matrix = diagonal * identity - wins * losses * (1 - identity) + 1
    system = matrix.apply("Concat", diagonal * 0 + 1, axis=2)
    picks = np.eye(classes, classes + 1)[:, :, None]
    solved = later.graph.fold(system, 3, _eliminate, identity[:, :, None], picks).take(
        classes, axis=2
    )
    return solved / solved.along("ReduceSum", 1)


def _eliminate(system: Tensor, pick_row: Tensor, pick_column: Tensor) -> Tensor:
    """One step of Gauss and Jordan. The matrix is positive definite, so it needs no pivoting."""
    row = (system * pick_row).along("ReduceSum", 1)
    return system - (system @ pick_column - pick_row) * (row / (row @ pick_column))
