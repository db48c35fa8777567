//! The permutation test.

use std::sync::Arc;

use rkbs_kernel::space::{AnySpace, Discretisation, Space};
use rkbs_kernel::{
    Batch, Domain, ErrorKind, Input, Kernel, Point, Result, Samples, SharedKernel, Width, ensure,
};

use super::closed_form::ClosedForm;
use super::columns::Columns;
use super::distance::Settings;
use super::form::Tick;
use super::metric::{Metric, groups};
use super::mmd::KernelForm;
use super::pair::Pair;
use super::ranks::{self, Statistics};
use super::relabel::Labellings;
use super::sum::BoundSum;
use super::{Algorithm, Part, TwoSampleResult, columns, permuted};
use crate::control::Control;
use crate::training::uneven_spread_warning;
use crate::{Scaling, Warning, WarningKind};

const MAX_PERMUTATIONS: usize = 1_000_000;
const MAX_PARTS: usize = 256;
/// Past this a grid costs more than its accuracy is worth, since any nodes give a valid test.
const GRID_LIMIT: usize = 2048;
/// In the default test, the columns get half as much of the level as the spaces together.
const WEIGHT_OF_COLUMNS: f64 = 0.5;

/// A permutation test of whether two samples come from one distribution.
///
/// Given several kernels or spaces, it calibrates the smallest of their p-values on the same
/// permutations. A built-in one whose sigma or width is left open gets the median distance between
/// rows. Beyond the data, memory does not grow with the square of the rows.
#[derive(Clone)]
pub struct TwoSampleTest<T: Input = Point> {
    metrics: Vec<Metric<T>>,
    permutations: usize,
    alpha: f64,
    scaling: Option<Scaling>,
    settings: Settings,
    control: Control,
}

impl TwoSampleTest {
    /// The test on the distance in one space.
    pub fn new(space: impl Space + 'static) -> Self {
        Self::combined().space(space)
    }

    /// The test over all kernels and spaces that are added to it. With none, it tries the rbf
    /// space at q = 2, 4 and 16 and five widths from 1/8 to 2 times the median distance, and each
    /// column alone.
    pub fn combined() -> Self {
        Self::empty()
    }

    /// Scales the features first. The scaler is fitted on both samples together, since one fitted on
    /// either would hide or invent a difference. By default a table is standardised, unless a
    /// kernel or space has a width of its own.
    pub fn scaling(self, scaling: Scaling) -> Self {
        Self { scaling: Some(scaling), ..self }
    }

    /// Adds a space to those tried.
    pub fn space(mut self, space: impl Space + 'static) -> Self {
        self.metrics.push(Metric::Space(Arc::new(space)));
        self
    }

    /// How distances in spaces are computed. With the default of [`Algorithm::Auto`], permutations
    /// use quadrature unless the space refuses it.
    pub fn algorithm(mut self, algorithm: Algorithm) -> Self {
        self.settings.algorithm = algorithm;
        self
    }

    /// The relative error of the reported distances, as [`Distance`](super::Distance) takes it.
    /// It does not affect the p-value.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.settings.tolerance = Some(tolerance);
        self
    }
}

impl<T: Input> TwoSampleTest<T> {
    fn empty() -> Self {
        let (scaling, settings, control) = Default::default();
        Self { metrics: Vec::new(), permutations: 999, alpha: 0.05, scaling, settings, control }
    }

    /// The test on the MMD of one positive definite kernel, for inputs of any type.
    pub fn with_kernel(kernel: impl Kernel<T>) -> Self {
        Self::empty().kernel(kernel)
    }

    /// Adds a positive definite kernel to those tried.
    pub fn kernel(mut self, kernel: impl Kernel<T>) -> Self {
        self.metrics.push(Metric::Kernel(Arc::new(kernel)));
        self
    }

    /// The number of random permutations, at most 1,000,000. The default is 999. With none, only
    /// the distances mean anything.
    pub fn permutations(self, permutations: usize) -> Self {
        Self { permutations, ..self }
    }

    /// The level at which to reject. The default is 0.05.
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// The seed of the permutations and of sampled nodes. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    control_methods!("permutations");

