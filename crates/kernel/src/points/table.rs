//! Points that are the cells of a table, perhaps with categories and gaps.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Points, Row, Storage};
use crate::{Result, ensure, error};

/// One column of a table.
#[derive(Clone, Debug)]
pub enum Column {
    /// NaN is a gap.
    Numbers(Vec<f64>),
    /// Each code is a position among the levels, and `None` is a gap.
    #[allow(missing_docs)]
    Categories { levels: Vec<String>, codes: Vec<Option<u32>> },
}

/// What one cell of a table holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// A finite number.
    Number(f64),
    /// The name of a category's level.
    Level(&'a str),
    /// Nothing.
    Gap,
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

pub(super) struct Table {
    pub levels: ColumnLevels,
    is_raw: bool,
}

impl Points {
    /// Whether the set has a category column or a gap, as a table may. A gap is held as NaN, and a
    /// category's cell as a position among its [`levels`](Self::levels).
    ///
    /// Estimators and their models take such a set as it is. For anything else,
    /// `Scaler::fit` and `transform` turn it into plain numbers.
    pub fn is_raw(&self) -> bool {
        self.0.table.as_ref().is_some_and(|table| table.is_raw)
    }

    /// The names of a column's levels, if it is a category.
    pub fn levels(&self, column: usize) -> Option<&[String]> {
        self.0.table.as_ref()?.levels.get(column)?.as_deref()
    }
}

#[doc(hidden)]
impl Points {
    /// A dense table from columns of equal length.
    pub fn from_columns(columns: Vec<Column>) -> Result<Self> {
        let length = |column: &Column| match column {
            Column::Numbers(numbers) => numbers.len(),
            Column::Categories { codes, .. } => codes.len(),
        };
        let rows = columns.first().map_or(0, length);
        ensure!(columns.iter().all(|c| length(c) == rows), Data, "the columns differ in length");
        let width = columns.len();
        let mut values = vec![0.0; rows * width];
        let mut all_levels = Vec::with_capacity(width);
        for (at, column) in columns.into_iter().enumerate() {
            let cells = values.iter_mut().skip(at).step_by(width);
            all_levels.push(match column {
                Column::Numbers(numbers) => {
                    cells.zip(numbers).for_each(|(cell, number)| *cell = number);
                    None
                }
                Column::Categories { levels, codes } => {
                    let value = |code: Option<u32>| code.map_or(f64::NAN, f64::from);
                    cells.zip(codes).for_each(|(cell, code)| *cell = value(code));
                    Some(levels)
                }
            });
        }
        Self::from_cells(values, all_levels)
    }

    /// A dense table from numbers, codes and NaN laid out row after row, and each column's levels.
    pub fn from_cells(values: Vec<f64>, levels: Vec<Option<Vec<String>>>) -> Result<Self> {
        Storage::dense(values, levels.len())?.into_checked_table(levels.into())
    }

    /// The same rows, with these finite numbers, codes or gaps in one column.
    pub fn with_column(&self, column: usize, cells: &[f64]) -> Self {
        let mut storage = Storage::empty(self.features(), self.is_sparse());
        for (row, &cell) in self.rows().zip(cells) {
            let Some(pattern) = &mut storage.pattern else {
                storage.push(row);
                storage.values[(storage.rows - 1) * storage.features + column] = cell;
                continue;
            };
            let before = row.entries().filter(|entry| entry.0 < column);
            let after = row.entries().filter(|entry| entry.0 > column);
            for (feature, value) in
                before.chain((cell != 0.0).then_some((column, cell))).chain(after)
            {
                pattern.indices.push(feature as u32);
                storage.values.push(value);
            }
            pattern.offsets.push(storage.values.len());
            storage.rows += 1;
        }
        match &self.0.table {
            Some(table) => storage.into_table(table.levels.clone()),
            None => Self(Arc::new(storage)),
        }
    }

    /// Whether the set came from a table, so that later rows may have gaps even if it has none.
    pub fn is_table(&self) -> bool {
        self.0.table.is_some()
    }

    /// What a value means in the given column.
    pub fn cell(&self, column: usize, value: f64) -> Cell<'_> {
        match self.levels(column) {
            _ if value.is_nan() => Cell::Gap,
            Some(levels) => Cell::Level(&levels[value as usize]),
            None => Cell::Number(value),
        }
    }

    /// Refuses a raw set, for what computes on plain numbers alone.
    pub fn require_numbers(&self) -> Result<()> {
        ensure!(
            !self.is_raw(),
            Data,
            "the points have categories or gaps, where plain numbers are needed",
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
                    Cell::Gap => f64::NAN,
                };
            }
            storage.push(Row::dense(&values));
        }
        storage.into_table(levels.into_iter().map(|l| l.map(Levels::into_names)).collect())
    }

    /// Whether two sets of one shape hold the same numbers, gaps and names of levels.
    pub(super) fn has_cells_of(&self, other: &Self) -> bool {
        self.rows().zip(other.rows()).all(|(a, b)| {
            (0..self.features()).all(|at| self.cell(at, a.get(at)) == other.cell(at, b.get(at)))
        })
    }
}

impl Storage {
    pub(super) fn into_table(mut self, levels: ColumnLevels) -> Points {
        let is_raw = levels.iter().any(Option::is_some) || self.values.iter().any(|v| v.is_nan());
        self.table = Some(Table { levels, is_raw });
        Points(Arc::new(self))
    }

    pub(super) fn into_checked_table(self, levels: ColumnLevels) -> Result<Points> {
        self.check_size()?;
        let points = self.into_table(levels);
        let unsound = |row: usize, column: usize, value: f64, rule: &str| {
            error!(Data, "row {row}, feature {column} is {value}; {rule}")
        };
        if points.0.values.iter().any(|value| value.is_infinite()) {
            for (index, row) in points.rows().enumerate() {
                if let Some((column, value)) = row.entries().find(|entry| entry.1.is_infinite()) {
                    return Err(unsound(index, column, value, "values must be finite"));
                }
            }
        }
        for column in 0..points.features() {
            let Some(count) = points.levels(column).map(<[String]>::len) else { continue };
            let is_code = |value: f64| (0.0..count as f64).contains(&value) && value.fract() == 0.0;
            let mut values = points.rows().map(|row| row.get(column)).enumerate();
            if let Some((row, value)) = values.find(|cell| !cell.1.is_nan() && !is_code(cell.1)) {
                return Err(unsound(row, column, value, "no level has that code"));
            }
        }
        Ok(points)
    }
}
