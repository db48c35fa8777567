//! What an [`AnyEstimator`](super::AnyEstimator) learns from.

use rkbs_kernel::{Points, Result, error};

/// Points, each with a weight and what is to be learned about it.
#[derive(Clone)]
pub struct Examples<L> {
    /// The inputs.
    pub points: Points,
    /// Of the method's [kind](crate::Method::target_kind).
    pub targets: Targets<L>,
    /// How much each row counts.
    pub weights: Vec<f64>,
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

impl<L: Clone> Examples<L> {
    /// The given rows, in that order.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        fn pick<V: Clone>(values: &[V], rows: &[usize]) -> Vec<V> {
            rows.iter().map(|&row| values[row].clone()).collect()
        }
        let points = self.points.select(rows)?;
        let targets = match &self.targets {
            Targets::Classes(labels) => Targets::Classes(pick(labels, rows)),
            Targets::Values(values) => Targets::Values(pick(values, rows)),
            Targets::Ordinary(flags) => Targets::Ordinary(pick(flags, rows)),
            Targets::None => Targets::None,
        };
        Ok(Self { points, targets, weights: pick(&self.weights, rows) })
    }
}

impl<L> Targets<L> {
    pub(super) fn classes(&self) -> Result<&[L]> {
        let Self::Classes(labels) = self else { return Err(error!(Data, "there are no labels")) };
        Ok(labels)
    }

    pub(super) fn ordinary(&self) -> Result<&[bool]> {
        let Self::Ordinary(flags) = self else {
            return Err(error!(Data, "a one-class model can only be judged against labels"));
        };
        Ok(flags)
    }

    pub(super) fn values(&self) -> Result<&[f64]> {
        let Self::Values(values) = self else { return Err(error!(Data, "there are no targets")) };
        Ok(values)
    }
}
