"""The functions of a table model. The crate ``rkbs-recipe`` states the formula of their kernel."""

import base64
import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _core
from .._arrays import Floats
from ._graph import Tensor, check_matrix, side_by_side
from ._kernels import Pairs

DIRECTIONS = 8
# The sharp part falls off so many times as fast as the rough one.
SHARPNESS = 4
# What a row has on one axis: its height, its smooth coordinate, and its step in each direction.
HEIGHT, COORDINATE, STEPS = 0, 1, range(2, 2 + DIRECTIONS)


@dataclass
class Axis:
    """A curve or a set of levels, with a row of `images` for each knot."""

    reading: dict[str, Any]
    knots: Floats
    is_curve: bool
    images: Floats

    @classmethod
    def of(cls, axis: dict[str, Any], weights: dict[str, Any]) -> "Axis":
        knots, softs = np.array(axis["knots"]), np.array(axis["softs"])
        images = np.zeros((len(knots), STEPS.stop))
        if len(softs):
            images[1:, HEIGHT] = np.cumsum(weights["rises"])
            images[:, COORDINATE] = np.sqrt(weights["smooth"]) * softs
            images[:, STEPS] = np.outer(softs, weights["directions"] or np.zeros(DIRECTIONS))
        else:
            images[:, HEIGHT] = weights["rises"]
        return cls(axis["field"]["reading"], knots, len(softs) > 0, images)

    def cells(self, x: Tensor) -> Tensor:
        """A number, or which indicator is set, with −1 for none. Dates never get this far."""
        if "number" in self.reading:
            return x.take([self.reading["number"]])
        places = np.arange(self.reading["levels"]["start"], self.reading["levels"]["end"])
        return x.take(places) @ (1.0 + np.arange(len(places)))[:, None] - 1

    def of_queries(self, cells: Tensor) -> Tensor:
        if not self.is_curve:
            return cells.apply("Equal", self.knots).double() @ self.images
        shares = ((cells - self.knots[:-1]) / np.diff(self.knots)).apply("Clip", 0, 1)
        return shares @ np.diff(self.images, axis=0) + self.images[0]

    def of_support(self, cells: Floats) -> Floats:
        if self.is_curve:
            return np.transpose([np.interp(cells, self.knots, it) for it in self.images.T])
        places = np.searchsorted(self.knots[:-1], cells)
        return np.where((self.knots[places] == cells)[:, None], self.images[places], 0)


def table_values(model: _core.Model, x: Tensor) -> tuple[Tensor, Floats]:
    """A column for each function, and what the class weights add to each one's score."""
    saved = json.loads(model.table_functions())
    kernel, outputs, (piece,) = saved["kernel"], saved["outputs"], saved["pieces"]
    words, offsets, favours = (
        np.transpose([output[key] for output in outputs]) for key in ("words", "offset", "favour")
    )
    coefficients = _numbers(piece["coefficients"]).reshape(len(outputs), -1).T
    values = x.take([0]) * 0 + (offsets + piece["offsets"])
    if len(coefficients) and kernel["axes"]:
        cells = _numbers(piece["cells"]).reshape(len(coefficients), -1)
        values = values + _kernel(kernel, x, cells) @ coefficients
    else:
        constant = sum(kernel["weights"][part] for part in ("rough", "sharp", "smooth"))
        values = values + constant * coefficients.sum(axis=0)
    if len(words):
        spans = [text["features"] for text in kernel["texts"]]
        places = np.concatenate([np.arange(span["start"], span["end"]) for span in spans])
        values = values + x.take(places) @ words
    return values, favours


def _numbers(saved: list[float] | dict[str, str]) -> Floats:
    """A list of the model file, which holds a long one as bytes."""
    if isinstance(saved, list):
        return np.array(saved, np.float64)
    ((kind, text),) = saved.items()
    return np.frombuffer(base64.b64decode(text), {"f32": "<f4", "f64": "<f8"}[kind]).astype(float)


def _kernel(kernel: dict[str, Any], x: Tensor, support: Floats) -> Tensor:
    check_matrix(*support.shape)
    weights = kernel["weights"]
    axes = [Axis.of(*both) for both in zip(kernel["axes"], weights["axes"], strict=True)]
    cells = [axis.cells(x) for axis in axes]
    ours = [axis.of_queries(it) for axis, it in zip(axes, cells, strict=True)]
    theirs = np.array([axis.of_support(it) for axis, it in zip(axes, support.T, strict=True)])

    # All of a curve counts as one level.
    has_levels = np.array([float(not axis.is_curve) for axis in axes])
    heights = Pairs(side_by_side([it.take([HEIGHT]) for it in ours]), theirs[:, :, HEIGHT].T)
    levels = Pairs(side_by_side(cells) * has_levels, support * has_levels)
    factors = np.array([[axis["rough"], axis["additive"]] for axis in weights["axes"]])
    overlaps, rough = _overlaps(heights, levels, factors), factors[:, :1]
    distance = heights.queries @ rough + (heights.support @ rough).T - 2 * overlaps.take(0, axis=0)

    curves = np.flatnonzero(1 - has_levels)
    steps = sum(ours[1:], ours[0]).take(STEPS)
    coordinates = Pairs(
        side_by_side([*(ours[at].take([COORDINATE]) for at in curves), steps]),
        np.hstack([theirs[curves, :, COORDINATE].T, theirs.sum(axis=0)[:, STEPS]]),
    )
    return (
        overlaps.take(1, axis=0)
        + weights["rough"] * (-distance).exp()
        + weights["sharp"] * (-SHARPNESS * distance).exp()
        + weights["smooth"] * (-coordinates.squared_distance(1)).exp()
    )


def _overlaps(heights: Pairs, levels: Pairs, factors: Floats) -> Tensor:
    """For each column of `factors`, a weighted sum over the axes of the lesser height, where the
    levels are the same. It takes one axis at a time, since all at once would take a matrix each."""

    def step(sums: Tensor, factor: Tensor, *of_axis: Tensor) -> Tensor:
        our_height, our_level, their_height, their_level = of_axis
        is_same = our_level.apply("Equal", their_level).double()
        return sums + factor * (our_height.apply("Min", their_height) * is_same)

    ours = [
        it.queries.apply("Transpose", perm=[1, 0]).along("Unsqueeze", 2) for it in (heights, levels)
    ]
    zeros = heights.queries.take([0]) * np.zeros((factors.shape[1], 1, len(heights.support)))
    theirs = heights.support.T, levels.support.T
    return zeros.graph.fold(zeros, 3, step, factors[:, :, None, None], *ours, *theirs)
