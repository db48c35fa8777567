//! What the layouts of vectors share.

use rayon::prelude::*;

use super::interface::is_worth_threads;

/// Past this error an `f32` value is no guide to the optimum.
pub(super) const USEFUL_ERROR: f64 = 2e-3;

/// Past this scaled squared norm, expanding a squared distance loses too much even in `f64`.
pub(super) const LARGEST_EXPANDED_NORM: f64 = 1e3;

/// The fewest values worth a thread's while, in one pass over the sources.
pub(super) const VALUES_PER_JOB: usize = 100_000;

/// Adds `product(row)` to the sum of each row, where one product takes about `cycles`.
pub(super) fn add_each(
    rows: &[u32],
    sums: &mut [f64],
    cycles: usize,
    product: impl Fn(usize) -> f64 + Sync,
) {
    let add = |(sum, &row): (&mut f64, &u32)| *sum += product(row as usize);
    match is_worth_threads((rows.len() * cycles) as f64) {
        true => sums.par_iter_mut().zip(rows).with_min_len(64).for_each(add),
        false => sums.iter_mut().zip(rows).for_each(add),
    }
}

/// The largest of some squared norms. NaN counts as infinite.
pub(super) fn largest(norms: impl Iterator<Item = f64>) -> f64 {
    norms.fold(0.0, |most, norm| if norm.is_nan() { f64::INFINITY } else { most.max(norm) })
}
