//! The table space: which parts a sum gets from its training rows.
//!
//! Some parts see whole rows, some see them through a map that a pilot SVM has learned, and each
//! column gets one of its own. Free text is seen only by its own parts, since its many features
//! would drown the others. A width is a multiple of the mean distance between rows.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rkbs_kernel::gram::{self, COLUMN_REACH, Metric};
use rkbs_kernel::kernels::{Linear, Manhattan, Rbf, sampled_metrics};
use rkbs_kernel::space::{Exponent, SumSpace};
use rkbs_kernel::{LinearMap, Points, Result, SharedKernel};

use super::sample::Sample;
use super::slopes::{Distance, Slopes, rounded_map};
use crate::encode::{Encoder, Encoding};
use crate::loss::{Loss, Penalty};
use crate::model::LearnedPart;
use crate::smo::{Limits, Solver, cache_need};
use crate::svm::formulation::Formulation;
use crate::svm::tasks::Task;
use crate::training::{Options, run_jobs};

/// The widths of each family are a factor of 4 apart, so that they share one exponential.
const SMOOTH_WIDTHS: [f64; 3] = [8.0, 2.0, 0.5];
const ROUGH_WIDTHS: [f64; 2] = [2.0, 0.5];
const MAPPED_WIDTHS: [f64; 2] = [4.0, 1.0];
/// The sum of the factors of the one-column parts. The others share the rest.
const COLUMNS_FACTOR: f64 = 0.3;
/// The sum of the factors of the texts' parts, to which those give way in proportion.
const TEXTS_FACTOR: f64 = 0.3;

/// Only the strongest columns get a part of their own.
const MOST_COLUMNS: usize = 64;
/// Past this many features outside free text, nothing is learned and no such column gets a part.
const MOST_FEATURES: usize = 2000;
/// The most outputs of the learned linear map.
const MOST_DIRECTIONS: usize = 32;

/// A pilot SVM's kernel is this wide.
const PILOT_WIDTH: f64 = 2.0;
/// Its C for each distance, its epsilon and its tolerance, in units of a typical error.
const ROUGH_PILOT_C: f64 = 3.0;
const SMOOTH_PILOT_C: f64 = 10.0;
const PILOT_EPSILON: f64 = 0.06;
const PILOT_TOLERANCE: f64 = 0.1;
/// The rows at which its slopes are taken.
const PROBES: usize = 600;

/// A part is divided by one less its mean, so that all vary alike, but by no less than this.
const LEAST_VARIATION: f64 = 1e-3;

struct Ingredient {
    name: LearnedPart,
    kernel: SharedKernel,
    /// One less the kernel's mean between rows.
    variation: f64,
}

/// The rows as one family of parts sees them.
struct View {
    distance: Distance,
    map: Option<Arc<LinearMap>>,
    /// The mapped rows.
    points: Points,
    /// Between sampled pairs of rows, over their mean.
    distances: Vec<f64>,
    mean: f64,
}

/// What the parts are chosen from.
pub(super) struct Recipe<'a> {
    /// All training rows, scaled.
    pub inputs: &'a Points,
    pub encoder: &'a Encoder,
    /// The rows that the pilots learn from.
    pub sample: &'a Sample,
    pub is_regression: bool,
    pub options: &'a Options,
}

impl View {
    fn new(distance: Distance, map: Option<LinearMap>, rows: &Points) -> Result<Self> {
        // A pilot that learned nothing gives an empty map.
        let map = map.filter(|map| map.width() > 0).map(Arc::new);
        let points = map.as_ref().map_or_else(|| Ok(rows.clone()), |map| map.apply(rows))?;
        let metric = match distance {
            Distance::SquaredEuclidean => Metric::SquaredDistance,
            Distance::Manhattan => Metric::Manhattan,
        };
        let mut distances = sampled_metrics(metric, &points);
        let mean = distances.iter().sum::<f64>() / distances.len() as f64;
        let mean = if mean.is_normal() { short(mean) } else { 1.0 };
        distances.iter_mut().for_each(|distance| *distance /= mean);
        Ok(Self { distance, map, points, distances, mean })
    }

