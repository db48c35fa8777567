//! How the columns of a table become features.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use rkbs_kernel::{Cell, Points, Result, Schema, SparseBuilder, ensure, error};
use rkbs_table::number::as_number;
use serde::{Deserialize, Serialize};

/// A column with at most this many levels keeps them all.
const FEW_LEVELS: usize = 100;
/// Any other keeps the levels with at least this many rows.
const LEAST_ROWS: usize = 3;
/// Of those it keeps at most this many, the commonest.
const MOST_LEVELS: usize = 1000;
/// Features are held sparse if they are more than this, and than [`DENSE_GROWTH`] for each column.
const DENSE_FEATURES: usize = 256;
const DENSE_GROWTH: usize = 8;
/// The name of the level that a gap in a category is.
const GAP: &str = "";

/// Turns a table into plain numbers. Each column gets a contiguous run of features.
///
/// One that was fitted on points that are no table has no columns, and passes plain points through.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Encoding>", into = "Vec<Encoding>")]
pub struct Encoder {
    columns: Vec<Encoding>,
    /// Where each column's features end.
    ends: Vec<usize>,
}

/// What becomes of one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs)]
pub enum Encoding {
    /// The number, or for a gap the median. If training had gaps, an indicator of them follows.
    Number { median: f64, flagged: bool },
    /// An indicator for each level, sorted by name. If some were pooled, one more follows for all
    /// other levels; if not, an unknown level sets no indicator.
    Category { levels: Vec<String>, pooled: bool },
}

impl Encoding {
    fn width(&self) -> usize {
        match self {
            Self::Number { flagged, .. } => 1 + usize::from(*flagged),
            Self::Category { levels, pooled } => levels.len() + usize::from(*pooled),
        }
    }

    /// From the values that are not zero, among `rows` in all.
    fn of_numbers(mut values: Vec<f64>, rows: usize) -> Self {
        let zeros = rows - values.len();
        values.retain(|value| !value.is_nan());
        let count = values.len() + zeros;
        let flagged = count < rows;
        if zeros > values.len() || count == 0 {
            return Self::Number { median: 0.0, flagged };
        }
        values.resize(count, 0.0);
        let mut ranked = |rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1;
        Self::Number { median: ranked((count - 1) / 2).midpoint(ranked(count / 2)), flagged }
    }

    fn of_codes(codes: impl Iterator<Item = f64>, names: &[String]) -> Self {
        let mut counts = BTreeMap::<&str, usize>::new();
        for code in codes {
            *counts.entry(if code.is_nan() { GAP } else { &names[code as usize] }).or_default() +=
                1;
        }
        let mut kept = Vec::from_iter(counts);
        let seen = kept.len();
        if seen > FEW_LEVELS {
            kept.retain(|&(_, rows)| rows >= LEAST_ROWS);
            kept.sort_by_key(|&(_, rows)| Reverse(rows));
            kept.truncate(MOST_LEVELS);
            kept.sort();
        }
        let levels = Vec::from_iter(kept.into_iter().map(|(name, _)| name.to_owned()));
        Self::Category { pooled: levels.len() < seen, levels }
    }
}

impl Encoder {
    /// Learns the medians and levels of a table.
    pub fn fit(points: &Points) -> Self {
        if !points.is_table() || points.is_empty() {
            return Self::default();
        }
        let cells = |column: usize| points.rows().map(move |row| row.get(column));
        let mut sparse_columns = vec![Vec::new(); points.features()];
        if points.is_sparse() {
            let entries = points.rows().flat_map(|row| row.entries());
            entries.for_each(|(column, value)| sparse_columns[column].push(value));
        }
        let encoding = |(column, stored): (usize, Vec<f64>)| match points.levels(column) {
            Some(names) => Encoding::of_codes(cells(column), names),
            None if points.is_sparse() => Encoding::of_numbers(stored, points.len()),
            None => {
                Encoding::of_numbers(cells(column).filter(|&v| v != 0.0).collect(), points.len())
            }
        };
        Vec::from_iter(sparse_columns.into_iter().enumerate().map(encoding)).into()
    }

    /// What becomes of each column. It is empty if the training points were no table.
    pub fn columns(&self) -> &[Encoding] {
        &self.columns
    }

