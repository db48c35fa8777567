//! How often each class was taken for each other.

use std::collections::BTreeMap;

use rkbs_kernel::Result;

use super::Metric;
use super::weighing::{mean, scoring_weights};

/// A confusion matrix, to which predictions can be added in any number of chunks.
///
/// Counts are sums of row weights. Every ratio is NaN while there are no rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Confusion<L> {
    classes: BTreeMap<L, Tally<L>>,
}

#[derive(Clone, Debug, PartialEq)]
struct Tally<L> {
    actual: f64,
    predicted: f64,
    taken_for: BTreeMap<L, f64>,
}

impl<L> Default for Confusion<L> {
    fn default() -> Self {
        Self { classes: BTreeMap::new() }
    }
}

impl<L: Ord + Clone> Confusion<L> {
    /// The matrix of these true and predicted labels. [`Default`] gives an empty one.
    pub fn new(truth: &[L], predicted: &[L]) -> Result<Self> {
        let mut confusion = Self::default();
        confusion.add(truth, predicted)?;
        Ok(confusion)
    }

    /// Counts more rows.
    pub fn add(&mut self, truth: &[L], predicted: &[L]) -> Result<()> {
        self.add_weighted(truth, predicted, &vec![1.0; truth.len()])
    }

    /// Counts more rows, each as often as its weight says.
    pub fn add_weighted(&mut self, truth: &[L], predicted: &[L], weights: &[f64]) -> Result<()> {
        let weights = scoring_weights(truth.len(), predicted.len(), Some(weights))?;
        let rows = truth.iter().zip(predicted).zip(weights);
        for ((truth, predicted), weight) in rows.filter(|row| row.1 > 0.0) {
            self.class_mut(predicted).predicted += weight;
            let class = self.class_mut(truth);
            class.actual += weight;
            *class.taken_for.entry(predicted.clone()).or_default() += weight;
        }
        Ok(())
    }

    fn class_mut(&mut self, class: &L) -> &mut Tally<L> {
        let empty = || Tally { actual: 0.0, predicted: 0.0, taken_for: BTreeMap::new() };
        self.classes.entry(class.clone()).or_insert_with(empty)
    }

    /// Every label that was true or predicted, sorted.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = &L> + Clone {
        self.classes.keys()
    }

    /// The rows of class `truth` that were given the label `predicted`.
    pub fn count(&self, truth: &L, predicted: &L) -> f64 {
        let count = self.classes.get(truth).and_then(|class| class.taken_for.get(predicted));
        count.copied().unwrap_or(0.0)
    }

    /// The rows that truly belong to a class.
    pub fn support(&self, class: &L) -> f64 {
        self.classes.get(class).map_or(0.0, |class| class.actual)
    }

    /// All rows.
    pub fn total(&self) -> f64 {
        self.classes.values().fold(0.0, |sum, class| sum + class.actual)
    }

    /// The rows that were given their true label.
    pub fn correct(&self) -> f64 {
        self.classes().fold(0.0, |sum, class| sum + self.count(class, class))
    }

    /// The share of rows that were given their true label.
    pub fn accuracy(&self) -> f64 {
        self.correct() / self.total()
    }

    /// The share of the rows given this label that were right, if any were given it.
    pub fn precision(&self, class: &L) -> Option<f64> {
        let predicted = self.classes.get(class)?.predicted;
        (predicted > 0.0).then(|| self.count(class, class) / predicted)
    }

    /// The share of this class's rows that were found, if it has any.
    pub fn recall(&self, class: &L) -> Option<f64> {
        let actual = self.support(class);
        (actual > 0.0).then(|| self.count(class, class) / actual)
    }

    /// The harmonic mean of a class's precision and recall, or 0 if none of its rows was found.
    pub fn f1(&self, class: &L) -> f64 {
        let rows = self.classes.get(class).map(|class| class.actual + class.predicted);
        rows.map_or(0.0, |rows| 2.0 * self.count(class, class) / rows)
    }

    /// The mean [`f1`](Self::f1) of all [`classes`](Self::classes).
    pub fn macro_f1(&self) -> f64 {
        mean(self.classes().map(|class| self.f1(class)))
    }

    /// The mean recall of the classes that have rows.
    pub fn balanced_accuracy(&self) -> f64 {
        mean(self.classes().filter_map(|class| self.recall(class)))
    }

    /// Matthews' correlation between true and predicted labels, from −1 to 1. It is 0 if all rows
    /// have one label, or were given one.
    pub fn mcc(&self) -> f64 {
        let total = self.total();
        // The chance that two labels which are drawn independently agree.
        let chance = |product: fn(&Tally<L>) -> [f64; 2]| -> f64 {
            self.classes.values().map(product).map(|[a, b]| (a / total) * (b / total)).sum()
        };
        let variances = (1.0 - chance(|class| [class.actual; 2]))
            * (1.0 - chance(|class| [class.predicted; 2]));
        let covariance = self.accuracy() - chance(|class| [class.actual, class.predicted]);
        if variances < f64::EPSILON * 16.0 { 0.0 } else { covariance / variances.sqrt() }
    }

    /// A metric of labels, or NaN for any other. F1 is that of the positive class, if there is one.
    pub fn score(&self, metric: Metric, positive: Option<&L>) -> f64 {
        match metric {
            Metric::BalancedAccuracy => self.balanced_accuracy(),
            Metric::F1 => positive.map_or_else(|| self.macro_f1(), |class| self.f1(class)),
            Metric::Mcc => self.mcc(),
            Metric::Accuracy => self.accuracy(),
            _ => f64::NAN,
        }
    }
}
