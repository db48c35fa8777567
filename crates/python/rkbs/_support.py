"""What SVMs share: the solver's settings, support vectors and coefficients."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._arrays import Floats, Matrix, csr, from_parts
from ._estimator import Estimator
from ._kernel import KernelEstimator
from ._settings import flag, label_names, number, whole


class SVM(Estimator):
    """An estimator that runs the solver."""

    tol: float
    cache_size: float
    max_iter: int

    support_: NDArray[np.int32]
    intercept_: Floats
    n_iter_: Any
    fit_status_: int

    def _solver_settings(self) -> dict[str, Any]:
        steps = whole("max_iter", self.max_iter, least=-1)
        return {
            "tolerance": number("tol", self.tol),
            "cache_mb": number("cache_size", self.cache_size),
            "max_iterations": None if steps == -1 else max(steps, 1),
        }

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
        parts = None if self._calls_user_code() else self._model.linear_weights()
        if parts is None:
            raise AttributeError("coef_ is only available when using a linear kernel or space")
        weights = self._sign() * from_parts(*parts)
        # Writing to this copy would change nothing.
        (weights.data if sparse.issparse(weights) else weights).flags.writeable = False
        return weights


class KernelSVM(KernelEstimator, SVM):
    """Has the fitted attributes of scikit-learn's SVMs."""

    support_vectors_: Matrix
    n_support_: NDArray[np.int32]
    dual_coef_: Matrix

    # Older pickles lack this parameter.
    warm_start = False

    def _earlier(self) -> tuple[_core.Model, list[str]] | None:
        if not (flag("warm_start", self.warm_start) and self.__sklearn_is_fitted__()):
            return None
        return self._model, label_names(getattr(self, "classes_", np.empty(0)))

    def _attributes(self) -> dict[str, Any]:
        rows, counts, coefficients, parts = self._model.layout()
        spec = self._model.spec()
        vectors = np.empty((0, 0)) if self._model.is_precomputed() else from_parts(*parts)
        dual = self._sign() * coefficients.reshape(max(len(counts) - 1, 1), len(rows))
        return super()._attributes() | {
            "kernel_": spec,
            "support_": rows.astype(np.int32),
            "support_vectors_": vectors,
            "n_support_": np.array(counts, dtype=np.int32),
            "dual_coef_": csr(dual) if sparse.issparse(vectors) else dual,
        }
