//! The distance between two samples, by a kernel or in a Banach space.

use std::cell::LazyCell;
use std::sync::Arc;

use rkbs_kernel::space::{IntoSpace, NodeSpace, Region, SharedSpace};
use rkbs_kernel::{ErrorKind, Input, Kernel, Point, Result, Samples, SharedKernel, check};

use super::closed_form::{self, ClosedForm};
use super::form::Tick;
use super::measurement::{Algorithm, Measurement};
use super::mmd::KernelForm;
use super::pair::Pair;
use super::quadrature::{DEFAULT_TOLERANCE, Level, Quadrature};
use super::sum::{BoundSum, table_needs_labels};
use super::witness::Witness;
use crate::control::Control;
use crate::{Basis, Observer};

/// The cost up to which the closed form is preferred. In few dimensions quadrature is very quick.
fn cheap(features: usize) -> f64 {
    if features <= 3 { 3e6 } else { 1e8 }
}

/// The distance between the mean embeddings of two samples in a Banach space.
///
/// A built-in space whose sigma or width is left open gets the median distance between rows.
#[derive(Clone)]
pub struct Distance<T: Input = Point> {
    basis: Basis<T>,
    settings: Computation,
    control: Control,
}

impl Distance {
    /// The distance in the given space.
    pub fn new(space: impl IntoSpace) -> Self {
        Self::of(Basis::Space(space.into()))
    }
}

impl<T: Input> Distance<T> {
    fn of(basis: Basis<T>) -> Self {
        Self { basis, settings: Computation::default(), control: Control::default() }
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

    /// Sets who hears of progress, in thousandths of each pass, and may cancel.
    pub fn observer(mut self, observer: impl Observer) -> Self {
        self.control.observer = Some(Arc::new(observer));
        self
    }

    /// The distance between the samples.
    pub fn between(
        &self,
        a: &(impl Samples<T> + ?Sized),
        b: &(impl Samples<T> + ?Sized),
    ) -> Result<Measurement> {
        let (pair, settings, tick) = (Pair::new(a, b)?, &self.settings, |share| self.tick(share));
        match settings.resolve(&self.basis, &pair)? {
            Basis::Kernel(kernel) => {
                KernelForm::new(&kernel, &pair, settings.seed)?.measure(&pair, &tick)
            }
            Basis::Space(SharedSpace::Nodes(space)) => {
                Ok(settings.measure(&[&space], &pair, &tick)?[0])
            }
            Basis::Space(SharedSpace::Sum(sum)) => {
                Ok(BoundSum::new(&sum, &pair, settings.seed)?.measure(&tick)?.0)
            }
            Basis::Space(SharedSpace::Table(_)) => Err(table_needs_labels()),
        }
    }

    /// The function of norm one that best separates the samples' means. In a space other than a sum
    /// of kernels, it is found by quadrature.
    pub fn witness(
        &self,
        a: &(impl Samples<T> + ?Sized),
        b: &(impl Samples<T> + ?Sized),
    ) -> Result<Witness<T>> {
        let pair = Pair::new(a, b)?;
        let basis = self.settings.resolve(&self.basis, &pair)?;
        self.settings.witness(&basis, &pair, &|share| self.tick(share))
    }

    fn tick(&self, share: f64) -> Result<()> {
        self.control.report((1000.0 * share) as usize, 1000, None)
    }
}

/// The distance between the means of two samples in the Hilbert space of a kernel.
///
/// It takes inputs of any type, time quadratic in the rows, and no matrix of that size. A
/// built-in kernel whose sigma or width is left open gets the median distance between rows.
pub enum Mmd {}

impl Mmd {
    /// The distance for a positive definite kernel. It is exact, and needs no nodes.
    #[expect(clippy::new_ret_no_self, reason = "an MMD is one kind of distance")]
    pub fn new<T: Input>(kernel: impl Kernel<T>) -> Distance<T> {
        Distance::of(Basis::Kernel(SharedKernel::new(kernel)))
    }
}

/// How distances in spaces are computed.
#[derive(Clone, Default)]
pub(super) struct Computation {
    pub algorithm: Algorithm,
    pub tolerance: Option<f64>,
    pub seed: u64,
    pub region: Option<Region>,
}

impl Computation {
    /// Checks the settings, and gives a space whose scale is open the median distance.
    pub fn resolve<T: Input>(&self, basis: &Basis<T>, pair: &Pair<T>) -> Result<Basis<T>> {
        self.tolerance.map_or(Ok(()), |tolerance| check::positive("the tolerance", tolerance))?;
        match basis {
            Basis::Space(SharedSpace::Nodes(NodeSpace::Named(open))) if open.needs_scale() => {
                let median = pair.median_distance(self.seed)?;
                Ok(Basis::Space(open.with_parameter(open.scale_name(), median)?.into()))
            }
            _ => Ok(basis.clone()),
        }
    }

