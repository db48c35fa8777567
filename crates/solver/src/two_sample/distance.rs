//! The distance between two samples in a Banach space.

use std::sync::Arc;

use rkbs_kernel::space::{Estimate, Region, Space};
use rkbs_kernel::{ErrorKind, Input, Point, Result, Samples, check};

use super::Witness;
use super::closed_form::{self, ClosedForm};
use super::form::Tick;
use super::pair::Pair;
use super::quadrature::{DEFAULT_TOLERANCE, Level, Quadrature};
use super::sum::BoundSum;
use crate::control::Control;

/// The cost up to which the closed form is preferred. In few dimensions quadrature is very quick.
fn cheap(features: usize) -> f64 {
    if features <= 3 { 3e6 } else { 1e8 }
}

/// How a distance is computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// The closed form where it is cheap and accurate, and otherwise quadrature.
    #[default]
    Auto,
    /// The exact sum over all q-tuples of rows, for even q. It is refused when too costly.
    ClosedForm,
    /// A sum over nodes, for any q, in time linear in the rows.
    Quadrature,
}

/// A distance between two samples, and how it was found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measurement {
    pub(super) estimate: Estimate,
    pub(super) algorithm: Algorithm,
    pub(super) nodes: Option<usize>,
    pub(super) unbiased: Option<f64>,
}

impl Measurement {
    /// The norm of the difference of the samples' mean embeddings. It is not squared, and as an
    /// estimate of the distance between their distributions it is biased upwards.
    pub fn distance(&self) -> f64 {
        self.estimate.value
    }

    /// The absolute error of computing the distance: rounding for a closed form, one standard
    /// error for sampled nodes, and the change from a coarser grid otherwise.
    pub fn error(&self) -> f64 {
        self.estimate.error
    }

    /// For an MMD of at least two rows a side, the unbiased estimate of the squared distance. It
    /// may be negative.
    pub fn unbiased_square(&self) -> Option<f64> {
        self.unbiased
    }

    /// The algorithm that was used, which is never [`Algorithm::Auto`].
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// The number of nodes, if quadrature was used.
    pub fn nodes(&self) -> Option<usize> {
        self.nodes
    }
}

/// The distance between the mean embeddings of two samples in a Banach space.
///
/// A built-in space whose sigma or width is left open gets the median distance between rows.
#[derive(Clone)]
pub struct Distance {
    space: Arc<dyn Space>,
    settings: Settings,
    control: Control,
}

impl Distance {
    /// The distance in the given space.
    pub fn new(space: impl Space + 'static) -> Self {
        Self { space: Arc::new(space), settings: Settings::default(), control: Control::default() }
    }

    /// How to compute it. The default is [`Algorithm::Auto`].
    pub fn algorithm(mut self, algorithm: Algorithm) -> Self {
        self.settings.algorithm = algorithm;
        self
    }

    /// Refines the nodes until three errors are within this share of the distance, and fails if
    /// they cannot be. By default refinement aims for 1e-3, but stops when it grows costly.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.settings.tolerance = Some(tolerance);
        self
    }

    /// The seed of sampled nodes. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Sizes the nodes so that the [`witness`](Self::witness) is resolved in this region too.
    pub fn region(mut self, region: Region) -> Self {
        self.settings.region = Some(region);
        self
    }

    control_methods!("thousandths of each pass");

    /// The distance between the samples.
    pub fn between(
        &self,
        a: &(impl Samples + ?Sized),
        b: &(impl Samples + ?Sized),
    ) -> Result<Measurement> {
        self.run(Pair::new(a, b)?, |space, pair, tick| {
            match BoundSum::new(space, pair, self.settings.seed)? {
                Some(sum) => Ok(sum.measure(tick)?.0),
                None => Ok(self.settings.measure(&[space], pair, tick)?[0]),
            }
        })
    }

    /// The function of norm one that best separates the samples' means. Except in a sum of kernels, it
    /// is found by quadrature.
    pub fn witness(
        &self,
        a: &(impl Samples + ?Sized),
        b: &(impl Samples + ?Sized),
    ) -> Result<Witness> {
        self.run(Pair::new(a, b)?, |space, pair, tick| {
            match BoundSum::new(space, pair, self.settings.seed)? {
                Some(sum) => sum.witness(pair, tick),
                None => self.settings.witness(space, pair, tick),
            }
        })
    }

    fn run<R: Send>(
        &self,
        pair: Pair<Point>,
        job: impl FnOnce(&dyn Space, &Pair<Point>, Tick) -> Result<R> + Send,
    ) -> Result<R> {
        self.settings.validate()?;
        self.control.run(|| {
            let space = self.settings.with_median_scale(&self.space, &pair)?;
            job(&*space, &pair, &|share| self.control.tick(share))
        })
    }
}

