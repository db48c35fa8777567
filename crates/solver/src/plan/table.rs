//! From a plan of the table model to its fit.

use rkbs_kernel::space::SharedSpace;
use rkbs_kernel::{Input, Result, WarningKind, error};

use super::examples::{Examples, Targets};
use super::lesson::Lesson;
use super::settings::Plan;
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
        let course = Course {
            points: points.gather(training.rows.iter().copied()),
            aim,
            weights: lesson.row_weights.clone(),
            groups: (0..training.rows.len() as u32).collect(),
        };
        let loss = self.formulation().map(|formulation| formulation.penalty().loss);
        let goal = Goal { loss, c: self.c, p: space.exponent().p() };
        let factors =
            lesson.classes.as_ref().filter(|_| loss.is_some()).map_or(&[][..], |it| &it.factors);
        let (learned, c) =
            table_model::learn(space, &course, training, goal, factors, &self.options())?;
        let model = Self { c: Some(c), ..self.clone() }.model(
            &lesson,
            &lesson.training,
            learned.of_inputs(),
        )?;
        Ok(self.reviewed(model, examples, lesson.classes.as_ref()))
    }
}
