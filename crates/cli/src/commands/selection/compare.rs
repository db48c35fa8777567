//! `rkbs compare`.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use rkbs::plot::{Axis, Dots, Figure};
use rkbs::selection::{Metric, Scores};
use rkbs::{ErrorKind, Method, Result, Scaling};
use rkbs_kernel::{Warning, WarningKind};
use rkbs_solver::selection::Search;
use serde_json::{Map, Value};

use super::entries::Entries;
use super::folding::FoldOptions;
use super::{axis_name, by_name, cells, fields, file_name, settings};
use crate::console::{self, Paths, ProgressBar, Summary};
use crate::options::{Basis, DataOptions, OutlierOptions, RunOptions, TrainingSet};

/// Cross-validate several kernels, spaces and methods on the same folds
#[derive(Args)]
pub struct Compare {
    /// A table or an svmlight file, perhaps compressed; - is the standard input
    data: PathBuf,
    /// Show each entry at the best point of its default grid; that takes longer, and flatters a little
    #[arg(long)]
    tune: bool,
    /// Draw the scores and times, in a .png or .svg file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    folds: FoldOptions,
    #[command(flatten)]
    entries: Entries,
    #[command(flatten)]
    outliers: OutlierOptions,
    #[command(flatten)]
    reading: DataOptions,
    #[command(flatten)]
    pub running: RunOptions,
}

/// One line of the comparison.
struct Entry {
    method: Method,
    basis: Basis,
    scaling: Option<Scaling>,
    /// What `--tune` chose.
    parameters: Vec<(String, f64)>,
    scores: Result<Scores>,
}

impl Compare {
    pub fn run(&self) -> Result<()> {
        let (list, mut options) = (self.entries.list()?, self.entries.options.shared.clone());
        let validation = self.folds.validation(options.seed);
        let metric = validation.metric_for(options.method)?;
        list.iter().try_for_each(|entry| validation.metric_for(entry.0).map(drop))?;
        let mut paths = Paths::reading([&self.data])?;
        let picture = paths.picture(self.plot.as_deref())?;
        let set = TrainingSet::read(&self.data, self.reading.reader(), &options)?;
        let examples = set.judged_examples(options.method, &self.outliers)?;

        let (start, count, mut entries) = (Instant::now(), list.len(), Vec::new());
        for (method, basis) in list {
            let bar = ProgressBar::new(&format!("comparing {} of {count}", entries.len() + 1));
            options.method = method;
            let plan = options.plan(&basis).observed_by(bar.observer());
            let search = Search::new(plan, validation.clone(), (!self.tune).then(Vec::new));
            let (mut scaling, mut parameters) = (options.scale, Vec::new());
            let scores = search.run(&examples, false).map(|searched| {
                (scaling, parameters) =
                    (searched.plan.scaling, searched.best().parameters().to_vec());
                searched.best().scores().clone()
            });
            match scores {
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                scores => entries.push(Entry { method, basis, scaling, parameters, scores }),
            }
        }
        let seconds = start.elapsed().as_secs_f64();
        let Some(sound) = entries.iter().find_map(|entry| entry.scores.as_ref().ok()) else {
            return entries.remove(0).scores.map(drop);
        };
        let folds = sound.folds().len();

        if let Some(picture) = picture {
            picture.draw(&self.chart(&entries, metric, folds)?)?;
        }
        let mut summary = Summary::default();
        summary.fact("rows", set.points.len()).fact("features", set.points.features());
        set.report(&mut summary);
        summary.field("metric", metric.to_string());
        summary.fact("folds", folds).fact("seconds", seconds);
        summary.field("results", Value::from_iter(entries.iter().map(Entry::fields)));
        let heads = [
            "method",
            "kernel or space",
            "best at",
            &metric.to_string(),
            "support vectors",
            "fit s",
            "predict s",
        ]
        .map(String::from);
        let mut rows =
            Vec::from_iter([heads.to_vec()].into_iter().chain(entries.iter().map(Entry::row)));
        if !self.tune {
            summary.line("parameters", "as given or by default; --tune searches them");
            rows.iter_mut().for_each(|row| drop(row.remove(2)));
        }
        let unscaled = entries.iter().filter(|entry| entry.scaling == Some(Scaling::None));
        let unscaled =
            Vec::from_iter(unscaled.map(|it| format!("{} with {}", it.method, it.basis_name())));
        if options.scale.is_none() && !unscaled.is_empty() {
            summary.line("not scaled", unscaled.join(", "));
        }
        summary.table(&rows, 2 + usize::from(self.tune)).warnings(&doubts(&entries));
        summary.print(self.running.json, &paths)
    }

