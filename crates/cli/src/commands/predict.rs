//! `rkbs predict`.

use std::path::PathBuf;

use clap::Args;
use rkbs::Result;

use crate::console::{self, Paths};
use crate::model::{self, Extra};
use crate::options::{DataOptions, RunOptions};

/// Apply a model to data, and score it if the data has labels
#[derive(Args)]
pub struct Predict {
    /// A model file of rkbs or LIBSVM
    model: PathBuf,
    /// A table or an svmlight file, perhaps compressed; - is the standard input
    data: PathBuf,
    /// Write one line for each row here; - is the standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// After the label, write one score for two classes, or else one for each class
    #[arg(long)]
    scores: bool,
    /// Choose the most probable label, and write each class's probability after it
    #[arg(long, conflicts_with = "scores")]
    probability: bool,
    #[command(flatten)]
    reading: DataOptions,
    #[command(flatten)]
    running: RunOptions,
}

impl Predict {
    pub fn run(&self) -> Result<()> {
        self.running.run(|| self.predict())
    }

    fn predict(&self) -> Result<()> {
        let mut paths = Paths::reading([&self.model, &self.data])?;
        let output = paths.optional(self.output.as_deref())?;
        let model = model::load(&self.model)?;
        let extra = match (self.scores, self.probability) {
            (true, _) => Extra::Scores,
            (_, true) => Extra::Probabilities,
            _ => Extra::Nothing,
        };
        let (data, reading) = (&self.data, &self.reading);
        let summary = match &output {
            Some(file) => {
                file.write(|out| model::evaluate(&model, data, reading, extra, Some(out)))
            }
            None => model::evaluate(&model, data, reading, extra, None),
        }?;
        let is_scored = summary.get("accuracy").or(summary.get("mse")).is_some();
        if output.is_none() && (self.scores || !is_scored) {
            console::note("add -o FILE to keep the predictions, or -o - to see them");
        }
        summary.print(self.running.json, &paths)
    }
}
