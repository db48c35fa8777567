//! A fitted classifier.

use rkbs_kernel::{Batch, Input, Point, Result, Samples, ensure};
use serde::{Deserialize, Serialize};

use super::core::model_methods;
use super::{Core, Decision, TargetKind, votes};
use crate::class::MAX_CLASSES;
use crate::probability::{couple, softmax};
use crate::selection::Cut;
use crate::{Calibration, Class, Method};

/// A fitted classifier of inputs `T` into labels `L`.
///
/// Each pair of classes votes. A tie goes to the class whose pairs' values add up highest, and
/// then to the first, so the label always has the highest [score](Self::scores). Only a model that
/// Python saved with scikit-learn's rule gives every tie to the first class.
#[derive(Clone, Debug)]
pub struct Classifier<L, T: Input = Point> {
    pub(crate) core: Core<T>,
    pub(crate) classes: Vec<L>,
    pub(crate) calibrations: Option<Vec<Calibration>>,
    pub(crate) conventions: Conventions,
    pub(crate) decision: Option<Decision>,
}

/// What a classifier from Python must keep, to give the same answers wherever it is opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Conventions {
    /// Tied votes go to the first class, as in scikit-learn.
    pub plain_votes: bool,
    /// The labels are text, even those that spell numbers.
    pub text_labels: bool,
}

impl Conventions {
    pub(super) fn are_native(&self) -> bool {
        *self == Self::default()
    }
}

impl<L: Class, T: Input> Classifier<L, T> {
    pub(crate) fn new(core: Core<T>, classes: Vec<L>) -> Self {
        Self {
            core,
            classes,
            calibrations: None,
            conventions: Conventions::default(),
            decision: None,
        }
    }

    model_methods!(core in Self { core, .. });

    /// The labels, sorted. Scores follow this order.
    pub fn classes(&self) -> &[L] {
        &self.classes
    }

    /// Of two classes, the one that is looked for: that which the fit named, or else the rarer. A
    /// model that does not tell has the last.
    pub fn positive(&self) -> Option<&L> {
        self.positive_index().map(|at| &self.classes[at])
    }

    pub(crate) fn positive_index(&self) -> Option<usize> {
        (self.classes.len() == 2).then(|| self.decision.map_or(1, |decision| decision.positive))
    }

    /// The threshold that its labels follow, if the fit chose one.
    pub fn threshold(&self) -> Option<Cut> {
        self.decision?.threshold
    }

    /// Of two classes, the probability of the later at this score.
    pub(crate) fn probability_at(&self, score: f64) -> Option<f64> {
        if let Some([sigmoid]) = self.calibrations() {
            return Some(sigmoid.probability(score));
        }
        let (favour, mut chances) =
            (self.core.functions.table().map_or(0.0, |it| it.favour()), [0.0; 2]);
        softmax(&[score - favour], &mut chances);
        self.has_probabilities().then_some(chances[1])
    }

    /// The label of each input.
    pub fn predict(&self, x: &(impl Samples<T> + ?Sized)) -> Result<Vec<L>> {
        Ok(self.predict_indices(x)?.into_iter().map(|at| self.classes[at].clone()).collect())
    }

    /// The position of each input's label in [`classes`](Self::classes).
    pub fn predict_indices(&self, x: &(impl Samples<T> + ?Sized)) -> Result<Vec<usize>> {
        let rule = if self.conventions.plain_votes { votes::count } else { votes::scores };
        self.winners(x.batch(), rule)
    }

    /// Like [`predict_indices`](Self::predict_indices), but tied votes go to the first class, as
    /// in scikit-learn and LIBSVM.
    pub fn most_voted(&self, x: &(impl Samples<T> + ?Sized)) -> Result<Vec<usize>> {
        self.winners(x.batch(), votes::count)
    }

    /// The classes that score highest by a rule that only differs from others in breaking ties.
    ///
    /// It screens in `f32`, and redoes in `f64` the inputs that rounding leaves in doubt.
    fn winners(&self, x: Batch<T>, rule: fn(&[f64], &mut [f64])) -> Result<Vec<usize>> {
        if let Some(cut) = self.threshold() {
            return Ok(self
                .core
                .values(x)?
                .into_iter()
                .map(|it| usize::from(it > cut.score))
                .collect());
        }
        let (x, classes) = (self.core.prepare(x)?, self.classes.len());
        let mut winners = self.core.functions.screen(&x, classes);
        let doubtful: Vec<usize> = (0..x.len()).filter(|&row| winners[row].is_none()).collect();
        let rest = if doubtful.len() < x.len() { x.gather(doubtful.iter().copied()) } else { x };
        let exact = self.core.functions.map_rows(&rest, 1, &|values, winner| {
            let mut scores = vec![0.0; classes];
            rule(values, &mut scores);
            winner[0] = votes::best(&scores) as f64;
        })?;
        doubtful
            .into_iter()
            .zip(exact)
            .for_each(|(row, class)| winners[row] = Some(class as usize));
        Ok(winners.into_iter().flatten().collect())
    }

