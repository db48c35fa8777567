//! What every cell shares.

use std::iter::repeat_n;

use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::space::SharedSpace;
use rkbs_kernel::{Point, Points, Result, SparseBuilder};
use serde::{Deserialize, Serialize};

use super::load::Probe;
use super::{Rehearsed, sample, trend};
use crate::cells::{self, BORROWED, Tree};
use crate::encode::Encoder;
use crate::loss::{Loss, Penalty};
use crate::model::{Piece, TableFunctions};
use crate::spread::ordinary_range;
use crate::table_model::fitter::Studied;
use crate::table_model::rehearsal::advise;
use crate::table_model::{Advice, Aim, Course, Fitted, Goal, parts};
use crate::training::{Options, Training};
use crate::{Solve, Ties};

/// The kernel is learned from so many rows of the sample.
const STUDIED_ROWS: usize = 50_000;
const REHEARSED_CELLS: usize = 16;

/// What a table model in cells has learned from a sample of its rows.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layout {
    pub(crate) encoder: Encoder,
    /// With the trend and the cuts, and as yet no piece.
    pub(super) functions: TableFunctions,
    pub(super) goal: Goal,
    /// Before any rehearsal.
    pub(super) c: f64,
    /// A regression has none.
    pub(super) classes: usize,
    pub(super) cell_rows: usize,
    /// A target outside it stands alone, far from all of the sample's.
    pub(super) targets: [f64; 2],
    /// The lines of some rows of each class, for cells that have none.
    pub(super) spare: Vec<Vec<f64>>,
}

impl Layout {
    /// Takes a sample of so many `rows`, whose weights add up to those of all.
    pub(crate) fn learn(
        space: &SharedSpace,
        course: &Course,
        training: &Training<Point>,
        goal: Goal,
        [rows, cell_rows]: [usize; 2],
        options: &Options,
    ) -> Result<Self> {
        let (features, encoder, strata) =
            (training.points(), training.scaler.encoder(), course.aim.strata());
        let (some, factors): (Vec<_>, Vec<_>) =
            sample(&Vec::from_iter(0..course.len()), &strata, STUDIED_ROWS, options.seed)
                .into_iter()
                .unzip();
        let mut known = course.gather(&some);
        known
            .weights
            .iter_mut()
            .zip(factors)
            .for_each(|(weight, factor)| *weight *= factor * some.len() as f64 / rows as f64);
        let studied =
            Studied::new(&known, &features.gather(some.iter().copied()), encoder, goal.p, options)?;
        let (c, kernel) = (studied.penalty(&known, goal), studied.kernel);

        let positions = kernel.positions(features);
        // The sample has less to tell than its weights say.
        let penalty = Penalty {
            loss: goal.loss.unwrap_or(Loss::Squared),
            c: c * course.len() as f64 / rows as f64,
        };
        let (outputs, tree) = rayon::join(
            || trend::fit(&kernel, course, features, &positions, penalty, options),
            || Tree::grow(&kernel.coordinates(course.len(), &positions)?, rows, cell_rows),
        );
        let sum = parts::describe(space, &kernel, features);
        let functions = TableFunctions {
            kernel,
            rows: Vec::new(),
            tree: Some(tree?),
            pieces: Vec::new(),
            outputs: outputs?,
            sum,
        };
        let (classes, targets) = match &course.aim {
            Aim::Classes { count, .. } => (*count, [f64::MIN, f64::MAX]),
            Aim::Values(values) => (0, ordinary_range(values)),
        };
        let mut layout = Self {
            encoder: encoder.clone(),
            functions,
            goal,
            c,
            classes,
            cell_rows,
            targets,
            spare: Vec::new(),
        };
        let mut members = vec![Vec::new(); classes.max(1)];
        strata.iter().enumerate().for_each(|(row, &class)| members[class as usize].push(row));
        for members in members {
            let mut spare = course.gather(&Vec::from_iter(
                evenly_spaced(members.len(), BORROWED).into_iter().map(|at| members[at]),
            ));
            spare.weights.fill(known.mean_weight());
            layout.spare.push(layout.lines(&spare)?.0);
        }
        Ok(layout)
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.functions.tree.as_ref().map_or(1, Tree::count)
    }

