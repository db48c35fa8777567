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
    /// Version 3 adds the settings of the fit, which are absent where they are unknown.
    pub fn into_version_3(self) -> impl Serialize {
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
    report: Raw,
    scaler: Raw,
    functions: Raw,
    #[serde(default)]
    plain_matrix: bool,
}
