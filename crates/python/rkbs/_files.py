"""The model file that Python shares with Rust and the program."""

import json
import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._arrays import Floats
from ._banach import BanachSVC, BanachSVR
from ._classifier import Classifier, MarginClassifier
from ._estimator import Estimator
from ._parzen import ParzenClassifier
from ._svc import SVC, NuSVC
from ._svr import SVR, NuSVR, OneClassSVM

Path: TypeAlias = str | os.PathLike[str]

WITH_KERNEL: dict[str, Any] = {
    "svc": SVC,
    "nu-svc": NuSVC,
    "svr": SVR,
    "nu-svr": NuSVR,
    "one-class": OneClassSVM,
    "parzen": ParzenClassifier,
    "parzen-density": ParzenClassifier,
}
WITH_SPACE: dict[str, Any] = {"svc": BanachSVC, "svr": BanachSVR, "parzen": ParzenClassifier}


def save(model: Any, path: Path) -> None:
    """Write the model file of Rust and the program. A failure leaves an existing file as it was.

    `model` is a fitted estimator of rkbs, a ``Pipeline`` of ``StandardScaler`` or ``MinMaxScaler``
    and such an estimator, or a grid search that has refitted one of those.
    """
    *scalers, (name, estimator) = steps = _steps(model, "model")
    if not isinstance(estimator, Estimator):
        raise TypeError(f"a model file holds an estimator of rkbs, but {name!r} is {estimator!r}")
    check_is_fitted(estimator)
    estimator._refuse_code("a model file")
    scalings = [_scaling(name, scaler) for name, scaler in scalers]
    columns = getattr(steps[0][1], "feature_names_in_", None)
    if estimator._model.is_precomputed():
        if scalers:
            raise TypeError(f"a model file cannot scale a precomputed kernel by {scalers[0][0]!r}")
        columns = None
    names = None if columns is None else columns.tolist(), estimator._label_name
    labels = [_to_json(label) for label in getattr(estimator, "classes_", ())]
    plain_votes = isinstance(estimator, Classifier) and not estimator._breaks_ties()
    drops_serials = estimator._model.is_precomputed() and not estimator._is_from_file
    _core.save_model(
        estimator._model, os.fspath(path), scalings, names, labels, plain_votes, drops_serials
    )


def load(path: Path) -> Any:
    """The fitted estimator in a model file of rkbs or LIBSVM.

    It scales and encodes its inputs as in training, and picks a data frame's columns by name. The
    file holds the kernel or space but no other parameter, so those have their defaults.
    """
    with open(path, "rb") as file:
        model, labels, are_text, has_plain_votes = _core.read_model(file.read())
    method, spec = model.method(), model.spec()
    if model.has_space():
        estimator = WITH_SPACE[method](space=spec)
    else:
        estimator = WITH_KERNEL[method](kernel=spec)
    if isinstance(estimator, Classifier):
        estimator.classes_ = _classes([json.loads(label) for label in labels], are_text)
        setattr(estimator, estimator._probability_switch, model.has_probabilities())
    if isinstance(estimator, MarginClassifier):
        estimator.break_ties = not has_plain_votes
    rows, features, names = model.columns()
    estimator.shape_fit_ = rows, features
    # A LIBSVM file tells neither the rows nor the true width of its training data.
    if rows:
        estimator.n_features_in_ = features
    if names is not None and not model.is_precomputed():
        estimator.feature_names_in_ = np.array(names, dtype=object)
    estimator._is_from_file = True
    estimator._adopt(model)
    return estimator


def _steps(model: Any, name: str) -> list[tuple[str, Any]]:
    """The steps that do something, with their names."""
    if isinstance(model, GridSearchCV):
        check_is_fitted(model, "best_estimator_", msg="%(name)s has not refitted an estimator")
        return _steps(model.best_estimator_, name)
    if not isinstance(model, Pipeline):
        return [(name, model)]
    *head, last = model.steps
    active = [(name, step) for name, step in head if step not in (None, "passthrough")]
    return [inner for name, step in (*active, last) for inner in _steps(step, name)]


def _scaling(name: str, step: Any) -> tuple[str, Floats, Floats]:
    """The kind of a scaler, what it subtracts from each column, and what it then divides by."""
    if type(step) is StandardScaler:
        check_is_fitted(step)
        shifts = step.mean_ if step.with_mean else np.zeros(step.n_features_in_)
        divisors = step.scale_ if step.with_std else np.ones(step.n_features_in_)
        return "standard", shifts.astype(np.float64), divisors.astype(np.float64)
    if type(step) is MinMaxScaler and not step.clip:
        check_is_fitted(step)
        divisors = 1 / step.scale_.astype(np.float64)
        return "minmax", -step.min_ * divisors, divisors
    raise TypeError(
        f"a model file cannot hold the step {name!r}, which is {step!r}; it holds only a "
        "StandardScaler, or a MinMaxScaler without clip. Use pickle or rkbs.onnx"
    )


def _to_json(label: Any) -> str:
    label = label.item() if isinstance(label, np.generic) else label
    if not isinstance(label, str | int | float):
        raise TypeError(f"a model file holds labels that are text, numbers or flags, not {label!r}")
    return json.dumps(label)


def _classes(labels: list[Any], are_text: bool) -> NDArray[Any]:
    """The program keeps labels as files spell them. They get the type that pandas would give."""
    if not all(isinstance(label, str | int | float) for label in labels):
        return np.array([json.dumps(label) for label in labels])
    if are_text or not isinstance(labels[0], str):
        return np.array(labels)
    if sorted(label.lower() for label in labels) == ["false", "true"]:
        return np.array([label.lower() == "true" for label in labels])
    for kind in (int, float):
        try:
            numbers = np.array([kind(label) for label in labels])
        except ValueError:
            continue
        is_exact = numbers.dtype != object and len(np.unique(numbers)) == len(labels)
        if is_exact and np.isfinite(numbers).all() and "_" not in "".join(labels):
            return numbers
    return np.array(labels)
