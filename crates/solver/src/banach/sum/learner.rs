//! From training rows to a model in a sum of kernels.

use rkbs_kernel::gram::{self, Gram, PartProducts};
use rkbs_kernel::space::SumSpace;
use rkbs_kernel::{Point, Points, Result, SharedKernel, ensure};

use super::descent::{SumDescent, add_in_batches, cache_budget, check_size};
use crate::loss::Penalty;
use crate::model::{Expansion, Functions, LearnedPart, LearnedSum};
use crate::svm::calibrate::{FOLDS, FoldScorer};
use crate::svm::formulation::Formulation;
use crate::svm::learned::Learned;
use crate::svm::machine::Machine;
use crate::svm::score_fold;
use crate::svm::tasks::{Task, Tasks};
use crate::training::{Options, Training, check_symmetric_kernel};
use crate::{Function, WarningKind};

/// A fit on more rows than this starts from one on a quarter of them, to this relative gap.
const LARGEST_COLD_START: usize = 6000;
const START_GAP: f64 = 0.02;

/// Fits one set of tasks, for one C after another.
pub(in crate::banach) struct SumLearner<'a> {
    space: &'a SumSpace,
    training: &'a Training<Point>,
    tasks: Vec<Task>,
    options: &'a Options,
    names: Vec<LearnedPart>,
    descent: SumDescent<'a>,
}

/// The bytes of cache that a sum's fit on this many rows could use.
pub(in crate::banach) fn solve_bytes(rows: usize) -> usize {
    // Half is the solver's, which mostly holds `f32`.
    rows.saturating_mul(rows).saturating_mul(2 * size_of::<f64>())
}

/// Whether a row is among the given share of all. Smaller shares lie within larger ones, and sorted
/// rows are sampled evenly.
fn is_sampled(row: u32, share: f64) -> bool {
    // 2³² over the golden ratio.
    const STEP: u32 = 0x9e37_79b9;
    f64::from(row.wrapping_mul(STEP)) <= share * f64::from(u32::MAX)
}

/// The parts of a sum, with their scales and names.
fn settled(given: &SumSpace, training: &Training<Point>) -> Result<(SumSpace, Vec<LearnedPart>)> {
    let encoder = training.scaler.encoder();
    let name = |(kernel, number): (&SharedKernel, usize)| {
        LearnedPart::new(kernel.spec().unwrap_or_else(|| format!("part {number}")), Vec::new())
    };
    let names = Vec::from_iter(given.kernels().iter().zip(1..).map(name));
    let sum = given.with_kernels(|kernel| kernel.on_features(&|at| encoder.features_of(at)))?;
    let sum = sum.adapted(&training.inputs)?;
    for (kernel, name) in sum.kernels().iter().zip(&names).filter(|part| !part.0.is_built_in()) {
        let mut gram = gram::bind(kernel, &training.inputs);
        let doubts = check_symmetric_kernel(kernel, &training.inputs, &mut gram)?;
        ensure!(
            doubts.iter().all(|doubt| !matches!(
                doubt.kind(),
                WarningKind::Indefinite | WarningKind::Asymmetric
            )),
            Parameter,
            "the parts of a sum must be positive definite, but {} is not",
            name.name()
        );
    }
    Ok((sum, names))
}

impl<'a> SumLearner<'a> {
    /// Makes ready for a first fit with this penalty.
    pub fn new(
        space: &'a SumSpace,
        training: &'a Training<Point>,
        tasks: &Tasks,
        penalty: Penalty,
        options: &'a Options,
    ) -> Result<Self> {
        check_size(space.kernels().len(), &tasks.sizes())?;
        let tasks = Vec::from_iter((0..tasks.sizes().len()).map(|index| tasks.task(index)));
        let (sum, names) = settled(space, training)?;
        let mut descent = SumDescent::new(sum, training.points(), options)?;
        start(&mut descent, &tasks, penalty, 1.0, training.inputs.len())?;
        Ok(Self { space, training, tasks, options, names, descent })
    }

