"""Runs the rkbs programs, from the folder that RKBS_BIN names (by default target/debug)."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BIN = Path(os.environ.get("RKBS_BIN", ROOT / "target" / "debug")).resolve()

# LIBSVM's threads spin while they wait, which costs far more than these small problems do.
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def programs():
    return BIN


@pytest.fixture
def run():
    def run(line, status=0, stdin=None):
        program, *arguments = line.split()
        done = subprocess.run(
            [BIN / program, *arguments],
            input=stdin,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert done.returncode == status, done.stderr
        return done

    return run
