//! Fitting and scoring estimators on every fold, under one budget and one observer.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use rkbs_kernel::{Batch, ErrorKind, Input, Result, ensure};

use super::judge::{Answers, Judged, Scorer};
use super::{Estimator, Evidence, FoldScore, Folds, Metric, Scores};
use crate::control::Control;
use crate::smo::cache_share;
use crate::training::run_jobs;
use crate::{Observer, Progress, Report, Warning};

/// The most fits of one search.
const MOST_FITS: usize = 1_000_000;

/// Rows with their targets and weights.
pub(crate) struct Rows<T, Y> {
    pub x: Batch<T>,
    pub y: Vec<Y>,
    pub weights: Vec<f64>,
}

impl<T: Input, Y: Clone> Rows<T, Y> {
    fn gather(&self, rows: &[usize]) -> Self {
        Self {
            x: self.x.gather(rows.iter().copied()),
            y: rows.iter().map(|&row| self.y[row].clone()).collect(),
            weights: rows.iter().map(|&row| self.weights[row]).collect(),
        }
    }
}

/// What an estimator needs to know of one fold.
pub(super) struct Fold<T, Y> {
    pub training: Rows<T, Y>,
    pub held_out: Batch<T>,
    pub metric: Metric,
}

/// One fit on one fold, not yet scored.
pub(super) struct Trial<Y> {
    pub answers: Answers<Y>,
    pub report: Report,
    pub support_vectors: Option<usize>,
    /// To fit and to predict.
    pub seconds: [f64; 2],
}

impl<Y> Trial<Y> {
    /// Fits and predicts just as a user would.
    pub fn of<E: Estimator<Target = Y>>(estimator: &E, fold: &Fold<E::Input, Y>) -> Result<Self> {
        let start = Instant::now();
        let model = estimator.fit_rows(&fold.training)?;
        Self::of_model(&model, fold, start.elapsed().as_secs_f64())
    }

    /// Predicts with a model whose fit took so many seconds.
    pub fn of_model<T>(
        model: &impl Judged<T, Y>,
        fold: &Fold<T, Y>,
        fit_seconds: f64,
    ) -> Result<Self> {
        let start = Instant::now();
        let answers = model.answers(&fold.held_out, fold.metric)?;
        let seconds = [fit_seconds, start.elapsed().as_secs_f64()];
        let (report, support_vectors) = model.record();
        Ok(Self { answers, report: report.clone(), support_vectors, seconds })
    }
}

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

/// Checked data, with its folds and its metric.
pub(super) struct Trials<T, Y> {
    pub rows: Rows<T, Y>,
    pub folds: Folds,
    pub metric: Metric,
    pub scorer: Scorer<Y>,
    pub warning: Option<Warning>,
}

type Outcome = (Result<FoldScore>, Vec<Warning>);

impl<T: Input, Y: Clone + Send + Sync> Trials<T, Y> {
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
        self.metric.evidence() == Evidence::Probabilities
    }

    /// Scores the candidates on the `paths`, each of which lists some that may share their work.
    pub fn run<E: Estimator<Input = T, Target = Y>>(
        &self,
        candidates: &[E],
        paths: &[Vec<usize>],
        tracker: &Arc<Tracker>,
    ) -> Result<Vec<Scores>> {
        let budget = candidates[0].options().cache_bytes();
        let needs = candidates[0].cache_need(&self.rows.x);
        let cache = cache_share(needs, budget, paths.len() * self.folds.count());
        // A running job also holds its fold as given, as scaled and as packed.
        let copies = self.rows.x.points().map_or(0, |points| 24 * points.non_zeros());
        let (control, folds) = (tracker.control(), self.folds.count());
        let ready = |&candidate: &usize| {
            let mut estimator = candidates[candidate].clone();
            let options = estimator.options_mut();
            (options.control, options.cache_mb) = (control.clone(), cache as f64 / 1e6);
            options.probability = self.needs_probabilities();
            estimator
        };
        let sizes = vec![1; paths.len() * folds];
        let jobs = run_jobs(&sizes, cache + copies, budget, &control, |job, _, _| {
            let path: Vec<E> = paths[job / folds].iter().map(ready).collect();
            let outcomes = self.run_path(&path, job % folds);
            let outcomes = outcomes.inspect_err(|_| tracker.is_stopped.store(true, Relaxed))?;
            tracker.advance(path.len()).map(|()| outcomes)
        })?;
        let blank = Scores::new(self.metric, Vec::from_iter(self.warning.clone()));
        let mut scores = vec![blank; candidates.len()];
        for (job, outcomes) in jobs.into_iter().enumerate() {
            for (&candidate, (fold, warnings)) in paths[job / folds].iter().zip(outcomes) {
                scores[candidate].push(fold, warnings);
            }
        }
        Ok(scores)
    }

    /// A failed fit is an outcome. Only cancellation, or a fold that cannot be scored, is an error.
    fn run_path<E: Estimator<Input = T, Target = Y>>(
        &self,
        path: &[E],
        number: usize,
    ) -> Result<Vec<Outcome>> {
        let training = self.rows.gather(&self.folds.training(number));
        let Rows { x: held_out, y: truth, weights } = self.rows.gather(self.folds.held_out(number));
        let place = format!("fold {}", number + 1);
        let has_weight = weights.iter().any(|&weight| weight > 0.0);
        ensure!(has_weight, Data, "{place} holds out only rows of weight zero; use fewer folds");
        let fold = Fold { training, held_out, metric: self.metric };
        let judge = |trial: Result<Trial<Y>>| match trial {
            Err(error) if error.kind() == ErrorKind::Cancelled => Err(error),
            Err(error) => Ok((Err(error), Vec::new())),
            Ok(Trial { answers, report, support_vectors, seconds }) => {
                let score = (self.scorer)(&answers, &truth, &weights);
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
        let trials = match path {
            [only] => vec![Trial::of(only, &fold)],
            _ => E::try_path(path, &fold)
                .unwrap_or_else(|error| path.iter().map(|_| Err(error.clone())).collect()),
        };
        trials.into_iter().map(judge).collect()
    }
}
