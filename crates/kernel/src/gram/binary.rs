//! Kernels on rows of zeros and ones, such as one-hot tables.
//!
//! Their dot products and distances are small whole numbers. These are counted exactly, one target
//! to a byte, and a table gives the kernel's value for each count.

use fearless_simd::u8x64;

use super::interface::{Gram, Panel, Rounding, Targets, padded};
use super::metric::Metric;
use super::shape::FIXED_ROUNDINGS;
use crate::simd::{Aligned, Float, Level, Simd, SimdBase, dispatch};
use crate::{Points, Row};

/// Targets in a strip: two of the widest vectors of bytes.
const STRIP: usize = 128;

/// The most marks in a row, so that a distance fits a byte.
const MOST_MARKS: usize = 127;

/// A packed target takes a byte for each feature, which is waste past this many for each one.
const MOST_FEATURES_PER_ONE: usize = 48;

/// The kernel's value for each count.
type ByCount<F> = [F; 256];

/// A row's *marks* are its ones. For a distance, a feature that is mostly one is marked where it
/// is zero instead, which changes no distance and leaves fewer marks.
pub(super) struct BinaryGram {
    level: Level,
    points: Points,
    is_distance: bool,
    /// By feature.
    is_flipped: Vec<bool>,
    /// Source `r` has the marks `bounds[r]..bounds[r + 1]`.
    bounds: Vec<usize>,
    marks: Vec<u32>,
    double: ByCount<f64>,
    single: ByCount<f32>,
    rounding: Option<Rounding>,
    /// For queries with other values. In `f64` it agrees with the counts bit for bit.
    general: Box<dyn Gram>,
}

/// The faster form of `general`, if the sources have one. `profile` turns values of the metric into
/// those of the kernel.
pub(super) fn or_general(
    metric: Metric,
    profile: &dyn Fn(&mut [f64]),
    points: &Points,
    level: Level,
    general: Box<dyn Gram>,
) -> Box<dyn Gram> {
    let is_distance = matches!(metric, Metric::SquaredDistance | Metric::Manhattan);
    let is_count = is_distance || (metric == Metric::Dot && general.factored().is_none());
    if !is_count
        || !points.rows().all(is_binary)
        || points.len() * points.features() >= MOST_FEATURES_PER_ONE * points.non_zeros()
    {
        return general;
    }
    let mut ones = vec![0; points.features()];
    points.rows().flat_map(|row| row.entries()).for_each(|(feature, _)| ones[feature] += 1);
    let is_flipped = Vec::from_iter(ones.iter().map(|ones| is_distance && 2 * ones > points.len()));
    let mut bounds = vec![0];
    let mut marks = Vec::new();
    let mut longest = 0;
    for row in points.rows() {
        marks.extend(marks_of(row, &is_flipped));
        longest = longest.max(marks.len() - bounds[bounds.len() - 1]);
        bounds.push(marks.len());
    }
    if longest > MOST_MARKS {
        return general;
    }
    let mut double: ByCount<f64> = std::array::from_fn(|count| count as f64);
    profile(&mut double);
    let least = <f32 as Float>::LOWEST_EXPONENT.exp2();
    let single = double.map(|value| if value.abs() < least { 0.0 } else { value as f32 });
    // No dot product is above the longest row.
    let most = if is_distance { 2 * MOST_MARKS } else { longest };
    let largest = double[..=most].iter().fold(0.0_f64, |most, value| most.max(value.abs()));
    let fixed = FIXED_ROUNDINGS as f64 * f32::UNIT;
    let rounding = match double.iter().all(|&value| value >= 0.0) {
        true => Rounding { relative: fixed, absolute: least, largest },
        false => Rounding { relative: 0.0, absolute: fixed * largest, largest },
    };
    Box::new(BinaryGram {
        level,
        points: points.clone(),
        is_distance,
        is_flipped,
        bounds,
        marks,
        double,
        single,
        rounding: (1e-12..1e12).contains(&largest).then_some(rounding),
        general,
    })
}

fn is_binary(row: Row<'_>) -> bool {
    row.entries().all(|(_, value)| value == 1.0)
}

/// The marks of a binary row. Features past those of the sources are never flipped.
fn marks_of(row: Row<'_>, is_flipped: &[bool]) -> Vec<u32> {
    let mut is_marked = is_flipped.to_vec();
    let mut further = Vec::new();
    for (feature, _) in row.entries() {
        match is_marked.get_mut(feature) {
            Some(is_marked) => *is_marked = !*is_marked,
            None => further.push(feature as u32),
        }
    }
    (0..is_marked.len() as u32)
        .filter(|&feature| is_marked[feature as usize])
        .chain(further)
        .collect()
}

