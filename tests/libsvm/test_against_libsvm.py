"""Compares the programs with real LIBSVM, the `libsvm-official` package.

That package has no programs, so its C library trains, saves, loads and predicts in their place.
"""

import re
from ctypes import c_double
from pathlib import Path

import numpy as np
import pytest
from libsvm import svmutil
from libsvm.svm import gen_svm_nodearray, libsvm
from numpy.testing import assert_allclose, assert_array_equal

ROWS = 240
KERNELS = {
    "linear": "-t 0",
    # LIBSVM rounds kernel values to f32. Large ones put its objective off by over 1e-5.
    "polynomial": "-t 1 -d 3 -g 0.1 -r 0.5",
    "rbf": "-t 2",
    "sigmoid": "-t 3 -g 0.05 -r -0.2",
    "precomputed": "-t 4",
}
# The labels, in order of first appearance, and the flags. No labels means regression.
PROBLEMS = {
    "c_svc": ([-1, 1], "-s 0 -c 2"),
    "c_svc_weighted": ([7, -2, 5, 3], "-s 0 -w7 3 -w-2 0.5 -w7 0.7"),
    "nu_svc": ([0, 1], "-s 1 -n 0.6"),
    "nu_svc_multiclass": ([3, 1, 2], "-s 1 -n 0.65"),
    "one_class": ([1, -1], "-s 2 -n 0.3"),
    "epsilon_svr": ([], "-s 3 -c 2 -p 0.2"),
    "nu_svr": ([], "-s 4 -c 2 -n 0.4"),
}


def write_data(labels, precomputed=False):
    """Writes the files `train` and `test`: overlapping classes, with some values absent."""
    random = np.random.default_rng(len(labels))
    count = max(len(labels), 1)
    classes = np.arange(2 * ROWS) % count
    x = 1 + 0.9 * np.eye(6)[classes] + random.normal(0, 0.6, (2 * ROWS, 6))
    x *= random.random(x.shape) < 0.9
    x[:ROWS, 5] = 0  # A feature that only the test data has.
    noisy = np.sin(x[:, 0]) + 0.5 * x[:, 1] + random.normal(0, 0.2, 2 * ROWS)
    y = np.array(labels)[classes] if labels else noisy
    if precomputed:
        values = np.exp(-0.3 * np.abs(x[:, None] - x[:ROWS]).sum(axis=2))
        rows = [enumerate([i + 1, *row]) for i, row in enumerate(values.tolist())]
    else:
        rows = [[(i, v) for i, v in enumerate(row, 1) if v] for row in x.tolist()]
    lines = [
        f"{label} " + " ".join(f"{index}:{value}" for index, value in row) + "\n"
        for label, row in zip(y.tolist(), rows, strict=True)
    ]
    # Precomputed rows may be a subset, in any order.
    Path("train").write_text("".join(lines[:ROWS][:: -1 if precomputed else 1][:-12]))
    Path("test").write_text("".join(lines[ROWS:]))


def libsvm_train(flags, capfd):
    """Writes the model `theirs`, and returns what LIBSVM printed."""
    y, x = svmutil.svm_read_problem("train")
    problem = svmutil.svm_problem(y, x, isKernel="-t 4" in flags)
    capfd.readouterr()
    svmutil.svm_save_model("theirs", svmutil.svm_train(problem, flags))
    return capfd.readouterr().out


