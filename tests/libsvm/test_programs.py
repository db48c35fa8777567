"""The flags, files and failures of the three programs."""

import random
import subprocess
from pathlib import Path

import pytest

DATA = "1 1:2 2:7\n-1 1:6 2:7 3:4\n1 1:3 2:7 3:1\n-1 1:5 2:7 3:3\n"


@pytest.fixture(autouse=True)
def data(in_own_folder):
    Path("data").write_text(DATA)


def test_scaling_saves_and_restores_its_ranges(run):
    scaled = run("rkbs-svm-scale -y 0 10 -s ranges data").stdout
    assert scaled == "10 1:-1 3:-1 \n0 1:1 3:1 \n10 1:-0.5 3:-0.5 \n0 1:0.5 3:0.5 \n"
    assert Path("ranges").read_text() == "y\n0 10\n-1 1\nx\n-1 1\n1 2 6\n3 0 4\n"
    done = run("rkbs-svm-scale -l 5 -u 6 -r ranges -", stdin="0 1:10 9:1\n3 1:4 3:2\n")
    assert done.stdout == "5 1:3 3:-1 \n20 \n"
    assert "index 9" in done.stderr


def test_numbers_print_as_in_c(run):
    draw = random.Random(1)
    values = [draw.uniform(-9, 9) * 10.0 ** draw.randint(-20, 20) for _ in range(2000)]
    values += [999999.5, 99999.95, 1e-4, 0.00009999996, 1e5, 1e16, 1e17, 0.5, 1234565.0]
    Path("data").write_text("".join(f"{value} 1:{value}\n" for value in values))
    Path("identity").write_text("x\n0 1\n1 0 1\n")
    assert run("rkbs-svm-scale -r identity data").stdout.splitlines() == [
        f"{value:.17g} 1:{value:g} " for value in values
    ]


def test_quiet_runs_print_only_the_cross_validation(run):
    for line in ["rkbs-svm-train -q data", "rkbs-svm-predict -q data data.model out"]:
        done = run(line)
        assert done.stdout + done.stderr == ""
    assert Path("out").read_text() == "1\n-1\n1\n-1\n"
    done = run("rkbs-svm-train -c 32768.0 -g 3.0517578125e-05 -v 5 -q data")
    assert done.stdout == "Cross Validation Accuracy = 100%\n"
    assert "more folds than rows" in done.stderr


def test_a_model_or_range_file_needs_no_final_line_break(run):
    head = "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0\nlabel 1 -1\n"
    Path("model").write_text(head + "nr_sv 1 1\nSV\n0.5 1: 1\n-0.5 1:-1")
    Path("query").write_text("1 1:2\n-1 1:-2\n")
    done = run("rkbs-svm-predict query model out")
    assert done.stdout == "Accuracy = 100% (2/2) (classification)\n"
    assert "may be cut short" in done.stderr
    Path("ranges").write_text("x\n0 1\n1 -2 6")
    assert run("rkbs-svm-scale -r ranges query").stdout == "1 1:0.5 \n-1 \n"


@pytest.mark.parametrize("kind", [0, 1, 2, 3])
def test_an_infinite_c_is_as_one_that_nothing_reaches(run, kind):
    Path("data").write_text(DATA)
    found = []
    for c in ["inf", "1e6"]:
        assert "converge" not in run(f"rkbs-svm-train -q -e 1e-8 -s {kind} -c {c} data m").stderr
        run("rkbs-svm-predict data m out")
        found.append([float(line) for line in Path("out").read_text().split()])
    assert found[0] == pytest.approx(found[1], abs=1e-6)


def test_an_empty_file_is_predicted_and_scaled(run):
    Path("data").write_text(DATA)
    Path("empty").touch()
    run("rkbs-svm-train data model")
    assert "(0/0) (classification)" in run("rkbs-svm-predict empty model out").stdout
    assert Path("out").read_text() == ""
    assert run("rkbs-svm-scale -s ranges -", stdin="").stdout == ""
    assert Path("ranges").read_text() == "x\n-1 1\n"


