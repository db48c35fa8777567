"""Cross-validating the candidates of a grid, with as much as possible left to the library."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline

from . import _core
from ._arrays import Floats, Matrix
from ._estimator import Estimator
from ._kernel import DEFAULTS, take_rows

Grid: TypeAlias = Mapping[str, Sequence[Any]]
Axes: TypeAlias = list[tuple[str, list[float]]]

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
    is_ours = name.startswith(prefix) and "__" not in key and name not in (prefix[:-2], "steps")
    is_number = (
        isinstance(value, Real) and not isinstance(value, bool) and np.isfinite(float(value))
    )
    return (
        key if is_ours and is_number and (key in NUMBERS or key not in step.get_params()) else None
    )


def configured(estimator: Any, parameters: Mapping[str, Any]) -> Any:
    """A copy of the estimator with the parameters of one candidate."""
    keys = {name: number_name(estimator, name, value) for name, value in parameters.items()}
    plain = {name: clone(parameters[name], safe=False) for name in keys if keys[name] is None}
    estimator = clone(estimator).set_params(**plain)
    for name, key in keys.items():
        if key is not None:
            last_step(estimator)[1]._set_searched(key, parameters[name])
    return estimator


@dataclass
class Trials:
    """The data and splits of one search, and the trouble that it has met."""

    X: Matrix
    y: Any
    weights: Floats | None
    splits: list[tuple[Any, Any]]
    metric: str
    failures: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)

    def run(self, estimator: Any, grid: Grid | None) -> Iterator[tuple[dict[str, Any], Floats]]:
        """Each candidate in scikit-learn's order, with a row for each split: the score, and the
        seconds to fit and to predict."""
        if grid is None:
            axes, table = self._table(estimator, None)
            names = [last_step(estimator)[0] + name for name, _ in axes]
            for values, figures in table.items():
                yield dict(zip(names, values, strict=True)), figures
            return
        keys = {
            name: key
            for name, values in grid.items()
            if all(number_name(estimator, name, value) for value in values)
            and (key := number_name(estimator, name, values[0]))
        }
        # Other values need not be hashable, so each goes by its position.
        tables: dict[tuple[int, ...], tuple[list[str], Any]] = {}
        for positions in ParameterGrid({name: range(len(grid[name])) for name in grid}):
            candidate = {name: grid[name][position] for name, position in positions.items()}
            others = tuple(positions[name] for name in grid if name not in keys)
            if others not in tables:
                base = configured(estimator, {n: candidate[n] for n in grid if n not in keys})
                names = [name for name in keys if learner(base)._takes_searched(keys[name])]
                axes = [(keys[name], list(dict.fromkeys(map(float, grid[name])))) for name in names]
                tables[others] = names, self._table(base, axes)[1]
            names, table = tables[others]
            yield candidate, table[tuple(float(candidate[name]) for name in names)]

    def _table(self, estimator: Any, axes: Axes | None) -> tuple[Axes, dict[Any, Floats]]:
        """The grid that was searched, and the figures of each combination of its values."""
        step, columns = learner(estimator), []
        for X, y, weights, splits in self._problems(estimator):
            probe = clone(step)
            rows = probe._rows(X, y, weights)
            settings = probe._settings(rows, for_folds=True)
            splits = [(a.astype(np.uintp), b.astype(np.uintp)) for a, b in splits]
            try:
                axes, outcomes = _core.search(settings, rows, axes, splits, self.metric)
            except ValueError as error:
                if axes is None:
                    raise
                failed = [[np.nan] * 3] * len(splits)
                outcomes = [(failed, str(error), []) for _ in _combinations(axes)]
            columns.append([figures for figures, _, _ in outcomes])
            for _, failure, doubts in outcomes:
                self.failures += [failure] if failure else []
                self.unfinished += [message for is_unfinished, message in doubts if is_unfinished]
        axes = axes or []
        return axes, dict(zip(_combinations(axes), np.concatenate(columns, axis=1), strict=True))

    def _problems(self, estimator: Any) -> Iterator[tuple[Matrix, Any, Floats | None, list[Any]]]:
        """All splits at once, or one by one where a pipeline must first be fitted to each."""
        if not isinstance(estimator, Pipeline) or len(estimator) == 1:
            yield self.X, self.y, self.weights, self.splits
            return
        for training, held_out in self.splits:
            head = clone(estimator[:-1])
            parts = [
                head.fit_transform(take_rows(self.X, training), self.y[training]),
                head.transform(take_rows(self.X, held_out)),
            ]
            X = sparse.vstack(parts) if sparse.issparse(parts[0]) else np.concatenate(parts)
            rows = np.concatenate([training, held_out])
            weights = None if self.weights is None else self.weights[rows]
            yield X, self.y[rows], weights, [np.split(np.arange(len(rows)), [len(training)])]


def _combinations(axes: Axes) -> Iterator[tuple[float, ...]]:
    return itertools.product(*(values for _, values in axes))


def learner(estimator: Any) -> Estimator:
    step = last_step(estimator)[1]
    if not isinstance(step, Estimator) or not step.__sklearn_tags__().target_tags.required:
        raise TypeError(
            "GridSearch takes a classifier or regressor of rkbs, or a Pipeline that ends in one, "
            f"but got {step!r}; use scikit-learn's GridSearchCV"
        )
    return step