impl BinaryGram {
    fn marks(&self, source: usize) -> &[u32] {
        &self.marks[self.bounds[source]..self.bounds[source + 1]]
    }

    /// Packs the targets, unless one is a query that cannot be counted.
    fn counted<'a, F: Float>(
        &'a self,
        targets: Targets<'_>,
        table: &'a ByCount<F>,
    ) -> Option<Box<dyn Panel<F> + 'a>> {
        let features = self.points.features();
        let strips = targets.rows.len().div_ceil(STRIP);
        let mut lines = vec![Line([0; STRIP]); strips * (features + 1)];
        // A distance is the marks of both rows, less twice those that they share.
        let shared = if self.is_distance { 2_u8.wrapping_neg() } else { 1 };
        for (lane, index) in targets.indices().enumerate() {
            let marks = match targets.points().map(|queries| queries.row(index)) {
                Some(query) if !is_binary(query) => return None,
                Some(query) => &marks_of(query, &self.is_flipped)[..],
                None => self.marks(index),
            };
            if marks.len() > MOST_MARKS {
                return None;
            }
            let strip = &mut lines[lane / STRIP * (features + 1)..][..features + 1];
            for &feature in marks.iter().take_while(|&&feature| (feature as usize) < features) {
                strip[feature as usize].0[lane % STRIP] = shared;
            }
            strip[features].0[lane % STRIP] = self.own_count(marks);
        }
        let stride = padded::<F>(targets.rows.len());
        Some(Box::new(BinaryPanel { gram: self, table, lines, stride }))
    }

    fn own_count(&self, marks: &[u32]) -> u8 {
        if self.is_distance { marks.len() as u8 } else { 0 }
    }
}

impl Gram for BinaryGram {
    fn diagonal(&self, source: u32) -> f64 {
        self.general.diagonal(source)
    }

    fn magnitude(&self, source: u32) -> f64 {
        self.general.magnitude(source)
    }

    fn cost(&self) -> f64 {
        1.2 + self.marks.len() as f64 / self.points.len() as f64 / 50.0
    }

    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_> {
        self.counted(targets, &self.double).unwrap_or_else(|| self.general.pack(targets))
    }

    fn column(&self, target: Targets<'_>) -> Option<Aligned<f64>> {
        self.general.column(target)
    }

    fn single_rounding(&self) -> Option<Rounding> {
        self.rounding
    }

    fn pack_single(&self, targets: Targets<'_>) -> Option<(Box<dyn Panel<f32> + '_>, Rounding)> {
        let rounding = self.rounding?;
        let counted = self.counted(targets, &self.single).map(|panel| (panel, rounding));
        counted.or_else(|| self.general.pack_single(targets))
    }
}

/// One byte for each target of a strip.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([u8; STRIP]);

struct BinaryPanel<'a, F> {
    gram: &'a BinaryGram,
    table: &'a ByCount<F>,
    /// Strip after strip: what each feature adds to the count of a source that has it, and then
    /// what each target adds of its own.
    lines: Vec<Line>,
    stride: usize,
}

impl<F: Float> BinaryPanel<'_, F> {
    #[inline(always)]
    fn fill_with<S: Simd>(&self, simd: S, sources: &[u32], tile: &mut [F]) {
        const HALF: usize = STRIP / 2;
        let features = self.gram.points.features();
        let table = self.table;
        for (strip, lane) in self.lines.chunks_exact(features + 1).zip((0..).step_by(STRIP)) {
            for (&source, row) in sources.iter().zip(tile.chunks_exact_mut(self.stride)) {
                let marks = self.gram.marks(source as usize);
                let own = u8x64::splat(simd, self.gram.own_count(marks));
                let mut low = own + u8x64::from_slice(simd, &strip[features].0[..HALF]);
                let mut high = own + u8x64::from_slice(simd, &strip[features].0[HALF..]);
                for &feature in marks {
                    let Line(line) = &strip[feature as usize];
                    low += u8x64::from_slice(simd, &line[..HALF]);
                    high += u8x64::from_slice(simd, &line[HALF..]);
                }
                let mut counts = [0; STRIP];
                low.store_slice(&mut counts[..HALF]);
                high.store_slice(&mut counts[HALF..]);
                let eights = row[lane..].as_chunks_mut::<8>().0.iter_mut();
                for (values, counts) in eights.zip(counts.as_chunks::<8>().0) {
                    for k in 0..8 {
                        values[k] = table[usize::from(counts[k])];
                    }
                }
            }
        }
    }
}

impl<F: Float> Panel<F> for BinaryPanel<'_, F> {
    fn fill(&self, sources: &[u32], tile: &mut [F]) {
        dispatch!(self.gram.level, simd => self.fill_with(simd, sources, tile));
    }
}
