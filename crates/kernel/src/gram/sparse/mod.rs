//! Kernels on sparse vectors.
//!
//! Sources stay sparse. Targets are packed densely in the common features, and listed in an
//! inverted index for the rare ones, so one mechanism serves one-hot tables and text alike.

mod panel;
mod postings;
mod sources;
mod vocabulary;

use once_cell::race::OnceBox;
use panel::{Recheck, SparsePanel};
use sources::Sources;

use super::interface::{Factored, Gram, Panel, Rounding, Targets};
use super::metric::Geometry;
use super::shape::Shape;
use super::vectors::{LARGEST_EXPANDED_NORM, USEFUL_ERROR, add_each, largest};
use crate::Points;
use crate::simd::Level;

pub(super) struct SparseGram {
    shape: Shape,
    level: Level,
    sources: Sources,
    /// The largest scaled norm.
    largest_norm: f64,
    longest_row: usize,
    cost: f64,
    /// The values in `f32`, scaled so that the shape's factor is 1.
    single: OnceBox<Vec<f32>>,
}

impl SparseGram {
    pub fn new(shape: Shape, points: Points, level: Level) -> Self {
        let sources = Sources::new(shape.metric, points);
        let Sources { vocabulary, bounds, slots, norms, .. } = &sources;
        let common: usize = bounds.chunks_exact(2).map(|span| span[1] - span[0]).sum();
        let per_row = (common as f64 / 8.0 + (slots.len() - common) as f64 / 50.0)
            / norms.len().max(1) as f64;
        Self {
            cost: 1.2 + per_row + 3.0 * vocabulary.rare_matches,
            largest_norm: shape.scale * largest(norms.iter().copied()),
            longest_row: bounds.windows(3).step_by(2).map(|row| row[2] - row[0]).max().unwrap_or(0),
            single: OnceBox::new(),
            shape,
            level,
            sources,
        }
    }

    fn rounding(&self, terms: usize, target_norm: f64) -> Rounding {
        self.shape.rounding(Geometry::Expanded, terms, [self.largest_norm, target_norm])
    }
}

impl Gram for SparseGram {
    fn diagonal(&self, source: u32) -> f64 {
        self.shape.diagonal(self.sources.norms[source as usize])
    }

    fn magnitude(&self, source: u32) -> f64 {
        let norm = self.sources.norms[source as usize];
        self.shape.magnitude(Geometry::Expanded, self.diagonal(source), norm)
    }

    fn cost(&self) -> f64 {
        self.cost
    }

    fn panel_width(&self) -> usize {
        // Each panel looks up each rare feature of each source, so many of those call for wide ones.
        if self.sources.vocabulary.len > 2 * self.sources.vocabulary.common + 256 {
            6144
        } else {
            256
        }
    }

    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_> {
        let panel = SparsePanel::new(
            &self.sources,
            self.shape,
            self.level,
            &self.sources.values,
            1.0,
            targets,
        );
        let cancels = self.shape.profile.is_rough() || self.largest_norm > LARGEST_EXPANDED_NORM;
        let recheck = (cancels && self.shape.metric.is_distance()).then(|| Recheck {
            points: targets.points().unwrap_or(&self.sources.points).clone(),
            rows: targets.rows.to_vec(),
        });
        Box::new(panel.with_recheck(recheck))
    }

    fn single_rounding(&self) -> Option<Rounding> {
        let rounding = self.rounding(self.longest_row, self.largest_norm);
        let useful = !self.shape.profile.is_rough()
            && (1e-12..1e12).contains(&rounding.largest)
            && rounding.worst() <= USEFUL_ERROR * rounding.largest;
        let rate = self.shape.metric.rate(self.shape.scale);
        let narrow =
            || Box::new(self.sources.values.iter().map(|value| (value * rate) as f32).collect());
        useful.then(|| self.single.get_or_init(narrow)).map(|_| rounding)
    }

    fn single_rounding_at(&self, target: u32) -> Option<Rounding> {
        let terms =
            self.sources.bounds[2 * target as usize + 2] - self.sources.bounds[2 * target as usize];
        Some(self.rounding(terms, self.sources.norms[target as usize] * self.shape.scale))
    }

    fn pack_single(&self, targets: Targets<'_>) -> Option<(Box<dyn Panel<f32> + '_>, Rounding)> {
        self.single_rounding()?;
        let values = self.single.get()?;
        let norm =
            largest(targets.indices().map(|index| self.sources.norm(targets.points(), index)));
        Some((
            Box::new(SparsePanel::new(
                &self.sources,
                self.shape,
                self.level,
                values,
                self.shape.scale,
                targets,
            )),
            self.rounding(self.longest_row, norm * self.shape.scale),
        ))
    }

    fn factored(&self) -> Option<&dyn Factored> {
        (self.shape == Shape::LINEAR).then_some(self)
    }
}

impl Factored for SparseGram {
    fn combine(&self, sources: &[u32], coefficients: &[f64]) -> Vec<f64> {
        let mut weights = vec![0.0; self.sources.vocabulary.len];
        for (&source, coefficient) in sources.iter().zip(coefficients) {
            for (slot, value) in self.sources.entries(source as usize) {
                weights[slot as usize] += coefficient * value;
            }
        }
        weights
    }

    fn add_products(&self, weights: &[f64], targets: Targets<'_>, sums: &mut [f64]) {
        let queries = targets.points();
        let cycles = 8 + 2 * self.sources.slots.len() / self.sources.norms.len().max(1);
        add_each(targets.rows, sums, cycles, |index| {
            let mut product = 0.0;
            self.sources
                .visit(queries, index, |slot, value| product += weights[slot as usize] * value);
            product
        });
    }
}
