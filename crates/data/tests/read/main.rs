//! Reading and writing data files.

mod arff;
#[cfg(all(feature = "excel", feature = "parquet"))]
mod binary;
mod kinds;
mod labels;
mod matching;
mod properties;
mod raw;
mod rows;
mod sources;
mod svmlight;
mod tables;
mod writing;

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use rkbs_data::{Dataset, Reader, Source};
use rkbs_kernel::{Cell, Points, Result};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/read/files").join(name)
}

fn source(text: &(impl AsRef<[u8]> + ?Sized)) -> Source<'_> {
    Source::stream("input", text.as_ref())
}

fn read(text: &(impl AsRef<[u8]> + ?Sized)) -> Result<Dataset> {
    Reader::new().read(source(text))
}

/// A reader for a model that was trained on this data.
fn trained_on(data: &Dataset) -> Reader {
    Reader::new().for_model(data.schema(), data.points().features())
}

fn spellings(data: &Dataset) -> Vec<&str> {
    data.labels().map_or(Vec::new(), |labels| labels.spellings().collect())
}

/// Each row's features, with levels in quotes and `_` for a gap.
fn cells(data: &Dataset) -> Vec<String> {
    let points = data.points();
    let cell = |(column, value)| match points.cell(column, value) {
        Cell::Number(number) => number.to_string(),
        Cell::Level(name) => format!("'{name}'"),
        Cell::Missing => "_".into(),
    };
    let row = |values: Vec<f64>| Vec::from_iter(values.into_iter().enumerate().map(cell)).join(" ");
    points.iter().map(|point| row(point.to_vec())).collect()
}

#[track_caller]
fn assert_data(data: &Dataset, rows: &[impl AsRef<[f64]>], labels: &[&str]) {
    let actual: Vec<_> = data.points().iter().collect();
    assert!(*data.points() == Points::from_rows(rows).unwrap(), "{:?} {actual:?}", data.points());
    assert_eq!(spellings(data), labels);
}

#[track_caller]
fn assert_refused(result: Result<impl Debug>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} in {message}");
}

#[track_caller]
fn assert_noted(data: &Dataset, part: &str) {
    assert!(data.notes().iter().any(|note| note.contains(part)), "{part} in {:?}", data.notes());
}
