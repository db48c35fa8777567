//! What must hold for any input, shared by the targets that read data files.

pub mod models;

use std::fmt::Display;

use rkbs_data::{Dataset, Reader, Source, Writer};
use rkbs_solver::Encoder;

/// Reads the input as one file, and as two if it holds a form feed: the second against the first.
pub fn check_reading(reader: &Reader, input: &[u8]) {
    let mut files = input.splitn(2, |&byte| byte == b'\x0c');
    let first = files.next().unwrap_or_default();
    let second = files.next().unwrap_or(first);

    if let Some((a, b)) = accepted(reader.read_pair(source(first), source(second))) {
        assert_eq!(a.points().features(), b.points().features());
    }
    let Some(data) = accepted(reader.read(source(first))) else { return };
    check_dataset(&data);
    let encoder = Encoder::fit(data.points());
    let encoded = encoder.transform(data.points()).unwrap();
    if !data.points().is_raw() {
        check_round_trip(&data);
    }

    let reader = reader.clone().for_model(data.schema(), data.points().features());
    if let Some(test) = accepted(reader.read(source(second))) {
        check_dataset(&test);
        assert!(test.points().features() >= data.points().features());
        if test.table().is_some() {
            assert_eq!(encoder.transform(test.points()).unwrap().features(), encoded.features());
        }
        let chunks = reader.chunks(source(second)).unwrap();
        let rows: usize = chunks.map(|chunk| chunk.unwrap().points().len()).sum();
        assert_eq!(rows, test.points().len());
    }
}

fn source(bytes: &[u8]) -> Source<'_> {
    Source::stream("input", bytes)
}

/// The value, or nothing after checking the message.
fn accepted<T>(result: Result<T, impl Display>) -> Option<T> {
    result.map_err(|error| check_message(&error.to_string())).ok()
}

fn check_message(message: &str) {
    assert!(message.starts_with("input: ") && !message.contains(char::is_control), "{message:?}");
}

fn check_dataset(data: &Dataset) {
    let rows = data.points().len();
    assert!(rows > 0);
    assert!(accepted(data.class_labels()).is_none_or(|classes| classes.len() == rows));
    assert!(accepted(data.targets()).is_none_or(|targets| targets.len() == rows));
    data.notes().iter().for_each(|note| check_message(note));
}

fn check_round_trip(data: &Dataset) {
    let mut text = Vec::new();
    Writer::new(data.points()).schema(data.schema()).svmlight(&mut text).unwrap();
    let reader = Reader::new().for_model(data.schema(), data.points().features());
    assert_eq!(reader.read(source(&text)).unwrap().points(), data.points());
}
