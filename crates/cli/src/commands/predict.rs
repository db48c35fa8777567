//! `rkbs predict`.

use std::path::{Path, PathBuf};

use clap::Args;
use rkbs::Result;
use rkbs::selection::Metric;

use crate::console::{self, Paths};
use crate::model::{self, Destination, Format, Question};
use crate::options::{DataOptions, RunOptions, ScoreOptions};

/// Apply a model to data, and score it if the data has labels
#[derive(Args)]
pub struct Predict {
    /// A model file of rkbs or LIBSVM
    model: PathBuf,
    /// A table or an svmlight file, perhaps compressed; - is the standard input
    data: PathBuf,
    /// Write one line for each row here, or a table if it ends in .xlsx or .parquet; - is the
    /// standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write CSV, with a header and a row for every input row [default output: the standard one]
    #[arg(long)]
    csv: bool,
    /// Copy these columns of the input in front of each prediction; implies --csv
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    keep: Vec<String>,
    /// Put no apostrophe before text that a spreadsheet would run, such as -Kx9; implies --csv
    #[arg(long)]
    verbatim: bool,
    /// After the label, write one score for two classes, or else one for each class
    #[arg(long)]
    scores: bool,
    /// After the label, write each class's probability
    #[arg(long)]
    probability: bool,
    /// Of two classes, give the last label where the score, or with --probability its probability,
    /// is above T; for one-class that label is 1, an ordinary row
    #[arg(long, value_name = "T")]
    threshold: Option<f64>,
    /// Write the lower and upper bound that a regression's target lies between with this chance,
    /// such as 0.9; implies --csv
    #[arg(long, value_name = "LEVEL")]
    interval: Option<f64>,
    /// Write the N columns that moved each answer most, and their effects; implies --csv
    #[arg(long, value_name = "N")]
    reasons: Option<usize>,
    #[command(flatten)]
    scoring: ScoreOptions,
    #[command(flatten)]
    reading: DataOptions,
    #[command(flatten)]
    pub running: RunOptions,
}

impl Predict {
    pub fn run(&self) -> Result<()> {
        let mut paths = Paths::reading([&self.model, &self.data])?;
        let format = self.output.as_deref().and_then(Format::of);
        let is_table = self.csv || self.verbatim || !self.keep.is_empty() || format.is_some();
        let is_table = is_table || self.interval.is_some() || self.reasons.is_some();
        let keep = is_table.then_some(&self.keep[..]);
        let output = self.output.as_deref().or(keep.map(|_| Path::new("-")));
        let check = if format.is_some() { Paths::reserve } else { Paths::text };
        let output = output.map(|path| check(&mut paths, path)).transpose()?;
        let model = model::load(&self.model)?;
        self.scoring.check(model.method())?;
        let scoring = self.scoring.scoring(&mut paths)?;
        let question = Question {
            scores: self.scores,
            probabilities: self.probability,
            threshold: self.threshold,
            interval: self.interval,
            reasons: self.reasons,
            is_thorough: scoring.curves.is_some(),
        };
        let evaluate = |to: Option<Destination>| {
            model::evaluate(&model, &self.data, &self.reading, question, &scoring, to)
        };
        let (summary, quality) = match &output {
            Some(file) => {
                let (is_file, is_verbatim) = (file.is_file(), self.verbatim);
                file.write(|out| {
                    evaluate(Some(Destination { out, is_file, keep, is_verbatim, format }))
                })
            }
            None => evaluate(None),
        }?;
        let may_mean_probability = self.threshold.is_some_and(|t| 0.0 < t && t < 1.0);
        if may_mean_probability && !self.probability && !self.scores {
            console::note("--threshold is on the score");
            console::hint("with --probability it is on the probability");
        }
        let is_scored = quality.score(Metric::Accuracy).or(quality.score(Metric::Mse)).is_some();
        if output.is_none() && (self.scores || !is_scored) {
            console::note("add -o FILE to keep the predictions, or -o - to see them");
        }
        summary.print(self.running.json, &paths)
    }
}
