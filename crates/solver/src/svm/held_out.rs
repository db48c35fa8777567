//! What an SVM says of rows that it did not learn from, which probabilities are built on.

use rkbs_kernel::Result;
use rkbs_kernel::gram::{Gram, Sums};

use super::calibrate::{FOLDS, FoldScorer, Split};
use super::formulation::Formulation;
use super::machine::Machine;
use super::tasks::Task;
use crate::intervals::Miss;
use crate::smo::{Watch, add_product};
use crate::training::{Options, run_jobs};

/// Solves from a `start` of its own, or from scratch: one from the full solution would keep, within the tolerance, a trace of
/// the rows held out.
pub(crate) fn score_fold(
    gram: &dyn Gram,
    formulation: Formulation,
    options: &Options,
    Split { learn, held }: &Split,
    start: Option<&[f64]>,
    bytes: usize,
    watch: Watch<'_>,
) -> Result<Vec<f64>> {
    // A nu that suits all rows may be infeasible on a part of them.
    let formulation = match formulation {
        Formulation::NuSvc { nu } => Formulation::NuSvc { nu: nu.min(learn.largest_nu()) },
        other => other,
    };
    let mut machine = Machine::new(gram, &learn.rows, bytes, formulation.penalty().loss)?;
    let limits = options.limits(learn.rows.len());
    let (function, solve) = machine.solve(formulation, start, learn, limits, watch)?;
    // Without a margin, the size of the scores means nothing.
    if formulation.lacks_margin(&solve) {
        return Ok(vec![0.0; held.rows.len()]);
    }
    let mut values = vec![function.offset; held.rows.len()];
    let sums = &mut Sums::plain(&mut values);
    add_product::<f64>(gram, &function.support, &function.coefficients, &held.rows, sums, watch)?;
    Ok(values)
}

/// A regression's cross-validated errors.
pub(crate) fn misses(
    task: &Task,
    folds: &[u32],
    scorer: &FoldScorer,
    options: &Options,
) -> Result<Vec<Miss>> {
    let job = |fold, bytes, watch: Watch<'_>| {
        let fold = Split::new(task, folds, fold);
        if fold.held.rows.is_empty() {
            return Ok(Vec::new());
        }
        let values = (scorer.score)(&fold, bytes, watch)?;
        let Task { rows, targets, weights } = &fold.held;
        let miss = |(at, prediction): (usize, f64)| {
            let error = targets[at] - prediction;
            Miss { row: rows[at] as usize, prediction, error, weight: weights[at] }
        };
        Ok(values.into_iter().enumerate().map(miss).collect())
    };
    let errors = run_jobs(&[1; FOLDS], scorer.needs, options.cache_bytes(), &options.control, job)?;
    Ok(errors.concat())
}