def libsvm_predict(model, probability=False):
    """The predictions for `test`, their measures, and the values or probabilities."""
    # Not svmutil.svm_predict, which overruns its buffer for nu-SVC with three classes.
    y, x = svmutil.svm_read_problem("test")
    loaded = svmutil.svm_load_model(model)
    classes = loaded.get_nr_class()
    values = (c_double * (classes if probability else classes * (classes - 1) // 2))()
    predict = libsvm.svm_predict_probability if probability else libsvm.svm_predict_values
    labels, rows = [], []
    for row in x:
        nodes, _ = gen_svm_nodearray(row, isKernel=0 in row)
        labels.append(predict(loaded, nodes, values))
        rows.append(list(values))
    return np.array(labels), svmutil.evaluations(y, labels), np.array(rows)


def printed(name, log):
    return [float(value) for value in re.findall(rf"\b{name} = ([^,\s]+)", log)]


def header(model):
    lines = Path(model).read_text().split("\nSV\n")[0].splitlines()
    return {key: values for key, *values in map(str.split, lines)}


def numbers(words):
    return np.array(words, dtype=float)


every_kernel = pytest.mark.parametrize("kernel", KERNELS)
every_problem = pytest.mark.parametrize("problem", PROBLEMS)


@every_kernel
@every_problem
def test_training_reaches_the_same_optimum(problem, kernel, run, capfd):
    labels, flags = PROBLEMS[problem]
    write_data(labels, kernel == "precomputed")
    flags = f"{flags} {KERNELS[kernel]} -e 1e-6"
    theirs = libsvm_train(flags, capfd)
    ours = run(f"rkbs-svm-train {flags} train ours").stdout

    expected, found = header("theirs"), header("ours")
    assert list(found) == list(expected)
    for key in ["svm_type", "kernel_type", "nr_class", "label"]:
        assert found.get(key) == expected.get(key)
    for key in ["degree", "gamma", "coef0"]:
        assert_array_equal(numbers(found.get(key, [])), numbers(expected.get(key, [])))
    assert len(printed("obj", ours)) == len(printed("obj", theirs)) > 0

    their_labels, _, their_values = libsvm_predict("theirs")
    our_labels, _, our_values = libsvm_predict("ours")
    if kernel == "sigmoid":
        # Not convex, so the two may stop at different stationary points.
        assert np.corrcoef(our_values.ravel(), their_values.ravel())[0, 1] > 0.98
        return
    assert_allclose(printed("obj", ours), printed("obj", theirs), rtol=1e-5)
    for name in ["rho", "nu", "C", "epsilon"]:
        assert_allclose(printed(name, ours), printed(name, theirs), 1e-3, 1e-3)
    for name in ["nSV", "nBSV"]:
        assert_allclose(printed(name, ours), printed(name, theirs), atol=1)
    assert_allclose(our_values, their_values, atol=1e-3 * np.abs(their_values).max())
    if labels:
        assert np.mean(our_labels == their_labels) > 0.99


@every_kernel
@every_problem
def test_each_side_reads_the_others_model(problem, kernel, run, capfd):
    labels, flags = PROBLEMS[problem]
    write_data(labels, kernel == "precomputed")
    flags = f"{flags} {KERNELS[kernel]} -b 1"
    libsvm_train(flags, capfd)
    run(f"rkbs-svm-train {flags} train ours")
    assert list(header("ours")) == list(header("theirs"))

    for model in ["theirs", "ours"]:
        expected, (accuracy, mse, correlation), values = libsvm_predict(model)
        summary = run(f"rkbs-svm-predict test {model} out").stdout
        assert_allclose(np.loadtxt("out"), expected, rtol=0, atol=1e-9)
        if not labels:
            assert summary == (
                f"Mean squared error = {mse:g} (regression)\n"
                f"Squared correlation coefficient = {correlation:g} (regression)\n"
            )
            sigma = float(header(model)["probA"][0])
            summary = run(f"rkbs-svm-predict -b 1 test {model} out").stdout
            assert f"sigma={sigma:g}\n" in summary
            continue
        right = round(accuracy * ROWS / 100)
        assert summary == f"Accuracy = {accuracy:g}% ({right}/{ROWS}) (classification)\n"

        order = header(model).get("label")
        if len(labels) == 2:
            run(f"rkbs predict {model} test --scores -o out")
            sign = -1 if order and int(order[0]) < int(order[1]) else 1
            assert_array_equal(np.loadtxt("out")[:, 0], expected)
            assert_allclose(sign * np.loadtxt("out")[:, 1], values[:, 0], 0, 1e-9)

        expected, _, probabilities = libsvm_predict(model, probability=True)
        run(f"rkbs-svm-predict -b 1 test {model} out")
        assert Path("out").read_text().splitlines() == [
            " ".join(["labels", *order]) if order else "label normal outlier",
            *(
                " ".join(f"{value:g}" for value in [label, *row])
                for label, row in zip(expected, probabilities, strict=True)
            ),
        ]

    # The folds differ, so the two calibrations agree only as two samples do.
    if labels:
        ours, theirs = (libsvm_predict(model, True)[2] for model in ["ours", "theirs"])
        assert np.abs(ours - theirs).mean() < 0.04
    else:
        ours, theirs = (numbers(header(model)["probA"]) for model in ["ours", "theirs"])
        assert_allclose(ours, theirs, rtol=0.1)


def test_one_class_marks_are_libsvms(run, capfd):
    write_data([1, -1])
    flags = "-s 2 -t 0 -n 0.43 -e 1e-7 -b 1"
    libsvm_train(flags, capfd)
    run(f"rkbs-svm-train {flags} train ours")
    ours, theirs = (numbers(header(m)["prob_density_marks"]) for m in ["ours", "theirs"])
    # The few rows on the boundary may count for either side.
    assert_allclose(ours, theirs, atol=0.02 * np.ptp(theirs))


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        ([-1, 1], "--kernel rbf:sigma=2"),
        ([7, -2, 5], "--kernel poly:degree=2,coef0=1 --method nu-svc"),
        ([1, -1], "--method one-class"),
        ([], "--kernel sigmoid:gamma=0.05 --method svr"),
    ],
)
def test_libsvm_reads_an_exported_model(labels, options, run):
    write_data(labels)
    run(f"rkbs train train -o model {options}")
    run("rkbs export model -o exported")
    run(f"rkbs predict model test -o out {'--scores' if labels else ''}")
    ours = np.loadtxt("out", ndmin=2)
    predicted, _, values = libsvm_predict("exported")
    if len(labels) > 2:
        is_tied = np.ptp(np.round(ours[:, 1:]), axis=1) == 0
        assert_array_equal(ours[~is_tied, 0], predicted[~is_tied])
    else:
        assert_allclose(ours[:, [0, -1]], np.c_[predicted, values], rtol=0, atol=1e-9)


