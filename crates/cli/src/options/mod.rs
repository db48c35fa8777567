//! The groups of options that commands share.

mod data;
mod estimator;
mod picture;
mod scoring;
mod train;
mod training_set;

use clap::Args;
pub use data::{DataOptions, pass_on_notes, source};
pub use picture::PictureOptions;
use rkbs::Result;
pub use scoring::{OutlierOptions, ScoreOptions, Scoring};
pub use train::{MethodOptions, PLAIN, TrainOptions};
pub use training_set::TrainingSet;

/// How a command runs and reports.
#[derive(Args, Clone)]
#[command(next_help_heading = "Running")]
pub struct RunOptions {
    /// The most threads to use; no result depends on it [default: one per core]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub threads: usize,
    /// Print one JSON object in place of the summary
    #[arg(long)]
    pub json: bool,
}

impl RunOptions {
    /// Runs a job within the limit of `--threads`.
    pub fn run<T: Send>(&self, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        rkbs::with_threads(self.threads, job)?
    }
}
