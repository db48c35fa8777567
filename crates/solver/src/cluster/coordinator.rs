//! The one machine that solves, and that keeps the support vectors.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rkbs_kernel::kernels::spread;
use rkbs_kernel::{Batch, Phrase, Points, Result, Setting, SharedKernel, ensure, error, gram};

use super::messages::{Member, Offer, Orders, Setup, Tally};
use super::pair::{Offered, PairFit};
use super::shard::shared_kernel;
use crate::class::pairs;
use crate::control::Control;
use crate::loss::Penalty;
use crate::model::{Core, Functions};
use crate::smo::cache_need;
use crate::svm::fit::{Bound, may_memorise, no_support_warning};
use crate::svm::formulation::Formulation;
use crate::training::{Classes, Options, Training, narrow_kernel_warning, run_jobs};
use crate::{
    Basis, Class, Classifier, Examples, Expansion, Function, Method, Model, Observer, Plan,
    Regressor, Report, Scaling, Targets,
};

/// A round takes about this share of the rows. More would make the solve, which no other machine
/// shares, a larger part of the work, and less would take more rounds.
const INTAKE: f64 = 1.0 / 24.0;

/// The most rows that a round takes for one pair of classes, beside the free ones.
const MOST_INTAKE: f64 = 32_768.0;

/// What one pass over all shards has found.
pub struct Census<L> {
    /// Evenly spaced rows, from which the kernel takes any parameter that is left to the data.
    pub sample: Points,
    /// Features × the variance of all values.
    pub spread: f64,
    /// The labels. A regression has none.
    pub labels: Vec<L>,
    /// For each label, or for a regression in all, the rows that have weight.
    pub counts: Vec<usize>,
    /// Likewise the sum of their weights.
    pub totals: Vec<f64>,
}

/// Leads one fit: it gives [`orders`](Self::orders) and [hears](Self::hear) the offers, in turn.
pub struct Coordinator<L> {
    setup: Setup,
    options: Options,
    estimator: Plan<L>,
    /// The sample, with what was noticed about it and the kernel.
    sample: Training<rkbs_kernel::Point>,
    /// With a row for each label of the census. A regression has none.
    classes: Option<Classes<L>>,
    rows: usize,
    pairs: Vec<PairFit>,
    /// Every row that has had a coefficient.
    points: BTreeMap<u64, Points>,
}

impl<L: Class> Coordinator<L> {
    /// Starts a fit whose rounds take at least `least_intake` rows.
    pub fn new(estimator: &Plan<L>, census: Census<L>, least_intake: usize) -> Result<Self> {
        let (kernel, penalty) = kernel_and_penalty(estimator)?;
        let options = estimator.options();
        // Stretched to the spread of all rows, the sample gives the very gamma that they would.
        let stretched = census.sample.times((census.spread / spread(&census.sample)).sqrt())?;
        let weights = vec![1.0; stretched.len()];
        let training = Training::new(Batch::from(stretched), weights, Scaling::None)?;
        let Bound { training: mut sample, kernel, .. } = Bound::new(&kernel, training)?;
        let kernel = kernel
            .built_in()
            .ok_or_else(|| error!(Parameter, "a custom kernel cannot be sent to other machines"))?;
        let mut setup = Setup { kernel, penalty, labels: Vec::new(), classes: 0 };
        let mut kept = None;
        let mut counts = census.counts.clone();
        if !penalty.loss.is_regression() {
            let by_class = estimator.by_class();
            let totals = &census.totals;
            let classes = Classes::new(totals.len(), &census.labels, Some(totals), &by_class)?;
            let factors = classes.weights.iter().zip(totals).map(|(new, old)| (new / old).max(0.0));
            setup.labels = classes.of_row.iter().copied().zip(factors).collect();
            setup.classes = classes.labels.len();
            let mut weights = classes.weights.iter();
            counts.retain(|_| weights.next().is_some_and(|&weight| weight > 0.0));
            sample.warnings.extend(classes.warnings.iter().cloned());
            kept = Some(classes);
        }
        let sizes: Vec<usize> = match penalty.loss.is_regression() {
            false => pairs(setup.classes).map(|(a, b)| counts[a] + counts[b]).collect(),
            true => counts.clone(),
        };
        let rows = counts.iter().sum();
        ensure!(rows > 0, Data, "all weights are zero");
        let least = least_intake as f64 / (sizes.len() as f64).sqrt();
        let pair = |&size: &usize| {
            let intake = (INTAKE * size as f64).min(MOST_INTAKE).max(least);
            PairFit::new(options.limits(size), intake / size as f64)
        };
        let pairs = sizes.iter().map(pair).collect();
        Ok(Self {
            setup,
            options,
            estimator: estimator.clone(),
            sample,
            classes: kept,
            rows,
            pairs,
            points: BTreeMap::new(),
        })
    }

