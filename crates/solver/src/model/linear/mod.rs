//! Many linear functions of sparse rows, such as the pairs of classes of a text classifier.

mod table;
mod tournament;

use once_cell::race::OnceBox;
use rkbs_kernel::Points;
use table::WeightTable;
use tournament::Tournament;

use super::Function;

/// Fewer queries would not repay laying out a tournament.
const FEWEST_QUERIES: usize = 1000;

pub(super) struct Linear {
    pub table: WeightTable,
    tournament: OnceBox<Option<Tournament>>,
}

impl Linear {
    /// The weights of functions with the linear kernel, if they are the faster way to evaluate them.
    pub fn new(support: &Points, functions: &[Function]) -> Option<Self> {
        WeightTable::new(support, functions).map(|table| Self { table, tournament: OnceBox::new() })
    }

    /// For functions that are the pairs of classes, each query's winner if a few pairs settle it.
    pub fn screen(&self, queries: &Points) -> Vec<Option<usize>> {
        let tournament = match queries.len() >= FEWEST_QUERIES {
            true => Some(self.tournament.get_or_init(|| Box::new(Tournament::new(&self.table)))),
            false => self.tournament.get(),
        };
        match tournament {
            Some(Some(tournament)) => tournament.winners(queries),
            _ => vec![None; queries.len()],
        }
    }
}
