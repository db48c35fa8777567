//! Probabilities, and LIBSVM's model files.

mod files;
mod mutations;
mod probabilities;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};
use rkbs_kernel::Points;

/// Unit Gaussians in the plane. Class k has `sizes[k]` rows, around (2k, 0).
fn clouds(sizes: &[usize], seed: u64) -> (Points, Vec<i32>) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut noise = || -> f64 { StandardNormal.sample(&mut random) };
    let y: Vec<i32> = sizes.iter().zip(0..).flat_map(|(&size, class)| vec![class; size]).collect();
    let values = y.iter().flat_map(|&class| [2.0 * f64::from(class) + noise(), noise()]).collect();
    (Points::from_vec(values, 2).unwrap(), y)
}

fn largest_difference(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}
