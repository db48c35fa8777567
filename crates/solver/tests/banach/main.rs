//! Banach spaces, and what is built on them.

mod distances;
mod embeddings;
mod permutations;
mod reference;
mod spaces;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{Points, Result};

fn space(spec: &str) -> AnySpace {
    spec.parse().unwrap()
}

/// Rows of independent normal values.
fn normal(rows: usize, features: usize, mean: f64, spread: f64, seed: u64) -> Points {
    let draws = StandardNormal.sample_iter(ChaCha8Rng::seed_from_u64(seed));
    let values = draws.take(rows * features).map(|z: f64| mean + spread * z);
    Points::from_vec(values.collect(), features).unwrap()
}

fn column(values: &[f64]) -> Points {
    Points::from_slice(values, 1).unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64, case: impl std::fmt::Display) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{case}: {found} is not {expected} ± {tolerance:e}"
    );
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, cause: &str) {
    let message = result.err().expect("a refusal").to_string();
    assert!(message.contains(cause), "{message:?} does not mention {cause:?}");
}
