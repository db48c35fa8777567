"""The support vector machines of a Banach space."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ._classifier import ClassWeight, MarginClassifier
from ._scalers import Scale
from ._settings import RandomState
from ._space import Space, SpaceEstimator
from ._support import SVM
from ._svr import Regressor


@dataclass(kw_only=True, repr=False, eq=False)
class BanachSVM(SpaceEstimator, SVM):
    space: Space = "rbf:p=1.5"
    loss: str | None = None
    tol: float | None = None
    cache_size: float | None = None
    verbose: bool | int = False
    max_iter: int = -1
    random_state: RandomState = 0
    scale: Scale = None

    def _attributes(self) -> dict[str, Any]:
        return super()._attributes() | {"support_": self._model.support().astype(np.int32)}


@dataclass(kw_only=True, repr=False, eq=False)
class BanachSVC(MarginClassifier, BanachSVM):
    """The support vector classifier that measures its function in the p-norm of a Banach space.

    Parameters
    ----------
    space : str, CustomSpace or SumSpace
        A SPEC such as ``"rbf:sigma=1,p=1.2"``. A missing sigma or width comes from the data.
        A missing p is 2, which gives an ordinary SVM. ``"table"`` gives the table model, as
        `TableClassifier` does.
    C : float or None
        The penalty on errors. By default it is 1, but the table model chooses its own.
    loss : str or None
        As for `SVC`. A space with nodes takes only the hinge.
    tol : float or None
        The relative duality gap at which to stop.
    random_state : int, RandomState or None
        The seed of sampled nodes, and of the folds behind probabilities.

    The other parameters are those of `SVC`. Any that is None has the default of the program, so a
    dense X is standardised if the width comes from the data, and tied votes go to the best score.

    Attributes
    ----------
    space_ : str
        The SPEC with every parameter filled in. Its width is in scaled units.
    nodes_ : matrix of shape (n_nodes, n_features)
        In the units of the data: the frequencies of a Fourier space, the rates of an mgf space.
    spectrum_ : ndarray of shape (n_pairs, n_nodes)
        How much each pair of classes uses each node. The nearer p is to 1, the fewer they use.
    parts_, shares_ : list of str, ndarray
        For a sum of kernels or the table model, in place of those two: each part's name, and its
        share.
    support_ : ndarray
        The training rows that are support vectors, in rising order.

    ``classes_``, ``class_weight_``, ``intercept_``, ``n_iter_``, ``fit_status_``, ``report_``,
    ``scale_`` and, in the linear space, ``coef_`` are those of `SVC`.
    """

    _method = "svc"

    C: float | None = None
    probability: bool = False
    class_weight: ClassWeight = None
    decision_function_shape: str = "ovr"
    break_ties: bool | None = None
    positive: Any = None
    threshold: str | None = None

    def _always_has_probabilities(self) -> bool:
        is_table_model = str(self.space).partition(":")[0].strip() == "table"
        return is_table_model or super()._always_has_probabilities()


@dataclass(kw_only=True, repr=False, eq=False)
class BanachSVR(Regressor, BanachSVM):
    """Support vector regression that measures its function in the p-norm of a Banach space.

    ``space``, ``tol``, ``random_state`` and the fitted attributes are those of `BanachSVC`, and the
    other parameters those of `SVR`. C and epsilon are in the units of the target, and by default
    follow its spread.
    """

    _method = "svr"

    C: float | None = None
    epsilon: float | None = None
    probability: bool = False
