//! Finding the rows that are copies of each other, and not equal by chance.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use rkbs_kernel::{Points, Row};

/// Rows are equal by chance if their cells, drawn column by column, would come together this often.
const CHANCE: f64 = 0.5;
/// Up to this many equal rows are copies even if their labels differ. More are a common case.
const MOST_DISAGREEING: usize = 3;
/// So is a row that makes up more than one part in this many of a table.
const PARTS: usize = 10;
/// A lone column of this many different numbers is a measurement, which does not repeat by chance.
const LEAST_MEASUREMENTS: usize = 30;

fn cells(row: Row<'_>) -> impl Iterator<Item = (usize, u64)> + '_ {
    row.entries().map(|(column, it)| (column, if it.is_nan() { u64::MAX } else { it.to_bits() }))
}

/// Each set of copies. `agree` tells whether two rows have the same label.
pub(crate) fn copies(points: &Points, agree: &dyn Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let hashed = |row: usize| {
        let mut hasher = DefaultHasher::new();
        cells(points.row(row)).for_each(|cell| cell.hash(&mut hasher));
        (hasher.finish(), row)
    };
    let mut order = Vec::from_iter((0..points.len()).map(hashed));
    order.sort_unstable();
    let equals = || order.chunk_by(|a, b| a.0 == b.0);
    let may_be_copies = |set: &Vec<usize>| {
        (2..=(points.len() / PARTS).max(2)).contains(&set.len())
            && (set.len() <= MOST_DISAGREEING || set.iter().all(|&row| agree(row, set[0])))
    };
    let sets = equals().map(|set| Vec::from_iter(set.iter().map(|it| it.1)));
    let mut sets = Vec::from_iter(sets.filter(may_be_copies));
    let distinct = equals().count();
    let is_measured = points.features() == 1 && points.levels(0).is_none();
    if sets.is_empty() || (is_measured && distinct >= LEAST_MEASUREMENTS) {
        return sets;
    }

    // Among the distinct rows, how many have each of those sets' cells, and any in each column.
    let wanted = sets.iter().flat_map(|set| cells(points.row(set[0])));
    let mut counts = HashMap::<_, usize>::from_iter(wanted.map(|cell| (cell, 0)));
    let mut filled = std::collections::BTreeMap::<usize, usize>::new();
    for cell in equals().flat_map(|set| cells(points.row(set[0].1))) {
        counts.entry(cell).and_modify(|count| *count += 1);
        *filled.entry(cell.0).or_default() += 1;
    }
    let log_share = |count: usize| (count.max(1) as f64 / distinct as f64).ln();
    let all_zero: f64 = filled.values().map(|count| log_share(distinct - count)).sum();
    sets.retain(|set| {
        let own =
            |cell: (usize, u64)| log_share(counts[&cell]) - log_share(distinct - filled[&cell.0]);
        distinct as f64 * (all_zero + cells(points.row(set[0])).map(own).sum::<f64>()).exp()
            < CHANCE
    });
    sets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_that_a_few_levels_repeat_are_no_copies() {
        let table = |row: fn(u32) -> [f64; 2]| {
            Points::from_rows(&Vec::from_iter((0..120).map(row))).unwrap()
        };
        let grid = table(|row| [row % 5, row / 5 % 8].map(f64::from));
        assert!(copies(&grid, &|_, _| true).is_empty());
        let measured = table(|row| [row % 40, row % 40 * 7 % 41].map(f64::from));
        let sets = copies(&measured, &|_, _| false);
        assert_eq!(sets.len(), 40);
        assert!(sets.contains(&vec![0, 40, 80]));
        // A town and its region, with outcomes that vary.
        let towns = table(|row| [row % 20, row % 20 / 2].map(f64::from));
        assert!(copies(&towns, &|a, b| a == b).is_empty());
    }
}
