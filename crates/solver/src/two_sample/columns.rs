//! Which columns differ: each one tested alone, with p-values that allow for their number.
//!
//! Numbers get the Anderson–Darling statistic, in which a missing value is the highest value, and
//! categories get Pearson's χ². Both are weighted sums of squares of (share in the first sample −
//! share in the second), over sets of rows that grow along a run.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use rkbs_kernel::{Points, Result, Schema};
use serde::Serialize;

use super::ranks::Statistics;
use super::relabel::{Bits, Labellings};

/// The labellings that one pass over a column serves: one for each bit of a byte.
const LANES: usize = 8;
const BATCH: usize = 1024;
/// Evidence that differs by less is tied.
const ROUNDING: f64 = 1e-7;

/// That of a constant column, which any other passes.
const NO_EVIDENCE: f64 = -1e3;

/// What a test found about one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnTest {
    /// The column's name, which is `x1`, `x2` and so on until the result gets a schema.
    pub name: String,
    /// Its position, from 0.
    pub column: usize,
    /// It allows for the number of columns, by Westfall and Young's step-down method.
    pub p_value: f64,
    /// How much it changed, from 0 to 1. For numbers that is the largest difference in the share of
    /// rows up to some value, and for a category the share that would have to change its level.
    pub change: f64,
}

/// A value, and the row that holds it.
type Entry = (f64, u32);

/// Adds a row to a run's set, whose squared difference of shares then counts with this weight.
struct Step {
    row: u32,
    weight: f32,
}

/// The statistic of one column, and the χ² law that stands in for it when nothing differs.
struct ColumnStatistic {
    runs: Vec<Vec<Step>>,
    mean: f64,
    variance: f64,
    degrees: f64,
    is_ordered: bool,
}

fn are_tied(a: &Entry, b: &Entry) -> bool {
    a.0 == b.0 || (a.0.is_nan() && b.0.is_nan())
}

fn sort(entries: &mut [Entry]) {
    entries.sort_by(|a, b| a.0.is_nan().cmp(&b.0.is_nan()).then(a.0.total_cmp(&b.0)));
}

/// The steps through equal values, of which only the last ends a set that counts.
fn steps(tied: &[Entry], weight: f64) -> impl Iterator<Item = Step> {
    let weight = move |at: usize| if at + 1 == tied.len() { weight as f32 } else { 0.0 };
    tied.iter().enumerate().map(move |(at, entry)| Step { row: entry.1, weight: weight(at) })
}

impl ColumnStatistic {
    /// From the values that are not zero, among `rows` in all. `None` if the column is constant.
    fn of_numbers(mut entries: Vec<Entry>, rows: usize) -> Option<Self> {
        sort(&mut entries);
        let mut groups = Vec::from_iter(entries.chunk_by(are_tied));
        let zeros = rows - entries.len();
        // Runs come from both ends towards one group, whose rows are then never visited.
        let mut middle = groups.len().checked_sub(1)?;
        if zeros > 0 {
            middle = groups.partition_point(|group| group[0].0 < 0.0);
            groups.insert(middle, &[]);
        }
        let share = |group: &[Entry]| if group.is_empty() { zeros } else { group.len() } as f64 / rows as f64;

        // Each cut between two groups adds a square of mean one, weighted by the groups' size.
        let (mut below, mut earlier_odds) = (0.0, 0.0);
        let (mut mean, mut variance) = (0.0, 0.0);
        let mut weights = Vec::new();
        for pair in groups.windows(2) {
            let size = share(pair[0]).midpoint(share(pair[1]));
            below += share(pair[0]);
            weights.push(size / (below * (1.0 - below)));
            // The squared correlation of two cuts is the ratio of their odds.
            let odds = below / (1.0 - below);
            mean += size;
            variance += 2.0 * size * (size + 2.0 * earlier_odds / odds);
            earlier_odds += size * odds;
        }
        let rising = (0..middle).flat_map(|at| steps(groups[at], weights[at]));
        let falling =
            (middle + 1..groups.len()).rev().flat_map(|at| steps(groups[at], weights[at - 1]));
        let runs = vec![rising.collect(), falling.collect()];
        (mean > 0.0).then_some(Self { runs, mean, variance, degrees: 1.0, is_ordered: true })
    }

    /// From the code of every row.
    fn of_categories(mut entries: Vec<Entry>) -> Option<Self> {
        sort(&mut entries);
        let run =
            |level: &[Entry]| steps(level, entries.len() as f64 / level.len() as f64).collect();
        let runs = Vec::from_iter(entries.chunk_by(are_tied).map(run));
        let degrees = (runs.len() - 1) as f64;
        (degrees > 0.0).then_some(Self {
            runs,
            mean: degrees,
            variance: 2.0 * degrees,
            degrees,
            is_ordered: false,
        })
    }

    /// The [`change`](ColumnTest::change) under the first labelling.
    fn change(&self, lanes: &Lanes, sizes: [usize; 2]) -> f64 {
        let (mut largest, mut total) = (0.0_f64, 0.0);
        for run in &self.runs {
            let mut counts = [0.0; 2];
            for &Step { row, weight } in run {
                counts[usize::from(lanes.members[row as usize] & 1 == 0)] += 1.0;
                if weight > 0.0 {
                    let difference =
                        (counts[0] / sizes[0] as f64 - counts[1] / sizes[1] as f64).abs();
                    (largest, total) = (largest.max(difference), total + difference);
                }
            }
        }
        if self.is_ordered { largest } else { total / 2.0 }
    }

