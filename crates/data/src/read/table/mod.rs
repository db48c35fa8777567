//! Tables: rows of cells, with a delimiter between them or as ARFF.

mod advice;
pub(super) mod arff;
mod columns;
mod feature;
mod flaws;
mod kind;
mod layout;
mod lookup;
mod number;
mod record;
mod rows;
mod sample;
mod split;
mod survey;
mod useless;

use std::sync::Arc;

use columns::Columns;
use feature::Feature;
use flaws::Flaws;
use kind::Kind;
use layout::Layout;
use number::{Fault, Numbers, flag, is_decorated, is_numeric};
use record::Record;
use rkbs_kernel::{Points, Result, Schema, SparseBuilder, ensure};
use rows::Rows;

use super::extras::Extras;
use super::lines::Lines;
use super::notes::Notes;
use super::options::{LabelColumn, Options, Purpose};
use super::stack::reserve;
use crate::limits::has_room;

pub(super) struct Table {
    pub schema: Arc<Schema>,
    options: Options,
    rows: Rows,
    layout: Layout,
    columns: Columns,
    /// One for each of `columns.features`.
    features: Vec<Feature>,
    numbers: Numbers,
    /// For a sparse file, the feature that each column is.
    feature_of: Option<Vec<Option<usize>>>,
    takes_gaps: bool,
    /// Whether the kinds of the columns are yet to be judged, from the first chunk.
    is_new: bool,
}

/// The features of a chunk's rows, and what is wrong with them.
#[derive(Default)]
struct Chunk {
    rows: usize,
    /// Those of all rows, or for a sparse file those of the current one.
    values: Vec<f64>,
    sparse: SparseBuilder,
    cells: usize,
    flaws: Flaws,
}

impl Table {
    pub fn new(lines: &mut Lines, options: &Options, notes: &mut Notes) -> Result<Box<Self>> {
        let (rows, layout) = Rows::open(lines, options, notes)?;
        let columns = Columns::new(&layout, options, notes)?;
        let is_sparse = layout.sample.first().is_some_and(|row| row.given().is_some());
        let feature = |(at, &column): (usize, &usize)| {
            match first_kind(&layout, &columns, options, at) {
                // Its values are gone by the time that it could be left out.
                Kind::Text if is_sparse => Feature::new(column, Kind::Category),
                kind => Feature::new(column, kind),
            }
        };
        let values = columns.features.iter().flat_map(|&column| layout.values(column));
        let mut table = Self {
            schema: Arc::default(),
            options: options.clone(),
            rows,
            features: columns.features.iter().enumerate().map(feature).collect(),
            numbers: Numbers::new(layout.delimiter, values),
            feature_of: is_sparse.then(|| columns.feature_of(layout.width)),
            takes_gaps: !options.drop_missing
                && !options.numbers_only
                && options.model().is_none_or(|model| model.schema.categories.is_some()),
            is_new: options.expected().is_none(),
            layout,
            columns,
        };
        table.renew_schema();
        Ok(Box::new(table))
    }

    pub fn has_labels(&self) -> bool {
        self.columns.label.is_some()
    }

    /// The name of the label's column, or else its position.
    pub fn label_column(&self) -> Option<String> {
        self.columns.label.map(|column| self.layout.title(column))
    }

    /// The names of the columns whose cells are echoed.
    pub fn kept_names(&self) -> Vec<String> {
        self.columns.kept.iter().map(|&column| self.layout.title(column)).collect()
    }

