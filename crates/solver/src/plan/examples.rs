//! What a plan learns from.

use rkbs_kernel::{Batch, Input, Point, Result, ensure, error};

use crate::training::row_weights;
use crate::{Method, TargetKind};

/// Inputs, each with a weight and what is to be learned about it.
#[derive(Clone)]
pub struct Examples<L, T = Point> {
    pub(crate) x: Batch<T>,
    pub(crate) targets: Targets<L>,
    pub(crate) weights: Vec<f64>,
}

/// One target for each row.
#[derive(Clone)]
pub enum Targets<L> {
    /// The labels of a classifier.
    Classes(Vec<L>),
    /// The numbers of a regression.
    Values(Vec<f64>),
    /// Whether each row is ordinary, which a detector of outliers can be judged by.
    Ordinary(Vec<bool>),
    /// A detector of outliers needs none to learn.
    None,
}

fn pick<V: Clone>(values: &[V], rows: &[usize]) -> Vec<V> {
    rows.iter().map(|&row| values[row].clone()).collect()
}

impl<L: Clone> Targets<L> {
    pub(crate) fn len(&self) -> Option<usize> {
        match self {
            Self::Classes(labels) => Some(labels.len()),
            Self::Values(values) => Some(values.len()),
            Self::Ordinary(flags) => Some(flags.len()),
            Self::None => None,
        }
    }

    pub(crate) fn gather(&self, rows: &[usize]) -> Self {
        match self {
            Self::Classes(labels) => Self::Classes(pick(labels, rows)),
            Self::Values(values) => Self::Values(pick(values, rows)),
            Self::Ordinary(flags) => Self::Ordinary(pick(flags, rows)),
            Self::None => Self::None,
        }
    }

    /// Whether two rows have the same target.
    pub(crate) fn agree(&self, a: usize, b: usize) -> bool
    where
        L: PartialEq,
    {
        match self {
            Self::Classes(labels) => labels[a] == labels[b],
            Self::Values(values) => values[a] == values[b],
            Self::Ordinary(flags) => flags[a] == flags[b],
            Self::None => true,
        }
    }

    /// Refuses targets of another kind than the method learns.
    pub(crate) fn require_for(&self, method: Method) -> Result<()> {
        let kind = match self {
            Self::Classes(_) => TargetKind::Classes,
            Self::Values(_) => TargetKind::Values,
            Self::Ordinary(_) | Self::None => TargetKind::None,
        };
        ensure!(kind == method.target_kind(), Data, "the rows lack the labels that {method} needs");
        Ok(())
    }
}

pub(crate) fn check_targets(y: &[f64]) -> Result<()> {
    match y.iter().position(|target| !target.is_finite()) {
        Some(row) => Err(error!(Data, "targets must be finite, but row {row} has {}", y[row])),
        None => Ok(()),
    }
}

impl<L: Clone, T: Input> Examples<L, T> {
    /// Checks that each input has one sound target and weight. Without weights, each counts once.
    pub fn new(x: Batch<T>, targets: Targets<L>, weights: Option<&[f64]>) -> Result<Self> {
        let weights = row_weights(x.len(), targets.len().unwrap_or(x.len()), weights)?;
        if let Targets::Values(values) = &targets {
            check_targets(values)?;
        }
        Ok(Self { x, targets, weights })
    }

    /// The inputs.
    pub fn inputs(&self) -> &Batch<T> {
        &self.x
    }

    /// What is to be learned about them.
    pub fn targets(&self) -> &Targets<L> {
        &self.targets
    }

    /// The given rows, which must exist, in that order.
    pub fn gather(&self, rows: &[usize]) -> Self {
        let x = self.x.gather(rows.iter().copied());
        Self { x, targets: self.targets.gather(rows), weights: pick(&self.weights, rows) }
    }
}
