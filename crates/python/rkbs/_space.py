"""Estimators whose ``space`` is a SPEC or a space of the user's own."""

import functools
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._arrays import Floats, Matrix, from_parts, to_points
from ._estimator import Estimator
from ._kernel import count_rows, support_values, take_rows
from ._own_spaces import CustomSpace, SumSpace, feature_points
from ._settings import Rows, Settings, text

Space: TypeAlias = str | CustomSpace | SumSpace


class SpaceEstimator(Estimator):
    """With a `CustomSpace` the library's points are the features, and with a `SumSpace` the serial
    numbers of the rows. A model of the latter has a precomputed kernel: the weighted sum."""

    space: Space | None

    space_: Space
    nodes_: Matrix
    spectrum_: Floats
    parts_: list[str]
    shares_: Floats

    # A copy of the user's own space, as it was fitted.
    _own_space: CustomSpace | SumSpace | None = None
    _is_complex = False
    _support_inputs: Any = None

    def _takes_tables(self) -> bool:
        return (
            isinstance(self.space, str) and self.space.partition(":")[0].strip().lower() == "table"
        )

    def _training_points(self, X: Matrix) -> _core.Points:
        for name in ("_own_space", "_is_complex", "_support_inputs"):
            self.__dict__.pop(name, None)
        if not isinstance(self.space, CustomSpace | SumSpace):
            return super()._training_points(X)
        self._own_space = space = clone(self.space)
        self.shape_fit_ = getattr(X, "shape", (count_rows(X),))
        if isinstance(space, SumSpace):
            return to_points(np.arange(1.0, count_rows(X) + 1)[:, None])
        features = space._features(X)
        self._is_complex = np.iscomplexobj(features)
        return feature_points(features, self._is_complex)

    def _rows(self, X: Matrix, y: Any, sample_weight: ArrayLike | None) -> Rows:
        rows = super()._rows(X, y, sample_weight)
        space = self._own_space
        rows.own_space = space._compiled(X) if isinstance(space, SumSpace) else self._handed_back()
        return rows

    def _handed_back(self) -> _core.Space | None:
        space = self._own_space
        return space._compiled(self._is_complex) if isinstance(space, CustomSpace) else None

    def _space_settings(self, method: str, rows: Rows, **others: Any) -> Settings:
        # The library asks a space of the user's own to stand in for a built-in one.
        spec = "linear" if rows.own_space else text("space", self.space)
        return Settings(f"banach-{method}", spec, own_space=rows.own_space, **others)

    def _finish(self, X: Matrix) -> None:
        super()._finish(X)
        if isinstance(self._own_space, SumSpace):
            self._support_inputs = take_rows(X, self._model.support().astype(np.intp))

    def _query_points(self, X: Matrix) -> _core.Points:
        check_is_fitted(self)
        space = self._own_space
        if space is None:
            return super()._query_points(X)
        if isinstance(space, CustomSpace):
            return feature_points(space._features(X), self._is_complex)
        kernel = functools.partial(
            space._weighted, [weight for _, _, weight, _ in self._model.parts()]
        )
        return support_values(self._model, kernel, self._support_inputs, X)

    def _attributes(self) -> dict[str, Any]:
        model, space = self._model, self._own_space
        if not model.has_space():
            return super()._attributes()
        attributes = super()._attributes() | {"space_": space or model.spec()}
        if parts := model.parts():
            names = [self._part_name(name, columns) for name, columns, _, _ in parts]
            return attributes | {"parts_": names, "shares_": np.array([part[3] for part in parts])}
        locations, spectra = model.spectra()
        nodes = space.nodes if isinstance(space, CustomSpace) else from_parts(*locations)
        return attributes | {
            "nodes_": nodes,
            "spectrum_": spectra.reshape(len(model.offsets()), -1),
        }

    def _part_name(self, name: str, columns: list[int]) -> str:
        names = getattr(self, "feature_names_in_", None)
        labels = [f"x{column}" if names is None else names[column] for column in columns]
        return f"{name}: {', '.join(labels)}" if labels else name

    def _calls_user_code(self) -> bool:
        return self._own_space is not None or super()._calls_user_code()

    def _set_searched(self, name: str, value: float) -> None:
        if name in self.get_params():
            self.set_params(**{name: value})
        elif isinstance(self.space, str):
            self.space = _core.space_with(self.space, name, value)
        else:
            raise ValueError(f"a space of your own has no key {name!r}; its exponent is 'space__p'")