    /// `folds` gives each row's fold, if probabilities are wanted.
    pub fn learn(&mut self, penalty: Penalty, folds: Option<&'a [u32]>) -> Result<Learned<'a>> {
        let Training { inputs, rows, .. } = self.training;
        let (functions, solves) =
            self.descent.solve(&self.tasks, penalty, self.options.tolerance)?.into_iter().unzip();
        let SumDescent { space, weights, .. } = &self.descent;
        let shares = space.shares(weights, &self.descent.energies());
        let mut expansion = Expansion::new(space.kernel_with(weights), inputs, rows, functions);
        expansion.sum =
            Some(LearnedSum::new(&self.space.clone().into(), &self.names, weights, &shares));

        let folds = folds.unwrap_or_default();
        let count = if folds.is_empty() { 0 } else { FOLDS };
        let grams = (0..count)
            .map(|fold| self.fold_kernel(penalty, &|row| folds[row as usize] as usize != fold));
        let grams = grams.collect::<Result<Vec<_>>>()?;
        let largest = self.tasks.iter().map(|task| task.rows.len()).max().unwrap_or(0);
        let scorer_bytes = grams
            .first()
            .map_or(0, |gram| Machine::cache_need(&**gram, largest, penalty.loss))
            .min(cache_budget(self.options));
        let unit = penalty.loss.error_unit(&self.tasks);
        let tolerance =
            if penalty.loss.is_smooth() { self.options.tolerance } else { START_GAP * unit };
        let options = Options { tolerance, ..self.options.clone() };
        let scorer = FoldScorer::new(scorer_bytes, move |fold, bytes, watch| {
            let gram = &grams[folds[fold.held.rows[0] as usize] as usize];
            score_fold(&**gram, Formulation::Penalised(penalty), &options, fold, None, bytes, watch)
        });
        Ok(Learned {
            functions: Functions::Expansion(expansion),
            solves,
            warnings: Vec::new(),
            scorer: Some(scorer),
        })
    }

    /// The kernel that a fit on some rows learns. The model's own has seen the rest, and would make
    /// their scores look better than they are.
    fn fold_kernel(&self, penalty: Penalty, keep: &dyn Fn(u32) -> bool) -> Result<Box<dyn Gram>> {
        let Self { training, tasks, options, .. } = self;
        let share = LARGEST_COLD_START as f64 / training.inputs.len() as f64;
        let tasks = Vec::from_iter(
            tasks.iter().map(|task| task.filter(|row| keep(row) && is_sampled(row, share))),
        );
        let mut descent = SumDescent::new(self.descent.space.clone(), training.points(), options)?;
        descent.solve(&tasks, penalty, START_GAP)?;
        Ok(gram::bind(&descent.space.kernel_with(&descent.weights), &training.inputs))
    }
}

/// Readies the descent for a share of the `rows`, by solving roughly for ever larger samples.
fn start(
    descent: &mut SumDescent<'_>,
    tasks: &[Task],
    penalty: Penalty,
    share: f64,
    rows: usize,
) -> Result<()> {
    if share * rows as f64 <= LARGEST_COLD_START as f64 {
        return Ok(());
    }
    let share = share / 4.0;
    start(descent, tasks, penalty, share, rows)?;
    let sampled =
        Vec::from_iter(tasks.iter().map(|task| task.filter(|row| is_sampled(row, share))));
    descent.solve(&sampled, penalty, START_GAP).map(drop)
}

/// The sum in which class means lie furthest apart, and the weights of its kernel.
pub(in crate::banach) fn mean_weights(
    space: &SumSpace,
    training: &Training<Point>,
    means: &[Function],
    options: &Options,
) -> Result<(SharedKernel, LearnedSum)> {
    let (sum, names) = settled(space, training)?;
    let inputs: &Points = training.points();
    let products = PartProducts::new(sum.kernels(), inputs);
    let parts = names.len();
    // Over all pairs, Σ ‖a − b‖² = classes × Σ ‖a‖² − ‖Σ a‖².
    let mut energies = vec![0.0; parts];
    let mut add_energies = |rows: &[u32], coefficients: &[f64], factor: f64| -> Result<()> {
        let mut sums = vec![0.0; rows.len() * parts];
        add_in_batches(&products, rows, coefficients, rows, &mut sums, &|_| {
            options.control.report(0, 1, None)
        })?;
        for (coefficient, sums) in coefficients.iter().zip(sums.chunks_exact(parts)) {
            energies
                .iter_mut()
                .zip(sums)
                .for_each(|(energy, sum)| *energy += factor * coefficient * sum);
        }
        Ok(())
    };
    means
        .iter()
        .try_for_each(|mean| add_energies(&mean.support, &mean.coefficients, means.len() as f64))?;
    let rows = Vec::from_iter(means.iter().flat_map(|mean| &mean.support).copied());
    add_energies(
        &rows,
        &Vec::from_iter(means.iter().flat_map(|mean| &mean.coefficients).copied()),
        -1.0,
    )?;

    let weights = sum.dual_weights(&energies);
    let learned =
        LearnedSum::new(&space.clone().into(), &names, &weights, &sum.shares(&weights, &energies));
    Ok((sum.kernel_with(&weights), learned))
}
