"""The candidates of a grid, whose names may be keys of a SPEC as well as parameters."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ._estimator import Estimator
from ._kernel import DEFAULTS

Grid: TypeAlias = Mapping[str, Sequence[Any]]
Candidate: TypeAlias = dict[str, Any]

# The library varies these parameters itself, as it does the keys of a SPEC.
NUMBERS = ("C", "nu", "epsilon", *DEFAULTS)


def last_step(estimator: Any) -> tuple[str, Any]:
    """The prefix of the learning step's parameters, and that step."""
    if isinstance(estimator, Pipeline):
        return f"{estimator.steps[-1][0]}__", estimator.steps[-1][1]
    return "", estimator


def number_name(estimator: Any, name: str, value: Any) -> str | None:
    """What the library calls a parameter, if it can search this value of it."""
    prefix, step = last_step(estimator)
    key = name.removeprefix(prefix)
    is_ours = isinstance(step, Estimator) and name.startswith(prefix) and "__" not in key
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if is_ours and is_number and np.isfinite(float(value)):
        return key if key in NUMBERS or key not in step.get_params() else None
    return None


def _without_numbers(estimator: Any, candidate: Candidate) -> tuple[Any, dict[str, Any]]:
    """A copy with all but the library's numbers applied, and those numbers by its names."""
    candidate = clone(candidate, safe=False)
    last_name = last_step(estimator)[0].removesuffix("__")
    swaps = {name: candidate.pop(name) for name in ("steps", last_name) if name in candidate}
    estimator = clone(estimator).set_params(**swaps)
    keys = {name: number_name(estimator, name, value) for name, value in candidate.items()}
    numbers = {key: candidate.pop(name) for name, key in keys.items() if key}
    return estimator.set_params(**candidate), numbers


def configured(estimator: Any, candidate: Candidate) -> Any:
    """A copy of the estimator with the parameters of one candidate."""
    estimator, numbers = _without_numbers(estimator, candidate)
    for key, value in numbers.items():
        last_step(estimator)[1]._set_searched(key, value)
    return estimator


def for_set_params(estimator: Any, candidate: Candidate) -> Candidate:
    """The same candidate, with any keys of a SPEC written into that SPEC."""
    estimator, numbers = _without_numbers(estimator, candidate)
    if not numbers:
        return candidate
    prefix, step = last_step(estimator)
    before = step.get_params()
    for key, value in numbers.items():
        step._set_searched(key, value)
    spec_keys = {prefix + key for key in numbers if key not in before}
    changed = {key: value for key, value in step.get_params().items() if value is not before[key]}
    kept = {name: value for name, value in candidate.items() if name not in spec_keys}
    return kept | {prefix + key: value for key, value in changed.items()}
