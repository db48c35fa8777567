//! Kernels of the distance between wide rows on a lattice, such as pixels and counts.
//!
//! Their squared distances are whole numbers of steps. Those are exact in 16-bit arithmetic, which
//! is faster than `f32` and serves `f64` as well.

mod grid;
mod panel;

use grid::{Lattice, Nearest};
use panel::{LatticePanel, Sources};
use rayon::prelude::*;

use super::interface::{Gram, Panel, Rounding, Targets};
use super::metric::{Geometry, Metric};
use super::shape::Shape;
use super::vectors::VALUES_PER_JOB;
use crate::Points;
use crate::simd::{Aligned, Float, Level};

/// With fewer features, most of the time goes into the profile.
const FEWEST_FEATURES: usize = 32;

/// A row counts as on the lattice if its scaled distance from it is this many roundings at most. In
/// `f32` that lets in rows that were stored in `f32`, or printed with six digits.
const MOST_ROUNDINGS: f64 = 32.0;

/// Within these, a scaled squared distance neither underflows nor overflows in `f32`.
const SCALED_SQUARE_STEPS: std::ops::Range<f64> = 1e-20..1e12;

/// Elsewhere a product of 16-bit numbers takes more instructions than one in `f32`.
const HAS_FAST_PRODUCT: bool = cfg!(any(target_arch = "x86", target_arch = "x86_64"));

struct LatticeGram {
    shape: Shape,
    level: Level,
    grid: Lattice,
    sources: Sources,
    /// The largest scaled distance of a source from the lattice.
    miss: f64,
    /// For what lies off the lattice, and for queries in `f64`, whose digits must not depend on
    /// the others in their panel.
    general: Box<dyn Gram>,
}

/// The faster form of `general`, if the shape and these dense sources have one.
pub(super) fn or_general(
    shape: Shape,
    points: &Points,
    level: Level,
    general: Box<dyn Gram>,
) -> Box<dyn Gram> {
    match on_lattice(shape, points) {
        Some((grid, sources, miss)) => {
            Box::new(LatticeGram { shape, level, grid, sources, miss, general })
        }
        None => general,
    }
}

fn on_lattice(shape: Shape, points: &Points) -> Option<(Lattice, Sources, f64)> {
    let is_suited = shape.metric == Metric::SquaredDistance && points.features() >= FEWEST_FEATURES;
    let grid = (HAS_FAST_PRODUCT && is_suited).then(|| Lattice::guess(points))??;
    if !SCALED_SQUARE_STEPS.contains(&(shape.scale * grid.step.powi(2))) {
        return None;
    }
    let pairs = grid.pairs();
    let mut steps = vec![[0; 2]; points.len() * pairs];
    let rows = steps.par_chunks_exact_mut(pairs).enumerate();
    let places: Option<Vec<Nearest>> = rows
        .with_min_len(1 + VALUES_PER_JOB / points.features())
        .map(|(row, steps)| place(shape, &grid, points.row(row), steps))
        .collect();
    let places = places?;
    let norms = places.iter().map(|place| place.norm).collect();
    let miss = places.iter().map(|place| place.miss).fold(0.0, f64::max);
    Some((grid, Sources { steps, norms, pairs }, miss))
}

/// Writes a row's steps, and returns its place, with the miss scaled, if that is small enough.
fn place(
    shape: Shape,
    grid: &Lattice,
    row: crate::Row<'_>,
    steps: &mut [[i16; 2]],
) -> Option<Nearest> {
    let place = grid.place(row, steps)?;
    let miss = place.miss * shape.scale.sqrt();
    (miss <= MOST_ROUNDINGS * f32::UNIT).then_some(Nearest { miss, ..place })
}

impl LatticeGram {
    fn is_exact(&self) -> bool {
        self.miss <= MOST_ROUNDINGS * f64::UNIT
    }

    /// A miss moves a distance as rounding to `f32` moves that of points of some length.
    fn rounding(&self, miss: f64) -> Rounding {
        self.shape.rounding(Geometry::Termwise, 0, [(miss / f32::UNIT).powi(2); 2])
    }

    /// The packed targets and the largest miss, unless a query lies off the lattice.
    fn panel(&self, targets: Targets<'_>) -> Option<(LatticePanel<'_>, f64)> {
        let shape = Shape { scale: self.shape.scale * self.grid.step.powi(2), ..self.shape };
        let mut panel = LatticePanel::new(&self.sources, shape, self.level, targets.rows.len());
        let mut steps = vec![[0; 2]; self.sources.pairs];
        let mut worst = self.miss;
        for (lane, index) in targets.indices().enumerate() {
            match targets.points() {
                Some(queries) => {
                    let Nearest { norm, miss } =
                        place(self.shape, &self.grid, queries.row(index), &mut steps)?;
                    worst = worst.max(miss);
                    panel.set(lane, &steps, norm);
                }
                None => panel.set(lane, self.sources.row(index), self.sources.norms[index]),
            }
        }
        Some((panel, worst))
    }
}

impl Gram for LatticeGram {
    fn diagonal(&self, source: u32) -> f64 {
        self.general.diagonal(source)
    }

    fn magnitude(&self, source: u32) -> f64 {
        let missed = if self.is_exact() { 2.0 * self.miss / f64::UNIT } else { 0.0 };
        self.general.magnitude(source) + missed
    }

    fn cost(&self) -> f64 {
        1.0 + self.sources.pairs as f64 / 12.0
    }

    fn single_bytes(&self) -> usize {
        2 * size_of::<[i16; 2]>() * self.sources.pairs
    }

    fn panel_width(&self) -> usize {
        self.general.panel_width()
    }

    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_> {
        let is_counted = self.is_exact() && targets.points().is_none();
        match is_counted.then(|| self.panel(targets)).flatten() {
            Some((panel, _)) => Box::new(panel),
            None => self.general.pack(targets),
        }
    }

    fn column(&self, target: Targets<'_>) -> Option<Aligned<f64>> {
        target.points().and_then(|_| self.general.column(target))
    }

    fn single_rounding(&self) -> Option<Rounding> {
        Some(self.rounding(self.miss))
    }

    fn pack_single(&self, targets: Targets<'_>) -> Option<(Box<dyn Panel<f32> + '_>, Rounding)> {
        match self.panel(targets) {
            Some((panel, miss)) => Some((Box::new(panel), self.rounding(miss))),
            None => self.general.pack_single(targets),
        }
    }
}

#[cfg(test)]
mod tests;
