//! `rkbs explain`.

use std::path::PathBuf;

use clap::Args;
use rkbs::Result;
use rkbs::explain::{Explainer, Word};
use rkbs::selection::Metric;

use crate::console::{self, Paths, ProgressBar, Summary};
use crate::model;
use crate::options::{DataOptions, RunOptions, pass_on_notes, source};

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
    /// What a shuffle's damage is measured in: any metric of tune [default: auc, accuracy or r2]
    #[arg(long)]
    metric: Option<Metric>,
    /// How many leading columns get a curve [default: 5, or for the table model 11]
    #[arg(long, value_name = "N")]
    effects: Option<usize>,
    /// How often each column is shuffled [default: 5]
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    /// The most rows to draw [default: 2000, and down to 200 where columns are many]
    #[arg(long, value_name = "N")]
    rows: Option<usize>,
    /// The seed that draws the rows and shuffles them
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    reading: DataOptions,
    #[command(flatten)]
    pub running: RunOptions,
}

impl Explain {
    pub fn run(&self) -> Result<()> {
        let mut paths = Paths::reading([&self.model, &self.data])?;
        let plot = paths.picture(self.plot.as_deref())?;
        let model = model::load(&self.model)?;
        let reader = self.reading.reader().for_model(model.schema(), model.features());
        let data = reader.read(source(&self.data)).inspect(pass_on_notes)?;

        let bar = ProgressBar::new("explaining");
        let explainer = Explainer::new().seed(self.seed).observer(bar.observer());
        let explainer = self.repeats.into_iter().fold(explainer, Explainer::repeats);
        let explainer = self.effects.into_iter().fold(explainer, Explainer::effects);
        let explainer = self.metric.into_iter().fold(explainer, Explainer::metric);
        let explainer = self.rows.into_iter().fold(explainer, Explainer::rows);
        let (points, labels) = model::judged(&model, &data)?;
        let found = explainer.model(&model, &points, model::truth(&model, labels.as_ref())?)?;
        let seconds = bar.finish();

        if let Some(plot) = plot {
            let title = format!("{} on {}", console::name(&self.model), console::name(&self.data));
            plot.draw(&rkbs::plot::explanation(&found)?.title(title))?;
        }
        found.warnings.iter().for_each(console::tell);
        let mut summary = Summary::default();
        let change = if found.metric.is_loss() { "rise" } else { "fall" };
        let against = if found.is_labelled { "the labels" } else { "the model's own answers" };
        summary.add(&found).fact("dropped_rows", data.dropped()).fact("seconds", seconds);
        summary.line("importance", format_args!("{change} in {} against {against}", found.metric));
        summary.list(&found.columns, &["column", "effect", "words"]);
        for column in found.columns.iter().filter(|column| !column.words.is_empty()) {
            let word = |it: &Word| match it.weights[..] {
                [weight] => format!("{} {weight:+.2}", it.word),
                _ => it.word.clone(),
            };
            summary.line(
                &column.name,
                console::listed(&Vec::from_iter(column.words.iter().map(word))),
            );
        }
        summary.list(&found.parts, &[]);
        summary.print(self.running.json, &paths)
    }
}
