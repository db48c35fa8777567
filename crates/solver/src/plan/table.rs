//! From a plan of the table model to its fit.

use rkbs_kernel::space::SharedSpace;
use rkbs_kernel::{Input, Result, WarningKind, error};

use super::examples::{Examples, Targets};
use super::lesson::Lesson;
use super::settings::Plan;
use crate::intervals::{Intervals, Miss};
use crate::model::TableFunctions;
use crate::probability::Scored;
use crate::table_model::{self, Aim, Course, Goal, without_lone_targets};
use crate::{Class, Model};

impl<L: Class, T: Input> Plan<L, T> {
    pub(super) fn fit_table(
        &self,
        space: &SharedSpace,
        examples: &Examples<L, T>,
    ) -> Result<Model<L, T>> {
        let (weights, doubt) = match &examples.targets {
            Targets::Values(y) => without_lone_targets(y, &examples.weights),
            _ => (examples.weights.clone(), None),
        };
        let examples = &Examples { weights, ..examples.clone() };
        let mut lesson = Lesson::new(self, examples)?;
        // Its curves make the columns' ranges alike.
        lesson.training.warnings.retain(|warning| warning.kind() != WarningKind::Scaling);
        lesson.training.warnings.extend(doubt);
        let Some((training, points)) = lesson.training.of_points().zip(examples.x.points()) else {
            return Err(error!(Data, "the table model takes points"));
        };
        let aim = match &examples.targets {
            Targets::Values(y) => Aim::Values(training.kept(y)),
            _ => Aim::Classes { of_row: lesson.class_of_row.clone(), count: lesson.labels().len() },
        };
        let (rows, ties) = (&training.rows, self.ties.gather(&training.rows));
        let points = points.gather(rows.iter().copied());
        let agree = |a: usize, b: usize| examples.targets.agree(rows[a], rows[b]);
        let units = ties.units(rows.len(), Some(&points), &agree);
        let course = Course { points, aim, weights: lesson.row_weights.clone(), units, ties };
        let loss = self.formulation().map(|formulation| formulation.penalty().loss);
        let goal = Goal { loss, c: self.c, p: space.exponent().p() };
        let factors =
            lesson.classes.as_ref().filter(|_| loss.is_some()).map_or(&[][..], |it| &it.factors);
        let (mut learned, c, held_out) =
            table_model::learn(space, &course, training, goal, factors, &self.options())?;
        if let Some(validation) = &held_out.validation {
            learned.warnings.extend(validation.weakness());
            learned.warnings.extend(course.ties.dated_note(&course.points));
        }
        let chosen = Self { c: Some(c), ..self.clone() };
        let mut model = chosen.model(&lesson, &lesson.training, learned.of_inputs())?;
        model.core_mut().validation = held_out.validation;
        let answers = || held_out.rows.iter().copied().zip(held_out.values.iter().copied());
        if let (Model::Regressor(model), Aim::Values(targets)) = (&mut model, &course.aim) {
            let miss = |(row, prediction): (usize, f64)| Miss {
                row,
                prediction,
                error: targets[row] - prediction,
                weight: course.weights[row],
            };
            model.intervals =
                Intervals::fit(&Vec::from_iter(answers().map(miss)), Some(training.points()));
        }
        let favour = model.core().functions.table().map_or(0.0, TableFunctions::favour);
        let scored = |(row, odds): (usize, f64)| Scored {
            score: odds + favour,
            is_later: lesson.class_of_row[row] == 1,
            weight: course.weights[row],
        };
        let model = self.thresholded(model, |_| Ok(answers().map(scored).collect()))?;
        Ok(self.reviewed(model, examples, lesson.classes.as_ref()))
    }
}
