//! The permutation test.

use std::sync::Arc;

use rkbs_kernel::space::{
    AnySpace, Discretisation, Exponent, Feature, IntoSpace, NodeSpace, SharedSpace, Space,
};
use rkbs_kernel::{
    Batch, Domain, ErrorKind, Input, Kernel, Point, Result, Samples, Setting, SharedKernel, Width,
    ensure,
};

use super::closed_form::ClosedForm;
use super::distance::Computation;
use super::form::Tick;
use super::mmd::KernelForm;
use super::pair::Pair;
use super::ranks::{self, Statistics};
use super::relabel::Labellings;
use super::sum::{BoundSum, table_needs_labels};
use super::{Algorithm, Measurement, Part, Summand, TwoSampleResult, columns, permuted};
use crate::control::Control;
use crate::training::uneven_spread_warning;
use crate::{Basis, BasisSpec, Observer, Scaler, Scaling, Warning, WarningKind};

const MAX_PERMUTATIONS: usize = 1_000_000;
const MAX_PARTS: usize = 256;
/// Past this a grid costs more than its accuracy is worth, since any nodes give a valid test.
const GRID_LIMIT: usize = 2048;
/// In the default test, the columns get half as much of the level as the spaces together.
const WEIGHT_OF_COLUMNS: f64 = 0.5;
/// The default test tries the rbf space at these multiples of the median distance, and these q.
const DEFAULT_WIDTHS: [f64; 5] = [0.125, 0.25, 0.5, 1.0, 2.0];
const DEFAULT_EXPONENTS: [f64; 3] = [2.0, 4.0, 16.0];

/// What one kernel or space sees, with its scale filled in.
struct Finding(BasisSpec, Measurement, Vec<Summand>, Statistics);

/// A permutation test of whether two samples come from one distribution.
///
/// Given several kernels or spaces, it calibrates the smallest of their p-values on the same
/// permutations. A built-in one whose sigma or width is left open gets the median distance between
/// rows. Beyond the data, memory does not grow with the square of the rows.
#[derive(Clone)]
pub struct TwoSampleTest<T: Input = Point> {
    bases: Vec<Basis<T>>,
    permutations: usize,
    alpha: f64,
    scaling: Option<Scaling>,
    settings: Computation,
    control: Control,
}

