//! Contours over a square of nodes, which are numbered row by row from the bottom left.

use contour::ContourBuilder;
use rkbs_kernel::{Result, error};

/// What stands for a value that is not finite. It lies below every level.
const NO_VALUE: f64 = -1e300;
/// A level between that and any value that can be plotted.
pub const ANY_VALUE: f64 = -1e200;

/// A closed line, in steps between nodes. It closes half a step outside the square.
pub struct Outline {
    pub corners: Vec<[f64; 2]>,
    /// Negative for a hole.
    pub area: f64,
}

/// Outlines where finite values are at least `level`.
pub fn above(values: impl Iterator<Item = f64>, level: f64) -> Result<Vec<Outline>> {
    let bounded = |v: f64| if v.is_finite() { v.clamp(NO_VALUE, -NO_VALUE) } else { NO_VALUE };
    let values = Vec::from_iter(values.map(bounded));
    let side = values.len().isqrt();
    let builder = ContourBuilder::new(side, side, true).x_origin(-0.5).y_origin(-0.5);
    let lines = builder.lines(&values, &[level]).map_err(|e| error!(Data, "no contour: {e}"))?;
    let rings = lines.iter().flat_map(|line| line.geometry());
    let outlines = rings.map(|ring| {
        let corners = Vec::from_iter(ring.coords().map(|corner| [corner.x, corner.y]));
        let area = corners.windows(2).map(|p| (p[0][1] * p[1][0] - p[0][0] * p[1][1]) / 2.0).sum();
        Outline { corners, area }
    });
    Ok(outlines.collect())
}