    /// Runs the test.
    pub fn run(
        &self,
        a: &(impl Samples<T> + ?Sized),
        b: &(impl Samples<T> + ?Sized),
    ) -> Result<TwoSampleResult<T>> {
        let (alpha, count, parts) = (self.alpha, self.permutations, self.metrics.len());
        ensure!(
            alpha > 0.0 && alpha < 1.0,
            Parameter,
            "alpha must lie between 0 and 1, but is {alpha:?}"
        );
        ensure!(
            count <= MAX_PERMUTATIONS,
            Limit,
            "{count} permutations are past the limit of {MAX_PERMUTATIONS}"
        );
        ensure!(
            parts <= MAX_PARTS,
            Limit,
            "{parts} kernels and spaces are past the limit of {MAX_PARTS}"
        );
        self.settings.validate()?;
        let pair = Pair::raw(a, b)?;
        self.control.run(|| {
            let by_column = self.test_columns(&pair)?;
            let scaling = self.scaling.unwrap_or_else(|| self.default_scaling(&pair));
            let (pair, scaler) = pair.scaled(scaling)?;
            let mut result = self.test(&pair, by_column)?;
            result.parts.iter_mut().for_each(|part| part.scaler = scaler.clone());
            let unscaled = pair.points().ok().filter(|_| scaling == Scaling::None);
            result.warnings.extend(unscaled.into_iter().flatten().find_map(uneven_spread_warning));
            Ok(result)
        })
    }

    fn default_scaling(&self, pair: &Pair<T>) -> Scaling {
        let Ok([a, b]) = pair.points() else { return Scaling::None };
        let width = self.metrics.iter().map(Metric::width).max().unwrap_or(Width::Open);
        let domain = self.metrics.iter().map(Metric::domain).max().unwrap_or(Domain::Any);
        Scaling::by_default(width, domain, if a.is_table() { a } else { b }, false)
    }

    fn test_columns(&self, pair: &Pair<T>) -> Result<Option<Columns>> {
        let pooled = (self.permutations > 0 && pair.points().is_ok()).then(|| pair.pooled());
        let tick = || self.control.report(0, self.permutations, None);
        let test = |pooled| columns::test(pooled, self.labellings(pair), &tick);
        pooled.as_ref().and_then(Batch::points).map(test).transpose()
    }

    fn test(&self, pair: &Pair<T>, by_column: Option<Columns>) -> Result<TwoSampleResult<T>> {
        let metrics = self.resolved(pair)?;
        let groups = groups(&metrics);
        let mut found = Vec::new();
        for (done, group) in groups.iter().enumerate() {
            let tick = |share: f64| {
                let share = (done as f64 + share) / groups.len() as f64;
                self.control.report(
                    (share * self.permutations as f64) as usize,
                    self.permutations,
                    None,
                )
            };
            let outcomes = match &metrics[group[0]] {
                Metric::Kernel(kernel) => vec![self.test_kernel(kernel, pair, &tick)?],
                Metric::Space(space) => match BoundSum::new(&**space, pair, self.settings.seed)? {
                    Some(sum) => vec![self.test_sum(sum, &**space, pair, &tick)?],
                    None => {
                        let spaces: Vec<_> =
                            group.iter().filter_map(|&at| metrics[at].space()).collect();
                        self.test_spaces(&spaces, pair, &tick)?
                    }
                },
            };
            found.extend(group.iter().zip(outcomes));
        }
        found.sort_by_key(|outcome| outcome.0);
        let (parts, statistics): (Vec<_>, Vec<_>) =
            found.into_iter().map(|outcome| outcome.1).unzip();
        let mut overall =
            ranks::combined(&Vec::from_iter(statistics.iter().map(|part| (part, 1.0))));
        if let Some(columns) = by_column.as_ref().filter(|_| self.metrics.is_empty()) {
            overall = ranks::combined(&[(&overall, 1.0), (&columns.strongest, WEIGHT_OF_COLUMNS)]);
        }
        Ok(TwoSampleResult {
            columns: by_column.map(|columns| columns.tests).unwrap_or_default(),
            most_significant: ranks::most_significant(&statistics),
            p_value: overall.p_value(),
            alpha: self.alpha,
            warnings: self.warnings(&parts),
            parts,
        })
    }

    /// The metrics to try, with the scales of spaces filled in.
    fn resolved(&self, pair: &Pair<T>) -> Result<Vec<Metric<T>>> {
        if self.metrics.is_empty() {
            return Metric::defaults(pair.median_distance(self.settings.seed)?);
        }
        let resolve = |metric: &Metric<T>| match metric.space() {
            Some(space) => self.settings.with_median_scale(space, pair).map(Metric::Space),
            None => Ok(metric.clone()),
        };
        self.metrics.iter().map(resolve).collect()
    }

    fn labellings(&self, pair: &Pair<T>) -> Labellings {
        Labellings { sizes: pair.sizes(), count: self.permutations + 1, seed: self.settings.seed }
    }

