//! A model's answers for one chunk of rows, as the command line orders and spells them.

use std::io::{self, Write};

use rkbs::data::Label;
use rkbs::{Classifier, Method, Model, Points, Result};
use rkbs_kernel::text::printable;
use rkbs_kernel::{ensure, error};

use super::{has_probabilities, sorted};

/// What follows the label on each line.
#[derive(Clone, Copy, PartialEq)]
pub enum Extra {
    Nothing,
    Scores,
    Probabilities,
}

/// Asks a model about one chunk after another.
pub(super) struct Oracle<'a> {
    model: &'a Model<Label>,
    extra: Extra,
    /// The labels that answers count in. A detector's are −1 and 1, and a regressor has none.
    pub classes: Vec<Label>,
    spellings: Vec<String>,
    /// Where each of the model's own classes lies among `classes`.
    places: Vec<usize>,
}

/// Each row's class, unless the model is a regressor, and then its numbers.
pub(super) struct Answers {
    pub classes: Vec<usize>,
    pub numbers: Vec<f64>,
}

impl<'a> Oracle<'a> {
    pub fn new(model: &'a Model<Label>, extra: Extra) -> Result<Self> {
        let method = model.method();
        let own = match model {
            Model::Classifier(classifier) => classifier.classes().to_vec(),
            Model::Detector(_) => vec!["-1".into(), "1".into()],
            _ => Vec::new(),
        };
        ensure!(
            extra == Extra::Nothing || !own.is_empty(),
            Parameter,
            "{} does not apply to a model of method {method}, which predicts a number",
            if extra == Extra::Scores { "--scores" } else { "--probability" }
        );
        ensure!(
            extra != Extra::Probabilities || has_probabilities(model),
            Parameter,
            "the model has no probabilities; train it with {}",
            if method == Method::Parzen { "--method parzen-density" } else { "--probability" }
        );
        let classes = sorted(&own);
        let places = own.iter().filter_map(|label| classes.iter().position(|c| c == label));
        let spellings = classes.iter().map(|label| printable(label.as_str()).into()).collect();
        Ok(Self { model, extra, places: places.collect(), spellings, classes })
    }

    pub fn answer(&self, x: &Points) -> Result<Answers> {
        match self.model {
            Model::Classifier(classifier) => self.classify(classifier, x),
            Model::Regressor(regressor) => {
                Ok(Answers { classes: Vec::new(), numbers: regressor.predict(x)? })
            }
            Model::Detector(detector) => {
                let Answers { classes, numbers: scores } = by_sign(detector.scores(x)?);
                let numbers = match self.extra {
                    Extra::Nothing => Vec::new(),
                    Extra::Scores => scores,
                    Extra::Probabilities => {
                        detector.probabilities(x)?.into_iter().flat_map(|p| [1.0 - p, p]).collect()
                    }
                };
                Ok(Answers { classes, numbers })
            }
            other => Err(error!(Model, "cannot predict with method {}", other.method())),
        }
    }

    fn classify(&self, classifier: &Classifier<Label>, x: &Points) -> Result<Answers> {
        let in_place = |class: usize| self.places[class];
        match self.extra {
            Extra::Nothing => {
                let classes = classifier.predict_indices(x)?.into_iter().map(in_place).collect();
                Ok(Answers { classes, numbers: Vec::new() })
            }
            Extra::Scores if self.places.len() == 2 => {
                let Answers { classes, numbers } = by_sign(classifier.scores(x)?);
                let sign = if self.places[1] == 1 { 1.0 } else { -1.0 };
                Ok(Answers {
                    classes: classes.into_iter().map(in_place).collect(),
                    numbers: numbers.into_iter().map(|score| sign * score).collect(),
                })
            }
            Extra::Scores => Ok(self.by_highest(classifier.scores(x)?)),
            Extra::Probabilities => Ok(self.by_highest(classifier.probabilities(x)?)),
        }
    }

    /// Takes one number per class for each row, in the model's own order.
    fn by_highest(&self, mut numbers: Vec<f64>) -> Answers {
        let mut own = vec![0.0; self.places.len()];
        let reorder = |row: &mut [f64]| {
            own.copy_from_slice(row);
            self.places.iter().zip(&own).for_each(|(&place, &number)| row[place] = number);
            self.places[(0..own.len()).fold(0, |a, b| if own[b] > own[a] { b } else { a })]
        };
        let classes = numbers.chunks_exact_mut(self.places.len()).map(reorder).collect();
        Answers { classes, numbers }
    }

    /// One line per row. Every number reads back exactly.
    pub fn write(&self, answers: &Answers, out: &mut dyn Write) -> io::Result<()> {
        let Answers { classes, numbers } = answers;
        if classes.is_empty() {
            return numbers.iter().try_for_each(|value| writeln!(out, "{value:?}"));
        }
        let width = numbers.len() / classes.len();
        for (row, &class) in classes.iter().enumerate() {
            out.write_all(self.spellings[class].as_bytes())?;
            numbers[row * width..][..width].iter().try_for_each(|n| write!(out, " {n:?}"))?;
            out.write_all(b"\n")?;
        }
        Ok(())
    }
}

fn by_sign(scores: Vec<f64>) -> Answers {
    let classes = scores.iter().map(|&score| usize::from(score > 0.0)).collect();
    Answers { classes, numbers: scores }
}
