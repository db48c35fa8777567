//! The solves that one fit consists of.

use std::fmt::Debug;

use rkbs_kernel::{Error, ErrorKind};

use crate::class::pairs;

/// The data of one solve.
pub(crate) struct Task {
    /// Sources of the kernel.
    pub rows: Vec<u32>,
    /// +1 or −1 for a class, or the value to regress on.
    pub targets: Vec<f64>,
    pub weights: Vec<f64>,
}

impl Task {
    /// The same task on the rows that `keep` accepts.
    pub fn filter(&self, keep: impl Fn(u32) -> bool) -> Self {
        let kept = |values: &[f64]| {
            values.iter().zip(&self.rows).filter(|row| keep(*row.1)).map(|row| *row.0).collect()
        };
        let rows = self.rows.iter().copied().filter(|&row| keep(row)).collect();
        Self { rows, targets: kept(&self.targets), weights: kept(&self.weights) }
    }

    pub fn has_both_classes(&self) -> bool {
        self.targets.contains(&1.0) && self.targets.contains(&-1.0)
    }

    /// The largest nu that classes of these weights allow.
    pub fn largest_nu(&self) -> f64 {
        let mass_of = |sign: f64| -> f64 {
            self.weights
                .iter()
                .zip(&self.targets)
                .filter(|row| *row.1 == sign)
                .map(|row| row.0)
                .sum()
        };
        let above = mass_of(1.0);
        let below = mass_of(-1.0);
        2.0 * above.min(below) / (above + below)
    }
}

/// The solves of one fit. Each is made when its turn comes, so that memory stays flat.
pub(crate) trait Tasks: Sync {
    /// The rows of each task.
    fn sizes(&self) -> Vec<usize>;

    fn task(&self, index: usize) -> Task;

    /// How to name a task in an error.
    fn name(&self, _index: usize) -> Option<String> {
        None
    }

    /// The error with the name of the task that it came from.
    fn blame(&self, index: usize, error: Error) -> Error {
        match self.name(index) {
            Some(name) if error.kind() != ErrorKind::Cancelled => error.context(name),
            _ => error,
        }
    }
}

/// One solve on all rows.
pub(crate) struct Whole {
    pub targets: Vec<f64>,
    pub weights: Vec<f64>,
}

impl Tasks for Whole {
    fn sizes(&self) -> Vec<usize> {
        vec![self.targets.len()]
    }

    fn task(&self, _index: usize) -> Task {
        let rows = (0..self.targets.len() as u32).collect();
        Task { rows, targets: self.targets.clone(), weights: self.weights.clone() }
    }
}

/// One task for each pair of classes, positive for the later class.
pub(crate) struct ClassPairs {
    names: Vec<String>,
    members: Vec<Vec<u32>>,
    pairs: Vec<(usize, usize)>,
    weights: Vec<f64>,
}

impl ClassPairs {
    pub fn new(labels: &[impl Debug], of_row: &[u32], weights: Vec<f64>) -> Self {
        let mut members = vec![Vec::new(); labels.len()];
        of_row.iter().zip(0..).for_each(|(&class, row)| members[class as usize].push(row));
        let names = labels.iter().map(|label| format!("{label:?}")).collect();
        Self { names, members, pairs: pairs(labels.len()).collect(), weights }
    }
}

impl Tasks for ClassPairs {
    fn sizes(&self) -> Vec<usize> {
        let size = |class: usize| self.members[class].len();
        self.pairs.iter().map(|&(first, second)| size(first) + size(second)).collect()
    }

    fn task(&self, index: usize) -> Task {
        let (first, second) = self.pairs[index];
        let (first, second) = (&self.members[first], &self.members[second]);
        let rows = [first.as_slice(), second].concat();
        let targets = [vec![-1.0; first.len()], vec![1.0; second.len()]].concat();
        let weights = rows.iter().map(|&row| self.weights[row as usize]).collect();
        Task { rows, targets, weights }
    }

    fn name(&self, index: usize) -> Option<String> {
        let (first, second) = self.pairs[index];
        Some(format!("classes {} and {}", self.names[first], self.names[second]))
    }
}
