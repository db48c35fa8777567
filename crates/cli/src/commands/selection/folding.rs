//! Cross-validating whichever estimator the options describe.

use clap::Args;
use rkbs::data::Label;
use rkbs::selection::{Candidate, CrossValidation, Estimator, GridSearch, Metric, Scores, Tuned};
use rkbs::{Method, Model, Observer, Point, Result, Scaling};
use rkbs_kernel::{ensure, error};

use crate::options::{Basis, TrainOptions, TrainingSet};

/// How to split the rows, and what to measure.
#[derive(Args, Clone)]
#[command(next_help_heading = "Cross-validation")]
pub struct FoldOptions {
    /// The number of folds, which are stratified by class and shuffled by --seed
    #[arg(long, value_name = "N", default_value_t = 5)]
    folds: usize,
    /// accuracy, balanced-accuracy, f1 or auc; for regression mse or r2 [default: accuracy or mse]
    #[arg(long)]
    metric: Option<Metric>,
}

pub fn is_regression(method: Method) -> bool {
    matches!(method, Method::Svr | Method::NuSvr)
}

impl FoldOptions {
    /// Refuses what cannot be cross-validated, before any data is read, and settles the metric.
    pub fn check(&self, method: Method) -> Result<Metric> {
        ensure!(self.folds >= 2, Parameter, "--folds must be at least 2, but is {}", self.folds);
        ensure!(
            method != Method::OneClass,
            Parameter,
            "one-class learns without labels, so there is nothing to cross-validate it against"
        );
        let default = if is_regression(method) { Metric::Mse } else { Metric::Accuracy };
        let metric = self.metric.unwrap_or(default);
        let kind = if metric.is_for_regression() { "svr and nu-svr" } else { "classifiers" };
        let fits = metric.is_for_regression() == is_regression(method);
        ensure!(fits, Parameter, "--metric {metric} is for {kind}, not for --method {method}");
        Ok(metric)
    }
}

/// What a search found, whatever its estimator.
pub struct Searched {
    pub grid: Vec<(String, Vec<f64>)>,
    pub candidates: Vec<Candidate>,
    pub best: usize,
    pub model: Option<Model<Label>>,
}

/// One method on one kernel or space, with the data to try it on.
pub struct Folding<'a> {
    pub options: TrainOptions,
    basis: &'a Basis,
    set: &'a TrainingSet,
    folds: &'a FoldOptions,
}

/// Calls `self.$job(estimator, labels, arguments)` with the estimator that the options describe.
macro_rules! dispatch {
    ($self:ident.$job:ident($observer:ident $(, $argument:expr)*)) => {{
        macro_rules! run {
            ($make:ident($basis:ident), $labels:ident) => {{
                let estimator = $self.options.$make($basis).observer($observer);
                $self.$job(estimator, &$self.set.data.$labels()? $(, $argument)*)
            }};
        }
        match ($self.options.method, $self.basis) {
            (Method::Svc, Basis::Kernel(kernel)) => run!(svc(kernel), class_labels),
            (Method::NuSvc, Basis::Kernel(kernel)) => run!(nu_svc(kernel), class_labels),
            (Method::Svr, Basis::Kernel(kernel)) => run!(svr(kernel), targets),
            (Method::NuSvr, Basis::Kernel(kernel)) => run!(nu_svr(kernel), targets),
            (Method::Parzen, Basis::Kernel(kernel)) => run!(parzen(kernel), class_labels),
            (Method::ParzenDensity, Basis::Kernel(kernel)) => run!(parzen_density(kernel), class_labels),
            (Method::Svc, Basis::Space(space)) => run!(banach_svc(space), class_labels),
            (Method::Parzen, Basis::Space(space)) => run!(banach_parzen(space), class_labels),
            (method, basis) => Err(error!(Parameter, "{method} cannot learn with {basis}")),
        }
    }};
}

impl<'a> Folding<'a> {
    /// Scaling is standard unless the options say otherwise, or the features are kernel values.
    pub fn new(
        options: &TrainOptions,
        basis: &'a Basis,
        set: &'a TrainingSet,
        folds: &'a FoldOptions,
    ) -> Self {
        let is_precomputed = basis.to_string() == "precomputed";
        let default = if is_precomputed { Scaling::None } else { Scaling::Standard };
        let options = TrainOptions { scale: options.scale.or(Some(default)), ..options.clone() };
        Self { options, basis, set, folds }
    }

    pub fn validate(&self, observer: impl Observer) -> Result<Scores> {
        dispatch!(self.validate_with(observer))
    }

    /// Searches `grid`, or if that is empty the default one, less what the options fix.
    pub fn search(
        &self,
        grid: &[(String, Vec<f64>)],
        refit: bool,
        observer: impl Observer,
    ) -> Result<Searched> {
        dispatch!(self.search_with(observer, grid, refit))
    }

    fn validate_with<E>(&self, estimator: E, y: &[E::Target]) -> Result<Scores>
    where
        E: Estimator<Input = Point>,
    {
        let validation = CrossValidation::new(estimator).folds(self.folds.folds);
        let validation = validation.metric(self.folds.check(self.options.method)?);
        validation.seed(self.options.seed).run_weighted(&self.set.points, y, &self.set.weights)
    }

    fn search_with<E>(
        &self,
        estimator: E,
        y: &[E::Target],
        grid: &[(String, Vec<f64>)],
        refit: bool,
    ) -> Result<Searched>
    where
        E: Estimator<Input = Point, Model: Into<Model<Label>>>,
    {
        let search = GridSearch::new(estimator).folds(self.folds.folds).seed(self.options.seed);
        let search = search.metric(self.folds.check(self.options.method)?);
        let search = grid.iter().fold(search, |s, (name, values)| s.grid(name, values.clone()));
        let search = fixed_parameters(&self.options).fold(search, GridSearch::fix);
        let (x, weights) = (&self.set.points, &self.set.weights);
        if !refit {
            return Ok(Searched::of(&search.run_weighted(x, y, weights)?));
        }
        let tuned = search.fit_weighted(x, y, weights)?;
        let searched = Searched::of(&tuned);
        let model = tuned.into_model().into().with_schema(self.set.schema.clone())?;
        Ok(Searched { model: Some(model), ..searched })
    }
}

impl Searched {
    fn of<E: Estimator, M>(tuned: &Tuned<E, M>) -> Self {
        let (grid, candidates) = (tuned.grid().to_vec(), tuned.candidates().to_vec());
        Self { grid, candidates, best: tuned.best_index(), model: None }
    }
}

/// The names of the parameters that have an option of their own, and were given one.
pub fn fixed_parameters(options: &TrainOptions) -> impl Iterator<Item = &'static str> {
    let given = [
        ("C", options.c.is_some() || options.hard_margin),
        ("nu", options.nu.is_some()),
        ("epsilon", options.epsilon.is_some()),
    ];
    given.into_iter().filter_map(|(name, is_given)| is_given.then_some(name))
}
