//! Geometry of polylines.

use super::{Spot, between};

pub fn distance(a: Spot, b: Spot) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// Drops the corners that move the line too little to see (Douglas and Peucker's method).
pub fn simplify(line: &[Spot]) -> Vec<Spot> {
    const TOLERANCE: f64 = 0.08;
    // Splitting beforehand bounds the method's quadratic worst case.
    const LONGEST_RUN: usize = 256;
    let Some(last) = line.len().checked_sub(1) else { return Vec::new() };
    let starts = (0..last).step_by(LONGEST_RUN);
    let mut runs: Vec<_> = starts.map(|from| (from, last.min(from + LONGEST_RUN))).rev().collect();
    let mut kept = vec![line[0]];
    while let Some((from, to)) = runs.pop() {
        let strays = (from + 1..to).map(|at| (at, stray(line[at], line[from], line[to])));
        match strays.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((at, far)) if far > TOLERANCE => runs.extend([(at, to), (from, at)]),
            _ => kept.push(line[to]),
        }
    }
    kept
}

/// The distance from a point to the segment between `a` and `b`.
fn stray(point: Spot, a: Spot, b: Spot) -> f64 {
    let along: f64 = (0..2).map(|k| (point[k] - a[k]) * (b[k] - a[k])).sum();
    let share = along / distance(a, b).powi(2).max(f64::MIN_POSITIVE);
    distance(point, between(a, b, share.clamp(0.0, 1.0)))
}
