"""One table in every form that people have it in, and predictions in two of them."""

import io
import json
import struct
import zipfile
from datetime import date, datetime, time
from decimal import Decimal
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import rkbs

TRAIN = "--method", "svr", "--space", "table", "-o", "m.model"
FILES = {
    "pandas.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "placed.xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "pandas.parquet": lambda frame, path: frame.to_parquet(path, row_group_size=25),
    "polars.parquet": lambda frame, path: pl.from_pandas(frame).write_parquet(path),
    "spark.parquet": lambda frame, path: frame.to_parquet(path, flavor="spark", compression="gzip"),
}
FRAMES = {"pandas": lambda frame: frame, "polars": pl.from_pandas, "arrow": pa.Table.from_pandas}
ARROW_TYPES = {
    "decimal": pa.array([Decimal("-1.250"), None, Decimal("480.000")]),
    "wide decimal": pa.array([Decimal("-1.25"), None, Decimal(480)], pa.decimal128(30, 10)),
    "flag": pa.array([True, None, False]),
    "unsigned": pa.array([4_000_000_000, None, 7], pa.uint32()),
    "single": pa.array([0.5, float("nan"), -2.25], pa.float32()),
    "day": pa.array([date(1969, 12, 30), None, date(2024, 2, 29)]),
    "instant": pa.array([datetime(2020, 1, 2, 3), None, datetime(2024, 5, 6)], pa.timestamp("ns")),
    "time": pa.array([time(1, 30), None, time(18)]),
    "level": pa.array(["a", None, "b"]).dictionary_encode(),
    "nothing": pa.nulls(3),
}


@pytest.fixture
def orders():
    """Numbers, a category, gaps, a date, a text and a quantity."""
    random, rows = np.random.default_rng(4), 60
    words = ["late", "broken", "fine", "box", "very", "good", "café", 'a "gift",', "again\n"]
    frame = pd.DataFrame(
        {
            "mass": random.normal(5, 2, rows).round(3),
            "items": random.integers(1, 900, rows),
            "plan": pd.Categorical(random.choice(["plus", "basic", "über"], rows)),
            "paid": random.random(rows) < 0.4,
            "day": pd.Timestamp("2023-01-01") + pd.to_timedelta(random.choice(9000, rows), "h"),
            "remark": [" ".join(random.choice(words, 7)).strip() for _ in range(rows)],
        }
    )
    frame["cost"] = (frame.mass + frame.paid + frame.day.dt.month / 4).round(2)
    frame.loc[::9, "mass"] = frame.loc[1::7, "plan"] = frame.loc[2::11, "day"] = None
    return frame


def trained(program, tmp_path, name, *options):
    program("train", name, *TRAIN, *options)
    return json.loads((tmp_path / "m.model").read_text())


@pytest.mark.parametrize("name", FILES)
def test_each_file_gives_the_model_of_csv(name, orders, program, tmp_path):
    orders.to_csv(tmp_path / "t.csv", index=False)
    FILES[name](orders, tmp_path / name)
    assert trained(program, tmp_path, name) == trained(program, tmp_path, "t.csv")
    predictions = [program("predict", "m.model", it, "-o", "-") for it in (name, "t.csv")]
    assert predictions[0] == predictions[1]


@pytest.mark.parametrize("convert", FRAMES.values(), ids=FRAMES)
def test_each_frame_gives_the_model_of_csv(convert, orders, program, tmp_path):
    orders.to_csv(tmp_path / "t.csv", index=False)
    trained(program, tmp_path, "t.csv")
    known = np.array(program("predict", "m.model", "t.csv", "-o", "-").split(), dtype=float)
    fitted = rkbs.BanachSVR(space="table").fit(convert(orders.drop(columns="cost")), orders.cost)
    later = convert(orders[orders.columns[::-1]].assign(unused=pd.Timedelta(1, "s")))
    for model in fitted, rkbs.load(tmp_path / "m.model"):
        assert list(model.parts_) == list(fitted.parts_)
        assert_allclose(model.predict(later), known, rtol=1e-9)