    /// Reads one chunk, which may be the whole file.
    pub fn read_chunk(
        &mut self,
        lines: &mut Lines,
        is_whole: bool,
        extras: &mut Extras,
        notes: &mut Notes,
    ) -> Result<Points> {
        let mut chunk = Chunk::default();
        let mut row = Record::default();
        if let Some(levels) = self.columns.label.and_then(|label| self.rows.levels(label)) {
            extras.labels.declare(levels);
        }
        let is_for_model = self.options.model().is_some();
        let starts_with_number =
            self.features.iter().any(|feature| feature.column == 0 && feature.kind == Kind::Number);
        let mark_is_text = is_for_model && !starts_with_number;
        while (is_whole || has_room(extras.rows_held(chunk.rows), chunk.cells))
            && self.rows.next(lines, &self.layout, mark_is_text, &mut row, notes)?
        {
            if row.used() == 0 {
                // Answers are matched to rows by their order, so for a model no row may vanish.
                if !is_for_model || row.len() < self.layout.width {
                    continue;
                }
                if self.has_labels() || !self.takes_gaps {
                    extras.echo(self.columns.kept.iter().map(|_| ""), true);
                    notes.count_dropped(|| format!("line {}: every cell is empty", row.line));
                    continue;
                }
            }
            let is_sample = matches!(self.options.purpose, Purpose::Sample(_));
            ensure!(
                row.weight.is_none_or(|weight| weight == 1.0)
                    || !(is_sample || self.options.numbers_only),
                Data,
                "line {}: the row has a weight, which this command cannot use",
                row.line
            );
            let fault = match advice::about_row(&self.layout, &row) {
                None => self.take_row(&row, &mut chunk, extras)?,
                fault => fault,
            };
            extras.echo(self.columns.kept.iter().map(|&column| row.exact(column)), fault.is_some());
            fault.map_or(Ok(()), |fault| notes.drop_row(|| fault.clone()))?;
        }
        if !extras.weights.is_empty() {
            extras.weights.resize(chunk.rows, 1.0);
        }
        self.finish(chunk, notes)
    }

    /// Adds a row to the chunk, or says why it is to be dropped.
    fn take_row(
        &mut self,
        row: &Record,
        chunk: &mut Chunk,
        extras: &mut Extras,
    ) -> Result<Option<String>> {
        let Self { rows, layout, columns, features, numbers, options, .. } = self;
        // A fault either drops the row, or is kept for the error and leaves a gap meanwhile.
        let mut blame = |column: usize, fault: Fault| match fault {
            Fault::Missing | Fault::Word if options.drop_missing => {
                Err(advice::about_cell(layout, row, column, fault))
            }
            _ => {
                chunk.flaws.add(layout, row, column, fault);
                Ok(f64::NAN)
            }
        };
        let given = self.feature_of.as_ref().map(|feature_of| given_features(row, feature_of));
        let count = given.as_ref().map_or(features.len(), Vec::len);
        let start = chunk.values.len();
        reserve(&mut chunk.values, count)?;
        let mut read_cells = || {
            for at in 0..count {
                let feature = &mut features[given.as_ref().map_or(at, |given| given[at])];
                let cell = row.cell(feature.column);
                chunk.values.push(match feature.read(cell, chunk.rows, numbers) {
                    Ok(value) => value,
                    Err(_) if feature.kind != Kind::Number && row.is_literal(feature.column) => {
                        feature.level(cell)
                    }
                    Err(Fault::Missing) if self.takes_gaps => f64::NAN,
                    Err(fault) if feature.kind == Kind::Unknown => {
                        blame(feature.column, fault)?;
                        feature.defer(cell, chunk.rows, fault)
                    }
                    Err(fault) => blame(feature.column, fault)?,
                });
            }
            let weight = columns.weights.map(|column| {
                numbers.parse(row.cell(column)).or_else(|fault| blame(column, fault))
            });
            let weight = weight.transpose()?;
            let label = columns.label.map(|column| {
                if row.is_literal(column) || rows.levels(column).is_some() && !row.is_gap(column) {
                    return Ok(row.cell(column).into());
                }
                numbers
                    .respell(row.cell(column))
                    .or_else(|fault| blame(column, fault).map(|_| "".into()))
            });
            Ok((weight, label.transpose()?))
        };
        let (weight, label) = match read_cells() {
            Ok(read) => read,
            Err(reason) => {
                chunk.values.truncate(start);
                return Ok(Some(reason));
            }
        };
        if let Some(weight) = weight.into_iter().chain(row.weight).reduce(|a, b| a * b) {
            extras.weights.resize(chunk.rows, 1.0);
            extras.weights.push(weight);
        }
        label.map_or(Ok(()), |label| extras.labels.push(&label, row.line))?;
        if let Some(given) = given {
            let entries = given.into_iter().zip(chunk.values.drain(..));
            entries.for_each(|(feature, value)| chunk.sparse.push(feature as u32, value));
            chunk.sparse.end_row();
        }
        chunk.rows += 1;
        chunk.cells += count;
        Ok(None)
    }