    /// The cells to rehearse, from all over the table.
    pub fn rehearsed(&self) -> Vec<usize> {
        let count = self.cells().min(REHEARSED_CELLS);
        (0..count).map(|at| (2 * at + 1) * self.cells() / (2 * count)).collect()
    }

    /// The numbers of a row's *line*: its positions, its trend, its target and its weight.
    pub(super) fn width(&self) -> usize {
        self.functions.kernel.axes.len() + self.functions.outputs.len() + 2
    }

    /// The rows that some lines stand for, with the lines as their points.
    pub(super) fn course(&self, lines: Vec<f64>) -> Result<Course> {
        let width = self.width();
        let column = |at: usize| lines.iter().skip(at).step_by(width).copied();
        let aim = match self.classes {
            0 => Aim::Values(column(width - 2).collect()),
            count => Aim::Classes {
                of_row: column(width - 2).map(|class| class as u32).collect(),
                count,
            },
        };
        let (weights, units) =
            (column(width - 1).collect(), (0..(lines.len() / width) as u32).collect());
        Ok(Course {
            points: Points::from_vec(lines, width)?,
            aim,
            weights,
            units,
            ties: Ties::default(),
        })
    }

    /// Judges the rehearsals, beside a trivial guess from the `sample`. It also gives the held-out rows,
    /// which the advice counts among, with their features as their points.
    pub(crate) fn advise(
        &self,
        sample: &Course,
        rehearsed: &[Rehearsed],
        features: usize,
    ) -> Result<(Advice, Course)> {
        let probes = || rehearsed.iter().flat_map(|cell| &cell.probes);
        let (held, width) = (probes().count(), self.width());
        let known = (0..sample.len()).map(|row| [sample.aim.of_row(row), sample.weights[row]]);
        let ends =
            probes().map(|probe| [probe.line[width - 2], probe.line[width - 1]]).chain(known);
        let mut all =
            self.course(ends.flat_map(|end| repeat_n(0.0, width - 2).chain(end)).collect())?;
        // Some of the cells are a sample of them, so the score varies as they differ.
        let cells = rehearsed
            .iter()
            .zip(0..)
            .flat_map(|(cell, number)| repeat_n(number, cell.probes.len()));
        let unit = |(probe, cell): (&Probe, u32)| {
            if rehearsed.len() < self.cells() { cell } else { probe.unit }
        };
        all.units[..held].iter_mut().zip(probes().zip(cells)).for_each(|(out, it)| *out = unit(it));
        if let Some(times) = sample.ties.times() {
            all.ties = Ties::default()
                .timed(probes().map(|probe| probe.time).chain(times.iter().copied()));
        }
        let mut answers = Vec::new();
        for cell in rehearsed {
            answers.resize(answers.len().max(cell.answers.len()), Vec::new());
            answers.iter_mut().zip(&cell.answers).for_each(|(all, own)| all.extend(own));
        }
        let (splits, answers) =
            ([((held..all.len()).collect(), Vec::from_iter(0..held))], [answers]);
        let count = usize::from(held > 0);
        let advice = advise(&all, self.goal, &splits[..count], &answers[..count]);
        let mut points = SparseBuilder::default();
        for probe in probes() {
            probe.features.iter().for_each(|&(feature, value)| points.push(feature, value));
            points.end_row();
        }
        Ok((advice, Course { points: points.finish(features)?, ..all.gather(&splits[0].1) }))
    }

    /// Puts together what each cell gave.
    pub(crate) fn assemble(&self, cells: Vec<(Piece, Vec<Solve>)>, advice: Advice) -> Fitted {
        let (pieces, solves): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
        let of_task = |task: usize| cells::merged(solves.iter().map(|of_cell| &of_cell[task]));
        let (functions, solves) = (
            TableFunctions { pieces, ..self.functions.clone() },
            (0..solves[0].len()).map(of_task).collect(),
        );
        Fitted { functions, solves, c: self.c * advice.factor, advice }
    }
}
