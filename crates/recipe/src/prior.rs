//! What holds the weights back, so that they do not learn the rows by heart.
//!
//! Let m be how far the logarithms of an axis's three weights have moved from those of the average axis.
//! The prior costs Σ (1 + ‖m‖²)^(p/2) / p over the axes. At p = 2 that is a Gaussian prior. Towards
//! p = 1 a far move costs much less, so a few columns can stand out while all the others fade.

use crate::kernel::{AxisWeights, Weights};

/// How firmly the weights of axes, the rises and the directions are held, for each row.
const AXIS_HOLD: f64 = 1.2;
const RISE_HOLD: f64 = 2.1;
const DIRECTION_HOLD: f64 = 24.0;
/// More levels than this all keep their size: each would have too few rows.
const MOST_SIZED_LEVELS: usize = 40;

/// Adds the prior's gradient, for a table of this many rows.
pub(crate) fn add_prior(gradient: &mut Weights, now: &Weights, start: &Weights, p: f64, rows: f64) {
    let logs = |axis: &AxisWeights| [axis.rough, axis.additive, axis.smooth].map(f64::ln);
    let moved = |(now, start)| [0, 1, 2].map(|part| logs(now)[part] - logs(start)[part]);
    let moves = Vec::from_iter(now.axes.iter().zip(&start.axes).map(moved));
    // The start counts as one more axis.
    let mean =
        |part: usize| moves.iter().map(|it| it[part]).sum::<f64>() / (moves.len() + 1) as f64;
    let (average, directed) = ([0, 1, 2].map(mean), now.directed_curves() as f64);
    for (at, slopes) in gradient.axes.iter_mut().enumerate() {
        let away = [0, 1, 2].map(|part| moves[at][part] - average[part]);
        let square: f64 = away.iter().map(|it| it * it).sum();
        let hold = AXIS_HOLD / rows * (1.0 + square).powf(p / 2.0 - 1.0);
        slopes.rough += hold * away[0];
        slopes.additive += hold * away[1];
        slopes.smooth += hold * away[2];

        let (now, start) = (&now.axes[at], &start.axes[at]);
        for ((slope, rise), first) in slopes.rises.iter_mut().zip(&now.rises).zip(&start.rises) {
            *slope += RISE_HOLD / rows * (rise / first).ln();
        }
        if slopes.rises.len() > MOST_SIZED_LEVELS {
            slopes.rises.fill(0.0);
        }
        for (slope, value) in
            slopes.directions.iter_mut().flatten().zip(now.directions.iter().flatten())
        {
            *slope += DIRECTION_HOLD / rows * directed * value;
        }
    }
}
