"""Writing an ONNX graph with the operators of Python."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper
from skl2onnx.common.data_types import StringTensorType, guess_proto_type

LEAST_OPSET = 12
# An ONNX file holds 2 GB at most. A megabyte is left for its header and skl2onnx's last nodes.
MOST_BYTES = 2**31 - 2**20
# The most that the tag and length before a node or constant take.
FRAME_BYTES = 6

Operand: TypeAlias = "Tensor | ArrayLike"


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise ValueError(
            f"an ONNX file holds 2 GB at most, and this model needs {size:,} bytes or more, since "
            "its support vectors and coefficients become dense matrices; use rkbs.save"
        )


def check_matrix(rows: int, columns: int) -> None:
    """Refuse early what could not fit even alone, before it takes the memory."""
    check_size(rows * columns * np.dtype(np.float64).itemsize)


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
        check_size(array.nbytes)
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

    def finish(self, results: list[Tensor], outputs: list[Any]) -> None:
        """Fill an operator's outputs, and check the size of the whole model so far."""
        for result, output in zip(results, outputs, strict=True):
            if isinstance(output.type, StringTensorType):
                self.add_node("Identity", [result.name], output.full_name)
            else:
                kind = guess_proto_type(output.type)
                self.add_node("Cast", [result.name], output.full_name, to=kind)
        parts = (*self.container.initializers, *self.container.nodes)
        check_size(sum(part.ByteSize() + FRAME_BYTES for part in parts))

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

    def is_among(self, numbers: list[float]) -> Tensor:
        """Whether each value of one column is one of the numbers."""
        return self.apply("Equal", np.array(numbers)).double().along("ReduceSum", 1) > 0

    def unless(self, is_bad: Tensor, reason: str) -> Tensor:
        """These rows, but the run fails if any is bad. ONNX has no assertion, so a bad row reads
        past the end of a list, in a node that has the reason for its name."""
        graph, ones = self.graph, self.graph.new_tensor()
        inputs = [graph.tensor([1.0]).name, is_bad.apply("Cast", to=TensorProto.INT64).name]
        name = f"{ones.name}: {reason}"
        graph.container.nodes.append(helper.make_node("Gather", inputs, [ones.name], name))
        return self * ones

    def split(self, delimiter: str) -> Tensor:
        """The pieces of each text, along a new axis."""
        graph = self.graph
        pieces, counts = graph.new_tensor(), graph.new_tensor()
        graph.container.add_node(
            "StringSplit",
            [self.name],
            [pieces.name, counts.name],
            name=graph.scope.get_unique_operator_name("StringSplit"),
            op_version=graph.opset,
            delimiter=delimiter,
        )
        return pieces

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
