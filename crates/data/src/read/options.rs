//! What a reader was asked for.

use rkbs_kernel::Schema;
use rkbs_table::Conventions;

#[derive(Clone, Debug, Default)]
pub(super) struct Options {
    pub label: LabelColumn,
    /// Whether only a column with one of the usual names can be the label unasked.
    pub label_is_optional: bool,
    /// The name of the column that holds the rows' weights.
    pub weights: Option<String>,
    pub group: Option<String>,
    pub time: Option<String>,
    pub columns: Vec<String>,
    pub ignore: Vec<String>,
    pub categorical: Vec<String>,
    /// The columns whose cells are echoed, if the rows of the input are.
    pub echo: Option<Vec<String>>,
    pub conventions: Conventions,
    pub drop_missing: bool,
    /// Whether categories and missing values are refused.
    pub numbers_only: bool,
    /// Whether a table has a header, if that is not to be judged.
    pub header: Option<bool>,
    pub delimiter: Option<char>,
    pub encoding: Option<String>,
    pub sheet: Option<String>,
    pub purpose: Purpose,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum LabelColumn {
    /// The column that is named as a label, or else the last. For a model, the one that it was trained on.
    #[default]
    Usual,
    Given(String),
    Absent,
}

/// What the columns of a file must agree with.
#[derive(Clone, Debug, Default)]
pub(super) enum Purpose {
    #[default]
    Training,
    Prediction(Expected),
    /// One of two samples. The second must have the columns of the first, if that was a table.
    Sample(Option<Expected>),
}

#[derive(Clone, Debug)]
pub(super) struct Expected {
    pub schema: Schema,
    pub features: usize,
}

impl Options {
    pub fn model(&self) -> Option<&Expected> {
        match &self.purpose {
            Purpose::Prediction(model) => Some(model),
            _ => None,
        }
    }

    pub fn expected(&self) -> Option<&Expected> {
        match &self.purpose {
            Purpose::Sample(first) => first.as_ref(),
            _ => self.model(),
        }
    }

    pub fn given_label(&self) -> Option<&String> {
        match &self.label {
            LabelColumn::Given(column) => Some(column),
            _ => None,
        }
    }

    /// Every column that an option mentions.
    pub fn mentioned(&self) -> impl Iterator<Item = &String> {
        let lists = [&self.columns, &self.ignore, &self.categorical].into_iter().chain(&self.echo);
        self.given_label().into_iter().chain(lists.flatten())
    }
}
