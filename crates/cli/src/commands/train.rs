//! `rkbs train`.

use std::path::PathBuf;

use clap::Args;
use rkbs::selection::Metric;
use rkbs::{Method, Result, Warning, WarningKind};

use super::fitting::FitOptions;
use crate::console::{self, ProgressBar};
use crate::model::{self, Picture};
use crate::options::{PLAIN, PictureOptions};

const EXAMPLE: &str = "Example: rkbs train customers.csv --label left -o customers.model

A table needs no other option. It gets the table model, which learns its own kernel and chooses C. \
An svmlight file gets an SVM with the rbf kernel.";

/// Learn a model from data
#[derive(Args)]
#[command(before_help = EXAMPLE, help_template = "{about}\n\n{before-help}Usage: {usage}\n\n{all-args}")]
#[command(mut_arg("ordinary", |arg| arg.requires("test")))]
pub struct Train {
    #[command(flatten)]
    pub fit: FitOptions,
    /// Draw the model over its training data, as a .png or .svg file
    #[arg(long, value_name = "FILE", help_heading = "Drawing")]
    plot: Option<PathBuf>,
    /// Start from this model's solution, to resume its fit or after rows were added
    #[arg(long, value_name = "MODEL", help_heading = PLAIN)]
    warm_start: Option<PathBuf>,
    #[command(flatten)]
    drawing: PictureOptions,
}

impl Train {
    pub fn run(&self) -> Result<()> {
        let fit = &self.fit;
        let earlier = self.warm_start.as_deref().map(model::load).transpose()?;
        if let (Some(_), Some(kernel)) = (&self.plot, &fit.choice.kernel) {
            model::check_drawable(kernel)?;
        }
        let mut reader = fit.reading.reader();
        if fit.choice.method == Some(Method::OneClass)
            && fit.scoring.outliers.given(Method::OneClass)?.is_none()
        {
            reader = reader.optional_label();
        }
        let (fitting, plan) = fit.begin(self.plot.as_deref(), reader, &[], |plan| {
            plan.warm_start = earlier.as_ref().map(Into::into);
            plan.check()
        })?;
        let set = &fitting.set;
        if self.plot.is_some() {
            drop(self.drawing.encoded(&set.points, &set.schema)?);
        }

        let holds_out = plan.basis.is_table_space() || plan.probability || plan.threshold.is_some();
        if let Some(setting) = plan.ties.setting().filter(|_| !holds_out) {
            let message = (setting, " steers held-out rows, of which a plain fit has none");
            let note = Warning::new(WarningKind::Assumption, message);
            console::tell(&note.hint("rkbs tune scores it on them"));
        }
        let examples = set.examples(plan.method)?;
        plan.notes(&examples, &set.schema).iter().for_each(console::tell);
        let plan = plan.resolve(&examples);
        let bar = ProgressBar::new("training").towards(plan.tolerance);
        let model = plan.observed_by(bar.observer()).fit(&examples)?;
        let (model, seconds) = (model.with_schema(set.schema.clone())?, bar.finish());

        let mut summary = model::describe(&model);
        if !fit.running.json {
            model::leading_columns(&mut summary, &model, &set.points)?;
        }
        set.report(&mut summary);
        summary.fact("fit_seconds", seconds);
        let quality = fit.end(&fitting, &model, &mut summary)?.unwrap_or_default();
        for metric in [Metric::Accuracy, Metric::Mse] {
            if let Some(score) = quality.score(metric) {
                summary.field(&metric.to_string(), score);
            }
        }
        if let Some(plot) = &fitting.plot {
            let picture = Picture::new(&model, &self.drawing)?.of_training();
            let (points, labels) = model::judged(&model, &set.data)?;
            plot.draw(&picture.over(&points, labels.as_ref())?)?;
        }
        summary.print(fit.running.json, &fitting.paths)
    }
}
