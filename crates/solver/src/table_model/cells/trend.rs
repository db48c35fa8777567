//! What each column and each word says alone, as one linear function for all cells.

use rkbs_kernel::{Points, Result, SparseBuilder};
use rkbs_recipe::TableKernel;

use crate::linear::{self, Design};
use crate::loss::Penalty;
use crate::model::Output;
use crate::smo::Limits;
use crate::table_model::Course;
use crate::training::Options;

/// The cells make up for what it misses, so it needs no close solve.
const LIMITS: Limits = Limits { tolerance: 1e-3, steps: 200 };

/// Fits each output, against the rest if it is a class.
pub(super) fn fit(
    kernel: &TableKernel,
    course: &Course,
    features: &Points,
    positions: &[f64],
    Penalty { loss, c }: Penalty,
    options: &Options,
) -> Result<Vec<Output>> {
    let (weights, axes, knots) = (&kernel.weights, kernel.axes.len(), kernel.knots());
    // Each feature's size is the deviation that the kernel allows its weight.
    let of_axes =
        kernel.axes.iter().enumerate().map(|(at, axis)| vec![kernel.sway(at); axis.knots.len()]);
    let of_texts =
        kernel.texts.iter().zip(&weights.texts).map(|(text, &it)| vec![it; text.features.len()]);
    let sizes = Vec::from_iter(of_axes.chain(of_texts).flatten().map(f64::sqrt));
    let mut rows = SparseBuilder::default();
    for (row, features) in features.rows().enumerate() {
        let (mut push, mut first) =
            (|at: usize, value: f64| rows.push(at as u32, sizes[at] * value), knots);
        kernel.visit_knots(&positions[row * axes..][..axes], &mut push);
        for words in kernel.texts.iter().map(|text| &text.features) {
            let own = features.entries().filter(|entry| words.contains(&entry.0));
            own.for_each(|(feature, value)| push(first + feature - words.start, value));
            first += words.len();
        }
        rows.end_row();
    }
    let design = Design::new(&rows.finish(sizes.len())?)?;

    // To the trend, what the cells will fit is noise.
    let c = c * weights.ridge / (weights.ridge + weights.rough + weights.sharp);
    let output = |task| {
        let limits = Limits { tolerance: loss.gap_unit(&task) * LIMITS.tolerance, ..LIMITS };
        let watch = |_| options.control.report(0, 1, None);
        let vector =
            linear::solve(&design, &task, Penalty { loss, c }.into(), limits, &watch)?.vector;
        let mut trend = vec![0.0; sizes.len()];
        for (at, feature) in (0..design.width()).map(|at| (at, design.feature(at) as usize)) {
            trend[feature] = sizes[feature] * vector[at];
        }
        Ok(Output {
            offset: vector[design.width()],
            words: trend.split_off(knots),
            trend,
            favour: 0.0,
        })
    };
    course.tasks().map(output).collect()
}
