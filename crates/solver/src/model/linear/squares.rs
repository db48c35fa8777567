//! Each feature's weights as a square of classes against rivals, in 16 bits, for a tournament.

use rayon::prelude::*;
use rkbs_kernel::simd::{Float, Simd, dispatch, level};
use rkbs_kernel::{Points, Row};

use super::table::{PER_JOB, WeightTable};
use crate::class::pairs;
use crate::model::tournament;

/// With fewer classes, all pairs take little longer than a tournament.
const FEWEST_CLASSES: usize = 16;

/// The most bytes of weights, and the most features that are looked up directly.
const MOST_BYTES: usize = 256 << 20;
const MOST_FEATURES: usize = 1 << 24;

/// A feature's largest weight, in its units.
const LARGEST: f64 = i16::MAX as f64;

const UNUSED: u32 = u32::MAX;

/// Every value here is in favour of one class against another.
pub(super) struct Squares {
    classes: usize,
    /// By feature, its place in the lists below.
    places: Vec<u32>,
    /// By class, then by rival.
    offsets: Vec<f64>,
    /// By place, class and rival, in that place's unit.
    weights: Vec<i16>,
    units: Vec<f64>,
    /// By place and class, the sum of the weights over all rivals.
    totals: Vec<f32>,
    /// By class, the same for the offsets.
    total_offsets: Vec<f32>,
}

/// Spreads a value for each pair of classes, in favour of the later, over a square.
fn square(classes: usize, values: &[f64]) -> Vec<f64> {
    let mut square = vec![0.0; classes * classes];
    for ((first, second), &value) in pairs(classes).zip(values) {
        square[second * classes + first] = value;
        square[first * classes + second] = -value;
    }
    square
}

fn row_sums(classes: usize, square: &[f64]) -> impl Iterator<Item = f32> {
    square.chunks(classes).map(|row| row.iter().sum::<f64>() as f32)
}

impl Squares {
    /// Lays out the functions of the pairs of classes, if that is worth its memory.
    pub fn new(table: &WeightTable) -> Option<Self> {
        let classes = tournament::classes_of(table.offsets.len());
        let (used, width) = (table.features.len(), table.features.last()? + 1);
        let bytes = (size_of::<i16>() * classes * classes).saturating_mul(used);
        if classes < FEWEST_CLASSES || bytes > MOST_BYTES || width > MOST_FEATURES {
            return None;
        }
        let mut places = vec![UNUSED; width];
        table.features.iter().zip(0..).for_each(|(&feature, place)| places[feature] = place);
        let mut weights = vec![0; used * classes * classes];
        let mut totals = vec![0.0; used * classes];
        let lay_out = |(place, (weights, totals)): (usize, (&mut [i16], &mut [f32]))| {
            let mut exact = vec![0.0; table.offsets.len()];
            table.add_weights(place, 1.0, &mut exact);
            let unit = exact.iter().fold(0.0_f64, |most, weight| most.max(weight.abs())) / LARGEST;
            let exact = square(classes, &exact);
            for (out, weight) in weights.iter_mut().zip(&exact) {
                *out = (weight / unit + 0.5_f64.copysign(*weight)) as i16;
            }
            totals.iter_mut().zip(row_sums(classes, &exact)).for_each(|(out, sum)| *out = sum);
            unit
        };
        let by_place =
            weights.par_chunks_mut(classes * classes).zip(totals.par_chunks_mut(classes));
        let units = by_place.enumerate().with_min_len(PER_JOB).map(lay_out).collect();
        let offsets = square(classes, &table.offsets);
        let total_offsets = row_sums(classes, &offsets).collect();
        Some(Self { classes, places, offsets, weights, units, totals, total_offsets })
    }

    /// For each query, the one class with the most votes, unless that is tied or in doubt.
    pub fn winners(&self, queries: &Points) -> Vec<Option<usize>> {
        let winner = |query| dispatch!(level(), simd => self.winner(simd, queries.row(query)));
        (0..queries.len()).into_par_iter().with_min_len(PER_JOB).map(winner).collect()
    }

    #[inline(always)]
    fn winner(&self, _: impl Simd, query: Row<'_>) -> Option<usize> {
        let classes = self.classes;
        let mut terms = Vec::new();
        let mut promise = self.total_offsets.clone();
        let mut size = 0.0;
        for (feature, value) in query.entries() {
            let Some(&place) = self.places.get(feature).filter(|&&at| at != UNUSED) else {
                continue;
            };
            let place = place as usize;
            for (sum, total) in promise.iter_mut().zip(&self.totals[place * classes..][..classes]) {
                *sum += value as f32 * total;
            }
            let factor = value * self.units[place];
            size += factor.abs();
            terms.push((place, factor as f32));
        }
        // Half a unit for each weight, the roundings of the sum, and factors too small for `f32`.
        let error = size * (0.5 + LARGEST * (terms.len() + 3) as f64 * f32::UNIT) + 1e-20;
        tournament::winner(
            promise.into_iter().map(f64::from).collect(),
            #[inline(always)]
            |player, values| {
                let mut sums = vec![0.0_f32; classes];
                for &(place, factor) in &terms {
                    let weights = &self.weights[(place * classes + player) * classes..][..classes];
                    for (sum, &weight) in sums.iter_mut().zip(weights) {
                        *sum += factor * f32::from(weight);
                    }
                }
                let offsets = &self.offsets[player * classes..];
                for ((value, offset), sum) in values.iter_mut().zip(offsets).zip(sums) {
                    *value = offset + f64::from(sum);
                }
                error
            },
        )
    }
}
