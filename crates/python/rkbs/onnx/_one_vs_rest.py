"""OneVsRestClassifier around a classifier of rkbs.

skl2onnx's own converter takes the label from the second output, as if that were a probability.
scikit-learn takes it from the scores.
"""

from typing import Any

import numpy as np
from skl2onnx._parse import _parse_sklearn
from skl2onnx.common._registration import get_converter, register_converter
from sklearn.pipeline import Pipeline

from .._classifier import Classifier
from . import _classes
from ._graph import Graph, Tensor, side_by_side

_ALIAS = "SklearnOneVsRestClassifier"
_ORIGINAL = get_converter(_ALIAS)


def register() -> None:
    register_converter(_ALIAS, _convert, overwrite=True, options=_ORIGINAL.get_allowed_options())


def _last(model: Any) -> Any:
    """The estimator at the end of pipelines and searches."""
    inner = model[-1] if isinstance(model, Pipeline) else getattr(model, "best_estimator_", None)
    return model if inner is None else _last(inner)


def _convert(scope: Any, operator: Any, container: Any) -> None:
    model = operator.raw_operator
    lasts = [_last(binary) for binary in model.estimators_]
    if not any(isinstance(last, Classifier) for last in lasts):
        _ORIGINAL(scope, operator, container)
        return
    if not all(isinstance(last, Classifier) for last in lasts):
        raise ValueError("ONNX cannot hold a OneVsRestClassifier with a label that never varies")
    graph = Graph(scope, container)
    columns = [_score(graph, binary, operator.inputs) for binary in model.estimators_]
    scores = _by_class(model, columns, total=0)
    if model.multilabel_:
        labels = scores > 0
    else:
        winners = scores.apply("ArgMax", axis=1, keepdims=0)
        labels = graph.apply("Gather", _classes.labels(scope, model), winners)
    is_raw = scope.get_options(model, {"raw_scores": False})["raw_scores"]
    if is_raw or not all(last._model.has_probabilities() for last in lasts):
        graph.finish([labels, scores], operator.outputs)
        return
    chances = _by_class(model, list(map(_probability, lasts, columns)), total=1)
    if not model.multilabel_:
        chances = chances / chances.along("ReduceSum", 1).apply("Max", np.finfo(float).tiny)
    graph.finish([labels, chances], operator.outputs)


def _score(graph: Graph, binary: Any, inputs: list[Any]) -> Tensor:
    for holder in (graph.scope, graph.container):
        holder.add_options(id(_last(binary)), {"raw_scores": True})
    _, scores = _parse_sklearn(graph.scope, binary, list(inputs))
    return Tensor(graph, scores.full_name).double().take([1])


def _probability(classifier: Classifier, score: Tensor) -> Tensor:
    if sigmoids := classifier._model.calibrations():
        return _classes.probabilities(score, sigmoids, 2).take([1])
    # A density rule's score is the logarithm of the odds.
    return (1 + (-score).exp()).apply("Reciprocal")


def _by_class(model: Any, columns: list[Tensor], total: int) -> Tensor:
    """Two classes share one estimator, and their columns add up to `total`."""
    is_shared = len(columns) == 1 and not model.multilabel_
    return side_by_side([total - columns[0], *columns] if is_shared else columns)
