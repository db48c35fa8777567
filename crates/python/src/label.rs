//! Python's labels, as the library sees them.

use std::fmt;
use std::sync::Arc;

use pyo3::prelude::*;
use rkbs_kernel::error;
use rkbs_table::label;
use rkbs_table::text::{is_missing, quoted};
use serde::{Deserialize, Serialize};

use crate::job::raise;
use crate::model::warn;

/// A label's position among the sorted labels. The label itself stays in Python, and only lends
/// its name to messages.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Label {
    pub position: usize,
    #[serde(skip)]
    name: Option<Arc<str>>,
}

impl Label {
    pub fn unnamed(position: usize) -> Self {
        Self { position, name: None }
    }

    pub fn all(names: Vec<String>) -> Vec<Self> {
        let label = |(position, name): (usize, String)| Self { position, name: Some(name.into()) };
        names.into_iter().enumerate().map(label).collect()
    }

    /// The label of this name, or one that equals none of them.
    pub fn among(labels: &[Self], name: &str) -> Self {
        let found = labels.iter().find(|label| label.name.as_deref() == Some(name));
        found.cloned().unwrap_or(Self { position: labels.len(), name: None })
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => f.write_str(name),
            None => self.position.fmt(f),
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

/// For each text, the position of the first that names the same class, or `None` for a gap.
#[pyfunction]
pub fn label_classes(py: Python<'_>, texts: Vec<String>) -> PyResult<Vec<Option<usize>>> {
    let labels = Vec::from_iter(texts.iter().map(|text| text.trim()));
    let as_class = label::gap_word_as_class(&labels);
    warn(py, as_class.as_slice())?;
    let is_class = |it: &str| !is_missing(it) || (as_class.is_some() && label::may_name_class(it));
    let firsts = label::first_alike(&labels).into_iter().zip(&labels);
    Ok(firsts.map(|(first, text)| is_class(text).then_some(first)).collect())
}

/// The value of each text, or NaN for a gap.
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