impl TwoSampleTest {
    /// The test on the distance in one space.
    pub fn new(space: impl IntoSpace) -> Self {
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
    pub fn space(mut self, space: impl IntoSpace) -> Self {
        self.bases.push(Basis::Space(space.into()));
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
        Self { bases: Vec::new(), permutations: 999, alpha: 0.05, scaling, settings, control }
    }

    /// The test on the MMD of one positive definite kernel, for inputs of any type.
    pub fn with_kernel(kernel: impl Kernel<T>) -> Self {
        Self::empty().kernel(kernel)
    }

    /// Adds a positive definite kernel to those tried.
    pub fn kernel(mut self, kernel: impl Kernel<T>) -> Self {
        self.bases.push(Basis::Kernel(SharedKernel::new(kernel)));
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

    /// Sets who hears of progress, in permutations, and may cancel.
    pub fn observer(mut self, observer: impl Observer) -> Self {
        self.control.observer = Some(Arc::new(observer));
        self
    }

    /// Runs the test.
    pub fn run(
        &self,
        a: &(impl Samples<T> + ?Sized),
        b: &(impl Samples<T> + ?Sized),
    ) -> Result<TwoSampleResult<T>> {
        let (alpha, count, parts) = (self.alpha, self.permutations, self.bases.len());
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
        let has_space = parts == 0 || self.bases.iter().any(Basis::is_space);
        ensure!(
            has_space || self.settings.tolerance.is_none(),
            Parameter,
            (Setting::Tolerance, " is for spaces, since a kernel's distance is exact")
        );
        self.test(&Pair::raw(a, b)?)
    }

    fn test(&self, raw: &Pair<T>) -> Result<TwoSampleResult<T>> {
        let scaling = self.scaling.unwrap_or_else(|| self.default_scaling(raw));
        let (pair, scaler) = raw.scaled(scaling)?;
        let (parts, statistics) = self.test_parts(&pair, &scaler)?;
        let pooled = (self.permutations > 0 && raw.points().is_ok()).then(|| raw.pooled());
        let tick = || self.control.report(self.permutations, self.permutations, None);
        let test = |pooled| columns::test(pooled, self.labellings(raw), &tick);
        let by_column = pooled.as_ref().and_then(Batch::points).map(test).transpose()?;

        let mut overall =
            ranks::combined(&Vec::from_iter(statistics.iter().map(|part| (part, 1.0))));
        if let Some(columns) = by_column.as_ref().filter(|_| self.bases.is_empty()) {
            overall = ranks::combined(&[(&overall, 1.0), (&columns.strongest, WEIGHT_OF_COLUMNS)]);
        }
        let mut warnings = self.warnings(&parts);
        let unscaled = pair.points().ok().filter(|_| scaling == Scaling::None);
        warnings.extend(unscaled.into_iter().flatten().find_map(uneven_spread_warning));
        let best = ranks::most_significant(&statistics);
        Ok(TwoSampleResult {
            rows: raw.sizes(),
            features: raw.features(),
            basis: parts[best].basis.clone(),
            distance: parts[best].measurement.distance(),
            error: parts[best].measurement.error(),
            permutations: self.permutations,
            p_value: overall.p_value(),
            alpha: self.alpha,
            reject: overall.p_value() <= self.alpha,
            parts,
            columns: by_column.map(|columns| columns.tests).unwrap_or_default(),
            most_significant: best,
            warnings,
        })
    }

    fn default_scaling(&self, pair: &Pair<T>) -> Scaling {
        let Ok([a, b]) = pair.points() else { return Scaling::None };
        let width = self.bases.iter().map(Basis::width).max().unwrap_or(Width::Open);
        let domains = self.bases.iter().map(|basis| basis.properties().domain);
        let domain = domains.max().unwrap_or(Domain::Any);
        Scaling::by_default(width, domain, if a.is_table() { a } else { b }, false)
    }

    /// The kernels and spaces to try, with the scales of spaces filled in.
    fn resolved(&self, pair: &Pair<T>) -> Result<Vec<Basis<T>>> {
        let mut bases = self.bases.clone();
        if bases.is_empty() {
            let median = pair.median_distance(self.settings.seed)?;
            for width in DEFAULT_WIDTHS {
                for q in DEFAULT_EXPONENTS {
                    let space = AnySpace::rbf(Exponent::from_q(q)?).with_scale(width * median)?;
                    bases.push(Basis::Space(space.into()));
                }
            }
        }
        bases.iter().map(|basis| self.settings.resolve(basis, pair)).collect()
    }

    fn labellings(&self, pair: &Pair<T>) -> Labellings {
        Labellings { sizes: pair.sizes(), count: self.permutations + 1, seed: self.settings.seed }
    }

    fn test_parts(
        &self,
        pair: &Pair<T>,
        scaler: &Arc<Scaler>,
    ) -> Result<(Vec<Part<T>>, Vec<Statistics>)> {
        let (bases, count) = (self.resolved(pair)?, self.permutations);
        let (groups, mut found) = (groups(&bases), Vec::new());
        for (done, group) in groups.iter().enumerate() {
            let tick = |share: f64| {
                let share = (done as f64 + share) / groups.len() as f64;
                self.control.report((share * count as f64) as usize, count, None)
            };
            let members = Vec::from_iter(group.iter().map(|&at| &bases[at]));
            found.extend(group.iter().copied().zip(self.test_group(&members, pair, &tick)?));
        }
        found.sort_by_key(|finding| finding.0);
        let part = |(at, Finding(spec, measurement, summands, statistics)): (usize, Finding)| {
            let (basis, pair, settings) = (bases[at].clone(), pair.clone(), self.settings.clone());
            let part = Part {
                basis: spec,
                measurement,
                p_value: statistics.p_value(),
                injective: match &basis {
                    Basis::Space(space) => Some(space.is_injective(pair.features())),
                    Basis::Kernel(_) => None,
                },
                summands,
                scaler: scaler.clone(),
                witness: Arc::new(move || settings.witness(&basis, &pair, &|_| Ok(()))),
            };
            (part, statistics)
        };
        Ok(found.into_iter().map(part).unzip())
    }

    /// Tests one kernel, one sum, or spaces that can share the nodes of the last.
    fn test_group(&self, group: &[&Basis<T>], pair: &Pair<T>, tick: Tick) -> Result<Vec<Finding>> {
        let (labellings, seed, idle) = (self.labellings(pair), self.settings.seed, |_| tick(0.0));
        match group[0] {
            Basis::Kernel(kernel) => {
                let form = KernelForm::new(kernel, pair, seed)?;
                let measurement = form.measure(pair, &idle)?;
                let statistics = permuted::of_form(&form, labellings, tick)?;
                let spec = BasisSpec::from(&Basis::Kernel(form.kernel));
                return Ok(vec![Finding(spec, measurement, Vec::new(), statistics)]);
            }
            Basis::Space(SharedSpace::Sum(sum)) => {
                let sum = BoundSum::new(sum, pair, seed)?;
                let (measurement, summands) = sum.measure(&idle)?;
                let statistics = sum.statistics(labellings, tick)?;
                let spec = BasisSpec::Space(sum.spec().unwrap_or_else(|| "custom".into()));
                return Ok(vec![Finding(spec, measurement, summands, statistics)]);
            }
            Basis::Space(SharedSpace::Table(_)) => return Err(table_needs_labels()),
            Basis::Space(SharedSpace::Nodes(_)) => {}
        }
        let spaces = Vec::from_iter(group.iter().copied().filter_map(space_of));
        let measured = group.iter().copied().zip(self.settings.measure(&spaces, pair, &idle)?);
        let finding = |((basis, measurement), statistics)| {
            Finding(BasisSpec::from(basis), measurement, Vec::new(), statistics)
        };
        Ok(measured.zip(self.permute_spaces(&spaces, pair, tick)?).map(finding).collect())
    }

    fn permute_spaces(
        &self,
        spaces: &[&NodeSpace],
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
        match (self.settings.algorithm, Discretisation::new(&**spaces[spaces.len() - 1], &request))
        {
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
        let warning = |message: &str| Warning::new(WarningKind::LowPower, message);
        let too_few = (1.0 / (count + 1) as f64 > alpha).then(|| {
            warning(&format!("{count} permutations can never reject at level {alpha}"))
                .hint(format!("use at least {}", (1.0 / alpha).ceil() - 1.0))
        });
        let is_blind = |part: &Part<T>| part.injective == Some(false) && part.spec() != "custom";
        let blind = parts.iter().all(is_blind).then(|| {
            warning("no space in this test is injective, so some differences cannot be seen")
                .hint("add rbf")
        });
        too_few.into_iter().chain(blind).collect()
    }
}

fn space_of<T: Input>(basis: &Basis<T>) -> Option<&NodeSpace> {
    if let Basis::Space(SharedSpace::Nodes(space)) = basis { Some(space) } else { None }
}

/// Groups the Fourier spaces that differ in the exponent alone, by rising q, because their
/// embeddings are the same. Any other space or kernel stands alone.
fn groups<T: Input>(bases: &[Basis<T>]) -> Vec<Vec<usize>> {
    let key = |at: usize| {
        let space = space_of(&bases[at])?.named()?;
        let is_fourier = space.feature() == Feature::FOURIER;
        space.with_parameter("q", 2.0).ok().filter(|_| is_fourier)
    };
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for at in 0..bases.len() {
        match groups.iter_mut().find(|group| key(at).is_some() && key(group[0]) == key(at)) {
            Some(group) => group.push(at),
            None => groups.push(vec![at]),
        }
    }
    let q = |at: &usize| space_of(&bases[*at]).map_or(2.0, |space| space.exponent().q());
    groups.iter_mut().for_each(|group| group.sort_by(|a, b| q(a).total_cmp(&q(b))));
    groups
}
