//! The values to search when the user names none.

use std::collections::BTreeMap;

use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::space::{Parts, Space};
use rkbs_kernel::{Batch, Input, Result, Scale, ScaleKind, SharedKernel, adapted};

use super::grid::{Grid, rounded};
use super::metrics::mean;

pub(super) const PENALTIES: [f64; 5] = [0.1, 1.0, 10.0, 100.0, 1000.0];

/// From an eighth to four times a length. Data with few features wants the short end.
pub(super) const LENGTHS: [f64; 6] = [4.0, 2.0, 1.0, 0.5, 0.25, 0.125];

/// A Parzen rule only averages, so it needs a narrower kernel to follow a boundary.
pub(super) const PARZEN_LENGTHS: [f64; 6] = [1.0, 0.5, 0.25, 0.125, 0.0625, 0.03125];

/// Multiples of a unit, to two significant digits.
pub(super) fn multiples(unit: f64, factors: &[f64]) -> Vec<f64> {
    factors.iter().map(|factor| rounded(unit * factor)).collect()
}

/// Adds the kernel's scale, if that was left to the data. The smoothest model comes first.
pub(super) fn with_kernel_scale<T: Input>(
    grid: Grid,
    kernel: &SharedKernel<T>,
    x: &Batch<T>,
    lengths: &[f64; 6],
) -> Result<Grid> {
    let is_open = kernel.known_properties().scale.is_some_and(|scale| scale.value.is_none());
    let filled = adapted(kernel, x)?.known_properties().scale.filter(|_| is_open);
    let Some(Scale { name, kind, value: Some(unit) }) = filled else { return Ok(grid) };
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
pub(super) fn with_space_parameters(mut grid: Grid, space: &dyn Space, x: &Batch) -> Grid {
    let Some((space, points)) = space.as_builtin().zip(x.points()) else { return grid };
    if let Some(unit) = space.open_scale(points) {
        // Short lengths take many nodes.
        grid = grid.with(space.scale_name(), multiples(unit, &LENGTHS[1..5]));
    }
    if space.needs_exponent() { grid.with("p", [2.0, 1.5, 1.2]) } else { grid }
}

/// The values of C for a space, in units of the targets.
pub(crate) fn space_penalties(space: &dyn Space, x: &Batch, target_unit: f64) -> Result<Vec<f64>> {
    // Its parts are all of size 1.
    const TABLE_PENALTIES: [f64; 4] = [0.3, 1.0, 3.0, 10.0];
    let unit = match (space.sum_parts(), space.as_builtin()) {
        (Some(Parts::Table), _) => return Ok(multiples(target_unit, &TABLE_PENALTIES)),
        (Some(Parts::Given(sum)), _) => penalty_unit(&sum.kernel_with(sum.factors()), x)?,
        // Twinpeak's kernel shrinks fifteenfold with each feature.
        (None, Some(built_in)) => {
            let origin = rkbs_kernel::Point::from_slice(&vec![0.0; x.features().clamp(1, 3)])?;
            inverse_power_of_ten(built_in.kernel(&origin, &origin)?)
        }
        (None, None) => 1.0,
    };
    Ok(multiples(unit * target_unit, &PENALTIES[..4]))
}

fn inverse_power_of_ten(size: f64) -> f64 {
    if size.is_normal() { 10_f64.powf(-size.log10().round()) } else { 1.0 }
}

/// The power of ten that is to this kernel what C = 1 is to one with K(x, x) = 1.
pub(crate) fn penalty_unit<T: Input>(kernel: &SharedKernel<T>, x: &Batch<T>) -> Result<f64> {
    let (kernel, sample) = (adapted(kernel, x)?, x.gather(evenly_spaced(x.len(), 200).into_iter()));
    let size = mean(sample.items().iter().map(|item| kernel.eval(item, item).abs()));
    Ok(inverse_power_of_ten(size))
}

/// The largest nu that every pair of classes allows.
pub(super) fn largest_nu(class_of_row: &[u32], weights: &[f64]) -> f64 {
    let mut masses = BTreeMap::new();
    for (class, weight) in class_of_row.iter().zip(weights) {
        *masses.entry(class).or_insert(0.0) += weight;
    }
    let [least, most] =
        [f64::min, f64::max].map(|end| masses.values().copied().fold(f64::NAN, end));
    2.0 * least / (least + most)
}
