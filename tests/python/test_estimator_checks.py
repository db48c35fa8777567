"""scikit-learn's checks of its conventions."""

import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn import svm
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.utils.estimator_checks import estimator_checks_generator, parametrize_with_checks

import rkbs

pytestmark = pytest.mark.filterwarnings("ignore")

ESTIMATORS = [
    rkbs.SVC(),
    rkbs.SVC(kernel="precomputed"),
    rkbs.SVC(probability=True),
    rkbs.NuSVC(),
    rkbs.SVR(),
    rkbs.SVR(kernel="precomputed"),
    rkbs.NuSVR(),
    rkbs.OneClassSVM(),
    rkbs.LinearSVC(),
    rkbs.LinearSVR(),
    rkbs.ParzenClassifier(),
    rkbs.ParzenClassifier(density=True),
    rkbs.ParzenClassifier(space="rbf:p=1.5,nodes=128"),
    rkbs.BanachSVC(space="rbf:p=1.5,nodes=128"),
    rkbs.TableClassifier(),
    rkbs.TableRegressor(),
    rkbs.GridSearch(rkbs.SVC(), {"C": [1, 10]}, cv=2),
    rkbs.GridSearch(rkbs.SVR(), {"C": [1, 10]}, cv=2),
]

WEIGHTS = "repeating rows changes the default scale, and a solver stops short of the 1e-7 asked for"


def expected_failures(estimator):
    failures = {
        "check_sample_weight_equivalence_on_dense_data": WEIGHTS,
        "check_sample_weight_equivalence_on_sparse_data": WEIGHTS,
    }
    if isinstance(estimator, rkbs.NuSVC):
        failures["check_class_weight_classifiers"] = "NuSVC ignores class_weight"
    return failures


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures)
def test_check(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_feature_names(estimator, labelled):
    """scikit-learn's own check wants another order to be refused."""
    if estimator.get_params().get("kernel") != "precomputed":
        X, y, _ = labelled(classes=2, rows=40)
        frame = pd.DataFrame(X, columns=list("abcde"))
        model = clone(estimator).fit(frame, (y == "fig").astype(int))
        assert list(model.feature_names_in_) == list("abcde")
        assert_array_equal(model.predict(frame[list("edcba")]), model.predict(frame))
        with pytest.raises(ValueError, match="columns"):
            model.predict(frame.rename(columns={"a": "z"}))


@pytest.mark.parametrize("ours", ESTIMATORS, ids=repr)
def test_scikit_learn_shares_every_expected_failure(ours):
    nearest = "SVC" if is_classifier(ours) else "SVR" if is_regressor(ours) else "OneClassSVM"
    theirs = getattr(svm, type(ours).__name__, getattr(svm, nearest))()
    checks = {
        check.func.__name__: check
        for _, check in estimator_checks_generator(theirs)
        if hasattr(check, "func")
    }
    for name in expected_failures(ours):
        with pytest.raises((AssertionError, ValueError)):
            checks[name](theirs)
