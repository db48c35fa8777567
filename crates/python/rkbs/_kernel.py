"""Estimators whose ``kernel`` is a SPEC, a function or ``"precomputed"``."""

import re
from contextlib import suppress
from fractions import Fraction
from typing import Any, Self

from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from . import _core
from ._arrays import ACCEPTED, Matrix, to_points
from ._estimator import Estimator
from ._own_spaces import Kernel
from ._report import warn
from ._settings import brief, is_number, number, require, whole

DEFAULTS = {"degree": 3, "gamma": "scale", "coef0": 0.0}

# The parameters that each of scikit-learn's kernels reads. It ignores the others in silence.
READS = {
    "rbf": ("gamma",),
    "poly": ("degree", "gamma", "coef0"),
    "sigmoid": ("gamma", "coef0"),
    "linear": (),
    "precomputed": (),
}
# The SPECs that those parameters complete.
COMPLETES = READS | {"chi2": ("gamma",)}


def _stated(spec: str, name: str) -> tuple[str, float] | None:
    """The key and the value with which a SPEC sets this parameter."""
    keys = "gamma|sigma" if name == "gamma" else name
    found = re.search(rf"[:,]\s*({keys})\s*=([^,;) ]*)", spec.lower().replace("= ", "="))
    return (found[1], float(Fraction(found[2]))) if found else None


class KernelEstimator(Estimator):
    """Takes scikit-learn's `degree`, `gamma` and `coef0` beside its kernel."""

    kernel: Kernel
    degree: int
    gamma: float | str
    coef0: float

    kernel_: str

    def _spec(self) -> str:
        spec = written = super()._spec()
        family = spec.partition(":")[0].strip().lower()
        given = {"degree": whole("degree", self.degree), "coef0": number("coef0", self.coef0)}
        if self.gamma != "scale":
            gamma = 1 / self.shape_fit_[-1] if self.gamma == "auto" else self.gamma
            require(not isinstance(gamma, str), "gamma", gamma, "'scale', 'auto' or a number")
            given["gamma"] = number("gamma", gamma)
        for name, value in given.items():
            # A keyword at its default looks unset, so letting keywords win would skip that value.
            if value == DEFAULTS[name] or (stated := _stated(written, name)) == (name, value):
                continue
            if name in COMPLETES.get(family, ()):
                if stated:
                    clash = f"{name}={value} contradicts the kernel {brief(written)}"
                    raise ValueError(f"{clash}; set it in one place")
                spec = _core.spec_with(spec, False, name, value)
            elif family not in COMPLETES:
                warn(
                    f"{name} does not apply to the kernel {brief(spec)}; put parameters in the SPEC"
                )
        return spec

    def set_params(self, **params: Any) -> Self:
        """Set parameters, or keys of the SPEC such as ``sigma``."""
        super().set_params(**params)
        if "sigma" in params:
            self.gamma = "scale"
        if isinstance(self.kernel, str) and self.kernel not in READS and "kernel" not in params:
            for name in filter(lambda name: is_number(params.get(name)), DEFAULTS):
                # The fit says what is wrong with a keyword that the SPEC does not take.
                with suppress(ValueError):
                    self.kernel = _core.spec_with(self.kernel, False, name, params[name])
        return self

    def _is_precomputed(self) -> bool:
        return isinstance(self.kernel, str) and self.kernel.strip().lower() == "precomputed"

    def _points(self, X: Matrix, *, reset: bool) -> _core.Points:
        if not (self._is_precomputed() if reset else self._model.is_precomputed()):
            return super()._points(X, reset=reset)
        matrix = validate_data(self, X, reset=reset, dtype=ACCEPTED["dtype"])
        if reset:
            self.shape_fit_ = rows, columns = matrix.shape
            require(rows == columns, "a precomputed kernel", matrix.shape, "a square matrix")
        return to_points(matrix, numbered=True)

    def _attributes(self) -> dict[str, Any]:
        kernel = {} if self._model.has_space() else {"kernel_": self._model.spec()}
        return super()._attributes() | kernel

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._is_precomputed()
        tags.input_tags.sparse = not self._is_precomputed()
        return tags
