//! The rows that a model learns from.

use std::path::Path;

use rkbs::data::{Dataset, Reader};
use rkbs::selection::Residuals;
use rkbs::{Method, Points, Result, Schema};
use rkbs_kernel::{ensure, error};

use super::{DataOptions, TrainOptions, pass_on_notes, source};
use crate::console;

/// A training file, with any column of weights set apart from the features.
pub struct TrainingSet {
    pub points: Points,
    pub schema: Schema,
    /// One for each row: 1, unless `--weight-column` says otherwise.
    pub weights: Vec<f64>,
    /// The file as read, for its labels.
    pub data: Dataset,
}

impl TrainingSet {
    /// Reads a file, and passes on the reader's notes.
    pub fn read(path: &Path, reading: &DataOptions, options: &TrainOptions) -> Result<Self> {
        let mut reading = reading.clone();
        if !reading.columns.is_empty() {
            let unlisted = options.weight_column.clone().filter(|c| !reading.columns.contains(c));
            reading.columns.extend(unlisted);
        }
        let reader = options.weight_column.iter().fold(reading.reader(), Reader::not_label);
        let data = reader.read(source(path)).inspect(pass_on_notes)?;
        let is_unasked = reading.label.is_none() && data.is_table() && data.labels().is_some();
        if options.method == Method::OneClass && is_unasked {
            console::note("the last column is a label, not a feature; --no-label makes it one");
        }
        let (points, schema) = (data.points().clone(), data.schema().clone());
        let set = Self { weights: vec![1.0; points.len()], points, schema, data };
        match &options.weight_column {
            Some(name) => set.weighted_by(name),
            None => Ok(set),
        }
    }

    /// The standard deviation of a regression's targets.
    pub fn target_spread(&self) -> Result<f64> {
        let targets = self.data.targets()?;
        Ok(Residuals::new(&targets, &targets)?.variance().sqrt())
    }

    fn weighted_by(mut self, name: &str) -> Result<Self> {
        ensure!(
            self.schema.label_name.as_deref() != Some(name),
            Parameter,
            "--weight-column {name:?} is the label's column; name the label with --label"
        );
        let (Some(names), Some(values)) = (&mut self.schema.feature_names, self.points.as_slice())
        else {
            return Err(error!(Parameter, "--weight-column needs a table with a header"));
        };
        let column = names.iter().position(|known| known == name);
        let column =
            column.ok_or_else(|| error!(Parameter, "--weight-column {name:?} is not a column"))?;
        let rows = values.chunks_exact(names.len());
        names.remove(column);
        self.weights = rows.clone().map(|row| row[column]).collect();
        let others = rows.flat_map(|row| row[..column].iter().chain(&row[column + 1..]));
        self.points = Points::from_vec(others.copied().collect(), names.len())?;
        Ok(self)
    }
}
