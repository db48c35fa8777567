//! What the benchmark programs share.

use std::time::Instant;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};
use rkbs_kernel::Points;

/// Rows of independent normal values.
pub fn normal(rows: usize, features: usize, mean: f64, spread: f64, seed: u64) -> Points {
    let mut draws = StandardNormal.sample_iter(ChaCha8Rng::seed_from_u64(seed));
    let mut values = vec![mean; rows * features];
    values.iter_mut().zip(&mut draws).for_each(|(value, z): (_, f64)| *value += spread * z);
    Points::from_vec(values, features).expect("normal values are finite")
}

/// The result of a job, and the seconds that it took.
pub fn timed<R>(job: impl FnOnce() -> R) -> (R, f64) {
    let start = Instant::now();
    (job(), start.elapsed().as_secs_f64())
}

/// The most megabytes that this process has held in memory, as Linux reports it, or else NaN.
pub fn peak_megabytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kilobytes = line.and_then(|line| line.trim_end_matches("kB").trim().parse::<f64>().ok());
    kilobytes.map_or(f64::NAN, |kilobytes| kilobytes * 1024.0 / 1e6)
}
