//! Building sparse sets.

use std::fmt::Display;

use super::{Pattern, Points, Storage};
use crate::{Result, ensure, error};

/// Collects sparse rows one at a time.
#[derive(Debug)]
pub struct SparseBuilder {
    offsets: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f64>,
}

impl Default for SparseBuilder {
    fn default() -> Self {
        Self { offsets: vec![0], indices: Vec::new(), values: Vec::new() }
    }
}

impl SparseBuilder {
    /// Adds a value to the current row. Features must rise within a row.
    #[inline]
    pub fn push(&mut self, feature: u32, value: f64) {
        if value != 0.0 {
            self.indices.push(feature);
            self.values.push(value);
        }
    }

    /// Ends the current row.
    #[inline]
    pub fn end_row(&mut self) {
        self.offsets.push(self.values.len());
    }

    /// The rows ended so far, as a set with the given number of features.
    pub fn finish(self, features: usize) -> Result<Points> {
        Points::from_csr_parts(self.offsets, self.indices, self.values, features)
    }

    /// The same as a table, with each column's levels. Values are numbers, codes or NaN.
    pub fn finish_table(self, levels: Vec<Option<Vec<String>>>) -> Result<Points> {
        let storage = Storage::sparse(self.offsets, self.indices, self.values, levels.len())?;
        storage.into_sized_table(levels.into())
    }
}

impl Points {
    /// Copies compressed sparse rows: row `r` has the features and values at the positions
    /// `offsets[r]..offsets[r + 1]`. Features count from zero, in any order, each once per row.
    pub fn from_csr<I, F>(
        offsets: &[I],
        indices: &[I],
        values: &[F],
        features: usize,
    ) -> Result<Self>
    where
        I: Copy + Display + TryInto<usize>,
        F: Copy + Into<f64>,
    {
        let offset =
            |&at: &I| at.try_into().map_err(|_| error!(Data, "row offset {at} is invalid"));
        let offsets = offsets.iter().map(offset).collect::<Result<Vec<usize>>>()?;
        check_offsets(&offsets, indices.len(), values.len())?;
        let narrow = |&index: &I| index.try_into().ok().and_then(|i: usize| u32::try_from(i).ok());
        let plain = Vec::from_iter(indices.iter().map(|index| narrow(index).unwrap_or(u32::MAX)));
        let wide = Vec::from_iter(values.iter().map(|&value| value.into()));
        // Most matrices are in order already, and hold no zero.
        if !wide.contains(&0.0)
            && let Ok(points) = Self::from_csr_parts(offsets.clone(), plain, wide, features)
        {
            return Ok(points);
        }
        let (mut builder, mut entries) = (SparseBuilder::default(), Vec::new());
        builder.indices.reserve(values.len());
        builder.values.reserve(values.len());
        for (row, span) in offsets.windows(2).enumerate() {
            entries.clear();
            for at in span[0]..span[1] {
                let index = indices[at];
                entries.push((
                    narrow(&index).ok_or_else(|| outside(row, index, features))?,
                    values[at],
                ));
            }
            entries.sort_by_key(|entry| entry.0);
            entries.iter().for_each(|&(feature, value)| builder.push(feature, value.into()));
            builder.end_row();
        }
        builder.finish(features)
    }

    /// Takes over compressed sparse rows whose features rise within each row.
    pub fn from_csr_parts(
        offsets: Vec<usize>,
        indices: Vec<u32>,
        values: Vec<f64>,
        features: usize,
    ) -> Result<Self> {
        Self::checked(Storage::sparse(offsets, indices, values, features)?)
    }
}

impl Storage {
    fn sparse(
        offsets: Vec<usize>,
        indices: Vec<u32>,
        values: Vec<f64>,
        features: usize,
    ) -> Result<Self> {
        check_offsets(&offsets, indices.len(), values.len())?;
        for (row, span) in offsets.windows(2).enumerate() {
            let indices = &indices[span[0]..span[1]];
            if let Some(&[a, b]) = indices.windows(2).find(|pair| pair[0] >= pair[1]) {
                let fault = if a == b { "twice" } else { "out of order" };
                return Err(error!(Data, "row {row} gives feature {b} {fault}"));
            }
            if let Some(last) = indices.last().filter(|&&last| last as usize >= features) {
                return Err(outside(row, last, features));
            }
        }
        let rows = offsets.len() - 1;
        Ok(Self {
            rows,
            features,
            values,
            pattern: Some(Pattern { offsets, indices }),
            table: None,
        })
    }
}

fn check_offsets(offsets: &[usize], indices: usize, values: usize) -> Result<()> {
    ensure!(indices == values, Data, "there are {indices} feature indices for {values} values");
    let sound =
        offsets.first() == Some(&0) && offsets.last() == Some(&values) && offsets.is_sorted();
    ensure!(sound, Data, "row offsets must rise from 0 to the number of values, {values}");
    Ok(())
}

fn outside(row: usize, feature: impl Display, features: usize) -> crate::Error {
    error!(Data, "row {row} has feature {feature}, outside the {features} features of the set")
}
