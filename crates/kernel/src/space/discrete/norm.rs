//! Norms of embeddings, their errors, and the map to the dual.

use super::Discretisation;
use crate::space::feature::Form;
use crate::space::nodes::Check;
use crate::space::{Exponent, Nodes};
use crate::{Points, Result, ensure};

/// Below this many effective nodes, the spread of replicates says little about a peaked integral.
const LEAST_EFFECTIVE_NODES: f64 = 160.0;

/// A number with the size of its error.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The number.
    pub value: f64,
    /// The absolute error of computing it, not of sampling the data. With sampled nodes it is one
    /// standard error, and on a grid the change from a coarser one.
    pub error: f64,
}

impl Estimate {
    /// A number and its absolute error.
    pub fn new(value: f64, error: f64) -> Self {
        Self { value, error }
    }
}

/// The squared size of an embedding at each node, relative to `top`, so that no power overflows.
struct Sizes {
    top: f64,
    squares: Vec<f64>,
}

impl Sizes {
    fn new(v: &[f64], nodes: usize) -> Self {
        let top = v.iter().fold(f64::MIN_POSITIVE, |top, value| top.max(value.abs()));
        let mut squares = vec![0.0; nodes];
        for part in v.chunks(nodes) {
            squares.iter_mut().zip(part).for_each(|(sum, value)| *sum += (value / top).powi(2));
        }
        Self { top, squares }
    }

    /// Each node's term in the q-th power of the norm, and the size that they are relative to.
    fn terms<'a>(&'a self, q: f64, weights: &'a [f64]) -> (f64, impl Iterator<Item = f64> + 'a) {
        let pairs = || self.squares[self.squares.len() - weights.len()..].iter().zip(weights);
        let weighed = pairs().filter(|pair| *pair.1 > 0.0);
        let peak = weighed.fold(f64::MIN_POSITIVE, |peak, pair| peak.max(*pair.0));
        let term =
            move |(square, weight): (&f64, &f64)| weight * power((square / peak).min(1.0), q / 2.0);
        (self.top * peak.sqrt(), pairs().map(term))
    }

    /// The norm under weights for the last nodes.
    fn norm(&self, q: f64, weights: &[f64]) -> f64 {
        let (unit, terms) = self.terms(q, weights);
        unit * terms.sum::<f64>().powf(1.0 / q)
    }

    /// w (|v| / N)^(q−2) for each of the last nodes, and zero where v is.
    fn reweights<'a>(&'a self, q: f64, weights: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        let unit = (self.norm(q, weights) / self.top).powi(2);
        let squares = &self.squares[self.squares.len() - weights.len()..];
        squares.iter().zip(weights).map(move |(&square, &weight)| {
            match square > 0.0 && weight > 0.0 {
                true => weight * power(square / unit, q / 2.0 - 1.0),
                false => 0.0,
            }
        })
    }
}

#[inline]
fn power(base: f64, exponent: f64) -> f64 {
    let whole = exponent as i32;
    if f64::from(whole) == exponent { base.powi(whole) } else { base.powf(exponent) }
}

/// Arithmetic on embeddings, each a slice of [`width`](Self::width) finite numbers.
#[doc(hidden)]
impl Discretisation {
    /// N = ‖v‖ in L^q.
    pub fn norm(&self, v: &[f64]) -> f64 {
        self.norms(v, &[self.exponent()]).next().unwrap_or(0.0)
    }

    /// The norm of `v` for each exponent. The nodes of a Fourier space serve any smaller q too.
    pub fn norms(&self, v: &[f64], exponents: &[Exponent]) -> impl Iterator<Item = f64> {
        let sizes = Sizes::new(v, self.nodes().len());
        exponents.iter().map(move |exponent| sizes.norm(exponent.q(), self.nodes().weights()))
    }

    /// N, and the coefficients u = w (|v| / N)^(q−2) v of the dual function ⟨u, b(x, ·)⟩.
    pub fn dual_map(&self, v: &[f64]) -> (f64, Vec<f64>) {
        (self.norm(v), self.dual_under(v, self.nodes().weights()))
    }

    /// The most that the unit-norm dual function of `v` changes on a sample of the points when a
    /// grid is coarsened, relative to N. It settles later than N does. Zero for other nodes.
    pub fn dual_change(&self, v: &[f64], points: &Points) -> Result<f64> {
        let Check::Coarse(coarse) = &self.nodes().check else { return Ok(0.0) };
        let (norm, mut change) = self.dual_map(v);
        if norm == 0.0 {
            return Ok(0.0);
        }
        let coarse = self.dual_under(v, coarse);
        change.iter_mut().zip(coarse).for_each(|(fine, coarse)| *fine = (*fine - coarse) / norm);
        let rows: Vec<usize> = (0..points.len()).step_by(1 + points.len() / 48).collect();
        let changes = self.evaluate(points, Some(&rows), &change)?;
        Ok(changes.iter().fold(0.0, |most, change| change.abs().max(most)) / norm)
    }

    fn dual_under(&self, v: &[f64], weights: &[f64]) -> Vec<f64> {
        let count = self.nodes().len();
        let mut factors = vec![0.0; count - weights.len()];
        factors.extend(Sizes::new(v, count).reweights(self.exponent().q(), weights));
        v.iter().zip(factors.iter().cycle()).map(|(value, factor)| value * factor).collect()
    }

    /// The norm of `v` with its error, which is NaN if the request declined it. Fails if the nodes
    /// have missed most of a peaked integrand.
    pub fn estimate(&self, v: &[f64], exponent: Exponent) -> Result<Estimate> {
        let (q, Nodes { weights, check, .. }) = (exponent.q(), self.nodes());
        let sizes = Sizes::new(v, weights.len());
        let value = sizes.norm(q, weights);
        self.check_finite(v.iter().copied().chain([value]))?;
        if value == 0.0 {
            return Ok(Estimate::new(0.0, 0.0));
        }
        let terms = || sizes.terms(q, weights).1;
        let mut least_error = 1e-13 * value;
        let sampled = matches!(check, Check::Replicates(_));
        if sampled && matches!(self.feature().0, Form::Exponential | Form::Twinpeak) {
            let total: f64 = terms().sum();
            let effective = 1.0 / terms().map(|term| (term / total).powi(2)).sum::<f64>();
            ensure!(
                effective >= LEAST_EFFECTIVE_NODES,
                Limit,
                "about {effective:.0} of {} nodes carry the whole integral, too few to trust",
                weights.len(),
                hint = "use a larger width, a smaller q or more nodes"
            );
            // Replicates can agree by all missing an event as rare as one node.
            least_error = value / q / effective;
        }
        let error = match check {
            Check::Exact => 0.0,
            Check::Unknown => return Ok(Estimate::new(value, f64::NAN)),
            Check::Coarse(coarse) => (value - sizes.norm(q, coarse)).abs(),
            Check::Replicates(count) => {
                let mut sums = vec![0.0; *count];
                terms().enumerate().for_each(|(node, term)| sums[node % count] += term);
                let count = *count as f64;
                let mean = sums.iter().sum::<f64>() / count;
                let spread: f64 = sums.iter().map(|sum| (sum / mean - 1.0).powi(2)).sum();
                // The delta method carries the error of N^q over to N.
                value / q * (spread / (count * (count - 1.0))).sqrt()
            }
        };
        Ok(Estimate::new(value, error.max(least_error)))
    }
}
