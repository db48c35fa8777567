"""What classifiers share: labels, votes and probabilities."""

import json
import math
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, check_is_fitted, column_or_1d

from . import _core
from ._arrays import Floats, Matrix
from ._estimator import Estimator
from ._results import Result
from ._settings import Rows, Settings, brief, flag, label_names, require
from ._support import SVM

ClassWeight: TypeAlias = Mapping[Any, float] | str | None


def _offers_probabilities(classifier: "Classifier") -> bool:
    switch = classifier._probability_switch
    value = classifier._always_has_probabilities() or getattr(classifier, switch, False)
    if not value or value == "deprecated":
        raise AttributeError(f"predict_proba is not available when {switch}=False")
    return True


class Classifier(ClassifierMixin, Estimator):
    """A classifier whose pairs of classes vote."""

    _probability_switch = "probability"

    positive: Any = None
    threshold: str | None = None

    classes_: NDArray[Any]

    @property
    def positive_(self) -> Any:
        """Of two classes, the one that is looked for: `positive`, or else the rarer."""
        check_is_fitted(self)
        position = self._decision().get("positive", 1)
        return self.classes_.tolist()[position] if len(self.classes_) == 2 else None

    @property
    def threshold_(self) -> Result | None:
        """If `threshold` chose one: its `score` and `probability`, and on the held-out `rows` the
        share that was `flagged`, the `precision` and the `recall`."""
        check_is_fitted(self)
        cut = self._decision().get("threshold")
        return Result(**cut) if cut else None

    def _decision(self) -> dict[str, Any]:
        return json.loads(self._model.decision()) or {}

    def _settings(self, rows: Rows) -> Settings:
        settings, classes = super()._settings(rows), self.classes_.tolist()
        if self.positive is not None:
            is_known = np.ndim(self.positive) == 0 and self.positive in classes
            require(is_known, "positive", self.positive, f"one of the classes {brief(classes)}")
            settings.positive = classes.index(self.positive)
        is_goal = isinstance(self.threshold, str | None)
        require(is_goal, "threshold", self.threshold, "a goal such as 'f1' or 'top=5%'")
        settings.threshold = self.threshold
        return settings

    def _targets(self, y: Any) -> tuple[Floats, list[str]]:
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        self.classes_, positions = np.unique(y, return_inverse=True)
        if self._takes_tables():
            _core.check_classes(len(self.classes_), len(y))
        return positions.astype(np.float64), label_names(self.classes_)

    def _finish(self, X: Matrix) -> None:
        super()._finish(X)
        self.classes_ = self.classes_[self._model.classes()]

    def _always_has_probabilities(self) -> bool:
        return str(getattr(self, "loss", None)).strip().lower() == "logistic"

    def _breaks_ties(self) -> bool:
        return True

    def predict(self, X: Matrix) -> NDArray[Any]:
        """The label that wins the most votes, for each row."""
        winners = self._answers(X, lambda model, it: model.winners(it, self._breaks_ties()))
        return self.classes_[winners]

    def score(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of rows that get their label."""
        check_is_fitted(self)
        y, X, sample_weight = self._labelled(y, X, sample_weight, known=self.classes_)
        return float(super().score(X, y, sample_weight))

    def decision_function(self, X: Matrix) -> Floats:
        """With two classes, one score per row, positive for the last. With more, one per class:
        its votes plus a tie-breaker below 1/3 in size, or in a table model the logarithm of its
        probability times its class weight."""
        scores, count = self._answers(X, _core.Model.scores), len(self.classes_)
        return scores if count == 2 else scores.reshape(-1, count)

    @available_if(_offers_probabilities)
    def predict_proba(self, X: Matrix) -> Floats:
        """The probability of each of `classes_`, for each row."""
        check_is_fitted(self)
        if not self._model.has_probabilities():
            switch = self._probability_switch
            raise NotFittedError(f"predict_proba is not available when fitted with {switch}=False")
        return self._answers(X, _core.Model.probabilities).reshape(-1, len(self.classes_))

    @available_if(_offers_probabilities)
    def predict_log_proba(self, X: Matrix) -> Floats:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            logarithms: Floats = np.log(self.predict_proba(X))
        return logarithms


class WeightedClassifier(Classifier):
    """A classifier that takes scikit-learn's `class_weight`."""

    class_weight: ClassWeight

    class_weight_: Floats

    def _settings(self, rows: Rows) -> Settings:
        settings = super()._settings(rows)
        self.class_weight_ = np.ones(len(self.classes_))
        if self.class_weight is not None:
            y = self.classes_[rows.targets.astype(np.intp)]
            self.class_weight_ = compute_class_weight(self.class_weight, classes=self.classes_, y=y)
        # scikit-learn balances the counts of rows and the library their weights.
        settings.balanced = self.class_weight == "balanced" and bool((rows.weights == 1).all())
        settings.class_weights = [] if settings.balanced else self.class_weight_.tolist()
        return settings

    def _finish(self, X: Matrix) -> None:
        super()._finish(X)
        self.class_weight_ = self.class_weight_[self._model.classes()]


class MarginClassifier(WeightedClassifier, SVM):
    """A classifier with the parameters and conventions of scikit-learn's SVC."""

    probability: bool | str
    decision_function_shape: str
    break_ties: bool | None

    def _settings(self, rows: Rows) -> Settings:
        settings, shape = super()._settings(rows), self.decision_function_shape
        require(shape in ("ovr", "ovo"), "decision_function_shape", shape, "'ovr' or 'ovo'")
        flag("break_ties", self.break_ties is None or self.break_ties)
        if self.probability != "deprecated":
            settings.probability = flag("probability", self.probability)
        return settings

    def _sign(self) -> float:
        """Past two classes, scikit-learn's functions favour the earlier class of each pair."""
        return 1.0 if len(self._model.classes()) == 2 else -1.0

    def _breaks_ties(self) -> bool:
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        # Two classes always vote, which gives a score of zero to the later one.
        return self.break_ties is None or (bool(self.break_ties) and len(self.classes_) > 2)

    def decision_function(self, X: Matrix) -> Floats:
        """With two classes, one score per row, positive for the last.

        With more, ``"ovr"`` gives each class its votes plus a tie-breaker, and ``"ovo"`` gives the
        pairs (0, 1), (0, 2), …, (1, 2), …, each positive for its earlier class.
        """
        if self.decision_function_shape == "ovr":
            return super().decision_function(X)
        values, pairs = self._answers(X, _core.Model.values), math.comb(len(self.classes_), 2)
        return values if pairs == 1 else -values.reshape(-1, pairs)
