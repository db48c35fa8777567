//! `rkbs tune`.

use std::path::PathBuf;

use clap::Args;
use rkbs::Result;
use rkbs::data::Label;
use rkbs_kernel::{ensure, error};
use rkbs_solver::Plan;
use rkbs_solver::selection::{Search, SearchReport};

use super::folding::FoldOptions;
use super::heat_map;
use crate::commands::fitting::FitOptions;
use crate::console::{self, ProgressBar, Summary};
use crate::model;

/// The candidates that the summary lists. The JSON object has all.
const LISTED: usize = 10;

const DEFAULT_MODEL: &str = "A table gets the table model, as in train. That needs no search, so it \
    is only cross-validated, unless --grid gives values of C or p. A grid of any other parameter is \
    for the rbf kernel.";

/// Find the best parameters by cross-validation, and learn a model with them
#[derive(Args)]
#[command(after_help = DEFAULT_MODEL)]
pub struct Tune {
    /// Values to try for C, nu, epsilon or a key of the SPEC, such as gamma=0.1,1,2^3; repeat it for
    /// each parameter [default: a grid scaled to the data, over what no other option sets]
    #[arg(long, value_name = "NAME=V1,V2,...", value_parser = axis)]
    grid: Vec<(String, Vec<f64>)>,
    /// Draw the scores as a heat map, in a .png or .svg file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    pub fit: FitOptions,
    #[command(flatten)]
    folds: FoldOptions,
}

fn axis(text: &str) -> Result<(String, Vec<f64>)> {
    let (name, values) = text
        .split_once('=')
        .ok_or_else(|| error!(Parameter, "write NAME=V1,V2,..., such as C=1,10,100"))?;
    let name = name.trim().to_lowercase();
    let is_choice = ["kernel", "space", "method"].contains(&name.as_str());
    ensure!(
        !is_choice,
        Parameter,
        "a grid holds numbers",
        hint = format!("rkbs compare --tune tries each {name}")
    );
    let value = |text: &str| {
        let (base, power) = text.split_once('^').unwrap_or((text, "1"));
        let parts = base.trim().parse::<f64>().ok().zip(power.trim().parse::<f64>().ok());
        let value = parts.map(|(base, power)| base.powf(power));
        value.ok_or_else(|| {
            error!(
                Parameter,
                "{text:?} is not a number",
                hint = "each parameter takes a --grid of its own"
            )
        })
    };
    Ok((
        if name == "c" { "C".into() } else { name },
        values.split(',').map(value).collect::<Result<_>>()?,
    ))
}

impl Tune {
    fn check(&self, plan: &Plan<Label>) -> Result<()> {
        plan.check()?;
        self.folds.validation(plan.seed).metric_for(plan)?;
        for (name, values) in &self.grid {
            let is_fixed = plan.given_parameters().any(|fixed| fixed.eq_ignore_ascii_case(name));
            ensure!(!is_fixed, Parameter, "{name} is set both by --grid and by another option");
            self.plot.as_ref().map_or(Ok(()), |_| heat_map::check(name, values))?;
        }
        Ok(())
    }

    pub fn run(&self) -> Result<()> {
        let fit = &self.fit;
        let axes = Vec::from_iter(self.grid.iter().map(|axis| axis.0.as_str()));
        let (fitting, plan) =
            fit.begin(self.plot.as_deref(), fit.reading.reader(), &axes, |plan| self.check(plan))?;
        let validation = self.folds.validation(plan.seed);
        let examples = fitting.set.judged_examples(plan.method, &fit.scoring.outliers)?;

        let bar = ProgressBar::new("tuning");
        let grid = (!self.grid.is_empty()).then(|| self.grid.clone());
        let mut searched =
            Search::new(plan.observed_by(bar.observer()), validation, grid).run(&examples, true)?;
        let seconds = bar.finish();

        let model = searched.model.take().expect("the search refits");
        let model = model.with_schema(fitting.set.schema.clone())?;
        let (report, mut summary) =
            (SearchReport::new(&searched, console::flag), Summary::default());
        fitting.set.report(summary.add(&report).fact("seconds", seconds));
        if searched.candidates.len() > 1 {
            summary.list(report.ranking().iter().take(LISTED), &["fold_scores", "predict_seconds"]);
        }
        summary.warnings(&searched.warnings(model.report().warnings()));

        summary.section("model", "The best model, on all rows", model::describe(&model));
        if let Some(quality) = fit.end(&fitting, &model, &mut summary)? {
            summary.field("test_score", quality.score(searched.best().scores().metric()));
        }
        if let Some(picture) = &fitting.plot {
            picture.draw(&heat_map::draw(&searched, &console::name(&fit.data))?)?;
        }
        summary.print(fit.running.json, &fitting.paths)
    }
}
