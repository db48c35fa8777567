//! Kernels on sparse vectors.
//!
//! Sources stay sparse. Targets are packed densely in the common features, and listed in an
//! inverted index for the rare ones, so one mechanism serves one-hot tables and text alike.

mod panel;
mod postings;
mod vocabulary;

use once_cell::race::OnceBox;
use panel::{Recheck, SparsePanel};
use vocabulary::Vocabulary;

use super::profile::Geometry;
use super::vectors::{LARGEST_EXPANDED_NORM, USEFUL_ERROR, add_each, largest};
use super::{Factored, Gram, Panel, Profile, Rounding, Shape, Targets};
use crate::Points;
use crate::simd::Level;

pub(super) struct SparseGram {
    shape: Shape,
    level: Level,
    points: Points,
    vocabulary: Vocabulary,
    /// Row `r` has common entries from `bounds[2r]`, and rare ones from `bounds[2r + 1]`.
    bounds: Vec<usize>,
    slots: Vec<u32>,
    values: Vec<f64>,
    norms: Vec<f64>,
    /// The largest scaled squared norm.
    largest_norm: f64,
    longest_row: usize,
    cost: f64,
    /// The values in `f32`, scaled so that the shape's factor is 1.
    single: OnceBox<Vec<f32>>,
}

impl SparseGram {
    pub fn new(shape: Shape, points: Points, level: Level) -> Self {
        let vocabulary = Vocabulary::new(&points);
        let count = points.non_zeros();
        let (mut slots, mut values) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut bounds, mut rare) = (vec![0], Vec::new());
        for row in points.rows() {
            for (slot, value) in row.entries().filter_map(|e| Some((vocabulary.slot(e.0)?, e.1))) {
                if (slot as usize) < vocabulary.common {
                    slots.push(slot);
                    values.push(value);
                } else {
                    rare.push((slot, value));
                }
            }
            bounds.push(slots.len());
            slots.extend(rare.iter().map(|entry| entry.0));
            values.extend(rare.drain(..).map(|entry| entry.1));
            bounds.push(slots.len());
        }
        let norms: Vec<f64> = points.rows().map(|row| row.squared_norm()).collect();
        let common: usize = bounds.chunks_exact(2).map(|span| span[1] - span[0]).sum();
        let per_row =
            (common as f64 / 8.0 + (count - common) as f64 / 50.0) / norms.len().max(1) as f64;
        Self {
            cost: 1.2 + per_row + 3.0 * vocabulary.rare_matches,
            largest_norm: shape.scale * largest(norms.iter().copied()),
            longest_row: bounds.windows(3).step_by(2).map(|row| row[2] - row[0]).max().unwrap_or(0),
            single: OnceBox::new(),
            shape,
            level,
            points,
            vocabulary,
            bounds,
            slots,
            values,
            norms,
        }
    }

    fn entries(&self, source: usize) -> impl Iterator<Item = (u32, f64)> + '_ {
        let span = self.bounds[2 * source]..self.bounds[2 * source + 2];
        self.slots[span.clone()].iter().copied().zip(self.values[span].iter().copied())
    }

    /// Visits the entries of a target that some source shares.
    #[inline]
    fn visit(&self, queries: Option<&Points>, index: usize, mut visit: impl FnMut(u32, f64)) {
        let Some(queries) = queries else {
            return self.entries(index).for_each(|(slot, value)| visit(slot, value));
        };
        for (feature, value) in queries.row(index).entries() {
            if let Some(slot) = self.vocabulary.slot(feature) {
                visit(slot, value);
            }
        }
    }

    fn norm(&self, queries: Option<&Points>, index: usize) -> f64 {
        queries.map_or_else(|| self.norms[index], |queries| queries.row(index).squared_norm())
    }

    fn geometry(&self) -> Geometry {
        if self.shape.profile.takes_dot() { Geometry::Dot } else { Geometry::Expanded }
    }

    fn rounding(&self, terms: usize, target_norm: f64) -> Rounding {
        self.shape.profile.rounding(self.geometry(), terms, [self.largest_norm, target_norm])
    }
}

impl Gram for SparseGram {
    fn diagonal(&self, source: u32) -> f64 {
        let row = self.points.row(source as usize);
        if self.shape.profile.takes_dot() { self.shape.eval(row, row) } else { 1.0 }
    }

    fn magnitude(&self, source: u32) -> f64 {
        self.shape.magnitude(self.geometry(), self.diagonal(source), self.norms[source as usize])
    }

    fn cost(&self) -> f64 {
        self.cost
    }

    fn panel_width(&self) -> usize {
        // Each panel looks up each rare feature of each source, so many of those call for wide ones.
        if self.vocabulary.len > 2 * self.vocabulary.common + 256 { 2048 } else { 256 }
    }

    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_> {
        let panel = SparsePanel::new(self, &self.values, 1.0, targets);
        let profile = self.shape.profile;
        let cancels = profile.is_rough() || self.largest_norm > LARGEST_EXPANDED_NORM;
        let recheck = (cancels && !profile.takes_dot()).then(|| Recheck {
            points: targets.points().unwrap_or(&self.points).clone(),
            rows: targets.rows.to_vec(),
        });
        Box::new(panel.with_recheck(recheck))
    }

    fn single_rounding(&self) -> Option<Rounding> {
        let rounding = self.rounding(self.longest_row, self.largest_norm);
        let useful = !self.shape.profile.is_rough()
            && (1e-12..1e12).contains(&rounding.largest)
            && rounding.worst() <= USEFUL_ERROR * rounding.largest;
        let rate = self.shape.scale.sqrt();
        let narrow = || Box::new(self.values.iter().map(|value| (value * rate) as f32).collect());
        useful.then(|| self.single.get_or_init(narrow)).map(|_| rounding)
    }

    fn single_rounding_at(&self, target: u32) -> Option<Rounding> {
        let terms = self.bounds[2 * target as usize + 2] - self.bounds[2 * target as usize];
        Some(self.rounding(terms, self.norms[target as usize] * self.shape.scale))
    }

    fn pack_single(&self, targets: Targets<'_>) -> Option<(Box<dyn Panel<f32> + '_>, Rounding)> {
        self.single_rounding()?;
        let values = self.single.get()?;
        let norm = largest(targets.indices().map(|index| self.norm(targets.points(), index)));
        Some((
            Box::new(SparsePanel::new(self, values, self.shape.scale, targets)),
            self.rounding(self.longest_row, norm * self.shape.scale),
        ))
    }

    fn factored(&self) -> Option<&dyn Factored> {
        (self.shape.profile == Profile::Identity).then_some(self)
    }
}

impl Factored for SparseGram {
    fn combine(&self, sources: &[u32], coefficients: &[f64]) -> Vec<f64> {
        let mut weights = vec![0.0; self.vocabulary.len];
        for (&source, coefficient) in sources.iter().zip(coefficients) {
            for (slot, value) in self.entries(source as usize) {
                weights[slot as usize] += coefficient * value;
            }
        }
        weights
    }

    fn add_products(&self, weights: &[f64], targets: Targets<'_>, sums: &mut [f64]) {
        let (queries, cycles) =
            (targets.points(), 8 + 2 * self.slots.len() / self.norms.len().max(1));
        add_each(targets.rows, sums, cycles, |index| {
            let mut product = 0.0;
            self.visit(queries, index, |slot, value| product += weights[slot as usize] * value);
            product
        });
    }
}
