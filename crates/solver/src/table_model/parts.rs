//! What each part of the learned kernel adds to a model.

use rkbs_kernel::Points;
use rkbs_kernel::space::SharedSpace;
use rkbs_recipe::TableKernel;

use crate::model::{LearnedPart, LearnedSum};

pub(super) fn describe(space: &SharedSpace, kernel: &TableKernel, features: &Points) -> LearnedSum {
    let parts = kernel.parts(features);
    let total = parts.iter().map(|part| part.size).sum::<f64>().max(f64::MIN_POSITIVE);
    let names = Vec::from_iter(
        parts.iter().map(|it| LearnedPart::new(it.name.into(), Vec::from_iter(it.column))),
    );
    let weights = Vec::from_iter(parts.iter().map(|part| part.weight));
    let shares = Vec::from_iter(parts.iter().map(|part| part.size / total));
    LearnedSum::new(space, &names, &weights, &shares)
}
