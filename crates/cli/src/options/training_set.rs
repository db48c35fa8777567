//! The rows that a model learns from.

use std::collections::HashSet;
use std::path::Path;

use rkbs::data::{Dataset, Label, Labels, Reader};
use rkbs::{Points, Result, Schema};
use rkbs_solver::{Encoder, Encoding};

use super::{TrainOptions, pass_on_notes, source};
use crate::console::{self, Summary};

/// Fewer labels may all differ by design.
const LEAST_IDS: usize = 10;

/// A training file, with any column of weights set apart from the features.
pub struct TrainingSet {
    pub points: Points,
    pub schema: Schema,
    /// The file as read, for its labels.
    pub data: Dataset,
}

impl TrainingSet {
    /// Reads a file, and passes on the reader's notes.
    pub fn read(path: &Path, reader: Reader, options: &TrainOptions) -> Result<Self> {
        let reader = options.weight_column.iter().fold(reader, Reader::weight_column);
        let data = reader.read(source(path)).inspect(pass_on_notes)?;
        note_pooling(&data);
        let points = data.points().clone();
        Ok(Self { points, schema: data.schema().clone(), data })
    }

    /// Each row's class. Where they make none worth the name, the label's column is doubted.
    pub fn class_labels(&self) -> Result<Vec<Label>> {
        let labels = self.data.class_labels()?;
        let doubt = match HashSet::<&Label>::from_iter(&labels).len() {
            1 => "is the same in every row",
            classes if classes == labels.len() && classes >= LEAST_IDS => "differs in every row",
            _ => return Ok(labels),
        };
        if let Some(column) = self.data.labels().and_then(Labels::column) {
            console::warn(format_args!("the label, {column:?}, {doubt}"));
            console::hint("--label chooses another");
        }
        Ok(labels)
    }

    /// Tells which column is the label, and how many rows were dropped.
    pub fn report(&self, summary: &mut Summary) {
        if let Some(column) = self.data.labels().and_then(Labels::column) {
            summary.fact("label", column);
        }
        summary.field("dropped_rows", self.data.dropped());
    }
}

/// Tells of the columns whose rare levels the encoder pools.
fn note_pooling(data: &Dataset) {
    if !data.points().is_raw() {
        return;
    }
    for (column, encoding) in Encoder::fit(data.points()).columns().iter().enumerate() {
        if let Encoding::Category { levels, pooled: true } = encoding {
            console::note(format_args!(
                "column {} has {} levels, so all but the {} commonest are pooled as one",
                console::column(data.schema(), column),
                data.points().levels(column).map_or(0, <[String]>::len),
                levels.len()
            ));
        }
    }
}