    /// The kernel on the mapped rows.
    fn kernel(&self, width: f64) -> SharedKernel {
        match self.distance {
            Distance::SquaredEuclidean => {
                SharedKernel::new(Rbf::with_gamma(short(self.mean.recip()) / width))
            }
            Distance::Manhattan => SharedKernel::new(Manhattan::with_sigma(self.mean * width)),
        }
    }

    fn part(&self, name: LearnedPart, width: f64) -> Ingredient {
        let kernel = self.map.iter().cloned().fold(self.kernel(width), SharedKernel::after);
        let falls = self.distances.iter().map(|distance| -(-distance / width).exp_m1());
        Ingredient {
            name,
            kernel,
            variation: falls.sum::<f64>() / self.distances.len().max(1) as f64,
        }
    }

    fn parts(&self, name: &str, widths: &[f64]) -> Vec<Ingredient> {
        let part = |&width: &f64| {
            self.part(LearnedPart::new(format!("{name}, width {width}"), Vec::new()), width)
        };
        widths.iter().map(part).collect()
    }
}

/// About the most parts that rows of this many features get.
pub(super) fn most_parts(encoder: &Encoder, features: usize) -> usize {
    let words: usize = encoder.texts().map(|column| encoder.features_of(column).len()).sum();
    let features = features - words;
    let plain = SMOOTH_WIDTHS.len() + ROUGH_WIDTHS.len() + encoder.texts().count();
    let learned = 2 * ROUGH_WIDTHS.len() + MAPPED_WIDTHS.len() + features.min(MOST_COLUMNS);
    plain + if features <= MOST_FEATURES { learned } else { 0 }
}

