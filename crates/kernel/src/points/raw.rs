//! Points that are the cells of a table, perhaps with categories and missing values.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Points, Row, Storage, Tabular};
use crate::{Kind, Result, Schema, ensure};

/// What one cell of a table holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// A finite number.
    Number(f64),
    /// The name of a category's level.
    Level(&'a str),
    /// Nothing.
    Missing,
}

/// Gives the names of levels their codes, in the order in which they first come.
#[derive(Clone, Debug, Default)]
pub struct Levels(HashMap<String, u32>);

impl Levels {
    /// The code of a name that has come before.
    pub fn get(&self, name: &str) -> Option<u32> {
        self.0.get(name).copied()
    }

    /// The code of a name, which may be new.
    pub fn code(&mut self, name: &str) -> u32 {
        let next = self.0.len() as u32;
        self.get(name).unwrap_or_else(|| *self.0.entry(name.into()).or_insert(next))
    }

    /// How many names have come.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The names, in the order of their codes.
    pub fn into_names(self) -> Vec<String> {
        let mut names = vec![String::new(); self.0.len()];
        self.0.into_iter().for_each(|(name, code)| names[code as usize] = name);
        names
    }
}

/// For each column, the names of its levels if it is a category.
pub(super) type ColumnLevels = Arc<[Option<Vec<String>>]>;

impl Points {
    /// Whether the set has levels, dates or missing values, as a table may. A missing value is held
    /// as NaN, a date as seconds, and a category's cell as a position among its
    /// [`levels`](Self::levels).
    ///
    /// Estimators and their models take such a set as it is. For anything else,
    /// `Scaler::fit` and `transform` turn it into plain numbers.
    pub fn is_raw(&self) -> bool {
        let has_dates = |schema: &Schema| schema.readings.iter().any(|it| it.kind == Kind::Date);
        self.0.table.as_ref().is_some_and(|table| table.is_raw || has_dates(&table.schema))
    }

    /// The names of a column's levels, if it is a category.
    pub fn levels(&self, column: usize) -> Option<&[String]> {
        self.0.table.as_ref()?.levels.get(column)?.as_deref()
    }

    /// What the columns mean, if the set came from a table. A model that is fitted on it keeps that.
    pub fn schema(&self) -> Option<&Schema> {
        Some(&self.0.table.as_ref()?.schema)
    }
}

#[doc(hidden)]
impl Points {
    /// A dense table from finite numbers, codes and NaN laid out row after row, and each column's levels.
    pub fn from_cells(values: Vec<f64>, levels: Vec<Option<Vec<String>>>) -> Result<Self> {
        Storage::dense(values, levels.len())?.into_sized_table(levels.into())
    }

    /// The same table with this schema.
    pub fn described(mut self, schema: Schema) -> Self {
        Arc::make_mut(&mut self.0)
            .table
            .iter_mut()
            .for_each(|it| it.schema = schema.clone().into());
        self
    }

    /// These columns of a table, yet to be described.
    pub fn pick(self, columns: &[usize]) -> Self {
        if columns.iter().copied().eq(0..self.features()) {
            return self;
        }
        let mut storage = Storage::empty(columns.len(), self.is_sparse());
        for row in self.rows() {
            storage.push(Row::dense(&Vec::from_iter(columns.iter().map(|&at| row.get(at)))));
        }
        let levels = columns.iter().map(|&at| self.levels(at).map(Vec::from)).collect();
        storage.into_table(levels, Arc::default(), Some(self))
    }

    /// The table that these columns were picked from, or else this one.
    pub fn before_picking(&self) -> &Self {
        self.0.table.as_ref().and_then(|table| table.before_picking.as_ref()).unwrap_or(self)
    }

    /// The same rows, with these finite numbers, codes or missing values in one column.
    pub fn with_column(&self, column: usize, cells: &[f64]) -> Self {
        let mut storage = Storage::empty(self.features(), self.is_sparse());
        for (row, &cell) in self.rows().zip(cells) {
            let before = row.entries().filter(|entry| entry.0 < column).chain([(column, cell)]);
            let entries = before.chain(row.entries().filter(|entry| entry.0 > column));
            let entries = entries.filter(|entry| entry.1 != 0.0);
            let (indices, values): (Vec<_>, Vec<_>) = entries.map(|(at, x)| (at as u32, x)).unzip();
            storage.push(Row::sparse(&indices, &values));
        }
        self.alike(storage)
    }

