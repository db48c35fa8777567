//! Some of the training rows, on which a large fit chooses its parts and gets its start.

use rkbs_kernel::Points;

use crate::svm::tasks::Task;

/// Whether a row is among the given share of all. Smaller shares lie within larger ones, and sorted
/// rows are sampled evenly.
pub(super) fn is_sampled(row: u32, share: f64) -> bool {
    // 2³² over the golden ratio.
    const STEP: u32 = 0x9e37_79b9;
    f64::from(row.wrapping_mul(STEP)) <= share * f64::from(u32::MAX)
}

/// Rows with their tasks, which number them afresh.
pub(super) struct Sample {
    pub points: Points,
    pub tasks: Vec<Task>,
}

impl Sample {
    /// The rows that `keep` accepts. A task with no such row is left out.
    pub fn new(inputs: &Points, tasks: &[Task], keep: impl Fn(u32) -> bool) -> Self {
        let rows: Vec<u32> = (0..inputs.len() as u32).filter(|&row| keep(row)).collect();
        let renumbered = |task: &Task| {
            let mut task = task.filter(&keep);
            task.rows
                .iter_mut()
                .for_each(|row| *row = rows.partition_point(|other| other < row) as u32);
            task
        };
        Self {
            tasks: tasks.iter().map(renumbered).filter(|task| !task.rows.is_empty()).collect(),
            points: inputs.gather(rows.iter().map(|&row| row as usize)),
        }
    }
}
