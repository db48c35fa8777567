//! Importance sampling for the Fourier spaces.
//!
//! The characteristic function of a large sample falls off at the inverse of the data's spread.
//! With many features and a small scale that peak holds most of the norm but almost none of the
//! measure, and replicates that all miss it agree on a wrong value. So half of the nodes are then
//! drawn from normal laws about as narrow as the peak.

use std::f64::consts::{PI, TAU};

use libm::lgamma;

use super::integral::Integral;
use super::sobol::normal_quantile;
use crate::space::family::Family;

/// The precision of each narrow law, in units of q × the data's variance.
const NARROWNESS: [f64; 4] = [0.8, 0.4, 0.2, 0.1];
/// A peak that gets this share of plain nodes needs no help.
const SHARE_FOUND: f64 = 0.02;

pub(super) struct Peak {
    family: Family,
    laws: Vec<Normal>,
}

struct Normal {
    precisions: Vec<f64>,
    log_height: f64,
}

impl Peak {
    /// The narrow laws, if the request has data that calls for them.
    pub fn new(integral: &Integral) -> Option<Self> {
        let Integral { family, q, scale, request } = *integral;
        let least = if family == Family::Sinc { 3.0 / (PI * PI) } else { 1.0 };
        let variances = variances(integral)?;
        let law = |narrowness: f64| {
            let precision = |variance: &f64| least + narrowness * q * variance / (scale * scale);
            let precisions: Vec<f64> = variances.iter().map(precision).collect();
            let log_height = precisions.iter().map(|precision| (precision / TAU).ln() / 2.0).sum();
            Normal { precisions, log_height }
        };
        let peak = Self { family, laws: NARROWNESS.map(law).into() };
        let share = peak.log_measure(&vec![0.0; request.features])? - peak.laws[0].log_height;
        (share.is_finite() && share < SHARE_FOUND.ln()).then_some(peak)
    }

    /// Draws from one of the narrow laws, which `choice` in (0, 1) picks.
    pub fn draw(&self, choice: f64, uniform: &[f64], node: &mut [f64]) {
        let law = &self.laws[(choice * self.laws.len() as f64) as usize];
        for ((value, &u), precision) in node.iter_mut().zip(uniform).zip(&law.precisions) {
            *value = normal_quantile(u) / precision.sqrt();
        }
    }

    /// The measure's density over that of its even mixture with the narrow laws.
    pub fn weight(&self, node: &[f64]) -> f64 {
        let Some(log_measure) = self.log_measure(node) else { return 0.0 };
        let ratio = |law: &Normal| {
            let square: f64 = node.iter().zip(&law.precisions).map(|(t, p)| p * t * t).sum();
            (law.log_height - square / 2.0 - log_measure).exp()
        };
        2.0 / (1.0 + self.laws.iter().map(ratio).sum::<f64>() / self.laws.len() as f64)
    }

    /// The logarithm of the measure's density, where it has one.
    fn log_measure(&self, node: &[f64]) -> Option<f64> {
        let (half, square) = (node.len() as f64 / 2.0, node.iter().map(|t| t * t).sum::<f64>());
        match self.family {
            Family::Rbf => Some(-square / 2.0 - half * TAU.ln()),
            Family::Sinc => node.iter().all(|t| t.abs() <= PI).then(|| -2.0 * half * TAU.ln()),
            Family::Matern { nu } => Some(
                lgamma(nu + half)
                    - lgamma(nu)
                    - half * (TAU * nu).ln()
                    - (nu + half) * (square / (2.0 * nu)).ln_1p(),
            ),
            _ => None,
        }
    }
}

/// The variance of each feature over all of the request's data.
fn variances(integral: &Integral) -> Option<Vec<f64>> {
    let (request, region) = (integral.request, integral.request.region()?);
    let rows: usize = request.data.iter().map(|points| points.len()).sum();
    // Zero is the origin of any feature that has zeros, which are not among the entries.
    let origins: Vec<f64> = (0..request.features).map(|k| region.nearest_to_zero(k)).collect();
    let mut moments = vec![(0.0, 0.0); request.features];
    for (k, value) in request.data.iter().flat_map(|x| x.rows()).flat_map(|row| row.entries()) {
        let value = value - origins[k];
        moments[k] = (moments[k].0 + value, moments[k].1 + value * value);
    }
    let count = (rows > 0).then_some(rows as f64)?;
    let variance =
        |&(sum, squares): &(f64, f64)| (squares / count - (sum / count).powi(2)).max(0.0);
    Some(moments.iter().map(variance).collect())
}
