"""The SVMs of a single function that stand in for scikit-learn's: regression and outliers."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OutlierMixin, RegressorMixin

from ._arrays import Floats, Matrix
from ._estimator import Estimator
from ._kernel import Kernel
from ._scalers import Scale
from ._settings import Rows, Settings, number
from ._support import KernelSVM


class Regressor(RegressorMixin, Estimator):
    def predict(self, X: Matrix) -> Floats:
        """The value at each row."""
        points = self._query_points(X)
        return self._model.values(points)


class SVR(Regressor, KernelSVM):
    """Support vector regression, which ignores errors up to epsilon.

    It has the parameters, methods and fitted attributes of ``sklearn.svm.SVR``. ``kernel`` also
    takes any SPEC, such as ``"matern:nu=2.5"``, and ``kernel_`` and ``report_`` describe the fit.
    With ``warm_start``, a fit starts from the solution of the last one. ``scale`` is
    ``"standard"``, ``"minmax"`` or a scaler, which the model then applies to its inputs.
    """

    def __init__(
        self,
        *,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
        warm_start: bool = False,
        scale: Scale = None,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.C = C
        self.epsilon = epsilon
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.warm_start = warm_start
        self.scale = scale

    def _method_settings(self, rows: Rows, for_folds: bool) -> Settings:
        spec, shared = self._kernel_spec(rows, for_folds), self._solver_settings()
        c, epsilon = number("C", self.C), number("epsilon", self.epsilon)
        return Settings("svr", spec, c=c, epsilon=epsilon, **shared)


class NuSVR(Regressor, KernelSVM):
    """Support vector regression that finds its own epsilon.

    It has the parameters, methods and fitted attributes of ``sklearn.svm.NuSVR``. ``kernel`` also
    takes any SPEC, such as ``"matern:nu=2.5"``, and ``kernel_`` and ``report_`` describe the fit.
    With ``warm_start``, a fit starts from the solution of the last one. ``scale`` is
    ``"standard"``, ``"minmax"`` or a scaler, which the model then applies to its inputs.
    """

    def __init__(
        self,
        *,
        nu: float = 0.5,
        C: float = 1.0,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
        warm_start: bool = False,
        scale: Scale = None,
    ) -> None:
        self.nu = nu
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.tol = tol
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.warm_start = warm_start
        self.scale = scale

    def _method_settings(self, rows: Rows, for_folds: bool) -> Settings:
        spec, shared = self._kernel_spec(rows, for_folds), self._solver_settings()
        return Settings("nu-svr", spec, c=number("C", self.C), nu=number("nu", self.nu), **shared)


class OneClassSVM(OutlierMixin, KernelSVM):
    """Flags outliers: at most the share nu of the training rows.

    It has the parameters, methods and fitted attributes of ``sklearn.svm.OneClassSVM``. ``kernel``
    also takes any SPEC, and ``kernel_`` and ``report_`` describe the fit.
    With ``warm_start``, a fit starts from the solution of the last one. ``scale`` is
    ``"standard"``, ``"minmax"`` or a scaler, which the model then applies to its inputs.
    """

    offset_: Floats

    def __init__(
        self,
        *,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        nu: float = 0.5,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
        warm_start: bool = False,
        scale: Scale = None,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.nu = nu
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.warm_start = warm_start
        self.scale = scale

    def _method_settings(self, rows: Rows, for_folds: bool) -> Settings:
        spec, shared = self._kernel_spec(rows, for_folds), self._solver_settings()
        return Settings("one-class", spec, nu=number("nu", self.nu), **shared)

    def _attributes(self) -> dict[str, Any]:
        return super()._attributes() | {"offset_": -np.array(self._model.offsets())}

    def fit(self, X: Matrix, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the region that holds most rows of `X`. `y` is ignored."""
        return super().fit(X, [], sample_weight)

    def decision_function(self, X: Matrix) -> Floats:
        """One value per row, positive inside the region."""
        points = self._query_points(X)
        return self._model.values(points)

    def score_samples(self, X: Matrix) -> Floats:
        """The decision function without its offset."""
        return self.decision_function(X) + self.offset_

    def predict(self, X: Matrix) -> NDArray[np.intp]:
        """1 for each row inside the region, and -1 for each outlier."""
        return np.where(self.decision_function(X) > 0, 1, -1)
