"""The support vector classifier of a Banach space."""

from typing import Any

import numpy as np

from . import _core
from ._arrays import Floats, Matrix, from_parts
from ._classifier import ClassWeight, MarginClassifier
from ._settings import RandomState, Rows, Settings, number, text


def space_attributes(model: _core.Model) -> dict[str, Any]:
    parts, spectra = model.spectra()
    spectra = spectra.reshape(len(model.offsets()), -1)
    return {"space_": model.spec(), "nodes_": from_parts(*parts), "spectrum_": spectra}


class BanachSVC(MarginClassifier):
    """The support vector classifier that measures its function in the p-norm of a Banach space.

    Parameters
    ----------
    space : str
        A SPEC such as ``"rbf:sigma=1,p=1.2"``. A missing sigma or width comes from the data.
        A missing p is 2, which gives an ordinary SVM.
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
    support_ : ndarray
        The training rows that are support vectors, in rising order.

    ``classes_``, ``class_weight_``, ``intercept_``, ``n_iter_``, ``fit_status_``, ``report_`` and,
    in the linear space, ``coef_`` are those of `SVC`.
    """

    space_: str
    nodes_: Matrix
    spectrum_: Floats

    def __init__(
        self,
        *,
        space: str = "rbf:p=1.5",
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

    def _settings(self, rows: Rows, *, for_folds: bool = False) -> Settings:
        spec, shared = text("space", self.space), self._classifier_settings(rows, for_folds)
        return Settings("banach-svc", spec, c=number("C", self.C), **shared)

    def _attributes(self) -> dict[str, Any]:
        support = self._model.support().astype(np.int32)
        return super()._attributes() | space_attributes(self._model) | {"support_": support}

    def _set_searched(self, name: str, value: float) -> None:
        if name == "C":
            self.C = value
        else:
            self.space = _core.space_with(self.space, name, value)
