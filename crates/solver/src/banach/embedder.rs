//! Passes over training rows, in pieces small enough to cancel between.

use rkbs_kernel::space::{Discretisation, Feature};
use rkbs_kernel::{Points, Result};

use crate::smo::Watch;

/// Training inputs on the nodes of a space.
#[derive(Clone, Copy)]
pub(super) struct Embedder<'a> {
    pub nodes: &'a Discretisation,
    pub inputs: &'a Points,
    pub watch: Watch<'a>,
}

impl Embedder<'_> {
    /// The rows that take a small part of a second.
    fn step(&self) -> usize {
        if *self.nodes.feature() == Feature::COORDINATE {
            return 1 << 18;
        }
        ((1 << 31) / self.nodes.width() / (self.nodes.input_features() + 25)).max(96)
    }

    /// v = Σ coefficient × b(row, ·).
    pub fn embed(&self, terms: impl Iterator<Item = (usize, f64)>) -> Result<Vec<f64>> {
        let mut v = vec![0.0; self.nodes.width()];
        let mut terms = terms.filter(|term| term.1 != 0.0).peekable();
        while terms.peek().is_some() {
            (self.watch)(None)?;
            self.nodes.accumulate(self.inputs, terms.by_ref().take(self.step()), &mut v)?;
        }
        Ok(v)
    }

    /// The values of the functions with coefficients `u`, row after row.
    pub fn evaluate(&self, rows: &[usize], u: &[f64]) -> Result<Vec<f64>> {
        let mut values = Vec::new();
        for rows in rows.chunks(self.step()) {
            (self.watch)(None)?;
            values.extend(self.nodes.evaluate(self.inputs, Some(rows), u)?);
        }
        Ok(values)
    }
}
