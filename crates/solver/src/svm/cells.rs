//! A kernel SVM in cells.

use std::sync::Arc;

use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::gram::Sums;
use rkbs_kernel::{Input, Result, Setting, error};

use super::calibrate::FoldScorer;
use super::fit::Bound;
use super::formulation::Formulation;
use super::learned::Learned;
use super::machine::Machine;
use super::tasks::{Task, Tasks};
use crate::Solve;
use crate::cells::{self, BORROWED, Member, SAMPLE_ROWS, Tree};
use crate::model::{Cells, Expansion, Function, Functions};
use crate::smo::{Watch, add_product};
use crate::training::{Options, run_jobs};

/// The cache is shared among this many cells however many threads there are, so that no digit depends
/// on those.
const SIDE_BY_SIDE: usize = 16;

/// A task, and where each training input lies in it.
struct Placed<'a> {
    task: &'a Task,
    places: Vec<Option<u32>>,
    /// Some places of each class, to lend.
    spare: Vec<Vec<usize>>,
}

impl<'a> Placed<'a> {
    fn new(task: &'a Task, inputs: usize, has_classes: bool) -> Self {
        let mut places = vec![None; inputs];
        task.rows.iter().zip(0..).for_each(|(&row, at)| places[row as usize] = Some(at));
        let of_class = |sign: f64| {
            let all = Vec::from_iter(
                (0..task.rows.len()).filter(|&at| !has_classes || task.targets[at] == sign),
            );
            evenly_spaced(all.len(), BORROWED).into_iter().map(|at| all[at]).collect()
        };
        Self {
            task,
            places,
            spare: [-1.0, 1.0][..1 + usize::from(has_classes)]
                .iter()
                .copied()
                .map(of_class)
                .collect(),
        }
    }

    /// The members that are in the task, with their places.
    fn among<'m>(&self, members: &'m [Member]) -> Vec<(usize, &'m Member)> {
        members.iter().filter_map(|it| Some((self.places[it.row as usize]? as usize, it))).collect()
    }

    /// The task of one cell.
    fn within(&self, members: &[Member]) -> Task {
        let Task { rows, targets, weights } = self.task;
        let mut places = Vec::from_iter(self.among(members).into_iter().map(|it| it.0));
        for spare in &self.spare {
            let is_alike = |&at: &usize| self.spare.len() == 1 || targets[at] == targets[spare[0]];
            if !places.iter().any(is_alike) {
                places.extend(spare);
            }
        }
        let pick = |values: &[f64]| places.iter().map(|&at| values[at]).collect();
        Task {
            rows: places.iter().map(|&at| rows[at]).collect(),
            targets: pick(targets),
            weights: pick(weights),
        }
    }
}

impl<T: Input> Bound<T> {
    /// Solves each task in cells of about `cell_rows`.
    pub fn learn_in_cells<'a>(
        &'a self,
        formulation: Formulation,
        tasks: &Tasks,
        cell_rows: usize,
        options: &'a Options,
    ) -> Result<Learned<'a, T>> {
        let (inputs, loss) = (&self.training.inputs, formulation.penalty().loss);
        let points = inputs.points().filter(|_| !self.kernel.known_properties().is_precomputed());
        let points = points
            .ok_or_else(|| error!(Parameter, (Setting::CellRows, " needs rows of features")))?;
        self.check(loss)?;
        let sample = points.gather(evenly_spaced(points.len(), SAMPLE_ROWS).into_iter());
        let tree = Tree::grow(&sample, points.len(), cell_rows)?;
        let cells = Arc::new(tree.route(points));
        let sizes = Vec::from_iter(cells.iter().map(Vec::len));
        let needs =
            Machine::cache_need(&*self.gram, sizes.iter().copied().max().unwrap_or(0), loss);
        let needs = needs.min(options.cache_bytes() / sizes.len().min(SIDE_BY_SIDE));
        let solve = move |task: &Task, bytes, watch: Watch<'_>| -> Result<(Function, Solve)> {
            let limits = options.limits(task.rows.len());
            let start = self.start(formulation, task, limits, watch)?;
            Machine::new(&*self.gram, &task.rows, bytes, loss)?.solve(
                formulation,
                start.as_deref(),
                task,
                limits,
                watch,
            )
        };

        let (count, mut functions, mut solves) = (tasks.sizes().len(), Vec::new(), Vec::new());
        for index in 0..count {
            let (task, control) = (
                tasks.task(index),
                options.control.stage(index * sizes.len(), count * sizes.len()),
            );
            let placed = Placed::new(&task, points.len(), !loss.is_regression());
            let job = |cell: usize, bytes, watch: Watch<'_>| {
                solve(&placed.within(&cells[cell]), bytes, watch)
            };
            let solved = run_jobs(&sizes, needs, options.cache_bytes(), &control, job);
            let solved = solved.map_err(|error| tasks.blame(index, error))?;
            solves.push(cells::merged(solved.iter().map(|it| &it.1)));
            functions.extend(solved.into_iter().map(|it| it.0));
        }
        let scorer = FoldScorer::new(needs, move |fold, bytes, watch| {
            let [learn, held] = [&fold.learn, &fold.held]
                .map(|it| Placed::new(it, points.len(), !loss.is_regression()));
            let mut blended = vec![0.0; fold.held.rows.len()];
            for members in cells.iter() {
                let (Function { support, coefficients, offset }, _) =
                    solve(&learn.within(members), bytes, watch)?;
                let held = held.among(members);
                let (rows, mut values) =
                    (Vec::from_iter(held.iter().map(|it| it.1.row)), vec![offset; held.len()]);
                add_product::<f64>(
                    &*self.gram,
                    &support,
                    &coefficients,
                    &rows,
                    &mut Sums::plain(&mut values),
                    watch,
                )?;
                held.iter()
                    .zip(values)
                    .for_each(|((at, member), value)| blended[*at] += member.share * value);
            }
            Ok(blended)
        });
        let expansion = Expansion::new(self.kernel.clone(), inputs, &self.training.rows, functions);
        let (warnings, functions) =
            (vec![cells::note(tree.count())], Functions::Cells(Cells::new(expansion, tree)));
        Ok(Learned { functions, solves, warnings, scorer: Some(scorer) })
    }
}
