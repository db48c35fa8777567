"""Cross-validating the candidates of a grid, with as much as possible left to the library."""

import itertools
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags

from . import _core
from ._arrays import Floats, Matrix
from ._candidates import Candidate, Grid, configured, last_step, number_name
from ._kernel import take_rows

Axes: TypeAlias = list[tuple[str, list[float]]]
Split: TypeAlias = tuple[Any, Any]


class _Recorder(BaseEstimator):
    """Ends a pipeline in place of its learner, to see what the other steps hand on.

    The pipeline itself knows which steps run when: a sampler acts on training rows only.
    """

    def fit(self, X: Matrix, y: Any) -> Self:
        self.X_, self.y_ = X, y
        return self

    def predict(self, X: Matrix) -> Matrix:
        return X


@dataclass
class _Problem:
    """The rows as the learner gets them, and their splits."""

    X: Matrix
    y: Any
    weights: Floats | None
    splits: list[Split]


@dataclass
class Trials:
    """The data and splits of one search, and the trouble that it has met.

    Its figures have a row for each split: the score, which is NaN if the fit failed, and the
    seconds to fit and to predict.
    """

    X: Matrix
    y: Any
    weights: Floats | None
    splits: list[Split]
    metric: str
    failures: list[Exception] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)

    def run(self, estimator: Any, grid: Grid) -> Iterator[tuple[Candidate, Floats]]:
        """Each candidate in scikit-learn's order, with its figures."""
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
                names = [name for name in keys if last_step(base)[1]._takes_searched(keys[name])]
                axes = [(keys[name], list(dict.fromkeys(map(float, grid[name])))) for name in names]
                tables[others] = names, self._table(base, axes)
            names, table = tables[others]
            yield candidate, table[tuple(float(candidate[name]) for name in names)]

    def run_default(self, estimator: Any) -> Iterator[tuple[Candidate, Floats]]:
        """The same for the grid that the library picks on the first split."""
        prefix, step = last_step(estimator)
        first, *others = self._groups_of_splits(estimator)
        axes, figures = self._search(step, self._problem(estimator, first), None)
        rest = [self._figures(estimator, splits, axes) for splits in others]
        names = [prefix + name for name, _ in axes]
        for values, row in zip(_combinations(axes), np.hstack([figures, *rest]), strict=True):
            yield dict(zip(names, values, strict=True)), row

    def _table(self, estimator: Any, axes: Axes) -> dict[Any, Floats]:
        """The figures of each combination of values."""
        groups = self._groups_of_splits(estimator)
        figures = np.hstack([self._figures(estimator, splits, axes) for splits in groups])
        return dict(zip(_combinations(axes), figures, strict=True))

    def _groups_of_splits(self, estimator: Any) -> list[list[Split]]:
        """All splits at once, or one by one where a pipeline must first be fitted to each."""
        return [[split] for split in self.splits] if _has_head(estimator) else [self.splits]

    def _figures(self, estimator: Any, splits: list[Split], axes: Axes) -> Floats:
        try:
            problem = self._problem(estimator, splits)
        except Exception as error:
            self.failures.append(error)
            return np.full((len(_combinations(axes)), len(splits), 3), [np.nan, 0, 0])
        return self._search_around_refusals(last_step(estimator)[1], problem, axes)

    def _search_around_refusals(self, step: Any, problem: _Problem, axes: Axes) -> Floats:
        """One value out of range makes the library refuse a grid, which is then cut up."""
        try:
            return self._search(step, problem, axes)[1]
        except Exception as error:
            place = next((at for at, (_, values) in enumerate(axes) if values[1:]), None)
            if place is None:
                self.failures.append(error)
                return np.full((1, len(problem.splits), 3), [np.nan, 0, 0])
        name, values = axes[place]
        halves = values[: len(values) // 2], values[len(values) // 2 :]
        grids = [[*axes[:place], (name, half), *axes[place + 1 :]] for half in halves]
        return np.vstack([self._search_around_refusals(step, problem, grid) for grid in grids])

    def _search(self, step: Any, problem: _Problem, axes: Axes | None) -> tuple[Axes, Floats]:
        probe = clone(step)
        rows = probe._rows(problem.X, problem.y, problem.weights)
        settings = probe._settings(rows, for_folds=True)
        splits = [(a.astype(np.uintp), b.astype(np.uintp)) for a, b in problem.splits]
        axes, outcomes = _core.search(settings, rows, axes, splits, self.metric)
        for _, failure, doubts in outcomes:
            self.failures += [ValueError(failure)] if failure else []
            self.unfinished += [message for is_unfinished, message in doubts if is_unfinished]
        return axes, np.array([figures for figures, _, _ in outcomes])

    def _problem(self, estimator: Any, splits: list[Split]) -> _Problem:
        if not _has_head(estimator):
            return _Problem(self.X, self.y, self.weights, splits)
        [(training, held_out)] = splits
        known, unknown = take_rows(self.X, training), take_rows(self.X, held_out)
        if get_tags(estimator).input_tags.pairwise:
            known, unknown = (_safe_indexing(part, training, axis=1) for part in (known, unknown))
        name, step = estimator.steps[-1]
        recorder = _Recorder()
        head = clone(estimator).set_params(**{name: recorder})
        unknown = head.fit(known, self.y[training]).predict(unknown)
        join = _bordered if get_tags(step).input_tags.pairwise else _stacked
        y = np.concatenate([np.ravel(recorder.y_), self.y[held_out]])
        weights = None if self.weights is None else self.weights[np.r_[training, held_out]]
        split = np.split(np.arange(len(y)), [len(recorder.y_)])
        return _Problem(join(recorder.X_, unknown), y, weights, [(split[0], split[1])])


def _has_head(estimator: Any) -> bool:
    return isinstance(estimator, Pipeline) and len(estimator) > 1


def _stacked(training: Matrix, held_out: Matrix) -> Matrix:
    if sparse.issparse(training):
        return sparse.vstack([training, held_out])
    if hasattr(training, "iloc"):
        return sys.modules["pandas"].concat([training, held_out])
    return np.concatenate([training, held_out])


def _bordered(training: Matrix, held_out: Matrix) -> Matrix:
    """The square kernel matrix of all rows. No fit reads the values among held-out ones."""
    training, held_out = np.asarray(training), np.asarray(held_out)
    return np.block([[training, held_out.T], [held_out, np.zeros((len(held_out),) * 2)]])


def _combinations(axes: Axes) -> list[tuple[float, ...]]:
    return list(itertools.product(*(values for _, values in axes)))