    /// The statistic under each labelling, as a normal score (Wilson and Hilferty's), so that
    /// columns of any kind compare. The level of the test does not rest on that approximation.
    fn evidence(&self, lanes: &Lanes) -> [f64; LANES] {
        let mut squares = [0.0; LANES];
        for run in &self.runs {
            let mut differences = [0.0; LANES];
            for &Step { row, weight } in run {
                let coefficients = &lanes.coefficients[usize::from(lanes.members[row as usize])];
                for lane in 0..LANES {
                    differences[lane] += coefficients[lane];
                    squares[lane] += f64::from(weight) * differences[lane] * differences[lane];
                }
            }
        }
        let spread = 2.0 / (9.0 * self.degrees);
        squares.map(|square| {
            let excess = (square - self.mean) * (2.0 / self.degrees / self.variance).sqrt();
            ((1.0 + excess).max(0.0).cbrt() - 1.0 + spread) / spread.sqrt()
        })
    }
}

/// Consecutive labellings side by side.
struct Lanes {
    /// For each row, a bit for each labelling that puts it in the first sample.
    members: Vec<u8>,
    /// For each such byte, the row's coefficients, in standard errors of a difference of means.
    coefficients: Box<[[f64; LANES]; 1 << LANES]>,
}

impl Lanes {
    fn new(bits: &Bits, first: usize, sizes: [usize; 2]) -> Self {
        let [m, n] = sizes.map(|size| size as f64);
        let lanes = 0..LANES.min(bits.numbers.len() - first);
        let byte = |row| {
            let bit = |lane| u8::from(bits.coefficient(first + lane, row) > 0.0) << lane;
            lanes.clone().map(bit).sum()
        };
        let by_bit = [-1.0 / n, 1.0 / m].map(|share| share / (1.0 / m + 1.0 / n).sqrt());
        let coefficients = |byte: usize| std::array::from_fn(|lane| by_bit[byte >> lane & 1]);
        Self {
            members: (0..sizes[0] + sizes[1]).map(byte).collect(),
            coefficients: Box::new(std::array::from_fn(coefficients)),
        }
    }
}

/// Every column, or of sparse points every one that is not all zero, with its statistic if it varies.
fn columns(pooled: &Points) -> Vec<(usize, Option<ColumnStatistic>)> {
    let mut stored: BTreeMap<usize, Vec<Entry>> = BTreeMap::new();
    if pooled.is_sparse() {
        for (row, number) in pooled.rows().zip(0..) {
            row.entries()
                .for_each(|(at, value)| stored.entry(at).or_default().push((value, number)));
        }
    } else {
        stored.extend((0..pooled.features()).map(|at| (at, Vec::new())));
    }
    let column = |(at, mut entries): (usize, Vec<Entry>)| {
        let cells = pooled.rows().map(|row| row.get(at)).zip(0..);
        if pooled.levels(at).is_some() {
            return (at, ColumnStatistic::of_categories(cells.collect()));
        }
        if !pooled.is_sparse() {
            entries.extend(cells.filter(|cell| cell.0 != 0.0));
        }
        (at, ColumnStatistic::of_numbers(entries, pooled.len()))
    };
    stored.into_par_iter().map(column).collect()
}

/// The outcome for all columns.
pub(super) struct ColumnFindings {
    /// The most significant first, and of equals the one that changed most.
    pub tests: Vec<ColumnTest>,
    /// The strongest evidence of any column, under each labelling.
    pub strongest: Statistics,
}

/// Tests each column of the pooled rows. `tick` fails if the job is to stop.
pub(super) fn test(
    pooled: &Points,
    labellings: Labellings,
    tick: &(dyn Fn() -> Result<()> + Sync),
) -> Result<ColumnFindings> {
    let as_given = Labellings { count: 1, ..labellings }.batches(1).next();
    let as_given = Lanes::new(&as_given.expect("one labelling"), 0, labellings.sizes);
    let evidence = |column: &Option<ColumnStatistic>, lanes: &Lanes| {
        column.as_ref().map_or([NO_EVIDENCE; LANES], |column| column.evidence(lanes))
    };
    let observe = |(at, column)| (evidence(&column, &as_given)[0], at, column);
    let mut columns: Vec<_> = columns(pooled).into_par_iter().map(observe).collect();
    columns.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));

    // A column is measured against the strongest of itself and the weaker ones.
    let exceeded = Vec::from_iter(columns.iter().map(|_| AtomicUsize::new(0)));
    let mut strongest = Vec::new();
    for bits in labellings.batches(BATCH) {
        let mut batch = vec![NO_EVIDENCE; bits.numbers.len()];
        batch.par_chunks_mut(LANES).enumerate().try_for_each(|(task, strongest)| {
            tick()?;
            let lanes = Lanes::new(&bits, task * LANES, labellings.sizes);
            for ((observed, _, column), exceeded) in columns.iter().zip(&exceeded) {
                for (most, found) in strongest.iter_mut().zip(evidence(column, &lanes)) {
                    *most = most.max(found);
                }
                let count = strongest.iter().filter(|&&most| most >= observed - ROUNDING).count();
                exceeded.fetch_add(count, Relaxed);
            }
            Result::<()>::Ok(())
        })?;
        strongest.extend(batch);
    }
    let mut p_value = 0.0;
    let tests = columns.iter().zip(exceeded).rev().map(|((_, column, statistic), exceeded)| {
        p_value = f64::max(p_value, exceeded.into_inner() as f64 / labellings.count as f64);
        let change = statistic.as_ref().map_or(0.0, |it| it.change(&as_given, labellings.sizes));
        ColumnTest { name: Schema::default().name_of(*column), column: *column, p_value, change }
    });
    let mut tests = Vec::from_iter(tests);
    tests.sort_by(|a, b| a.p_value.total_cmp(&b.p_value).then(b.change.total_cmp(&a.change)));
    Ok(ColumnFindings { tests, strongest: Statistics::new(strongest, ROUNDING) })
}
