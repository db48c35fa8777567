//! Joining chunks in little more memory than the result takes.

use rkbs_kernel::{Points, Result, ensure, error};

/// Rows laid one after another. They stay dense while they are mostly filled and of one
/// width, and change form in place.
#[derive(Default)]
pub(super) struct Stack {
    rows: usize,
    features: usize,
    non_zeros: usize,
    values: Vec<f64>,
    pattern: Option<Pattern>,
    /// Whether some rows came sparse or were widened. If not, the result is dense however empty.
    may_be_sparse: bool,
}

struct Pattern {
    offsets: Vec<usize>,
    indices: Vec<u32>,
}

impl Stack {
    pub fn append(&mut self, chunk: &Points) -> Result<()> {
        let most = Points::MAX_ROWS;
        ensure!(self.rows + chunk.len() <= most, Limit, "the rows are past the limit of {most}");
        self.widen(chunk.features(), false);
        self.may_be_sparse |= chunk.is_sparse();
        let entries = chunk.non_zeros();
        self.non_zeros += entries;
        if self.may_be_sparse && !self.is_mostly_filled(self.rows + chunk.len()) {
            self.make_sparse();
        }
        match &mut self.pattern {
            None => {
                reserve(&mut self.values, chunk.len() * self.features)?;
                for row in chunk.rows() {
                    let start = self.values.len();
                    self.values.resize(start + self.features, 0.0);
                    row.write_dense(&mut self.values[start..]);
                }
            }
            Some(Pattern { offsets, indices }) => {
                reserve(&mut self.values, entries)?;
                reserve(indices, entries)?;
                reserve(offsets, chunk.len())?;
                for row in chunk.rows() {
                    for (feature, value) in row.entries() {
                        indices.push(feature as u32);
                        self.values.push(value);
                    }
                    offsets.push(indices.len());
                }
            }
        }
        self.rows += chunk.len();
        Ok(())
    }

    /// Makes room for `features` features. With `shift`, the new first one goes before the others.
    pub fn widen(&mut self, features: usize, shift: bool) {
        if self.rows > 0 && (features > self.features || shift) {
            self.make_sparse();
        }
        if let Some(pattern) = self.pattern.as_mut().filter(|_| shift) {
            pattern.indices.iter_mut().for_each(|feature| *feature += 1);
        }
        self.may_be_sparse |= self.pattern.is_some();
        self.features = self.features.max(features);
    }

    pub fn finish(mut self) -> Result<Points> {
        if self.is_mostly_filled(self.rows) {
            self.make_dense()?;
        }
        self.values.shrink_to_fit();
        match self.pattern {
            None => Points::from_vec(self.values, self.features),
            Some(Pattern { offsets, indices }) => {
                Points::from_csr_parts(offsets, indices, self.values, self.features)
            }
        }
    }

    /// The rule of [`Points::is_mostly_filled`], for rows that are not points yet.
    fn is_mostly_filled(&self, rows: usize) -> bool {
        self.features > 0 && self.non_zeros as f64 >= 0.35 * (rows as f64 * self.features as f64)
    }

    fn make_sparse(&mut self) {
        if self.pattern.is_some() {
            return;
        }
        let mut offsets = vec![0];
        let mut indices = Vec::new();
        for row in self.values.chunks(self.features.max(1)) {
            indices.extend((0..).zip(row).filter(|entry| *entry.1 != 0.0).map(|entry| entry.0));
            offsets.push(indices.len());
        }
        self.values.retain(|&value| value != 0.0);
        self.pattern = Some(Pattern { offsets, indices });
    }

    fn make_dense(&mut self) -> Result<()> {
        let Some(Pattern { offsets, indices }) = self.pattern.take() else { return Ok(()) };
        let cells = self.rows * self.features;
        reserve(&mut self.values, cells - indices.len())?;
        self.values.resize(cells, 0.0);
        // No value moves towards the front, so going backwards overwrites none that is yet to move.
        for (row, span) in offsets.windows(2).enumerate().rev() {
            for at in (span[0]..span[1]).rev() {
                let value = std::mem::take(&mut self.values[at]);
                self.values[row * self.features + indices[at] as usize] = value;
            }
        }
        Ok(())
    }
}

fn reserve<T>(vector: &mut Vec<T>, more: usize) -> Result<()> {
    let reserved = vector.try_reserve(more).or_else(|_| vector.try_reserve_exact(more));
    reserved.map_err(|_| error!(Limit, "the data does not fit in memory"))
}
