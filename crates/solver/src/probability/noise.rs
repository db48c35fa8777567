//! The spread of a regression's errors, as LIBSVM tells it.

use crate::intervals::Miss;

/// The scale of a Laplace distribution fitted to errors: their mean size, without
/// those beyond five standard deviations.
pub(crate) fn laplace_scale(misses: &[Miss]) -> f64 {
    let mean_within = |limit: f64| {
        let kept = || misses.iter().filter(|miss| miss.error.abs() <= limit);
        let mass: f64 = kept().map(|miss| miss.weight).sum();
        kept().map(|miss| miss.weight / mass * miss.error.abs()).sum::<f64>()
    };
    mean_within(5.0 * std::f64::consts::SQRT_2 * mean_within(f64::INFINITY))
}
