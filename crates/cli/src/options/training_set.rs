//! The rows that a model learns from.

use std::path::Path;

use rkbs::data::{Dataset, Labels, Reader};
use rkbs::{Points, Result, Schema};
use rkbs_solver::Ties;

use super::{TrainOptions, pass_on_notes, source};
use crate::console::Summary;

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
        let reader = options.group.iter().fold(reader, Reader::group);
        let reader = options.time.iter().fold(reader, Reader::time);
        let data = reader.read(source(path)).inspect(pass_on_notes)?;

        let points = data.points().clone();
        Ok(Self { points, schema: data.schema().clone(), data })
    }

    /// The groups and the times of the rows.
    pub fn ties(&self) -> Ties {
        let ties = self.data.groups().into_iter().fold(Ties::default(), Ties::grouped);
        self.data.times().into_iter().fold(ties, |ties, times| ties.timed(times.iter().copied()))
    }

    /// Tells which column is the label, and how many rows were dropped.
    pub fn report(&self, summary: &mut Summary) {
        if let Some(column) = self.data.labels().and_then(Labels::column) {
            summary.field("label", column);
            if !summary.has_line("label") {
                summary.line("label", column);
            }
        }
        summary.field("dropped_rows", self.data.dropped());
    }
}
