//! Many linear functions of sparse rows, such as the pairs of classes of a text classifier.

mod squares;
mod table;

use once_cell::race::OnceBox;
use rkbs_kernel::Points;
use squares::Squares;
use table::WeightTable;

use super::Function;

/// Fewer queries would not repay laying out the squares.
const FEWEST_QUERIES: usize = 1000;

pub(super) struct Linear {
    pub table: WeightTable,
    squares: OnceBox<Option<Squares>>,
}

impl Linear {
    /// The weights of functions with the linear kernel, if they are the faster way to evaluate them.
    pub fn new(support: &Points, functions: &[Function]) -> Option<Self> {
        WeightTable::new(support, functions).map(|table| Self { table, squares: OnceBox::new() })
    }

    /// For functions that are the pairs of classes, each query's winner if a few pairs settle it.
    pub fn screen(&self, queries: &Points) -> Vec<Option<usize>> {
        let squares = match queries.len() >= FEWEST_QUERIES {
            true => Some(self.squares.get_or_init(|| Box::new(Squares::new(&self.table)))),
            false => self.squares.get(),
        };
        match squares {
            Some(Some(squares)) => squares.winners(queries),
            _ => vec![None; queries.len()],
        }
    }
}
