//! The builders of the two rules.

use std::sync::Arc;

use rkbs_kernel::{Batch, Input, Kernel, Point, Result, SharedKernel, error};

use super::bandwidth::with_scotts_rule;
use crate::model::{Core, Densities, Expansion, Functions, Means};
use crate::review::Review;
use crate::svm::fit::Bound;
use crate::training::{
    ClassWeights, Classes, Options, Training, class_weight_methods, common_methods, fit_methods,
    narrow_kernel_warning,
};
use crate::{Class, Classifier, Function, Method, Report, Warning, WarningKind};

/// The classifier that picks the class whose mean is nearest in the kernel's feature space.
///
/// The score of two classes is the function of norm one that best separates their means, shifted
/// to be zero midway. Row weights shape the means. Class weights cannot move them, and only leave
/// out a class of weight zero. A fit takes time quadratic in the rows, and no matrix of that size.
#[derive(Clone)]
pub struct Parzen<L, T: Input = Point> {
    pub(crate) kernel: SharedKernel<T>,
    pub(crate) class_weights: ClassWeights<L>,
    pub(crate) options: Options,
}

/// The classifier that picks the class of highest prior × kernel density, with probabilities.
///
/// The kernel must never be negative. The score of two classes is the logarithm of their odds,
/// which stays exact far from the data if the kernel has [`Kernel::log_eval`]. Where no class has
/// any density, the priors decide. By default a class's prior is its share of all weight, and a
/// scale that is left open follows Scott's rule, so that it shrinks with the rows.
#[derive(Clone)]
pub struct ParzenDensity<L, T: Input = Point> {
    pub(crate) kernel: SharedKernel<T>,
    pub(crate) class_weights: ClassWeights<L>,
    pub(crate) options: Options,
    pub(crate) has_priors: bool,
}

/// Warns of class weights that a rule on class means has no use for.
pub(crate) fn unused_class_weights<L>(weights: &ClassWeights<L>) -> Option<Warning> {
    let message = "class weights do not move a class's mean, so they change nothing here; \
                   `method=parzen-density` takes them as priors";
    let any = weights.factors.values().any(|&factor| factor != 0.0 && factor != 1.0);
    any.then(|| Warning::new(WarningKind::Classes, message))
}

impl<L: Class, T: Input> Parzen<L, T> {
    /// An estimator with the given kernel and default settings.
    pub fn new(kernel: impl Kernel<T>) -> Self {
        let (class_weights, options) = Default::default();
        Self { kernel: Arc::new(kernel), class_weights, options }
    }

    class_weight_methods!();
    common_methods!();
    fit_methods!(T);

    fn fit_batch(&self, x: Batch<T>, y: &[L], weights: Option<&[f64]>) -> Result<Classifier<L, T>> {
        self.kernel.validate()?;
        let classes = Classes::new(x.len(), y, weights, &self.class_weights)?;
        let review = Review::new(Method::Parzen, Some(&self.kernel), &self.options, &x);
        review.classifier(&classes, || {
            let mut bound =
                Bound::new(&self.kernel, classes.training(x.clone(), self.options.scaling)?)?;
            for warning in &mut bound.training.warnings {
                if warning.kind() == WarningKind::Indefinite {
                    let message = "the kernel is indefinite, so its distances between class means \
                                   are no true ones; a kernel such as rbf has no such doubt";
                    *warning = Warning::new(WarningKind::Indefinite, message);
                }
            }
            bound.training.warnings.extend(unused_class_weights(&self.class_weights));
            let means = Means::new(&mut bound, classes.means(), &self.options.control)?;
            finish(Method::Parzen, bound, Functions::Means(means), &classes, &self.options)
        })
    }
}

impl<L: Class, T: Input> ParzenDensity<L, T> {
    /// An estimator with the given kernel and default settings.
    pub fn new(kernel: impl Kernel<T>) -> Self {
        let (class_weights, options) = Default::default();
        Self { kernel: Arc::new(kernel), class_weights, options, has_priors: false }
    }

    /// Sets the prior of every class, in place of any class weights. Only their ratios matter.
    pub fn priors(self, priors: impl IntoIterator<Item = (L, f64)>) -> Self {
        let class_weights = ClassWeights { balanced: true, factors: priors.into_iter().collect() };
        Self { class_weights, has_priors: true, ..self }
    }

    class_weight_methods!();
    common_methods!();
    fit_methods!(T);

    fn fit_batch(&self, x: Batch<T>, y: &[L], weights: Option<&[f64]>) -> Result<Classifier<L, T>> {
        self.kernel.validate()?;
        let classes = Classes::new(x.len(), y, weights, &self.class_weights)?;
        let lacks_prior = |label: &&L| !self.class_weights.factors.contains_key(label);
        if let Some(label) = classes.labels.iter().find(lacks_prior).filter(|_| self.has_priors) {
            return Err(error!(
                Parameter,
                "class {label:?} has no prior; give one for every class"
            ));
        }
        let review = Review::new(Method::ParzenDensity, Some(&self.kernel), &self.options, &x);
        review.classifier(&classes, || {
            let training = classes.training(x.clone(), self.options.scaling)?;
            let kernel = with_scotts_rule(&self.kernel, &training.inputs)?;
            let bound = Bound::unchecked(&kernel, training)?;
            let Training { inputs, rows, weights, .. } = &bound.training;
            let mut functions: Vec<Function> = classes.means();
            let (most, mut total) = (weights.iter().copied().fold(0.0, f64::max), 0.0);
            weights.iter().for_each(|weight| total += weight / most);
            for Function { support, coefficients, .. } in &mut functions {
                *coefficients =
                    support.iter().map(|&row| weights[row as usize] / most / total).collect();
            }
            let expansion = Expansion::new(bound.kernel.clone(), inputs, rows, functions);
            let functions = Functions::Densities(Densities::new(expansion, inputs)?);
            finish(Method::ParzenDensity, bound, functions, &classes, &self.options)
        })
    }
}

fn finish<L: Class, T: Input>(
    method: Method,
    bound: Bound<T>,
    functions: Functions<T>,
    classes: &Classes<L>,
    options: &Options,
) -> Result<Classifier<L, T>> {
    let Bound { mut training, gram, .. } = bound;
    let (mut warnings, rows) = (std::mem::take(&mut training.warnings), training.inputs.len());
    // In logarithms a narrow kernel is the nearest neighbour, which is no fault.
    if method == Method::Parzen {
        warnings.extend(narrow_kernel_warning(&*gram, rows));
    }
    options.control.report(rows, rows, None)?;
    let core = Core::new(method, training, functions, Report::new(Vec::new(), warnings));
    Ok(Classifier::new(core, classes.labels.clone()))
}
