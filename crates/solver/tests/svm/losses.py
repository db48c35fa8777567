"""Writes losses.json: optima from a cone solver, and scikit-learn's multinomial regression.

Run it with cvxpy and scikit-learn installed.
"""

import json
from pathlib import Path
from typing import Any

import cvxpy as cp
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel

C = 3.0
rng = np.random.default_rng(0)
x = rng.uniform(-1, 1, (40, 3)).round(2)
y = (np.sin(3 * x[:, 0]) + x[:, 1] + 0.4 * rng.standard_t(3, len(x)) + 0.5).round(2)
weights = rng.uniform(0.5, 2, len(x)).round(1)
signs = np.where(y > 0, 1, -1)

LOSSES = {
    "squared-hinge": lambda f: cp.square(cp.pos(1 - cp.multiply(signs, f))),
    "logistic": lambda f: cp.logistic(-cp.multiply(signs, f)),
    "squared": lambda f: cp.square(y - f),
    "huber:delta=0.3": lambda f: cp.huber(y - f, 0.3),
    "quantile:q=0.8": lambda f: cp.maximum(0.8 * (y - f), 0.2 * (f - y)),
}


def root(matrix: Any) -> Any:
    values, vectors = np.linalg.eigh(matrix)
    return vectors * np.sqrt(values.clip(0))


SMOOTH, NARROW = root(rbf_kernel(x, gamma=0.5)), root(rbf_kernel(x, gamma=4))
# The features of each part, and the exponent of the norm over the parts.
BASES = {
    "rbf:gamma=0.5": ([SMOOTH], 2),
    "linear": ([x], 2),
    "sum(rbf:gamma=0.5 + rbf:gamma=4 + linear):p=2": ([SMOOTH, NARROW, x], 2),
    "sum(rbf:gamma=0.5 + rbf:gamma=4 + linear):p=1.25": ([SMOOTH, NARROW, x], 1.25),
    "linear:p=1.25": ([x[:, [column]] for column in range(3)], 1.25),
}


def optimum(basis: str, loss: str) -> dict[str, Any]:
    parts, p = BASES[basis]
    slopes = [cp.Variable(part.shape[1]) for part in parts]
    f = cp.Variable() + sum(part @ slope for part, slope in zip(parts, slopes, strict=True))
    norm = cp.pnorm(cp.hstack([cp.norm(slope) for slope in slopes]), p)
    problem = cp.Problem(cp.Minimize(cp.square(norm) / 2 + C * weights @ LOSSES[loss](f)))
    problem.solve(solver=cp.CLARABEL, max_step_fraction=0.9)
    assert problem.status == cp.OPTIMAL, (basis, loss)
    values = f.value[:5].round(6).tolist()
    return {"basis": basis, "loss": loss, "objective": problem.value, "values": values}


classes = np.digitize(y, [-0.5, 0.5, 1.5])
softmax = LogisticRegression(C=C, solver="newton-cg", tol=1e-12).fit(x, classes, weights)
reference = {
    "c": C,
    "x": x.tolist(),
    "y": y.tolist(),
    "weights": weights.tolist(),
    "classes": classes.tolist(),
    "chances": softmax.predict_proba(x[:5]).round(8).tolist(),
    "cases": [
        optimum(basis, loss)
        for basis in BASES
        for loss in LOSSES
        if basis != "linear:p=1.25" or loss.startswith("quantile")
    ],
}
Path(__file__).with_suffix(".json").write_text(json.dumps(reference) + "\n")
