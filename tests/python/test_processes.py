"""Signals, threads and forks. Each gets an interpreter of its own, so that a hang is a failure."""

import os
import subprocess
import sys
import textwrap

import pytest

import rkbs

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it needs signals and fork")

PRELUDE = """
import multiprocessing, os, pickle, signal, threading, time
import numpy as np
import rkbs
random = np.random.default_rng(0)
X, y = random.normal(size=(200_000, 20)), random.integers(2, size=200_000)
"""


def run(script, **environment):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=120, env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_ctrl_c_stops_every_long_call():
    """Each call would take minutes, and the thread that interrupts it needs the GIL to do so."""
    script = """
    signal.signal(signal.SIGINT, signal.default_int_handler)
    small = rkbs.SVC().fit(X[:50], y[:50])
    known = small.decision_function(X[:5])
    calls = [
        lambda: small.set_params(C=1000).fit(X, y),
        lambda: rkbs.BanachSVC(C=1000).fit(X, y),
        lambda: rkbs.GridSearch(rkbs.SVC()).fit(X, y),
        lambda: rkbs.two_sample_test(X[::2], X[1::2], kernel="rbf"),
    ]

    def interrupt_once_busy(start):
        while time.process_time() < start + 0.5:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    for call in calls:
        threading.Thread(target=interrupt_once_busy, args=[time.process_time()]).start()
        try:
            call()
        except KeyboardInterrupt:
            print("stopped")
    # The work itself ends too, and not only the wait for it.
    spent = -1
    while time.process_time() - spent > 0.01:
        spent = time.process_time()
        time.sleep(0.2)
    print((small.decision_function(X[:5]) == known).all())
    """
    assert run(script) == ["stopped"] * 4 + ["True"]


def test_ctrl_c_stops_calls_whose_every_row_is_costly():
    """The work is counted in processor time, which does not depend on the machine's load."""
    script = """
    signal.signal(signal.SIGINT, signal.default_int_handler)
    wide = random.normal(size=(16_000, 400))
    model = rkbs.ParzenClassifier(kernel="laplacian", density=True).fit(wide, y[:16_000])
    embedding = rkbs.Embedding("rbf:sigma=20,nodes=16384", 400)

    def interrupt_once_busy(start):
        while time.process_time() < start + 0.3:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    for call in [model.predict_proba, embedding.add]:
        start = time.process_time()
        threading.Thread(target=interrupt_once_busy, args=[start]).start()
        try:
            call(wide)
        except KeyboardInterrupt:
            spent = -1
            while time.process_time() - spent > 0.01:
                spent = time.process_time()
                time.sleep(0.2)
            print(spent - start < 2.5)
    """
    assert run(script, RAYON_NUM_THREADS="2") == ["True"] * 2


def test_a_child_forked_during_a_first_prediction_can_predict():
    """Each trial starts from a process that has filled no lazy value since the import."""
    script = """
    def in_child(work):
        if not (child := os.fork()):
            signal.alarm(40)
            os._exit(work())
        return child

    def predict(model):
        return int(len(model.predict(wide[:40])) + len(model.predict(wide[:2])) != 42)

    def trial():
        model, children = pickle.loads(saved), []
        first = threading.Thread(target=predict, args=[model])
        first.start()
        while first.is_alive() and len(children) < 12:
            # The child waits, so that it leaves the processor to the prediction.
            children.append(in_child(lambda: time.sleep(0.1) or predict(model)))
            time.sleep(0.001)
        return int(any([os.waitpid(child, 0)[1] for child in children]))

    def fit():
        model = rkbs.ParzenClassifier().fit(wide, y[:6000])
        with open(sender, "wb") as pipe:
            pickle.dump(model, pipe)
        return 0

    wide = random.normal(size=(6000, 128)).round(1)
    receiver, sender = os.pipe()
    in_child(fit)
    os.close(sender)
    saved = open(receiver, "rb").read()
    for _ in range(4):
        assert os.waitpid(in_child(trial), 0)[1] == 0
    """
    run(script, RAYON_NUM_THREADS="4")


def test_a_forked_child_can_work():
    script = """
    def work(_):
        refit = rkbs.SVC().fit(X[:1500], y[:1500])
        return np.array([refit.decision_function(X[:3000]), model.decision_function(X[:3000])])

    model = rkbs.SVC().fit(X[:1500], y[:1500])
    known = work(0)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(rkbs.get_threads(), (np.array(pool.map(work, range(2))) == known).all())
    """
    assert run(script, RAYON_NUM_THREADS="3") == ["3", "True"]


def test_thread_limits(monkeypatch):
    monkeypatch.delenv("RAYON_NUM_THREADS", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    assert rkbs.get_threads() == 5
    rkbs.set_threads(3)
    assert rkbs.get_threads() == 3
    with pytest.raises(ValueError, match="-1"):
        rkbs.set_threads(-1)


def test_the_packages_command_is_the_program(program, tmp_path):
    def run(*arguments):
        script = "import sys, rkbs_program; sys.exit(rkbs_program.main())"
        command = [sys.executable, "-c", script, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    assert run("generate", "moons", "--rows", "9").stdout == program(
        "generate", "moons", "--rows", "9"
    )
    assert [run(*it).returncode for it in (["--help"], ["info", "absent"], ["fly"])] == [0, 1, 2]
