"""Amounts, dates, IDs and words among numbers are read from a frame as from a file."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rkbs

INPUTS = Path(__file__).parents[2] / "crates" / "cli" / "tests" / "program" / "inputs"
pytestmark = pytest.mark.filterwarnings("ignore::rkbs.FitWarning")


def read(name, **options):
    frame = pd.read_csv(INPUTS / f"{name}.csv", **options)
    return frame.iloc[:, :-1], frame.iloc[:, -1]


@pytest.mark.parametrize(
    "name",
    [
        "money",
        "percent",
        "units",
        "numbers-with-words",
        "dash-gap",
        "infinity",
        "one-comma",
        "row-id",
        "py-text-numbers",
        "drop-missing-left-out",
    ],
)
def test_a_frame_gives_the_programs_columns_and_answers(name, program, tmp_path):
    X, y = read(name)
    model = rkbs.BanachSVC(space="table").fit(X, y)
    rkbs.save(model, tmp_path / "frame.model")
    file = INPUTS / f"{name}.csv"
    columns = json.loads(program("train", file, "--method", "parzen", "--json"))["columns"]
    assert json.loads(program("info", "frame.model", "--json"))["columns"] == columns
    assert program("predict", "frame.model", file, "-o", "-").split() == list(model.predict(X))
    assert model.score(X, y) > 0.75


def test_thousands_held_as_text_are_not_decimals():
    X, clean = (
        pd.read_csv(INPUTS / name, sep=";", dtype={"miete": kind})
        for name, kind in [("thousands.csv", str), ("thousands.ref.csv", int)]
    )
    y = clean.flaeche
    ours, known = (rkbs.BanachSVR(space="table").fit(it[["miete"]], y) for it in (X, clean))
    np.testing.assert_allclose(ours.predict(X[["miete"]]), known.predict(clean[["miete"]]))
    with pytest.raises(ValueError, match='"1,234" may mark decimals or thousands'):
        ours.fit(pd.DataFrame({"a": ["1,234", "2,345"]}), [0.0, 1.0])


@pytest.mark.parametrize("parse_dates", [False, ["sold"]])
def test_dates_are_features(parse_dates):
    X, y = read("dates", parse_dates=parse_dates)
    model = rkbs.BanachSVR(space="table").fit(X[:120], y[:120])
    assert model.score(X[120:], y[120:]) > 0.95


@pytest.mark.parametrize(("name", "least"), [("row-id", 0.72), ("level-case", 1)])
def test_later_rows_are_judged_by_what_matters(name, least):
    model = rkbs.BanachSVC(space="table").fit(*read(name))
    assert model.score(*read(f"{name}.new")) >= least
