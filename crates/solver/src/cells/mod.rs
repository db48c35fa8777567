//! Cells of nearby rows, each of which is fitted exactly.

mod grow;
mod tree;

pub use grow::SAMPLE_ROWS;
use rkbs_kernel::{Setting, Warning, WarningKind};
pub(crate) use tree::{Member, Tree};

use crate::{Solve, Status};

/// A cell that has no row of a class borrows this many from anywhere. Far rows hardly change its
/// function, but they give it one.
pub(crate) const BORROWED: usize = 2;

/// The outcome of one task over all its cells: the worst status and gap, and the sum of the rest.
pub(crate) fn merged<'a>(solves: impl Iterator<Item = &'a Solve>) -> Solve {
    solves.fold(Solve::default(), |all, one| Solve {
        status: if all.status == Status::Converged { one.status } else { all.status },
        objective: all.objective + one.objective,
        gap: all.gap.max(one.gap),
        iterations: all.iterations + one.iterations,
        bounded: all.bounded + one.bounded,
        implied: None,
    })
}

/// What a report says of a fit in cells.
pub(crate) fn note(cells: usize) -> Warning {
    let message = format!(
        "the rows were fitted in {cells} cells of neighbours; each cell is certified, not the whole"
    );
    Warning::new(WarningKind::Assumption, message).hint((
        "a larger ",
        Setting::CellRows,
        " comes nearer to one exact fit, and takes longer",
    ))
}