    fn test_kernel(
        &self,
        kernel: &SharedKernel<T>,
        pair: &Pair<T>,
        tick: Tick,
    ) -> Result<(Part<T>, Statistics)> {
        let form = KernelForm::new(kernel, pair, self.settings.seed)?;
        let measurement = form.measure(pair, &|_| tick(0.0))?;
        let statistics = permuted::of_form(&form, self.labellings(pair), tick)?;
        let (kernel, pair) = (form.kernel, pair.clone());
        let part = Part {
            scaler: Arc::default(),
            spec: kernel.spec().unwrap_or_else(|| "custom".into()),
            measurement,
            p_value: statistics.p_value(),
            summands: Vec::new(),
            is_injective: None,
            witness: Arc::new(move || {
                KernelForm::new(&kernel, &pair, 0)?.witness(&pair, &|_| Ok(()))
            }),
        };
        Ok((part, statistics))
    }

    fn test_sum(
        &self,
        sum: BoundSum,
        space: &dyn Space,
        pair: &Pair<T>,
        tick: Tick,
    ) -> Result<(Part<T>, Statistics)> {
        let (measurement, summands) = sum.measure(&|_| tick(0.0))?;
        let statistics = sum.statistics(self.labellings(pair), tick)?;
        let pair = pair.clone();
        let part = Part {
            scaler: Arc::default(),
            spec: sum.spec().unwrap_or_else(|| "custom".into()),
            measurement,
            p_value: statistics.p_value(),
            summands,
            is_injective: Some(space.is_injective(pair.features())),
            witness: Arc::new(move || sum.witness(&pair, &|_| Ok(()))),
        };
        Ok((part, statistics))
    }

    /// Tests spaces that can share the nodes of the last.
    fn test_spaces(
        &self,
        spaces: &[&Arc<dyn Space>],
        pair: &Pair<T>,
        tick: Tick,
    ) -> Result<Vec<(Part<T>, Statistics)>> {
        let plain: Vec<&dyn Space> = spaces.iter().map(|space| &***space).collect();
        let measurements = self.settings.measure(&plain, pair, &|_| tick(0.0))?;
        let statistics = self.permute_spaces(&plain, pair, tick)?;
        let part = |((&space, measurement), statistics): ((&&Arc<dyn Space>, _), Statistics)| {
            let (space, pair, settings) = (space.clone(), pair.clone(), self.settings.clone());
            let part = Part {
                scaler: Arc::default(),
                spec: space.as_builtin().map_or_else(|| "custom".into(), AnySpace::to_string),
                measurement,
                p_value: statistics.p_value(),
                summands: Vec::new(),
                is_injective: Some(space.is_injective(pair.features())),
                witness: Arc::new(move || settings.witness(&*space, &pair, &|_| Ok(()))),
            };
            (part, statistics)
        };
        Ok(spaces.iter().zip(measurements).zip(statistics).map(part).collect())
    }

    fn permute_spaces(
        &self,
        spaces: &[&dyn Space],
        pair: &Pair<T>,
        tick: Tick,
    ) -> Result<Vec<Statistics>> {
        let labellings = self.labellings(pair);
        if self.permutations == 0 {
            return Ok(spaces.iter().map(|_| Statistics::new(vec![0.0], 0.0)).collect());
        }
        let exact = || -> Result<Vec<_>> {
            let form = |&space| ClosedForm::new(space, pair, labellings.count);
            spaces.iter().map(|space| permuted::of_form(&form(space)?, labellings, tick)).collect()
        };
        // These nodes are never refined: that would look at the labels and spoil the p-value.
        let request = pair
            .request(self.settings.seed)?
            .with_error_estimate(false)
            .with_grid_limit(GRID_LIMIT);
        match (self.settings.algorithm, Discretisation::new(spaces[spaces.len() - 1], &request)) {
            (Algorithm::ClosedForm, _) => exact(),
            (Algorithm::Auto, Err(refusal)) if refusal.kind() == ErrorKind::Limit => exact(),
            (_, nodes) => {
                let exponents: Vec<_> = spaces.iter().map(|space| space.exponent()).collect();
                permuted::on_nodes(&nodes?, &exponents, pair.points()?, labellings, tick)
            }
        }
    }

    fn warnings(&self, parts: &[Part<T>]) -> Vec<Warning> {
        let (alpha, count) = (self.alpha, self.permutations);
        let too_few = (1.0 / (count + 1) as f64 > alpha).then(|| {
            let least = (1.0 / alpha).ceil() - 1.0;
            format!("{count} permutations can never reject at level {alpha}; use at least {least}")
        });
        let blind = parts
            .iter()
            .all(|part| part.is_injective == Some(false) && part.spec != "custom")
            .then(|| {
                "no space in this test is injective, so some differences cannot be seen; add rbf"
                    .into()
            });
        let messages = too_few.into_iter().chain(blind);
        messages.map(|message| Warning::new(WarningKind::LowPower, message)).collect()
    }
}
