//! From training data to a kernel's functions, for every formulation.

use rkbs_kernel::gram::{self, Gram};
use rkbs_kernel::{Input, Result, Setting, SharedKernel, adapted, ensure};

use super::calibrate::FoldScorer;
use super::formulation::Formulation;
use super::held_out::score_fold;
use super::learned::Learned;
use super::machine::Machine;
use super::tasks::{Task, Tasks};
use super::warm_start::Start;
use crate::linear::{self, Design};
use crate::loss::Loss;
use crate::model::{Expansion, Function, Functions};
use crate::smo::{Limits, Watch, cache_share};
use crate::training::{Options, Training, check_symmetric_kernel, narrow_kernel_warning, run_jobs};
use crate::{Scaling, Solve, Warning, WarningKind, newton, packing};

/// With fewer rows, or dense ones of fewer than this for each feature, SMO needs no start from the weights.
const LEAST_LINEAR_ROWS: usize = 2000;
const LEAST_ROWS_PER_FEATURE: usize = 20;

/// Training data with a checked kernel bound to it.
pub(crate) struct Bound<T: Input> {
    pub training: Training<T>,
    pub kernel: SharedKernel<T>,
    pub gram: Box<dyn Gram>,
    /// The inputs, if the kernel is linear and they are many.
    pub design: Option<Design>,
}

pub(crate) fn no_support_warning() -> Warning {
    let message = "the model is constant, because all targets lie within epsilon and the \
                   tolerance of one value";
    Warning::new(WarningKind::ConstantModel, message)
        .hint(("lower ", Setting::Epsilon))
        .hint(("lower ", Setting::Tolerance))
        .hint("scale the targets up")
}

/// Whether nearly all rows are support vectors, as they are under a kernel that is too narrow.
pub(crate) fn may_memorise(support: usize, rows: usize) -> bool {
    10 * support >= 9 * rows
}

impl<T: Input> Bound<T> {
    pub fn new(kernel: &SharedKernel<T>, training: Training<T>) -> Result<Self> {
        let mut bound = Self::unchecked(kernel, training)?;
        let Training { inputs, warnings, .. } = &mut bound.training;
        warnings.extend(check_symmetric_kernel(&bound.kernel, inputs, &mut bound.gram)?);
        // The solves would otherwise race to make the `f32` copy, each with its own.
        bound.gram.single_rounding();
        Ok(bound)
    }

    /// For a method that needs the kernel neither symmetric nor definite.
    pub fn unchecked(kernel: &SharedKernel<T>, mut training: Training<T>) -> Result<Self> {
        if kernel.known_properties().is_precomputed() {
            let scaling = training.scaler.scaling();
            ensure!(
                scaling == Scaling::None,
                Parameter,
                "a precomputed kernel cannot take {scaling} scaling"
            );
            let is_numbers = training.scaler.encoder().is_identity();
            ensure!(
                is_numbers,
                Data,
                "a precomputed kernel cannot have categories or missing values"
            );
            training.scaler = training.scaler.without_encoder();
            training.warnings.retain(|warning| warning.kind() != WarningKind::Scaling);
        }
        let encoder = training.scaler.encoder();
        let kernel = match encoder.is_identity() {
            true => adapted(kernel, &training.inputs)?,
            false => {
                adapted(&kernel.on_features(&|at| encoder.features_of(at))?, &training.inputs)?
            }
        };
        let gram = gram::bind(&kernel, &training.inputs);
        let is_linear = kernel.known_properties().is_linear();
        let points =
            training.inputs.points().filter(|it| is_linear && it.len() >= LEAST_LINEAR_ROWS);
        Ok(Self { design: points.map(Design::new).transpose()?, training, kernel, gram })
    }

    /// Refuses a smooth loss on an indefinite kernel, where it has no minimum.
    pub fn check(&self, loss: Loss) -> Result<()> {
        let mut kinds = self.training.warnings.iter().map(Warning::kind);
        match loss.is_smooth() && kinds.any(|kind| kind == WarningKind::Indefinite) {
            true => Err(newton::indefinite()),
            false => Ok(()),
        }
    }