    /// With two classes, one value per input, positive for the last label. With more, one value per
    /// class for each input in turn: its votes, plus a tie-breaker below 1/3 in size. The table model
    /// gives the logarithm of its probability times its class weight, and a class against the rest its value.
    pub fn scores(&self, x: &(impl Samples<T> + ?Sized)) -> Result<Vec<f64>> {
        if let Some(weights) = self.core.functions.weights().filter(|it| it.by_class) {
            let copy = |values: &[f64], out: &mut [f64]| out.copy_from_slice(values);
            return weights.expansion.map_rows(
                &self.core.prepare(x.batch())?,
                self.classes.len(),
                &copy,
            );
        }
        match (self.classes.len(), self.core.functions.table()) {
            (2, _) => self.pair_scores(x),
            (_, Some(table)) => table.class_scores(&self.core.prepare(x.batch())?),
            (classes, None) => self.core.map_rows(x.batch(), classes, &votes::scores),
        }
    }

    /// For each input in turn, the value of each pair of classes (0, 1), (0, 2), …, (1, 2), …,
    /// positive for the later class.
    pub fn pair_scores(&self, x: &(impl Samples<T> + ?Sized)) -> Result<Vec<f64>> {
        self.core.values(x.batch())
    }

    /// Whether the model has [`probabilities`](Self::probabilities).
    pub fn has_probabilities(&self) -> bool {
        let functions = &self.core.functions;
        self.calibrations().is_some()
            || functions.densities().is_some()
            || (functions.table().is_some() && self.core.method != Method::Parzen)
    }

    /// The sigmoid of each pair of classes, in the order of [`pair_scores`](Self::pair_scores).
    pub fn calibrations(&self) -> Option<&[Calibration]> {
        self.calibrations.as_deref()
    }

    /// For each input in turn, the probability of each class. They sum to one.
    ///
    /// The most probable class need not be the one that [`predict`](Self::predict) gives, which also
    /// weighs what an error costs.
    pub fn probabilities(&self, x: &(impl Samples<T> + ?Sized)) -> Result<Vec<f64>> {
        self.coupled(x.batch(), 1e-10)
    }

    /// The labels of [`predict`](Self::predict), and the [`probabilities`](Self::probabilities).
    pub fn predict_with_probabilities(
        &self,
        x: &(impl Samples<T> + ?Sized),
    ) -> Result<(Vec<L>, Vec<f64>)> {
        let (indices, probabilities) = self.indices_with_probabilities(x.batch())?;
        Ok((indices.into_iter().map(|at| self.classes[at].clone()).collect(), probabilities))
    }

    /// The same, with each label as its position.
    #[doc(hidden)]
    pub fn indices_with_probabilities(&self, x: Batch<T>) -> Result<(Vec<usize>, Vec<f64>)> {
        match self.core.functions.table().filter(|_| self.has_probabilities()) {
            Some(table) => {
                table.classify(&self.core.prepare(x)?, self.threshold().map_or(0.0, |it| it.score))
            }
            None => Ok((self.predict_indices(&x)?, self.probabilities(&x)?)),
        }
    }

    /// The probabilities, with the pairs of classes coupled only to this tolerance.
    #[doc(hidden)]
    pub fn coupled(&self, x: Batch<T>, tolerance: f64) -> Result<Vec<f64>> {
        if let Some(densities) = self.core.functions.densities() {
            return densities.probabilities(&self.core.prepare(x)?);
        }
        if let Some(table) = self.core.functions.table().filter(|_| self.has_probabilities()) {
            return Ok(table.classify(&self.core.prepare(x)?, 0.0)?.1);
        }
        let calibrations = self.calibrations().ok_or_else(super::no_probabilities)?;
        self.core.map_rows(x, self.classes.len(), &|values, out| {
            let pairs = calibrations.iter().zip(values);
            couple(pairs.map(|(sigmoid, &value)| sigmoid.probability(value)), tolerance, out);
        })
    }

    pub(crate) fn validate(&mut self) -> Result<()> {
        let classes = self.classes().len();
        ensure!(
            (2..=MAX_CLASSES).contains(&classes),
            Model,
            "a classifier cannot have {classes} classes"
        );
        // Labels that are equal but spelled apart, such as True and TRUE, may be two classes in a file.
        let spelled = self.classes().iter().map(|label| (label, format!("{label:?}")));
        let distinct = std::collections::BTreeSet::from_iter(spelled);
        ensure!(distinct.len() == classes, Model, "two classes have the same label");
        let weights =
            self.core.settings.as_ref().map_or(0, |settings| settings.class_weights.len());
        ensure!(
            weights == 0 || weights == classes,
            Model,
            "there are {weights} class weights for {classes} classes"
        );
        let suits = |decision: &Decision| classes == 2 && decision.positive < classes;
        ensure!(self.decision.iter().all(suits), Model, "its positive class is not one of two");
        let pairs = classes * (classes - 1) / 2;
        let sigmoids = self.calibrations().map_or(pairs, <[_]>::len);
        ensure!(
            sigmoids == pairs,
            Model,
            "there are {sigmoids} calibrations for {pairs} pairs of classes"
        );
        self.core.validate(TargetKind::Classes, pairs)
    }
}
