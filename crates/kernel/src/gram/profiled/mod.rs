//! The user's own profile of a metric: the built-in layouts give the metric, and polynomials the value.

mod gather;
mod pieces;

use std::sync::Arc;

use pieces::{Errors, Pieces};

use super::binary;
use super::interface::{Filler, Gram, Panel, Rounding, Targets};
use super::metric::Metric;
use super::profile::Profile;
use super::shape::{FIXED_ROUNDINGS, Shape};
use super::vectors::{USEFUL_ERROR, largest};
use crate::Points;
use crate::simd::{Aligned, Float, level};

/// The pieces reach this many times as far as the sources' largest squared length, for queries too.
const REACH: f64 = 16.0;
/// The profile's slope is looked for down to this many halvings of that reach.
const HALVINGS: i32 = 50;

pub(crate) struct ProfiledGram {
    /// The metric times `scale`, in which no slope is much above the profile's size.
    argument: Box<dyn Gram>,
    scale: f64,
    profile: Arc<dyn Fn(f64) -> f64 + Send + Sync>,
    single: Pieces<f32, 4>,
    double: Pieces<f64, 8>,
    errors: Errors,
}

impl ProfiledGram {
    pub fn bind(
        metric: Metric,
        profile: Arc<dyn Fn(f64) -> f64 + Send + Sync>,
        sources: &Points,
    ) -> Option<Box<dyn Gram>> {
        let longest = largest(sources.rows().map(|row| row.squared_norm()));
        let furthest = if metric.is_distance() { 4.0 * longest } else { longest };
        let scale = natural_scale(&*profile, furthest, metric.is_distance());
        if !(scale * longest).is_normal() {
            return None;
        }
        let floor = if metric.is_distance() { 0.0 } else { f64::MIN };
        let at = |x: f64| profile((x / scale).max(floor));
        let reach = REACH * longest * scale;
        let this = Self {
            argument: Shape::new(metric, Profile::Identity, scale).gram(sources, level())?,
            single: Pieces::new(&at, reach),
            double: Pieces::new(&at, reach),
            errors: Errors::new(&at, furthest * scale, metric.is_distance()),
            scale,
            profile,
        };
        let mut by_count: [f64; 256] = std::array::from_fn(|count| scale * count as f64);
        this.double.apply(&mut by_count, &|argument| this.at(argument));
        let table = |counts: &mut [f64]| counts.copy_from_slice(&by_count);
        Some(binary::or_general(metric, &table, sources, level(), Box::new(this)))
    }

    fn at(&self, argument: f64) -> f64 {
        let floor = if self.errors.is_of_distance { 0.0 } else { f64::MIN };
        (self.profile)((argument / self.scale).max(floor))
    }

    /// The errors of the values, from those of their arguments.
    fn rounding(&self, of_argument: Rounding) -> Option<Rounding> {
        let Errors { relative, absolute, largest, reach, .. } = self.errors;
        let (shift, own) =
            (of_argument.absolute, (FIXED_ROUNDINGS as f64 + pieces::SLACK) * f32::UNIT);
        let rounding = Rounding {
            relative: if relative > 0.0 { relative * shift + own } else { 0.0 },
            absolute: absolute * shift
                + largest * if relative > 0.0 { pieces::FAINT * own } else { own },
            largest,
        };
        // A dot product of longer queries may grow without bound.
        let is_covered = self.errors.is_of_distance || of_argument.largest <= reach;
        (is_covered && (1e-12..1e12).contains(&largest) && rounding.worst().is_finite())
            .then_some(rounding)
    }
}

/// The steepest slope of the profile over its largest size, as a power of two.
fn natural_scale(profile: &dyn Fn(f64) -> f64, furthest: f64, is_distance: bool) -> f64 {
    let signs = [1.0, -1.0].into_iter().take(if is_distance { 1 } else { 2 });
    let places = signs.flat_map(|sign| (0..=HALVINGS).map(move |k| sign * furthest / 2f64.powi(k)));
    let (mut size, mut slope) = (profile(0.0).abs(), 0.0_f64);
    for (place, value) in places.map(|it| (it, profile(it))).filter(|it| it.1.is_finite()) {
        size = size.max(value.abs());
        let rise = (value - profile(0.0)).abs();
        // A smaller rise may be rounding.
        slope = slope.max(if rise > 1e-9 * value.abs() { rise / place.abs() } else { 0.0 });
    }
    (slope / size).max(furthest.recip()).log2().round().exp2()
}

impl Gram for ProfiledGram {
    fn diagonal(&self, source: u32) -> f64 {
        self.at(self.argument.diagonal(source))
    }

    fn magnitude(&self, source: u32) -> f64 {
        self.diagonal(source).abs() * (pieces::SLACK / 4.0 + self.argument.magnitude(source))
    }

    fn cost(&self) -> f64 {
        self.argument.cost() + 1.0
    }

    fn single_bytes(&self) -> usize {
        self.argument.single_bytes()
    }

    fn panel_width(&self) -> usize {
        self.argument.panel_width()
    }

    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_> {
        let panel = self.argument.pack(targets);
        Box::new(Filler(move |sources: &[u32], tile: &mut [f64]| {
            panel.fill(sources, tile);
            self.double.apply(tile, &|argument| self.at(argument));
        }))
    }

    fn column(&self, target: Targets<'_>) -> Option<Aligned<f64>> {
        let mut column = self.argument.column(target)?;
        self.double.apply(&mut column, &|argument| self.at(argument));
        Some(column)
    }

    fn single_rounding(&self) -> Option<Rounding> {
        let rounding = self.rounding(self.argument.single_rounding()?)?;
        (rounding.worst() <= USEFUL_ERROR * rounding.largest).then_some(rounding)
    }

    fn single_rounding_at(&self, target: u32) -> Option<Rounding> {
        self.rounding(self.argument.single_rounding_at(target)?)
    }

    fn pack_single(&self, targets: Targets<'_>) -> Option<(Box<dyn Panel<f32> + '_>, Rounding)> {
        self.single_rounding()?;
        let (panel, of_argument) = self.argument.pack_single(targets)?;
        let fill = move |sources: &[u32], tile: &mut [f32]| {
            panel.fill(sources, tile);
            self.single.apply(tile, &|argument| self.at(argument));
        };
        let unbounded = Rounding { relative: 0.0, absolute: f64::INFINITY, largest: f64::MAX };
        Some((Box::new(Filler(fill)), self.rounding(of_argument).unwrap_or(unbounded)))
    }
}
