//! The support vector classifier of a Banach space.

use std::sync::Arc;

use rkbs_kernel::space::{Discretisation, Space};
use rkbs_kernel::{Batch, Point, Points, Result};

use super::descent::{self, Fitted};
use super::ladder::Ladder;
use super::sums::Embedder;
use super::{NodeExpansion, block, select};
use crate::model::{Core, Functions};
use crate::probability::{Calibrator, Fold};
use crate::review::Review;
use crate::smo::Watch;
use crate::svm::ClassPairs;
use crate::svm::fit::Tasks;
use crate::svm::formulation::{Formulation, Task};
use crate::training::{
    ClassWeights, Classes, Options, class_weight_methods, fit_methods, run_jobs, solver_methods,
};
use crate::{Class, Classifier, Method, Report};

/// At the default tolerance, no finer grid takes more than this many kernel values × nodes a round.
const MOST_WORK: f64 = 1e10;

/// The support vector classifier that measures its function in the p-norm of a Banach space.
///
/// For each pair of classes it minimises ‖f‖²/2 + C Σ max(0, 1 − y (f(x) + offset)). With p below 2
/// it learns which nodes matter, as its [`spectrum`](NodeExpansion::spectrum) shows. The
/// [`tolerance`](Self::tolerance) bounds the relative duality gap of the very function in the model,
/// and a grid of nodes is refined until the objective changes by less than that too.
#[derive(Clone)]
pub struct BanachSvc<L> {
    pub(crate) space: Arc<dyn Space>,
    pub(crate) c: f64,
    pub(crate) class_weights: ClassWeights<L>,
    pub(crate) options: Options,
}

impl<L: Class> BanachSvc<L> {
    /// An estimator in the given space, with default settings.
    pub fn new(space: impl Space + 'static) -> Self {
        let (class_weights, options) = Default::default();
        Self { space: Arc::new(space), c: 1.0, class_weights, options }
    }

    /// Sets the penalty on margin errors. The default is 1.
    pub fn c(self, c: f64) -> Self {
        Self { c, ..self }
    }

    crate::probability::probability_methods!("Whether to calibrate [`Classifier::probabilities`].");
    class_weight_methods!();
    solver_methods!();
    fit_methods!(Point);

    fn fit_batch(&self, x: Batch, y: &[L], weights: Option<&[f64]>) -> Result<Classifier<L>> {
        Formulation::Svc { c: self.c }.validate().and(self.options.validate())?;
        let classes = Classes::new(x.len(), y, weights, &self.class_weights)?;
        Review::new(Method::Svc, None, &self.options, &x)
            .classifier(&classes, || self.fit_classes(x.clone(), &classes, weights))
    }

    fn fit_classes(
        &self,
        x: Batch,
        classes: &Classes<L>,
        row_weights: Option<&[f64]>,
    ) -> Result<Classifier<L>> {
        let options = &self.options;
        let mut training = classes.training(x, options.scaling)?;
        let mut warnings = std::mem::take(&mut training.warnings);
        let (inputs, class_of_row) = (training.points(), &training.kept(&classes.of_row));
        let tasks = ClassPairs::new(&classes.labels, class_of_row, &training.weights);
        let fit = Fit { inputs, tasks: &tasks, c: self.c, options };
        let mut ladder = Ladder::new(&self.space, inputs, classes.labels.len(), options.seed)?;
        let fitted = fit.refine(&mut ladder)?;
        warnings.extend(ladder.warning.take());

        let mut calibrations = None;
        if options.probability {
            let row_weights = &training.kept_weights(row_weights);
            let (sigmoids, warning) =
                Calibrator { pairs: &tasks, class_of_row, row_weights, options }
                    .run(fit.bytes(), |fold, _, watch| fit.score(&ladder.nodes, fold, watch))?;
            warnings.extend(warning);
            calibrations = Some(sigmoids);
        }

        let mut is_support = vec![false; inputs.len()];
        fitted.iter().flat_map(|pair| &pair.terms).for_each(|term| is_support[term.0] = true);
        let support = training.rows.iter().zip(is_support).filter(|row| row.1).map(|row| *row.0);
        let support: Vec<usize> = support.collect();
        if 10 * support.len() >= 9 * inputs.len() {
            warnings.extend(ladder.narrow_warning(inputs));
        }
        let report = Report::new(fitted.iter().map(|pair| pair.solve).collect(), warnings);
        let functions = fitted.into_iter().map(|pair| (pair.u, pair.offset));
        let mut expansion = NodeExpansion::new(&ladder.space, &ladder.nodes, functions, inputs)?;
        expansion.support_rows = Some(support);
        let core = Core::new(Method::Svc, training, Functions::Nodes(expansion), report);
        Ok(Classifier::new(core, classes.labels.clone()).calibrated(calibrations))
    }
}

