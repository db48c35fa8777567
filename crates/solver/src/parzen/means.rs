//! Finding the class means in a kernel's feature space.

use rkbs_kernel::{Input, Result, ensure};

use crate::class::pairs;
use crate::control::Control;
use crate::model::{Expansion, Means};
use crate::svm::fit::Bound;
use crate::{Function, Warning, WarningKind};

/// Cycles between chances to cancel: a small part of a second.
const CYCLES_PER_REPORT: f64 = 3e8;

/// Says that a pair of classes cannot be told apart.
pub(crate) fn same_means_warning() -> Warning {
    let message = "two classes have the same mean in the feature space, so their score is constant";
    Warning::new(WarningKind::ConstantModel, message)
        .hint("use a narrower kernel or space, or another one")
}

impl<T: Input> Means<T> {
    /// Takes the mean of each class as a function of the training inputs.
    pub fn new(bound: &mut Bound<T>, mut means: Vec<Function>, control: &Control) -> Result<Self> {
        let (classes, products) = (means.len(), products(bound, &means, control)?);
        let at = |first: usize, second: usize| products[first * classes + second];
        let mut distances = Vec::new();
        let mut any_same = false;
        for (a, b) in pairs(classes) {
            let square = at(a, a) + at(b, b) - at(a, b) - at(b, a);
            let rounding = (1e-14 * (at(a, a).abs() + at(b, b).abs())).max(f64::MIN_POSITIVE);
            ensure!(
                square >= -1e4 * rounding,
                Parameter,
                "the kernel is indefinite and gives two class means the squared distance \
                 {square:.3e}",
                hint = "use a positive definite kernel such as rbf"
            );
            any_same |= square <= rounding;
            distances.push(square.max(rounding).sqrt());
        }
        let training = &mut bound.training;
        training.warnings.extend(any_same.then(same_means_warning));
        means
            .iter_mut()
            .enumerate()
            .for_each(|(class, mean)| mean.offset = -at(class, class) / 2.0);
        let expansion =
            Expansion::new(bound.kernel.clone(), &training.inputs, &training.rows, means);
        Ok(Self { expansion, distances })
    }
}

/// The inner products of all means, from one pass over the training inputs.
fn products<T: Input>(bound: &Bound<T>, means: &[Function], control: &Control) -> Result<Vec<f64>> {
    let (inputs, classes) = (&bound.training.inputs, means.len());
    let sums = Expansion::new(bound.kernel.clone(), inputs, &bound.training.rows, means.to_vec());
    let terms = means.iter().enumerate().flat_map(|(class, mean)| {
        mean.support.iter().zip(&mean.coefficients).map(move |(&row, &share)| (class, row, share))
    });
    let step = (CYCLES_PER_REPORT / (bound.gram.cost() * inputs.len() as f64)) as usize;
    let (terms, step) = (Vec::from_iter(terms), step.clamp(16, 2048));
    let mut products = vec![0.0; classes * classes];
    for (index, terms) in terms.chunks(step).enumerate() {
        control.report(index * step, inputs.len(), None)?;
        let some = inputs.gather(terms.iter().map(|term| term.1 as usize));
        let values = sums.map_rows(&some, classes, &|values, out| out.copy_from_slice(values))?;
        for (&(class, _, share), values) in terms.iter().zip(values.chunks_exact(classes)) {
            let row = products[class * classes..].iter_mut().zip(values);
            row.for_each(|(product, value)| *product += share * value);
        }
    }
    Ok(products)
}