    /// What the shards are made with.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The largest gap of any pair, as far as it is known.
    pub fn gap(&self) -> f64 {
        self.pairs.iter().map(|pair| pair.solve.gap).fold(0.0, f64::max)
    }

    /// What the shards are to do next, unless the fit is finished.
    pub fn orders(&self) -> Option<Orders> {
        let pending = self.pairs.iter().flat_map(|pair| pair.pending().keys().copied());
        let rows = Vec::from_iter(BTreeSet::from_iter(pending));
        let pairs = Vec::from_iter(self.pairs.iter().map(|pair| pair.order(&rows)));
        pairs.iter().any(Option::is_some).then(|| Orders {
            points: self.gather(&rows),
            rows,
            pairs,
        })
    }

    /// Takes the offers of all shards for the last orders, and solves for their rows.
    pub fn hear(&mut self, offers: &[Offer], observer: impl Observer) -> Result<()> {
        let control = Control { threads: 0, observer: Some(Arc::new(observer)) };
        let points = self.collect(offers.iter().flat_map(|offer| offer.points.rows()));
        let rows = Vec::from_iter(offers.iter().flat_map(|offer| offer.rows.iter().copied()));
        let gram = gram::bind(&shared_kernel(&self.setup), &Batch::from(points.clone()));
        let size = |index: usize| offers.iter().map(|offer| offer.pairs[index].0.len()).sum();
        let sizes = Vec::from_iter((0..self.pairs.len()).map(size));
        let needs = cache_need(&*gram, sizes.iter().copied().max().unwrap_or(0));
        let budget = self.options.cache_bytes();
        let heard = run_jobs(&sizes, needs, budget, &control, |index, bytes, watch| {
            let mut pair = self.pairs[index].clone();
            if !pair.is_finished {
                let (terms, tally) = pooled(offers, index);
                let offered = Offered { terms, tally, gram: &*gram, rows: &rows };
                pair.hear(&offered, bytes, watch)?;
            }
            Ok(pair)
        });
        self.pairs = heard.map_err(|error| self.estimator.pruned(error, &self.sample.inputs))?;
        for &row in self.pairs.iter().flat_map(|pair| pair.pending().keys()) {
            self.points.entry(row).or_insert_with(|| {
                points.gather(std::iter::once(rows.partition_point(|&other| other < row)))
            });
        }
        Ok(())
    }

    /// The model, once there are no more orders. It is reviewed, as on one machine, on some rows of
    /// every class, whose targets and weights are as [`Shard::new`](super::Shard::new) takes them.
    pub fn model(&self, probes: Points, targets: &[f64], weights: &[f64]) -> Result<Model<L>> {
        let examples =
            Examples::new(probes.into(), Targets::Values(targets.to_vec()), Some(weights))?;
        let core = self.core(&examples.x);
        let Some(all) = &self.classes else {
            let model = Regressor { core, noise_scale: None, intervals: None };
            return Ok(self.estimator.reviewed(model.into(), &examples, None));
        };
        let classify = |(&target, weight): (&f64, &f64)| {
            let (class, factor) = self.setup.labels[target as usize];
            (class, weight * factor)
        };
        let (of_row, weights) = targets.iter().zip(weights).map(classify).unzip();
        let (labels, factors) = (all.labels.clone(), all.factors.clone());
        let classes = Classes { labels, of_row, weights, factors, warnings: Vec::new(), ..*all };
        let model = Classifier::new(core, all.labels.clone());
        Ok(self.estimator.reviewed(model.into(), &examples, Some(&classes)))
    }

