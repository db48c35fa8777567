//! `rkbs explain`.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use rkbs::data::{Label, Labels};
use rkbs::explain::{ColumnValues, Explainer, Explanation, Importance};
use rkbs::selection::Metric;
use rkbs::{Model, Result};
use rkbs_kernel::{ensure, error};
use serde_json::{Value, json};

use crate::console::{self, Paths, ProgressBar, Summary};
use crate::model;
use crate::options::{DataOptions, RunOptions, pass_on_notes, source};

/// The columns that the summary lists. The JSON object has all.
const LISTED: usize = 30;

/// Find which columns matter to a model, by shuffling each in turn
#[derive(Args)]
pub struct Explain {
    /// A model file of rkbs or LIBSVM
    model: PathBuf,
    /// Rows like those that the model is for, best ones that it did not learn from; without labels,
    /// the model's own answers stand in for them
    data: PathBuf,
    /// Draw the ranking, and how the answer moves with each leading column, in a .png or .svg file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// What a shuffle's damage is measured in: any metric of tune [default: accuracy or r2]
    #[arg(long)]
    metric: Option<Metric>,
    /// How often each column is shuffled
    #[arg(long, value_name = "N", default_value_t = 5)]
    repeats: usize,
    /// The most rows to draw [default: 2000, and down to 200 where columns are many]
    #[arg(long, value_name = "N")]
    rows: Option<usize>,
    /// The seed that draws the rows and shuffles them
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    reading: DataOptions,
    #[command(flatten)]
    running: RunOptions,
}

impl Explain {
    pub fn run(&self) -> Result<()> {
        self.running.run(|| self.explain())
    }

    fn explain(&self) -> Result<()> {
        let mut paths = Paths::reading([&self.model, &self.data])?;
        let plot = paths.picture(self.plot.as_deref())?;
        let model = model::load(&self.model)?;
        let reader = self.reading.reader().for_model(model.schema(), model.features());
        let data = reader.read(source(&self.data)).inspect(pass_on_notes)?;

        let (bar, start) = (ProgressBar::new("explaining"), Instant::now());
        let explainer = Explainer::new().repeats(self.repeats).seed(self.seed);
        let explainer = self.metric.into_iter().fold(explainer, Explainer::metric);
        let explainer = self.rows.into_iter().fold(explainer, Explainer::rows);
        let explainer = explainer.observer(bar.observer());
        let (x, labels) = (data.points(), data.labels());
        let found = match &model {
            Model::Classifier(model) => {
                let labels = labels.map(Labels::to_vec);
                check_labels(labels.as_deref().unwrap_or(model.classes()), model.classes())?;
                explainer.classifier(model, x, labels.as_deref())
            }
            Model::Regressor(model) => {
                explainer.regressor(model, x, labels.map(Labels::targets).transpose()?.as_deref())
            }
            Model::Detector(model) => explainer.detector(model, x),
            other => Err(error!(Model, "cannot explain a model of method {}", other.method())),
        }?;
        let seconds = start.elapsed().as_secs_f64();
        drop(bar);

        if let Some(plot) = plot {
            let title = format!("{} on {}", console::name(&self.model), console::name(&self.data));
            plot.draw(&rkbs::plot::explanation(&found)?.title(title))?;
        }
        if found.columns.len() < x.features() {
            let count = found.columns.len();
            console::note(format_args!("only the {count} columns most often in use were shuffled"));
        }
        let mut summary = Summary::default();
        summary
            .line("rows", format_args!("{} of {}", found.rows, x.len()))
            .field("rows", found.rows);
        summary.field("dropped_rows", data.dropped()).fact("repeats", self.repeats);
        summary.seconds("seconds", seconds);
        report(&found, &mut summary);
        report_parts(&found.parts, &mut summary);
        summary.print(self.running.json, &paths)
    }
}

/// Against labels that are all foreign, every column would seem to count for nothing.
fn check_labels(labels: &[Label], classes: &[Label]) -> Result<()> {
    ensure!(
        labels.is_empty() || labels.iter().any(|label| classes.contains(label)),
        Data,
        "no label, such as {:?}, is a class of the model; choose their column with --label, or \
         leave it out with --ignore and --no-label",
        labels[0]
    );
    Ok(())
}

fn report(found: &Explanation, summary: &mut Summary) {
    let metric = found.metric;
    let against = if found.is_labelled { "the labels" } else { "the model's own answers" };
    summary.line(
        &metric.to_string(),
        format_args!("{} against {against}", console::number(found.score)),
    );
    summary.field("metric", metric.to_string()).field("score", found.score);
    summary.field("labelled", found.is_labelled).field("quantity", found.quantity);
    summary.field("outputs", found.outputs.clone());
    summary.field("columns", Value::from_iter(found.columns.iter().map(entry)));

    let largest = found.columns.iter().map(|column| column.importance.abs()).fold(0.0, f64::max);
    let digits = if largest > 0.0 { (3.0 - largest.log10().floor()).max(0.0) as usize } else { 0 };
    let change = if metric.is_loss() { "rise" } else { "fall" };
    let mut rows = vec![vec!["column".into(), format!("{change} in {metric}"), "spread".into()]];
    for Importance { name, importance, spread, .. } in found.columns.iter().take(LISTED) {
        rows.push(vec![
            name.clone(),
            format!("{importance:.digits$}"),
            format!("{spread:.digits$}"),
        ]);
    }
    if found.columns.len() > LISTED {
        rows.push(vec![format!("({} more)", found.columns.len() - LISTED)]);
    }
    summary.table(&rows, 1);
}

fn report_parts(parts: &[(String, f64)], summary: &mut Summary) {
    if parts.is_empty() {
        return;
    }
    let entry = |(name, share): &(String, f64)| json!({ "name": name, "share": share });
    summary.field("parts", Value::from_iter(parts.iter().map(entry)));
    let mut rows = vec![vec!["part".into(), "share of the norm".into()]];
    let row = |(name, share): &(String, f64)| vec![console::rounded(name), format!("{share:.3}")];
    rows.extend(parts.iter().take(LISTED).map(row));
    summary.table(&rows, 1);
}

fn entry(column: &Importance) -> Value {
    let effect = column.effect.as_ref().map(|effect| match &effect.values {
        ColumnValues::Numbers(values) => json!({ "values": values, "means": effect.means }),
        ColumnValues::Levels(levels) => json!({ "values": levels, "means": effect.means }),
    });
    json!({
        "name": column.name,
        "importance": column.importance,
        "spread": column.spread,
        "effect": effect,
    })
}
