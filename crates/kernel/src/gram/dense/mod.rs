//! Kernels on dense vectors.

mod panel;

use once_cell::race::OnceBox;
use panel::{DensePanel, Sources, Strips, longest_chain};
use rayon::prelude::*;

use super::interface::{Factored, Gram, Panel, Rounding, Targets, padded};
use super::metric::{Geometry, Metric};
use super::shape::Shape;
use super::vectors::{LARGEST_EXPANDED_NORM, USEFUL_ERROR, VALUES_PER_JOB, add_each, largest};
use crate::Points;
use crate::simd::{Aligned, Level, dot};

/// Past this scaled squared norm, differences are worth their extra operation in `f32`.
const LARGEST_SINGLE_EXPANDED_NORM: f64 = 32.0;

/// Past this many features a lone query waits on memory, so a second copy of the sources is waste.
const MOST_ACROSS_FEATURES: usize = 128;

/// About this many rows are averaged for the centre. Any point near the mean serves.
const CENTRE_ROWS: usize = 500;

pub(super) struct DenseGram {
    shape: Shape,
    level: Level,
    points: Points,
    norms: Vec<f64>,
    geometry: Geometry,
    single: OnceBox<Option<Single>>,
    /// All sources, one to a lane.
    across: OnceBox<Strips<f64>>,
}

/// The sources in `f32`: centred if the kernel allows, and scaled so that the shape's factor is 1.
struct Single {
    centre: Vec<f64>,
    values: Vec<f32>,
    norms: Vec<f32>,
    largest_norm: f64,
    geometry: Geometry,
}

impl DenseGram {
    pub fn new(shape: Shape, points: Points, level: Level) -> Self {
        let rows = points.as_slice().unwrap_or_default().par_chunks_exact(points.features());
        let rows = rows.with_min_len(1 + VALUES_PER_JOB / points.features());
        let norms: Vec<f64> = rows.map(|row| shape.metric.norm(row)).collect();
        let expands = shape.scale * largest(norms.iter().copied()) <= LARGEST_EXPANDED_NORM;
        let geometry = choose_geometry(shape, points.features(), expands);
        Self {
            shape,
            level,
            points,
            norms,
            geometry,
            single: OnceBox::new(),
            across: OnceBox::new(),
        }
    }

    fn values(&self) -> &[f64] {
        self.points.as_slice().unwrap_or_default()
    }

    fn source(&self, index: usize) -> &[f64] {
        &self.values()[index * self.points.features()..][..self.points.features()]
    }

    fn strips(&self, targets: Targets<'_>) -> Strips<f64> {
        let features = self.points.features();
        let mut strips =
            Strips::new(features, self.shape, self.geometry, self.level, targets.rows.len());
        let (points, mut row) = (targets.points().unwrap_or(&self.points), vec![0.0; features]);
        for (lane, index) in targets.indices().enumerate() {
            let rest = self.read_query(points.row(index), &mut row);
            strips.set(lane, &row, dot(&row, &row), rest);
        }
        strips
    }

    fn rounding(&self, geometry: Geometry, norms: [f64; 2]) -> Rounding {
        let terms = longest_chain(self.shape.metric, geometry, self.points.features());
        self.shape.rounding(geometry, terms, norms)
    }

    fn single(&self) -> Option<&Single> {
        self.single.get_or_init(|| Box::new(self.narrow())).as_ref()
    }

    fn narrow(&self) -> Option<Single> {
        let features = self.points.features();
        let mut centre = vec![0.0; features];
        if self.shape.metric != Metric::Dot && !self.shape.metric.takes_counts() {
            let step = 1 + self.points.len() / CENTRE_ROWS;
            for row in self.values().chunks_exact(features).step_by(step) {
                centre.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
            }
            centre.iter_mut().for_each(|sum| *sum /= self.points.len().div_ceil(step) as f64);
        }
        let mut values = vec![0.0; self.values().len()];
        let rows =
            values.par_chunks_exact_mut(features).zip(self.values().par_chunks_exact(features));
        let norms: Vec<f32> = rows
            .with_min_len(1 + VALUES_PER_JOB / features)
            .map(|(out, row)| self.narrow_row(&centre, row, out) as f32)
            .collect();
        let largest_norm = largest(norms.iter().map(|&norm| norm.into()));
        let geometry =
            choose_geometry(self.shape, features, largest_norm <= LARGEST_SINGLE_EXPANDED_NORM);
        let rounding = self.rounding(geometry, [largest_norm; 2]);
        let useful = (1e-12..1e12).contains(&rounding.largest)
            && largest_norm < 1e12
            && rounding.worst() <= USEFUL_ERROR * rounding.largest;
        useful.then_some(Single { centre, values, norms, largest_norm, geometry })
    }

    /// Writes a row in the form of [`Single`], and returns its norm.
    fn narrow_row(&self, centre: &[f64], row: &[f64], out: &mut [f32]) -> f64 {
        let rate = self.shape.metric.rate(self.shape.scale);
        for ((out, value), centre) in out.iter_mut().zip(row).zip(centre) {
            *out = ((value - centre) * rate) as f32;
        }
        self.shape.metric.norm(out)
    }

    /// Writes a query's leading features, and returns what its further ones add to the value: a
    /// distance, or a factor of the sinc product.
    fn read_query(&self, row: crate::Row<'_>, out: &mut [f64]) -> f64 {
        let rest = row.write_dense(out);
        match self.shape.metric {
            Metric::Dot | Metric::Minimum => 0.0,
            Metric::Manhattan | Metric::ChiSquared => self.shape.metric.norm_from(out.len(), row),
            Metric::SquaredDistance => rest,
            Metric::SincProduct if rest == 0.0 => 1.0,
            Metric::SincProduct => self.shape.eval(row, crate::Row::dense(out)),
        }
    }
}

