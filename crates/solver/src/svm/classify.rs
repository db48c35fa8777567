//! C-SVC and ν-SVC, one class against one.

use std::sync::Arc;

use rkbs_kernel::{Batch, Input, Kernel, Point, Result, SharedKernel};

use super::calibrate::Calibrator;
use super::fit::{Bound, Tasks};
use super::formulation::{Formulation, Task};
use super::warm_start::{WarmStart, warm_start_method};
use crate::class::pairs;
use crate::probability::probability_methods;
use crate::review::Review;
use crate::training::{
    ClassWeights, Classes, Options, class_weight_methods, fit_methods, solver_methods,
};
use crate::{Class, Classifier};

/// The support vector classifier with a penalty C on margin errors.
///
/// It solves one problem for each pair of classes, and the pairs vote. `L` is the type of the
/// labels and `T` that of the inputs; both are inferred.
#[derive(Clone)]
pub struct Svc<L, T: Input = Point> {
    pub(crate) kernel: SharedKernel<T>,
    pub(crate) formulation: Formulation,
    pub(crate) class_weights: ClassWeights<L>,
    pub(crate) options: Options,
    pub(crate) warm_start: Option<WarmStart<L, T>>,
}

/// The support vector classifier whose parameter nu bounds the share of margin errors from above,
/// and that of support vectors from below. It is otherwise like [`Svc`].
#[derive(Clone)]
pub struct NuSvc<L, T: Input = Point> {
    pub(crate) kernel: SharedKernel<T>,
    pub(crate) formulation: Formulation,
    pub(crate) class_weights: ClassWeights<L>,
    pub(crate) options: Options,
    pub(crate) warm_start: Option<WarmStart<L, T>>,
}

macro_rules! classifier_methods {
    ($default:expr) => {
        /// An estimator with the given kernel and default settings.
        pub fn new(kernel: impl Kernel<T>) -> Self {
            Self {
                kernel: Arc::new(kernel),
                formulation: $default,
                class_weights: ClassWeights::default(),
                options: Options::default(),
                warm_start: None,
            }
        }

        fn fit_batch(
            &self,
            x: Batch<T>,
            y: &[L],
            weights: Option<&[f64]>,
        ) -> Result<Classifier<L, T>> {
            self.formulation.validate().and(self.options.validate()).and(self.kernel.validate())?;
            let classes = Classes::new(x.len(), y, weights, &self.class_weights)?;
            let Self { kernel, formulation, options, warm_start, .. } = self;
            Review::new(formulation.method(), Some(kernel), options, &x)
                .classifier(&classes, || {
                    fit(kernel, *formulation, options, warm_start, &x, &classes, weights)
                })
        }
    };
}

impl<L: Class, T: Input> Svc<L, T> {
    classifier_methods!(Formulation::Svc { c: 1.0 });
    class_weight_methods!();
    solver_methods!();
    probability_methods!("Whether to calibrate [`Classifier::probabilities`].");
    fit_methods!(T);
    warm_start_method!(Classifier<L, T>, Classifier::classes);

    /// Sets the penalty on margin errors. The default is 1.
    pub fn c(self, c: f64) -> Self {
        Self { formulation: Formulation::Svc { c }, ..self }
    }

    /// Allows no margin error, in place of a penalty. If the classes overlap, the fit fails with
    /// [`ErrorKind::NotSeparable`](rkbs_kernel::ErrorKind).
    pub fn hard_margin(self) -> Self {
        Self { formulation: Formulation::HardMargin, ..self }
    }
}

impl<L: Class, T: Input> NuSvc<L, T> {
    classifier_methods!(Formulation::NuSvc { nu: 0.5 });
    class_weight_methods!();
    solver_methods!();
    probability_methods!("Whether to calibrate [`Classifier::probabilities`].");
    fit_methods!(T);
    warm_start_method!(Classifier<L, T>, Classifier::classes);

    /// Sets nu, above 0 and at most twice the smaller class's share of any pair. The default is 0.5.
    pub fn nu(self, nu: f64) -> Self {
        Self { formulation: Formulation::NuSvc { nu }, ..self }
    }
}

fn fit<L: Class, T: Input>(
    kernel: &SharedKernel<T>,
    formulation: Formulation,
    options: &Options,
    warm_start: &Option<WarmStart<L, T>>,
    x: &Batch<T>,
    classes: &Classes<L>,
    row_weights: Option<&[f64]>,
) -> Result<Classifier<L, T>> {
    let mut bound = Bound::new(kernel, classes.training(x.clone(), options.scaling)?)?;
    let Classes { labels, of_row, .. } = classes;
    let class_of_row = &bound.training.kept(of_row);
    let tasks = ClassPairs::new(labels, class_of_row, &bound.training.weights);
    let starts = bound.starts(warm_start, formulation, x, labels)?;
    let solved = bound.solve(formulation, &tasks, &starts, options)?;
    let mut calibrations = None;
    if options.probability {
        let row_weights = &bound.training.kept_weights(row_weights);
        let (fitted, warning) = Calibrator { pairs: &tasks, class_of_row, row_weights, options }
            .run(bound.cache_need(&tasks), |fold, bytes, watch| {
                super::score_fold(&*bound.gram, formulation, options, fold, bytes, watch)
            })?;
        bound.training.warnings.extend(warning);
        calibrations = Some(fitted);
    }
    Ok(Classifier::new(bound.into_core(formulation, solved), labels.clone())
        .calibrated(calibrations))
}

/// One task for each pair of classes, positive for the later class.
pub(crate) struct ClassPairs<'a, L> {
    labels: &'a [L],
    members: Vec<Vec<u32>>,
    pairs: Vec<(usize, usize)>,
    weights: &'a [f64],
}

impl<'a, L> ClassPairs<'a, L> {
    pub fn new(labels: &'a [L], of_row: &[u32], weights: &'a [f64]) -> Self {
        let mut members = vec![Vec::new(); labels.len()];
        of_row.iter().zip(0..).for_each(|(&class, row)| members[class as usize].push(row));
        Self { labels, members, pairs: pairs(labels.len()).collect(), weights }
    }
}

impl<L: Class> Tasks for ClassPairs<'_, L> {
    fn sizes(&self) -> Vec<usize> {
        self.pairs
            .iter()
            .map(|&(first, second)| self.members[first].len() + self.members[second].len())
            .collect()
    }

    fn task(&self, index: usize) -> Task {
        let (first, second) =
            (&self.members[self.pairs[index].0], &self.members[self.pairs[index].1]);
        let rows = [first.as_slice(), second].concat();
        let targets = [vec![-1.0; first.len()], vec![1.0; second.len()]].concat();
        Task {
            weights: rows.iter().map(|&row| self.weights[row as usize]).collect(),
            rows,
            targets,
        }
    }

    fn name(&self, index: usize) -> Option<String> {
        let (first, second) = self.pairs[index];
        Some(format!("classes {:?} and {:?}", self.labels[first], self.labels[second]))
    }
}
