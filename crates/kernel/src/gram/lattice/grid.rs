//! Finding the lattice that rows lie on, and their whole-number places on it.

use crate::simd::{Simd, dispatch, level};
use crate::{Points, Row};

/// The rows that the step is read from. All others must then agree with it.
const SAMPLE_ROWS: usize = 32;

/// The most steps from the origin in one feature, so that twice as many fit an `i16`.
const MOST_STEPS: f64 = 16_000.0;

/// The largest squared length in steps, so that a squared distance fits an `i32`.
const LARGEST_NORM: f64 = 5e8;

/// Adding and subtracting this rounds to a whole number, which leaves it in the sum's low bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// The points that differ from an origin by whole steps in each feature.
pub(super) struct Lattice {
    origin: Vec<f64>,
    pub step: f64,
}

/// How a row lies on a [`Lattice`].
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    /// The squared length of its nearest lattice point, in steps.
    pub norm: i32,
    /// How far it is from that point.
    pub miss: f64,
}

impl Lattice {
    /// The only lattice that these dense rows can lie on, if its steps are few enough.
    pub fn guess(points: &Points) -> Option<Self> {
        let origin = points.rows().next()?.as_slice()?;
        let sample = (1..points.len()).step_by(1 + points.len() / SAMPLE_ROWS);
        let rows = sample.filter_map(|row| points.row(row).as_slice());
        let gaps = rows.flat_map(|row| row.iter().zip(origin).map(|(a, b)| (a - b).abs()));
        let (least, most) = (gaps.filter(|&gap| gap > 0.0))
            .fold((f64::INFINITY, 0.0_f64), |(least, most), gap| (least.min(gap), most.max(gap)));
        // The widest gap gives the step with the least rounding.
        let steps = (most / least).round();
        let step = most / steps;
        ((1.0..=MOST_STEPS).contains(&steps) && step.powi(2).is_normal())
            .then(|| Self { origin: origin.to_vec(), step })
    }

    /// The features of a row in pairs, which is how they are multiplied.
    pub fn pairs(&self) -> usize {
        self.origin.len().div_ceil(2)
    }

    /// Writes the steps to a row's nearest lattice point, unless that is too far from the origin.
    pub fn place(&self, row: Row<'_>, steps: &mut [[i16; 2]]) -> Option<Nearest> {
        let mut dense = Vec::new();
        let values = match row.as_slice() {
            Some(values) if values.len() == self.origin.len() => values,
            _ => {
                dense.resize(self.origin.len(), 0.0);
                (row.write_dense(&mut dense) == 0.0).then_some(&dense)?
            }
        };
        dispatch!(level(), simd => self.place_with(simd, values, steps.as_flattened_mut()))
    }

    #[inline(always)]
    fn place_with(&self, _: impl Simd, values: &[f64], steps: &mut [i16]) -> Option<Nearest> {
        // Separate sums let the compiler use vectors.
        const LANES: usize = 8;
        let mut sums = [[0.0; LANES]; 3];
        let rate = self.step.recip();
        let whole = values.as_chunks::<LANES>().0.iter().zip(self.origin.as_chunks::<LANES>().0);
        for ((values, origin), steps) in whole.zip(steps.as_chunks_mut::<LANES>().0) {
            self.round(rate, values, origin, steps, &mut sums);
        }
        let rest = values.len() / LANES * LANES;
        self.round(rate, &values[rest..], &self.origin[rest..], &mut steps[rest..], &mut sums);
        let [norms, misses, furthest] = sums;
        let norm: f64 = norms.iter().sum();
        let fits = norm <= LARGEST_NORM && furthest.iter().all(|&most| most <= MOST_STEPS);
        fits.then(|| Nearest { norm: norm as i32, miss: misses.iter().sum::<f64>().sqrt() })
    }

    #[inline(always)]
    fn round<const LANES: usize>(
        &self,
        rate: f64,
        values: &[f64],
        origin: &[f64],
        steps: &mut [i16],
        [norms, misses, furthest]: &mut [[f64; LANES]; 3],
    ) {
        for lane in 0..values.len().min(LANES) {
            let offset = values[lane] - origin[lane];
            let shifted = offset * rate + ROUNDER;
            let count = shifted - ROUNDER;
            steps[lane] = shifted.to_bits() as i16;
            norms[lane] += count * count;
            misses[lane] += (offset - count * self.step).powi(2);
            furthest[lane] =
                if count.abs() > furthest[lane] { count.abs() } else { furthest[lane] };
        }
    }
}
