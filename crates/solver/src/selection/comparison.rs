//! Several kernels, spaces and methods on the same folds, as `rkbs compare` prints them.

use rkbs_kernel::diagnostic::Spelling;
use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{ErrorKind, Result, Setting, Warning, WarningKind, ensure, error};
use serde::Serialize;

use super::metrics::Metric;
use super::reports::CandidateReport;
use super::scores::Scores;
use super::search::Search;
use super::tuned::Searched;
use crate::{Basis, BasisSpec, Class, Examples, Method, Plan, Scaling};

const MOST_ENTRIES: usize = 200;
const KERNELS: [&str; 6] =
    ["linear", "poly:degree=3,coef0=1", "rbf", "laplacian", "matern", "sinc"];

/// One method with one kernel or space, and how it did at its best.
#[derive(Serialize)]
pub struct Contender {
    /// The method.
    pub method: Method,
    /// The kernel or space, as it was given.
    #[serde(flatten)]
    pub basis: BasisSpec,
    scale: Option<Scaling>,
    #[serde(flatten)]
    report: CandidateReport,
    /// The outcome of each fold, or why no candidate has one.
    #[serde(skip)]
    pub scores: Result<Scores>,
}

impl Contender {
    /// Runs the search. Its failure is part of the result, unless it was cancelled.
    pub fn run<L: Class>(search: &Search<L>, rows: &Examples<L>, words: Spelling) -> Result<Self> {
        let found = match search.run(rows, false) {
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            found => found,
        };
        Ok(Self {
            method: search.plan.method,
            basis: (&search.plan.basis).into(),
            scale: found.as_ref().map_or(search.plan.scaling, |found| found.plan.scaling),
            report: CandidateReport::new(found.as_ref().map(Searched::best), words),
            scores: found.map(|found| found.best().scores().clone()),
        })
    }
}

/// What a comparison found.
#[derive(Serialize)]
pub struct Comparison {
    /// What was measured.
    pub metric: Metric,
    /// The number of folds.
    pub folds: usize,
    /// In the order of the plans.
    pub results: Vec<Contender>,
}

impl Comparison {
    /// Every method with every kernel, and with every space that it can learn in. The other
    /// settings are `shared`. Where no method or no basis is given, the usual ones are taken.
    pub fn plans<L: Class>(
        shared: &Plan<L>,
        methods: &[Method],
        mut bases: Vec<Basis>,
    ) -> Result<Vec<Plan<L>>> {
        let (is_usual, is_bare) = (bases.is_empty(), bases.is_empty() && methods.is_empty());
        if is_usual {
            let kernels = KERNELS.map(|spec| spec.parse::<AnyKernel>().map(Basis::from));
            bases =
                kernels.into_iter().chain([Ok(AnySpace::table().into())]).collect::<Result<_>>()?;
        }
        let methods = if methods.is_empty() { &[shared.method] } else { methods };
        ensure!(
            methods.iter().all(|method| method.target_kind() == methods[0].target_kind()),
            Parameter,
            (
                Setting::Method,
                " names both a classifier and a regression or one-class, whose scores cannot be compared"
            )
        );
        let plan = |method, basis: &Basis| Plan { method, basis: basis.clone(), ..shared.clone() };
        let mut plans = Vec::new();
        for basis in &bases {
            let is_signed = is_usual && !basis.is_space() && !basis.properties().is_non_negative;
            let all = methods.iter().map(|&method| plan(method, basis));
            let mut suited = Vec::from_iter(all.filter(Plan::is_possible));
            suited.retain(|plan| !is_signed || plan.method != Method::ParzenDensity);
            // Among several methods, a setting need not apply to all.
            let must_apply = if suited.is_empty() { !is_usual } else { methods.len() == 1 };
            if must_apply {
                plan(methods[0], basis).check()?;
            }
            plans.extend(suited);
        }
        let rules = [Method::Parzen, Method::ParzenDensity]
            .into_iter()
            .filter(|_| is_bare && !shared.method.is_regression());
        plans.extend(rules.map(|method| plan(method, &AnyKernel::default().into())));
        let count = plans.len();
        ensure!(
            count <= MOST_ENTRIES,
            Limit,
            "{count} entries are past the limit of {MOST_ENTRIES}"
        );
        Ok(plans)
    }

    /// It fails only if every one of the results did, with the error of the first.
    pub fn new(results: Vec<Contender>) -> Result<Self> {
        let sound = results.iter().find(|result| result.scores.is_ok()).or(results.first());
        let scores = sound.ok_or_else(|| error!(Parameter, "there is no plan"))?.scores.clone()?;
        Ok(Self { metric: scores.metric(), folds: scores.folds().len(), results })
    }

    /// Each failure and doubt once, with the results that it concerns.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut doubts: Vec<(Warning, Vec<String>)> = Vec::new();
        for Contender { method, basis, scores, .. } in &self.results {
            let own = match scores {
                Ok(scores) => scores.warnings().to_vec(),
                Err(error) => {
                    vec![error.clone().causing(WarningKind::Candidates, "the fit failed")]
                }
            };
            for warning in own {
                let name = format!("{method} with {basis}");
                match doubts.iter_mut().find(|doubt| doubt.0 == warning) {
                    Some(doubt) => doubt.1.push(name),
                    None => doubts.push((warning, vec![name])),
                }
            }
        }
        let told = |(warning, names): (Warning, Vec<String>)| match names.len() {
            count if count == self.results.len() => warning,
            _ => warning.context(names.join(", ")),
        };
        doubts.into_iter().map(told).collect()
    }
}
