"""The Parzen classifiers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._classifier import Classifier, label_names
from ._embedding import Embedding, shared_names
from ._kernel import DEFAULTS, KernelEstimator
from ._own_spaces import Kernel
from ._report import warn_all
from ._scalers import Scale
from ._settings import RandomState, Rows, Settings, flag, require
from ._space import Space, SpaceEstimator


@dataclass(kw_only=True, repr=False, eq=False)
class ParzenClassifier(Classifier, SpaceEstimator, KernelEstimator):
    """Picks the class whose mean embedding is nearest, or that of highest kernel density.

    Parameters
    ----------
    kernel, degree, gamma, coef0
        As for `SVC`, except that for densities ``gamma="scale"`` follows Scott's rule.
    space : str, CustomSpace, SumSpace or None
        A Banach space to learn in, as for `BanachSVC`, in place of a kernel.
    density : bool
        Whether to pick the highest prior times density, which gives `predict_proba`. It needs a
        kernel that is never negative.
    priors : array of shape (n_classes,) or None
        For densities, in the order of the sorted labels. The default is each class's share.
    tol : float or None
        For a space, the relative change in the scores below which its nodes are fine enough.
    random_state : int, RandomState or None
        For a space, the seed of sampled nodes.
    scale, positive, threshold
        As for `BanachSVC`.

    Attributes
    ----------
    kernel_ : str
        With a kernel, its SPEC with every parameter filled in.
    space_, nodes_, spectrum_, parts_, shares_
        With a space, as for `BanachSVC`.
    classes_, report_, scale_
        As for `SVC`.
    """

    _method = "parzen"
    _probability_switch = "density"

    kernel: Kernel = "rbf"
    degree: int = 3
    gamma: float | str = "scale"
    coef0: float = 0.0
    space: Space | None = None
    density: bool = False
    priors: ArrayLike | None = None
    tol: float | None = None
    random_state: RandomState = 0
    scale: Scale = None
    positive: Any = None
    threshold: str | None = None

    @classmethod
    def from_embeddings(cls, embeddings: Mapping[Any, Embedding]) -> Self:
        """The fitted classifier of classes that were each embedded, by label, on the same nodes."""
        if len(embeddings) < 2:
            raise ValueError(f"classification needs two classes, but there are {len(embeddings)}")
        labels = sorted(embeddings)
        first = embeddings[labels[0]]
        self = cls(space=first.space)
        self.classes_, self.n_features_in_ = np.array(labels), first.n_features
        names = shared_names(embeddings.values())
        if names and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, dtype=object)
        sums = [embeddings[label]._sum for label in labels]
        self._adopt(_core.parzen_from_embeddings(first.space, label_names(self.classes_), sums))
        warn_all(self._model.warnings())
        return self

    def _has_space(self) -> bool:
        return self.space is not None

    def _takes_tables(self) -> bool:
        return not self._is_precomputed()

    def _settings(self, rows: Rows) -> Settings:
        density = flag("density", self.density)
        require(density or self.priors is None, "priors", self.priors, "None unless density=True")
        if self.space is not None:
            for name, default in {"kernel": "rbf", "density": False, **DEFAULTS}.items():
                value = getattr(self, name)
                require(value == default, name, value, f"left at {default!r} beside a space")
        settings = super()._settings(rows)
        if density:
            settings.method = "parzen-density"
        if self.priors is not None:
            count = len(self.classes_)
            require(np.shape(self.priors) == (count,), "priors", self.priors, f"{count} numbers")
            settings.balanced = True
            settings.class_weights = np.asarray(self.priors, dtype=np.float64).tolist()
        return settings