    /// The bytes that the largest of these tasks can use.
    pub fn cache_need(&self, tasks: &Tasks, loss: Loss) -> usize {
        Machine::cache_need(&*self.gram, tasks.sizes().into_iter().max().unwrap_or(0), loss)
    }

    /// For a large task with the linear kernel, the coefficients that are found in the weights. SMO then
    /// has only to certify them.
    pub fn start(
        &self,
        formulation: Formulation,
        task: &Task,
        limits: Limits,
        watch: Watch<'_>,
    ) -> Result<Option<Vec<f64>>> {
        let (Some(design), Formulation::Penalised(penalty)) = (&self.design, formulation) else {
            return Ok(None);
        };
        let of_features =
            if design.points.is_sparse() { 0 } else { LEAST_ROWS_PER_FEATURE * design.width() };
        if penalty.loss.is_smooth() || task.rows.len() < LEAST_LINEAR_ROWS.max(of_features) {
            return Ok(None);
        }
        Ok(Some(linear::solve(design, task, penalty.into(), limits, watch)?.coefficients))
    }

    /// Solves the tasks side by side, from any `starts`. Their functions refer to the training inputs.
    fn solve(
        &self,
        formulation: Formulation,
        tasks: &Tasks,
        starts: &[Option<Start>],
        options: &Options,
    ) -> Result<Vec<(Function, Solve)>> {
        let (sizes, loss) = (tasks.sizes(), formulation.penalty().loss);
        self.check(loss)?;
        let job = |index, bytes, watch: Watch<'_>| {
            let task = tasks.task(index);
            let earlier = starts.get(index).and_then(Option::as_ref).map(|start| {
                Vec::from_iter(task.rows.iter().map(|row| start.get(row).copied().unwrap_or(0.0)))
            });
            let mut machine = Machine::new(&*self.gram, &task.rows, bytes, loss)?;
            if let Machine::Smo(solver) = &mut machine {
                // With very many pairs of classes, the coefficients are most of the model's file.
                solver.is_coarse = sizes.len() > packing::MOST_PLAIN;
            }
            let limits = options.limits(task.rows.len());
            let start = self.start(formulation, &task, limits, watch);
            let solved = start.and_then(|start| {
                machine.solve(formulation, start.or(earlier).as_deref(), &task, limits, watch)
            });
            solved.map_err(|error| tasks.blame(index, error))
        };
        let needs = cache_share(self.cache_need(tasks, loss), options.cache_bytes(), sizes.len());
        run_jobs(&sizes, needs, options.cache_bytes(), &options.control, job)
    }

    /// Solves the tasks from any `starts`, and keeps their support vectors.
    pub fn learn<'a>(
        &'a self,
        formulation: Formulation,
        tasks: &Tasks,
        starts: &[Option<Start>],
        options: &'a Options,
    ) -> Result<Learned<'a, T>> {
        let Self { training: Training { inputs, rows, .. }, kernel, gram, .. } = self;
        let (functions, solves) =
            self.solve(formulation, tasks, starts, options)?.into_iter().unzip();
        let expansion = Expansion::new(kernel.clone(), inputs, rows, functions);
        let warning = match expansion.support_count() {
            0 if formulation.penalty().loss.epsilon().is_some() => Some(no_support_warning()),
            count if may_memorise(count, inputs.len()) => {
                narrow_kernel_warning(&**gram, inputs.len())
            }
            _ => None,
        };
        let scorer = FoldScorer::new(
            self.cache_need(tasks, formulation.penalty().loss),
            move |fold, bytes, watch| {
                let start = self.start(
                    formulation,
                    &fold.learn,
                    options.limits(fold.learn.rows.len()),
                    watch,
                )?;
                score_fold(&**gram, formulation, options, fold, start.as_deref(), bytes, watch)
            },
        );
        let functions = Functions::Expansion(expansion);
        Ok(Learned { functions, solves, warnings: Vec::from_iter(warning), scorer: Some(scorer) })
    }
}
