//! Rows that stand for a whole table, with enough of each class.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

/// A rare class gets up to this many rows,
const LEAST_OF_CLASS: usize = 2000;
/// as long as that takes no more than one part in this many of the sample.
const PARTS: usize = 4;

/// How many rows to draw of each class, which has one of these sizes, for about `most` in all.
pub fn sample_sizes(sizes: &[usize], most: usize) -> Vec<usize> {
    let (all, least) = (
        sizes.iter().sum::<usize>().max(1),
        (most / PARTS / sizes.len().max(1)).clamp(1, LEAST_OF_CLASS),
    );
    sizes.iter().map(|&size| (size * most).div_ceil(all).max(least).min(size)).collect()
}

/// About `most` of the `rows`, in rising order, each with the number of rows that it stands for.
pub(crate) fn sample(
    rows: &[usize],
    class_of_row: &[u32],
    most: usize,
    seed: u64,
) -> Vec<(usize, f64)> {
    let mut members =
        vec![Vec::new(); class_of_row.iter().max().map_or(0, |&last| last as usize + 1)];
    rows.iter().for_each(|&row| members[class_of_row[row] as usize].push(row));
    let (sizes, mut random) =
        (Vec::from_iter(members.iter().map(Vec::len)), ChaCha8Rng::seed_from_u64(seed));
    let mut drawn = Vec::new();
    for (members, count) in members.iter().zip(sample_sizes(&sizes, most)) {
        drawn.extend(
            members
                .sample(&mut random, count)
                .map(|&row| (row, members.len() as f64 / count as f64)),
        );
    }
    drawn.sort_unstable_by_key(|row| row.0);
    drawn
}
