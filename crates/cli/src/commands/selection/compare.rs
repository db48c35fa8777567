//! `rkbs compare`.

use std::path::PathBuf;

use clap::Args;
use rkbs::kernel::AnyKernel;
use rkbs::plot::{Axis, Dots, Figure};
use rkbs::selection::Scores;
use rkbs::space::AnySpace;
use rkbs::{Method, Result};
use rkbs_solver::Basis;
use rkbs_solver::selection::{Comparison, Contender, Search, Validation};

use super::folding::FoldOptions;
use super::heat_map::axis_name;
use crate::console::{self, Paths, ProgressBar, Summary};
use crate::options::{DataOptions, OutlierOptions, RunOptions, TrainOptions, TrainingSet};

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
    /// svc, nu-svc, parzen or parzen-density, or else svr or nu-svr; repeat it, or separate with
    /// commas [default: svc, or svr if the label holds quantities]
    #[arg(long, value_delimiter = ',')]
    method: Vec<Method>,
    /// A kernel to compare, as for train; repeat it for each [default: linear, poly, rbf, laplacian,
    /// matern and sinc]
    #[arg(long, value_name = "SPEC")]
    kernel: Vec<AnyKernel>,
    /// A Banach space to compare, such as rbf:p=1.5; repeat it for each [default: table, unless
    /// a kernel is given]
    #[arg(long, value_name = "SPEC")]
    space: Vec<AnySpace>,
    #[command(flatten)]
    folds: FoldOptions,
    #[command(flatten)]
    learning: TrainOptions,
    #[command(flatten)]
    outliers: OutlierOptions,
    #[command(flatten)]
    reading: DataOptions,
    #[command(flatten)]
    pub running: RunOptions,
}

impl Compare {
    pub fn run(&self) -> Result<()> {
        let kernels = self.kernel.iter().cloned().map(Basis::from);
        let bases = Vec::from_iter(kernels.chain(self.space.iter().cloned().map(Basis::from)));
        let (validation, named) = (self.folds.validation(self.learning.seed), self.method.first());
        let plans_of = |method| {
            let shared = self.learning.plan(method, AnyKernel::default().into());
            let plans = Comparison::plans(&shared, &self.method, bases.clone())?;
            validation.metric_for(&shared).map(|_| plans)
        };
        self.learning.check(named.copied(), |method| plans_of(method).map(drop))?;
        let mut paths = Paths::reading([&self.data])?;
        let picture = paths.picture(self.plot.as_deref())?;
        let set = TrainingSet::read(&self.data, self.reading.reader(), &self.learning)?;
        let mut plans = plans_of(self.learning.method(named.copied(), &set))?;
        let ties = set.ties();
        plans.iter_mut().for_each(|plan| plan.ties = ties.clone());
        let examples = set.judged_examples(plans[0].method, &self.outliers)?;

        let validation =
            Validation { metric: Some(validation.metric_on(&plans, &examples)?), ..validation };
        let (count, mut results, mut seconds) = (plans.len(), Vec::new(), 0.0);
        for plan in plans {
            let bar = ProgressBar::new(&format!("comparing {} of {count}", results.len() + 1));
            let grid = (!self.tune).then(Vec::new);
            let search = Search::new(plan.observed_by(bar.observer()), validation.clone(), grid);
            results.push(Contender::run(&search, &examples, console::flag)?);
            seconds += bar.finish();
        }
        let found = Comparison::new(results)?;

        if let Some(picture) = picture {
            picture.draw(&self.chart(&found)?)?;
        }
        let mut summary = Summary::default();
        summary.fact("rows", set.points.len()).fact("features", set.points.features());
        set.report(summary.add(&found).fact("seconds", seconds));
        if !self.tune {
            summary.line("parameters", "as given or by default; --tune searches them");
        }
        summary.list(&found.results, &["fold_scores", "error"]).warnings(&found.warnings());
        summary.print(self.running.json, &paths)
    }

    fn chart(&self, &Comparison { metric, folds, ref results }: &Comparison) -> Result<Figure> {
        let mut quality = Dots::new(Axis::new(axis_name(metric)))
            .title("On held-out rows")
            .error_name("± standard deviation");
        let mut times =
            Dots::new(Axis::new("milliseconds a fold").log()).title("Time to fit and predict");
        for entry in results {
            let (name, method) = (entry.basis.to_string(), entry.method.to_string());
            let figure = |of: fn(&Scores) -> f64| entry.scores.as_ref().map_or(f64::NAN, of);
            let time =
                figure(|scores| scores.mean_of(|fold| fold.fit_seconds + fold.predict_seconds));
            quality =
                quality.group(&method).dot(&name, figure(Scores::mean), figure(Scores::spread));
            times = times.group(method).dot(name, 1000.0 * time, 0.0);
        }
        let tuned = if self.tune { ", each entry tuned" } else { "" };
        let title =
            format!("{folds}-fold cross-validation on {}{tuned}", console::name(&self.data));
        Figure::new().title(title).panel(quality)?.panel(times)
    }
}
