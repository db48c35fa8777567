//! A kernel's functions in cells.

use std::sync::Arc;

use once_cell::race::OnceBox;
use rkbs_kernel::{Batch, Input, Result, ensure, error};
use serde::{Deserialize, Serialize};

use super::evaluate::{all_finite, reduce_finite};
use super::{Expansion, Function, Reduce};
use crate::cells::Tree;

/// The most values that are held at once.
const BLOCK_VALUES: usize = 1 << 20;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cells<T: Input> {
    /// For each pair of classes in turn, its function in each cell.
    pub expansion: Expansion<T>,
    pub count: usize,
    tree: Tree,
    /// Each cell's own functions and support vectors, once it has been asked.
    #[serde(skip, default = "Arc::default")]
    parts: Arc<OnceBox<Vec<OnceBox<Expansion<T>>>>>,
}

impl<T: Input> Cells<T> {
    pub fn new(expansion: Expansion<T>, tree: Tree) -> Self {
        Self { expansion, count: tree.count(), tree, parts: Arc::default() }
    }

    pub fn pairs(&self) -> usize {
        self.expansion.functions().len() / self.count.max(1)
    }

    fn part(&self, cell: usize) -> &Expansion<T> {
        let parts =
            self.parts.get_or_init(|| Box::new((0..self.count).map(|_| OnceBox::new()).collect()));
        parts[cell].get_or_init(|| {
            let whole = &self.expansion;
            let mut functions: Vec<Function> =
                whole.functions().iter().skip(cell).step_by(self.count).cloned().collect();
            let mut used =
                Vec::from_iter(functions.iter().flat_map(|it| &it.support).map(|&it| it as usize));
            used.sort_unstable();
            used.dedup();
            for number in functions.iter_mut().flat_map(|function| &mut function.support) {
                *number = used.partition_point(|&other| other < *number as usize) as u32;
            }
            let support = whole.support().gather(used.iter().copied());
            Box::new(Expansion::new(whole.shared_kernel().clone(), &support, &used, functions))
        })
    }

    pub fn map_rows(&self, x: &Batch<T>, width: usize, reduce: Reduce<'_>) -> Result<Vec<f64>> {
        let (pairs, mut out) = (self.pairs(), vec![0.0; x.len() * width]);
        let step = BLOCK_VALUES.div_ceil(pairs);
        for (first, out) in (0..).step_by(step).zip(out.chunks_mut(step * width)) {
            let block = x.gather(first..x.len().min(first + step));
            let points = block.points().ok_or_else(|| error!(Model, "cells take points"))?;
            let mut sums = vec![0.0; points.len() * pairs];
            self.tree.blend(points, pairs, &mut sums, |cell, rows| {
                let own = block.gather(rows.iter().map(|&row| row as usize));
                self.part(cell).map_rows(&own, pairs, &|values, out| out.copy_from_slice(values))
            })?;
            sums.chunks(pairs)
                .zip(out.chunks_mut(width))
                .for_each(|(it, out)| reduce_finite(reduce, it, out));
        }
        all_finite(out)
    }

    pub fn validate(&self, features: usize) -> Result<()> {
        let is_whole = self.tree.is_sound()
            && self.tree.count() == self.count
            && self.expansion.functions().len().is_multiple_of(self.count);
        ensure!(is_whole, Model, "its cuts and functions do not fit its {} cells", self.count);
        self.expansion.validate(features)
    }
}
