//! Folds, metrics, cross-validation and grid search.

mod answers;
mod explain;
mod folds;
mod metrics;
mod search;
mod validation;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};
use rkbs_kernel::Points;

/// Overlapping classes of uneven sizes, in three features of very different scales.
fn blobs(rows: usize, classes: usize) -> (Points, Vec<usize>) {
    let mut noise = StandardNormal.sample_iter(ChaCha8Rng::seed_from_u64(7));
    let labels = Vec::from_iter((0..rows).map(|row| row % (classes + 1) % classes));
    let mut point = |&class: &usize| {
        let [a, b, c]: [f64; 3] = std::array::from_fn(|_| noise.next().unwrap());
        [a + 1.5 * class as f64, 100.0 * (b + 2.0 * (class % 2) as f64), 0.01 * c + 5.0]
    };
    (Points::from_rows(&Vec::from_iter(labels.iter().map(&mut point))).unwrap(), labels)
}

/// A noisy wave along the first feature of the blobs.
fn wave(rows: usize) -> (Points, Vec<f64>) {
    let (x, _) = blobs(rows, 2);
    let y = x.iter().map(|point| 50.0 * point.get(0).sin() + 500.0 * point.get(2)).collect();
    (x, y)
}

fn pick<V: Clone>(values: &[V], rows: &[usize]) -> Vec<V> {
    rows.iter().map(|&row| values[row].clone()).collect()
}

fn fold_scores(scores: &rkbs_solver::selection::Scores) -> Vec<f64> {
    scores.folds().iter().map(|fold| fold.as_ref().unwrap().score).collect()
}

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
