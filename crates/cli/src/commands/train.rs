//! `rkbs train`.

use std::path::PathBuf;

use clap::Args;
use rkbs::selection::Metric;
use rkbs::{Method, Result};

use super::fitting::FitOptions;
use crate::console::{self, ProgressBar};
use crate::model::{self, Picture};
use crate::options::PictureOptions;

/// Learn a model from data
#[derive(Args)]
#[command(mut_arg("ordinary", |arg| arg.requires("test")))]
pub struct Train {
    /// Draw the model over its training data, as a .png or .svg file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Start from this model's solution, to resume its fit or after rows were added
    #[arg(long, value_name = "MODEL")]
    warm_start: Option<PathBuf>,
    #[command(flatten)]
    pub fit: FitOptions,
    #[command(flatten)]
    drawing: PictureOptions,
}

impl Train {
    pub fn run(&self) -> Result<()> {
        let (fit, mut plan) = (&self.fit, self.fit.plan());
        if let Some(earlier) = &self.warm_start {
            plan.warm_start = Some((&model::load(earlier)?).into());
        }
        plan.check()?;
        if let (Some(_), Some(kernel)) = (&self.plot, &fit.choice.kernel) {
            model::check_drawable(kernel)?;
        }
        let mut reader = fit.reading.reader();
        if plan.method == Method::OneClass && fit.scoring.outliers.given(plan.method)?.is_none() {
            reader = reader.optional_label();
        }
        let fitting = fit.begin(self.plot.as_deref(), reader)?;
        let set = &fitting.set;
        if self.plot.is_some() {
            drop(self.drawing.encoded(&set.points, &set.schema)?);
        }

        let examples = set.examples(plan.method)?;
        plan.notes(&examples, &set.schema).iter().for_each(console::tell);
        let plan = plan.resolve(&examples);
        let bar = ProgressBar::new("training").towards(plan.tolerance);
        let model = plan.observed_by(bar.observer()).fit(&examples)?;
        let (model, seconds) = (model.with_schema(set.schema.clone())?, bar.finish());

        let mut summary = model::describe(&model);
        set.report(summary.fact("fit_seconds", seconds));
        let quality = fit.end(&fitting, &model, &mut summary)?.unwrap_or_default();
        for metric in [Metric::Accuracy, Metric::Mse] {
            if let Some(score) = quality.score(metric) {
                summary.field(&metric.to_string(), score);
            }
        }
        if let Some(plot) = &fitting.plot {
            let picture = Picture::new(&model, &self.drawing)?.of_training();
            plot.draw(&picture.over(&set.points, set.data.labels())?)?;
        }
        summary.print(fit.running.json, &fitting.paths)
    }
}
