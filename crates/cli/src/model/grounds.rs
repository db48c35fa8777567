//! What stands behind an answer: its interval and its reasons, as columns of the output.

use rkbs::data::Label;
use rkbs::explain::Reasons;
use rkbs::{Model, Points, Result};
use rkbs_kernel::error;

use super::answers::Question;
use super::typed::{Cell, Heading};

/// Asks a model for the grounds of one chunk after another.
pub(super) struct Grounds<'a> {
    model: &'a Model<Label>,
    question: Question,
    /// Whether the scores that are written have the other sign than the model's own.
    is_reversed: bool,
}

/// Those of one row.
pub(super) struct Ground {
    bounds: Option<[f64; 2]>,
    reasons: Option<Reasons>,
}

impl<'a> Grounds<'a> {
    /// Refuses what the model cannot tell, before anything is written.
    pub fn new(model: &'a Model<Label>, question: Question, is_reversed: bool) -> Result<Self> {
        let grounds = Self { model, question, is_reversed };
        grounds.of_rows(&Points::from_vec(Vec::new(), 1)?).map(|_| grounds)
    }

    pub fn headings(&self) -> Vec<Heading> {
        let number = |name: &str| Heading { name: name.into(), is_numeric: true };
        let mut headings = Vec::new();
        if self.question.interval.is_some() {
            headings.extend(["lower", "upper"].map(number));
        }
        if let Some(count) = self.question.reasons {
            for rank in 1..=count.min(self.model.features()) {
                headings.push(Heading { name: format!("reason_{rank}"), is_numeric: false });
                headings.push(number(&format!("effect_{rank}")));
            }
            headings.extend(["rest", "baseline"].map(number));
        }
        headings
    }

    /// One for each row, or none if none were asked for.
    pub fn of_rows(&self, x: &Points) -> Result<Vec<Ground>> {
        let bounds = match (self.question.interval, self.model) {
            (None, _) => Vec::new(),
            (Some(level), Model::Regressor(model)) => model.predict_interval(x, level)?,
            (Some(_), other) => {
                let method = other.method();
                return Err(error!(
                    Parameter,
                    "--interval is for a regression, but the model is of method {method}"
                ));
            }
        };
        let reasons = self.question.reasons.map(|count| self.model.reasons(x, count));
        let mut reasons = reasons.transpose()?.unwrap_or_default();
        for Reasons { baseline, leading, rest, .. } in
            reasons.iter_mut().filter(|_| self.is_reversed)
        {
            let effects = leading.iter_mut().map(|reason| &mut reason.effect);
            effects.chain([baseline, rest]).for_each(|number| *number = -*number);
        }
        let (rows, mut reasons) = (bounds.len().max(reasons.len()), reasons.into_iter());
        let ground =
            |row: usize| Ground { bounds: bounds.get(row).copied(), reasons: reasons.next() };
        Ok((0..rows).map(ground).collect())
    }
}

impl Ground {
    /// In the order of the headings.
    pub fn cells(&self) -> Vec<Cell<'_>> {
        let mut cells = Vec::from_iter(self.bounds.into_iter().flatten().map(Cell::Number));
        if let Some(reasons) = &self.reasons {
            for reason in &reasons.leading {
                cells.extend([Cell::Text(&reason.name), Cell::Number(reason.effect)]);
            }
            cells.extend([reasons.rest, reasons.baseline].map(Cell::Number));
        }
        cells
    }
}
