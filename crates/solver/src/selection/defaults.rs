//! The values to search when the user names none.

use rkbs_kernel::space::SharedSpace;
use rkbs_kernel::{Batch, Input, Points, Result, Scale, ScaleKind, Setting, SharedKernel};

use super::grid::{Grid, rounded};
use crate::plan::Lesson;
use crate::spread::spread;
use crate::{Basis, Class, Examples, Method, Plan, Targets};

/// The last is for a kernel's classifier alone.
const PENALTIES: [f64; 5] = [0.1, 1.0, 10.0, 100.0, 1000.0];

/// In spreads of the targets. A space is costlier than a kernel, and a sum is costlier still.
const KERNEL_EPSILONS: [f64; 3] = [0.3, 0.1, 0.03];
const SPACE_EPSILONS: [f64; 2] = [0.2, 0.05];

/// As shares of the largest nu that the classes allow.
const CLASSIFIER_NUS: [f64; 5] = [0.7, 0.4, 0.2, 0.1, 0.05];
const REGRESSION_NUS: [f64; 3] = [0.2, 0.5, 0.8];
const SHARES_OF_OUTLIERS: [f64; 6] = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5];

/// From an eighth to four times a length. Data with few features wants the short end.
const LENGTHS: [f64; 6] = [4.0, 2.0, 1.0, 0.5, 0.25, 0.125];

/// A Parzen rule only averages, so it needs a narrower kernel to follow a boundary.
const PARZEN_LENGTHS: [f64; 6] = [1.0, 0.5, 0.25, 0.125, 0.0625, 0.03125];

/// The default grid of a resolved plan.
pub(super) fn grid<L: Class, T: Input>(
    plan: &Plan<L, T>,
    examples: &Examples<L, T>,
) -> Result<Grid> {
    if plan.basis.is_table_space() {
        return Ok(Grid::default());
    }
    let lesson = Lesson::new(plan, examples)?;
    let scaled = &lesson.training.inputs;
    let unit = match &examples.targets {
        Targets::Values(y) => Some(spread(y, &examples.weights)),
        _ => None,
    };
    let penalties = || -> Result<Vec<f64>> {
        let size = unit.map_or(1.0, |spread| plan.penalty_unit(spread))
            * plan.basis.unit_penalty(scaled)?;
        let is_kernel_classifier = unit.is_none() && !plan.basis.is_space();
        Ok(multiples(size, &PENALTIES[..if is_kernel_classifier { 5 } else { 4 }]))
    };
    let (grid, lengths) = match plan.method {
        Method::Svc | Method::Svr | Method::NuSvr => {
            (Grid::default().with_open_ends("C", penalties()?), &LENGTHS)
        }
        Method::NuSvc => {
            (Grid::default().with("nu", multiples(largest_nu(&lesson), &CLASSIFIER_NUS)), &LENGTHS)
        }
        Method::OneClass => (Grid::default().with("nu", SHARES_OF_OUTLIERS), &LENGTHS),
        Method::Parzen | Method::ParzenDensity => (Grid::default(), &PARZEN_LENGTHS),
    };
    let (grid, epsilons) = match &plan.basis {
        Basis::Kernel(kernel) => {
            (with_kernel_scale(grid, kernel, scaled, lengths)?, &KERNEL_EPSILONS[..])
        }
        Basis::Space(space) => (
            with_space_parameters(grid, space, scaled.points()),
            &SPACE_EPSILONS[usize::from(!matches!(space, SharedSpace::Nodes(_)))..],
        ),
    };
    Ok(match (plan.method, unit) {
        (Method::Svr, Some(unit)) if plan.takes(Setting::Epsilon) => {
            grid.with("epsilon", multiples(unit, epsilons))
        }
        (Method::NuSvr, _) => grid.with("nu", REGRESSION_NUS),
        _ => grid,
    })
}

/// Multiples of a unit, to two significant digits.
fn multiples(unit: f64, factors: &[f64]) -> Vec<f64> {
    factors.iter().map(|factor| rounded(unit * factor)).collect()
}

/// Adds the kernel's scale, if that was left to the data. The smoothest model comes first.
fn with_kernel_scale<T: Input>(
    grid: Grid,
    kernel: &SharedKernel<T>,
    x: &Batch<T>,
    lengths: &[f64; 6],
) -> Result<Grid> {
    let Some(Scale { name, kind, value: Some(unit) }) = kernel.open_scale(x)? else {
        return Ok(grid);
    };
    let factors = match kind {
        ScaleKind::Length => &lengths[..],
        // A sum over features varies less between pairs than a distance, so wider kernels suit it.
        ScaleKind::SumDivisor => &lengths.map(|length| 2.0 * length),
        ScaleKind::SumFactor => &lengths.map(|length| 0.5 / length),
        ScaleKind::Gamma => &lengths.map(|length| length.powi(-2)),
        // Past the default, a polynomial explodes and a sigmoid saturates.
        ScaleKind::DotFactor => &[0.0625, 0.25, 1.0],
    };
    let values = multiples(unit, factors);
    Ok(if kind == ScaleKind::DotFactor {
        grid.with(name, values)
    } else {
        grid.with_open_ends(name, values)
    })
}

/// Adds a built-in space's scale and p, where they were left open.
fn with_space_parameters(mut grid: Grid, space: &SharedSpace, points: Option<&Points>) -> Grid {
    if let (SharedSpace::Nodes(space), Some(points)) = (space, points)
        && let Some((named, unit)) = space.named().zip(space.open_scale(points))
    {
        // Short lengths take many nodes.
        grid = grid.with(named.scale_name(), multiples(unit, &LENGTHS[1..5]));
    }
    if space.needs_exponent() { grid.with("p", [2.0, 1.5, 1.2]) } else { grid }
}

/// The largest nu that every pair of classes allows.
fn largest_nu<L: Class, T: Input>(lesson: &Lesson<L, T>) -> f64 {
    let mut masses = vec![0.0; lesson.labels().len()];
    for (&class, weight) in lesson.class_of_row.iter().zip(&lesson.training.weights) {
        masses[class as usize] += weight;
    }
    let [least, most] = [f64::min, f64::max].map(|end| masses.iter().copied().fold(f64::NAN, end));
    2.0 * least / (least + most)
}
