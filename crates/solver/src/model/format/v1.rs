//! Version 1 of the model file. It is frozen, and uses none of the live types.
//!
//! A [`Raw`] value is one that version 2 writes alike: labels, inputs, and long lists of numbers.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

type Raw = Box<RawValue>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Document {
    format: String,
    version: u64,
    kind: Kind,
    model: Core,
}

impl Document {
    /// Version 2 only adds keys, and each may be absent.
    pub fn into_version_2(self) -> impl Serialize {
        Self { version: 2, ..self }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Kind {
    Classifier { classes: Raw, calibrations: Option<Raw> },
    Regressor { noise_scale: Option<f64> },
    Detector { marks: Option<Raw> },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Core {
    method: String,
    rows: u64,
    features: u64,
    schema: Schema,
    report: Report,
    scaler: Scaler,
    functions: Functions,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Schema {
    feature_names: Option<Raw>,
    label_name: Option<String>,
    zero_based: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Report {
    solves: Raw,
    warnings: Raw,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Scaler {
    scaling: String,
    features: Raw,
    shifts: Raw,
    divisors: Raw,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Functions {
    Expansion(Expansion),
    Means {
        expansion: Expansion,
        distances: Raw,
    },
    Densities {
        expansion: Expansion,
    },
    Nodes {
        space: Option<String>,
        fingerprint: Option<Raw>,
        support_rows: Option<Raw>,
        offsets: Raw,
        function: Raw,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Expansion {
    kernel: Option<String>,
    fingerprint: Raw,
    rows: Raw,
    functions: Raw,
    support: Raw,
}
