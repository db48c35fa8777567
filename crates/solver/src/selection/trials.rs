//! Fitting and scoring plans on every fold, under one budget and one observer.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rkbs_kernel::{ErrorKind, Input, Result, ensure};

use super::judge::Judge;
use super::metrics::{Evidence, Threshold};
use super::path::{Trial, try_path};
use super::scores::{FoldScore, Scores};
use super::validate::Validation;
use crate::control::Control;
use crate::folds::Folds;
use crate::smo::cache_share;
use crate::training::run_jobs;
use crate::{Class, Examples, Observer, Plan, Progress, Warning};

/// The most fits of one search.
const MOST_FITS: usize = 1_000_000;

/// Stands between the fits and the user's observer, who hears of whole fits.
pub(super) struct Tracker {
    user: Control,
    total: AtomicUsize,
    done: AtomicUsize,
    is_stopped: AtomicBool,
}

impl Tracker {
    pub fn new(user: &Control, total: usize) -> Arc<Self> {
        let (done, is_stopped) = Default::default();
        Arc::new(Self { user: user.clone(), total: total.into(), done, is_stopped })
    }

    pub fn control(self: &Arc<Self>) -> Control {
        Control { threads: 0, observer: Some(self.clone()) }
    }

    /// The plan of one of the fits.
    pub fn watching<L: Class, T: Input>(self: &Arc<Self>, plan: &Plan<L, T>) -> Plan<L, T> {
        Plan { threads: 0, observer: Some(self.clone()), ..plan.clone() }
    }

    pub fn expect(&self, more_fits: usize) {
        self.total.fetch_add(more_fits, Relaxed);
    }

    pub fn advance(self: &Arc<Self>, fits: usize) -> Result<()> {
        self.done.fetch_add(fits, Relaxed);
        self.control().report(0, 0, None)
    }
}

impl Observer for Tracker {
    fn observe(&self, progress: Progress) -> ControlFlow<()> {
        if self
            .user
            .report(self.done.load(Relaxed), self.total.load(Relaxed), progress.gap)
            .is_err()
        {
            self.is_stopped.store(true, Relaxed);
        }
        match self.is_stopped.load(Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}

/// Examples, with their folds and their judge.
pub(super) struct Trials<'a, L, T> {
    pub examples: &'a Examples<L, T>,
    pub folds: Folds,
    judge: Judge<L>,
    warnings: Vec<Warning>,
}

type Outcome = (Result<FoldScore>, Vec<Warning>);

impl<'a, L: Class, T: Input> Trials<'a, L, T> {
    pub fn new(
        plan: &Plan<L, T>,
        examples: &'a Examples<L, T>,
        validation: &Validation,
    ) -> Result<Self> {
        validation.metric_for(plan)?;
        let (folds, warnings) = validation.split(examples, &plan.ties)?;
        let metric = validation.metric_in(std::slice::from_ref(plan), examples, &folds)?;
        let positive = plan.positive_class(examples)?.filter(|_| !validation.seeks_last);
        let mut judge = Judge::new(metric, &examples.targets, &[])?.seeking(positive.as_ref());
        judge.loss = plan.given_loss();
        Ok(Self { examples, folds, judge, warnings })
    }

    /// The number of fits that this many candidates take.
    pub fn fits(&self, candidates: usize) -> Result<usize> {
        let (folds, fits) = (self.folds.count(), candidates.saturating_mul(self.folds.count()));
        ensure!(
            fits <= MOST_FITS,
            Limit,
            "{candidates} candidates on {folds} folds are past the limit of {MOST_FITS} fits"
        );
        Ok(fits)
    }

    pub fn needs_probabilities(&self) -> bool {
        self.judge.metric.evidence() == Evidence::Probabilities
    }

    /// The threshold of a plan, if it changes what the metric sees.
    pub fn threshold(&self, plan: &Plan<L, T>) -> Option<Threshold> {
        plan.threshold.filter(|_| self.judge.metric.evidence() == Evidence::Labels)
    }

    /// Scores the candidates on the `paths`, each of which lists some that may share their work.
    pub fn run(
        &self,
        candidates: &[Plan<L, T>],
        paths: &[Vec<usize>],
        tracker: &Arc<Tracker>,
    ) -> Result<Vec<Scores>> {
        let x = &self.examples.x;
        let budget = candidates[0].options().cache_bytes();
        let (control, folds) = (tracker.control(), self.folds.count());
        let cache = cache_share(candidates[0].cache_need(x), budget, paths.len() * folds);
        // A running job also holds its fold as given, as scaled and as packed.
        let copies = x.points().map_or(0, |points| 24 * points.non_zeros());
        let ready = |&candidate: &usize| Plan {
            cache_mb: Some(cache as f64 / 1e6),
            probability: self.needs_probabilities(),
            threshold: self.threshold(&candidates[candidate]),
            ..tracker.watching(&candidates[candidate])
        };
        let sizes = vec![1; paths.len() * folds];
        let jobs = run_jobs(&sizes, cache + copies, budget, &control, |job, _, _| {
            let path = Vec::from_iter(paths[job / folds].iter().map(ready));
            let outcomes = self.run_path(&path, job % folds);
            let outcomes = outcomes.inspect_err(|_| tracker.is_stopped.store(true, Relaxed))?;
            tracker.advance(path.len()).map(|()| outcomes)
        })?;
        let blank = Scores::new(self.judge.metric, self.warnings.clone());
        let mut scores = vec![blank; candidates.len()];
        for (job, outcomes) in jobs.into_iter().enumerate() {
            for (&candidate, (fold, warnings)) in paths[job / folds].iter().zip(outcomes) {
                scores[candidate].push(fold, warnings);
            }
        }
        Ok(scores)
    }

    /// A failed fit is an outcome. Only cancellation, or a fold that cannot be scored, is an error.
    fn run_path(&self, path: &[Plan<L, T>], number: usize) -> Result<Vec<Outcome>> {
        let rows = self.folds.held_out(number);
        let Examples { x: held_out, weights, .. } = self.examples.gather(rows);
        let place = format!("fold {}", number + 1);
        let has_weight = weights.iter().any(|&weight| weight > 0.0);
        ensure!(
            has_weight,
            Data,
            "{place} holds out only rows of weight zero",
            hint = "use fewer folds"
        );
        let judge = |trial: Result<Trial>| match trial {
            Err(error) if error.kind() == ErrorKind::Cancelled => Err(error),
            Err(error) => Ok((Err(error), Vec::new())),
            Ok(Trial { answers, report, support_vectors, seconds }) => {
                let score = self.judge.score(&answers, rows, &weights);
                let score = FoldScore {
                    score: score.map_err(|error| error.context(&place))?,
                    status: report.status(),
                    objective: report.objective(),
                    iterations: report.iterations(),
                    support_vectors,
                    fit_seconds: seconds[0],
                    predict_seconds: seconds[1],
                };
                Ok((Ok(score), report.warnings().to_vec()))
            }
        };
        let training = self.folds.training(number);
        let ties = path[0].ties.gather(&training);
        let path = &Vec::from_iter(path.iter().map(|it| Plan { ties: ties.clone(), ..it.clone() }));
        let training = self.examples.gather(&training);
        let trials = try_path(path, &training, &held_out, &self.judge)
            .unwrap_or_else(|error| path.iter().map(|_| Err(error.clone())).collect());
        trials.into_iter().map(judge).collect()
    }
}
