"""Data and kernels in every form, and what is refused."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.gaussian_process.kernels import Matern
from sklearn.metrics.pairwise import rbf_kernel

import rkbs


def wide_indices(X):
    matrix = sparse.csr_array(X)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


def unsorted_halves(X):
    """Every value is stored as two halves, with the features falling."""
    rows, width = X.shape
    values = np.repeat(X[:, ::-1] / 2, 2)
    indices = np.tile(np.repeat(np.arange(width)[::-1], 2), rows)
    return sparse.csr_array((values, indices, np.arange(rows + 1) * 2 * width), shape=X.shape)


def record_field(X):
    records = np.zeros(len(X), dtype=[("flag", "u1"), ("row", "f8", X.shape[1])])
    records["row"] = X
    return records["row"]


FORMS = {
    "columns": np.asfortranarray,
    "single": lambda X: X.astype(np.float32),
    "single columns": lambda X: np.asfortranarray(X, np.float32),
    "integers": lambda X: X.astype(np.int16),
    "big-endian": lambda X: X.astype(">f8"),
    "reversed strides": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned": record_field,
    "lists": np.ndarray.tolist,
    "frame": pd.DataFrame,
    "nullable frame": lambda X: pd.DataFrame(X).astype("Int64"),
    "csr": sparse.csr_matrix,
    "csc single": lambda X: sparse.csc_array(X, dtype=np.float32),
    "coo": sparse.coo_array,
    "64-bit indices": wide_indices,
    "unsorted duplicates": unsorted_halves,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_the_same_numbers(form, labelled):
    X, y, queries = labelled()
    X, queries = np.round(2 * X), np.round(2 * queries)
    plain, model = rkbs.SVC(tol=1e-8).fit(X, y), rkbs.SVC(tol=1e-8).fit(form(X), y)
    known = plain.decision_function(queries)
    assert_allclose(model.decision_function(form(queries)), known, atol=1e-6)
    assert_allclose(model.decision_function(queries), known, atol=1e-6)
    assert_allclose(plain.decision_function(form(queries)), known, atol=1e-10)


def test_a_sparse_matrix_is_left_as_it_was(labelled):
    X, y, _ = labelled()
    matrix = unsorted_halves(X)
    rkbs.SVC().fit(matrix, y)
    assert_array_equal(matrix.indices, unsorted_halves(X).indices)


def test_feature_names(labelled):
    X, y, _ = labelled()
    frame = pd.DataFrame(X, columns=list("abcde"))
    model = rkbs.SVC().fit(frame, pd.Series(y, dtype="category"))
    assert list(model.feature_names_in_) == list("abcde")
    assert_array_equal(model.predict(frame), rkbs.SVC().fit(X, y).predict(X))
    assert_array_equal(model.predict(frame[list("edcba")].assign(f="x")), model.predict(frame))
    with pytest.raises(ValueError, match=r"takes the columns \['a'\]"):
        model.predict(frame[list("edcb")])
    assert not hasattr(model.fit(X, y), "feature_names_in_")


@pytest.mark.parametrize(
    ("parameters", "function"),
    [
        ({"kernel": "rbf:sigma=2"}, lambda a, b: rbf_kernel(a, b, gamma=1 / 8)),
        ({"kernel": "matern:nu=2.5,sigma=2"}, Matern(2, nu=2.5)),
        ({"kernel": "poly:degree=2,coef0=1", "gamma": 0.5}, lambda a, b: (a @ b.T / 2 + 1) ** 2),
        ({"kernel": "0.5 * linear + rbf:gamma=1"}, lambda a, b: a @ b.T / 2 + rbf_kernel(a, b, 1)),
    ],
)
def test_specs(parameters, function, curve):
    X, y, queries = curve
    known = svm.SVR(kernel=function, tol=1e-7).fit(X, y).predict(queries)
    model = rkbs.SVR(tol=1e-7, **parameters).fit(X, y)
    assert_allclose(model.predict(queries), known, atol=1e-3)
    again = rkbs.SVR(tol=1e-7, kernel=model.kernel_).fit(X, y)
    assert_array_equal(again.predict(queries), model.predict(queries))


def test_a_parameter_that_the_spec_cannot_use_is_not_ignored_in_silence(curve):
    with pytest.warns(rkbs.FitWarning, match="gamma does not apply") as caught:
        rkbs.SVR(kernel="laplacian", gamma=3).fit(*curve[:2])
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"C": np.nan}, "C .*NaN"),
        ({"C": -1}, "C .*-1"),
        ({"C": "1"}, "C .*'1'"),
        ({"gamma": np.inf}, "gamma .*inf"),
        ({"gamma": np.nan}, "gamma .*NaN"),
        ({"gamma": "wide"}, "gamma .*'wide'"),
        ({"kernel": "poly", "degree": 1.5}, "degree .*1.5"),
        ({"kernel": "gauss"}, "no kernel .gauss"),
        ({"kernel": 3}, "kernel .*3"),
        ({"kernel": "rbf:width=1"}, "no parameter .width"),
        ({"kernel": "precomputed"}, "square"),
        ({"kernel": lambda a, b: a}, "shape"),
        ({"kernel": lambda a, b: np.full((len(a), len(b)), np.nan)}, "kernel's matrix .*NaN"),
        ({"tol": 0}, "tol must .*0"),
        ({"max_iter": -2}, "max_iter .*-2"),
        ({"probability": "yes"}, "probability .*'yes'"),
        ({"class_weight": {"fig": -1}}, "class 'fig' .*-1"),
        ({"decision_function_shape": "all"}, "decision_function_shape .*'all'"),
        ({"random_state": -1}, "random_state .*-1"),
    ],
)
def test_bad_parameters_are_named(parameters, message, labelled):
    with pytest.raises(ValueError, match=message):
        rkbs.SVC(**parameters).fit(*labelled()[:2])


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (rkbs.NuSVC(nu=0), "nu .*0"),
        (rkbs.NuSVC(nu=1), "classes '[a-z]+' and '[a-z]+'.*infeasible"),
        (rkbs.OneClassSVM(nu=np.nan), "nu .*NaN"),
        (rkbs.BanachSVC(space="rbf:p=0.5"), "p .*0.5"),
        (rkbs.BanachSVC(space=None), "space .*None"),
        (rkbs.BanachSVC(C=np.inf), "C .*inf"),
        (rkbs.ParzenClassifier(space="rbf", density=True), "density .*beside a space"),
        (rkbs.ParzenClassifier(priors=[1, 1, 1]), "priors .*density=True"),
        (rkbs.ParzenClassifier(density=True, priors=[1, 1]), "priors .*3 numbers"),
    ],
    ids=repr,
)
def test_other_estimators_name_theirs(estimator, message, labelled):
    with pytest.raises(ValueError, match=message):
        estimator.fit(*labelled()[:2])


@pytest.mark.parametrize(
    ("X", "y", "weights", "message"),
    [
        ([[0], [1]], ["a", "a"], None, "one class, 'a'"),
        (np.empty((0, 2)), [], None, "0 sample"),
        ([[0], [np.nan]], [0, 1], None, "NaN"),
        ([[0], [1]], [0, 1, 1], None, "3 labels for 2 rows"),
        ([[0], [1]], [0.5, 1.5], None, "continuous"),
        ([[0], [1]], [0, 1], [1, -1], "row 1 has -1"),
        ([[0], [1]], [0, 1], [1], "sample_weight has shape"),
    ],
)
def test_bad_data_is_named_and_the_last_fit_survives(X, y, weights, message, labelled):
    rows, labels, queries = labelled()
    model = rkbs.SVC().fit(rows, labels)
    known = model.predict(queries)
    with pytest.raises(ValueError, match=message):
        model.fit(X, y, weights)
    assert_array_equal(model.predict(queries), known)


def test_a_keyword_may_complete_a_spec_but_not_contradict_it(labelled):
    X, y, _ = labelled()
    model = rkbs.SVC(kernel="poly:degree=2", degree=2, gamma=0.5).fit(X, y)
    assert model.kernel_ == "poly:degree=2,gamma=0.5,coef0=0"
    for clash in [{"kernel": "poly:degree=2", "degree": 4}, {"kernel": "rbf:sigma=1", "gamma": 1}]:
        with pytest.raises(ValueError, match="one place"):
            rkbs.SVC(**clash).fit(X, y)


def test_an_empty_block_at_an_odd_address_adds_nothing():
    """Dask's workers make such arrays when they receive an empty shard."""
    empty = np.ndarray((0, 2), np.float64, buffer=bytearray(17), offset=1)
    assert rkbs.Embedding("rbf:sigma=1", 2).add(empty).total_weight == 0
