//! The class with the most votes, from the pairs of only a few classes.
//!
//! A class that wins all its pairs needs no other pair looked at. So the likeliest class plays its
//! pairs first, and others follow only while they could still lose as few as the best so far.

use rayon::prelude::*;
use rkbs_kernel::gram::{Gram, Packed, Targets};
use rkbs_kernel::simd::Float;

use super::Function;
use super::evaluate::by_query;
use crate::class::pair_number;

/// A query that this many classes leave open has all its pairs computed.
const MOST_PLAYERS: usize = 12;

/// With fewer classes, all pairs of many queries at once take no longer than these few.
const FEWEST_CLASSES: usize = 100;

/// The queries whose kernel values are computed together.
const BLOCK: usize = 16;

/// The number of classes that have this many pairs.
pub(super) fn classes_of(pairs: usize) -> usize {
    (2 * pairs).isqrt() + 1
}

/// The one class with the most votes, unless that is tied or in doubt.
///
/// The class of highest `promise` plays first. `play` writes a class's value against each other,
/// positive in its favour, and returns a bound on their errors.
#[inline(always)]
pub(super) fn winner(
    mut promise: Vec<f64>,
    mut play: impl FnMut(usize, &mut [f64]) -> f64,
) -> Option<usize> {
    let classes = promise.len();
    let mut values = vec![0.0; classes];
    // The pairs that each class has surely lost.
    let mut losses = vec![0; classes];
    let mut has_played = vec![false; classes];
    // The class that can have lost the fewest, and how many.
    let mut best = (0, usize::MAX);
    for _ in 0..MOST_PLAYERS {
        let waiting = (0..classes).filter(|&class| !has_played[class] && losses[class] <= best.1);
        let Some(player) = waiting.max_by(|&a, &b| promise[a].total_cmp(&promise[b])) else {
            let is_alone = (0..classes).all(|class| class == best.0 || losses[class] > best.1);
            return is_alone.then_some(best.0);
        };
        let error = play(player, &mut values);
        has_played[player] = true;
        losses[player] = 0;
        let mut not_won = 0;
        for (rival, &value) in values.iter().enumerate().filter(|entry| entry.0 != player) {
            if !(value + error).is_finite() {
                return None;
            }
            losses[player] += usize::from(value < -error);
            losses[rival] += usize::from(value > error && !has_played[rival]);
            not_won += usize::from(value <= error);
        }
        if not_won < best.1 {
            best = (player, not_won);
            promise.iter_mut().zip(&values).for_each(|(promise, value)| *promise = -value);
        }
    }
    None
}

/// Each query's [`winner`], if the pairs' functions of the first `support` sources are many.
pub(super) fn winners(
    gram: &dyn Gram,
    functions: &[Function],
    support: usize,
    queries: Targets<'_>,
) -> Option<Vec<Option<usize>>> {
    let classes = classes_of(functions.len());
    // The scores of a kernel of finite rank come from its weights, and so round otherwise.
    let has_kernel_terms = support > 0 && gram.factored().is_none();
    if classes < FEWEST_CLASSES || !has_kernel_terms || queries.rows.is_empty() {
        return None;
    }
    gram.accepts(queries).ok()?;
    let sources = Vec::from_iter(0..support as u32);
    let elect = |kernel: &[f64]| {
        let play = |player: usize, values: &mut [f64]| play(functions, kernel, player, values);
        kernel.iter().all(|value| value.is_finite()).then(|| winner(vec![0.0; classes], play))?
    };
    let of_block = |rows: &[u32]| {
        let block = Packed::<f64>::new(gram, queries.with_rows(rows)).block(&sources);
        Vec::from_iter(by_query(&block, rows.len()).chunks(support).map(elect))
    };
    Some(queries.rows.par_chunks(BLOCK).flat_map_iter(of_block).collect())
}

/// The error allows for the other order in which the scores add the same terms.
fn play(functions: &[Function], kernel: &[f64], player: usize, values: &mut [f64]) -> f64 {
    let classes = values.len();
    let mut error = 0.0_f64;
    for rival in (0..classes).filter(|&rival| rival != player) {
        let (pair, sign) = pair_number(classes, rival, player);
        let Function { support, coefficients, offset } = &functions[pair];
        let terms = support.iter().zip(coefficients).map(|(&at, c)| c * kernel[at as usize]);
        let (sum, size) = terms
            .fold((*offset, offset.abs()), |(sum, size), term| (sum + term, size + term.abs()));
        values[rival] = sign * sum;
        error = error.max(2.0 * (support.len() + 1) as f64 * f64::UNIT * size);
    }
    error
}
