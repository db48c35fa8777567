//! `rkbs train`.

use std::path::PathBuf;

use clap::Args;
use rkbs::{Method, Result};

use crate::console::{self, Paths, ProgressBar};
use crate::model::{self, Picture};
use crate::options::{
    BasisOptions, DataOptions, PictureOptions, RunOptions, ScoreOptions, TrainOptions, TrainingSet,
};

/// Learn a model from data
#[derive(Args)]
#[command(mut_arg("curves", |arg| arg.requires("test")), mut_arg("ordinary", |arg| arg.requires("test")))]
pub struct Train {
    /// A table or an svmlight file, perhaps compressed; - is the standard input
    data: PathBuf,
    /// Save the model here
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Score the model on this file
    #[arg(long, value_name = "DATA")]
    test: Option<PathBuf>,
    /// Draw the model over its training data, as a .png or .svg file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Start from this model's solution, to resume its fit or after rows were added
    #[arg(long, value_name = "MODEL")]
    warm_start: Option<PathBuf>,
    #[command(flatten)]
    basis: BasisOptions,
    #[command(flatten)]
    options: TrainOptions,
    #[command(flatten)]
    scoring: ScoreOptions,
    #[command(flatten)]
    reading: DataOptions,
    #[command(flatten)]
    drawing: PictureOptions,
    #[command(flatten)]
    pub running: RunOptions,
}

impl Train {
    pub fn run(&self) -> Result<()> {
        let (options, basis) = (&self.options, self.basis.basis());
        let mut plan = options.plan(&basis);
        if let Some(earlier) = &self.warm_start {
            plan.warm_start = Some((&model::load(earlier)?).into());
        }
        plan.check()?;
        let mut paths = Paths::reading([&self.data].into_iter().chain(&self.test))?;
        let output = paths.optional(self.output.as_deref())?;
        let plot = paths.picture(self.plot.as_deref())?;
        let scoring = self.scoring.scoring(options.method, &mut paths)?;
        if let (Some(_), Some(kernel)) = (&plot, &self.basis.kernel) {
            model::check_drawable(kernel)?;
        }
        let mut reader = self.reading.reader();
        if options.method == Method::OneClass
            && self.scoring.outliers.given(options.method)?.is_none()
        {
            reader = reader.optional_label();
        }
        let set = TrainingSet::read(&self.data, reader, options)?;
        if plot.is_some() {
            drop(self.drawing.encoded(&set.points, &set.schema)?);
        }
        self.try_test_file(&set)?;

        let examples = set.examples(options.method)?;
        let plan = plan.resolve(&examples);
        let bar = ProgressBar::new("training").towards(plan.tolerance.unwrap_or_default());
        let model = plan.observed_by(bar.observer()).fit(&examples)?;
        let model = model.with_schema(set.schema.clone())?;
        let seconds = bar.finish();

        if self.basis.space.as_ref().is_some_and(|space| space.needs_exponent()) {
            console::note("without p, the space is the Hilbert one of p = 2");
            console::hint("try p=1.5 in its SPEC");
        }
        let mut summary = model::describe(&model);
        set.report(&mut summary);
        summary.fact("fit_seconds", seconds);
        if let Some(output) = output {
            output.save(model.to_json()?)?;
        }
        if let Some(test) = &self.test {
            let scoring = scoring.after_training(options.method, set.data.labels());
            let tested = model::test(&model, test, &self.reading, &scoring)?;
            for key in ["accuracy", "mse"] {
                if let Some(score) = tested.get(key) {
                    summary.field(key, score.clone());
                }
            }
            summary.section("test", "On the test data", tested);
        }
        if let Some(plot) = plot {
            let picture = Picture::new(&model, &self.drawing)?.of_training();
            plot.draw(&picture.over(&set.points, set.data.labels())?)?;
        }
        summary.print(self.running.json, &paths)
    }

    /// Finds out before a long fit whether the test file starts as it should. A pipe can be read
    /// only once, so it must wait.
    fn try_test_file(&self, set: &TrainingSet) -> Result<()> {
        if let Some(test) = self.test.as_ref().filter(|test| *test != "-" && test.is_file()) {
            let reader = self.reading.reader().for_model(&set.schema, set.points.features());
            reader.chunks(test)?.next().transpose()?;
        }
        Ok(())
    }
}
