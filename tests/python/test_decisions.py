"""The positive class, thresholds, and the usual metric of a search."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

import rkbs

pytestmark = pytest.mark.filterwarnings("ignore::rkbs.FitWarning")


@pytest.fixture
def rare():
    """The label 0 is rare."""
    y = (np.arange(80) % 5 > 0).astype(int)
    return np.random.default_rng(0).normal(size=(80, 2)) + 1.5 * y[:, None], y


@pytest.mark.parametrize("kind", [rkbs.TableClassifier, rkbs.SVC, rkbs.ParzenClassifier])
def test_a_threshold_is_followed_and_saved(kind, rare, tmp_path):
    X, y = rare
    plain, model = kind().fit(X, y), kind(threshold="recall=0.9", positive=1).fit(X, y)
    assert (plain.positive_, plain.threshold_, model.positive_) == (0, None, 1)
    assert 0.9 <= model.threshold_.recall < 0.92
    assert_array_equal(model.decision_function(X), plain.decision_function(X))
    rkbs.save(model, tmp_path / "m")
    loaded = rkbs.load(tmp_path / "m")
    for same in (model, loaded, clone(loaded).fit(X, y), pickle.loads(pickle.dumps(model))):
        assert (same.threshold, same.positive) == ("recall=0.9", 1)
        assert_array_equal(same.predict(X), plain.decision_function(X) > model.threshold_.score)


@pytest.mark.parametrize(("name", "value"), [("threshold", 0.3), ("positive", "0")])
def test_a_bad_parameter_is_named(name, value, rare):
    with pytest.raises(ValueError, match=f"{name} must be"):
        rkbs.SVC(**{name: value}).fit(*rare)


@pytest.mark.parametrize(
    ("estimator", "grid", "scoring", "metric"),
    [
        (rkbs.ParzenClassifier(), {"gamma": [1]}, None, "auc"),
        (rkbs.SVC(kernel="linear"), None, None, "auc"),
        (rkbs.SVC(), {"C": [1]}, None, "accuracy"),
        (rkbs.SVC(threshold="top=0.4", random_state=0), {"C": [1, 3]}, "f1", "f1"),
    ],
)
def test_a_search_says_what_it_measured(estimator, grid, scoring, metric, rare):
    search = rkbs.GridSearch(estimator, grid, scoring=scoring, cv=2).fit(*rare)
    scorer = metric.replace("auc", "roc_auc")
    known = cross_val_score(search.best_estimator_, *rare, scoring=scorer, cv=2)
    assert search.metric_ == metric
    assert_allclose(search.best_score_, known.mean())
    assert scoring or search.score(*rare) == search.best_estimator_.score(*rare)


def test_a_search_keeps_copies_and_groups_in_one_fold():
    random = np.random.default_rng(0)
    X, y = np.tile(random.normal(size=(60, 3)), (3, 1)), np.tile(random.integers(2, size=60), 3)
    search = rkbs.GridSearch(rkbs.ParzenClassifier(), {"gamma": [30]}, scoring="accuracy")
    assert search.fit(X, y).best_score_ < 0.7
    X += 0.01 * random.normal(size=X.shape)
    assert search.fit(X, y).best_score_ > 0.95
    assert search.fit(X, y, groups=np.tile(np.arange(60), 3)).best_score_ < 0.7


def test_the_pictures_of_the_program_are_drawn(rare, tmp_path):
    X, y = rare[0], np.array(["<rare>", "usual"])[rare[1]]
    model, path = pickle.loads(pickle.dumps(rkbs.TableClassifier().fit(X, y))), tmp_path / "p.svg"
    rkbs.plot_curves(model, X, y, path)
    assert "&lt;rare&gt; (average precision" in path.read_text()
    pickle.loads(pickle.dumps(rkbs.explain(model, X, y))).plot(path)
    assert "mean probability of &lt;rare&gt;" in path.read_text()
    with pytest.raises(ValueError, match="must end in"):
        rkbs.plot_curves(model, X, y, tmp_path / "p.txt")
