//! What an SVM says of rows that it did not learn from, which probabilities are built on.

use rkbs_kernel::gram::{Packed, Sums, Targets};
use rkbs_kernel::{Input, Result};

use super::fit::{Bound, Tasks};
use super::formulation::Formulation;
use crate::model::Function;
use crate::probability::{FOLDS, Fold, fold_numbers, laplace_scale};
use crate::smo::{Solver, Watch, cache_need};
use crate::training::{Options, run_jobs};

impl<T: Input> Bound<T> {
    /// A function's values at some training rows.
    pub fn values(&self, function: &Function, rows: &[u32], watch: Watch<'_>) -> Result<Vec<f64>> {
        const BLOCK: usize = 2048;
        let mut values = vec![function.offset; rows.len()];
        for (rows, values) in rows.chunks(BLOCK).zip(values.chunks_mut(BLOCK)) {
            watch(None)?;
            let (packed, mut sums) =
                (Packed::<f64>::new(&*self.gram, Targets::sources(rows)), Sums::plain(values));
            packed.add_product(&function.support, &function.coefficients, &mut sums);
        }
        Ok(values)
    }

    /// The bytes that the largest of these tasks can use.
    pub fn cache_need(&self, tasks: &dyn Tasks) -> usize {
        cache_need(&*self.gram, tasks.sizes().into_iter().max().unwrap_or(0))
    }

    /// Solves from scratch: a start from the full solution would keep, within the tolerance, a
    /// trace of the rows held out.
    pub fn score_fold(
        &self,
        formulation: Formulation,
        options: &Options,
        Fold { learn, held }: &Fold,
        bytes: usize,
        watch: Watch<'_>,
    ) -> Result<Vec<f64>> {
        // A nu that suits all rows may be infeasible on a part of them.
        let formulation = match formulation {
            Formulation::NuSvc { nu } => Formulation::NuSvc { nu: nu.min(learn.largest_nu()) },
            other => other,
        };
        let mut solver = Solver::new(&*self.gram, &learn.rows, bytes)?;
        let limits = options.limits(learn.rows.len());
        let (function, solve) = formulation.solve(&mut solver, learn, limits, watch)?;
        // Without a margin, the size of the scores means nothing.
        match formulation.lacks_margin(&solve) {
            true => Ok(vec![0.0; held.rows.len()]),
            false => self.values(&function, &held.rows, watch),
        }
    }

    /// The Laplace scale of a regression's cross-validated errors.
    pub fn noise_scale(
        &self,
        formulation: Formulation,
        tasks: &dyn Tasks,
        options: &Options,
    ) -> Result<f64> {
        let (task, needs) = (tasks.task(0), self.cache_need(tasks));
        let folds = fold_numbers(&vec![0; task.rows.len()], options.seed)?;
        let job = |fold, bytes, watch: Watch<'_>| {
            let fold = Fold::new(&task, &folds, fold);
            if fold.held.rows.is_empty() {
                return Ok(Vec::new());
            }
            let values = self.score_fold(formulation, options, &fold, bytes, watch)?;
            let errors =
                values.iter().zip(&fold.held.targets).map(|(value, target)| target - value);
            Ok(errors.zip(fold.held.weights).collect())
        };
        let errors = run_jobs(&[1; FOLDS], needs, options.cache_bytes(), &options.control, job)?;
        Ok(laplace_scale(&errors.concat()))
    }
}
