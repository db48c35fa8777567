"""The support vector machines of a Banach space."""

from typing import Any

import numpy as np

from ._classifier import ClassWeight, MarginClassifier
from ._scalers import Scale
from ._settings import RandomState, Rows, Settings, number, seed_of
from ._space import Space, SpaceEstimator
from ._support import SVM
from ._svr import Regressor


class BanachSVM(SpaceEstimator, SVM):
    def _attributes(self) -> dict[str, Any]:
        return super()._attributes() | {"support_": self._model.support().astype(np.int32)}


class BanachSVC(MarginClassifier, BanachSVM):
    """The support vector classifier that measures its function in the p-norm of a Banach space.

    Parameters
    ----------
    space : str, CustomSpace or SumSpace
        A SPEC such as ``"rbf:sigma=1,p=1.2"``. A missing sigma or width comes from the data.
        A missing p is 2, which gives an ordinary SVM. ``"table"`` takes a data frame as it is,
        with its categories and gaps, and leaves only C to tune.
    tol : float
        The relative duality gap at which to stop.
    random_state : int, RandomState or None
        The seed of sampled nodes, and of the folds behind probabilities.

    The other parameters are those of `SVC`.

    Attributes
    ----------
    space_ : str
        The SPEC with every parameter filled in.
    nodes_ : matrix of shape (n_nodes, n_features)
        In the units of the data: the frequencies of a Fourier space, the rates of an mgf space.
    spectrum_ : ndarray of shape (n_pairs, n_nodes)
        How much each pair of classes uses each node. The nearer p is to 1, the fewer they use.
    parts_, shares_ : list of str, ndarray
        For a sum of kernels or the table space, in place of those two: each part's name, and its
        share of the norm.
    support_ : ndarray
        The training rows that are support vectors, in rising order.

    ``classes_``, ``class_weight_``, ``intercept_``, ``n_iter_``, ``fit_status_``, ``report_`` and,
    in the linear space, ``coef_`` are those of `SVC`.
    """

    def __init__(
        self,
        *,
        space: Space = "rbf:p=1.5",
        C: float = 1.0,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: ClassWeight = None,
        verbose: bool | int = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: RandomState = 0,
        scale: Scale = None,
    ) -> None:
        self.space = space
        self.C = C
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.scale = scale

    def _method_settings(self, rows: Rows, for_folds: bool) -> Settings:
        shared = self._classifier_settings(rows, for_folds)
        return self._space_settings("svc", rows, c=number("C", self.C), **shared)


class BanachSVR(Regressor, BanachSVM):
    """Support vector regression that measures its function in the p-norm of a Banach space.

    ``space``, ``tol``, ``random_state`` and the fitted attributes are those of `BanachSVC`, and the
    other parameters those of `SVR`. C and epsilon are in the units of the target.
    """

    def __init__(
        self,
        *,
        space: Space = "rbf:p=1.5",
        C: float = 1.0,
        epsilon: float = 0.1,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
        random_state: RandomState = 0,
        scale: Scale = None,
    ) -> None:
        self.space = space
        self.C = C
        self.epsilon = epsilon
        self.tol = tol
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.random_state = random_state
        self.scale = scale

    def _method_settings(self, rows: Rows, for_folds: bool) -> Settings:
        own = {"c": number("C", self.C), "epsilon": number("epsilon", self.epsilon)}
        seed = seed_of(self.random_state)
        return self._space_settings("svr", rows, seed=seed, **own, **self._solver_settings())
