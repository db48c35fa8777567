//! Importance sampling for the mgf spaces.
//!
//! |v|^q is at most a weighted sum of the terms exp(q⟨x, t⟩), one per point, and each of those
//! puts its mass where plain samples of the measure rarely fall. So nodes are drawn from a mixture
//! of the measure itself and its tilts by the largest terms.

use super::integral::Integral;
use super::sobol::normal_quantile;
use crate::Row;
use crate::space::family::Family;
use crate::space::formulas::log_mgf;

/// The most points that get a tilt of their own.
const ANCHORS: usize = 128;

pub(super) struct Mixture {
    gaussian: bool,
    parts: Vec<Tilt>,
}

struct Tilt {
    slope: Vec<f64>,
    /// The logarithm of this part's share, divided by the integral of exp⟨slope, t⟩.
    log_factor: f64,
    /// The share of this part and all before it.
    cumulative: f64,
}

impl Mixture {
    pub fn new(integral: &Integral) -> Self {
        let (gaussian, request) = (integral.family == Family::MgfGaussian, integral.request);
        let gain = integral.q / integral.scale;
        let log_mass = |row: Row| log_mgf(gaussian, row.entries().map(|entry| gain * entry.1));
        let rows = request.data.iter().flat_map(|points| points.rows());
        let mut anchors: Vec<(f64, Row)> = rows.map(|row| (log_mass(row), row)).collect();
        // Ties go by value, so that the nodes cannot depend on which sample a point is in.
        let heaviest_first = |a: &(f64, Row), b: &(f64, Row)| {
            let by_value = || a.1.entries().partial_cmp(b.1.entries()).expect("points are finite");
            b.0.total_cmp(&a.0).then_with(by_value)
        };
        if anchors.len() > ANCHORS {
            anchors.select_nth_unstable_by(ANCHORS, heaviest_first);
            anchors.truncate(ANCHORS);
        }
        anchors.sort_by(heaviest_first);

        let total = log_sum_exp(anchors.iter().map(|anchor| anchor.0));
        let mut cumulative: f64 = if anchors.is_empty() { 1.0 } else { 0.25 };
        let zero = vec![0.0; request.features];
        let mut parts = vec![Tilt { slope: zero.clone(), log_factor: cumulative.ln(), cumulative }];
        for &(log_mass, row) in &anchors {
            let share = 0.5 * (log_mass - total).exp() + 0.25 / anchors.len() as f64;
            cumulative += share;
            let mut slope = zero.clone();
            row.entries().for_each(|(feature, value)| slope[feature] = gain * value);
            parts.push(Tilt { slope, log_factor: share.ln() - log_mass, cumulative });
        }
        Self { gaussian, parts }
    }

    pub fn draw(&self, uniform: &[f64], node: &mut [f64]) {
        let index = self.parts.partition_point(|part| part.cumulative < uniform[0]);
        let part = &self.parts[index.min(self.parts.len() - 1)];
        for ((value, &slope), &u) in node.iter_mut().zip(&part.slope).zip(&uniform[1..]) {
            *value = if self.gaussian {
                slope + normal_quantile(u)
            } else if slope == 0.0 {
                2.0 * u - 1.0
            } else {
                let below = if slope > 0.0 { 1.0 - u } else { u };
                slope.signum() + (below * (-2.0 * slope.abs()).exp_m1()).ln_1p() / slope
            };
        }
    }

    /// The logarithm of the mixture's density with respect to the measure.
    pub fn log_density(&self, node: &[f64]) -> f64 {
        let term = |part: &Tilt| part.log_factor + Row::dense(&part.slope).dot(Row::dense(node));
        log_sum_exp(self.parts.iter().map(term))
    }
}

fn log_sum_exp(terms: impl Iterator<Item = f64>) -> f64 {
    let (top, sum) = terms.fold((f64::MIN, 0.0), |(top, sum), term| match term > top {
        true => (term, sum * (top - term).exp() + 1.0),
        false => (top, sum + (term - top).exp()),
    });
    top + sum.ln()
}