@pytest.mark.filterwarnings("ignore::rkbs.FitWarning")
@pytest.mark.parametrize("cells", ARROW_TYPES.values(), ids=ARROW_TYPES)
def test_each_type_is_read_alike(cells, program, tmp_path):
    X = pa.table({"x": np.linspace(0.1, 0.9, 12), "typed": cells.take([0, 1, 2] * 4)})
    y = np.linspace(0.1, 0.9, 12) + [0, 1, 3] * 4
    pq.write_table(X.append_column("y", [y]), tmp_path / "t.parquet")
    trained(program, tmp_path, "t.parquet")
    known = np.array(program("predict", "m.model", "t.parquet", "-o", "-").split(), dtype=float)
    for frame in X, pl.from_arrow(X), X.to_pandas(), X.to_pandas(types_mapper=pd.ArrowDtype):
        assert_allclose(rkbs.load(tmp_path / "m.model").predict(frame), known, rtol=1e-9)
        assert_allclose(rkbs.BanachSVR(space="table").fit(frame, y).predict(X), known, rtol=1e-6)


@pytest.mark.parametrize("convert", FRAMES.values(), ids=FRAMES)
def test_all_that_is_no_stand_in_takes_a_raw_frame(convert, orders):
    raw, y = orders.drop(columns="cost"), (orders.cost > orders.cost.median()).to_numpy()
    X, reordered = convert(raw), convert(raw[raw.columns[::-1]])
    pipeline = make_pipeline(FunctionTransformer(), rkbs.BanachSVC(space="table"))
    for model in (
        rkbs.BanachSVC(space="rbf:p=1.5,nodes=64"),
        rkbs.ParzenClassifier(),
        rkbs.ParzenClassifier(density=True),
        rkbs.GridSearch(rkbs.BanachSVC(space="table"), {"C": [1]}, cv=2),
    ):
        assert_array_equal(model.fit(X, y).predict(reordered), model.fit(raw, y).predict(raw))
    search = rkbs.GridSearch(pipeline, {"banachsvc__C": [1]}, cv=2)
    assert search.fit(X, y).best_score_ == search.fit(raw, y).best_score_
    assert rkbs.two_sample_test(X, reordered, kernel="rbf", permutations=19).p_value > 0.5


def test_a_stored_number_is_never_taken_for_thousands(program, tmp_path):
    (tmp_path / "t.csv").write_text("x;y\n0,5;1\n1,234;2,5\n2,5;4\n1.234,5;9\n")
    trained(program, tmp_path, "t.csv")
    (tmp_path / "later.csv").write_text("x;y\n1,234;2\n")
    pq.write_table(pa.table({"x": [1.234]}), tmp_path / "later.parquet")
    answers = {program("predict", "m.model", f"later.{it}", "-o", "-") for it in ("csv", "parquet")}
    assert len(answers) == 1


def test_the_index_of_pandas_is_not_the_label(orders, program, tmp_path):
    shuffled = orders.sample(frac=1, random_state=0)
    shuffled.to_csv(tmp_path / "t.csv")
    shuffled.to_parquet(tmp_path / "t.parquet")
    assert trained(program, tmp_path, "t.parquet") == trained(program, tmp_path, "t.csv")


def test_a_sheet_may_have_a_title_a_total_and_a_remark(orders, program, tmp_path):
    rows = orders[["plan", "items", "cost"]]
    rows.to_csv(tmp_path / "t.csv", index=False)
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        rows.to_excel(book, index=False, startrow=2)
        sheet = book.sheets["Sheet1"]
        sheet.write("A1", "Orders of 2023")
        sheet.write_row("A64", ["Total", rows["items"].sum(), rows.cost.sum()])
        sheet.write("A66", "Source: our own books")
    assert trained(program, tmp_path, "t.xlsx") == trained(program, tmp_path, "t.csv")