    /// The columns that are categories, if the training points were a table.
    pub(crate) fn categories(&self) -> Option<Vec<usize>> {
        let is_category = |at: &usize| matches!(self.columns[*at], Encoding::Category { .. });
        (!self.columns.is_empty()).then(|| (0..self.columns.len()).filter(is_category).collect())
    }

    /// Whether each column is one feature, so that plain points stay as they are.
    pub fn is_identity(&self) -> bool {
        self.columns.iter().all(|column| matches!(column, Encoding::Number { flagged: false, .. }))
    }

    /// The number of features that this many columns become.
    pub fn features(&self, columns: usize) -> usize {
        self.ends.last().copied().unwrap_or(columns)
    }

    /// The features of one column.
    pub fn features_of(&self, column: usize) -> Range<usize> {
        match self.ends.get(column) {
            Some(&end) => end - self.columns[column].width()..end,
            None => column..column + 1,
        }
    }

    /// The column that a feature comes from.
    pub fn column_of(&self, feature: usize) -> usize {
        if self.ends.is_empty() {
            feature
        } else {
            self.ends.partition_point(|&end| end <= feature)
        }
    }

    /// Whether a feature is 1 for a level or a gap, and else 0. Such a one is never scaled.
    pub fn is_indicator(&self, feature: usize) -> bool {
        let column = self.column_of(feature);
        match self.columns.get(column) {
            Some(Encoding::Number { .. }) => feature > self.features_of(column).start,
            Some(Encoding::Category { .. }) => true,
            None => false,
        }
    }

    /// A name for each feature, such as `age`, `age=(missing)` or `plan=basic`, from one for each
    /// column.
    pub fn feature_names(&self, columns: &[String]) -> Vec<String> {
        let mut names = Vec::new();
        for (at, column) in columns.iter().enumerate() {
            let named = |level: &str| match level {
                GAP => format!("{column}=(missing)"),
                _ => format!("{column}={level}"),
            };
            match self.columns.get(at) {
                Some(Encoding::Category { levels, pooled }) => {
                    names.extend(levels.iter().map(|level| named(level)));
                    names.extend(pooled.then(|| named("(other)")));
                }
                Some(Encoding::Number { flagged: true, .. }) => {
                    names.extend([column.clone(), named(GAP)]);
                }
                _ => names.push(column.clone()),
            }
        }
        names
    }

    /// The schema of the features, from that of the columns.
    pub fn schema(&self, columns: &Schema) -> Schema {
        if self.is_identity() {
            return columns.clone();
        }
        let numbered = || (1..=self.columns.len()).map(|number| format!("x{number}")).collect();
        let names = columns.feature_names.clone().unwrap_or_else(numbered);
        let mut schema = Schema::default();
        schema.feature_names = Some(self.feature_names(&names));
        schema.label_name = columns.label_name.clone();
        schema
    }

    /// The features of these rows, whose levels are matched by name.
    pub fn transform(&self, points: &Points) -> Result<Points> {
        if self.is_identity() && !points.is_raw() {
            return Ok(points.clone());
        }
        ensure!(
            !self.columns.is_empty(),
            Data,
            "the points have categories or gaps, but those of training were no table, so there \
             are no levels or medians for them"
        );
        let given = points.features();
        let known = self.columns.len();
        ensure!(
            given == known || (given < known && points.is_sparse()),
            Data,
            "the points have {given} columns, but the table of training had {known}"
        );
        let finders = Vec::from_iter(self.columns.iter().map(finder));
        let is_coded = |at: &usize| finders[*at].is_some() || points.levels(*at).is_some();
        let coded = Vec::from_iter((0..known).filter(is_coded));
        let mut builder = SparseBuilder::default();
        let mut cells = Vec::new();
        for row in points.rows() {
            // A zero is no entry, yet as a code it means a level.
            cells.extend(row.entries().chain(coded.iter().map(|&column| (column, 0.0))));
            cells.sort_by_key(|cell| cell.0);
            cells.dedup_by_key(|cell| cell.0);
            for (column, value) in cells.drain(..) {
                let first = self.features_of(column).start as u32;
                match (&self.columns[column], points.cell(column, value)) {
                    (Encoding::Category { levels, pooled }, cell) => {
                        let level = finders[column].as_ref().and_then(|find| find(cell));
                        // Codes from some other encoding would all pass for unknown levels.
                        let is_numeral = |level: &String| as_number(level).is_some();
                        if let (None, Cell::Number(number), false) = (level, cell, pooled) {
                            ensure!(
                                levels.iter().any(is_numeral),
                                Data,
                                "feature {column} is {number}, but held words in training"
                            );
                        }
                        if let Some(place) = level.or(pooled.then_some(levels.len())) {
                            builder.push(first + place as u32, 1.0);
                        }
                    }
                    (&Encoding::Number { median, flagged }, Cell::Gap) => {
                        builder.push(first, median);
                        builder.push(first + 1, f64::from(flagged));
                    }
                    (_, Cell::Number(number)) => builder.push(first, number),
                    (_, Cell::Level(name)) => {
                        let word = || {
                            error!(
                                Data,
                                "feature {column} is {name:?}, but held numbers in training"
                            )
                        };
                        builder.push(first, as_number(name).ok_or_else(word)?);
                    }
                }
            }
            builder.end_row();
        }
        let features = self.features(known);
        let stays_sparse =
            points.is_sparse() || features > DENSE_FEATURES.max(DENSE_GROWTH * known);
        builder.finish(features).map(|x| if stays_sparse { x } else { x.to_dense() })
    }

