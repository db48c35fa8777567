//! The sizes of data from which kernels take their scales.

use crate::Points;
use crate::gram::Metric;

/// Features × the variance of all values, or 1 for constant data. Default scales come from it.
pub fn spread(points: &Points) -> f64 {
    let values = || points.rows().flat_map(|row| row.entries()).map(|entry| entry.1);
    let cells = points.len() as f64 * points.features() as f64;
    let (count, sum) = values().fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    let mean = sum / cells;
    let squares: f64 = values().map(|value| (value - mean).powi(2)).sum();
    let spread = (squares + (cells - count) * mean * mean) / points.len() as f64;
    // The mean of equal values is off by rounding, which is no spread.
    let noise = points.features() as f64 * (1e-12 * mean).powi(2);
    if spread.is_normal() && spread > noise { spread } else { 1.0 }
}

/// At most `most` indices below `len`, evenly spaced.
pub fn evenly_spaced(len: usize, most: usize) -> Vec<usize> {
    let count = len.min(most);
    (0..count).map(|step| step * len / count).collect()
}

/// A metric between all pairs of rows or, if they are many, a sample of the pairs.
fn sampled_metrics(metric: Metric, points: &Points) -> Vec<f64> {
    const PAIRS: usize = 4096;
    // A prime above any number of rows, so that each row's partners are distinct and spread out.
    const STRIDE: u64 = 2_654_435_761;
    let rows = points.len();
    let firsts = evenly_spaced(rows, PAIRS);
    let partners = rows.saturating_sub(1).min(PAIRS / firsts.len().max(1));
    let between = |first: usize, turn: usize| {
        let step = 1 + (first + turn) as u64 * STRIDE % (rows as u64 - 1);
        metric.between(1.0, points.row(first), points.row((first + step as usize) % rows))
    };
    firsts.iter().flat_map(|&first| (0..partners).map(move |turn| between(first, turn))).collect()
}

/// The mean of those, or 1 if the rows are all alike.
pub(super) fn mean_metric(metric: Metric, points: &Points) -> f64 {
    let values = sampled_metrics(metric, points);
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    if mean.is_normal() { mean } else { 1.0 }
}
