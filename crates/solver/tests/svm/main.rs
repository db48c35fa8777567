//! The Hilbert-space SVMs, through the public interface.

mod cells;
mod classify;
mod control;
mod encoding;
mod files;
mod hard_cases;
mod hostile;
mod kinds;
mod linear;
mod losses;
mod optimality;
mod remedies;
mod rounding;
mod scaling;
mod strings;
mod threads;
mod warm_start;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rkbs_kernel::Points;
use rkbs_solver::{Report, WarningKind};

fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// Points with one feature.
fn line(values: &[f64]) -> Points {
    Points::from_slice(values, 1).unwrap()
}

/// Overlapping cubes, one per class, of which the share `density` of the values is kept.
fn blobs(
    seed: u64,
    rows: usize,
    features: usize,
    classes: usize,
    density: f64,
) -> (Points, Vec<usize>) {
    let mut rng = rng(seed);
    let centres: Vec<f64> = (0..classes * features).map(|_| rng.random_range(-0.7..0.7)).collect();
    let labels: Vec<usize> = (0..rows).map(|row| row % classes).collect();
    let mut value =
        |centre: &f64| f64::from(rng.random_bool(density)) * (centre + rng.random_range(-1.0..1.0));
    let values =
        labels.iter().flat_map(|class| &centres[class * features..][..features]).map(&mut value);
    (Points::from_vec(values.collect(), features).unwrap(), labels)
}

/// The features and the last column of a table of numbers.
fn table(text: &str) -> (Points, Vec<f64>) {
    let parse = |line: &str| line.split(',').map(|cell| cell.parse().ok()).collect();
    let mut rows: Vec<Vec<f64>> = text.lines().filter_map(parse).collect();
    let last = rows.iter_mut().filter_map(Vec::pop).collect();
    (Points::from_rows(&rows).unwrap(), last)
}

/// The same values held as sparse rows.
fn sparse(points: &Points) -> Points {
    Points::collect(points.rows(), points.features(), true)
}

fn warning(report: &Report, kind: WarningKind) -> String {
    let found = report.warnings().iter().find(|warning| warning.kind() == kind);
    found.unwrap_or_else(|| panic!("no {kind:?} among {:?}", report.warnings())).to_string()
}

#[track_caller]
fn assert_refused<V>(result: rkbs_kernel::Result<V>, words: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

#[track_caller]
fn assert_close(given: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(given.len(), expected.len());
    for (given, expected) in given.iter().zip(expected) {
        assert!((given - expected).abs() <= tolerance, "{given} is not {expected}");
    }
}
