//! Plans that differ only in C or nu, on one fold.
//!
//! Kernel SVMs share the scaled and packed data. Each pair of classes has one solver, which carries its
//! cache, gradients and solution from one value to the next. Their functions are then evaluated
//! together, so that a support vector meets each held-out row once.

use std::time::Instant;

use rkbs_kernel::gram::Targets;
use rkbs_kernel::{Batch, ErrorKind, Input, Result};

use super::judge::{Answers, Judge};
use super::metrics::Evidence;
use crate::model::{Evaluator, Function, Reduce, votes};
use crate::plan::Lesson;

use crate::smo::{Watch, cache_share};
use crate::svm::fit::Bound;
use crate::svm::formulation::Formulation;
use crate::svm::machine::Machine;
use crate::svm::tasks::Tasks;
use crate::training::{Options, run_jobs};
use crate::{Basis, Class, Examples, Loss, Model, Plan, Report, Solve, Status};

/// Held-out rows between chances to cancel.
const BLOCK: usize = 2048;

/// One fit on one fold, not yet scored.
pub(super) struct Trial {
    pub answers: Answers,
    pub report: Report,
    pub support_vectors: Option<usize>,
    /// To fit and to predict. Fits that share their work share their time equally.
    pub seconds: [f64; 2],
}

/// Fits each plan on the `training` rows, and asks it about those `held_out`.
pub(super) fn try_path<L: Class, T: Input>(
    plans: &[Plan<L, T>],
    training: &Examples<L, T>,
    held_out: &Batch<T>,
    judge: &Judge<L>,
) -> Result<Vec<Result<Trial>>> {
    let start = Instant::now();
    let are_apart = plans[0].keeps_weights() || plans[0].cell_rows.is_some();
    let ([first, _, ..], Basis::Kernel(kernel), false) = (plans, &plans[0].basis, are_apart) else {
        let models = Plan::fit_each(plans, training)?;
        let fit_seconds = start.elapsed().as_secs_f64() / plans.len() as f64;
        let trial = |model: Model<L, T>| {
            let start = Instant::now();
            Ok(Trial {
                answers: judge.ask(&model, held_out)?,
                report: model.report().clone(),
                support_vectors: model.support_rows().map(<[_]>::len),
                seconds: [fit_seconds, start.elapsed().as_secs_f64()],
            })
        };
        return Ok(models.into_iter().map(|model| model.and_then(trial)).collect());
    };
    let options = &first.options();
    let lesson = Lesson::new(first, training)?;
    let classes = judge.ranks(lesson.labels());
    let bound = &Bound::new(kernel, lesson.training)?;
    let formulations = plans.iter().filter_map(Plan::formulation).collect();
    let path = Path { bound, formulations, options, start };
    let solved = path.solve(&lesson.tasks, first, &training.x)?;
    let vote = |values: &[f64], out: &mut [f64]| {
        let mut scores = vec![0.0; classes.len()];
        votes::scores(values, &mut scores);
        out[0] = classes[votes::best(&scores)] as f64;
    };
    match (judge.metric.evidence(), classes.len()) {
        (Evidence::Labels, _) => solved.answer(held_out, 1, &vote, &classes),
        (_, 0 | 2) => solved.answer(held_out, 1, &|value, out| out[0] = value[0], &classes),
        (_, count) => solved.answer(held_out, count, &votes::scores, &classes),
    }
}

struct Path<'a, T: Input> {
    bound: &'a Bound<T>,
    formulations: Vec<Formulation>,
    options: &'a Options,
    start: Instant,
}

/// A task's solution for one formulation. It has no function if it is that of the one before.
type Step = Result<(Option<Function>, Solve)>;

/// The functions of a path.
struct Solved<'a, T: Input> {
    path: Path<'a, T>,
    functions: Vec<Function>,
    /// For each formulation, the number of its function for each task, and its report.
    models: Vec<Result<(Vec<usize>, Report)>>,
}

