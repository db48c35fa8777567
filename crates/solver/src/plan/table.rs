//! From a plan of the table model to its fit.

use rkbs_kernel::space::SharedSpace;
use rkbs_kernel::{Input, Point, Points, Result, Warning, WarningKind, error};

use super::examples::{Examples, Targets};
use super::lesson::Lesson;
use super::settings::Plan;
use crate::intervals::{Intervals, Miss};
use crate::model::Functions;
use crate::probability::Scored;
use crate::svm::learned::Learned;
use crate::table_model::{self, Aim, Course, Fitted, Goal, without_lone_targets};
use crate::training::{Classes, Training};
use crate::{Class, Model};

impl<L: Class, T: Input> Examples<L, T> {
    /// The same without targets that stand alone, and a warning if there are any.
    pub(crate) fn tamed(&self) -> (Self, Option<Warning>) {
        let (weights, doubt) = match &self.targets {
            Targets::Values(y) => without_lone_targets(y, &self.weights),
            _ => (self.weights.clone(), None),
        };
        (Self { weights, ..self.clone() }, doubt)
    }
}

impl<L: Class, T: Input> Lesson<L, T> {
    pub(super) fn of_table(plan: &Plan<L, T>, examples: &Examples<L, T>) -> Result<Self> {
        let mut lesson = Self::new(plan, examples)?;
        // Its curves make the columns' ranges alike.
        lesson.training.warnings.retain(|warning| warning.kind() != WarningKind::Scaling);
        Ok(lesson)
    }

    pub(super) fn of_points(&self) -> Result<&Training<Point>> {
        self.training.of_points().ok_or_else(no_points)
    }
}

fn no_points() -> rkbs_kernel::Error {
    error!(Data, "the table model takes points")
}

impl<L: Class, T: Input> Plan<L, T> {
    pub(super) fn fit_table(
        &self,
        space: &SharedSpace,
        examples: &Examples<L, T>,
    ) -> Result<Model<L, T>> {
        let (examples, doubt) = examples.tamed();
        let (course, rows) = self.course(&examples)?;
        let classes = if let Aim::Classes { count, .. } = course.aim { count } else { 1 };
        let cell_rows = self.table_cell_rows(course.len());
        table_model::check_size(cell_rows.unwrap_or(course.len()), classes)?;
        let mut model = match cell_rows {
            Some(_) => self.fit_table_in_cells(&examples, &course, &rows)?,
            None => {
                let lesson = Lesson::of_table(self, &examples)?;
                let training = lesson.of_points()?;
                let fitted = table_model::learn(
                    space,
                    &course,
                    training,
                    self.goal(space),
                    &self.options(),
                )?;
                self.table_model(&lesson, &examples, fitted, &course, training.points())?
            }
        };
        let dated = model.validation().and_then(|_| course.ties.dated_note(&course.points));
        model.core_mut().report.warnings_mut().extend(doubt.into_iter().chain(dated));
        Ok(model)
    }

    /// The size of the cells that a table model of so many rows is fitted in, if it is.
    pub fn table_cell_rows(&self, rows: usize) -> Option<usize> {
        self.formulation().and(table_model::cells::cell_rows(rows, self.cell_rows))
    }

    pub(super) fn goal(&self, space: &SharedSpace) -> Goal {
        let loss = self.formulation().map(|formulation| formulation.penalty().loss);
        Goal { loss, c: self.c, p: space.exponent().p() }
    }

    /// The rows that have weight, and which they are.
    pub(crate) fn course(&self, examples: &Examples<L, T>) -> Result<(Course, Vec<usize>)> {
        let Examples { x, targets, weights } = examples;
        let (aim, counted) = match targets {
            Targets::Classes(y) => {
                let classes = Classes::new(y.len(), y, Some(weights), &self.by_class())?;
                (
                    Aim::Classes { of_row: classes.of_row, count: classes.labels.len() },
                    classes.weights,
                )
            }
            Targets::Values(y) => (Aim::Values(y.clone()), weights.clone()),
            _ => return Err(error!(Data, "the table model needs labels")),
        };
        let (points, rows) = (
            x.points().ok_or_else(no_points)?.clone(),
            Vec::from_iter((0..x.len()).filter(|&row| counted[row] > 0.0)),
        );
        let mut course = Course {
            points,
            aim,
            weights: weights.clone(),
            units: vec![0; x.len()],
            ties: self.ties.clone(),
        };
        if rows.len() < x.len() {
            course = course.gather(&rows);
        }
        let agree = |a: usize, b: usize| targets.agree(rows[a], rows[b]);
        course.units = course.ties.units(rows.len(), Some(&course.points), &agree);
        Ok((course, rows))
    }

    /// Completes a fit. Its held-out rows count among those of the `course`, which have these `features`.
    pub(super) fn table_model(
        &self,
        lesson: &Lesson<L, T>,
        examples: &Examples<L, T>,
        Fitted { mut functions, solves, c, advice }: Fitted,
        course: &Course,
        features: &Points,
    ) -> Result<Model<L, T>> {
        let classes = lesson.classes.as_ref();
        let factors =
            classes.filter(|_| self.formulation().is_some()).map_or(&[][..], |it| &it.factors);
        advice.link.apply(&mut functions, factors);
        let (favour, held_out) = (functions.favour(), advice.held_out);
        let in_cells = functions.tree.as_ref().map(|tree| crate::cells::note(tree.count()));
        let unscored = || {
            let message = "the model has no score, since too few rows could be held out";
            Warning::new(WarningKind::Weak, message).hint("add rows, with several of each label")
        };
        let doubt = held_out.validation.map_or_else(|| Some(unscored()), |it| it.weakness());
        let warnings = in_cells.into_iter().chain(doubt).collect();
        let learned = Learned {
            functions: Functions::Table(Box::new(functions)),
            solves,
            warnings,
            scorer: None,
        };
        let chosen = Self { c: Some(c), ..self.clone() };
        let mut model = chosen.model(lesson, &lesson.training, learned.of_inputs())?;
        model.core_mut().validation = held_out.validation;
        let answers = || held_out.rows.iter().copied().zip(held_out.values.iter().copied());
        if let Model::Regressor(model) = &mut model {
            let miss = |(row, prediction): (usize, f64)| Miss {
                row,
                prediction,
                error: course.aim.of_row(row) - prediction,
                weight: course.weights[row],
            };
            model.intervals = Intervals::fit(&Vec::from_iter(answers().map(miss)), Some(features));
        }
        let scored = |(row, odds): (usize, f64)| Scored {
            score: odds + favour,
            is_later: course.aim.of_row(row) == 1.0,
            weight: course.weights[row],
        };
        let model = self.thresholded(model, |_| Ok(answers().map(scored).collect()))?;
        Ok(self.reviewed(model, examples, classes))
    }
}
