"""The model file that Python shares with Rust and the program."""

import json
import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._banach import BanachSVC, BanachSVR
from ._classifier import Classifier, MarginClassifier
from ._estimator import Estimator
from ._linear import GAP_SHARE, PIECEWISE_LINEAR, LinearSVC, LinearSVM, LinearSVR
from ._parzen import ParzenClassifier
from ._scalers import active_steps, after_scalers, recorded_scale
from ._settings import UNKNOWN
from ._svc import SVC, NuSVC
from ._svr import SVR, NuSVR, OneClassSVM
from ._table_model import TableClassifier, TableRegressor

Path: TypeAlias = str | os.PathLike[str]

WITH_KERNEL: dict[str, Any] = {
    kind._method: kind for kind in (SVC, NuSVC, SVR, NuSVR, OneClassSVM, ParzenClassifier)
} | {"parzen-density": ParzenClassifier}
WITH_SPACE: dict[str, Any] = {it._method: it for it in (BanachSVC, BanachSVR, ParzenClassifier)}
LINEAR: dict[str, Any] = {kind._method: kind for kind in (LinearSVC, LinearSVR)}
OF_TABLE: dict[str, Any] = {kind._method: kind for kind in (TableClassifier, TableRegressor)}


def save(model: Any, path: Path) -> None:
    """Write the model file of Rust and the program. A failure leaves an existing file as it was.

    `model` is a fitted estimator of rkbs, a ``Pipeline`` of ``StandardScaler`` or ``MinMaxScaler``
    and such an estimator, or a grid search that has refitted one of those.
    """
    *scalers, (name, estimator) = steps = active_steps(model, "model")
    if not isinstance(estimator, Estimator):
        raise TypeError(f"a model file holds an estimator of rkbs, but {name!r} is {estimator!r}")
    check_is_fitted(estimator)
    estimator._refuse_code("a model file")
    scaled = after_scalers(estimator._model, scalers)
    columns = getattr(steps[0][1], "feature_names_in_", None)
    if estimator._model.is_precomputed():
        columns = None
    names = None if columns is None else columns.tolist(), estimator._label_name
    classes = getattr(estimator, "classes_", ())
    labels = [_to_json(label) for label in classes]
    plain_votes = isinstance(estimator, Classifier) and not estimator._breaks_ties()
    # Text is marked as such only where it could be taken for numbers or flags.
    are_text = any(isinstance(label, str) for label in classes)
    conventions = plain_votes, are_text and _classes(list(classes), False).dtype.kind != "U"
    drops_serials = estimator._model.is_precomputed() and not estimator._is_from_file
    _core.save_model(scaled, os.fspath(path), names, labels, conventions, drops_serials)


def load(path: Path) -> Any:
    """The fitted estimator in a model file of rkbs or LIBSVM.

    It scales and encodes its inputs as in training, and picks a data frame's columns by name. Its
    parameters are those of the saved fit. One that the file does not tell is ``"unknown"``, and
    must be set before another fit.
    """
    with open(path, "rb") as file:
        model, labels, are_text, has_plain_votes = _core.read_model(file.read())
    method, spec = model.method(), model.spec()
    if method in OF_TABLE and (p := model.table_p()) is not None:
        estimator = OF_TABLE[method](p=p)
    elif _is_linear_stand_in(model):
        estimator = LINEAR[method]()
    elif model.has_space():
        estimator = WITH_SPACE[method](space=spec)
    else:
        estimator = WITH_KERNEL[method](kernel=spec)
    classes = _classes([json.loads(label) for label in labels], are_text) if labels else np.empty(0)
    parameters, own = _parameters(model, classes.tolist()), estimator.get_params()
    if isinstance(estimator, LinearSVM):
        parameters |= _linear_parameters(estimator, json.loads(model.settings()))
    estimator.set_params(**{name: value for name, value in parameters.items() if name in own})
    if isinstance(estimator, Classifier):
        estimator.classes_ = classes
        decision = json.loads(model.decision()) or {}
        estimator.threshold = decision.get("threshold", {}).get("goal")
        if decision.get("is_named"):
            estimator.positive = classes.tolist()[decision["positive"]]
        if (switch := estimator._probability_switch) in own:
            setattr(estimator, switch, model.has_probabilities())
    if isinstance(estimator, MarginClassifier) and (has_plain_votes or not model.has_space()):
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


def _parameters(model: _core.Model, classes: list[Any]) -> dict[str, Any]:
    """The parameters that repeat a model's fit, of which each estimator takes its own."""
    settings, is_density = json.loads(model.settings()), model.method() == "parzen-density"
    if settings is None:
        unknown = dict.fromkeys(("C", "nu", "epsilon", "class_weight"), UNKNOWN)
        scale = "none" if model.scaling_name() == "none" else UNKNOWN
        return unknown | {"priors": UNKNOWN if is_density else None, "scale": scale}
    parameters = {
        "C": np.inf if settings["hard_margin"] else settings["c"],
        "loss": settings.get("loss"),
        "nu": settings["nu"],
        "epsilon": settings["epsilon"],
        "probability": settings["probability"],
        "cell_rows": settings.get("cell_rows"),
        "tol": settings["tolerance"],
        "max_iter": settings["max_iterations"],
        "random_state": settings["seed"],
        "scale": recorded_scale(settings["scaling"], settings["pipeline"]),
    }
    weights = settings["class_weights"]
    is_weighted = bool(weights) or settings["balanced"]
    # The file lacks the label of an omitted class, and NuSVC cannot weight classes.
    if settings["omits_classes"] or (is_weighted and model.method() == "nu-svc"):
        parameters |= {"class_weight": UNKNOWN, "priors": UNKNOWN}
    elif is_weighted and is_density:
        class_of_term, _, shares = model.terms()[1]
        parameters["priors"] = np.bincount(class_of_term, shares).tolist()
    elif settings["balanced"]:
        parameters["class_weight"] = "balanced"
    elif weights:
        parameters["class_weight"] = dict(zip(classes, weights, strict=True))
    return {name: value for name, value in parameters.items() if value is not None}


def _is_linear_stand_in(model: _core.Model) -> bool:
    settings = json.loads(model.settings()) or {}
    return "offset_feature" in settings or bool(model.keeps_weights())


def _linear_parameters(estimator: LinearSVM, settings: dict[str, Any]) -> dict[str, Any]:
    """The program's intercept is free, which no parameter of these estimators can say."""
    loss, scaling = settings.get("loss"), settings.get("offset_feature", UNKNOWN)
    names = {ours: theirs for theirs, ours in estimator._losses.items()}
    name = names.get(str(loss)) or next(names[it] for it in PIECEWISE_LINEAR if it in names)
    return {
        "loss": name,
        "tol": settings["tolerance"] / (GAP_SHARE if loss else 1),
        "fit_intercept": bool(scaling),
        "intercept_scaling": scaling or 1,
    }


def _to_json(label: Any) -> str:
    label = label.item() if isinstance(label, np.generic) else label
    if not isinstance(label, str | int | float):
        raise TypeError(f"a model file holds labels that are text, numbers or flags, not {label!r}")
    return json.dumps(label)


def _classes(labels: list[Any], are_text: bool) -> NDArray[Any]:
    """The program keeps labels as files spell them. They get the type that pandas would give."""
    labels = [label.get("exact", label) if isinstance(label, dict) else label for label in labels]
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
