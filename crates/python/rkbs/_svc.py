"""The classifiers that stand in for scikit-learn's."""

from typing import Any

import numpy as np

from ._arrays import Floats
from ._classifier import ClassWeight, MarginClassifier
from ._kernel import Kernel
from ._report import warn
from ._scalers import Scale
from ._settings import RandomState, Rows, Settings, number
from ._support import KernelSVM


class KernelSVC(MarginClassifier, KernelSVM):
    probA_: Floats
    probB_: Floats

    def _attributes(self) -> dict[str, Any]:
        slopes, constants = np.reshape(self._model.calibrations(), (-1, 2)).T
        return super()._attributes() | {"probA_": slopes, "probB_": -constants}


class SVC(KernelSVC):
    """The support vector classifier with a penalty C. An infinite C allows no margin error.

    It has the parameters, methods and fitted attributes of ``sklearn.svm.SVC``. ``kernel`` also
    takes any SPEC, such as ``"matern:nu=2.5"``, and ``kernel_`` and ``report_`` describe the fit.
    With ``warm_start``, a fit starts from the solution of the last one. ``scale`` is
    ``"standard"``, ``"minmax"`` or a scaler, which the model then applies to its inputs.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool | str = "deprecated",
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: ClassWeight = None,
        verbose: bool | int = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: RandomState = None,
        warm_start: bool = False,
        scale: Scale = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.warm_start = warm_start
        self.scale = scale

    def _method_settings(self, rows: Rows, for_folds: bool) -> Settings:
        spec, shared = (
            self._kernel_spec(rows, for_folds),
            self._classifier_settings(rows, for_folds),
        )
        return Settings("svc", spec, c=number("C", self.C), **shared)


class NuSVC(KernelSVC):
    """The support vector classifier whose nu bounds the share of margin errors.

    It has the parameters, methods and fitted attributes of ``sklearn.svm.NuSVC``. ``kernel`` also
    takes any SPEC, such as ``"matern:nu=2.5"``, and ``kernel_`` and ``report_`` describe the fit.
    With ``warm_start``, a fit starts from the solution of the last one. ``scale`` is
    ``"standard"``, ``"minmax"`` or a scaler, which the model then applies to its inputs.
    """

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool | str = "deprecated",
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: ClassWeight = None,
        verbose: bool | int = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: RandomState = None,
        warm_start: bool = False,
        scale: Scale = None,
    ) -> None:
        self.nu = nu
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.warm_start = warm_start
        self.scale = scale

    def _method_settings(self, rows: Rows, for_folds: bool) -> Settings:
        if self.class_weight is not None:
            warn("NuSVC ignores class_weight, as scikit-learn's does; use sample_weight or SVC")
        spec, shared = (
            self._kernel_spec(rows, for_folds),
            self._classifier_settings(rows, for_folds),
        )
        shared |= {"balanced": False, "class_weights": []}
        return Settings("nu-svc", spec, nu=number("nu", self.nu), **shared)
