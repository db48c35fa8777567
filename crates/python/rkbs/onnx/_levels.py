"""The indicators of a category. The library says which level each name or number sets."""

import warnings
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from .. import _core
from .._arrays import from_parts
from . import _text
from ._graph import Tensor, side_by_side


@dataclass
class Category:
    model: _core.Model
    column: int
    name: Any
    levels: list[str]
    pooled: bool

    def indicators(self, cells: Tensor, is_text: bool) -> Tensor:
        known = self._of_text(cells) if is_text else self._of_numbers(cells.double())
        return side_by_side([known, 1 - known.along("ReduceSum", 1)]) if self.pooled else known

    def _of_text(self, cells: Tensor) -> Tensor:
        if cells.graph.opset < _text.TEXT_OPSET:
            raise ValueError(
                f"the column {self.name!r} is text, which needs a target_opset of at least "
                f"{_text.TEXT_OPSET}, not {cells.graph.opset}"
            )
        names = list(dict.fromkeys([*_core.gap_words(), *self.levels]))
        spellings = defaultdict(list)
        for name, level in zip(names, self._found(names), strict=True):
            spellings[level].append(name)
        never = cells.apply("RegexFullMatch", pattern=_text.NOTHING)
        matches = [
            _text.is_any(cells, spellings[level]) if level in spellings else never
            for level in range(len(self.levels))
        ]
        known = side_by_side(matches or [never.take([])]).double()
        is_unknown = known.along("ReduceSum", 1) < 1
        if numbers := self._numbers():
            # One file has 2 where another has 2.0. This spelling is found by its value alone.
            found = self._found([f"{number:+.20e}" for number in numbers])
            by_value = self._equal(_text.numbers(cells), numbers, found)
            known = known + by_value * is_unknown.double()
        # onnxruntime spells out Python's None, which predict takes for a gap.
        gap, none = self._found(["", "None"])
        if gap == none or none is not None:
            return known
        return known.unless(
            cells.apply("RegexFullMatch", pattern="None"),
            f"the column {self.name!r} has None, which may be a word; give a gap as empty text",
        )

    def _of_numbers(self, cells: Tensor) -> Tensor:
        if any(level and _core.as_number(level) is None for level in self.levels):
            raise ValueError(
                f"the column {self.name!r} held words in training, so its input must be a "
                "StringTensorType"
            )
        numbers = self._numbers()
        *found, gap = self._places(np.array([*numbers, np.nan]))
        is_gap = cells.apply("IsNaN").double() * [
            float(at == gap) for at in range(len(self.levels))
        ]
        return self._equal(cells, numbers, found) + is_gap

    def _numbers(self) -> list[float]:
        return [number for number in map(_core.as_number, self.levels) if number is not None]

    def _equal(self, cells: Tensor, numbers: list[float], found: list[int | None]) -> Tensor:
        """The indicators of cells that equal the numbers, each of which sets the level found."""
        by_level = dict(zip(found, numbers, strict=True))
        values = np.array([by_level.get(level, np.nan) for level in range(len(self.levels))])
        return cells.apply("Equal", values).double()

    def _found(self, names: list[str]) -> list[int | None]:
        return self._places(names)

    def _places(self, cells: Any) -> list[int | None]:
        """The level of each cell, if it has one of its own."""
        # One more number keeps a column of gaps from being left out.
        with warnings.catch_warnings(action="ignore"):
            points = _core.table([("", True, [*cells, 0.0])], None)
        rows = sparse.lil_array(from_parts(*self.model.encoded(self.column, points))).rows[:-1]
        return [row[0] if row and row[0] < len(self.levels) else None for row in rows]
