"""Writing an ONNX graph with the operators of Python."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

LEAST_OPSET = 12
# An ONNX file holds 2 GB at most.
MOST_VALUES = 2**27

Operand: TypeAlias = "Tensor | ArrayLike"


def check_size(what: str, rows: int, columns: int) -> None:
    if rows * columns > MOST_VALUES:
        raise ValueError(
            f"ONNX holds the {what} as a dense matrix, and {rows} × {columns} values are past the "
            f"limit of {MOST_VALUES}"
        )


class Graph:
    """The model that skl2onnx is building."""

    def __init__(self, scope: Any, container: Any) -> None:
        self.scope, self.container = scope, container
        self.opset: int = container.target_opset
        if self.opset < LEAST_OPSET:
            raise ValueError(f"target_opset must be at least {LEAST_OPSET}, but is {self.opset}")

    def new_tensor(self) -> Tensor:
        return Tensor(self, self.scope.get_unique_variable_name("rkbs"))

    def tensor(self, operand: Operand) -> Tensor:
        """A constant keeps the type of its array, and a plain number is a double."""
        if isinstance(operand, Tensor):
            return operand
        array = np.asarray(float(operand) if isinstance(operand, int) else operand)
        constant = self.new_tensor()
        self._add_constant(numpy_helper.from_array(array, constant.name))
        return constant

    def apply(self, op: str, *operands: Operand, **attributes: Any) -> Tensor:
        result = self.new_tensor()
        self.add_node(op, [self.tensor(each).name for each in operands], result.name, **attributes)
        return result

    def add_node(self, op: str, inputs: list[str], output: str, **attributes: Any) -> None:
        name = self.scope.get_unique_operator_name(op)
        options = {"op_version": self.opset} | attributes
        self.container.add_node(op, inputs, [output], name=name, **options)

    def _add_constant(self, constant: TensorProto) -> None:
        content = list(constant.string_data) or constant
        self.container.add_initializer(constant.name, constant.data_type, constant.dims, content)

    def fold(
        self, start: Tensor, rank: int, step: Callable[..., Tensor], *sequences: Operand
    ) -> Tensor:
        """``state = step(state, *items)`` for the items along the first axis of the sequences.
        The state has `rank` axes."""
        body = _Body(self.scope, self.container)
        inputs = [body.new_tensor() for _ in range(1 + len(sequences))]
        output = step(*inputs)
        starts = [
            helper.make_tensor_value_info(each.name, TensorProto.DOUBLE, None) for each in inputs
        ]
        end = helper.make_tensor_value_info(output.name, TensorProto.DOUBLE, [None] * rank)
        graph = helper.make_graph(body.nodes, f"{output.name}_step", starts, [end], body.constants)
        return self.apply("Scan", start, *sequences, body=graph, num_scan_inputs=len(sequences))


class _Body(Graph):
    """The graph inside a loop."""

    def __init__(self, scope: Any, container: Any) -> None:
        super().__init__(scope, container)
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []

    def add_node(self, op: str, inputs: list[str], output: str, **attributes: Any) -> None:
        name = self.scope.get_unique_operator_name(op)
        self.nodes.append(helper.make_node(op, inputs, [output], name, **attributes))

    def _add_constant(self, constant: TensorProto) -> None:
        self.constants.append(constant)


class Tensor:
    """A value of the graph. Its operators broadcast as NumPy's do."""

    # An array on the left then leaves the operation to this class.
    __array_ufunc__ = None

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph, self.name = graph, name

    def apply(self, op: str, *others: Operand, **attributes: Any) -> Tensor:
        return self.graph.apply(op, self, *others, **attributes)

    def along(self, op: str, axis: int, **attributes: Any) -> Tensor:
        """A reduction or Unsqueeze, whose axes have moved from an attribute to an input."""
        if self.graph.opset >= (13 if op in ("ReduceSum", "Unsqueeze") else 18):
            return self.apply(op, np.array([axis], np.int64), **attributes)
        return self.apply(op, axes=[axis], **attributes)

    def double(self) -> Tensor:
        return self.apply("Cast", to=TensorProto.DOUBLE)

    def take(self, places: ArrayLike, axis: int = 1) -> Tensor:
        return self.apply("Gather", np.asarray(places, np.int64), axis=axis)

    def choose(self, if_true: Operand, if_false: Operand) -> Tensor:
        return self.apply("Where", if_true, if_false)

    def exp(self) -> Tensor:
        return self.apply("Exp")

    def log(self) -> Tensor:
        return self.apply("Log")

    def __abs__(self) -> Tensor:
        return self.apply("Abs")

    def __neg__(self) -> Tensor:
        return self.apply("Neg")

    def __add__(self, other: Operand) -> Tensor:
        return self.apply("Add", other)

    def __sub__(self, other: Operand) -> Tensor:
        return self.apply("Sub", other)

    def __rsub__(self, other: Operand) -> Tensor:
        return self.graph.apply("Sub", other, self)

    def __mul__(self, other: Operand) -> Tensor:
        return self.apply("Mul", other)

    def __truediv__(self, other: Operand) -> Tensor:
        return self.apply("Div", other)

    def __matmul__(self, other: Operand) -> Tensor:
        return self.apply("MatMul", other)

    def __lt__(self, other: Operand) -> Tensor:
        return self.apply("Less", other)

    def __gt__(self, other: Operand) -> Tensor:
        return self.apply("Greater", other)

    __radd__ = __add__
    __rmul__ = __mul__


def side_by_side(parts: list[Tensor]) -> Tensor:
    return parts[0].apply("Concat", *parts[1:], axis=1) if parts[1:] else parts[0]