@pytest.mark.parametrize("problem", ["c_svc_weighted", "one_class", "nu_svr"])
def test_leave_one_out_gives_libsvms_result(problem, run):
    labels, flags = PROBLEMS[problem]
    write_data(labels)
    Path("train").write_text("".join(Path("train").read_text().splitlines(True)[:60]))
    flags += " -q -e 1e-7 -v 60"
    expected = svmutil.svm_train(*svmutil.svm_read_problem("train"), flags)
    lines = run(f"rkbs-svm-train {flags} train").stdout.splitlines()
    assert all(line.startswith("Cross Validation ") for line in lines)
    assert float(lines[0].split()[-1].rstrip("%")) == pytest.approx(expected, 1e-4)
    assert not Path("train.model").exists()


@pytest.mark.parametrize("flags", ["-b 0", "-b 1 -s 1"])
def test_a_single_class_gives_libsvms_file(flags, run, capfd):
    write_data([4])
    libsvm_train(f"-g 0.5 {flags}", capfd)
    assert "one class" in run(f"rkbs-svm-train -g 0.5 {flags} train").stderr
    assert Path("train.model").read_text() == Path("theirs").read_text()
    assert "= 100% " in run(f"rkbs-svm-predict {flags[:4]} test theirs out").stdout
    assert Path("out").read_text().endswith("4 1\n" if "-b 1" in flags else "4\n4\n")
