//! Rows that add up the rows above them.

use rkbs_kernel::Decimal;
use rkbs_table::number::as_amount;

use super::record::Record;

/// What the name of a total ends with, as in `Grand total`.
const NAMES: [&str; 6] = ["total", "totals", "subtotal", "sum", "average", "mean"];
/// Only the last few columns of numbers are added up, since that parses their cells twice.
const MOST_COLUMNS: usize = 4;
/// The share by which a total may be off, as its terms were rounded.
const TOLERANCE: f64 = 1e-3;
/// A number equals the sum of fewer terms too easily by chance.
const LEAST_TERMS: usize = 10;

/// The running sums of some columns.
pub(super) struct Totals {
    columns: Vec<Running>,
    mark: Decimal,
}

struct Running {
    column: usize,
    whole: Sum,
    /// Since the last total or header.
    part: Sum,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    value: f64,
    /// Those that are not zero.
    terms: usize,
    largest: f64,
}

pub(super) fn names_total(cell: &str) -> bool {
    let last = cell.trim_end_matches(':').rsplit(' ').next().unwrap_or_default();
    NAMES.iter().any(|name| name.eq_ignore_ascii_case(last))
}

impl Totals {
    pub fn new(holds_numbers: &[bool], delimiter: char) -> Self {
        let columns = (0..holds_numbers.len()).rev().filter(|&at| holds_numbers[at]);
        let start = |column| Running { column, whole: Sum::default(), part: Sum::default() };
        let mark = if delimiter == ';' { Decimal::Comma } else { Decimal::Point };
        Self { columns: columns.take(MOST_COLUMNS).map(start).collect(), mark }
    }

    pub fn add(&mut self, row: &Record) {
        for Running { column, whole, part } in &mut self.columns {
            if let Some(number) =
                as_amount(row.cell(*column), self.mark).filter(|&number| number != 0.0)
            {
                whole.add(number);
                part.add(number);
            }
        }
    }

    pub fn start_part(&mut self) {
        self.columns.iter_mut().for_each(|running| running.part = Sum::default());
    }

    /// Whether a row that is named a total is one: all its numbers are sums, or one is that of many.
    pub fn bear_out_name(&self, row: &Record) -> bool {
        self.match_all(row, 2) || self.matches(row, LEAST_TERMS).any(|is_sum| is_sum)
    }

    /// Whether a row of any name is a total: each of its numbers is the sum of many.
    pub fn prove(&self, row: &Record) -> bool {
        self.match_all(row, LEAST_TERMS)
    }

    fn match_all(&self, row: &Record, least_terms: usize) -> bool {
        let mut matches = self.matches(row, least_terms);
        matches.next() == Some(true) && matches.all(|is_sum| is_sum)
    }

    fn matches(&self, row: &Record, least_terms: usize) -> impl Iterator<Item = bool> {
        self.columns.iter().filter_map(move |Running { column, whole, part }| {
            let number = as_amount(row.cell(*column), self.mark)?;
            Some([whole, part].iter().any(|sum| sum.terms >= least_terms && sum.is(number)))
        })
    }
}

impl Sum {
    fn add(&mut self, number: f64) {
        self.value += number;
        self.terms += 1;
        self.largest = self.largest.max(number.abs());
    }

    /// Terms of both signs may add up to an ordinary value, which proves nothing.
    fn is(&self, number: f64) -> bool {
        number.abs() > self.largest && (number - self.value).abs() <= TOLERANCE * number.abs()
    }
}
