"""From the inputs of the graph to the features that a kernel or space sees."""

import json
from typing import Any

import numpy as np
from skl2onnx.common.data_types import StringTensorType

from .._estimator import Estimator
from ._graph import Graph, Tensor, side_by_side

# The level that a gap in a category is.
GAP = ""


def features(graph: Graph, variables: list[Any], estimator: Estimator) -> tuple[Tensor, int]:
    """The encoded and scaled rows, and their width."""
    names = list(getattr(estimator, "feature_names_in_", ()))
    by_name = {variable.raw_name: variable for variable in variables}
    if names and by_name.keys() >= set(names):
        variables = [by_name[name] for name in names]
    widths = [_width(variable, len(variables), estimator) for variable in variables]
    if sum(widths) != getattr(estimator, "n_features_in_", sum(widths)):
        raise ValueError(
            f"the inputs have {sum(widths)} columns, but the model takes {estimator.n_features_in_}"
        )
    inputs = [Tensor(graph, variable.full_name) for variable in variables]
    encodings = json.loads(estimator._model.encodings())
    if encodings:
        columns = [
            (tensor.take([place]), isinstance(variable.type, StringTensorType))
            for tensor, variable, width in zip(inputs, variables, widths, strict=True)
            for place in range(width)
        ]
        described = zip(columns, encodings, names or range(len(columns)), strict=True)
        parts = [_encoded(*column, encoding, name) for column, encoding, name in described]
    else:
        parts = [tensor.double() for tensor in inputs]
    shifts, divisors = np.transpose(estimator._model.scaling(sum(widths)))
    rows = side_by_side(parts)
    is_scaled = shifts.any() or (divisors != 1).any()
    return (rows - shifts) / divisors if is_scaled else rows, len(shifts)


def _width(variable: Any, count: int, estimator: Estimator) -> int:
    width = variable.type.shape[-1] if len(variable.type.shape) == 2 else None
    if isinstance(width, int):
        return width
    if count > 1 or not hasattr(estimator, "n_features_in_"):
        raise ValueError(f"the input {variable.raw_name!r} needs a shape such as [None, 1]")
    return estimator.n_features_in_


def _encoded(cells: Tensor, is_text: bool, encoding: dict[str, Any], name: Any) -> Tensor:
    [(kind, encoding)] = encoding.items()
    if kind == "number":
        numbers = cells.double()
        is_gap = numbers.apply("IsNaN")
        filled = is_gap.choose(encoding["median"], numbers)
        return side_by_side([filled, is_gap.double()]) if encoding["flagged"] else filled
    levels = encoding["levels"]
    known = _match_text(cells, levels) if is_text else _match_numbers(cells.double(), levels, name)
    return side_by_side([known, 1 - known.along("ReduceSum", 1)]) if encoding["pooled"] else known


def _match_text(cells: Tensor, levels: list[str]) -> Tensor:
    places = np.arange(len(levels), dtype=np.int64)
    # The operator needs a key, even where every level is pooled.
    table = {"keys_strings": levels or [GAP], "values_int64s": places.tolist() or [-1]}
    found = cells.apply(
        "LabelEncoder", op_domain="ai.onnx.ml", op_version=2, default_int64=-1, **table
    )
    return found.apply("Equal", places).double()


def _match_numbers(cells: Tensor, levels: list[str], name: Any) -> Tensor:
    flags = {"false": "0", "true": "1", GAP: "nan"}
    try:
        numbers = np.array([float(flags.get(level.lower(), level)) for level in levels])
    except ValueError:
        raise ValueError(
            f"the column {name!r} held words in training, so its input must be a StringTensorType"
        ) from None
    is_gap = cells.apply("IsNaN").apply("And", np.isnan(numbers))
    return cells.apply("Equal", numbers).apply("Or", is_gap).double()
