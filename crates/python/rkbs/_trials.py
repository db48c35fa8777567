"""Cross-validating the candidates of a grid in the library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from . import _core
from ._arrays import Floats, Matrix, stacked, take_rows
from ._settings import is_number

Grid: TypeAlias = Mapping[str, Sequence[Any]]
Candidate: TypeAlias = dict[str, Any]
Split: TypeAlias = tuple[Any, Any]

FAILED = [np.nan, 0, 0]


def last_step(estimator: Any) -> tuple[str, Any]:
    """The prefix of the learning step's parameters, and that step."""
    if isinstance(estimator, Pipeline):
        return f"{estimator.steps[-1][0]}__", estimator.steps[-1][1]
    return "", estimator


def configured(estimator: Any, candidate: Candidate) -> Any:
    """A copy with the parameters of one candidate. Numbers come last, as they may change a SPEC."""
    estimator = clone(estimator)
    for name in sorted(candidate, key=lambda name: (is_number(candidate[name]), name)):
        estimator.set_params(**{name: clone(candidate[name], safe=False)})
    return estimator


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
class Trials:
    """An estimator with the data and splits of its search, and the trouble that they have met.

    The figures of a grid are an array with an axis for each name, then one for the splits, and last
    the score, which is NaN if the fit failed, and the seconds to fit and to predict.
    """

    estimator: Any
    X: Matrix
    y: Any
    weights: Floats | None
    splits: list[Split]
    metric: str
    groups: Any
    failures: list[Exception] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    notes_by_search: list[list[tuple[bool, str]]] = field(default_factory=list)

    def run(self, grid: Grid | None) -> tuple[Grid, Floats]:
        """A grid and its figures. For None, the library picks one on the first splits."""
        # A pipeline's other steps must be fitted to each split before the library can see it.
        groups = [[split] for split in self.splits] if self._has_head() else [self.splits]
        figures = []
        if grid is None:
            grid, first = self._in_library(self.estimator, None, groups.pop(0))
            figures.append(first)
        figures += [self._figures({}, grid, splits) for splits in groups]
        return grid, np.concatenate(figures, axis=-2)

    def _has_head(self) -> bool:
        return isinstance(self.estimator, Pipeline) and len(self.estimator) > 1

    def _figures(self, fixed: Candidate, grid: Grid, splits: list[Split]) -> Floats:
        """The library varies the learner's numbers. Any other name is taken value by value, as is
        each in turn of a grid that the library refuses."""
        prefix = last_step(self.estimator)[0]
        ours = [name for name in grid if name.rpartition("__")[0] == prefix.removesuffix("__")]
        others = [name for name in grid if name not in ours or not all(map(is_number, grid[name]))]
        if not others:
            try:
                return self._in_library(configured(self.estimator, fixed), grid, splits)[1]
            except Exception as error:
                if not grid:
                    self.failures.append(error)
                    return np.tile(FAILED, (len(splits), 1))
        name = (others or ours)[-1]
        rest = {other: values for other, values in grid.items() if other != name}
        layers = [self._figures(fixed | {name: value}, rest, splits) for value in grid[name]]
        return np.stack(layers, axis=list(grid).index(name))

    def _in_library(
        self, estimator: Any, grid: Grid | None, splits: list[Split]
    ) -> tuple[Grid, Floats]:
        prefix, step = last_step(estimator)
        data = self.X, self.y, self.weights
        if self._has_head():
            data, splits = self._through_head(estimator, *splits[0])
        learner = clone(step)
        rows = learner._rows(*data)
        axes = [(name.removeprefix(prefix), list(values)) for name, values in (grid or {}).items()]
        axes, scale, outcomes, notes = _core.search(
            learner._settings(rows),
            rows,
            None if grid is None else axes,
            [(a.astype(np.uintp), b.astype(np.uintp)) for a, b in splits],
            self.metric,
        )
        self.notes_by_search.append(notes)
        for _, failure, doubts in outcomes:
            self.failures += [ValueError(failure)] if failure else []
            self.unfinished += [message for is_unfinished, message in doubts if is_unfinished]
        searched: dict[str, Sequence[Any]] = {prefix + name: values for name, values in axes}
        searched |= {f"{prefix}scale": [scale]} if scale else {}
        shape = *map(len, searched.values()), len(splits), len(FAILED)
        return searched, np.reshape([figures for figures, _, _ in outcomes], shape)

    def _through_head(self, pipeline: Any, training: Any, held_out: Any) -> tuple[Any, list[Split]]:
        """The rows, targets and weights of one split as the learner gets them, and that split."""
        known, unknown = take_rows(self.X, training), take_rows(self.X, held_out)
        if get_tags(pipeline).input_tags.pairwise:
            known, unknown = (np.asarray(part)[:, training] for part in (known, unknown))
        name, step = pipeline.steps[-1]
        recorder = _Recorder()
        head = clone(pipeline).set_params(**{name: recorder})
        unknown = head.fit(known, self.y[training]).predict(unknown)
        join = _bordered if get_tags(step).input_tags.pairwise else stacked
        y = np.concatenate([np.ravel(recorder.y_), self.y[held_out]])
        weights = None if self.weights is None else self.weights[np.r_[training, held_out]]
        first, second = np.split(np.arange(len(y)), [len(recorder.y_)])
        return (join([recorder.X_, unknown]), y, weights), [(first, second)]


def _bordered(parts: Sequence[Matrix]) -> Matrix:
    """The square kernel matrix of all rows. No fit reads the values among held-out ones."""
    training, held_out = map(np.asarray, parts)
    return np.block([[training, held_out.T], [held_out, np.zeros((len(held_out),) * 2)]])
