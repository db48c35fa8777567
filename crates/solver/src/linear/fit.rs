//! From training data to a model that keeps only its weights.

use std::sync::Arc;

use rkbs_kernel::kernels::Linear;
use rkbs_kernel::{Point, Result, SharedKernel};

use super::{Design, Objective, Solution, solve};
use crate::model::{Expansion, Function, Functions, Weights};
use crate::smo::Watch;
use crate::svm::calibrate::FoldScorer;
use crate::svm::learned::Learned;
use crate::svm::tasks::Tasks;
use crate::training::{Options, Training, run_jobs};

/// About the bytes that a solve holds for each of its rows.
const ROW_BYTES: usize = 128;

/// Solves the tasks side by side.
pub(crate) fn learn<'a>(
    training: &Training<Point>,
    tasks: &Tasks,
    objective: Objective,
    options: &'a Options,
) -> Result<Learned<'a>> {
    let (design, sizes) = (Arc::new(Design::new(training.points())?), tasks.sizes());
    let job = |index, _, watch: Watch<'_>| {
        let task = tasks.task(index);
        let solved = solve(&design, &task, objective, options.limits(task.rows.len()), watch);
        solved
            .map(|Solution { vector, solve, .. }| (vector, solve))
            .map_err(|it| tasks.blame(index, it))
    };
    let needs = ROW_BYTES * sizes.iter().max().unwrap_or(&0);
    let solved = run_jobs(&sizes, needs, options.cache_bytes(), &options.control, job)?;
    let (vectors, solves): (Vec<_>, _) = solved.into_iter().unzip();

    let weights = design.weights(vectors.iter().map(Vec::as_slice))?;
    let function =
        |(vector, at): (&Vec<f64>, u32)| Function::new(vec![at], vec![1.0], vector[design.width()]);
    let (functions, numbers) =
        (vectors.iter().zip(0..).map(function).collect(), Vec::from_iter(0..vectors.len()));
    let expansion = Expansion::new(SharedKernel::new(Linear), &weights.into(), &numbers, functions);
    let scorer = FoldScorer::new(needs, move |fold, _, watch| {
        let limits = options.limits(fold.learn.rows.len());
        let Solution { vector, .. } = solve(&design, &fold.learn, objective, limits, watch)?;
        let mut values = vec![0.0; fold.held.rows.len()];
        design.pass(&fold.held.rows, &vector, &mut values, |_, _| 0.0);
        Ok(values)
    });
    let functions = Functions::Weights(Weights { expansion, by_class: tasks.are_by_class() });
    Ok(Learned { functions, solves, warnings: Vec::new(), scorer: Some(scorer) })
}
