//! Choosing the rows that a round may move, and the active set.

use crate::loss::DualRow;

/// The most rows in a block, whose matrix is the only one held.
pub(super) const LARGEST_BLOCK: usize = 3072;

/// The most bounded rows that a block takes from each end.
const INTAKE: usize = 384;

/// The `count` rows of highest priority.
fn foremost(mut rows: Vec<(f64, usize)>, count: usize) -> impl Iterator<Item = usize> {
    // Ties are broken by a scramble of the position, so that sorted data does not matter.
    let scrambled = |position: usize| (position as u32).wrapping_mul(0x9e37_79b9);
    if rows.len() > count {
        rows.select_nth_unstable_by(count, |a, b| {
            b.0.total_cmp(&a.0).then_with(|| scrambled(a.1).cmp(&scrambled(b.1)))
        });
    }
    rows.into_iter().take(count).map(|row| row.1)
}

/// Up to `most_free` free rows, and the worst of the bounded rows that may rise and of those that
/// may fall. How many of each, `intake` says from the number that violate optimality.
fn choose(
    terms: &[DualRow],
    errors: &[f64],
    most_free: usize,
    intake: impl Fn(usize) -> usize,
) -> Vec<usize> {
    let [mut free, mut rising, mut falling] = [const { Vec::new() }; 3];
    for (position, (term, &error)) in terms.iter().zip(errors).enumerate() {
        let [up, down] = term.violations(error);
        match (term.is_free(), up >= down) {
            (true, _) => free.push((up.max(down), position)),
            (false, true) => rising.push((up, position)),
            (false, false) => falling.push((down, position)),
        }
    }
    let violators = rising.iter().chain(&falling).filter(|row| row.0 > 0.0).count();
    let mut chosen = Vec::from_iter(foremost(free, most_free));
    for end in [rising, falling] {
        chosen.extend(foremost(end, intake(violators)));
    }
    chosen.sort_unstable();
    chosen
}

/// The next block, from each row's error y − f(x) − offset.
pub(super) fn block(terms: &[DualRow], errors: &[f64]) -> Vec<usize> {
    choose(terms, errors, LARGEST_BLOCK - 2 * INTAKE, |violators| (violators + 64).min(INTAKE))
}

/// The rows worth watching until the next look at all of them.
pub(super) fn active_set(terms: &[DualRow], errors: &[f64]) -> Vec<usize> {
    choose(terms, errors, usize::MAX, |violators| (violators + 2 * INTAKE).min(5 * INTAKE))
}
