"""The scalers of scikit-learn that a model can take in."""

import json
from typing import Any, TypeAlias

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._arrays import Floats

Scale: TypeAlias = str | StandardScaler | MinMaxScaler | Pipeline | None
Step: TypeAlias = tuple[str, Any]


def active_steps(model: Any, name: str) -> list[Step]:
    """The steps that do something, with their names."""
    if isinstance(model, GridSearchCV):
        check_is_fitted(model, "best_estimator_", msg="%(name)s has not refitted an estimator")
        return active_steps(model.best_estimator_, name)
    if not isinstance(model, Pipeline):
        return [(name, model)]
    *head, last = model.steps
    active = [(name, step) for name, step in head if step not in (None, "passthrough")]
    return [inner for name, step in (*active, last) for inner in active_steps(step, name)]


def after_scalers(model: _core.Model, scalers: list[Step]) -> _core.Model:
    """The model that first applies these fitted scalers in turn."""
    for name, scaler in reversed(scalers):
        if model.is_precomputed():
            raise TypeError(f"a model cannot scale a precomputed kernel by {name!r}")
        record, shifts, divisors = _described(name, scaler)
        model = model.after_scaler(json.dumps(record), shifts, divisors)
    return model


def recorded_scale(scaling: str, pipeline: list[dict[str, Any]]) -> Scale:
    """The parameter that scales as a model's settings say."""
    # The library's own scaling undoes whatever came before it.
    if scaling != "none" or not pipeline:
        return scaling
    scalers = [_unfitted(**record) for record in pipeline]
    is_plain = scalers[-1].get_params() == type(scalers[-1])().get_params()
    return pipeline[-1]["kind"] if is_plain else make_pipeline(*scalers)


def _unfitted(kind: str, **parameters: Any) -> StandardScaler | MinMaxScaler:
    if kind == "standard":
        return StandardScaler(**parameters)
    return MinMaxScaler(tuple(parameters["feature_range"]))


def _described(name: str, step: Any) -> tuple[dict[str, Any], Floats, Floats]:
    """A scaler's record, what it subtracts from each column, and what it then divides by."""
    if type(step) is StandardScaler:
        check_is_fitted(step)
        shifts = step.mean_ if step.with_mean else np.zeros(step.n_features_in_)
        divisors = step.scale_ if step.with_std else np.ones(step.n_features_in_)
        flags = {"with_mean": bool(step.with_mean), "with_std": bool(step.with_std)}
        return {"kind": "standard", **flags}, shifts.astype(np.float64), divisors.astype(np.float64)
    if type(step) is MinMaxScaler and not step.clip:
        check_is_fitted(step)
        divisors = 1 / step.scale_.astype(np.float64)
        ends = [float(end) for end in step.feature_range]
        return {"kind": "minmax", "feature_range": ends}, -step.min_ * divisors, divisors
    raise TypeError(
        f"a model file cannot hold the step {name!r}, which is {step!r}; it holds only a "
        "StandardScaler, or a MinMaxScaler without clip. Use pickle or rkbs.onnx"
    )