    /// Other rows of the same columns.
    pub(super) fn alike(&self, storage: Storage) -> Self {
        match &self.0.table {
            Some(table) => storage.into_table(table.levels.clone(), table.schema.clone(), None),
            None => Self(Arc::new(storage)),
        }
    }

    /// Whether the set came from a table, so that later rows may have missing values even if it has
    /// none.
    pub fn is_table(&self) -> bool {
        self.0.table.is_some()
    }

    /// What a value means in the given column.
    pub fn cell(&self, column: usize, value: f64) -> Cell<'_> {
        match self.levels(column) {
            _ if value.is_nan() => Cell::Missing,
            Some(levels) => Cell::Level(&levels[value as usize]),
            None => Cell::Number(value),
        }
    }

    /// Refuses a raw set, for what computes on plain numbers alone.
    pub fn require_numbers(&self) -> Result<()> {
        ensure!(
            !self.is_raw(),
            Data,
            "the points have dates, text, categories or missing values, where plain numbers are needed",
            hint = "a Scaler that is fitted on them encodes them"
        );
        Ok(())
    }

    /// Rows of several sets as one. A column that is a category in any is one in the result, with
    /// levels matched by name.
    pub fn pool<'a>(rows: impl Iterator<Item = (&'a Self, usize)> + Clone) -> Self {
        let sets = rows.clone().map(|(set, _)| set);
        let width = sets.clone().map(Self::features).max().unwrap_or(0);
        let sparse = sets.clone().any(|set| set.is_sparse() || set.features() < width);
        if !sets.clone().any(Self::is_raw) {
            return Self::collect(rows.map(|(set, row)| set.row(row)), width, sparse);
        }
        let is_category = |column| sets.clone().any(|set| set.levels(column).is_some());
        let mut levels = Vec::from_iter((0..width).map(|at| is_category(at).then(Levels::default)));
        let mut storage = Storage::empty(width, sparse);
        let mut values = vec![0.0; width];
        for (set, row) in rows {
            set.row(row).write_dense(&mut values);
            for (column, (value, levels)) in values.iter_mut().zip(&mut levels).enumerate() {
                let Some(levels) = levels else { continue };
                *value = match set.cell(column, *value) {
                    Cell::Level(name) => levels.code(name).into(),
                    Cell::Number(number) => levels.code(&number.to_string()).into(),
                    Cell::Missing => f64::NAN,
                };
            }
            storage.push(Row::dense(&values));
        }
        let levels = levels.into_iter().map(|l| l.map(Levels::into_names)).collect();
        // Without the kinds, dates would pass for numbers, and text for categories.
        let kinds = sets.clone().find_map(Self::schema).map(|first| Schema {
            categories: first.categories.clone(),
            readings: first.readings.clone(),
            ..Schema::default()
        });
        storage.into_table(levels, kinds.unwrap_or_default().into(), None)
    }

    /// Whether two sets of one shape hold the same numbers, missing values and names of levels.
    pub(super) fn has_cells_of(&self, other: &Self) -> bool {
        self.rows().zip(other.rows()).all(|(a, b)| {
            (0..self.features()).all(|at| self.cell(at, a.get(at)) == other.cell(at, b.get(at)))
        })
    }
}

impl Storage {
    fn into_table(
        mut self,
        levels: ColumnLevels,
        schema: Arc<Schema>,
        before_picking: Option<Points>,
    ) -> Points {
        let is_raw = levels.iter().any(Option::is_some) || self.values.iter().any(|v| v.is_nan());
        self.table = Some(Tabular { levels, schema, is_raw, before_picking });
        Points(Arc::new(self))
    }

    pub(super) fn into_sized_table(self, levels: ColumnLevels) -> Result<Points> {
        self.check_size()?;
        Ok(self.into_table(levels, Arc::default(), None))
    }
}
