//! What reading gives.

use std::sync::Arc;

use rkbs_kernel::{Points, Result, Schema, Setting, Warning, WarningKind, ensure, error};
use rkbs_table::{Table, table_of};

use super::extras::Echo;
use super::stack::Stack;
use crate::{Label, Labels};

/// The rows of a file, or of one chunk of it.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(super) file: Arc<str>,
    pub(super) points: Points,
    pub(super) labels: Option<Labels>,
    pub(super) weights: Vec<f64>,
    pub(super) groups: Option<Vec<u32>>,
    pub(super) times: Option<Vec<f64>>,
    pub(super) echo: Option<Echo>,
    pub(super) schema: Schema,
    pub(super) is_table: bool,
    pub(super) warnings: Vec<Warning>,
    pub(super) dropped: usize,
}

impl Dataset {
    /// The features of each row. Those of a table may be [raw](Points::is_raw), and know their
    /// columns as the points of a [`Table`] do.
    pub fn points(&self) -> &Points {
        &self.points
    }

    /// The label of each row, if the file has labels.
    pub fn labels(&self) -> Option<&Labels> {
        self.labels.as_ref()
    }

    /// Each row's label, to train a classifier on. Fails if there are none, or if they look like
    /// measurements or IDs. Labels that differ only in letter case are one, as a category's levels are.
    pub fn class_labels(&self) -> Result<Vec<Label>> {
        self.required_labels()?.as_classes()
    }

    /// The labels as regression targets. Fails if there are none, or one is not a number.
    pub fn targets(&self) -> Result<Vec<f64>> {
        self.required_labels()?.targets()
    }

    /// The points to judge a model of these classes on, with their [known](Labels::known) labels. If
    /// no row has one, all points.
    pub fn judged_by(&self, classes: &[Label]) -> Result<(Points, Option<Labels>)> {
        match self.labels().map(|labels| labels.known(classes)).filter(|it| !it.0.is_empty()) {
            Some((rows, labels)) => Ok((self.points.select(&rows)?, Some(labels))),
            None => Ok((self.points.clone(), None)),
        }
    }

    /// What the columns meant. A model keeps it, to read later files the same way.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// What was left out, dropped or assumed, as sentences to show to the user. For a file read in
    /// chunks, see [`Chunks::notes`](crate::Chunks::notes).
    pub fn notes(&self) -> Vec<String> {
        self.warnings.iter().map(Warning::to_string).collect()
    }

    /// The number of incomplete rows that were dropped.
    pub fn dropped(&self) -> usize {
        self.dropped
    }

    /// The features as a table, unless the file was svmlight.
    pub fn table(&self) -> Option<Table> {
        table_of(&self.points, &self.warnings)
    }

    /// The [notes](Self::notes), with their kinds and hints.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The weight of each row, if the file gives weights, as ARFF may.
    pub fn weights(&self) -> Option<&[f64]> {
        (!self.weights.is_empty()).then_some(&self.weights)
    }

    /// A number for each row's [group](crate::Reader::group). A row with a missing value is a group
    /// of its own.
    pub fn groups(&self) -> Option<&[u32]> {
        self.groups.as_deref()
    }

    /// Each row's [time](crate::Reader::time). A date is in seconds since 1970.
    pub fn times(&self) -> Option<&[f64]> {
        self.times.as_deref()
    }

    /// For each row of the input, its cells in the [kept](crate::Reader::keep) columns and whether it was dropped.
    pub fn input_rows(&self) -> impl Iterator<Item = (&[String], bool)> {
        self.echo.iter().flat_map(Echo::rows)
    }

    fn required_labels(&self) -> Result<&Labels> {
        let error = || error!(Data, "{}: the rows have no labels", self.file);
        self.labels().ok_or_else(|| match self.is_table {
            true => error().hint(("name their column with ", Setting::Label)),
            false => error().hint("each line must start with one, as in \"+1 1:0.5\""),
        })
    }
}

/// Gives two samples one index base and one width.
pub(super) fn align(first: Dataset, second: Dataset) -> Result<(Dataset, Dataset)> {
    let zero_based = first.schema.zero_based || second.schema.zero_based;
    let shift = |data: &Dataset| zero_based && !data.schema.zero_based && !data.is_table;
    let width = |data: &Dataset| data.points.features() + usize::from(shift(data));
    let features = width(&first).max(width(&second));
    let are_tables = first.is_table && second.is_table;
    let widen = |mut data: Dataset| -> Result<Dataset> {
        ensure!(
            are_tables || !data.points.is_raw(),
            Data,
            "{}: a table with categories or missing values cannot be compared with an svmlight file",
            data.file
        );
        if data.points.features() < features || shift(&data) {
            if data.is_table {
                let file = &data.file;
                let columns = data.points.features();
                let note = format!(
                    "{file}: only {columns} of the {features} features are here, and the \
                     others count as zero"
                );
                data.warnings.insert(0, Warning::new(WarningKind::Assumption, note));
            }
            let mut stack = Stack::default();
            stack.append(&data.points)?;
            stack.widen(features, shift(&data));
            data.points = stack.finish()?;
            data.schema.zero_based |= !data.is_table && zero_based;
        }
        Ok(data)
    };
    Ok((widen(first)?, widen(second)?))
}