impl Control {
    /// Reports the share of a job that is done, in thousandths.
    pub(super) fn tick(&self, share: f64) -> Result<()> {
        self.report((1000.0 * share) as usize, 1000, None)
    }
}

/// How distances in spaces are computed.
#[derive(Clone, Default)]
pub(super) struct Settings {
    pub algorithm: Algorithm,
    pub tolerance: Option<f64>,
    pub seed: u64,
    pub region: Option<Region>,
}

impl Settings {
    pub fn validate(&self) -> Result<()> {
        self.tolerance.map_or(Ok(()), |tolerance| check::positive("the tolerance", tolerance))
    }

    pub fn with_median_scale<T: Input>(
        &self,
        space: &Arc<dyn Space>,
        pair: &Pair<T>,
    ) -> Result<Arc<dyn Space>> {
        match space.as_builtin().filter(|space| space.needs_scale()) {
            Some(open) => Ok(Arc::new(open.clone().with_scale(pair.median_distance(self.seed)?)?)),
            None => Ok(space.clone()),
        }
    }

    /// The distance in each of some spaces that can share the nodes of the last.
    pub fn measure<T: Input>(
        &self,
        spaces: &[&dyn Space],
        pair: &Pair<T>,
        tick: Tick,
    ) -> Result<Vec<Measurement>> {
        let exact = |&space: &&dyn Space| {
            let estimate = ClosedForm::new(space, pair, 1)?.distance(pair, tick)?;
            Ok(Measurement {
                estimate,
                algorithm: Algorithm::ClosedForm,
                nodes: None,
                unbiased: None,
            })
        };
        let accurate = |space: &&dyn Space, most_cost: f64| -> Result<Option<Measurement>> {
            let fixed = space.as_builtin().and_then(|space| space.fixed_nodes()).is_some();
            let affordable = |half| closed_form::cost(half, pair, 1) <= most_cost;
            if self.algorithm != Algorithm::Auto
                || fixed
                || !space.exponent().half_of_even().is_some_and(affordable)
            {
                return Ok(None);
            }
            let tolerance = self.tolerance.unwrap_or(DEFAULT_TOLERANCE);
            match exact(space) {
                Ok(found) => {
                    Ok((3.0 * found.error() <= tolerance * found.distance()).then_some(found))
                }
                Err::<_, rkbs_kernel::Error>(error) if error.kind() == ErrorKind::Cancelled => {
                    Err(error)
                }
                Err(_) => Ok(None),
            }
        };
        if self.algorithm == Algorithm::ClosedForm {
            return spaces.iter().map(exact).collect();
        }
        let found = spaces
            .iter()
            .map(|space| accurate(space, cheap(pair.features())))
            .collect::<Result<Vec<_>>>()?;
        let open: Vec<_> =
            spaces.iter().zip(&found).filter(|part| part.1.is_none()).map(|part| *part.0).collect();
        let level = (!open.is_empty()).then(|| self.integrate(&open, pair, false, tick));
        let rest = match level {
            None => Vec::new(),
            Some(Ok(level)) => {
                let (algorithm, nodes) = (Algorithm::Quadrature, Some(level.nodes.nodes().len()));
                let measurement =
                    |&estimate| Measurement { estimate, algorithm, nodes, unbiased: None };
                level.estimates.iter().map(measurement).collect()
            }
            Some(Err(refusal)) if refusal.kind() == ErrorKind::Limit => {
                let last_resort =
                    |space| accurate(space, f64::INFINITY)?.ok_or_else(|| refusal.clone());
                open.iter().map(last_resort).collect::<Result<_>>()?
            }
            Some(Err(error)) => return Err(error),
        };
        let mut rest = rest.into_iter();
        Ok(found.into_iter().filter_map(|found| found.or_else(|| rest.next())).collect())
    }

    pub fn witness<T: Input>(
        &self,
        space: &dyn Space,
        pair: &Pair<T>,
        tick: Tick,
    ) -> Result<Witness<T>> {
        self.integrate(&[space], pair, true, tick)?.witness()
    }

    fn integrate<T: Input>(
        &self,
        spaces: &[&dyn Space],
        pair: &Pair<T>,
        with_function: bool,
        tick: Tick,
    ) -> Result<Level> {
        let mut request = pair.request(self.seed)?;
        if let Some(region) = &self.region {
            let (found, features) = (region.features(), pair.features());
            rkbs_kernel::ensure!(
                found == features,
                Parameter,
                "the region has {found} features, the samples {features}"
            );
            request = request.with_region(region)?;
        }
        let exponents: &Vec<_> = &spaces.iter().map(|space| space.exponent()).collect();
        let (space, samples, tolerance) =
            (spaces[spaces.len() - 1], pair.points()?, self.tolerance);
        Quadrature { space, exponents, samples, request, tolerance, with_function }.run(tick)
    }
}
