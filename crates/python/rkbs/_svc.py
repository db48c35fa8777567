"""The classifiers that stand in for scikit-learn's."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ._arrays import Floats
from ._classifier import ClassWeight, MarginClassifier
from ._report import warn
from ._settings import RandomState, Rows, Settings
from ._support import KernelSVM


@dataclass(kw_only=True, repr=False, eq=False)
class KernelSVC(MarginClassifier, KernelSVM):
    probability: bool | str = "deprecated"
    class_weight: ClassWeight = None
    decision_function_shape: str = "ovr"
    break_ties: bool = False
    random_state: RandomState = None

    probA_: Floats = field(init=False)
    probB_: Floats = field(init=False)

    def _attributes(self) -> dict[str, Any]:
        slopes, constants = np.reshape(self._model.calibrations(), (-1, 2)).T
        return super()._attributes() | {"probA_": slopes, "probB_": -constants}


@dataclass(kw_only=True, repr=False, eq=False)
class SVC(KernelSVC):
    """The support vector classifier with a penalty C. An infinite C allows no margin error.

    It has the parameters, methods and fitted attributes of ``sklearn.svm.SVC``. ``kernel`` also
    takes any SPEC, such as ``"matern:nu=2.5"``, and ``kernel_`` and ``report_`` describe the fit.
    With ``warm_start``, a fit starts from the solution of the last one. ``scale`` is
    ``"standard"``, ``"minmax"`` or a scaler, which the model then applies to its inputs.
    ``loss`` is ``"hinge"``, the default, ``"squared-hinge"`` or ``"logistic"``, which has
    probabilities of its own. ``positive``, ``threshold`` and ``cell_rows`` are those of
    `TableClassifier`.
    """

    _method = "svc"

    C: float = 1.0
    loss: str | None = None
    positive: Any = None
    threshold: str | None = None
    cell_rows: int | None = None


@dataclass(kw_only=True, repr=False, eq=False)
class NuSVC(KernelSVC):
    """The support vector classifier whose nu bounds the share of margin errors.

    It has the parameters, methods and fitted attributes of ``sklearn.svm.NuSVC``. ``kernel`` also
    takes any SPEC, such as ``"matern:nu=2.5"``, and ``kernel_`` and ``report_`` describe the fit.
    With ``warm_start``, a fit starts from the solution of the last one. ``scale`` is
    ``"standard"``, ``"minmax"`` or a scaler, which the model then applies to its inputs.
    """

    _method = "nu-svc"

    nu: float = 0.5
    positive: Any = None
    threshold: str | None = None

    def _settings(self, rows: Rows) -> Settings:
        if self.class_weight is not None:
            warn("NuSVC ignores class_weight, as scikit-learn's does; use sample_weight or SVC")
        return replace(super()._settings(rows), balanced=False, class_weights=[])
