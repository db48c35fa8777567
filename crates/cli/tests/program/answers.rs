//! `predict --interval` and `--reasons`.

use crate::harness::{Folder, assert_has, assert_near, repository};

/// A quantity `y` that follows `=a`, and a class `side` that follows `b`.
fn folder() -> Folder {
    let row = |at: u32| {
        let (a, b) = (at * 7 % 30, at * 11 % 30);
        format!("{a},{b},{},{}.5\n", if b < 15 { 9 } else { 10 }, 3 * a + at % 4)
    };
    let table = format!("=a,b,side,y\n{}", String::from_iter((0..30).map(row)));
    Folder::new().with("d", table).with("one", "=a,b\n28,3\n")
}

/// The header and the cells of the first row.
fn first_row(csv: &str) -> (&str, Vec<&str>) {
    let mut lines = csv.lines();
    (lines.next().unwrap(), lines.next().unwrap().split(',').collect())
}

/// The numbers among some cells, added up.
fn sum(cells: &[&str]) -> f64 {
    cells.iter().filter_map(|cell| cell.parse::<f64>().ok()).sum()
}

#[test]
fn one_row_gets_an_interval_and_reasons_in_every_format() {
    let folder = folder();
    folder.ok("train d --ignore side --task regress -o m");
    let outcome = folder.ok("predict m one --interval 0.9 --reasons 5");
    let (header, row) = first_row(&outcome.out);
    assert_eq!(header, "prediction,lower,upper,reason_1,effect_1,reason_2,effect_2,rest,baseline");
    assert_eq!([row[3], row[5]], ["'=a", "b"]);
    assert!(sum(&row[1..2]) < 86.0 && 86.0 < sum(&row[2..3]), "{row:?}");
    assert_near(sum(&row[3..]), sum(&row[..1]), 1e-9);
    assert_has(&outcome.err, &["apostrophe"]);
    for file in ["out.xlsx", "out.parquet"] {
        folder.ok(&format!("predict m one --interval 0.9 --reasons 5 -o {file}"));
        let read = rkbs::data::Reader::new().keep(["reason_1", "upper"]);
        let read = read.read(folder.path(file)).unwrap();
        assert_eq!(read.input_rows().next().unwrap().0, ["=a", row[2]]);
    }
    folder.refuses("predict m one --interval 0.99", &["199 held-out rows", "lower level"]);
}

#[test]
fn the_reasons_of_two_classes_add_up_to_the_score() {
    let folder = folder();
    for options in ["", "--kernel rbf", "--method parzen", "--space rbf:p=1.5"] {
        folder.ok(&format!("train d --label side --ignore y -o m {options}"));
        let csv = folder.ok("predict m one --scores --reasons 1").out;
        let row = first_row(&csv).1;
        assert_eq!(row[2], "b", "{options}");
        assert_near(sum(&row[2..]), sum(&row[1..2]), 1e-9);
    }
    folder.refuses("predict m one --interval 0.9", &["--interval is for a regression"]);
}

#[test]
fn an_older_model_has_reasons_but_no_intervals() {
    let old = std::fs::read(repository().join("crates/rkbs/tests/formats/saved/1/svr.json"));
    let folder = Folder::new().with("m", old.unwrap()).with("one", "0 1:0.5 2:-1\n");
    let csv = folder.ok("predict m one --reasons 2").out;
    let row = first_row(&csv).1;
    assert_near(sum(&row[1..]), sum(&row[..1]), 1e-9);
    folder.refuses("predict m one --interval 0.9", &["no intervals", "--probability"]);
}
