"""The smooth losses and the quantile loss, beside scikit-learn's models of the same objective."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer

import rkbs

rng = np.random.default_rng(0)
X = rng.normal(size=(80, 3))
y = np.sin(2 * X[:, 0]) + X[:, 1] + 0.5 * rng.normal(size=80)


def test_the_squared_loss_is_kernel_ridge_regression():
    # Centring the kernel and the targets gives KernelRidge a free offset.
    matrix = KernelCenterer().fit_transform(rbf_kernel(X, gamma=0.4))
    ridge = KernelRidge(kernel="precomputed", alpha=1 / (2 * 5)).fit(matrix, y - y.mean())
    model = rkbs.SVR(loss="squared", gamma=0.4, C=5, tol=1e-12).fit(X, y)
    np.testing.assert_allclose(model.predict(X), ridge.predict(matrix) + y.mean(), atol=1e-5)


def test_the_logistic_loss_is_logistic_regression():
    peer = LogisticRegression(C=2, solver="newton-cg", tol=1e-12).fit(X, y > 0.5)
    model = rkbs.SVC(loss="logistic", kernel="linear", C=2, tol=1e-12).fit(X, y > 0.5)
    np.testing.assert_allclose(model.coef_, peer.coef_, atol=1e-5)
    np.testing.assert_allclose(model.predict_proba(X), peer.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize(
    "estimator",
    [
        rkbs.SVC(loss="squared-hinge"),
        rkbs.SVR(loss="huber"),
        rkbs.BanachSVC(loss="logistic", space="sum(rbf + linear):p=1.5"),
        rkbs.BanachSVR(loss="quantile:q=0.9", space="linear:p=1.5"),
    ],
    ids=lambda estimator: estimator.loss,
)
def test_a_loaded_model_repeats_its_fit(estimator, tmp_path):
    is_classifier = hasattr(estimator, "decision_function")
    targets = np.digitize(y, [-0.5, 0.5]) if is_classifier else y
    rkbs.save(estimator.fit(X, targets), tmp_path / "model")
    loaded = rkbs.load(tmp_path / "model")
    assert loaded.loss.startswith(estimator.loss)
    assert clone(loaded).fit(X, targets).report_.objective == pytest.approx(
        estimator.report_.objective
    )


def test_a_loss_of_the_other_task_is_refused():
    with pytest.raises(ValueError, match="loss='squared' is for quantities, and so for SVR"):
        rkbs.SVC(loss="squared").fit(X, y > 0)
