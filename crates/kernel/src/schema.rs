//! What the columns of the training data meant.

use serde::{Deserialize, Serialize};

/// How the columns of a training file became features. A model keeps it, so that later files are
/// read the same way.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Schema {
    /// The name of each feature, if the data had names.
    pub feature_names: Option<Vec<String>>,
    /// The name of the label column, if it had one.
    pub label_name: Option<String>,
    /// Whether svmlight index 0 is the first feature. Otherwise index 1 is.
    pub zero_based: bool,
    /// The features that are categories, in order, if the data was a table. Only then can a missing
    /// value be filled. A model takes this from its encoder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub categories: Option<Vec<usize>>,
    /// The names of the columns that were neither features nor the label.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// Where the columns lay, if some were chosen or left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub positions: Option<Positions>,
    /// How each feature is read. It is empty if [`categories`](Self::categories) says it all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<Reading>,
    /// How the label is read, if it is a number with separators or a unit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label_reading: Option<Reading>,
    /// The words that mark a missing value, if they are not the usual ones. An empty cell always does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing_words: Option<Vec<String>>,
}

/// What a column of a table holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Numbers, amounts or flags, perhaps with some words among them.
    #[default]
    Number,
    /// Levels that repeat.
    Category,
    /// Dates or times, held as seconds since 1970, or since midnight.
    Date,
    /// Free text.
    Text,
}

/// A column's kind, and how its cells are written. What training did not show is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Reading {
    /// What the column holds.
    pub kind: Kind,
    /// The decimal mark. The other one separates thousands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<Decimal>,
    /// The currency, percent sign or unit that the numbers share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// The order in dates that could have several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
}

/// What stands between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    /// As in `1,234.5`.
    Point,
    /// As in `1.234,5`.
    Comma,
}

/// The order of day, month and year in a date of numbers alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    /// As in `31/01/2024`.
    Dmy,
    /// As in `01/31/2024`.
    Mdy,
    /// As in `24-01-31`.
    Ymd,
}

impl From<Kind> for Reading {
    fn from(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }
}

/// Where the columns of a training table lay, counted from zero, for later files without a header.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Positions {
    /// The number of columns.
    pub width: usize,
    /// The column of each feature.
    pub features: Vec<usize>,
    /// The label's column.
    pub label: Option<usize>,
}

impl Positions {
    /// Where the features lie in a table of this width, if it is the training table less its label.
    pub fn without_label(&self, width: usize) -> Option<Vec<usize>> {
        let label = self.label.filter(|_| self.width == width + 1)?;
        let features = self.features.iter().map(|&at| at - usize::from(label < at));
        features.map(|at| (at < width).then_some(at)).collect()
    }
}

impl Schema {
    /// What a feature holds.
    pub fn kind(&self, column: usize) -> Kind {
        let is_category = |all: &Vec<usize>| all.binary_search(&column).is_ok();
        match self.readings.get(column) {
            Some(reading) => reading.kind,
            None if self.categories.as_ref().is_some_and(is_category) => Kind::Category,
            None => Kind::Number,
        }
    }

    /// A feature's name, or if the data had none `x1`, `x2` and so on, by its svmlight index.
    pub fn name_of(&self, feature: usize) -> String {
        let name = self.feature_names.as_ref().and_then(|names| names.get(feature));
        name.cloned().unwrap_or_else(|| format!("x{}", feature + usize::from(!self.zero_based)))
    }
}
