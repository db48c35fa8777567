//! The two rules. Each takes the weighted mean of each class, as a sum over the training inputs.

use rkbs_kernel::{Input, Result, Setting, SharedKernel};

use super::bandwidth::with_scotts_rule;
use crate::control::Control;
use crate::model::{Densities, Expansion, Functions, Means};
use crate::svm::fit::Bound;
use crate::training::{ClassWeights, Training, narrow_kernel_warning};
use crate::{Function, Warning, WarningKind};

/// Warns of class weights that a rule on class means has no use for.
pub(crate) fn unused_class_weights<L>(weights: &ClassWeights<L>) -> Option<Warning> {
    let message = "class weights do not move a class's mean, so they change nothing here";
    let hint = (Setting::Method.to("parzen-density"), " takes them as priors");
    let any = weights.factors.values().any(|&factor| factor != 0.0 && factor != 1.0);
    any.then(|| Warning::new(WarningKind::Classes, message).hint(hint))
}

pub(crate) fn nearest_mean<T: Input>(
    kernel: &SharedKernel<T>,
    training: Training<T>,
    means: Vec<Function>,
    control: &Control,
) -> Result<(Training<T>, Functions<T>)> {
    let mut bound = Bound::new(kernel, training)?;
    for warning in &mut bound.training.warnings {
        if warning.kind() == WarningKind::Indefinite {
            let message = "the kernel is indefinite, so its distances between class means \
                           are no true ones";
            *warning = Warning::new(WarningKind::Indefinite, message)
                .hint("a kernel such as rbf has no such doubt");
        }
    }
    let means = Means::new(&mut bound, means, control)?;
    let rows = bound.training.inputs.len();
    bound.training.warnings.extend(narrow_kernel_warning(&*bound.gram, rows));
    control.report(rows, rows, None)?;
    Ok((bound.training, Functions::Means(means)))
}

/// In logarithms a narrow kernel is the nearest neighbour, which calls for no warning.
pub(crate) fn densities<T: Input>(
    kernel: &SharedKernel<T>,
    training: Training<T>,
    mut means: Vec<Function>,
    control: &Control,
) -> Result<(Training<T>, Functions<T>)> {
    let kernel = with_scotts_rule(kernel, &training.inputs)?;
    let Bound { training, kernel, .. } = Bound::unchecked(&kernel, training)?;
    let Training { inputs, rows, weights, .. } = &training;
    let most = weights.iter().copied().fold(0.0, f64::max);
    let total: f64 = weights.iter().map(|weight| weight / most).sum();
    for Function { support, coefficients, .. } in &mut means {
        *coefficients = support.iter().map(|&row| weights[row as usize] / most / total).collect();
    }
    let densities = Densities::new(Expansion::new(kernel, inputs, rows, means), inputs)?;
    control.report(rows.len(), rows.len(), None)?;
    Ok((training, Functions::Densities(densities)))
}
