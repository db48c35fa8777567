"""The SVMs of a single function that stand in for scikit-learn's: regression and outliers."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OutlierMixin, RegressorMixin

from . import _core
from ._arrays import Floats, Matrix
from ._estimator import Estimator
from ._settings import Rows, Settings, flag, number
from ._support import KernelSVM


class Regressor(RegressorMixin, Estimator):
    def _settings(self, rows: Rows) -> Settings:
        settings = super()._settings(rows)
        settings.probability = flag("probability", getattr(self, "probability", False))
        return settings

    def predict(self, X: Matrix) -> Floats:
        """The value at each row."""
        return self._answers(X, _core.Model.values)

    def predict_interval(self, X: Matrix, level: float = 0.9) -> Floats:
        """For each row, the lower and upper bound that hold its target with the chance `level`.

        Any but the table model must have been fitted with ``probability=True``.
        """
        level = number("level", level)
        return self._answers(X, lambda model, points: model.intervals(points, level)).reshape(-1, 2)

    def score(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R², the share of the targets' variance that the predictions explain."""
        y, X, sample_weight = self._labelled(y, X, sample_weight)
        return float(super().score(X, y, sample_weight))


@dataclass(kw_only=True, repr=False, eq=False)
class SVR(Regressor, KernelSVM):
    """Support vector regression, which ignores errors up to epsilon.

    It has the parameters, methods and fitted attributes of ``sklearn.svm.SVR``. ``kernel`` also
    takes any SPEC, such as ``"matern:nu=2.5"``, and ``kernel_`` and ``report_`` describe the fit.
    With ``warm_start``, a fit starts from the solution of the last one. ``scale`` is
    ``"standard"``, ``"minmax"`` or a scaler, which the model then applies to its inputs.
    ``loss`` is ``"epsilon"``, the default, ``"squared"``, ``"huber"`` or a quantile such as
    ``"quantile:q=0.9"``. ``probability`` prepares `predict_interval`, with five more fits.
    ``cell_rows`` is that of `TableClassifier`.
    """

    _method = "svr"

    C: float = 1.0
    epsilon: float = 0.1
    loss: str | None = None
    probability: bool = False
    cell_rows: int | None = None


@dataclass(kw_only=True, repr=False, eq=False)
class NuSVR(Regressor, KernelSVM):
    """Support vector regression that finds its own epsilon.

    It has the parameters, methods and fitted attributes of ``sklearn.svm.NuSVR``. ``kernel`` also
    takes any SPEC, such as ``"matern:nu=2.5"``, and ``kernel_`` and ``report_`` describe the fit.
    With ``warm_start``, a fit starts from the solution of the last one. ``scale`` is
    ``"standard"``, ``"minmax"`` or a scaler, which the model then applies to its inputs.
    ``probability`` prepares `predict_interval`, with five more fits.
    """

    _method = "nu-svr"

    nu: float = 0.5
    C: float = 1.0
    probability: bool = False


@dataclass(kw_only=True, repr=False, eq=False)
class OneClassSVM(OutlierMixin, KernelSVM):
    """Flags outliers: at most the share nu of the training rows.

    It has the parameters, methods and fitted attributes of ``sklearn.svm.OneClassSVM``. ``kernel``
    also takes any SPEC, and ``kernel_`` and ``report_`` describe the fit.
    With ``warm_start``, a fit starts from the solution of the last one. ``scale`` is
    ``"standard"``, ``"minmax"`` or a scaler, which the model then applies to its inputs.
    """

    _method = "one-class"

    nu: float = 0.5

    offset_: Floats = field(init=False)

    def _attributes(self) -> dict[str, Any]:
        return super()._attributes() | {"offset_": -np.array(self._model.offsets())}

    def fit(self, X: Matrix, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the region that holds most rows of `X`. `y` is ignored."""
        return super().fit(X, [], sample_weight)

    def decision_function(self, X: Matrix) -> Floats:
        """One value per row, positive inside the region."""
        return self._answers(X, _core.Model.values)

    def score_samples(self, X: Matrix) -> Floats:
        """The decision function without its offset."""
        return self.decision_function(X) + self.offset_

    def predict(self, X: Matrix) -> NDArray[np.intp]:
        """1 for each row inside the region, and -1 for each outlier."""
        return np.where(self.decision_function(X) > 0, 1, -1)
