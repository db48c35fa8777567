//! Folds, metrics, cross-validation and grid search.

mod folds;
mod metrics;

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * b.abs().max(1.0);
    let agrees = found.len() == expected.len() && found.iter().zip(expected).all(is_near);
    assert!(agrees, "{found:?} is not {expected:?}");
}

#[track_caller]
fn assert_refused<R>(result: rkbs_kernel::Result<R>, cause: &str) {
    let Err(error) = result else { panic!("nothing was refused for {cause:?}") };
    assert!(error.to_string().contains(cause), "{error} does not name {cause:?}");
}