def test_a_sheet_is_chosen_by_name_or_position(orders, program, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for name, rows in ("Old", 20), ("New", 30):
            orders[:rows].to_excel(book, sheet_name=name, index=False)
    for options, rows in ([], 20), (["--sheet", "new"], 30), (["--sheet", "2"], 30):
        assert json.loads(program("train", "t.xlsx", *TRAIN, "--json", *options))["rows"] == rows
    with pytest.raises(AssertionError, match=r'(?s)--sheet "3" matches no sheet.*"Old", "New"'):
        program("train", "t.xlsx", *TRAIN, "--sheet", "3")


def test_predictions_keep_their_text(program, tmp_path):
    rows = pd.DataFrame({"id": ["007", "=1+1", None, "-x"] * 3, "x": [0.5, 1.5, 8.5, 9.5] * 3})
    rows.assign(y=["=low", "=low", "@high", "@high"] * 3).to_parquet(tmp_path / "t.parquet")
    program("train", "t.parquet", "--ignore", "id", "-o", "m.model")
    for name in "p.csv", "p.parquet", "p.xlsx":
        options = ["--verbatim"] * name.endswith("csv")
        program("predict", "m.model", "t.parquet", "--keep", "id", "--scores", "-o", name, *options)
    known = pd.read_csv(tmp_path / "p.csv", dtype={"id": str}, float_precision="round_trip")
    assert list(known.prediction[:3]) == ["=low", "=low", "@high"]
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "p.parquet"), known, check_exact=True)
    with zipfile.ZipFile(tmp_path / "p.xlsx") as book:
        texts = set(ElementTree.fromstring(book.read("xl/sharedStrings.xml")).itertext())
        sheet = ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml"))
    assert texts == {*known.columns, "007", "=1+1", "-x", "=low", "@high"}
    assert sheet.find(".//{*}f") is None
    scores = [float(row[-1].findtext("{*}v")) for row in sheet.findall(".//{*}row")[1:]]
    assert scores == list(known.iloc[:, -1])


def test_long_parquet_keeps_its_order(program, tmp_path):
    x = np.random.default_rng(0).choice([-1.5, 1.5], 40_000)
    frame = pl.DataFrame({"key": [f"{row:0500}" for row in range(len(x))], "x": x, "y": x > 0})
    frame = frame.cast({"y": pl.Int8})
    frame[:20].drop("key").write_parquet(tmp_path / "few.parquet")
    frame.write_parquet(tmp_path / "t.parquet", row_group_size=30_000)
    program("train", "few.parquet", "--kernel", "rbf", "-o", "m.model")
    program("predict", "m.model", "t.parquet", "--keep", "key", "-o", "p.parquet")
    assert pq.read_metadata(tmp_path / "p.parquet").num_row_groups > 1
    assert pl.read_parquet(tmp_path / "p.parquet").rows() == frame.drop("x").rows()


def test_nested_columns_are_refused_by_name_unless_left_out(program, tmp_path):
    columns = {"tags": [[1, 2]] * 4, "x": [0.5, 1, 2, 4], "at": [{"a": 1, "b": 2}] * 4}
    pq.write_table(pa.table(columns | {"y": [1, 2, 3, 4.5]}), tmp_path / "t.parquet")
    with pytest.raises(AssertionError, match=r'lists or records.*"tags", "at"'):
        program("train", "t.parquet", *TRAIN)
    program("train", "t.parquet", *TRAIN, "--ignore", "tags,at")
    assert len(program("predict", "m.model", "t.parquet", "-o", "-").split()) == 4


def far_off_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, range(200))
        sheet.write("XFD1048576", "oops")


def one_long_text_in_many_cells(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write_column(0, 0, ["x" * 32_000] * 9000)


def zip_bomb(path, stated=1 << 31):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 100_000)
    sizes = (struct.pack("<I", size) for size in (100_000, stated))
    path.write_bytes(content.getvalue().replace(*sizes))


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (far_off_cell, "XFD1048576"),
        (one_long_text_in_many_cells, "400 times"),
        (zip_bomb, "400 times"),
        (lambda path: zip_bomb(path, stated=10), "damaged"),
        (lambda path: xlsxwriter.Workbook(path).close(), '"Sheet1" is empty'),
        (
            lambda path: pq.write_table(pa.table({"a": [0], "b": [1]}), path, compression="lz4"),
            "LZ4",
        ),
    ],
)
def test_limits(write, message, program, tmp_path):
    write(tmp_path / "t")
    with pytest.raises(AssertionError, match=message):
        program("train", "t", *TRAIN)