    fn core(&self, probes: &Batch) -> Core<rkbs_kernel::Point> {
        let support = self.pairs.iter().flat_map(|pair| pair.coefficients.keys().copied());
        let rows = Vec::from_iter(BTreeSet::from_iter(support));
        let function = |pair: &PairFit| {
            let place = |row: &u64| rows.partition_point(|other| other < row) as u32;
            Function {
                support: pair.coefficients.keys().map(place).collect(),
                coefficients: pair.coefficients.values().copied().collect(),
                offset: pair.offset,
            }
        };
        let expansion = Expansion::new(
            shared_kernel(&self.setup),
            &Batch::from(self.gather(&rows)),
            &Vec::from_iter(rows.iter().map(|&row| row as usize)),
            self.pairs.iter().map(function).collect(),
        );
        let solves = self.pairs.iter().map(|pair| pair.solve).collect();
        let mut warnings = self.sample.warnings.clone();
        if rows.is_empty() && self.estimator.method == Method::Svr {
            warnings.push(no_support_warning());
        }
        if may_memorise(rows.len(), self.rows) {
            let gram = gram::bind(&shared_kernel(&self.setup), probes);
            warnings.extend(narrow_kernel_warning(&*gram, probes.len()));
        }
        let report = Report::new(solves, warnings);
        let features = self.sample.inputs.features();
        let core = Core::plain(self.estimator.method, features, Functions::Expansion(expansion));
        let settings = Some(self.estimator.record(self.classes.as_ref()));
        Core { rows: self.rows, report, settings, ..core }
    }

    fn gather(&self, rows: &[u64]) -> Points {
        self.collect(rows.iter().map(|row| self.points[row].row(0)))
    }

    fn collect<'a>(&self, rows: impl Iterator<Item = rkbs_kernel::Row<'a>>) -> Points {
        let sample = self.sample.points();
        Points::collect(rows, sample.features(), sample.is_sparse())
    }
}

fn kernel_and_penalty<L: Class>(estimator: &Plan<L>) -> Result<(SharedKernel, Penalty)> {
    let refusal = |what: Phrase| error!(Parameter, ("a fit across machines cannot take ", what));
    let Basis::Kernel(kernel) = &estimator.basis else {
        return Err(refusal("a space".into()));
    };
    let lacks_epsilon = estimator.takes(Setting::Epsilon) && estimator.epsilon.is_none();
    let penalty = match estimator.formulation() {
        _ if estimator.basis.properties().is_precomputed() => {
            return Err(refusal("a precomputed kernel".into()));
        }
        _ if estimator.probability => return Err(refusal(Setting::Probability.into())),
        _ if estimator.options().scaling != Scaling::None => {
            return Err(refusal(Setting::Scaling.into()));
        }
        _ if estimator.hard_margin => return Err(refusal(Setting::HardMargin.into())),
        Some(Formulation::Penalised(Penalty { loss, .. })) if loss.is_smooth() => {
            return Err(refusal(Setting::Loss.to(estimator.loss.unwrap_or(loss))));
        }
        // Their defaults would need all the targets.
        _ if estimator.method == Method::Svr && (estimator.c.is_none() || lacks_epsilon) => {
            return Err(refusal((("no ", Setting::C), " or ", Setting::Epsilon).into()));
        }
        Some(Formulation::Penalised(penalty)) => penalty,
        _ => return Err(refusal(Setting::Method.to(estimator.method))),
    };
    estimator.validate()?;
    Ok((kernel.clone(), penalty))
}

/// One pair's terms of all offers, numbered as their points are when joined.
fn pooled(offers: &[Offer], pair: usize) -> (Vec<Member>, Tally) {
    let mut terms = Vec::new();
    let mut tally = Tally::EMPTY;
    let mut first = 0;
    for Offer { rows, pairs, .. } in offers {
        for mut term in pairs[pair].0.iter().copied() {
            term.dual.input += first;
            terms.push(term);
        }
        tally = tally.merge(pairs[pair].1);
        first += rows.len() as u32;
    }
    (terms, tally)
}
