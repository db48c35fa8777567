//! How well scores put the rows of a class above the others.

use rkbs_kernel::{Result, ensure};

use super::weighing::{mean, scoring_weights};

/// The chance that a row of a class scores above a row outside it, with ties counting half.
///
/// `classes` and `scores` are those of a [`Classifier`](crate::Classifier): with two classes one
/// score per row, high for the last class; with more, one per class for each row in turn. The
/// result is then the mean over the classes that `truth` holds, each against the rest.
pub fn auc<L: PartialEq>(truth: &[L], classes: &[L], scores: &[f64]) -> Result<f64> {
    Ok(mean(Ranking::of_classes(truth, classes, scores, None)?.iter().map(Ranking::auc)))
}

/// The mean, over the rows of a class, of the precision among all rows that score as high. Scores and
/// classes are as for [`auc`].
pub fn average_precision<L: PartialEq>(truth: &[L], classes: &[L], scores: &[f64]) -> Result<f64> {
    let rankings = Ranking::of_classes(truth, classes, scores, None)?;
    Ok(mean(rankings.iter().map(Ranking::average_precision)))
}

/// One class against the rest, as a threshold falls through the scores.
pub struct Ranking {
    /// The position of the class.
    pub class: usize,
    /// From no rows to all, with a step for each distinct score.
    pub(super) steps: Vec<Above>,
}

/// The weight of the rows above a threshold.
#[derive(Clone, Copy, Default)]
pub(super) struct Above {
    pub members: f64,
    pub others: f64,
    /// The least of their scores.
    pub lowest: f64,
}

impl Above {
    pub fn rows(&self) -> f64 {
        self.members + self.others
    }

    pub fn precision(&self) -> f64 {
        self.members / self.rows()
    }
}

impl Ranking {
    /// Like [`of_classes`](Self::of_classes), but of two classes it ranks the `positive` one.
    pub fn seeking<L: PartialEq>(
        positive: Option<&L>,
        truth: &[L],
        classes: &[L],
        scores: &[f64],
        weights: Option<&[f64]>,
    ) -> Result<Vec<Self>> {
        let [first, last] = classes else {
            return Self::of_classes(truth, classes, scores, weights);
        };
        if positive != Some(first) {
            return Self::of_classes(truth, classes, scores, weights);
        }
        let (truth, scores) = (Vec::from_iter(truth), Vec::from_iter(scores.iter().map(|it| -it)));
        let rankings = Self::of_classes(&truth, &[last, first], &scores, weights)?;
        Ok(rankings.into_iter().map(|ranking| Self { class: 0, ..ranking }).collect())
    }

    /// One for each scored class that has rows both in it and outside it.
    pub fn of_classes<L: PartialEq>(
        truth: &[L],
        classes: &[L],
        scores: &[f64],
        weights: Option<&[f64]>,
    ) -> Result<Vec<Self>> {
        ensure!(classes.len() >= 2, Data, "a ranking needs at least two classes");
        let scored = usize::from(classes.len() == 2)..classes.len();
        let (given, needed) = (scores.len(), truth.len() * scored.len());
        ensure!(given == needed, Data, "there are {given} scores where {needed} are needed");
        ensure!(!scores.iter().any(|score| score.is_nan()), Data, "a score is NaN");
        let weights = scoring_weights(truth.len(), truth.len(), weights)?;
        let ranking = |class: usize| {
            let scores = scores.iter().skip(class - scored.start).step_by(scored.len());
            let rows = scores.zip(truth).zip(&weights).filter(|row| *row.1 > 0.0);
            let rows =
                rows.map(|((&score, label), &weight)| (score, *label == classes[class], weight));
            Self::new(class, rows.collect())
        };
        let rankings = Vec::from_iter(scored.clone().filter_map(ranking));
        ensure!(!rankings.is_empty(), Data, "a ranking needs rows of at least two classes");
        Ok(rankings)
    }

    /// From each row's score, membership and weight.
    pub(super) fn new(class: usize, mut rows: Vec<(f64, bool, f64)>) -> Option<Self> {
        rows.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut above = Above::default();
        let mut steps = vec![above];
        for tied in rows.chunk_by(|a, b| a.0 == b.0) {
            for &(_, is_member, weight) in tied {
                *(if is_member { &mut above.members } else { &mut above.others }) += weight;
            }
            steps.push(Above { lowest: tied[0].0, ..above });
        }
        (above.members > 0.0 && above.others > 0.0).then_some(Self { class, steps })
    }

    pub(super) fn all(&self) -> Above {
        self.steps[self.steps.len() - 1]
    }

    /// The false and the true positive rate at each threshold.
    pub fn roc_curve(&self) -> impl Iterator<Item = (f64, f64)> {
        let all = self.all();
        self.steps.iter().map(move |above| (above.others / all.others, above.members / all.members))
    }

    /// The class's share of the rows.
    pub fn share(&self) -> f64 {
        self.all().precision()
    }

    /// The recall and the precision at each threshold.
    pub fn precision_curve(&self) -> impl Iterator<Item = (f64, f64)> {
        let all = self.all();
        self.steps[1..].iter().map(move |above| (above.members / all.members, above.precision()))
    }

    /// The share of rows above each threshold, and how many times as common the class is among them.
    pub fn lift_curve(&self) -> impl Iterator<Item = (f64, f64)> {
        let all = self.all();
        self.steps[1..]
            .iter()
            .map(move |it| (it.rows() / all.rows(), it.precision() / all.precision()))
    }

    /// The area under the [`roc_curve`](Self::roc_curve).
    pub fn auc(&self) -> f64 {
        let strips = self.roc_curve().zip(self.roc_curve().skip(1));
        strips.map(|(left, right)| (right.0 - left.0) * left.1.midpoint(right.1)).sum()
    }

    /// The precision at each threshold, weighted by the recall that is gained there.
    pub fn average_precision(&self) -> f64 {
        let gain =
            |[before, above]: &[Above; 2]| (above.members - before.members) * above.precision();
        self.steps.array_windows().map(gain).sum::<f64>() / self.all().members
    }
}