def test_the_noise_of_a_regression_is_told_in_libsvms_words(run):
    Path("data").write_text(DATA)
    lines = (
        "Prob. model for test data: target value = predicted value + z,\n"
        "z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma="
    )
    trained = run("rkbs-svm-train -s 3 -b 1 data model").stdout
    sigma = float(Path("model").read_text().split("probA ")[1].split()[0])
    assert f"{lines} {sigma:g}\n" in trained
    assert run("rkbs-svm-predict -b 1 data model out").stdout.startswith(f"{lines}{sigma:g}\nMean")


@pytest.mark.parametrize(
    ("flags", "content", "cause"),
    [
        ("-w9 2", DATA, "class 9 has a weight but no rows"),
        ("-s 1 -w1 2", DATA, "-w has no effect"),
        ("", "1.5 1:1\n2 1:2\n", "1.5 counts as 1"),
    ],
)
def test_doubts_are_warnings(flags, content, cause, run):
    Path("data").write_text(content)
    assert cause in run(f"rkbs-svm-train -q {flags} data").stderr
    assert Path("data.model").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train -s 5 data kept", "-s must be a whole number from 0 to 4"),
        ("train -c 1,5 data kept", '"1,5"'),
        ("train -c 0 data kept", "C must be positive"),
        ("train -g -1 data kept", "gamma must be positive"),
        ("train -t 1 -d -1 data kept", "degree"),
        ("train -s 2 -n 0 data kept", "nu must be"),
        ("train -s 3 -p -1 data kept", "epsilon"),
        ("train -s 1 -n 0.9 uneven kept", "infeasible"),
        ("train -m 0 data kept", "-m must be"),
        ("train -b 2 data kept", "0 or 1"),
        ("train -v 1 data", "-v must be"),
        ("train -w 2 data kept", "whole label"),
        ("train -t 4 data kept", "serial number"),
        ("train -z data", "no option"),
        ("train data -q", "options go before"),
        ("train -c", "needs a value"),
        ("train data data", "also an input"),
        ("train broken kept", "line 2"),
        ("train words kept", '"oak" is not a number'),
        ("train huge kept", "32 bits"),
        ("predict -b 1 data data.model kept", "no probabilities"),
        ("predict broken data.model kept", "line 2"),
        ("predict data data kept", "no LIBSVM model"),
        ("predict data data.model", "Usage"),
        ("predict short matrix.model kept", "1 kernel values"),
        ("scale -l 1 -s kept data", "not below"),
        ("scale -s kept -r data data", "together"),
        ("scale -r kept data", "range file"),
    ],
)
def test_a_failure_names_its_cause_and_keeps_the_output(line, cause, run):
    files = {
        "kept": "as it was\n",
        "broken": "1 1:1\n-1 1:x\n",
        "words": "1 1:1\noak 1:2\n",
        "huge": "1 1:1\n1e10 1:2\n",
        "uneven": "1 1:1\n1 1:2\n1 1:3\n2 1:4\n",
        "matrix": "1 0:1 1:1 2:0\n2 0:2 1:0 2:1\n",
        "short": "1 0:1 1:1\n",
    }
    for name, content in files.items():
        Path(name).write_text(content)
    run("rkbs-svm-train data")
    run("rkbs-svm-train -t 4 matrix")
    before = {path: path.read_text() for path in Path().iterdir()}
    done = run(f"rkbs-svm-{line}", status=1)
    error, *hints = done.stderr.splitlines()
    assert cause in error and all(hint.startswith("hint: ") for hint in hints)
    assert {path: path.read_text() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--scale standard", "standard scaling"),
        ("--kernel laplacian", "its kernel is laplacian"),
        ("--method parzen", "only SVMs"),
        ("--space linear:p=1.5", "Banach space"),
    ],
)
def test_export_says_why_a_model_has_no_form(options, cause, run):
    run(f"rkbs train data -o model {options}")
    assert cause in run("rkbs export model -o out", status=1).stderr
    assert not Path("out").exists()


def test_a_closed_pipe_ends_quietly(programs):
    Path("data").write_text(DATA * 20_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([programs / "rkbs-svm-scale", "data"], **pipes) as process:
        assert process.stdout.readline() == b"1 1:-1 3:-1 \n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
