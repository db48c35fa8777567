//! The distance on nodes, refined until it settles.

use rkbs_kernel::space::{Discretisation, DualFunction, Estimate, Exponent, NodeRequest, Space};
use rkbs_kernel::{ErrorKind, Input, Points, Result, ensure, simd};

use super::Witness;
use super::form::Tick;

/// The relative error aimed for when none is asked for.
pub(super) const DEFAULT_TOLERANCE: f64 = 1e-3;
/// Without a tolerance, no level after the first takes more operations than this.
const DEFAULT_WORK: f64 = 2e10;
/// Nor does it have more node coordinates than this.
const DEFAULT_VALUES: f64 = 2e6;
/// A user's space may claim to be refinable for ever.
const MAX_LEVEL: u32 = 16;

/// What is to be computed by quadrature.
pub(super) struct Quadrature<'a> {
    pub space: &'a dyn Space,
    /// The space's own exponent, and for a Fourier space any smaller ones.
    pub exponents: &'a [Exponent],
    pub samples: [&'a Points; 2],
    pub request: NodeRequest,
    pub tolerance: Option<f64>,
    /// Whether the separating function must settle too.
    pub with_function: bool,
}

/// The embedded means at one level.
pub(super) struct Level {
    pub nodes: Discretisation,
    /// The distance for each exponent.
    pub estimates: Vec<Estimate>,
    difference: Vec<f64>,
    middle: Vec<f64>,
    /// A bound on the relative errors.
    doubt: f64,
}

impl Quadrature<'_> {
    pub fn run(&self, tick: Tick) -> Result<Level> {
        let at = |level| Discretisation::new(self.space, &self.request.clone().with_level(level));
        let (mut nodes, mut level) = (at(0)?, 0);
        let outcome = loop {
            let outcome = self.embed(&nodes, tick);
            let is_final = match &outcome {
                Ok(found) => found.doubt <= self.tolerance.unwrap_or(DEFAULT_TOLERANCE),
                // Too few nodes carried the integral, which more of them may mend.
                Err(error) => error.kind() != ErrorKind::Limit,
            };
            if is_final || level == MAX_LEVEL || !self.may_refine(&nodes) {
                break outcome?;
            }
            level += 1;
            nodes = match at(level) {
                Err(error) if error.kind() == ErrorKind::Limit => break outcome?,
                finer => finer?,
            };
        };
        let (doubt, count) = (outcome.doubt, outcome.nodes.nodes().len());
        let tolerance = self.tolerance.unwrap_or(f64::INFINITY);
        ensure!(
            doubt <= tolerance,
            Limit,
            "with {count} nodes the relative error may still be {doubt:.1e}, above the \
             tolerance of {tolerance:.1e}",
            hint = "ask for less"
        );
        Ok(outcome)
    }

    fn may_refine(&self, nodes: &Discretisation) -> bool {
        let (next, features) = (4.0 * nodes.nodes().len() as f64, nodes.input_features() as f64);
        let rows = (self.samples[0].len() + self.samples[1].len()) as f64;
        let is_cheap = next * rows * (features + 25.0) <= DEFAULT_WORK
            && next * (features + 2.0) <= DEFAULT_VALUES;
        nodes.is_refinable() && (is_cheap || self.tolerance.is_some())
    }

    fn embed(&self, nodes: &Discretisation, tick: Tick) -> Result<Level> {
        let [a, b] = self.samples;
        let step = ((1 << 28) / nodes.width() / (nodes.input_features() + 25)).max(16) * 8;
        let mean = |points: &Points, before: usize| -> Result<Vec<f64>> {
            let mut sum = vec![0.0; nodes.width()];
            for start in (0..points.len()).step_by(step) {
                tick((before + start) as f64 / (a.len() + b.len()) as f64)?;
                let rows = start..points.len().min(start + step);
                nodes.accumulate(points, rows.map(|row| (row, 1.0)), &mut sum)?;
            }
            Ok(sum.iter().map(|sum| sum / points.len() as f64).collect())
        };
        let (first, second) = (mean(a, 0)?, mean(b, a.len())?);
        let (mut difference, middle): (Vec<f64>, Vec<f64>) =
            first.iter().zip(&second).map(|(a, b)| (a - b, a / 2.0 + b / 2.0)).unzip();
        // A difference this small is what rounding leaves of equal means.
        let rounding = 1e-15 * ((a.len() + b.len()) as f64).sqrt() * nodes.norm(&middle);
        if nodes.norm(&difference) <= rounding {
            difference.fill(0.0);
        }

        let estimates =
            self.exponents.iter().map(|&exponent| nodes.estimate(&difference, exponent));
        let mut estimates = estimates.collect::<Result<Vec<_>>>()?;
        let mut doubt = 0.0;
        for estimate in estimates.iter_mut() {
            if estimate.error > rounding {
                doubt = f64::max(doubt, 3.0 * estimate.error / estimate.value);
            }
            estimate.error = estimate.error.max(rounding);
        }
        for points in self.samples.iter().filter(|_| self.with_function) {
            doubt = doubt.max(nodes.dual_change(&difference, points)?);
        }
        Ok(Level { nodes: nodes.clone(), estimates, difference, middle, doubt })
    }
}

impl Level {
    pub fn witness<T: Input>(self) -> Result<Witness<T>> {
        let (distance, coefficients) = self.nodes.dual_map(&self.difference);
        let middle = simd::dot(&coefficients, &self.middle);
        let function = DualFunction::new(&self.nodes, coefficients)?;
        Ok(Witness::new(distance, middle, self.nodes.input_features(), move |queries| {
            queries.points().map_or(Ok(Vec::new()), |points| function.evaluate(points))
        }))
    }
}
