"""From the inputs of the graph to the features that a kernel or space sees."""

import json
from typing import Any

import numpy as np
from skl2onnx.common.data_types import StringTensorType

from .. import _core
from .._estimator import Estimator
from ._graph import Graph, Tensor, side_by_side
from ._levels import Category, as_numbers


def features(graph: Graph, variables: list[Any], estimator: Estimator) -> tuple[Tensor, int]:
    """The encoded and scaled rows, and their width."""
    names = estimator._model_columns() or []
    if names and len(variables) > 1:
        by_name = {variable.raw_name: variable for variable in variables}
        if missing := [name for name in names if name not in by_name]:
            raise ValueError(
                f"the model takes the columns {missing}, which are not among the inputs "
                f"{list(by_name)}"
            )
        variables = [by_name[name] for name in names]
    widths = [_width(variable, len(variables), estimator) for variable in variables]
    if sum(widths) != (taken := len(names) or getattr(estimator, "n_features_in_", sum(widths))):
        raise ValueError(f"the inputs have {sum(widths)} columns, but the model takes {taken}")
    inputs = [Tensor(graph, variable.full_name) for variable in variables]
    encodings = json.loads(estimator._model.encodings())
    if encodings:
        columns = [
            (tensor.take([place]), isinstance(variable.type, StringTensorType))
            for tensor, variable, width in zip(inputs, variables, widths, strict=True)
            for place in range(width)
        ]
        described = zip(columns, encodings, names or range(len(columns)), strict=True)
        parts = [
            _encoded(estimator._model, at, *column, encoding, name)
            for at, (column, encoding, name) in enumerate(described)
        ]
    else:
        parts = [tensor.double() for tensor in inputs]
    shifts, divisors = np.transpose(estimator._model.scaling(sum(widths)))
    rows = side_by_side(parts)
    is_bad = (rows * 0).along("ReduceSum", 1).apply("IsNaN")
    rows = rows.unless(is_bad, "a row has infinity, or a missing value that the model cannot fill")
    is_scaled = shifts.any() or (divisors != 1).any()
    return (rows - shifts) / divisors if is_scaled else rows, len(shifts)


def _width(variable: Any, count: int, estimator: Estimator) -> int:
    width = variable.type.shape[-1] if len(variable.type.shape) == 2 else None
    if isinstance(width, int):
        return width
    if count > 1 or not hasattr(estimator, "n_features_in_"):
        raise ValueError(f"the input {variable.raw_name!r} needs a shape such as [None, 1]")
    return estimator.n_features_in_


def _encoded(
    model: _core.Model, at: int, cells: Tensor, is_text: bool, encoding: dict[str, Any], name: Any
) -> Tensor:
    [(kind, encoding)] = encoding.items()
    if kind == "category":
        return Category(model, at, name, **encoding).indicators(cells, is_text)
    if kind != "number":
        content = "dates" if kind == "date" else "free text"
        raise ValueError(
            f"the column {name!r} holds {content}, which ONNX cannot read as rkbs does; use "
            "rkbs.save, or train without it"
        )
    if is_text:
        raise ValueError(f"the column {name!r} held numbers in training, so it cannot be text")
    numbers = as_numbers(cells, model)
    is_missing = numbers.apply("IsNaN")
    parts = [is_missing.choose(encoding["median"], numbers)]
    if encoding["flagged"]:
        parts.append(is_missing.double())
    if words := encoding.get("words"):
        # An input of numbers has none of the words.
        parts.append(is_missing.double() * np.zeros(len(words["levels"]) + words["pooled"]))
    return side_by_side(parts)
