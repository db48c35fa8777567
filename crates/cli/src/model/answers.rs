//! A model's answers for one chunk of rows, as the command line orders and spells them.

use rkbs::data::Label;
use rkbs::results::Predicted;
use rkbs::{Classifier, Method, Model, Points, Result};
use rkbs_kernel::{check, ensure, error};

/// What is asked of a model.
#[derive(Clone, Copy, Default)]
pub struct Question {
    /// Whether scores follow the label.
    pub scores: bool,
    /// Whether probabilities follow the label.
    pub probabilities: bool,
    /// Above which probability, or else score, a row gets the last label.
    pub threshold: Option<f64>,
    /// The level of a regression's intervals.
    pub interval: Option<f64>,
    /// How many reasons each row gets.
    pub reasons: Option<usize>,
    /// Whether to find the scores and any probabilities for the metrics, even if none are written.
    pub is_thorough: bool,
}

/// Asks a model about one chunk after another.
pub(super) struct Oracle<'a> {
    model: &'a Model<Label>,
    question: Question,
    /// The labels that answers count in. A detector's are −1 and 1, and a regressor has none.
    pub classes: Vec<Label>,
    /// Where each of the model's own classes lies among `classes`.
    places: Vec<usize>,
}

impl<'a> Oracle<'a> {
    pub fn new(model: &'a Model<Label>, question: Question) -> Result<Self> {
        let own = match model {
            Model::Classifier(classifier) => classifier.classes().to_vec(),
            Model::Detector(_) => vec!["-1".into(), "1".into()],
            _ => Vec::new(),
        };
        question.check(model, own.len())?;
        let mut classes = own.clone();
        Label::sort(&mut classes);
        let places = own.iter().filter_map(|label| classes.iter().position(|c| c == label));
        Ok(Self { model, question, places: places.collect(), classes })
    }

    pub fn answer(&self, x: &Points) -> Result<Predicted> {
        let mut answers = Predicted::default();
        match self.model {
            Model::Classifier(classifier) => answers = self.classify(classifier, x)?,
            Model::Regressor(regressor) => answers.values = regressor.predict(x)?,
            Model::Detector(detector) => {
                answers.scores = detector.scores(x)?;
                answers.classes = above(0.0, answers.scores.iter());
                if self.question.probabilities {
                    let inside = detector.probabilities(x)?.into_iter();
                    answers.probabilities = inside.flat_map(|p| [1.0 - p, p]).collect();
                }
            }
            other => return Err(error!(Model, "cannot predict with method {}", other.method())),
        }
        if let Some(threshold) = self.question.threshold {
            answers.classes = match self.question.probabilities {
                true => above(threshold, answers.probabilities.iter().skip(1).step_by(2)),
                false => above(threshold, answers.scores.iter()),
            };
        }
        Ok(answers)
    }

    /// Whether two classes lie the other way round in the model, so that its scores change sign.
    pub fn is_reversed(&self) -> bool {
        self.places == [1, 0]
    }

    fn classify(&self, classifier: &Classifier<Label>, x: &Points) -> Result<Predicted> {
        let asked = self.question;
        let mut answers = Predicted::default();
        if asked.scores || asked.is_thorough || (asked.threshold.is_some() && !asked.probabilities)
        {
            answers.scores = classifier.scores(x)?;
        }
        let own_classes;
        (own_classes, answers.probabilities) =
            match asked.probabilities || (asked.is_thorough && classifier.has_probabilities()) {
                true => classifier.indices_with_probabilities(x.clone().into())?,
                false => (classifier.predict_indices(x)?, Vec::new()),
            };
        answers.classes = own_classes.into_iter().map(|class| self.places[class]).collect();
        self.reorder(&mut answers.probabilities);
        match self.places[..] {
            [0, 1] => {}
            [1, 0] => answers.scores.iter_mut().for_each(|score| *score = -*score),
            _ => self.reorder(&mut answers.scores),
        }
        Ok(answers)
    }

    /// Takes one number per class for each row, in the model's own order.
    fn reorder(&self, numbers: &mut [f64]) {
        let mut own = vec![0.0; self.places.len()];
        for row in numbers.chunks_exact_mut(own.len()) {
            own.copy_from_slice(row);
            self.places.iter().zip(&own).for_each(|(&place, &number)| row[place] = number);
        }
    }
}

impl Question {
    /// Refuses what a model of this many classes cannot answer.
    fn check(&self, model: &Model<Label>, classes: usize) -> Result<()> {
        let method = model.method();
        let flags = [
            ("--scores", self.scores),
            ("--probability", self.probabilities),
            ("--threshold", self.threshold.is_some()),
        ];
        for (flag, is_given) in flags {
            ensure!(
                classes > 0 || !is_given,
                Parameter,
                "{flag} does not apply to a model of method {method}, which predicts a number"
            );
        }
        ensure!(
            !self.probabilities || model.has_probabilities(),
            Parameter,
            "the model has no probabilities",
            hint = format!(
                "train it with {}",
                if method == Method::Parzen { "--method parzen-density" } else { "--probability" }
            )
        );
        let Some(threshold) = self.threshold else { return Ok(()) };
        ensure!(
            classes == 2,
            Parameter,
            "--threshold parts two classes, but the model has {classes}"
        );
        ensure!(
            !self.probabilities || (0.0..=1.0).contains(&threshold),
            Parameter,
            "with --probability, --threshold must lie from 0 to 1, but is {threshold}"
        );
        check::finite("--threshold", threshold)
    }
}

fn above<'a>(threshold: f64, numbers: impl Iterator<Item = &'a f64>) -> Vec<usize> {
    numbers.map(|&number| usize::from(number > threshold)).collect()
}