    fn chart(&self, entries: &[Entry], metric: Metric, folds: usize) -> Result<Figure> {
        let mut quality = Dots::new(Axis::new(axis_name(metric)))
            .title("On held-out rows")
            .error_name("± standard deviation");
        let mut times =
            Dots::new(Axis::new("milliseconds a fold").log()).title("Time to fit and predict");
        for entry in entries {
            let (name, method) = (entry.basis_name(), entry.method.to_string());
            let figure = |of: fn(&Scores) -> f64| entry.scores.as_ref().map_or(f64::NAN, of);
            let time =
                figure(|scores| scores.mean_of(|fold| fold.fit_seconds + fold.predict_seconds));
            quality =
                quality.group(&method).dot(&name, figure(Scores::mean), figure(Scores::spread));
            times = times.group(method).dot(name, 1000.0 * time, 0.0);
        }
        let tuned = if self.tune { ", each entry tuned" } else { "" };
        let title = format!("{folds}-fold cross-validation on {}{tuned}", file_name(&self.data));
        Figure::new().title(title).panel(quality)?.panel(times)
    }
}

/// Each failure and warning once, with the entries that it concerns.
fn doubts(entries: &[Entry]) -> Vec<Warning> {
    let mut doubts: Vec<(Warning, Vec<String>)> = Vec::new();
    for entry in entries {
        let messages = match &entry.scores {
            Ok(scores) => scores.warnings().to_vec(),
            Err(error) => vec![error.clone().causing(WarningKind::Candidates, "the fit failed")],
        };
        for message in messages {
            let name = format!("{} with {}", entry.method, entry.basis_name());
            match doubts.iter_mut().find(|doubt| doubt.0 == message) {
                Some(doubt) => doubt.1.push(name),
                None => doubts.push((message, vec![name])),
            }
        }
    }
    let told = |(message, names): (Warning, Vec<String>)| match names.len() == entries.len() {
        true => message,
        false => message.context(names.join(", ")),
    };
    doubts.into_iter().map(told).collect()
}

impl Entry {
    fn basis_name(&self) -> String {
        format!("{}{}", if self.basis.is_space() { "space " } else { "" }, self.basis)
    }

    fn row(&self) -> Vec<String> {
        let mut row = vec![self.method.to_string(), self.basis_name(), settings(&self.parameters)];
        match &self.scores {
            Ok(scores) => {
                let seconds = [
                    scores.mean_of(|fold| fold.fit_seconds),
                    scores.mean_of(|fold| fold.predict_seconds),
                ];
                row.extend(
                    cells(scores).into_iter().chain(seconds.map(|time| format!("{time:.4}"))),
                );
            }
            Err(_) => row.push("failed".into()),
        }
        row
    }

    fn fields(&self) -> Value {
        let mut all = self.scores.as_ref().map(fields).unwrap_or_else(|error| {
            let facts = [
                ("score", Value::Null),
                ("status", "failed".into()),
                ("error", console::spelled(error).into()),
            ];
            Map::from_iter(facts.map(|(key, value)| (key.into(), value)))
        });
        let kind = if self.basis.is_space() { "space" } else { "kernel" };
        all.insert("method".into(), self.method.to_string().into());
        all.insert(kind.into(), self.basis.to_string().into());
        all.insert("scale".into(), self.scaling.map(|scaling| scaling.to_string()).into());
        all.insert("parameters".into(), by_name(&self.parameters));
        all.into()
    }
}
