//! The SVM that allows no error.
//!
//! Its dual is unbounded when the classes overlap, and SMO would climb it for ever. So the nearest
//! points of the two convex hulls come first: that problem is bounded, and tells which case this is.

use rkbs_kernel::{Result, Setting, ensure};

use crate::Status;
use crate::smo::{Limits, Problem, Solution, Solver, Watch};

/// Hulls whose squared distance is below this share of K(x, x) count as touching.
const TOUCHING: f64 = 1e-12;

pub(super) fn solve(
    solver: &mut Solver<'_>,
    hulls: &Problem,
    problem: &Problem,
    earlier: Option<&[f64]>,
    limits: Limits,
    watch: Watch<'_>,
) -> Result<Solution> {
    let mut start = solver.start(hulls, earlier, Some(1.0));
    let mut tolerance = solver.kernel_scale();
    let mut steps = 0;
    let squared_distance = loop {
        let nearest =
            solver.solve(hulls, start, Limits { tolerance, steps: limits.steps - steps }, watch)?;
        steps += nearest.steps;
        let squared_distance = 2.0 * nearest.objective;
        // Each class lies within the gap of its hull's point, along the line between the two.
        if squared_distance > 4.0 * nearest.gap
            && squared_distance > TOUCHING * solver.kernel_scale()
        {
            break squared_distance;
        }
        ensure!(
            squared_distance > TOUCHING * solver.kernel_scale(),
            NotSeparable,
            "the classes cannot be separated with this kernel",
            hint = ("use a finite ", Setting::C)
        );
        ensure!(
            nearest.status == Status::Converged,
            NotSeparable,
            "the classes could not be separated with this kernel: any margin is below {:.1e}",
            squared_distance.sqrt() / 2.0,
            hint = ("use a finite ", Setting::C)
        );
        (start, tolerance) = (nearest.weights, squared_distance / 8.0);
    };
    let start = solver.rescaled(2.0 / squared_distance);
    let solution =
        solver.solve(problem, start, Limits { steps: limits.steps - steps, ..limits }, watch)?;
    Ok(Solution { steps: steps + solution.steps, ..solution })
}
