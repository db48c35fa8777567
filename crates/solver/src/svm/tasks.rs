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

/// The solves of one fit: one on all rows, or one for each pair of classes, positive for the later
/// class. Each is made when its turn comes, so that memory stays flat.
#[derive(Default)]
pub(crate) struct Tasks {
    /// Of all rows. Classes have none.
    targets: Vec<f64>,
    weights: Vec<f64>,
    names: Vec<String>,
    members: Vec<Vec<u32>>,
    pairs: Vec<(usize, usize)>,
    /// If each class goes against the rest, each row's weight where it is among the rest.
    rest_weights: Option<Vec<f64>>,
}

impl Tasks {
    pub fn whole(targets: Vec<f64>, weights: Vec<f64>) -> Self {
        Self { targets, weights, ..Self::default() }
    }

    pub fn of_classes(labels: &[impl Debug], of_row: &[u32], weights: Vec<f64>) -> Self {
        let mut members = vec![Vec::new(); labels.len()];
        of_row.iter().zip(0..).for_each(|(&class, row)| members[class as usize].push(row));
        let names = labels.iter().map(|label| format!("{label:?}")).collect();
        Self {
            targets: Vec::new(),
            weights,
            names,
            members,
            pairs: pairs(labels.len()).collect(),
            rest_weights: None,
        }
    }

    /// A task for each class in place of each pair. Its class weight counts only in its own.
    pub fn against_the_rest(self, row_weights: Vec<f64>) -> Self {
        Self { pairs: Vec::new(), rest_weights: Some(row_weights), ..self }
    }

    pub fn are_by_class(&self) -> bool {
        self.rest_weights.is_some()
    }

    /// The rows of each task.
    pub fn sizes(&self) -> Vec<usize> {
        let size = |&(first, second): &(usize, usize)| {
            self.members[first].len() + self.members[second].len()
        };
        if self.pairs.is_empty() {
            vec![self.weights.len(); self.members.len().max(1)]
        } else {
            self.pairs.iter().map(size).collect()
        }
    }

    pub fn task(&self, index: usize) -> Task {
        if let Some(mut weights) = self.rest_weights.clone() {
            let mut targets = vec![-1.0; weights.len()];
            for row in self.members[index].iter().map(|&row| row as usize) {
                (targets[row], weights[row]) = (1.0, self.weights[row]);
            }
            return Task { rows: (0..weights.len() as u32).collect(), targets, weights };
        }
        let Some(&(first, second)) = self.pairs.get(index) else {
            let rows = (0..self.targets.len() as u32).collect();
            return Task { rows, targets: self.targets.clone(), weights: self.weights.clone() };
        };
        let (first, second) = (&self.members[first], &self.members[second]);
        let rows = [first.as_slice(), second].concat();
        let targets = [vec![-1.0; first.len()], vec![1.0; second.len()]].concat();
        let weights = rows.iter().map(|&row| self.weights[row as usize]).collect();
        Task { rows, targets, weights }
    }

    /// How to name a pair of classes in a message.
    pub fn name(&self, index: usize) -> Option<String> {
        let &(first, second) = self.pairs.get(index)?;
        Some(format!("classes {} and {}", self.names[first], self.names[second]))
    }

    /// The error with the name of the task that it came from.
    pub fn blame(&self, index: usize, error: Error) -> Error {
        match self.name(index) {
            Some(name) if error.kind() != ErrorKind::Cancelled => error.context(name),
            _ => error,
        }
    }
}
