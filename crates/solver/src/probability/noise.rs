//! The spread of a regression's errors.

/// The scale of a Laplace distribution fitted to (error, weight) pairs: the mean size of the errors,
/// without those beyond five standard deviations.
pub(crate) fn laplace_scale(errors: &[(f64, f64)]) -> f64 {
    let mean_within = |limit: f64| {
        let kept = || errors.iter().filter(|(error, _)| error.abs() <= limit);
        let mass: f64 = kept().map(|(_, weight)| weight).sum();
        kept().map(|(error, weight)| weight / mass * error.abs()).sum::<f64>()
    };
    mean_within(5.0 * std::f64::consts::SQRT_2 * mean_within(f64::INFINITY))
}
