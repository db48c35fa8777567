//! How ordinary a one-class score is, judged by the training scores (Que and Lin's binning).

use serde::{Deserialize, Serialize};

/// The bins on each side of zero.
const SIDE: usize = 5;

/// The scores at which the probability of being ordinary steps up by a tenth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marks(pub [f64; Marks::COUNT]);

impl Marks {
    /// The number of marks.
    pub const COUNT: usize = 2 * SIDE;

    /// Takes (score, weight) pairs, and needs five of them on each side of zero.
    pub(crate) fn fit(mut rows: Vec<(f64, f64)>) -> Option<Self> {
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (outside, inside) = rows.split_at(rows.partition_point(|row| row.0 < 0.0));
        if outside.len().min(inside.len()) < SIDE {
            return None;
        }
        let (below, above) = (rows_within_fifths(outside), rows_within_fifths(inside));
        let cuts = Vec::from_iter(
            (below[..SIDE].iter().map(|&count| outside[count.min(outside.len() - 1)].0))
                .chain([0.0])
                .chain(above[1..].iter().map(|&count| inside[count.saturating_sub(1)].0)),
        );
        Some(Self(std::array::from_fn(|mark| cuts[mark].midpoint(cuts[mark + 1]))))
    }

    pub(crate) fn probability(&self, score: f64) -> f64 {
        match self.0.iter().position(|&mark| score < mark) {
            Some(0) => 0.001,
            Some(tenths) => tenths as f64 / 10.0,
            None => 0.999,
        }
    }
}

/// How many leading rows hold at most 0, 1, …, 5 fifths of the weight.
fn rows_within_fifths(rows: &[(f64, f64)]) -> [usize; SIDE + 1] {
    let add = |sum: &mut f64, row: &(f64, f64)| {
        *sum += row.1;
        Some(*sum)
    };
    let sums: Vec<f64> = rows.iter().scan(0.0, add).collect();
    let mass = sums[rows.len() - 1];
    std::array::from_fn(|fifths| {
        sums.partition_point(|sum| sum * SIDE as f64 <= mass * fifths as f64)
    })
}
