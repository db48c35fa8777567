"""A model's functions: one for each pair of classes, or a single one."""

import itertools
import json
from typing import Any

import numpy as np
from scipy import sparse

from .. import _core
from .._arrays import Floats, from_parts
from ._graph import Tensor, check_matrix, side_by_side
from ._kernels import LOG_OF_ZERO, Pairs, logarithms, values

# A class that far below the best has no probability in a double.
LOG_OF_NOTHING = -746


def contrasts(classes: int) -> Floats:
    """A column for each pair of classes, with −1 for the earlier and 1 for the later."""
    units = np.eye(classes)
    return np.transpose([later - earlier for earlier, later in itertools.combinations(units, 2)])


def function_values(model: _core.Model, x: Tensor, width: int) -> Tensor:
    """A column for each function of any model but a density rule."""
    offsets = np.array(model.offsets())
    if (weights := model.linear_weights()) is not None:
        sums = x @ _dense(weights, width).T
    elif (nodes := model.node_formula()) is not None:
        sums = _over_nodes(nodes, x, width)
    else:
        pairs, coefficients = _expansion(model, x, width)
        sums = values(json.loads(model.kernel_formula()), pairs) @ coefficients
    if (distances := model.mean_distances()) is None:
        return sums + offsets
    # Here the sums are each class's nearness.
    return (sums + offsets) @ (contrasts(len(offsets)) / distances)


def log_densities(model: _core.Model, x: Tensor, width: int) -> Tensor:
    """A column for each class. One of no density ranks last, and if none has any, priors decide."""
    pairs, coefficients = _expansion(model, x, width)
    kernel, columns = logarithms(json.loads(model.kernel_formula()), pairs), []
    for weights in coefficients.T:
        members = np.flatnonzero(weights)
        terms = kernel.take(members) + np.log(weights[members])
        columns.append(
            terms.along("ReduceLogSumExp", 1) if len(members) else x.take([0]) * 0 + LOG_OF_ZERO
        )
    logs = side_by_side(columns)
    least = (logs > LOG_OF_ZERO / 2).choose(logs, np.inf).along("ReduceMin", 1)
    priors = np.log(np.maximum(coefficients.sum(axis=0), np.finfo(float).tiny))
    return (least < -LOG_OF_ZERO).choose(logs.apply("Max", least + LOG_OF_NOTHING), priors)


def _dense(parts: Any, width: int) -> Floats:
    """LIBSVM's files leave out the last features where no support vector uses them."""
    matrix = from_parts(*parts)
    if matrix.shape[1] > width:
        raise ValueError(f"the inputs have {width} columns, but the model takes {matrix.shape[1]}")
    check_matrix(matrix.shape[0], width)
    matrix = matrix.toarray() if sparse.issparse(matrix) else matrix
    return np.pad(matrix, [(0, 0), (0, width - matrix.shape[1])])


def _expansion(model: _core.Model, x: Tensor, width: int) -> tuple[Pairs, Floats]:
    """The support vectors, and a row of coefficients for each."""
    vectors, (functions, numbers, terms) = model.terms()
    support = _dense(vectors, 1 if model.is_precomputed() else width)
    if not len(support):
        # A constant model gets one idle support vector, which spares every kernel the empty case.
        support = np.ones((1, support.shape[1]))
    shape = len(support), len(model.offsets())
    check_matrix(*shape)
    coefficients = np.zeros(shape)
    np.add.at(coefficients, (numbers, functions), terms)
    return Pairs(x, support), coefficients


def _over_nodes(space: dict[str, Any], x: Tensor, width: int) -> Tensor:
    nodes, feature = _dense(space["nodes"], width), space["feature"]
    parts = 2 if feature == "fourier" else 1
    real, *imaginary = space["coefficients"].reshape(-1, parts, len(nodes)).transpose(1, 2, 0)
    # Outside its window a feature switches off the nodes that depend on it.
    low, high = space["window"] or ([-np.inf], [np.inf])
    strays = (x < np.array(low)).apply("Or", x > np.array(high))
    dependent = (nodes.T != 0).astype(float) if feature == "fourier" else np.ones((width, 1))
    is_on = 1 - (strays.double() @ dependent).apply("Min", 1)
    if feature == "twinpeak":
        peaks = Pairs(x / space["scale"], nodes).product(lambda t, x: _peak(x - t))
        return (peaks * is_on) @ real
    phases = strays.choose(0, x - np.array(space["centre"] or 0.0)) @ (nodes.T / space["scale"])
    if feature == "exponential":
        return ((phases + np.array(space["offsets"] or 0.0)).exp() * is_on) @ real
    # Older runtimes have no cosine of doubles.
    cosines, sines = ((phases + turn).apply("Sin") * is_on for turn in (np.pi / 2, 0))
    return cosines @ real + sines @ imaginary[0]


def _peak(s: Tensor) -> Tensor:
    square = s * s
    return square * (square * -1.5).exp()
