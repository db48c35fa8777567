//! Classes, and the pairs of them that each get a function.

use std::fmt::Debug;

/// Any ordered type can label a class: integers, strings, booleans or your own enum.
pub trait Class: Ord + Clone + Debug + Send + Sync + 'static {}

impl<L: Ord + Clone + Debug + Send + Sync + 'static> Class for L {}

/// The most classes that a classifier may have. Their pairs number two million.
pub const MAX_CLASSES: usize = 2000;

/// The pairs of classes, in the order of a model's functions.
pub fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..classes).flat_map(move |first| (first + 1..classes).map(move |second| (first, second)))
}

/// The place of two classes among the [`pairs`], and the sign that makes their function favour the
/// `second`.
pub(crate) fn pair_number(classes: usize, first: usize, second: usize) -> (usize, f64) {
    let [low, high] = [first.min(second), first.max(second)];
    (low * (2 * classes - low - 1) / 2 + high - low - 1, if first == low { 1.0 } else { -1.0 })
}

/// For each pair of classes, the later class's value less the earlier's.
pub(crate) fn differences(values: &[f64]) -> impl Iterator<Item = f64> {
    pairs(values.len()).map(|(first, second)| values[second] - values[first])
}