fn choose_geometry(shape: Shape, features: usize, norms_are_small: bool) -> Geometry {
    let saves_work = shape.metric == Metric::SquaredDistance && features > 3;
    let is_accurate = norms_are_small && !shape.profile.is_rough();
    if saves_work && is_accurate { Geometry::Expanded } else { Geometry::Termwise }
}

impl Gram for DenseGram {
    fn diagonal(&self, source: u32) -> f64 {
        self.shape.diagonal(self.norms[source as usize])
    }

    fn magnitude(&self, source: u32) -> f64 {
        self.shape.magnitude(self.geometry, self.diagonal(source), self.norms[source as usize])
    }

    fn cost(&self) -> f64 {
        let per_feature = match self.shape.metric {
            Metric::Dot | Metric::SquaredDistance => 1.0 / 14.0,
            Metric::Manhattan | Metric::Minimum => 1.0 / 9.0,
            Metric::ChiSquared => 0.4,
            Metric::SincProduct => 0.8,
        };
        1.0 + per_feature * self.points.features() as f64
    }

    fn single_bytes(&self) -> usize {
        2 * size_of::<f32>() * self.points.features()
    }

    fn panel_width(&self) -> usize {
        // Each source comes from main memory once for a panel, which takes a megabyte at most.
        (262_144 / self.points.features()).clamp(64, 256)
    }

    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_> {
        let features = self.points.features();
        let sources = Sources { values: self.values(), norms: &self.norms, features };
        Box::new(DensePanel { sources, targets: self.strips(targets) })
    }

    fn column(&self, target: Targets<'_>) -> Option<Aligned<f64>> {
        let len = self.points.len();
        let features = self.points.features();
        let swaps_exactly = matches!(self.shape.metric, Metric::Dot | Metric::SquaredDistance);
        if len == 0 || features > MOST_ACROSS_FEATURES || !swaps_exactly {
            return None;
        }
        let (points, mut row) = (target.points().unwrap_or(&self.points), vec![0.0; features]);
        // With no further features, the two points can swap roles without changing a digit.
        if points.row(target.indices().next()?).write_dense(&mut row) != 0.0 {
            return None;
        }
        let across = self.across.get_or_init(|| {
            Box::new(self.strips(Targets::sources(&Vec::from_iter(0..len as u32))))
        });
        let mut column = Aligned::zeroed(padded::<f64>(len));
        let query = Sources { values: &row, norms: &[dot(&row, &row)], features };
        across.fill::<1>(query, &[0], &mut column);
        Some(column)
    }

    fn single_rounding(&self) -> Option<Rounding> {
        let Single { geometry, largest_norm, .. } = *self.single()?;
        Some(self.rounding(geometry, [largest_norm; 2]))
    }

    fn single_rounding_at(&self, target: u32) -> Option<Rounding> {
        let single = self.single()?;
        let norms = [single.largest_norm, single.norms[target as usize].into()];
        Some(self.rounding(single.geometry, norms))
    }

    fn pack_single(&self, targets: Targets<'_>) -> Option<(Box<dyn Panel<f32> + '_>, Rounding)> {
        let single = self.single()?;
        let features = self.points.features();
        let is_product = self.shape.metric == Metric::SincProduct;
        let sources = Sources { values: &single.values, norms: &single.norms, features };
        let shape = Shape { scale: 1.0, ..self.shape };
        let mut strips =
            Strips::new(features, shape, single.geometry, self.level, targets.rows.len());
        let empty = f64::from(is_product);
        let mut largest_norm = single.largest_norm;
        if let Some(queries) = targets.points() {
            let (mut wide, mut narrow) = (vec![0.0; features], vec![0.0; features]);
            let rest_scale = if is_product { 1.0 } else { self.shape.scale };
            largest_norm = largest(targets.indices().enumerate().map(|(lane, index)| {
                let rest = self.read_query(queries.row(index), &mut wide) * rest_scale;
                let norm = self.narrow_row(&single.centre, &wide, &mut narrow);
                strips.set(lane, &narrow, norm, rest);
                norm + rest.abs()
            }));
        } else {
            for (lane, index) in targets.indices().enumerate() {
                strips.set(lane, sources.row(index), single.norms[index].into(), empty);
            }
        }
        let rounding = self.rounding(single.geometry, [single.largest_norm, largest_norm]);
        Some((Box::new(DensePanel { sources, targets: strips }), rounding))
    }

    fn factored(&self) -> Option<&dyn Factored> {
        (self.shape == Shape::LINEAR).then_some(self)
    }
}

impl Factored for DenseGram {
    fn combine(&self, sources: &[u32], coefficients: &[f64]) -> Vec<f64> {
        let mut weights = vec![0.0; self.points.features()];
        for (&source, coefficient) in sources.iter().zip(coefficients) {
            let row = self.source(source as usize);
            weights.iter_mut().zip(row).for_each(|(weight, value)| *weight += coefficient * value);
        }
        weights
    }

    fn add_products(&self, weights: &[f64], targets: Targets<'_>, sums: &mut [f64]) {
        let points = targets.points().unwrap_or(&self.points);
        if points.features() == weights.len() && !points.is_sparse() {
            let row = |index| points.row(index).as_slice().unwrap_or_default();
            return add_each(targets.rows, sums, weights.len(), |index| dot(weights, row(index)));
        }
        add_each(targets.rows, sums, 2 * weights.len(), |index| {
            let mut row = vec![0.0; weights.len()];
            points.row(index).write_dense(&mut row);
            dot(weights, &row)
        });
    }
}
