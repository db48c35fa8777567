//! Sets of vectors, dense or sparse.

mod point;
mod raw;
mod row;
mod samples;
mod sparse;
mod stored;

use std::fmt;
use std::sync::Arc;

pub use point::Point;
pub use raw::{Cell, Levels};
pub use row::Row;
pub use samples::{Batch, Samples};
pub use sparse::SparseBuilder;

use crate::{Result, Schema, ensure, error};

/// A set of vectors with finite entries, one per row, held dense or as compressed sparse rows. One
/// that was read from a table may also have [categories and missing values](Self::is_raw).
///
/// Cloning is cheap, because the values are shared. Two sets are equal when their values are,
/// however they are held.
#[derive(Clone)]
pub struct Points(Arc<Storage>);

#[derive(Clone)]
struct Storage {
    rows: usize,
    features: usize,
    values: Vec<f64>,
    pattern: Option<Pattern>,
    table: Option<Tabular>,
}

/// What points know of the table that they came from.
#[derive(Clone)]
struct Tabular {
    levels: Arc<[Option<Vec<String>>]>,
    schema: Arc<Schema>,
    is_raw: bool,
    /// The table with the columns that were left out, since a model may want one of those.
    before_picking: Option<Points>,
}

/// Where the values of a sparse set lie.
#[derive(Clone)]
struct Pattern {
    offsets: Vec<usize>,
    indices: Vec<u32>,
}

impl Storage {
    fn empty(features: usize, sparse: bool) -> Self {
        let pattern = sparse.then(|| Pattern { offsets: vec![0], indices: Vec::new() });
        Self { rows: 0, features, values: Vec::new(), pattern, table: None }
    }

    fn dense(values: Vec<f64>, features: usize) -> Result<Self> {
        ensure!(features > 0, Data, "dense points need at least one feature");
        ensure!(
            values.len().is_multiple_of(features),
            Data,
            "{} values do not make whole rows of {features} features",
            values.len()
        );
        Ok(Self { rows: values.len() / features, values, ..Self::empty(features, false) })
    }

    fn of_rows<'a>(rows: impl Iterator<Item = Row<'a>>, features: usize, sparse: bool) -> Self {
        let mut storage = Self::empty(features, sparse);
        storage.values.reserve_exact(if sparse { 0 } else { rows.size_hint().0 * features });
        rows.for_each(|row| storage.push(row));
        storage
    }

    #[inline]
    fn push(&mut self, row: Row<'_>) {
        if let Some(Pattern { offsets, indices }) = &mut self.pattern {
            for (feature, value) in row.entries() {
                indices.push(feature as u32);
                self.values.push(value);
            }
            offsets.push(self.values.len());
        } else {
            self.values.resize((self.rows + 1) * self.features, 0.0);
            row.write_dense(&mut self.values[self.rows * self.features..]);
        }
        self.rows += 1;
    }

    fn check_size(&self) -> Result<()> {
        let Self { rows, features, .. } = *self;
        let most = Points::MAX_ROWS;
        ensure!(rows <= most, Limit, "{rows} rows are past the limit of {most}");
        let most = Points::MAX_FEATURES;
        ensure!(features <= most, Limit, "{features} features are past the limit of {most}");
        Ok(())
    }
}

impl Points {
    /// The most rows that a set may have.
    pub const MAX_ROWS: usize = 1_000_000_000;
    /// The most features that a set may have.
    pub const MAX_FEATURES: usize = u32::MAX as usize;

    /// Takes over dense values laid out row after row.
    pub fn from_vec(values: Vec<f64>, features: usize) -> Result<Self> {
        Self::checked(Storage::dense(values, features)?)
    }

    /// Copies dense `f32` or `f64` values laid out row after row.
    pub fn from_slice<F: Copy + Into<f64>>(values: &[F], features: usize) -> Result<Self> {
        Self::from_vec(values.iter().map(|&value| value.into()).collect(), features)
    }

    /// Copies dense rows of equal length.
    pub fn from_rows<F: Copy + Into<f64>>(rows: &[impl AsRef<[F]>]) -> Result<Self> {
        let features =
            rows.first().ok_or_else(|| error!(Data, "there are no rows"))?.as_ref().len();
        let mut values = Vec::with_capacity(rows.len() * features);
        for (index, row) in rows.iter().map(AsRef::as_ref).enumerate() {
            let width = row.len();
            ensure!(
                width == features,
                Data,
                "row {index} has {width} values, row 0 has {features}"
            );
            values.extend(row.iter().map(|&value| value.into()));
        }
        Self::from_vec(values, features)
    }

