"""What SVMs share: their support vectors and coefficients."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._arrays import Floats, Matrix, csr, from_parts
from ._estimator import Earlier, Estimator
from ._kernel import READS, KernelEstimator
from ._own_spaces import Kernel
from ._scalers import Scale
from ._settings import Rows, Settings, flag, label_names


class SVM(Estimator):
    """An estimator that runs the solver."""

    support_: NDArray[np.int32]
    intercept_: Floats
    n_iter_: Any
    fit_status_: int

    def _sign(self) -> float:
        return 1.0

    def _attributes(self) -> dict[str, Any]:
        status, _, _, steps = self._model.report()
        return super()._attributes() | {
            "intercept_": self._sign() * np.array(self._model.offsets()),
            "n_iter_": np.array(steps) if isinstance(self, ClassifierMixin) else sum(steps),
            "fit_status_": int(status != "converged"),
        }

    @property
    def coef_(self) -> Matrix:
        """The weights of the features, for a linear model: one row for each pair of classes."""
        check_is_fitted(self)
        parts = None if self._own_space else self._model.linear_weights()
        if parts is None:
            raise AttributeError("coef_ is only available when using a linear kernel or space")
        weights = self._sign() * from_parts(*parts)
        # Writing to this copy would change nothing.
        (weights.data if sparse.issparse(weights) else weights).flags.writeable = False
        return weights


@dataclass(kw_only=True, repr=False, eq=False)
class KernelSVM(KernelEstimator, SVM):
    """Has the parameters, defaults and fitted attributes that scikit-learn's SVMs share."""

    kernel: Kernel = "rbf"
    degree: int = 3
    gamma: float | str = "scale"
    coef0: float = 0.0
    shrinking: bool = True
    tol: float = 1e-3
    cache_size: float = 200
    verbose: bool | int = False
    max_iter: int = -1
    warm_start: bool = False
    scale: Scale = None

    support_vectors_: Matrix = field(init=False)
    n_support_: NDArray[np.int32] = field(init=False)
    dual_coef_: Matrix = field(init=False)

    def _settings(self, rows: Rows) -> Settings:
        settings = super()._settings(rows)
        settings.scaling = settings.scaling or "none"
        return settings

    def _solve(self, rows: Rows, earlier: Earlier) -> _core.Model:
        settings = self._settings(rows)
        is_open = self.gamma == "scale" and "gamma" in READS.get(str(self.kernel), ())
        # The library would leave rows of weight zero out of the variance.
        if is_open and settings.scaling == "none" and not rows.weights.all():
            settings.spec = _core.spec_with(settings.spec, False, "gamma", 1 / rows.points.spread())
        return _core.fit(settings, rows, earlier)

    def _earlier(self) -> Earlier:
        if not (flag("warm_start", self.warm_start) and self.__sklearn_is_fitted__()):
            return None
        return self._model, label_names(getattr(self, "classes_", np.empty(0)))

    def _attributes(self) -> dict[str, Any]:
        """scikit-learn groups the support vectors by class. Each has a coefficient against every
        other class in turn."""
        model, has_classes = self._model, isinstance(self, ClassifierMixin)
        if model.cells() or model.keeps_weights() is not None:
            return super()._attributes()
        count, rows = len(model.classes()) if has_classes else 1, model.support()
        parts, (functions, numbers, values) = model.terms()
        first, second = (side[functions] for side in np.triu_indices(max(count, 2), 1))
        is_second = has_classes & (values > 0)
        class_of = np.zeros(len(rows), np.intp)
        class_of[numbers] = np.where(is_second, second, first)
        order = np.argsort(class_of, kind="stable")
        dual = np.zeros((max(count - 1, 1), len(rows)))
        places = np.where(is_second, first, second - 1), np.argsort(order)[numbers]
        dual[places] = self._sign() * values
        vectors = np.empty((0, 0)) if model.is_precomputed() else from_parts(*parts)[order]
        return super()._attributes() | {
            "support_": rows[order].astype(np.int32),
            "support_vectors_": vectors,
            "n_support_": np.bincount(class_of, minlength=count).astype(np.int32),
            "dual_coef_": csr(dual) if sparse.issparse(vectors) else dual,
        }
