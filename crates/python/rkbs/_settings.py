"""What the compiled module is told about a fit. It checks the ranges of the values."""

import reprlib
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from . import _core
from ._arrays import Floats, to_points

RandomState: TypeAlias = int | np.random.RandomState | None

LONGEST_MENTION = 100

UNKNOWN = "unknown"
"""The value of a parameter that a model file does not tell."""


@dataclass
class Settings:
    """The library's plan. It fills in what is None, and ignores what its method has no use for."""

    method: str
    spec: str
    is_space: bool = False
    loss: str | None = None
    c: float | None = None
    nu: float | None = None
    epsilon: float | None = None
    tolerance: float | None = None
    cache_mb: float | None = None
    max_iterations: int | None = None
    probability: bool = False
    seed: int = 0
    balanced: bool = False
    class_weights: list[float] = field(default_factory=list)
    positive: int | None = None
    threshold: str | None = None
    one_vs_rest: bool = False
    offset_feature: float | None = None
    cell_rows: int | None = None
    scaling: str | None = None


@dataclass
class Rows:
    """Training data. A classifier's targets are positions among its labels."""

    points: _core.Points
    targets: Floats
    label_names: list[str]
    weights: Floats
    # A space of the user's own, in place of the SPEC. It may hold these rows' kernel matrices.
    own_space: _core.Space | None = None
    # Whether they have been through a scaler of scikit-learn that was given as `scale`.
    are_scaled: bool = False
    groups: list[int] | None = None
    times: list[float] | None = None


def label_names(classes: NDArray[Any]) -> list[str]:
    return [repr(label) for label in classes.tolist()]


class ParameterError(ValueError, TypeError):
    """A value of the wrong kind. scikit-learn's error for that is both of these too."""


def brief(value: Any) -> str:
    """A value as a message mentions it, however long it is."""
    shortener = reprlib.Repr()
    shortener.maxstring = shortener.maxother = LONGEST_MENTION
    return shortener.repr(value)


def require(holds: bool, name: str, value: Any, kind: str) -> None:
    if not holds:
        raise ParameterError(f"{name} must be {kind}, but is {brief(value)}")


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def number(name: str, value: Any) -> float:
    require(isinstance(value, Real), name, value, "a number")
    return float(value)


def whole(name: str, value: Any, least: int = 0, most: int = 2**63 - 1) -> int:
    holds = isinstance(value, Integral) and least <= int(value) <= most
    require(holds, name, value, f"a whole number from {least} to {most}")
    return int(value)


def flag(name: str, value: Any) -> bool:
    require(isinstance(value, bool | np.bool_), name, value, "True or False")
    return bool(value)


def text(name: str, value: Any) -> str:
    require(isinstance(value, str), name, value, "a SPEC such as 'rbf:sigma=1'")
    return str(value)


def seed_of(random_state: RandomState) -> int:
    """An integer is the seed itself, so that it means what it does in Rust and the program."""
    if isinstance(random_state, Integral):
        return whole("random_state", random_state, most=2**64 - 1)
    return int(check_random_state(random_state).randint(2**31 - 1))


_core.read_fields(Settings("", ""), Rows(to_points(np.zeros((1, 1))), np.zeros(1), [], np.ones(1)))
