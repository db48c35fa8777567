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

/// The result of a job, and its best time over up to twenty runs that start within `seconds`.
pub fn fastest<R>(seconds: f64, mut job: impl FnMut() -> R) -> (R, f64) {
    let (mut best, mut spent, mut runs) = (f64::INFINITY, 0.0, 0);
    loop {
        let (result, time) = timed(&mut job);
        (best, spent, runs) = (best.min(time), spent + time, runs + 1);
        if spent >= seconds || runs == 20 {
            return (result, best);
        }
    }
}

/// The processor time that this process has used, as Linux reports it, or else NaN.
pub fn processor_seconds() -> f64 {
    const TICKS_PER_SECOND: f64 = 100.0;
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap_or_default();
    // The times in the program and in the system are the 12th and 13th fields after its name.
    let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(2);
    let ticks = fields.map(|field| field.parse().unwrap_or(f64::NAN)).reduce(|a: f64, b| a + b);
    ticks.map_or(f64::NAN, |ticks| ticks / TICKS_PER_SECOND)
}

/// Forgets the peak of memory so far, and returns the megabytes held now.
pub fn reset_peak() -> std::io::Result<f64> {
    std::fs::write("/proc/self/clear_refs", "5")?;
    Ok(peak_megabytes())
}

/// The most megabytes that this process has held in memory, as Linux reports it, or else NaN.
pub fn peak_megabytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kilobytes = line.and_then(|line| line.trim_end_matches("kB").trim().parse::<f64>().ok());
    kilobytes.map_or(f64::NAN, |kilobytes| kilobytes * 1024.0 / 1e6)
}
