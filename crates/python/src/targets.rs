//! The library's rules for a column of labels, applied to `y`.

use pyo3::prelude::*;
use rkbs_kernel::error;
use rkbs_table::label;
use rkbs_table::text::{is_missing, quoted};

use crate::job::raise;
use crate::model::warn;

/// For each text, the position of the first that names the same class, or `None` for a missing value.
#[pyfunction]
pub fn label_classes(py: Python<'_>, texts: Vec<String>) -> PyResult<Vec<Option<usize>>> {
    let labels = Vec::from_iter(texts.iter().map(|text| text.trim()));
    let as_class = label::missing_word_as_class(&labels);
    warn(py, as_class.as_slice())?;
    let is_class = |it: &str| !is_missing(it) || (as_class.is_some() && label::may_name_class(it));
    let firsts = label::first_alike(&labels).into_iter().zip(&labels);
    Ok(firsts.map(|(first, text)| is_class(text).then_some(first)).collect())
}

/// The value of each text, or NaN for a missing value.
#[pyfunction]
pub fn label_values(texts: Vec<String>) -> PyResult<Vec<f64>> {
    let labels = Vec::from_iter(texts.iter().map(|text| text.trim()));
    let values = label::values(&labels).map_err(|it| raise(it.keeping_hints(|_| false)))?;
    match labels.iter().zip(&values).find(|(text, value)| value.is_nan() && !is_missing(text)) {
        Some((word, _)) => {
            Err(raise(error!(Data, "regression needs numbers, but y holds {}", quoted(word))))
        }
        None => Ok(values),
    }
}

/// Refuses classes that are about as many as their rows.
#[pyfunction]
pub fn check_classes(classes: usize, rows: usize) -> PyResult<()> {
    label::check_classes(classes, rows, None).map_err(raise)
}
