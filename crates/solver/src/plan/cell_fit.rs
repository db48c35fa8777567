//! The steps of a table model in cells, and their order on one machine.

use rkbs_kernel::{Input, Point, Result, error};

use super::examples::Examples;
use super::lesson::Lesson;
use super::settings::Plan;
use crate::cells::SAMPLE_ROWS;
use crate::model::Piece;
use crate::smo::Watch;
use crate::table_model::cells::{Layout, Rehearsed, Role, sample};
use crate::table_model::{Advice, Course, lone_targets_warning, splits};
use crate::training::run_jobs;
use crate::{Basis, Class, Model, Solve};

/// One fold of so many is held out.
pub(crate) const FOLDS: usize = 10;

/// What the machine that leads a fit in cells holds.
pub struct CellFit<L, T: Input = Point> {
    plan: Plan<L, T>,
    sample: Examples<L, T>,
    pub(crate) lesson: Lesson<L, T>,
    course: Course,
    rows: usize,
    /// What every cell shares.
    pub layout: Layout,
}

/// What the rehearsals of some cells have shown.
pub struct Verdict(Advice, Course);

impl Verdict {
    /// What to multiply C by.
    pub fn factor(&self) -> f64 {
        self.0.factor
    }
}

impl<L: Class, T: Input> CellFit<L, T> {
    /// Learns from a sample of so many `rows`, whose weights add up to those of all. The plan is resolved,
    /// and has the sample's ties.
    pub(crate) fn new(plan: Plan<L, T>, sample: Examples<L, T>, rows: usize) -> Result<Self> {
        let (Basis::Space(space), Some(cell_rows)) = (&plan.basis, plan.table_cell_rows(rows))
        else {
            return Err(error!(Parameter, "these rows are not fitted in cells"));
        };
        let (lesson, course) = (Lesson::of_table(&plan, &sample)?, plan.course(&sample)?.0);
        let layout = Layout::learn(
            space,
            &course,
            lesson.of_points()?,
            plan.goal(space),
            [rows, cell_rows],
            &plan.options(),
        )?;
        Ok(Self { plan, sample, lesson, course, rows, layout })
    }

    /// Judges the rehearsals.
    pub fn judge(&self, rehearsed: &[Rehearsed]) -> Result<Verdict> {
        self.judge_for(self, rehearsed)
    }

    fn judge_for(&self, last: &Self, rehearsed: &[Rehearsed]) -> Result<Verdict> {
        let features = last.lesson.training.inputs.features();
        self.layout
            .advise(&self.course, rehearsed, features)
            .map(|(advice, held)| Verdict(advice, held))
    }

    /// The model, from the fit of each cell and the number of rows that were left out for their targets.
    pub fn model(
        &self,
        Verdict(advice, held): Verdict,
        cells: Vec<(Piece, Vec<Solve>)>,
        lone_targets: usize,
    ) -> Result<Model<L, T>> {
        let fitted = self.layout.assemble(cells, advice);
        let mut model =
            self.plan.table_model(&self.lesson, &self.sample, fitted, &held, &held.points)?;
        let core = model.core_mut();
        core.rows = self.rows - lone_targets;
        core.keep_background(&self.sample.x, &self.sample.weights)?;
        core.report.warnings_mut().extend(lone_targets_warning(lone_targets, None));
        Ok(model)
    }
}

impl<L: Class, T: Input> Plan<L, T> {
    /// The `course` holds these `rows` of the examples.
    pub(super) fn fit_table_in_cells(
        &self,
        examples: &Examples<L, T>,
        course: &Course,
        rows: &[usize],
    ) -> Result<Model<L, T>> {
        let (options, strata, all) =
            (&self.options(), course.aim.strata(), Vec::from_iter(0..course.len()));
        let (learned, held) = splits(course, FOLDS, self.seed)?
            .into_iter()
            .next()
            .unwrap_or((all.clone(), Vec::new()));
        let mut roles = vec![Role::Spared; course.len()];
        learned.iter().for_each(|&row| roles[row] = Role::Learned);
        held.iter().for_each(|&row| roles[row] = Role::Held);
        let begin = |among: &[usize]| {
            let (drawn, factors): (Vec<_>, Vec<_>) =
                sample(among, &strata, SAMPLE_ROWS, self.seed).into_iter().unzip();
            let mut sample = examples.gather(&Vec::from_iter(drawn.iter().map(|&row| rows[row])));
            let share = among.len() as f64 / course.len() as f64;
            sample
                .weights
                .iter_mut()
                .zip(factors)
                .for_each(|(weight, factor)| *weight *= factor / share);
            CellFit::new(
                Self { ties: course.ties.gather(&drawn), ..self.clone() },
                sample,
                course.len(),
            )
        };
        // In time the held-out rows are the latest, which the model itself must not lack.
        let (first, last) =
            rayon::join(|| begin(&learned), || course.ties.times().map(|_| begin(&all)));
        let (first, last) = (first?, last.transpose()?);
        let whole = last.as_ref().unwrap_or(&first);
        let deal =
            |fit: &CellFit<L, T>| fit.layout.deal(course, &roles, &whole.layout.encoder, options);

        let (mut loads, some) = (deal(&first)?, first.layout.rehearsed());
        let (total, needs, budget) =
            (some.len() + whole.layout.cells(), whole.layout.cache_need(), options.cache_bytes());
        let rehearse = |at: usize, bytes, watch: Watch<'_>| {
            first.layout.rehearse(&loads[some[at]], options, bytes, watch)
        };
        let rehearsed = run_jobs(
            &vec![course.len(); some.len()],
            needs,
            budget,
            &options.control.stage(0, total),
            rehearse,
        )?;
        let verdict = first.judge_for(whole, &rehearsed)?;
        if last.is_some() {
            loads.clear();
            loads = deal(whole)?;
        }
        let fit = |cell: usize, bytes, watch: Watch<'_>| {
            whole.layout.fit(&loads[cell], verdict.factor(), options, bytes, watch)
        };
        let cells = run_jobs(
            &vec![course.len(); loads.len()],
            needs,
            budget,
            &options.control.stage(some.len(), total),
            fit,
        )?;
        whole.model(verdict, cells, loads[0].lone_targets)
    }
}
