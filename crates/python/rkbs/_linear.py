"""The linear models that stand in for scikit-learn's."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted

from ._arrays import Floats, Matrix, csr, from_parts
from ._classifier import Classifier, ClassWeight
from ._estimator import Estimator
from ._settings import RandomState, Rows, Settings, flag, number, require
from ._svr import Regressor

# The library's name for each loss.
CLASS_LOSSES = {"squared_hinge": "squared-hinge", "hinge": "hinge", "logistic": "logistic"}
VALUE_LOSSES = {"epsilon_insensitive": "epsilon", "squared_epsilon_insensitive": "squared"}
PIECEWISE_LINEAR = "hinge", "epsilon"
# LIBLINEAR's tolerance bounds a gradient. A duality gap of this share of it is about as close.
GAP_SHARE = 0.01


class LinearSVM(Estimator):
    """A linear model whose intercept is one more weight, as in LIBLINEAR."""

    _losses: dict[str, str]

    loss: str
    dual: bool | str
    tol: float
    fit_intercept: bool
    intercept_scaling: float

    coef_: Matrix
    intercept_: Floats | float
    n_iter_: int

    def _basis(self) -> tuple[str, str]:
        return "kernel", "linear"

    def _settings(self, rows: Rows) -> Settings:
        is_known = isinstance(self.loss, str) and self.loss in self._losses
        require(is_known, "loss", self.loss, f"one of {list(self._losses)}")
        require(self.dual in ("auto", True, False), "dual", self.dual, "'auto', True or False")
        scaling = number("intercept_scaling", self.intercept_scaling)
        require(0 < scaling < np.inf, "intercept_scaling", scaling, "a positive number")
        loss, tol = self._losses[self.loss], number("tol", self.tol)
        return replace(
            super()._settings(rows),
            loss=loss,
            tolerance=tol if loss in PIECEWISE_LINEAR else GAP_SHARE * tol,
            offset_feature=scaling if flag("fit_intercept", self.fit_intercept) else 0.0,
            scaling="none",
        )

    def _attributes(self) -> dict[str, Any]:
        parts = self._model.linear_weights()
        assert parts is not None
        weights = from_parts(*parts)
        weights = weights.toarray() if sparse.issparse(weights) else weights
        return super()._attributes() | {
            "coef_": weights if isinstance(self, Classifier) else weights[0],
            "intercept_": np.array(self._model.offsets()) if self.fit_intercept else 0.0,
            "n_iter_": max(1, *self._model.report()[3]),
        }


@dataclass(repr=False, eq=False)
class LinearSVC(Classifier, LinearSVM):
    """The linear support vector classifier, with each class against the rest.

    It has the parameters, methods and fitted attributes of ``sklearn.svm.LinearSVC`` with the L2
    penalty, and reaches its optimum. ``loss`` may also be ``"logistic"``, which gives two classes
    probabilities. ``dual`` and ``random_state`` have no effect.
    """

    _method = "svc"
    _losses = CLASS_LOSSES
    _is_sparsified = False

    penalty: str = "l2"
    loss: str = "squared_hinge"
    _: KW_ONLY
    dual: bool | str = "auto"
    tol: float = 1e-4
    C: float = 1.0
    multi_class: str = "ovr"
    fit_intercept: bool = True
    intercept_scaling: float = 1
    class_weight: ClassWeight = None
    verbose: bool | int = 0
    random_state: RandomState = None
    max_iter: int = 1000

    def _settings(self, rows: Rows) -> Settings:
        require(self.penalty == "l2", "penalty", self.penalty, "'l2', which is all that rkbs has")
        require(self.multi_class == "ovr", "multi_class", self.multi_class, "'ovr'")
        settings = replace(super()._settings(rows), one_vs_rest=True)
        if self.class_weight is not None:
            y, classes = self.classes_[rows.targets.astype(np.intp)], self.classes_
            factors = compute_class_weight(
                self.class_weight, classes=classes, y=y, sample_weight=rows.weights
            )
            settings.class_weights = np.nan_to_num(factors, posinf=0).tolist()
        return settings

    def _always_has_probabilities(self) -> bool:
        return self.loss == "logistic" and len(getattr(self, "classes_", ())) <= 2

    def sparsify(self) -> Self:
        """Make `coef_` a sparse matrix."""
        check_is_fitted(self)
        self.coef_, self._is_sparsified = csr(self.coef_), True
        return self

    def densify(self) -> Self:
        """Make `coef_` an array."""
        check_is_fitted(self)
        self.coef_, self._is_sparsified = super()._attributes()["coef_"], False
        return self

    def _attributes(self) -> dict[str, Any]:
        found = super()._attributes()
        return found | {"coef_": csr(found["coef_"])} if self._is_sparsified else found


@dataclass(kw_only=True, repr=False, eq=False)
class LinearSVR(Regressor, LinearSVM):
    """Linear support vector regression.

    It has the parameters, methods and fitted attributes of ``sklearn.svm.LinearSVR``, and reaches
    its optimum. ``dual`` and ``random_state`` have no effect.
    """

    _method = "svr"
    _losses = VALUE_LOSSES

    epsilon: float = 0.0
    tol: float = 1e-4
    C: float = 1.0
    loss: str = "epsilon_insensitive"
    fit_intercept: bool = True
    intercept_scaling: float = 1.0
    dual: bool | str = "auto"
    verbose: bool | int = 0
    random_state: RandomState = None
    max_iter: int = 1000

    def _settings(self, rows: Rows) -> Settings:
        epsilon = number("epsilon", self.epsilon)
        require(0 <= epsilon < np.inf, "epsilon", epsilon, "finite and not negative")
        return super()._settings(rows)
