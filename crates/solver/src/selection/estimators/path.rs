//! SVMs that differ only in C or nu, on one fold.
//!
//! They share the scaled and packed data. Each pair of classes has one solver, which carries its
//! cache, gradients and solution from one value to the next. Their functions are then evaluated
//! together, so that a support vector meets each held-out row once.

use std::time::Instant;

use rkbs_kernel::gram::Targets;
use rkbs_kernel::{Batch, ErrorKind, Input, Result, SharedKernel};

use crate::model::{Evaluator, Function, Reduce};
use crate::review::Remedies;
use crate::selection::judge::Answers;
use crate::selection::trials::Trial;
use crate::smo::{Solver, Watch, cache_need, cache_share};
use crate::svm::fit::{Bound, Tasks};
use crate::svm::formulation::Formulation;
use crate::training::{Options, Training, run_jobs};
use crate::{Report, Scaling, Solve, Status};

/// Held-out rows between chances to cancel.
const BLOCK: usize = 2048;

pub(super) struct Path<'a, T: Input> {
    kernel: &'a SharedKernel<T>,
    formulations: Vec<Formulation>,
    options: &'a Options,
    start: Instant,
}

/// A task's solution for one formulation. It has no function if it is that of the one before.
type Step = Result<(Option<Function>, Solve)>;

/// The functions of a path.
pub(super) struct Solved<'a, T: Input> {
    path: Path<'a, T>,
    bound: &'a Bound<T>,
    functions: Vec<Function>,
    /// For each formulation, the number of its function for each task, and its report.
    models: Vec<Result<(Vec<usize>, Report)>>,
}

impl<'a, T: Input> Path<'a, T> {
    pub fn new(
        kernel: &'a SharedKernel<T>,
        formulations: Vec<Formulation>,
        options: &'a Options,
    ) -> Self {
        Self { kernel, formulations, options, start: Instant::now() }
    }

    pub fn bind(&self, training: impl FnOnce(Scaling) -> Result<Training<T>>) -> Result<Bound<T>> {
        Bound::new(self.kernel, training(self.options.scaling)?)
    }

    pub fn solve(self, bound: &'a Bound<T>, tasks: &dyn Tasks) -> Result<Solved<'a, T>> {
        let (sizes, options) = (tasks.sizes(), self.options);
        let needs = cache_need(&*bound.gram, sizes.iter().copied().max().unwrap_or(0));
        let needs = cache_share(needs, options.cache_bytes(), sizes.len());
        let walk = |task, bytes, watch: Watch<'_>| self.walk(bound, tasks, task, bytes, watch);
        let walks = run_jobs(&sizes, needs, options.cache_bytes(), &options.control, walk)?;
        let mut functions = Vec::new();
        let mut models = vec![Ok((Vec::new(), Vec::new())); self.formulations.len()];
        for steps in walks {
            for (model, step) in models.iter_mut().zip(steps) {
                match step {
                    Ok((function, solve)) => {
                        functions.extend(function);
                        if let Ok((numbers, solves)) = model {
                            numbers.push(functions.len() - 1);
                            solves.push(solve);
                        }
                    }
                    Err(error) if model.is_ok() => *model = Err(error),
                    Err(_) => {}
                }
            }
        }
        let method = self.formulations[0].method();
        let remedies = Remedies::new(method, Some(self.kernel), options, &bound.training.inputs);
        let report = |(model, formulation): (Result<_>, &Formulation)| {
            let (numbers, solves) = model.map_err(|error| remedies.prune_error(&error))?;
            let mut report = formulation.report(solves, bound.training.warnings.clone());
            remedies.prune_report(&mut report);
            Ok((numbers, report))
        };
        let models = models.into_iter().zip(&self.formulations).map(report).collect();
        Ok(Solved { path: self, bound, functions, models })
    }

    /// Solves one task for each formulation in turn.
    fn walk(
        &self,
        bound: &Bound<T>,
        tasks: &dyn Tasks,
        index: usize,
        bytes: usize,
        watch: Watch<'_>,
    ) -> Result<Vec<Step>> {
        let task = tasks.task(index);
        let is_reused = self.formulations.len() > 1;
        let fresh = || Solver::new(&*bound.gram, &task.rows, bytes).map(|s| s.reused(is_reused));
        let (mut solver, mut steps) = (fresh()?, Vec::<Step>::new());
        for formulation in &self.formulations {
            // Once no coefficient touches its bound, a larger C changes nothing.
            if let Some(Ok((_, last))) = steps.last()
                && matches!(formulation, Formulation::Svc { .. } | Formulation::Svr { .. })
                && (last.bounded, last.status) == (0, Status::Converged)
            {
                steps.push(Ok((None, Solve { iterations: 0, ..*last })));
                continue;
            }
            let limits = self.options.limits(task.rows.len());
            match formulation.solve(&mut solver, &task, limits, watch) {
                Ok((function, solve)) => steps.push(Ok((Some(function), solve))),
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                Err(error) => {
                    steps.push(Err(tasks.blame(index, error)));
                    solver = fresh()?;
                }
            }
        }
        Ok(steps)
    }
}

impl<T: Input> Solved<'_, T> {
    /// Each model's answers, from `width` outputs per row that `reduce` makes of its functions' values.
    pub fn answer<Y>(
        self,
        x: &Batch<T>,
        width: usize,
        reduce: Reduce<'_>,
        answers: impl Fn(Vec<f64>) -> Answers<Y>,
    ) -> Result<Vec<Result<Trial<Y>>>> {
        let fitted = Instant::now();
        let outputs = self.outputs(x, width, reduce)?;
        let count = self.models.len();
        let seconds = [fitted - self.path.start, fitted.elapsed()]
            .map(|time| time.as_secs_f64() / count as f64);
        let trial = |(at, model): (usize, &Result<_>)| {
            let (numbers, report): (Vec<usize>, Report) = model.clone()?;
            let mut is_used = vec![false; self.bound.training.inputs.len()];
            let support = numbers.iter().flat_map(|&number| &self.functions[number].support);
            support.for_each(|&row| is_used[row as usize] = true);
            let support_vectors = Some(is_used.into_iter().filter(|&is_used| is_used).count());
            let own = outputs.chunks_exact(width).skip(at).step_by(count).flatten();
            Ok(Trial { answers: answers(own.copied().collect()), report, support_vectors, seconds })
        };
        Ok(self.models.iter().enumerate().map(trial).collect())
    }

    /// Row after row, the outputs of every model.
    fn outputs(&self, x: &Batch<T>, width: usize, reduce: Reduce<'_>) -> Result<Vec<f64>> {
        let Bound { training, gram, .. } = self.bound;
        if self.functions.is_empty() {
            return Ok(Vec::new());
        }
        let x = x.map_points(|points| training.scaler.transform(points))?;
        let evaluator = Evaluator::new(&**gram, &self.functions, training.inputs.len());
        let reduce_all = |values: &[f64], out: &mut [f64]| {
            let mut own = Vec::new();
            for (model, out) in self.models.iter().zip(out.chunks_exact_mut(width)) {
                let Ok((numbers, _)) = model else { continue };
                own.clear();
                own.extend(numbers.iter().map(|&number| values[number]));
                reduce(&own, out);
            }
        };
        let (mut outputs, width) = (Vec::new(), width * self.models.len());
        for rows in Vec::from_iter(0..x.len() as u32).chunks(BLOCK) {
            self.path.options.control.report(0, 0, None)?;
            let queries = Targets::queries(&x, rows);
            outputs.extend(evaluator.map_rows(&**gram, queries, width, &reduce_all)?);
        }
        Ok(outputs)
    }
}
