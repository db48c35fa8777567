//! The settings that a message can name.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How a front writes a setting, with its value if the message gives one.
pub type Spelling = fn(Setting, Option<&str>) -> String;

/// Something that a user can set. It prints as the name of its builder method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Setting {
    Balanced,
    C,
    CacheMb,
    Categorical,
    CellRows,
    ClassWeight,
    Columns,
    DateOrder,
    Decimal,
    Delimiter,
    DropMissing,
    Encoding,
    Epsilon,
    Folds,
    Grid,
    Group,
    HardMargin,
    Header,
    Ignore,
    Keep,
    Label,
    Loss,
    MaxIterations,
    Method,
    Metric,
    Missing,
    NoHeader,
    NoLabel,
    Nu,
    OneVsRest,
    Ordinary,
    Positive,
    Probability,
    Repeats,
    Rows,
    Scaling,
    Sheet,
    Space,
    Task,
    Threshold,
    Time,
    Tolerance,
    WarmStart,
    WeightColumn,
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The spelling of the Rust interface.
pub(super) fn builder_method(setting: Setting, value: Option<&str>) -> String {
    value.map_or_else(|| format!("`{setting}`"), |value| format!("`{setting}={value}`"))
}
