//! Newton steps on the weights.

use rayon::prelude::*;
use rkbs_kernel::simd::dot;
use rkbs_kernel::{Result, Row};

use super::design::{Design, add_row};
use super::direction::Curvature;
use super::terms::Terms;
use crate::loss::ROUNDING;
use crate::smo::{Watch, check_finite};

/// A whole step is kept if it lowers the objective, and ends with at most this share of its first slope.
const OVERSHOOT: f64 = 0.25;
/// A step that leaves no more than this share of the gradient had a good model of the curvature.
const GOOD_STEP: f64 = 0.3;
/// A search along a line ends at this share of its first slope.
const FLAT: f64 = 1e-3;
const MOST_TRIALS: usize = 100;
/// So many steps in a row that gain nothing are put down to rounding.
const MOST_SETBACKS: usize = 3;

/// A vector on its way to the minimum of ½‖w‖² + Σ loss.
pub(super) struct Descent<'a> {
    pub design: &'a Design,
    pub rows: &'a [u32],
    pub terms: Terms<'a>,
    /// What half the squared offset costs: nothing if it is free, and ∞ if there is none.
    pub stiffness: f64,
    pub vector: Vec<f64>,
    pub values: Vec<f64>,
    pub gradient: Vec<f64>,
    pub steps: u64,
    pub most_steps: u64,
    pub watch: Watch<'a>,
}

impl Descent<'_> {
    /// The part of the objective's curvature that the norm has, times a vector.
    pub fn stiffened(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vector.to_vec();
        product[self.design.width()] *=
            if self.stiffness.is_finite() { self.stiffness } else { 0.0 };
        product
    }

    /// That less some sums over the rows. An offset that may not move has no slope.
    pub fn less(&self, vector: &[f64], sums: &[f64]) -> Vec<f64> {
        let mut rest = self.stiffened(vector);
        add_row(&mut rest, -1.0, Row::dense(sums));
        rest[self.design.width()] *= f64::from(self.stiffness.is_finite());
        rest
    }

    /// Moves to a vector, and finds its values and gradient.
    pub fn go(&mut self, vector: Vec<f64>) -> Result<()> {
        (self.watch)(None)?;
        let Self { design, rows, terms, values, .. } = self;
        let sums = design.pass(rows, &vector, values, |at, value| terms.at(at, value)[0]);
        (self.gradient, self.vector) = (self.less(&vector, &sums), vector);
        check_finite(dot(&self.gradient, &self.gradient).is_finite())
    }

    pub fn energy(&self, vector: &[f64]) -> f64 {
        dot(vector, &self.stiffened(vector)) / 2.0
    }

    /// The objective that gaps are relative to.
    pub fn size(&self) -> f64 {
        (self.energy(&self.vector) + self.terms.tame_total(&self.values).abs())
            .max(f64::MIN_POSITIVE)
    }

    /// Half the squared distance of the vector from that which its pulls add up to. Once the pulls suit
    /// a free offset, it is the duality gap.
    pub fn distance(&self, gradient: &[f64]) -> f64 {
        let (weights, offset) = gradient.split_at(self.design.width());
        let unit = if self.stiffness > 0.0 { self.stiffness } else { 1.0 };
        (dot(weights, weights) + offset[0] * offset[0] / unit) / 2.0
    }

    /// Makes the pulls sum to zero, if the offset is free.
    pub fn settle_offset(&mut self) -> Result<()> {
        let (last, mut vector) = (self.design.width(), self.vector.clone());
        if self.stiffness > 0.0 || self.gradient[last] == 0.0 {
            return Ok(());
        }
        let sign = -self.gradient[last].signum();
        vector[last] += sign * self.search(&self.values, |_| sign, [0.0; 2], 0.0, 0.0);
        self.go(vector)
    }

    /// Takes steps until the [`distance`](Self::distance) is within `aim`, or a step moves no value by
    /// more than `calm`. It tells whether it got there.
    pub fn descend(&mut self, aim: f64, calm: f64) -> Result<bool> {
        let (mut setbacks, mut least, mut is_trusted) = (0, f64::INFINITY, true);
        let mut earlier = vec![0.0; self.values.len()];
        loop {
            let distance = self.distance(&self.gradient);
            if distance <= aim || setbacks >= MOST_SETBACKS || self.steps >= self.most_steps {
                return Ok(distance <= aim);
            }
            self.steps += 1;
            let change = Curvature::direction(self, aim, is_trusted)?;
            let (start, slope) = (self.vector.clone(), dot(&self.gradient, &change));
            check_finite(slope.is_finite())?;
            let moved = |length: f64| {
                Vec::from_iter(start.iter().zip(&change).map(|(a, b)| a + length * b))
            };
            std::mem::swap(&mut self.values, &mut earlier);
            self.go(moved(1.0))?;
            let shift = |at: usize| self.values[at] - earlier[at];
            let is_calm = calm > 0.0
                && (0..earlier.len())
                    .into_par_iter()
                    .with_min_len(1 << 13)
                    .all(|at| shift(at).abs() <= calm);
            let (end, mut length) = (dot(&self.gradient, &change), 1.0);
            let objective =
                |vector: &[f64], values: &[f64]| self.energy(vector) + self.terms.total(values);
            if end > -FLAT * slope
                && (end > -OVERSHOOT * slope
                    || objective(&self.vector, &self.values) > objective(&start, &earlier))
            {
                let stiff = self.stiffened(&change);
                length = self.search(
                    &earlier,
                    shift,
                    [dot(&start, &stiff), dot(&change, &stiff)],
                    1.0,
                    -FLAT * slope,
                );
                self.go(moved(length))?;
            }
            if is_calm {
                return Ok(true);
            }
            let left = self.distance(&self.gradient);
            let is_idle = left >= GOOD_STEP * least.min(distance)
                && -slope * length <= ROUNDING * self.size();
            setbacks = if is_idle { setbacks + 1 } else { 0 };
            (least, is_trusted) = (least.min(left), left <= GOOD_STEP.powi(2) * distance);
        }
    }

    /// The length of a `shift` of the values at which the objective's slope is within `flat` of zero,
    /// searched from a `first` one. The norm's part of the slope is `norm[0]` + length × `norm[1]`.
    fn search(
        &self,
        values: &[f64],
        shift: impl Fn(usize) -> f64 + Sync,
        norm: [f64; 2],
        first: f64,
        flat: f64,
    ) -> f64 {
        let (mut short, mut long, mut length) = (0.0, f64::INFINITY, first);
        for _ in 0..MOST_TRIALS {
            let [pull, curvature, size] = self.terms.sum(|at| {
                let shift = shift(at);
                let [pull, curvature] = self.terms.at(at, values[at] + length * shift);
                [pull * shift, curvature * shift * shift, (pull * shift).abs()]
            });
            let slope = norm[0] + length * norm[1] - pull;
            if slope.abs() <= flat.max(ROUNDING * size) {
                break;
            }
            *(if slope < 0.0 { &mut short } else { &mut long }) = length;
            let newton = length - slope / (norm[1] + curvature);
            let next = match () {
                () if short < newton && newton < long => newton,
                () if long.is_infinite() => (4.0 * length).max(1.0),
                () if short == 0.0 => long / 4.0,
                () => (short * long).sqrt(),
            };
            if (next - std::mem::replace(&mut length, next)).abs() <= f64::EPSILON * next {
                break;
            }
        }
        length
    }
}
