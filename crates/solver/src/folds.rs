//! Splitting rows into folds.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rkbs_kernel::{Result, ensure, error};

/// Several splits of the same rows, each into some to train on and some to hold out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    rows: usize,
    held_out: Vec<Vec<usize>>,
    /// `None` if each fold trains on all the rows that it does not hold out.
    training: Option<Vec<Vec<usize>>>,
}

impl Folds {
    /// Shuffled folds that each hold out an equal share of every class, to within one row.
    ///
    /// A class with fewer rows than there are folds is held out by as many folds as it has rows.
    /// With more folds than rows, each row is a fold of its own.
    pub fn stratified<L: Ord>(labels: &[L], count: usize, seed: u64) -> Result<Self> {
        let mut order = shuffled_rows(labels.len(), seed);
        order.sort_by_key(|&row| &labels[row]);
        Self::deal(&order, count)
    }

    /// Shuffled folds of equal size, to within one row, as regression needs.
    ///
    /// With more folds than rows, each row is a fold of its own.
    pub fn shuffled(rows: usize, count: usize, seed: u64) -> Result<Self> {
        Self::deal(&shuffled_rows(rows, seed), count)
    }

    /// Like [`shuffled`](Self::shuffled), but every fold trains on the rows that are `spared`.
    pub(crate) fn sparing(rows: usize, spared: &[usize], count: usize, seed: u64) -> Result<Self> {
        let mut order = shuffled_rows(rows, seed);
        let spared = std::collections::HashSet::<&usize>::from_iter(spared);
        order.retain(|row| !spared.contains(row));
        Ok(Self { rows, ..Self::deal(&order, count)? })
    }

    /// Your own splits of `rows` rows, each as (training rows, held-out rows), counted from 0.
    pub fn from_splits(
        rows: usize,
        splits: impl IntoIterator<Item = (Vec<usize>, Vec<usize>)>,
    ) -> Result<Self> {
        let (training, held_out): (Vec<_>, Vec<_>) = splits.into_iter().unzip();
        ensure!(!training.is_empty(), Parameter, "there must be at least one split");
        for (fold, (training, held_out)) in training.iter().zip(&held_out).enumerate() {
            ensure!(!training.is_empty(), Parameter, "split {fold} has no training rows");
            ensure!(!held_out.is_empty(), Parameter, "split {fold} holds out no rows");
            if let Some(row) = training.iter().chain(held_out).find(|&&row| row >= rows) {
                return Err(error!(
                    Parameter,
                    "split {fold} names row {row}, but there are {rows}"
                ));
            }
        }
        Ok(Self { rows, held_out, training: Some(training) })
    }

    fn deal(order: &[usize], count: usize) -> Result<Self> {
        let rows = order.len();
        ensure!(count >= 2, Parameter, "there must be at least 2 folds, not {count}");
        ensure!(rows >= 2, Data, "cross-validation needs at least 2 rows, but there are {rows}");
        let count = count.min(rows);
        let hand = |fold: usize| {
            let mut hand = Vec::from_iter(order[fold..].iter().copied().step_by(count));
            hand.sort_unstable();
            hand
        };
        Ok(Self { rows, held_out: (0..count).map(hand).collect(), training: None })
    }

    /// The number of folds.
    pub fn count(&self) -> usize {
        self.held_out.len()
    }

    /// The number of rows that are split.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The rows that a fold holds out.
    ///
    /// # Panics
    /// If `fold` is not below [`count`](Self::count).
    pub fn held_out(&self, fold: usize) -> &[usize] {
        &self.held_out[fold]
    }

    /// The rows that a fold trains on.
    ///
    /// # Panics
    /// If `fold` is not below [`count`](Self::count).
    pub fn training(&self, fold: usize) -> Vec<usize> {
        if let Some(training) = &self.training {
            return training[fold].clone();
        }
        let mut held_out = self.held_out[fold].iter().peekable();
        (0..self.rows).filter(|row| held_out.next_if_eq(&row).is_none()).collect()
    }
}

pub(crate) fn shuffled_rows(rows: usize, seed: u64) -> Vec<usize> {
    let mut order = Vec::from_iter(0..rows);
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    order
}