    /// The distance in each of some spaces that can share the nodes of the last.
    pub fn measure<T: Input>(
        &self,
        spaces: &[&NodeSpace],
        pair: &Pair<T>,
        tick: Tick,
    ) -> Result<Vec<Measurement>> {
        let exact = |space: &NodeSpace| -> Result<Measurement> {
            Ok(Measurement::new(ClosedForm::new(space, pair, 1)?.distance(pair, tick)?, None))
        };
        if self.algorithm == Algorithm::ClosedForm {
            return spaces.iter().copied().map(exact).collect();
        }
        let tolerance = self.tolerance.unwrap_or(DEFAULT_TOLERANCE);
        let accurate = |space: &NodeSpace, most_cost: f64| {
            let is_free = space.named().and_then(|space| space.fixed_nodes()).is_none();
            let affordable = |half| closed_form::cost(half, pair, 1) <= most_cost;
            let is_worth_trying =
                is_free && space.exponent().half_of_even().is_some_and(affordable);
            match (is_worth_trying && self.algorithm == Algorithm::Auto).then(|| exact(space)) {
                Some(Ok(it)) if 3.0 * it.error() <= tolerance * it.distance() => Ok(Some(it)),
                Some(Err(error)) if error.kind() == ErrorKind::Cancelled => Err(error),
                _ => Ok(None),
            }
        };
        let found = spaces.iter().map(|space| accurate(space, cheap(pair.features())));
        let mut found = found.collect::<Result<Vec<_>>>()?;
        let open = Vec::from_iter((0..spaces.len()).filter(|&at| found[at].is_none()));
        let rest = Vec::from_iter(open.iter().map(|&at| spaces[at]));
        let level = LazyCell::new(|| self.integrate(&rest, pair, false, tick));
        for (number, &at) in open.iter().enumerate() {
            found[at] = Some(match &*level {
                Ok(it) => Measurement::new(it.estimates[number], Some(it.nodes.nodes().len())),
                Err(error) if error.kind() != ErrorKind::Limit => return Err(error.clone()),
                Err(refusal) => accurate(spaces[at], f64::INFINITY)?.ok_or(refusal.clone())?,
            });
        }
        Ok(found.into_iter().flatten().collect())
    }

    pub fn witness<T: Input>(
        &self,
        basis: &Basis<T>,
        pair: &Pair<T>,
        tick: Tick,
    ) -> Result<Witness<T>> {
        match basis {
            Basis::Kernel(kernel) => KernelForm::new(kernel, pair, self.seed)?.witness(pair, tick),
            Basis::Space(SharedSpace::Nodes(space)) => {
                self.integrate(&[space], pair, true, tick)?.witness()
            }
            Basis::Space(SharedSpace::Sum(sum)) => {
                BoundSum::new(sum, pair, self.seed)?.witness(pair, tick)
            }
            Basis::Space(SharedSpace::Table(_)) => Err(table_needs_labels()),
        }
    }

    fn integrate<T: Input>(
        &self,
        spaces: &[&NodeSpace],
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
            (&**spaces[spaces.len() - 1], pair.points()?, self.tolerance);
        Quadrature { space, exponents, samples, request, tolerance, with_function }.run(tick)
    }
}