    fn finish(&mut self, mut chunk: Chunk, notes: &mut Notes) -> Result<Points> {
        let width = self.features.len();
        for (at, feature) in self.features.iter_mut().enumerate() {
            if feature.kind == Kind::Unknown {
                feature.settle(chunk.values.iter_mut().skip(at).step_by(width));
                if feature.kind == Kind::Text {
                    chunk.flaws.forgive(feature.column);
                }
            }
        }
        chunk.flaws.check(&self.layout, self.columns.label, &self.options)?;
        let mut levels = Vec::from_iter(self.features.iter_mut().map(Feature::take_levels));
        let is_judged = std::mem::take(&mut self.is_new) && chunk.rows > 0;
        let points = if self.feature_of.is_some() {
            let points = chunk.sparse.finish_table(levels)?;
            if points.is_mostly_filled() { points.to_dense() } else { points }
        } else {
            if is_judged {
                let reasons =
                    useless::judge(&self.layout, &self.features, &chunk.values, &levels, notes)?;
                if reasons.iter().any(Option::is_some) {
                    useless::remove(&mut chunk.values, &reasons);
                    useless::remove(&mut levels, &reasons);
                    useless::remove(&mut self.features, &reasons);
                    useless::remove(&mut self.columns.features, &reasons);
                    self.columns.is_selective = true;
                }
            }
            chunk.values.shrink_to_fit();
            Points::from_cells(chunk.values, levels)?
        };
        if is_judged {
            self.renew_schema();
            if self.options.label == LabelColumn::Usual {
                survey::doubt_label(&self.layout, &self.columns, notes);
            }
            survey::remark(&self.layout, &self.columns, &points, notes);
        }
        Ok(points)
    }

    fn renew_schema(&mut self) {
        let is_category =
            |at: &usize| matches!(self.features[*at].kind, Kind::Category | Kind::Text);
        let categories = (0..self.features.len()).filter(is_category).collect();
        self.schema = Arc::new(match self.options.model() {
            Some(model) => model.schema.clone(),
            None => self.columns.schema(&self.layout, categories),
        });
    }
}

/// The kind of a feature, as far as it is known before its cells are read.
fn first_kind(layout: &Layout, columns: &Columns, options: &Options, feature: usize) -> Kind {
    let column = columns.features[feature];
    let is_amount = |cell: &str| is_numeric(cell) || flag(cell).is_some() || is_decorated(cell);
    if let Some(expected) = options.expected() {
        let categories = expected.schema.categories.as_deref().unwrap_or_default();
        return if categories.binary_search(&feature).is_ok() {
            Kind::Category
        } else {
            Kind::Number
        };
    }
    match layout.declared.get(column) {
        _ if options.numbers_only => Kind::Number,
        _ if columns.is_categorical[column] => Kind::Category,
        Some(&declared) => declared,
        None if !options.drop_missing => Kind::Unknown,
        // Rows are dropped as they come, so the first ones must decide whether a word is a stray.
        None if layout.values(column).any(is_amount) => Kind::Number,
        None if layout.values(column).next().is_none() => Kind::Number,
        None => Kind::Text,
    }
}

/// The features that a row of a sparse file gives, in order.
fn given_features(row: &Record, feature_of: &[Option<usize>]) -> Vec<usize> {
    let mut features: Vec<usize> = match row.given() {
        Some(columns) => columns.iter().filter_map(|&column| feature_of[column]).collect(),
        None => feature_of.iter().flatten().copied().collect(),
    };
    features.sort_unstable();
    features
}
