//! `rkbs train`.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use rkbs::Result;

use crate::console::{Paths, ProgressBar};
use crate::model::{self, Extra};
use crate::options::{BasisOptions, DataOptions, RunOptions, TrainOptions, TrainingSet};

/// Learn a model from data
#[derive(Args)]
pub struct Train {
    /// A table or an svmlight file, perhaps compressed; - is the standard input
    data: PathBuf,
    /// Save the model here
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Score the model on this file
    #[arg(long, value_name = "DATA")]
    test: Option<PathBuf>,
    #[command(flatten)]
    basis: BasisOptions,
    #[command(flatten)]
    options: TrainOptions,
    #[command(flatten)]
    reading: DataOptions,
    #[command(flatten)]
    running: RunOptions,
}

impl Train {
    pub fn run(&self) -> Result<()> {
        self.running.run(|| self.train())
    }

    fn train(&self) -> Result<()> {
        let (options, basis) = (&self.options, self.basis.basis());
        options.check(&basis)?;
        let mut paths = Paths::reading([&self.data].into_iter().chain(&self.test))?;
        let output = paths.optional(self.output.as_deref())?;
        let set = TrainingSet::read(&self.data, &self.reading, options)?;

        let (bar, start) =
            (ProgressBar::new("training").towards(options.tolerance()), Instant::now());
        let model = options.fit(&basis, &set, bar.observer())?;
        let seconds = start.elapsed().as_secs_f64();
        drop(bar);

        let mut summary = model::describe(&model);
        summary.field("dropped_rows", set.data.dropped()).seconds("fit_seconds", seconds);
        if let Some(output) = output {
            output.save(model.to_json()?)?;
        }
        if let Some(test) = &self.test {
            let tested = model::evaluate(&model, test, &self.reading, Extra::Nothing, None)?;
            summary.section("test", "On the test data", tested);
        }
        summary.print(self.running.json, &paths)
    }
}
