//! What `train` and `tune` do before and after their fits.

use std::path::{Path, PathBuf};

use clap::Args;
use rkbs::data::{Label, Reader};
use rkbs::results::{Quality, ordinary_label};
use rkbs::{Method, Model, Result};
use rkbs_solver::Plan;

use crate::console::{Output, Paths, Summary};
use crate::model::{self, Question};
use crate::options::{
    DataOptions, MethodOptions, RunOptions, ScoreOptions, Scoring, TrainOptions, TrainingSet,
};

/// The options of a command that ends with one model.
#[derive(Args)]
#[command(mut_arg("curves", |arg| arg.requires("test")))]
pub struct FitOptions {
    /// A table or an svmlight file, perhaps compressed; - is the standard input
    pub data: PathBuf,
    /// Save the model here
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Score the model on this file
    #[arg(long, value_name = "DATA")]
    test: Option<PathBuf>,
    #[command(flatten)]
    learning: TrainOptions,
    #[command(flatten)]
    pub choice: MethodOptions,
    #[command(flatten)]
    pub scoring: ScoreOptions,
    #[command(flatten)]
    pub reading: DataOptions,
    #[command(flatten)]
    pub running: RunOptions,
}

/// The rows to learn from, and the files that the results go to.
pub struct Fitting {
    pub set: TrainingSet,
    pub paths: Paths,
    pub plot: Option<Output>,
    output: Option<Output>,
    scoring: Scoring,
}

impl FitOptions {
    /// Claims the outputs, reads the training data, and makes the plan. `prepare` completes a plan or
    /// refuses it, and is first tried before the data is read. `searched` names the axes of any grid.
    pub fn begin(
        &self,
        plot: Option<&Path>,
        reader: Reader,
        searched: &[&str],
        prepare: impl Fn(&mut Plan<Label>) -> Result<()>,
    ) -> Result<(Fitting, Plan<Label>)> {
        let plan_of = |method| {
            let mut plan = self.learning.plan(method, self.choice.basis());
            prepare(&mut plan)?;
            self.scoring.check(method).map(|()| plan)
        };
        self.learning.check(self.choice.method, |method| plan_of(method).map(drop))?;
        let mut paths = Paths::reading([&self.data].into_iter().chain(&self.test))?;
        let (output, plot) = (paths.optional(self.output.as_deref())?, paths.picture(plot)?);
        let mut scoring = self.scoring.scoring(&mut paths)?;
        let set = TrainingSet::read(&self.data, reader, &self.learning)?;
        let mut plan = plan_of(self.learning.method(self.choice.method, &set))?;
        if self.choice.is_open() {
            plan = plan.or_table_model(&set.points, searched);
            prepare(&mut plan)?;
        }
        plan.ties = set.ties();
        let labels = set.data.labels().filter(|_| plan.method == Method::OneClass);
        scoring.of_training = labels.and_then(ordinary_label);
        // A bad test file should fail before a long fit. A pipe can be read only once, so it waits.
        if let Some(test) = self.test.as_ref().filter(|test| *test != "-" && test.is_file()) {
            let reader = self.reading.reader().for_model(&set.schema, set.points.features());
            reader.chunks(test)?.next().transpose()?;
        }
        Ok((Fitting { set, paths, plot, output, scoring }, plan))
    }

    /// Saves the model, and scores it on any test file by every metric that it allows.
    pub fn end(
        &self,
        Fitting { output, scoring, .. }: &Fitting,
        model: &Model<Label>,
        summary: &mut Summary,
    ) -> Result<Option<Quality>> {
        if let Some(output) = output {
            output.save(model.to_json()?)?;
        }
        let Some(test) = &self.test else { return Ok(None) };
        let question = Question { is_thorough: true, ..Question::default() };
        let (tested, quality) =
            model::evaluate(model, test, &self.reading, question, scoring, None)?;
        summary.section("test", "On the test data", tested);
        Ok(Some(quality))
    }
}