/// A number to three digits.
fn short(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

impl Recipe<'_> {
    /// The space, and the name of each part.
    pub fn choose(&self, exponent: Exponent) -> Result<(SumSpace, Vec<LearnedPart>)> {
        let (whole, single) = self.parts_beside_text()?;
        let words = |column| self.dot_product("words", column, self.encoder.features_of(column));
        let texts = self.encoder.texts().map(words).collect::<Result<Vec<_>>>()?;
        let columns_factor = if single.is_empty() { 0.0 } else { COLUMNS_FACTOR };
        let texts_factor = match (texts.is_empty(), whole.is_empty()) {
            (true, _) => 0.0,
            (false, true) => 1.0,
            (false, false) => TEXTS_FACTOR,
        };
        let rest = 1.0 - texts_factor;
        let families = [
            (whole, rest * (1.0 - columns_factor)),
            (single, rest * columns_factor),
            (texts, texts_factor),
        ];
        let mut space = SumSpace::new(exponent);
        let mut names = Vec::new();
        for (parts, total) in families {
            let factor = total / parts.len() as f64;
            for Ingredient { name, kernel, variation } in parts {
                let unit = short(variation.max(LEAST_VARIATION).recip());
                space = space.part(factor, kernel.times(unit));
                names.push(name);
            }
        }
        Ok((space, names))
    }

    /// The parts on whole rows, and those on one column.
    fn parts_beside_text(&self) -> Result<(Vec<Ingredient>, Vec<Ingredient>)> {
        let rows = &self.sample.points;
        let columns = self.encoder.columns().iter().enumerate();
        let others = columns.filter(|(_, encoding)| !matches!(encoding, Encoding::Text(_)));
        let chosen = self.encoder.texts().next().map(|_| {
            Vec::from_iter(others.flat_map(|(column, _)| self.encoder.features_of(column)))
        });
        if chosen.as_ref().is_some_and(Vec::is_empty) {
            return Ok(Default::default());
        }
        let map = chosen.clone().map(LinearMap::choosing);
        let smooth = View::new(Distance::SquaredEuclidean, map.clone(), rows)?;
        let mut rough = View::new(Distance::Manhattan, map, rows)?;
        let mut whole = smooth.parts("smooth", &SMOOTH_WIDTHS);
        whole.extend(rough.parts("rough", &ROUGH_WIDTHS));

        let mut single = Vec::new();
        if smooth.points.features() <= MOST_FEATURES {
            let features = chosen.unwrap_or_else(|| (0..rows.features()).collect());
            let mut weights = vec![0.0; rows.features()];
            features.iter().for_each(|&feature| weights[feature] = 1.0);
            for name in ["rough on weighted columns", "rough on reweighted columns"] {
                weights = self.reweighted(&rough, &weights)?;
                let diagonal =
                    weights.iter().enumerate().map(|(feature, &weight)| vec![(feature, weight)]);
                rough = View::new(Distance::Manhattan, Some(rounded_map(diagonal)), rows)?;
                whole.extend(rough.parts(name, &ROUGH_WIDTHS));
            }
            let directions =
                self.pilot_slopes(&smooth, SMOOTH_PILOT_C)?.directions(MOST_DIRECTIONS);
            let map = rounded_map(
                directions.into_iter().map(|row| features.iter().copied().zip(row).collect()),
            );
            let mapped = View::new(Distance::SquaredEuclidean, Some(map), rows)?;
            whole.extend(mapped.parts("smooth on learned directions", &MAPPED_WIDTHS));

            let columns = self.strongest_columns(&weights);
            let parts = columns.par_iter().map(|&column| self.column_parts(column));
            single = parts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        }
        Ok((whole, single))
    }

    /// Multiplies each feature's weight by the size of a pilot's slopes along it.
    fn reweighted(&self, view: &View, weights: &[f64]) -> Result<Vec<f64>> {
        let strengths = self.pilot_slopes(view, ROUGH_PILOT_C)?.strengths();
        // The view has no output for a feature whose weight was rounded to zero.
        let features: Vec<usize> = match &view.map {
            Some(map) => map.entries().iter().map(|entry| entry.feature as usize).collect(),
            None => (0..weights.len()).collect(),
        };
        let mut next = vec![0.0; weights.len()];
        for (feature, strength) in features.into_iter().zip(strengths) {
            next[feature] = weights[feature] * strength.sqrt();
        }
        let top = next.iter().copied().fold(0.0, f64::max);
        Ok(if top.is_normal() {
            next.iter().map(|weight| weight / top).collect()
        } else {
            weights.to_vec()
        })
    }

    /// Fits an SVM roughly, and takes the slopes of its functions.
    fn pilot_slopes(&self, view: &View, c: f64) -> Result<Slopes> {
        let Sample { tasks, .. } = self.sample;
        let loss = |unit: f64| match self.is_regression {
            true => Loss::Epsilon(PILOT_EPSILON * unit),
            false => Loss::Hinge,
        };
        let unit = loss(1.0).error_unit(tasks);
        let weights = || tasks.iter().flat_map(|task| &task.weights);
        let c = c * unit * weights().count() as f64 / weights().sum::<f64>();
        let formulation = Formulation::Penalised(Penalty { loss: loss(unit), c });
        let gram = gram::bind(&view.kernel(PILOT_WIDTH), &view.points.clone().into());
        gram.single_rounding();
        let sizes: Vec<usize> = tasks.iter().map(|task| task.rows.len()).collect();
        let needs = cache_need(&*gram, sizes.iter().copied().max().unwrap_or(0));
        let Options { control, .. } = self.options;
        let slopes =
            run_jobs(&sizes, needs, self.options.cache_bytes(), control, |index, bytes, watch| {
                let task: &Task = &tasks[index];
                let limits = Limits {
                    tolerance: PILOT_TOLERANCE * unit,
                    ..self.options.limits(task.rows.len())
                };
                let mut solver = Solver::new(&*gram, &task.rows, bytes)?;
                solver.is_unchecked = true;
                let (mut function, _) =
                    formulation.solve(None, &mut solver, task, limits, &|_| watch(None))?;
                // Only the directions matter, and `f32` must hold them.
                function.coefficients.iter_mut().for_each(|coefficient| *coefficient /= c);
                // Each row is a probe of a few of its pairs of classes at most.
                let count = (PROBES * task.rows.len())
                    .div_ceil(view.points.len())
                    .min(4 * PROBES / tasks.len());
                let spaced = rkbs_kernel::conformance::evenly_spaced(task.rows.len(), count.max(1));
                let probes: Vec<u32> = spaced.into_iter().map(|at| task.rows[at]).collect();
                Ok(Slopes::of(&function, &*gram, view.distance, &view.points, &probes))
            })?;
        Ok(Slopes::joined(slopes, view.points.features()))
    }

    /// The columns whose features have the most weight, the strongest first.
    fn strongest_columns(&self, weights: &[f64]) -> Vec<usize> {
        let mut strengths = vec![0.0; self.encoder.column_of(weights.len() - 1) + 1];
        for (feature, weight) in weights.iter().enumerate() {
            strengths[self.encoder.column_of(feature)] += weight * weight;
        }
        let mut columns = Vec::from_iter(0..strengths.len());
        columns.retain(|&at| !matches!(self.encoder.columns().get(at), Some(Encoding::Text(_))));
        columns.sort_by(|&a, &b| strengths[b].total_cmp(&strengths[a]));
        columns.truncate(MOST_COLUMNS);
        columns
    }

    /// A rough kernel on a number, an instant or a cycle. For levels or gaps, one that asks whether
    /// rows agree.
    fn column_parts(&self, column: usize) -> Result<Vec<Ingredient>> {
        let name = |kind: &str| LearnedPart::new(kind.into(), vec![column]);
        let encoding = self.encoder.columns().get(column);
        let mut features = self.encoder.features_of(column);
        let mut parts = Vec::new();
        if self.encoder.is_measure(features.start)
            && let Some(feature) = features.next()
        {
            let view = View::new(
                Distance::Manhattan,
                Some(LinearMap::choosing([feature])),
                &self.sample.points,
            )?;
            let values = || self.inputs.rows().map(|row| row.get(feature));
            let range = values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min);
            // A heavy tail widens the kernel, so that it stays on the fast path.
            let width = (range / (2.0 * COLUMN_REACH * view.mean)).ceil().max(1.0);
            parts.push(view.part(name("rough"), width));
        }
        if let Some(Encoding::Date(date)) = encoding {
            for cycle in date.cycles.iter().rev() {
                features.end -= 2;
                let map = LinearMap::choosing([features.end, features.end + 1]);
                let view = View::new(Distance::Manhattan, Some(map), &self.sample.points)?;
                parts.push(view.part(name(cycle.name()), 1.0));
            }
        }
        if !features.is_empty() {
            let kind =
                if encoding.and_then(Encoding::levels).is_some() { "levels" } else { "gaps" };
            parts.push(self.dot_product(kind, column, features)?);
        }
        parts.retain(|part| part.variation > 0.0);
        Ok(parts)
    }

    /// The linear kernel on some features of a column.
    fn dot_product(&self, name: &str, column: usize, features: Range<usize>) -> Result<Ingredient> {
        let map = LinearMap::choosing(features);
        let distances = sampled_metrics(Metric::SquaredDistance, &map.apply(&self.sample.points)?);
        Ok(Ingredient {
            name: LearnedPart::new(name.into(), vec![column]),
            kernel: SharedKernel::new(Linear).after(Arc::new(map)),
            variation: distances.iter().sum::<f64>() / (2 * distances.len().max(1)) as f64,
        })
    }
}
