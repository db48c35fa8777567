//! The library's rules for text, which an ONNX graph must follow.

use pyo3::prelude::*;
use rkbs_table::{number, text};

#[pyfunction]
pub fn missing_words() -> Vec<&'static str> {
    text::MISSING_WORDS.to_vec()
}

/// The characters that are trimmed from the ends of a cell.
#[pyfunction]
pub fn outer_spaces() -> String {
    (char::MIN..=char::MAX).filter(|c| c.is_whitespace()).collect()
}

#[pyfunction]
pub fn as_number(name: &str) -> Option<f64> {
    number::as_number(name)
}

/// What the spellings of one level have in common.
#[pyfunction]
pub fn level_key(name: &str) -> String {
    text::level_key(name)
}
