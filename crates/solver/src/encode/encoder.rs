//! The encodings of all the columns of a table.

use std::ops::Range;

use rkbs_kernel::{Cell, Kind, Points, Reading, Result, Schema, SparseBuilder, ensure};
use serde::{Deserialize, Serialize};

use super::category::{Category, MISSING};
use super::cells::{kind_of, number_or_word};
use super::date::Date;
use super::encoding::Encoding;
use super::number::Number;
use super::text::Text;

/// Features are held sparse if they are more than this, and than [`DENSE_GROWTH`] for each column.
const DENSE_FEATURES: usize = 256;
const DENSE_GROWTH: usize = 8;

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

impl Encoder {
    /// Learns the medians, levels, cycles and words of a table.
    pub fn fit(points: &Points) -> Self {
        if !points.is_table() || points.is_empty() {
            return Self::default();
        }
        let kinds = Vec::from_iter((0..points.features()).map(|column| kind_of(points, column)));
        // A standardised number adds about 2 to a squared distance, as a text of length 1 does. At
        // this length the texts together count as much as the other columns together.
        let texts = kinds.iter().filter(|&&kind| kind == Kind::Text).count();
        let text_length = ((kinds.len() - texts) as f64 / texts.max(1) as f64).max(1.0).sqrt();
        let mut sparse_columns = vec![Vec::new(); points.features()];
        if points.is_sparse() {
            let entries = points.rows().flat_map(|row| row.entries());
            entries.for_each(|(column, value)| sparse_columns[column].push(value));
        }
        let encoding = |(column, stored): (usize, Vec<f64>)| {
            let values = || points.rows().map(move |row| row.get(column));
            let name = |value| match points.cell(column, value) {
                Cell::Level(name) => name,
                _ => MISSING,
            };
            let cell = |value| number_or_word(points, column, value);
            match kinds[column] {
                Kind::Number if points.is_sparse() && points.levels(column).is_none() => {
                    Encoding::Number(Number::fit(stored.into_iter().map(cell), points.len()))
                }
                Kind::Number => Encoding::Number(Number::fit(values().map(cell), points.len())),
                Kind::Category => Encoding::Category(Category::fit(values().map(name))),
                Kind::Date => Encoding::Date(Date::fit(values().collect())),
                Kind::Text => Encoding::Text(Text::fit(values().map(name), text_length)),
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
        let is_category = |at: &usize| self.columns[*at].kind() == Kind::Category;
        (!self.columns.is_empty()).then(|| (0..self.columns.len()).filter(is_category).collect())
    }

    /// Makes a schema tell the kinds of these columns, or refuses one that tells others.
    pub(crate) fn describe(&self, schema: &mut Schema) -> Result<()> {
        schema.categories = self.categories();
        let kinds = || self.columns.iter().map(Encoding::kind);
        if schema.readings.is_empty() && kinds().any(|it| matches!(it, Kind::Date | Kind::Text)) {
            schema.readings = kinds().map(Reading::from).collect();
        }
        ensure!(
            self.columns.is_empty()
                || schema.readings.is_empty()
                || kinds().eq(schema.readings.iter().map(|reading| reading.kind)),
            Data,
            "the schema gives the columns other kinds than they had in training"
        );
        Ok(())
    }

    /// Whether each column is one feature, so that plain points stay as they are.
    pub fn is_identity(&self) -> bool {
        self.columns.iter().all(|column| column.kind() == Kind::Number && column.width() == 1)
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

    /// Whether a feature is a number or an instant. Only those are scaled.
    pub fn is_measure(&self, feature: usize) -> bool {
        let column = self.column_of(feature);
        self.columns.get(column).is_none_or(|encoding| {
            encoding.measure().is_some() && feature == self.features_of(column).start
        })
    }

    /// A name for each feature, such as `age`, `age=(missing)`, `plan=basic` or `remark: too slow`,
    /// from one for each column.
    pub fn feature_names(&self, columns: &[String]) -> Vec<String> {
        let names = |(at, name): (usize, &String)| match self.columns.get(at) {
            Some(encoding) => encoding.names(name),
            None => vec![name.clone()],
        };
        columns.iter().enumerate().flat_map(names).collect()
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
            "the points have categories or missing values, but those of training were no table, so there \
             are no levels or medians for them"
        );
        let given = points.features();
        let known = self.columns.len();
        ensure!(
            given == known || (given < known && points.is_sparse()),
            Data,
            "the points have {given} columns, but the table of training had {known}"
        );
        let finders = Vec::from_iter(self.columns.iter().map(Encoding::finder));
        let is_coded =
            |&at: &usize| self.columns[at].kind() != Kind::Number || points.levels(at).is_some();
        let coded = Vec::from_iter((0..known).filter(is_coded));
        let mut builder = SparseBuilder::default();
        let mut cells = Vec::new();
        for row in points.rows() {
            // A zero is no entry, yet it may mean a level or a date.
            cells.extend(row.entries().chain(coded.iter().map(|&column| (column, 0.0))));
            cells.sort_by_key(|cell| cell.0);
            cells.dedup_by_key(|cell| cell.0);
            for (column, value) in cells.drain(..) {
                let first = self.features_of(column).start;
                let set = |place: usize, value| builder.push((first + place) as u32, value);
                let finder = finders[column].as_ref();
                self.columns[column].encode(points, column, value, finder, set)?;
            }
            builder.end_row();
        }
        let features = self.features(known);
        let stays_sparse =
            points.is_sparse() || features > DENSE_FEATURES.max(DENSE_GROWTH * known);
        builder.finish(features).map(|x| if stays_sparse { x } else { x.to_dense() })
    }

    /// The cells of a column that training did not prepare for: levels and words among numbers
    /// without an indicator of their own, and missing values where it had none.
    pub fn unseen<'a>(&self, points: &'a Points, column: usize) -> Vec<Cell<'a>> {
        let Some(encoding) = self.columns.get(column) else { return Vec::new() };
        let finder = encoding.finder();
        let is_unknown = |cell| finder.as_ref().is_none_or(|finder| finder.level(cell).is_none());
        let values = points.rows().map(|row| row.get(column));
        match encoding.measure() {
            Some(measure) => values
                .map(|value| number_or_word(points, column, value))
                .filter(|&cell| match cell {
                    Cell::Number(_) => false,
                    Cell::Level(_) => is_unknown(cell),
                    Cell::Missing => !measure.flagged,
                })
                .collect(),
            None if encoding.kind() == Kind::Text => Vec::new(),
            None => values.map(|it| points.cell(column, it)).filter(|&it| is_unknown(it)).collect(),
        }
    }

    /// Refuses a stored encoder that does not fit a model of this many columns.
    pub(crate) fn validate(&self, columns: usize) -> Result<()> {
        ensure!(
            [0, columns].contains(&self.columns.len())
                && self.columns.iter().all(Encoding::is_sound),
            Model,
            "the encoder needs a median or sorted levels for each of the {columns} columns, with \
             ranges and cycles in order, and a count for each word of a text"
        );
        Ok(())
    }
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
