//! Cross-validated scores for each pair of classes, and the sigmoids fitted to them.

use std::sync::Mutex;

use rkbs_kernel::{Result, Setting};

use super::tasks::{Task, Tasks};
use crate::probability::{Calibration, Scored};
use crate::smo::Watch;
use crate::training::{Options, run_jobs};
use crate::{Warning, WarningKind};

pub(crate) const FOLDS: usize = 5;

/// A task cut in two: rows to learn from, and rows to score.
pub(crate) struct Split {
    pub learn: Task,
    pub held: Task,
}

impl Split {
    /// Holds out the rows whose number in `folds` is `fold`.
    pub fn new(task: &Task, folds: &[u32], fold: usize) -> Self {
        let is_held = |row: u32| folds[row as usize] as usize == fold;
        Self { learn: task.filter(|row| !is_held(row)), held: task.filter(is_held) }
    }
}

type Score<'a> = dyn Fn(&Split, usize, Watch<'_>) -> Result<Vec<f64>> + Sync + 'a;

/// Learns from a fold's rows within a budget of bytes, and gives the values at those held out.
pub(crate) struct FoldScorer<'a> {
    /// The most bytes that it can use.
    pub needs: usize,
    pub score: Box<Score<'a>>,
}

impl<'a> FoldScorer<'a> {
    pub fn new(
        needs: usize,
        score: impl Fn(&Split, usize, Watch<'_>) -> Result<Vec<f64>> + Sync + 'a,
    ) -> Self {
        Self { needs, score: Box::new(score) }
    }
}

/// The training rows of a classifier, as its calibration needs them.
pub(crate) struct Calibrator<'a> {
    /// One task for each pair of classes.
    pub pairs: &'a Tasks,
    /// The fold of each row.
    pub folds: &'a [u32],
    /// Without the class weights, which are costs and say nothing of how common a class is.
    pub row_weights: &'a [f64],
    pub options: &'a Options,
}

impl Calibrator<'_> {
    /// Fits one sigmoid per pair. The scorer always gets both classes to learn from.
    pub fn run(
        &self,
        FoldScorer { needs, score }: &FoldScorer,
    ) -> Result<(Vec<Calibration>, Option<Warning>)> {
        let Self { pairs, folds, options, .. } = self;
        let sizes = pairs.sizes();
        // The fold that ends last fits the sigmoid, so only the pairs under way hold scores.
        let pending = Vec::from_iter(sizes.iter().map(|_| Mutex::new(Vec::new())));
        let jobs: Vec<usize> = sizes.iter().flat_map(|&size| [size; FOLDS]).collect();
        let job = |index: usize, bytes, watch: Watch<'_>| {
            let mut fold = Split::new(&pairs.task(index / FOLDS), folds, index % FOLDS);
            // A class of one row cannot be held out, so that row is scored by a fit that saw it.
            let lacks_class = !fold.learn.has_both_classes();
            if lacks_class {
                fold.learn = pairs.task(index / FOLDS);
            }
            let scores = match fold.held.rows.is_empty() {
                true => Vec::new(),
                false => score(&fold, bytes, watch)?,
            };
            let scored = self.scored(&fold.held, scores);
            let mut done = pending[index / FOLDS].lock().unwrap_or_else(|lock| lock.into_inner());
            done.push((index, scored));
            let complete = (done.len() == FOLDS).then(|| std::mem::take(&mut *done));
            drop(done);
            let fitted = complete.map(|mut parts| {
                parts.sort_by_key(|part| part.0);
                Calibration::fit(&parts.into_iter().flat_map(|part| part.1).collect::<Vec<_>>())
            });
            Ok((fitted, lacks_class))
        };
        let results = run_jobs(&jobs, *needs, options.cache_bytes(), &options.control, job)?;
        let calibrations: Vec<Calibration> = results.iter().filter_map(|result| result.0).collect();
        let scarce = results.iter().position(|result| result.1).map(|index| index / FOLDS);
        let flat = calibrations.iter().position(|calibration| calibration.a == 0.0);
        Ok((calibrations, self.warning(scarce, flat)))
    }

    fn scored(&self, held: &Task, scores: Vec<f64>) -> Vec<Scored> {
        let rows = held.rows.iter().zip(&held.targets).zip(scores);
        rows.map(|((&row, &target), score)| Scored {
            score,
            is_later: target > 0.0,
            weight: self.row_weights[row as usize],
        })
        .collect()
    }

    fn warning(&self, scarce: Option<usize>, flat: Option<usize>) -> Option<Warning> {
        let name = self.pairs.name(scarce.or(flat)?)?;
        let warning = |message| Warning::new(WarningKind::Probabilities, message);
        let warning = match scarce {
            Some(_) => warning(format!(
                "one of the {name} has a single row or group, too few to cross-validate, so their \
                 probabilities are guesses"
            )),
            None => warning(format!(
                "scores do not tell the {name} apart on held-out rows, so their probabilities \
                 only reflect the class sizes"
            ))
            .hint("tune the kernel")
            .hint(("tune ", Setting::C))
            .hint(("tune ", Setting::Nu)),
        };
        Some(warning.hint("add rows"))
    }
}