    fn checked(storage: Storage) -> Result<Self> {
        storage.check_size()?;
        let points = Self(Arc::new(storage));
        if !points.0.values.iter().fold(true, |all, value| all & value.is_finite()) {
            for (index, row) in points.rows().enumerate() {
                if let Some((feature, value)) = row.entries().find(|entry| !entry.1.is_finite()) {
                    return Err(error!(
                        Data,
                        "row {index}, feature {feature} is {value}; values must be finite"
                    ));
                }
            }
        }
        Ok(points)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.0.rows
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.0.features
    }

    /// Whether the set is held as compressed sparse rows.
    pub fn is_sparse(&self) -> bool {
        self.0.pattern.is_some()
    }

    /// The values row after row, if the set is held dense.
    pub fn as_slice(&self) -> Option<&[f64]> {
        (!self.is_sparse()).then_some(&self.0.values)
    }

    /// One row, or `None` past the end.
    pub fn get(&self, index: usize) -> Option<Point> {
        (index < self.len()).then(|| Point::new(self.clone(), index))
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Point> + '_ {
        (0..self.len()).map(|index| Point::new(self.clone(), index))
    }

    /// The given rows, in the given order.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        match rows.iter().find(|&&row| row >= self.len()) {
            Some(row) => Err(error!(Data, "there is no row {row} among {} rows", self.len())),
            None => Ok(self.gather(rows.iter().copied())),
        }
    }
}

/// The inner crates' access, which trusts its indices.
#[doc(hidden)]
impl Points {
    /// A borrowed view of one row.
    #[inline]
    pub fn row(&self, index: usize) -> Row<'_> {
        let Storage { features, values, pattern, .. } = &*self.0;
        match pattern {
            None => Row::dense(&values[index * features..][..*features]),
            Some(Pattern { offsets, indices }) => {
                let span = offsets[index]..offsets[index + 1];
                Row::sparse(&indices[span.clone()], &values[span])
            }
        }
    }

    /// Borrowed views of all rows.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.len()).map(|index| self.row(index))
    }

    /// The given rows, held as this set is.
    pub fn gather(&self, rows: impl ExactSizeIterator<Item = usize>) -> Self {
        self.copy(rows.map(|index| self.row(index)), self.is_sparse())
    }

    /// Rows of this set as another, which is a table if this is.
    fn copy<'a>(&self, rows: impl Iterator<Item = Row<'a>>, sparse: bool) -> Self {
        self.alike(Storage::of_rows(rows, self.features(), sparse))
    }

    /// Copies rows that come from plain sets of at most `features` features.
    pub fn collect<'a>(rows: impl Iterator<Item = Row<'a>>, features: usize, sparse: bool) -> Self {
        Self(Arc::new(Storage::of_rows(rows, features, sparse)))
    }

    /// Every value times a factor.
    pub fn times(&self, factor: f64) -> Result<Self> {
        let Storage { features, values, pattern, .. } = &*self.0;
        let values = values.iter().map(|value| value * factor).collect();
        match pattern {
            None => Self::from_vec(values, *features),
            Some(Pattern { offsets, indices }) => {
                Self::from_csr_parts(offsets.clone(), indices.clone(), values, *features)
            }
        }
    }

    /// The number of values that are held, which in a dense set may be zero.
    pub fn held(&self) -> usize {
        self.0.values.len()
    }

    /// The number of entries that are not zero.
    pub fn non_zeros(&self) -> usize {
        self.0.values.iter().filter(|&&value| value != 0.0).count()
    }

    /// The same values held dense. The caller sees to it that they fit in memory.
    pub fn to_dense(&self) -> Self {
        match self.is_sparse() {
            true => self.copy(self.rows(), false),
            false => self.clone(),
        }
    }

    /// Whether enough entries are non-zero for dense arithmetic to be the faster.
    pub fn is_mostly_filled(&self) -> bool {
        let cells = self.len() as f64 * self.features() as f64;
        self.features() > 0 && self.non_zeros() as f64 >= 0.35 * cells
    }
}

impl PartialEq for Points {
    fn eq(&self, other: &Self) -> bool {
        (self.len(), self.features()) == (other.len(), other.features())
            && match self.is_raw() || other.is_raw() {
                true => self.has_cells_of(other),
                false => self.rows().zip(other.rows()).all(|(a, b)| a.entries().eq(b.entries())),
            }
    }
}

impl fmt::Debug for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let form = if self.is_sparse() { "sparse" } else { "dense" };
        write!(f, "Points({} × {}, {form})", self.len(), self.features())
    }
}
