"""Reading cells of text. ONNX cannot normalise them, so a pattern lists a name's spellings."""

import functools
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from .. import _core
from ._graph import Tensor

# The first with regular expressions.
TEXT_OPSET = 20
# The spellings of a letter multiply with its accents.
MOST_ACCENTS = 5
# A larger exponent would overflow the runtime's cast.
NUMERAL = r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?0*[12]?\d?\d)?"
# No text matches this.
NOTHING = r"[^\s\S]"
FLAGS = ("false", "true")


def is_any(cells: Tensor, names: Iterable[str]) -> Tensor:
    """Whether the library would read each cell as one of these names."""
    patterns = ("".join(map(_spellings, _letters(name.strip(_spaces())))) for name in names)
    return _matches(cells, "|".join(patterns))


def numbers(cells: Tensor) -> Tensor:
    """The number that each cell spells, or NaN."""
    numerals = _matches(cells, NUMERAL).choose(cells, _string("nan"))
    pieces = numerals.apply("StringConcat", _string(",")).split(",")
    whole, fraction = pieces.take(0, axis=2), pieces.take(1, axis=2)
    with_point = whole.apply("StringConcat", _string(".")).apply("StringConcat", fraction)
    found = _matches(numerals, ".*,.*").choose(with_point, numerals).double()
    for flag in FLAGS:
        found = _matches(cells, f"(?i:{flag})").choose(np.float64(_core.as_number(flag)), found)
    return found


def _matches(cells: Tensor, pattern: str) -> Tensor:
    spaces = f"[{_escaped(_spaces())}]*"
    return cells.apply("RegexFullMatch", pattern=f"{spaces}(?:{pattern}){spaces}")


def _letters(name: str) -> list[str]:
    """Each character with the accents that follow it, decomposed."""
    letters: list[str] = []
    for character in name:
        if letters and unicodedata.combining(character):
            letters[-1] += character
        else:
            letters.append(character)
    if any(len(letter) > 1 + MOST_ACCENTS for letter in letters):
        raise ValueError(f"ONNX cannot match {name!r}, which has too many accents on one letter")
    return [_decomposed(letter) for letter in letters]


@functools.cache
def _spellings(letter: str) -> str:
    """A pattern for every text that decomposes to this letter."""
    patterns = []
    for part in dict.fromkeys(letter):
        for first in (part, *_composites().get(part, ())):
            rest = letter
            for used in _decomposed(first):
                rest = rest.replace(used, "", 1)
            if _decomposed(first + rest) == letter:
                patterns.append(_escaped(first) + _spellings(rest))
    return f"(?:{'|'.join(patterns)})" if patterns[1:] else "".join(patterns)


@functools.cache
def _composites() -> dict[str, list[str]]:
    """The characters that stand for others, by the first of those."""
    composites = defaultdict(list)
    for character in map(chr, range(sys.maxunicode + 1)):
        is_plain = unicodedata.is_normalized("NFKD", character)
        if not is_plain and (parts := _decomposed(character)) != character:
            composites[parts[0]].append(character)
    return composites


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text).replace("\N{NO-BREAK SPACE}", " ")


_spaces = functools.cache(_core.outer_spaces)


def _escaped(text: str) -> str:
    return "".join(each if each.isalnum() else rf"\x{{{ord(each):x}}}" for each in text)


def _string(text: str) -> np.ndarray:
    return np.array([text], dtype=object)
