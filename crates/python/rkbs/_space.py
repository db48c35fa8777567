"""Estimators whose ``space`` is a SPEC or a space of the user's own."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from . import _core
from ._arrays import Floats, Matrix, from_parts
from ._estimator import Estimator
from ._own_spaces import CustomSpace, SumSpace

Space: TypeAlias = str | CustomSpace | SumSpace


class SpaceEstimator(Estimator):
    """Any dense X is a table to it."""

    space: Space | None

    space_: Space
    nodes_: Matrix
    spectrum_: Floats
    parts_: list[str]
    shares_: Floats

    def _has_space(self) -> bool:
        return True

    def _takes_tables(self) -> bool:
        return True

    def _attributes(self) -> dict[str, Any]:
        model, space = self._model, self._own_space
        if not model.has_space():
            return super()._attributes()
        attributes = super()._attributes() | {"space_": space or model.spec()}
        if parts := model.parts():
            names = [self._part_name(at, *part[:2]) for at, part in enumerate(parts)]
            return attributes | {"parts_": names, "shares_": np.array([part[3] for part in parts])}
        locations, spectra = model.spectra()
        return attributes | {
            "nodes_": space.nodes if space else self._unscaled(from_parts(*locations)),
            "spectrum_": spectra.reshape(len(model.offsets()), -1),
        }

    def _unscaled(self, nodes: Matrix) -> Matrix:
        """The nodes in the units of the data. Those of the linear space only number features."""
        model = self._model
        formula = None if model.scaling_name() == "none" else model.node_formula()
        if not (formula and formula["feature"]):
            return nodes
        shifts, divisors = np.transpose(model.scaling(model.columns()[1]))
        if formula["feature"] == "twinpeak":
            return nodes * divisors + shifts
        return nodes @ sparse.diags_array(1 / divisors)

    def _part_name(self, at: int, name: str, columns: list[int]) -> str:
        space = self._own_space
        if isinstance(space, SumSpace) and isinstance(spec := space.kernels[at], str):
            return str(_core.Model.from_json(space._built_in[spec], None).spec())
        names = self._model_columns()
        labels = [f"x{column}" if names is None else names[column] for column in columns]
        return f"{name}: {', '.join(labels)}" if labels else name