impl<'a, T: Input> Path<'a, T> {
    fn solve<L: Class>(
        self,
        tasks: &Tasks,
        plan: &Plan<L, T>,
        x: &Batch<T>,
    ) -> Result<Solved<'a, T>> {
        let Self { bound, options, .. } = self;
        bound.check(self.loss())?;
        let sizes = tasks.sizes();
        let needs =
            cache_share(bound.cache_need(tasks, self.loss()), options.cache_bytes(), sizes.len());
        let walk = |task, bytes, watch: Watch<'_>| self.walk(tasks, task, bytes, watch);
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
        let report = |(model, formulation): (Result<_>, &Formulation)| {
            let (numbers, solves) = model.map_err(|error| plan.pruned(error, x))?;
            let mut report = formulation.report(solves, bound.training.warnings.clone());
            plan.prune_report(&mut report, x);
            Ok((numbers, report))
        };
        let models = models.into_iter().zip(&self.formulations).map(report).collect();
        Ok(Solved { path: self, functions, models })
    }

    /// The loss, which all the formulations share.
    fn loss(&self) -> Loss {
        self.formulations.first().map_or(Loss::Hinge, |first| first.penalty().loss)
    }

    /// Solves one task for each formulation in turn.
    fn walk(
        &self,
        tasks: &Tasks,
        index: usize,
        bytes: usize,
        watch: Watch<'_>,
    ) -> Result<Vec<Step>> {
        let task = tasks.task(index);
        let fresh = || Machine::new(&*self.bound.gram, &task.rows, bytes, self.loss());
        let (mut machine, mut steps) = (fresh()?, Vec::<Step>::new());
        for formulation in &self.formulations {
            // Once no coefficient touches its bound, a larger C changes nothing.
            if let Some(Ok((_, last))) = steps.last()
                && matches!(formulation, Formulation::Penalised(penalty) if !penalty.loss.is_smooth())
                && (last.bounded, last.status) == (0, Status::Converged)
            {
                steps.push(Ok((None, Solve { iterations: 0, ..*last })));
                continue;
            }
            let limits = self.options.limits(task.rows.len());
            if let Machine::Smo(solver) = &mut machine {
                solver.is_reused = self.formulations.len() > 1;
            }
            let start = self.bound.start(*formulation, &task, limits, watch);
            match start
                .and_then(|it| machine.solve(*formulation, it.as_deref(), &task, limits, watch))
            {
                Ok((function, solve)) => steps.push(Ok((Some(function), solve))),
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                Err(error) => {
                    steps.push(Err(tasks.blame(index, error)));
                    machine = fresh()?;
                }
            }
        }
        Ok(steps)
    }
}

impl<T: Input> Solved<'_, T> {
    /// Each model's answers, from `width` outputs per row that `reduce` makes of its functions' values.
    fn answer(
        self,
        x: &Batch<T>,
        width: usize,
        reduce: Reduce<'_>,
        classes: &[usize],
    ) -> Result<Vec<Result<Trial>>> {
        let fitted = Instant::now();
        let outputs = self.outputs(x, width, reduce)?;
        let count = self.models.len();
        let seconds = [fitted - self.path.start, fitted.elapsed()]
            .map(|time| time.as_secs_f64() / count as f64);
        let trial = |(at, model): (usize, &Result<_>)| {
            let (numbers, report): (Vec<usize>, Report) = model.clone()?;
            let mut is_used = vec![false; self.path.bound.training.inputs.len()];
            let support = numbers.iter().flat_map(|&number| &self.functions[number].support);
            support.for_each(|&row| is_used[row as usize] = true);
            let support_vectors = Some(is_used.into_iter().filter(|&is_used| is_used).count());
            let own = outputs.chunks_exact(width).skip(at).step_by(count).flatten();
            let answers = Answers { classes: classes.to_vec(), values: own.copied().collect() };
            Ok(Trial { answers, report, support_vectors, seconds })
        };
        Ok(self.models.iter().enumerate().map(trial).collect())
    }

    /// Row after row, the outputs of every model.
    fn outputs(&self, x: &Batch<T>, width: usize, reduce: Reduce<'_>) -> Result<Vec<f64>> {
        let Bound { training, gram, .. } = self.path.bound;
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
