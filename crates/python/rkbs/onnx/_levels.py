"""The indicators of a category. The library says which level each name or number sets."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from .. import _core
from .._arrays import from_parts
from . import _text
from ._graph import Tensor, side_by_side


def missing_numbers(model: _core.Model) -> list[float]:
    """The numbers, such as -999, that the model reads as missing in any spelling."""
    words = model.missing_words() or []
    return [float(word) for word in words if re.fullmatch(_text.PLAIN_NUMERAL, word, re.ASCII)]


def as_numbers(cells: Tensor, model: _core.Model) -> Tensor:
    """A column of numbers, with NaN for each missing value."""
    numbers, missing = cells.double(), missing_numbers(model)
    return numbers.is_among(missing).choose(np.nan, numbers) if missing else numbers


@dataclass
class Category:
    model: _core.Model
    column: int
    name: Any
    levels: list[str]
    pooled: bool
    any_case: bool = False

    def indicators(self, cells: Tensor, is_text: bool) -> Tensor:
        known = self._of_text(cells) if is_text else self._of_numbers(cells)
        return side_by_side([known, 1 - known.along("ReduceSum", 1)]) if self.pooled else known

    def _of_text(self, cells: Tensor) -> Tensor:
        if cells.graph.opset < _text.TEXT_OPSET:
            raise ValueError(
                f"the column {self.name!r} is text, which needs a target_opset of at least "
                f"{_text.TEXT_OPSET}, not {cells.graph.opset}"
            )
        cells = _text.without_numbers(cells, missing_numbers(self.model))
        missing_words = [*_core.missing_words(), *(self.model.missing_words() or [])]
        names = list(dict.fromkeys([*missing_words, *self.levels]))
        spellings = defaultdict(list)
        for name, level in zip(names, self._found(names), strict=True):
            spellings[level].append(name)
        known = self._matches(cells, {at: _text.any_of(it) for at, it in spellings.items()})
        # A missing value that sets no level must not go on to be found in another way.
        is_open = _text.matches(cells, _text.any_of(names)).apply("Not").double()
        if self.any_case:
            keys = list(map(_core.level_key, self.levels))
            counts = Counter(keys)
            patterns = {at: _text.in_any_case(it) for at, it in enumerate(keys) if counts[it] == 1}
            by_key = self._matches(cells, patterns) * is_open
            known, is_open = known + by_key, is_open - by_key.along("ReduceSum", 1)
        if numbers := self._numbers():
            # One file has 2 where another has 2.0. This spelling is found by its value alone.
            found = self._found([f"{number:+.20e}" for number in numbers])
            known = known + self._equal(_text.numbers(cells), numbers, found) * is_open
        # onnxruntime spells out Python's None, which predict takes for a missing value.
        missing, none = self._found(["", "None"])
        if missing == none or none is not None:
            return known
        return known.unless(
            cells.apply("RegexFullMatch", pattern="None"),
            f"the column {self.name!r} has None, which may be a word; "
            "give a missing value as empty text",
        )

    def _matches(self, cells: Tensor, patterns: Mapping[Any, str]) -> Tensor:
        """The indicators of the cells that match each level's pattern."""
        levels = range(len(self.levels))
        columns = [_text.matches(cells, patterns.get(at, _text.NOTHING)) for at in levels]
        return side_by_side(columns or [_text.matches(cells, _text.NOTHING).take([])]).double()

    def _of_numbers(self, cells: Tensor) -> Tensor:
        if any(level and _core.as_number(level) is None for level in self.levels):
            raise ValueError(
                f"the column {self.name!r} held words in training, so its input must be a "
                "StringTensorType"
            )
        cells, numbers = as_numbers(cells, self.model), self._numbers()
        *found, missing = self._found([*numbers, np.nan])
        is_missing = cells.apply("IsNaN").double() * [
            float(at == missing) for at in range(len(self.levels))
        ]
        return self._equal(cells, numbers, found) + is_missing

    def _numbers(self) -> list[float]:
        return [number for number in map(_core.as_number, self.levels) if number is not None]

    def _equal(self, cells: Tensor, numbers: list[float], found: list[int | None]) -> Tensor:
        """The indicators of cells that equal the numbers, each of which sets the level found."""
        by_level = dict(zip(found, numbers, strict=True))
        values = np.array([by_level.get(level, np.nan) for level in range(len(self.levels))])
        return cells.apply("Equal", values).double()

    def _found(self, cells: list[float] | list[str]) -> list[int | None]:
        """The level of each cell, if it has one of its own."""
        rows = sparse.lil_array(from_parts(*self.model.encoded(self.column, cells))).rows
        return [row[0] if row and row[0] < len(self.levels) else None for row in rows]
