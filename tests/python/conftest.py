import numpy as np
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


@pytest.fixture(autouse=True)
def default_threads():
    yield
    rkbs.set_threads(0)
