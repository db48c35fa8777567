//! Version 2 of the model file. It is frozen, and uses none of the live types.
//!
//! A [`Raw`] value is one that version 3 writes alike.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

type Raw = Box<RawValue>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Document {
    format: String,
    version: u64,
    kind: Raw,
    model: Core,
}

impl Document {
    /// Version 3 adds the settings of the fit, which are absent where they are unknown, and keeps
    /// the hints of a warning apart.
    pub fn into_version_3(mut self) -> impl Serialize {
        for warning in &mut self.model.report.warnings {
            // Backticks marked the names of settings.
            warning.pieces = [warning.message.replace('`', "")];
        }
        Self { version: 3, ..self }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Core {
    method: String,
    rows: u64,
    features: u64,
    schema: Raw,
    report: Report,
    scaler: Raw,
    functions: Raw,
    #[serde(default)]
    plain_matrix: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Report {
    solves: Raw,
    warnings: Vec<Warning>,
}

/// It is read as version 2 has it, and written as version 3 does.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Warning {
    kind: String,
    #[serde(skip_serializing)]
    message: String,
    #[serde(skip_deserializing, rename(serialize = "message"))]
    pieces: [String; 1],
    #[serde(skip_deserializing)]
    hints: [String; 0],
}
