import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification

import rkbs


@pytest.fixture
def labelled():
    """Makes overlapping classes with text labels, and rows to query."""

    def make(classes=3, rows=150, features=5):
        X, y = make_classification(
            rows + 60, features, n_informative=4, n_redundant=0, n_classes=classes, random_state=1
        )
        return X[:rows], np.array(["pear", "fig", "plum", "date"])[y[:rows]], X[rows:]

    return make


@pytest.fixture
def curve():
    """A noisy smooth function, and rows to query."""
    random = np.random.default_rng(2)
    X = random.normal(size=(180, 3))
    y = np.sin(2 * X[:, 0]) + X[:, 1] + 0.2 * random.normal(size=180)
    return X[:120], y[:120], X[120:]


@pytest.fixture
def table():
    """A raw table with its labels and a quantity, and rows to query with levels that are new."""
    random, rows = np.random.default_rng(3), 160
    frame = pd.DataFrame(
        {
            "age": random.normal(40, 10, rows).round(1),
            "plan": random.choice(["basic", "plus", "über"], rows),
            "spend": random.exponential(900, rows).round(2),
            "late": random.random(rows) < 0.4,
        }
    )
    risk = (frame.age - 40) / 10 + 2 * (frame.plan == "plus") + frame.late - frame.spend / 900
    frame.loc[::9, "age"] = frame.loc[::7, "plan"] = np.nan
    frame.loc[130::10, "plan"], frame.loc[133, "spend"] = "gold", np.nan
    labels = pd.Series(np.array(["stay", "pause", "leave"])[np.digitize(risk, [-0.7, 0.8])])
    return frame[:120], labels[:120].rename("outcome"), risk[:120].rename("risk"), frame[120:]


@pytest.fixture
def program(tmp_path):
    """Runs the rkbs program in the test's folder, and gives what it prints."""
    folder = Path(os.environ.get("RKBS_BIN", Path(__file__).parents[2] / "target" / "debug"))

    def run(*arguments):
        command = [folder.resolve() / "rkbs", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(autouse=True)
def default_threads():
    yield
    rkbs.set_threads(0)
