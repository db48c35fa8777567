//! The SVM of a space on nodes, which are refined until its objective settles.

use rkbs_kernel::space::{Discretisation, NodeSpace};
use rkbs_kernel::{Points, Result};

use super::descent::{self, Fitted};
use super::embedder::Embedder;
use super::ladder::Ladder;
use super::{block, select};
use crate::loss::Penalty;
use crate::model::Functions;
use crate::model::NodeExpansion;
use crate::smo::Watch;
use crate::svm::calibrate::FoldScorer;
use crate::svm::fit::may_memorise;
use crate::svm::learned::Learned;
use crate::svm::tasks::{Task, Tasks};
use crate::training::{Options, Training, run_jobs};

/// At the default tolerance, no finer grid takes more than this many kernel values × nodes a round.
const MOST_WORK: f64 = 1e10;
const DEFAULT_TOLERANCE: f64 = 1e-3;
/// The rows of a typical block, for that estimate.
const TYPICAL_BLOCK: usize = 1024;

/// The problems of one fit, on any nodes.
#[derive(Clone, Copy)]
struct Fit<'a> {
    inputs: &'a Points,
    tasks: &'a Tasks,
    penalty: Penalty,
    options: &'a Options,
}

pub(super) fn learn<'a>(
    space: &NodeSpace,
    training: &'a Training<rkbs_kernel::Point>,
    tasks: &'a Tasks,
    penalty: Penalty,
    options: &'a Options,
) -> Result<Learned<'a>> {
    let inputs = training.points();
    let fit = Fit { inputs, tasks, penalty, options };
    let mut ladder = Ladder::new(space, inputs, tasks.sizes().len(), options.seed)?;
    let fitted = fit.refine(&mut ladder)?;

    let mut is_support = vec![false; inputs.len()];
    fitted
        .iter()
        .flat_map(|pair| &pair.support)
        .for_each(|term| is_support[term.input as usize] = true);
    let support = training.rows.iter().zip(is_support).filter(|row| row.1).map(|row| *row.0);
    let support: Vec<usize> = support.collect();
    let mut warnings = Vec::from_iter(ladder.warning.take());
    if may_memorise(support.len(), inputs.len()) {
        warnings.extend(ladder.narrow_warning(inputs));
    }
    let solves = fitted.iter().map(|pair| pair.solve).collect();
    let functions = fitted.into_iter().map(|pair| (pair.u, pair.offset));
    let mut expansion = NodeExpansion::new(ladder.space.named(), &ladder.nodes, functions, inputs)?;
    expansion.support_rows = Some(support);

    let scorer = FoldScorer::new(fit.bytes(), move |fold, _, watch| {
        let embedder = Embedder { nodes: &ladder.nodes, inputs, watch };
        let Fitted { u, offset, .. } = fit.solve(embedder, &fold.learn, None)?;
        let rows: Vec<usize> = fold.held.rows.iter().map(|&row| row as usize).collect();
        Ok(embedder.evaluate(&rows, &u)?.iter().map(|value| value + offset).collect())
    });
    Ok(Learned { functions: Functions::Nodes(expansion), solves, warnings, scorer: Some(scorer) })
}

impl Fit<'_> {
    /// Solves all tasks on finer and finer nodes, until their objectives settle.
    fn refine(&self, ladder: &mut Ladder) -> Result<Vec<Fitted>> {
        let Options { tolerance, control, .. } = self.options;
        let values =
            self.tasks.sizes().into_iter().map(|rows| (rows * rows.min(TYPICAL_BLOCK)) as f64);
        let most_nodes = MOST_WORK / values.sum::<f64>() * (DEFAULT_TOLERANCE / tolerance).max(1.0);
        let mut fitted = self.solve_all(&ladder.nodes, &[])?;
        let change = |fitted: &[Fitted], nodes: &Discretisation| {
            let watch: Watch<'_> = &|_| control.report(fitted.len(), fitted.len(), None);
            let embedder = Embedder { nodes, inputs: self.inputs, watch };
            fitted.iter().try_fold(0.0, |most: f64, Fitted { support, squared_norm, size, .. }| {
                let norm =
                    nodes.norm(&embedder.embed(
                        support.iter().map(|term| (term.input as usize, term.coefficient)),
                    )?);
                Ok(most.max((norm * norm - squared_norm).abs() / (2.0 * size)))
            })
        };
        // An objective that did not converge says nothing of the nodes.
        while fitted.iter().all(|pair| pair.solve.gap <= tolerance.max(DEFAULT_TOLERANCE))
            && ladder.climb(tolerance / 2.0, most_nodes, |finer| change(&fitted, finer))?
        {
            fitted = self.solve_all(&ladder.nodes, &fitted)?;
        }
        Ok(fitted)
    }

    fn solve_all(&self, nodes: &Discretisation, starts: &[Fitted]) -> Result<Vec<Fitted>> {
        let Options { control, .. } = self.options;
        let budget = self.options.cache_bytes();
        run_jobs(&self.tasks.sizes(), self.bytes(), budget, control, |index, _, watch| {
            let embedder = Embedder { nodes, inputs: self.inputs, watch };
            let fitted = self.solve(embedder, &self.tasks.task(index), starts.get(index));
            fitted.map_err(|error| self.tasks.blame(index, error))
        })
    }

    fn solve(&self, embedder: Embedder<'_>, task: &Task, start: Option<&Fitted>) -> Result<Fitted> {
        descent::solve(embedder, task, self.penalty, start, self.options.limits(task.rows.len()))
    }

    /// What the largest solve may hold.
    fn bytes(&self) -> usize {
        solve_bytes(self.tasks.sizes().into_iter().max().unwrap_or(0))
    }
}

/// What a solve on this many rows may hold.
pub(super) fn solve_bytes(rows: usize) -> usize {
    block::bytes(rows.min(select::LARGEST_BLOCK))
}
