"""The built-in kernels, between the rows of a tensor and fixed support vectors."""

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import gammaln, hyp1f1

from .._arrays import Floats
from ._graph import Tensor, TensorProto

Formula: TypeAlias = dict[str, Any]
"""The library's description of a kernel: its ``form``, and what that form needs."""

# Stands for the logarithm of zero, so that differences of logarithms stay numbers.
LOG_OF_ZERO = -1e300
TINY = 1e-300
# Below this, the series of ln(sinh x / x) is more accurate than the formula.
SERIES_BOUND = 1e-3
# exp(−x) is zero beyond this.
UNDERFLOW = 800
SPLINE_STEP = 1 / 128
# Within this many widths of the centre, cancellation costs a kernel value about 1e-12.
MOST_WIDTHS = 100
# The width of a kernel with a cusp, where the root of a rounding error would count.
CUSP = 0


@dataclass
class Pairs:
    """Each query with each support vector. Every result has a row per query."""

    queries: Tensor
    support: Floats
    # Whether the query is the kernel's first argument.
    is_mirrored: bool = False

    def mapped(self, outputs: list[list[tuple[int, float]]]) -> "Pairs":
        """After a linear map, of which each output is a list of features with their weights."""
        used = sorted({feature for terms in outputs for feature, _ in terms}) or [0]
        places = {feature: place for place, feature in enumerate(used)}
        matrix = np.zeros((len(used), len(outputs)))
        for column, terms in zip(matrix.T, outputs, strict=True):
            for feature, weight in terms:
                column[places[feature]] += weight
        queries = self.queries.take(used)
        if not np.array_equal(matrix, np.eye(len(used))):
            queries = queries @ matrix
        return replace(self, queries=queries, support=self.support[:, used] @ matrix)

    def counts(self) -> "Pairs":
        """With negative values taken as zero."""
        return replace(self, queries=self.queries.apply("Max", 0))

    def dot(self) -> Tensor:
        return self.queries @ self.support.T

    def squared_distance(self, width: float) -> Tensor:
        """For a kernel that changes little within `width` of a support vector.

        Norms and a dot product are faster than differences, but cancel far from the centre.
        """
        centre = self.support.mean(axis=0)
        support = self.support - centre
        squares = np.square(support).sum(axis=1)
        if squares.max() >= (MOST_WIDTHS * width) ** 2:
            return self.sum(lambda a, b: _square(a - b))
        queries = self.queries - centre
        norms = queries.along("ReduceSumSquare", 1) + squares
        return (norms - 2 * (queries @ support.T)).apply("Max", 0)

    def distance(self, width: float) -> Tensor:
        return self.squared_distance(width).apply("Sqrt")

    def sum(self, term: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
        return self._fold(0, operator.add, term)

    def product(self, factor: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
        return self._fold(1, operator.mul, factor)

    def _fold(self, start: float, join: Any, term: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
        """One feature at a time, since all at once would take a matrix for each."""

        def step(total: Any, support: Tensor, queries: Tensor) -> Any:
            queries = queries.along("Unsqueeze", 1)
            return join(
                total, term(queries, support) if self.is_mirrored else term(support, queries)
            )

        graph = self.queries.graph
        starts = self.queries.take([0]) * 0 + np.full(len(self.support), float(start))
        if self.support.shape[1] == 1:
            return step(starts, graph.tensor(self.support[:, 0]), self.queries.take(0))
        return graph.fold(
            starts, 2, step, self.support.T, self.queries.apply("Transpose", perm=[1, 0])
        )


def _square(z: Tensor) -> Tensor:
    return z * z


def _sinc(z: Tensor) -> Tensor:
    angle = abs(z).apply("Max", TINY) * np.pi
    return angle.apply("Sin") / angle


def _conjugate(parameters: dict[str, float]) -> float:
    return parameters["q"] if "q" in parameters else parameters["p"] / (parameters["p"] - 1)


def _log_rbf(pairs: Pairs, gamma: float = 1, sigma: float | None = None) -> Tensor:
    rate = gamma if sigma is None else 0.5 / sigma**2
    return pairs.squared_distance(max(rate, TINY) ** -0.5) * -rate


def _log_matern(pairs: Pairs, nu: float, sigma: float) -> Tensor:
    t = pairs.distance(sigma if nu > 1 else CUSP) * (np.sqrt(2 * nu) / sigma)
    return (1 + t * (t * (float(nu > 2) / 3) + float(nu > 1))).log() - t


def _log_chi2(pairs: Pairs, gamma: float) -> Tensor:
    return pairs.counts().sum(lambda a, b: (a - b) * (a - b) / (a + b).apply("Max", TINY)) * -gamma


def _log_mgf(pairs: Pairs, width: float, **exponent: float) -> Tensor:
    def log_factor(x: Tensor) -> Tensor:
        x = abs(x) / width
        formula = x + ((1 - (x * -2).exp()) / (x * 2).apply("Max", TINY)).log()
        return (x < SERIES_BOUND).choose(x * x / 6, formula)

    q = _conjugate(exponent)
    return pairs.sum(lambda a, b: log_factor(a * q) * (2 / q - 1) + log_factor(a * (q - 1) + b))


def _log_mgf_gaussian(pairs: Pairs, width: float, **exponent: float) -> Tensor:
    norms = pairs.queries.along("ReduceSumSquare", 1) + np.square(pairs.support).sum(axis=1)
    return (norms / 2 + pairs.dot() * (_conjugate(exponent) - 1)) / width**2


def _twinpeak(pairs: Pairs, width: float, features: float, **exponent: float) -> Tensor:
    """Each factor is a Gaussian times confluent hypergeometric functions, which ONNX lacks. They
    vary slowly, so a cubic spline stands in for them."""
    q = _conjugate(exponent)
    a, rate, decay = q - 0.5, 1.5 * q, 1.5 * (1 - 1 / q)
    knots = np.arange(0, np.sqrt(UNDERFLOW / decay), SPLINE_STEP)
    u = 1.5 * knots**2 / q
    even = (1 + knots**2 * rate / a) * hyp1f1(0.5 - a, 0.5, -u)
    odd = (2 - 8 * rate / 3) * u * hyp1f1(0.5 - a, 1.5, -u)
    spline = CubicSpline(knots, even + odd, bc_type=((1, 0.0), "not-a-knot"))

    def factor(first: Tensor, second: Tensor) -> Tensor:
        z = (abs(first - second) / width).apply("Min", knots[-2])
        piece = (z / SPLINE_STEP).apply("Cast", to=TensorProto.INT64)
        offset = z - piece.double() * SPLINE_STEP
        terms = [z.graph.apply("Gather", row, piece) for row in spline.c]
        cubic = functools.reduce(lambda value, term: value * offset + term, terms)
        return cubic * (z * z * -decay).exp()

    log_norm = (gammaln(q + 0.5) - (q + 0.5) * np.log(rate)) / q
    return pairs.product(factor) * np.exp(2 * features * log_norm)


# The kernels that can underflow, which a density rule must still rank.
LOGARITHMS: dict[str, Callable[..., Tensor]] = {
    "rbf": _log_rbf,
    "laplacian": lambda pairs, sigma: pairs.distance(CUSP) / -sigma,
    "matern": _log_matern,
    "manhattan": lambda pairs, sigma: pairs.sum(lambda a, b: abs(a - b)) / -sigma,
    "chi2": _log_chi2,
    "mgf": _log_mgf,
    "mgf-gaussian": _log_mgf_gaussian,
}

VALUES: dict[str, Callable[..., Tensor]] = {
    "linear": Pairs.dot,
    "poly": lambda pairs, degree, gamma, coef0: (pairs.dot() * gamma + coef0).apply("Pow", degree),
    "sigmoid": lambda pairs, gamma, coef0: (pairs.dot() * gamma + coef0).apply("Tanh"),
    "intersection": lambda pairs: pairs.counts().sum(lambda a, b: a.apply("Min", b)),
    "sinc": lambda pairs, width: pairs.product(lambda a, b: _sinc((a - b) / width)),
    "radial-sinc": lambda pairs, width: _sinc(pairs.distance(width) / width),
    "twinpeak": _twinpeak,
    # A support vector is its serial number, counted from one.
    "precomputed": lambda pairs: pairs.queries.take(pairs.support[:, 0] - 1),
}


def _terms(formula: Formula, pairs: Pairs) -> tuple[float, list[tuple[Formula, Pairs]]]:
    """A kernel that is made from others, as a factor and the parts that it adds or multiplies."""
    parts = formula["parts"]
    if formula["form"] == "symmetrised":
        mirrored = replace(pairs, is_mirrored=not pairs.is_mirrored)
        return 0.5, [(parts[0], pairs), (parts[0], mirrored)]
    if formula["form"] == "mapped":
        return 1.0, [(parts[0], pairs.mapped(formula["outputs"]))]
    return formula["factor"], [(part, pairs) for part in parts]


def values(formula: Formula, pairs: Pairs) -> Tensor:
    if formula["form"] != "named":
        factor, terms = _terms(formula, pairs)
        join = operator.mul if formula["form"] == "product" else operator.add
        return functools.reduce(join, (values(*term) for term in terms)) * factor
    if formula["name"] in LOGARITHMS:
        return logarithms(formula, pairs).exp()
    return VALUES[formula["name"]](pairs, **formula["parameters"])


def _has_logarithm(formula: Formula) -> bool:
    """A negative part has none, though the whole may."""
    if formula["form"] == "named":
        return formula["name"] in LOGARITHMS
    return all(map(_has_logarithm, formula["parts"]))


def logarithms(formula: Formula, pairs: Pairs) -> Tensor:
    if not _has_logarithm(formula):
        plain = values(formula, pairs)
        return (plain > 0).choose(plain.log(), LOG_OF_ZERO)
    if formula["form"] == "named":
        return LOGARITHMS[formula["name"]](pairs, **formula["parameters"])
    factor, terms = _terms(formula, pairs)
    join = operator.add if formula["form"] == "product" else _log_of_sum
    return functools.reduce(join, (logarithms(*term) for term in terms)) + np.log(factor)


def _log_of_sum(a: Tensor, b: Tensor) -> Tensor:
    return a.apply("Max", b) + (1 + (-abs(a - b)).exp()).log()
