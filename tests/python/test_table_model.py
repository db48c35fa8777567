"""`TableClassifier` and `TableRegressor`."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rkbs

pytestmark = pytest.mark.filterwarnings("ignore::rkbs.FitWarning")


@pytest.fixture
def small(table):
    X, labels, quantity, queries = table
    return X[:60], labels[:60], quantity[:60], queries


def test_a_classifier_has_probabilities_unasked_and_keeps_them_in_a_pickle(small):
    X, labels, _, queries = small
    model = rkbs.TableClassifier().fit(X, labels)
    chances = model.predict_proba(queries)
    assert_allclose(chances.sum(axis=1), 1)
    assert_array_equal(model.classes_[chances.argmax(axis=1)], model.predict(queries))
    assert model.shares_.sum() == pytest.approx(1) and len(model.parts_) == len(model.shares_)
    loaded = pickle.loads(pickle.dumps(model))
    assert vars(loaded).keys() == vars(model).keys()
    assert_array_equal(loaded.predict_proba(queries), chances)


def test_the_table_space_is_the_same_model(small):
    X, labels, _, queries = small
    known = rkbs.TableClassifier(p=1.5).fit(X, labels)
    model = rkbs.BanachSVC(space="table:p=1.5", decision_function_shape="ovo").fit(X, labels)
    assert (model.space_, model.parts_) == (known.space_, known.parts_)
    assert_array_equal(model.predict_proba(queries), known.predict_proba(queries))
    assert not hasattr(model, "coef_")
    assert model.decision_function(queries).shape == (len(queries), 3)
    assert model.intercept_.shape == (3,) and len(model.support_) and model.fit_status_ == 0


def test_a_search_judges_it_as_it_is_or_varies_c_and_p(small):
    X, _, quantity, _ = small
    assert rkbs.GridSearch(rkbs.BanachSVR(space="table"), cv=2).fit(X, quantity).best_params_ == {}
    assert rkbs.GridSearch(rkbs.TableRegressor(C=1e-6), cv=2).fit(X, quantity).best_score_ < 0.1
    search = rkbs.GridSearch(rkbs.TableRegressor(), {"C": [1e-6, 10], "p": [1.5]}, cv=2)
    best = search.fit(X, quantity).best_estimator_
    assert search.shared_work_ and (best.C_, best.space_) == (10, "table:p=1.5")


def test_class_weights_move_labels_and_row_weights_probabilities_too(small):
    X, labels, _, queries = small
    plain = rkbs.TableClassifier().fit(X, labels)
    by_class = rkbs.TableClassifier(class_weight={"pause": 9}).fit(X, labels)
    by_row = rkbs.TableClassifier().fit(X, labels, sample_weight=np.where(labels == "pause", 9, 1))
    assert (by_class.predict(queries) == "pause").sum() > (plain.predict(queries) == "pause").sum()
    assert_allclose(by_class.predict_proba(queries), plain.predict_proba(queries))
    assert by_row.predict_proba(queries)[:, 1].mean() > plain.predict_proba(queries)[:, 1].mean()


def test_it_is_explained_by_the_names_of_its_columns(small):
    X, _, quantity, _ = small
    X = X.assign(idle=np.random.default_rng(0).normal(size=len(X)))
    found = rkbs.explain(rkbs.TableRegressor().fit(X, quantity), X, quantity)
    assert found.columns[-1].name == "idle"
    assert sum(part.share for part in found.parts) == pytest.approx(1)


@pytest.mark.parametrize(("name", "value"), [("p", 0.5), ("p", "1.5"), ("C", -1), ("q", 4)])
def test_a_bad_parameter_is_named(name, value, small):
    with pytest.raises(ValueError, match=rf"\b{name}\b"):
        rkbs.TableClassifier().set_params(**{name: value}).fit(*small[:2])


def test_groups_and_times_are_held_out_whole():
    random = np.random.default_rng(0)
    patients = np.repeat(np.arange(30), 4)
    X = random.normal(size=(30, 2))[patients] + 0.01 * random.normal(size=(120, 2))
    y = random.normal(size=30)[patients]
    assert rkbs.TableRegressor().fit(X, y).validation_.score > 0.4
    named = rkbs.TableRegressor().fit(X, y, [f"p{it}" for it in patients])
    assert named.validation_.score < 0.2 and named.validation_.metric == "r2"
    assert pickle.loads(pickle.dumps(named)).validation_ == named.validation_
    days = np.datetime64("2024-01-01") + patients
    timed = [rkbs.TableRegressor().fit(X, y, times=it) for it in (patients, days, days.astype(str))]
    assert timed[0].validation_.score < 0.2 and timed[0].validation_.rows == 60
    assert timed[0].validation_ == timed[1].validation_ == timed[2].validation_
    with pytest.raises(ValueError, match="3 groups for 120 rows"):
        rkbs.TableRegressor().fit(X, y, groups=[1, 2, 3])
