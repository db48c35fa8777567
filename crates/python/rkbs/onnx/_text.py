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
# Only the first two planes of Unicode have capitals.
CASED_CHARACTERS = 0x20000
# A larger exponent would overflow the runtime's cast.
EXPONENT = r"([eE][+-]?0*[12]?\d?\d)?"
NUMERAL = rf"[+\x{{2212}}-]?(\d+[.,]?\d*|[.,]\d+){EXPONENT}"
PLAIN_NUMERAL = rf"[+-]?(\d+\.?\d*|\.\d+){EXPONENT}"
# No text matches this.
NOTHING = r"[^\s\S]"
FLAGS = ("false", "true")


def any_of(names: Iterable[str]) -> str:
    """A pattern for the cells that the library would read as one of these names."""
    letters = (map(_decomposed, _letters(name.strip(_spaces()))) for name in names)
    return "|".join("".join(map(_spellings, each)) for each in letters)


def in_any_case(key: str) -> str:
    """A pattern for the cells that have this level key. The runtime's own blindness to case
    follows other rules, so the library judges each letter in its place."""
    letters = _letters(key)
    patterns = []
    for at, letter in enumerate(letters):
        before, after = "".join(letters[:at]), "".join(letters[at + 1 :])
        parts = _decomposed(letter)
        base, accents = parts[0], parts[1:]
        forms = [each + accents for each in (base, *_capitals().get(base, ()))]
        alike = [each for each in forms if _core.level_key(before + each + after) == key]
        patterns.append("|".join(map(_spellings, alike)) or NOTHING)
    return "".join(f"(?:{pattern})" for pattern in patterns)


def numbers(cells: Tensor) -> Tensor:
    """The number that each cell spells, or NaN."""
    numerals = matches(cells, NUMERAL).choose(cells, _string("nan"))
    found = _replaced(_replaced(numerals, ",", "."), "\N{MINUS SIGN}", "-").double()
    for flag in FLAGS:
        found = matches(cells, f"(?i:{flag})").choose(np.float64(_core.as_number(flag)), found)
    return found


def without_numbers(cells: Tensor, missing: list[float]) -> Tensor:
    """The cells, with those that spell one of these numbers left empty."""
    if not missing:
        return cells
    values = matches(cells, PLAIN_NUMERAL).choose(cells, _string("nan")).double()
    return values.is_among(missing).choose(_string(""), cells)


def _replaced(cells: Tensor, old: str, new: str) -> Tensor:
    """For a character that a cell has once at most."""
    pieces = cells.apply("StringConcat", _string(old)).split(old)
    before, after = pieces.take(0, axis=2), pieces.take(1, axis=2)
    joined = before.apply("StringConcat", _string(new)).apply("StringConcat", after)
    return matches(cells, f".*{_escaped(old)}.*").choose(joined, cells)


def matches(cells: Tensor, pattern: str) -> Tensor:
    spaces = f"[{_escaped(_spaces())}]*"
    return cells.apply("RegexFullMatch", pattern=f"{spaces}(?:{pattern}){spaces}")


def _letters(name: str) -> list[str]:
    """Each character with the accents that follow it."""
    letters: list[str] = []
    for character in name:
        if letters and unicodedata.combining(character):
            letters[-1] += character
        else:
            letters.append(character)
    if any(len(letter) > 1 + MOST_ACCENTS for letter in letters):
        raise ValueError(f"ONNX cannot match {name!r}, which has too many accents on one letter")
    return letters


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


@functools.cache
def _capitals() -> dict[str, list[str]]:
    """The capitals without accents, by their small letter."""
    capitals = defaultdict(list, {"\N{GREEK SMALL LETTER FINAL SIGMA}": ["Σ"]})
    for character in map(chr, range(CASED_CHARACTERS)):
        if unicodedata.category(character) != "Cs" and _decomposed(character) == character:
            small = _core.level_key(character)
            if small != character:
                capitals[small].append(character)
    return capitals


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text).replace("\N{NO-BREAK SPACE}", " ")


_spaces = functools.cache(_core.outer_spaces)


def _escaped(text: str) -> str:
    return "".join(each if each.isalnum() else rf"\x{{{ord(each):x}}}" for each in text)


def _string(text: str) -> np.ndarray:
    return np.array([text], dtype=object)