    /// The cells of a column that training did not prepare for: levels without an indicator of
    /// their own, and gaps where it had none.
    pub fn unseen<'a>(&self, points: &'a Points, column: usize) -> Vec<Cell<'a>> {
        let cells = points.rows().map(|row| points.cell(column, row.get(column)));
        let Some(encoding) = self.columns.get(column) else { return Vec::new() };
        match (encoding, finder(encoding)) {
            (_, Some(find)) => cells.filter(|&cell| find(cell).is_none()).collect(),
            (Encoding::Number { flagged: false, .. }, _) if points.is_raw() => {
                cells.filter(|&cell| cell == Cell::Gap).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Refuses a stored encoder that does not fit a model of this many columns.
    pub(crate) fn validate(&self, columns: usize) -> Result<()> {
        let is_sound = |column: &Encoding| match column {
            Encoding::Number { median, .. } => median.is_finite(),
            Encoding::Category { levels, .. } => {
                column.width() > 0 && levels.is_sorted_by(|a, b| a < b)
            }
        };
        ensure!(
            [0, columns].contains(&self.columns.len()) && self.columns.iter().all(is_sound),
            Model,
            "the encoder needs a median or sorted levels for each of the {columns} columns"
        );
        Ok(())
    }
}

/// For a category, the function that finds a cell among its levels.
///
/// Failing its name, a number is found by value, since one file has `2` where another has `2.0`.
fn finder(encoding: &Encoding) -> Option<impl Fn(Cell<'_>) -> Option<usize>> {
    let Encoding::Category { levels, .. } = encoding else { return None };
    // Larger whole numbers are rounded, and would match their neighbours.
    const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    let key = |number: f64| (number.abs() < EXACT).then_some((number + 0.0).to_bits());
    let by_value = LazyCell::new(move || {
        let entry = |(place, name): (usize, &String)| Some((key(as_number(name)?)?, place));
        HashMap::<u64, usize>::from_iter(levels.iter().enumerate().filter_map(entry))
    });
    Some(move |cell: Cell<'_>| {
        let by_name = |name: &str| levels.binary_search_by(|level| level.as_str().cmp(name)).ok();
        let by_number = |number: f64| by_value.get(&key(number)?).copied();
        match cell {
            Cell::Gap => by_name(GAP),
            Cell::Level(name) => by_name(name).or_else(|| by_number(as_number(name)?)),
            Cell::Number(number) => by_number(number).or_else(|| by_name(&number.to_string())),
        }
    })
}

impl From<Vec<Encoding>> for Encoder {
    fn from(columns: Vec<Encoding>) -> Self {
        let mut end = 0;
        let ends = columns.iter().map(|column| {
            end += column.width();
            end
        });
        Self { ends: ends.collect(), columns }
    }
}

impl From<Encoder> for Vec<Encoding> {
    fn from(encoder: Encoder) -> Self {
        encoder.columns
    }
}
