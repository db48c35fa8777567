//! Sums of one-column `manhattan` kernels.
//!
//! exp(−|a − b|) = min(eᵃ, eᵇ) × min(e⁻ᵃ, e⁻ᵇ), so a pair of rows takes no exponential.

use super::terms::ColumnTerm;
use crate::gram::interface::{GROUP, Gram, Panel, Rounding, Targets, padded};
use crate::simd::{
    Aligned, Float, Simd, SimdBase, SimdFloat, Vector, dispatch, level, load, splat,
};
use crate::{Points, Row};

/// Sources per step, each with its sum in a register.
const ROWS: usize = 6;

/// Roundings of a term beside those of its sum: two exponentials, a product and a coefficient.
const TERM_ROUNDINGS: usize = 4;

impl ColumnTerm {
    /// eᵃ and e⁻ᵃ. Far from the sources they are infinite and zero, and the minima still right.
    pub fn exponentials(&self, row: Row<'_>) -> [f64; 2] {
        let rising = (self.rate * (row.get(self.feature) - self.centre)).exp();
        [rising, rising.recip()]
    }

    fn weighted(&self, row: Row<'_>) -> [f64; 2] {
        let [rising, falling] = self.exponentials(row);
        [self.place.weight * rising, falling]
    }
}

pub struct ColumnSum {
    columns: Vec<ColumnTerm>,
    /// For each source, the weighted exponentials of each column.
    double: Vec<[f64; 2]>,
    single: Vec<[f32; 2]>,
}

struct ColumnPanel<'a, F> {
    sources: &'a [[F; 2]],
    columns: usize,
    /// For each cache line of targets and each column, a line of each exponential.
    lines: Aligned<F>,
}

impl ColumnSum {
    pub fn new(columns: Vec<ColumnTerm>, points: &Points) -> Self {
        let of_row = |row| columns.iter().map(move |column| column.weighted(row));
        let double: Vec<[f64; 2]> = points.rows().flat_map(of_row).collect();
        let single = double.iter().map(|pair| pair.map(f32::of)).collect();
        Self { columns, double, single }
    }

    fn panel<'a, F: Float>(
        &self,
        sources: &'a [[F; 2]],
        targets: Targets<'_>,
    ) -> ColumnPanel<'a, F> {
        let columns = self.columns.len();
        let mut lines = Aligned::zeroed(2 * columns * padded::<F>(targets.rows.len()));
        for (lane, index) in targets.indices().enumerate() {
            let block = &mut lines[lane / F::LINE * 2 * columns * F::LINE + lane % F::LINE..];
            for (number, column) in self.columns.iter().enumerate() {
                let [rising, falling] = match targets.points() {
                    Some(queries) => column.weighted(queries.row(index)).map(F::of),
                    None => sources[index * columns + number],
                };
                block[2 * number * F::LINE] = rising;
                block[(2 * number + 1) * F::LINE] = falling;
            }
        }
        ColumnPanel { sources, columns, lines }
    }
}

impl Gram for ColumnSum {
    fn diagonal(&self, _source: u32) -> f64 {
        self.columns.iter().map(|column| column.place.weight).sum()
    }

    fn cost(&self) -> f64 {
        self.columns.len() as f64 / 6.0
    }

    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_> {
        Box::new(self.panel(&self.double, targets))
    }

    fn single_rounding(&self) -> Option<Rounding> {
        let largest = self.diagonal(0);
        let roundings = self.columns.len() + TERM_ROUNDINGS + GROUP;
        let relative = roundings as f64 * f32::UNIT;
        // A weighted exponential may underflow, but only in a term far below this.
        let absolute = f32::UNIT * f32::UNIT * largest;
        (1e-6..1e12).contains(&largest).then_some(Rounding { relative, absolute, largest })
    }

    fn pack_single(&self, targets: Targets<'_>) -> Option<(Box<dyn Panel<f32> + '_>, Rounding)> {
        Some((Box::new(self.panel(&self.single, targets)), self.single_rounding()?))
    }
}

impl<F: Float> ColumnPanel<'_, F> {
    #[inline(always)]
    fn fill_with<S: Simd>(&self, simd: S, sources: &[u32], tile: &mut [F]) {
        let columns = self.columns;
        let lanes = Vector::<F, S>::LEN;
        let stride = self.lines.len() / (2 * columns);
        for (group, rows) in sources.chunks(ROWS).zip(tile.chunks_mut(ROWS * stride)) {
            // A short last group repeats a source.
            let own: [&[[F; 2]]; ROWS] = std::array::from_fn(|r| {
                &self.sources[group[r.min(group.len() - 1)] as usize * columns..][..columns]
            });
            for lane in (0..stride).step_by(lanes) {
                let block = &self.lines[lane / F::LINE * 2 * columns * F::LINE..];
                let mut sums = [splat::<F, S>(simd, 0.0); ROWS];
                for (column, lines) in (0..columns).zip(block.chunks_exact(2 * F::LINE)) {
                    let rising = load(simd, &lines[lane % F::LINE..]);
                    let falling = load(simd, &lines[F::LINE + lane % F::LINE..]);
                    for r in 0..ROWS {
                        let [up, down] = own[r][column];
                        sums[r] = rising.min(up).mul_add(falling.min(down), sums[r]);
                    }
                }
                for (row, sum) in rows.chunks_exact_mut(stride).zip(sums) {
                    sum.store_slice(&mut row[lane..lane + lanes]);
                }
            }
        }
    }
}

impl<F: Float> Panel<F> for ColumnPanel<'_, F> {
    fn fill(&self, sources: &[u32], tile: &mut [F]) {
        dispatch!(level(), simd => self.fill_with(simd, sources, tile));
    }
}
