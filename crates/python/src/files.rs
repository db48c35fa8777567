//! The model file, which holds the labels themselves where a model in Python holds positions.

use std::fmt;
use std::path::PathBuf;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rkbs_kernel::{ErrorKind, error};
use rkbs_libsvm::LibsvmModel;
use rkbs_solver::{Conventions, Model};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use serde_json::Value;

use crate::job::{raise, run};
use crate::label::Label;
use crate::model::PyModel;

/// A label of any type, as its JSON.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Json(String);

impl fmt::Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<Value>(&self.0).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(|value| Self(value.to_string()))
    }
}

/// Writes a model. Each label comes as its JSON.
#[pyfunction]
pub fn save_model(
    model: &Bound<'_, PyModel>,
    path: PathBuf,
    names: (Option<Vec<String>>, Option<String>),
    labels: Vec<String>,
    conventions: (bool, bool),
    drops_serials: bool,
) -> PyResult<()> {
    let shared = model.get().0.clone();
    let written = run(model.py(), move |_| {
        let (plain_votes, text_labels) = conventions;
        let labels = labels.into_iter().map(Json).collect();
        let mut model = shared.with_labels(labels, Conventions { plain_votes, text_labels })?;
        if drops_serials {
            model = model.with_plain_matrix();
        }
        let mut schema = model.schema().clone();
        schema.feature_names = schema.feature_names.or(names.0);
        schema.label_name = names.1.or(schema.label_name);
        Ok(model.with_schema(schema)?.save(path))
    })?;
    written.map_err(|error| match error.kind() {
        ErrorKind::Io => PyOSError::new_err(error.to_string()),
        _ => raise(error),
    })
}

/// The model in a file of rkbs or LIBSVM, the JSON of each label, whether those are text, and
/// whether tied votes go to the first class.
#[pyfunction]
pub fn read_model(
    py: Python<'_>,
    content: Vec<u8>,
) -> PyResult<(PyModel, Vec<String>, bool, bool)> {
    run(py, move |_| {
        let model = if LibsvmModel::recognises(&content) {
            let model = LibsvmModel::from_text(content)?.to_model(|label| label)?;
            model.with_labels(
                labels_of(&model, |label| Json(label.to_string())),
                model.conventions(),
            )?
        } else if content.trim_ascii_start().starts_with(b"{") {
            Model::<Json>::from_json(content)?
        } else {
            return Err(error!(Model, "this is no model file of rkbs or LIBSVM"));
        };
        let labels = labels_of(&model, |label| label.0.clone());
        let Conventions { plain_votes, text_labels } = model.conventions();
        let by_position = model.with_labels(Label::all(labels.clone()), Conventions::default())?;
        Ok((by_position.into(), labels, text_labels, plain_votes))
    })
}

fn labels_of<L: rkbs_solver::Class, M>(model: &Model<L>, convert: impl Fn(&L) -> M) -> Vec<M> {
    match model {
        Model::Classifier(classifier) => classifier.classes().iter().map(convert).collect(),
        _ => Vec::new(),
    }
}
