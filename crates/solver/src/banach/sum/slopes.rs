//! The directions in which a fitted function changes: the gradients of recursive feature machines
//! (Radhakrishnan, Beaglehole, Pandit and Belkin).

use rkbs_kernel::gram::{GROUP, Gram, Packed, Targets};
use rkbs_kernel::simd::{dispatch, dot, level};
use rkbs_kernel::{LinearMap, Points};

use crate::Function;

/// A direction of less than this share of the strongest one's squared slope is left out of a map.
const FAINT_DIRECTION: f64 = 1e-3;

/// The distance of a kernel exp(−distance), which decides how it slopes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Distance {
    SquaredEuclidean,
    Manhattan,
}

/// For each feature, a function's slopes at some rows, up to a common factor.
pub(super) struct Slopes(Vec<Vec<f32>>);

impl Slopes {
    /// The slopes of a function of `gram`, whose sources are `points`, at the rows `probes`.
    pub fn of(
        function: &Function,
        gram: &dyn Gram,
        distance: Distance,
        points: &Points,
        probes: &[u32],
    ) -> Self {
        let count = probes.len();
        let mut values = vec![vec![0.0; count]; points.features()];
        for (lane, &probe) in probes.iter().enumerate() {
            points
                .row(probe as usize)
                .entries()
                .for_each(|(feature, value)| values[feature][lane] = value as f32);
        }
        let mut slopes = vec![vec![0.0; count]; points.features()];
        let mut totals = vec![0.0; count];
        let packed = Packed::<f64>::new(gram, Targets::sources(probes));
        let batches =
            function.support.chunks(8 * GROUP).zip(function.coefficients.chunks(8 * GROUP));
        for (support, coefficients) in batches.filter(|_| count > 0) {
            let block = packed.block(support);
            for ((&source, coefficient), kernel) in
                support.iter().zip(coefficients).zip(block.chunks(count))
            {
                let terms: Vec<f32> =
                    kernel.iter().map(|value| (coefficient * value) as f32).collect();
                totals.iter_mut().zip(&terms).for_each(|(total, term)| *total += term);
                // Only what differs from a source of zeros is added here, so that zeros cost nothing.
                let entries = points.row(source as usize).entries();
                dispatch!(level(), _simd => for (feature, value) in entries {
                    distance.add_pull(value as f32, &values[feature], &terms, &mut slopes[feature]);
                });
            }
        }
        for (slopes, values) in slopes.iter_mut().zip(&values) {
            for ((slope, &value), total) in slopes.iter_mut().zip(values).zip(&totals) {
                *slope += total * distance.slope(value);
            }
        }
        Self(slopes)
    }

    /// The slopes of several functions, as if at more rows.
    pub fn joined(all: Vec<Self>, features: usize) -> Self {
        let of =
            |feature: usize| all.iter().flat_map(|slopes| &slopes.0[feature]).copied().collect();
        Self((0..features).map(of).collect())
    }

    /// Each feature's sum of squared slopes.
    pub fn strengths(&self) -> Vec<f64> {
        self.0.iter().map(|slopes| dot(slopes, slopes)).collect()
    }

    /// A map M of at most `rank` outputs such that MᵀM is near the sum of the gradients' outer
    /// products, up to a factor. It is that matrix's Cholesky factor, strongest feature first.
    pub fn directions(&self, rank: usize) -> Vec<Vec<f64>> {
        let mut left = self.strengths();
        let top = left.iter().copied().fold(0.0, f64::max);
        let mut rows: Vec<Vec<f64>> = Vec::new();
        while rows.len() < rank
            && let Some(pivot) = (0..left.len()).max_by(|&a, &b| left[a].total_cmp(&left[b]))
            && left[pivot] > FAINT_DIRECTION * top
        {
            let entry = |(feature, slopes): (usize, &Vec<f32>)| {
                let explained: f64 = rows.iter().map(|row| row[pivot] * row[feature]).sum();
                (dot(slopes, &self.0[pivot]) - explained) / left[pivot].sqrt()
            };
            let row: Vec<f64> = self.0.iter().enumerate().map(entry).collect();
            left.iter_mut().zip(&row).for_each(|(left, entry)| *left -= entry * entry);
            rows.push(row);
        }
        rows.iter_mut().flatten().for_each(|entry| *entry /= top.sqrt());
        rows
    }
}

impl Distance {
    /// The slope of one feature's term at this difference, up to a factor.
    #[inline(always)]
    fn slope(self, difference: f32) -> f32 {
        match self {
            Self::SquaredEuclidean => difference,
            Self::Manhattan => f32::from(difference > 0.0) - f32::from(difference < 0.0),
        }
    }

    #[inline(always)]
    fn add_pull(self, source: f32, probes: &[f32], terms: &[f32], slopes: &mut [f32]) {
        for ((slope, &probe), term) in slopes.iter_mut().zip(probes).zip(terms) {
            *slope += term * (self.slope(probe - source) - self.slope(probe));
        }
    }
}

/// The map with these rows, to four decimals, which keeps a model's SPEC short.
pub(super) fn rounded_map(rows: impl Iterator<Item = Vec<(usize, f64)>>) -> LinearMap {
    let round = |(feature, weight): (usize, f64)| (feature, (weight * 1e4).round() / 1e4);
    let rows =
        rows.map(|row| Vec::from_iter(row.into_iter().map(round).filter(|entry| entry.1 != 0.0)));
    LinearMap::new(rows.filter(|row| !row.is_empty()))
}
