//! The law of each generated shape.

use std::f64::consts::{PI, TAU};

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand_distr::StandardNormal;
use rkbs_kernel::{Result, check, ensure};

const ERRATIC_EXTENT: f64 = 5.0;
const RIPPLE_DEPTH: f64 = 0.45;
/// A spiral arm gains one unit of radius in each half turn.
const SPIRAL_RADII: [f64; 2] = [0.5, 4.5];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Pattern {
    Rings { radii: Vec<f64> },
    Erratic,
    Checkerboard { cells: usize, extent: Option<f64> },
    Moons,
    Spirals,
    Rippled,
}

impl Pattern {
    pub fn columns(&self) -> usize {
        if *self == Self::Rippled { 1 } else { 2 }
    }

    pub fn check(&self) -> Result<()> {
        match self {
            Self::Rings { radii } => {
                ensure!(radii.len() >= 2, Parameter, "two classes need at least two radii");
                radii.iter().try_for_each(|&radius| check::non_negative("a radius", radius))
            }
            Self::Checkerboard { cells, extent } => {
                let fits = (2..=1_000_000).contains(cells);
                ensure!(fits, Parameter, "cells must be from 2 to 1000000, but is {cells}");
                check::positive("extent", extent.unwrap_or(1.0))
            }
            _ => Ok(()),
        }
    }

    /// The point in the given row, and whether its label is +1.
    pub fn draw(&self, row: usize, noise: f64, rng: &mut ChaCha8Rng) -> ([f64; 2], bool) {
        let odd = row % 2 == 1;
        let side = if odd { 1.0 } else { -1.0 };
        let (place, positive) = match self {
            Self::Rings { radii } => {
                let ring = row % radii.len();
                let radius = radii[ring] + noise * normal(rng);
                return (polar(radius, rng.random_range(0.0..TAU)), ring.is_multiple_of(2));
            }
            Self::Erratic => {
                let [a, b] = [(); 2].map(|()| ERRATIC_EXTENT * rng.random_range(-1.0..1.0));
                let wave = (1.3 * a + b.cos()).sin() + (1.1 * b - 0.4 * a).cos() + 0.03 * a;
                return ([a, b], wave + noise * normal(rng) > 0.0);
            }
            &Self::Checkerboard { cells, extent } => {
                let unit: [f64; 2] = [rng.random(), rng.random()];
                let [file, rank] = unit.map(|share| (share * cells as f64) as usize);
                let place = unit.map(|share| (2.0 * share - 1.0) * half_side(cells, extent));
                (place, (file + rank).is_multiple_of(2))
            }
            Self::Moons => {
                let [a, b] = polar(1.0, rng.random_range(0.0..PI));
                ([side * (0.5 - a), side * (0.25 - b)], odd)
            }
            Self::Spirals => {
                // A uniform squared radius spreads the points evenly along the arm.
                let [inner, outer] = SPIRAL_RADII;
                let radius = rng.random_range(inner * inner..outer * outer).sqrt();
                (polar(side * radius, PI * radius), odd)
            }
            Self::Rippled => {
                // The ripple is odd, so mirroring a share of the normal draws produces it exactly.
                let x = normal(rng);
                let mirror = odd && rng.random::<f64>() < -RIPPLE_DEPTH * (6.0 * x).sin();
                ([if mirror { -x } else { x }, 0.0], odd)
            }
        };
        (place.map(|value| value + noise * normal(rng)), positive)
    }

    /// The root of the mean variance of the shape's columns, all of which centre on zero.
    pub fn spread(&self, noise: f64) -> f64 {
        let clean = match self {
            Self::Rings { radii } => {
                let squares: f64 = radii.iter().map(|radius| radius * radius).sum();
                return ((squares / radii.len() as f64 + noise * noise) / 2.0).sqrt();
            }
            Self::Erratic => return ERRATIC_EXTENT / 3f64.sqrt(),
            &Self::Checkerboard { cells, extent } => half_side(cells, extent) / 3f64.sqrt(),
            Self::Moons => ((21.0 / 16.0 - 1.0 / PI) / 2.0).sqrt(),
            Self::Spirals => SPIRAL_RADII[0].hypot(SPIRAL_RADII[1]) / 2.0,
            Self::Rippled => 1.0,
        };
        clean.hypot(noise)
    }

    /// A value of a noise column, with unit variance.
    pub fn filler(&self, rng: &mut ChaCha8Rng) -> f64 {
        match self {
            Self::Erratic | Self::Checkerboard { .. } => 3f64.sqrt() * rng.random_range(-1.0..1.0),
            _ => normal(rng),
        }
    }
}

fn half_side(cells: usize, extent: Option<f64>) -> f64 {
    extent.unwrap_or(cells as f64 / 2.0)
}

fn normal(rng: &mut ChaCha8Rng) -> f64 {
    rng.sample(StandardNormal)
}

fn polar(radius: f64, angle: f64) -> [f64; 2] {
    [radius * angle.cos(), radius * angle.sin()]
}
