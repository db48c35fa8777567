"""Importing this module lets skl2onnx's ``to_onnx`` convert the estimators of rkbs.

The graphs compute in double precision, with standard operators only. Their outputs are those of
scikit-learn's SVMs.
"""

from typing import Any

from sklearn.base import is_regressor
from sklearn.utils.validation import check_is_fitted

try:
    from skl2onnx import update_registered_converter
    from skl2onnx._parse import (
        _apply_zipmap,
        _parse_sklearn,
        _parse_sklearn_classifier,
        _parse_sklearn_simple_model,
    )
    from skl2onnx.common.data_types import FloatTensorType, Int64TensorType, StringTensorType
except ImportError as error:
    raise ImportError(
        "rkbs.onnx needs skl2onnx: install rkbs with its extra, rkbs[onnx]"
    ) from error

import rkbs

from .. import _core
from .._classifier import Classifier
from .._estimator import Estimator
from .._svc import KernelSVC
from . import _classes, _one_vs_rest
from ._features import features
from ._functions import function_values, log_densities
from ._graph import Graph, Tensor, side_by_side
from ._table_model import table_values

__all__: list[str] = []

_CLASSIFIER_OPTIONS = {
    "zipmap": [True, False, "columns"],
    "nocl": [True, False],
    "raw_scores": [True, False],
    "output_class_labels": [True, False],
}


def _wants_raw_scores(scope: Any, classifier: Classifier) -> bool:
    return bool(scope.get_options(classifier, {"raw_scores": False})["raw_scores"])


def _gives_probabilities(scope: Any, classifier: Classifier) -> bool:
    return classifier._model.has_probabilities() and not _wants_raw_scores(scope, classifier)


def _gives_pairs(classifier: Classifier) -> bool:
    is_by_pair = getattr(classifier, "decision_function_shape", None) == "ovo"
    return is_by_pair and len(classifier.classes_) > 2


def _parse(scope: Any, estimator: Estimator, inputs: list[Any], custom_parsers: Any = None) -> Any:
    """Declare the outputs. Only probabilities go into a dictionary by class."""
    check_is_fitted(estimator)
    estimator._refuse_code("ONNX")
    if estimator._model.cells():
        raise ValueError("ONNX cannot hold a model in cells; use rkbs.save or pickle")
    if not (isinstance(estimator, Classifier) and _gives_probabilities(scope, estimator)):
        return _parse_sklearn_simple_model(scope, estimator, inputs, custom_parsers)
    if scope.get_options(estimator, {"zipmap": True})["zipmap"] is not True:
        return _parse_sklearn_classifier(scope, estimator, inputs, custom_parsers)
    # ONNX's dictionaries hold single precision only.
    outputs = _parse_sklearn_simple_model(scope, estimator, inputs, custom_parsers)
    outputs[1].type = FloatTensorType()
    return _apply_zipmap(True, scope, estimator, FloatTensorType(), outputs)


def _parse_search(scope: Any, search: Any, inputs: list[Any], custom_parsers: Any = None) -> Any:
    if options := scope.get_options(search):
        scope.add_options(id(search.best_estimator_), options)
    return _parse_sklearn(scope, search.best_estimator_, inputs, custom_parsers)


def _set_shapes(operator: Any) -> None:
    estimator, scope = operator.raw_operator, operator.scope_inst
    rows = operator.inputs[0].get_first_dimension()
    operator.outputs[-1].type.shape = [rows, 1]
    if isinstance(estimator, Classifier):
        is_text = _classes.labels(scope, estimator).dtype == object
        operator.outputs[0].type = (StringTensorType if is_text else Int64TensorType)([rows])
        is_by_pair = _gives_pairs(estimator) and not _gives_probabilities(scope, estimator)
        columns = estimator._model.offsets() if is_by_pair else estimator.classes_
        operator.outputs[1].type.shape = [rows, len(columns)]
    elif not is_regressor(estimator):
        operator.outputs[0].type = Int64TensorType([rows, 1])


def _answers(model: _core.Model, x: Tensor, width: int, count: int) -> _classes.Answers:
    if model.table_p() is not None:
        return _classes.of_table_model(*table_values(model, x), count)
    if model.keeps_weights():
        return _classes.against_the_rest(function_values(model, x, width), count)
    if model.method() == "parzen-density":
        return _classes.of_densities(log_densities(model, x, width), count)
    return _classes.of_pairs(function_values(model, x, width), model.calibrations(), count)


def _classify(scope: Any, classifier: Classifier, x: Tensor, width: int) -> list[Tensor]:
    """The label, and the probabilities or else the scores."""
    count = len(classifier.classes_)
    values, scores, probabilities = _answers(classifier._model, x, width, count)
    if cut := classifier.threshold_:
        ranking = _classes.votes(values > cut.score, count)
    elif classifier._breaks_ties():
        ranking = scores()
    else:
        ranking = _classes.votes((values < 0).apply("Not"), count)
    winners = ranking.apply("ArgMax", axis=1, keepdims=0)
    labels = x.graph.apply("Gather", _classes.labels(scope, classifier), winners)
    if _gives_probabilities(scope, classifier):
        return [labels, probabilities()]
    if count == 2:
        # skl2onnx's SVC has the score first, but not among the raw scores that others read.
        is_first = isinstance(classifier, KernelSVC) and not _wants_raw_scores(scope, classifier)
        columns = [values, -values] if is_first else [-values, values]
        return [labels, side_by_side(columns)]
    return [labels, -values if _gives_pairs(classifier) else scores()]


def _convert(scope: Any, operator: Any, container: Any) -> None:
    estimator, graph = operator.raw_operator, Graph(scope, container)
    x, width = features(graph, list(operator.inputs), estimator)
    if isinstance(estimator, Classifier):
        results = _classify(scope, estimator, x, width)
    elif estimator._model.table_p() is not None:
        results = [table_values(estimator._model, x)[0]]
    else:
        values = function_values(estimator._model, x, width)
        results = [values] if is_regressor(estimator) else [(values > 0).choose(1, -1), values]
    graph.finish(results, operator.outputs)


def _register() -> None:
    for name in rkbs.__all__:
        kind = getattr(rkbs, name)
        if isinstance(kind, type) and issubclass(kind, Estimator):
            options = _CLASSIFIER_OPTIONS if issubclass(kind, Classifier) else None
            update_registered_converter(
                kind, f"Rkbs{name}", _set_shapes, _convert, parser=_parse, options=options
            )
    # A search's parser puts its best estimator in its place.
    update_registered_converter(
        rkbs.GridSearch,
        "RkbsGridSearch",
        _set_shapes,
        _convert,
        parser=_parse_search,
        options="passthrough",
    )
    _one_vs_rest.register()


_register()