/// The problems of one fit, on any nodes.
struct Fit<'a> {
    inputs: &'a Points,
    tasks: &'a dyn Tasks,
    c: f64,
    options: &'a Options,
}

impl Fit<'_> {
    /// Solves all pairs on finer and finer nodes, until their objectives settle.
    fn refine(&self, ladder: &mut Ladder) -> Result<Vec<Fitted>> {
        let Options { tolerance, control, .. } = self.options;
        let values = self.tasks.sizes().into_iter().map(|rows| (rows * rows.min(1024)) as f64);
        let most_nodes = MOST_WORK / values.sum::<f64>() * (1e-3 / tolerance).max(1.0);
        let mut fitted = self.solve_all(&ladder.nodes, &[])?;
        let change = |fitted: &[Fitted], nodes: &Discretisation| {
            let watch = &|_| control.report(fitted.len(), fitted.len(), None);
            let embedder = Embedder { nodes, inputs: self.inputs, watch };
            fitted.iter().try_fold(0.0, |most: f64, Fitted { terms, solve, .. }| {
                let norm = nodes.norm(&embedder.embed(terms.iter().copied())?);
                let objective =
                    terms.iter().fold(norm * norm / 2.0, |sum, term| sum - term.1.abs());
                Ok(most.max((objective / solve.objective - 1.0).abs()))
            })
        };
        // An objective that did not converge says nothing of the nodes.
        while fitted.iter().all(|pair| pair.solve.gap <= tolerance.max(1e-3))
            && ladder.climb(tolerance / 2.0, most_nodes, |finer| change(&fitted, finer))?
        {
            fitted = self.solve_all(&ladder.nodes, &fitted)?;
        }
        Ok(fitted)
    }

    fn solve_all(&self, nodes: &Discretisation, starts: &[Fitted]) -> Result<Vec<Fitted>> {
        let (sizes, budget) = (self.tasks.sizes(), self.options.cache_bytes());
        run_jobs(&sizes, self.bytes(), budget, &self.options.control, |index, _, watch| {
            let embedder = Embedder { nodes, inputs: self.inputs, watch };
            let fitted = self.solve(embedder, &self.tasks.task(index), starts.get(index));
            fitted.map_err(|error| self.tasks.blame(index, error))
        })
    }

    fn solve(&self, embedder: Embedder<'_>, task: &Task, start: Option<&Fitted>) -> Result<Fitted> {
        descent::solve(embedder, task, self.c, start, self.options.limits(task.rows.len()))
    }

    fn score(&self, nodes: &Discretisation, fold: &Fold, watch: Watch<'_>) -> Result<Vec<f64>> {
        let embedder = Embedder { nodes, inputs: self.inputs, watch };
        let Fitted { u, offset, .. } = self.solve(embedder, &fold.learn, None)?;
        let rows: Vec<usize> = fold.held.rows.iter().map(|&row| row as usize).collect();
        Ok(embedder.evaluate(&rows, &u)?.iter().map(|value| value + offset).collect())
    }

    /// What the largest solve may hold.
    fn bytes(&self) -> usize {
        solve_bytes(self.tasks.sizes().into_iter().max().unwrap_or(0))
    }
}

/// What a solve on this many rows may hold.
pub(crate) fn solve_bytes(rows: usize) -> usize {
    block::bytes(rows.min(select::LARGEST_BLOCK))
}
