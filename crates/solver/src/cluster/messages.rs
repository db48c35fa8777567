//! What the coordinator and the shards tell each other.

use rkbs_kernel::Points;
use rkbs_kernel::kernels::AnyKernel;
use serde::{Deserialize, Serialize};

use crate::loss::{DualRow, Penalty};

/// What a shard must know of the fit.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    pub(super) kernel: AnyKernel,
    pub(super) penalty: Penalty,
    /// For each label, its class and the factor on its weights. A regression has none.
    pub(super) labels: Vec<(u32, f64)>,
    pub(super) classes: usize,
}

/// A row in one pair of classes, or in a regression.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Member {
    /// Its input is a point of the shard or the message.
    pub dual: DualRow,
    /// The function's value at the row, without the offset.
    pub value: f64,
}

impl Member {
    /// The lowest and the highest offset at which its coefficient is optimal.
    pub fn offsets(&self) -> [f64; 2] {
        let [rising, falling] = self.dual.violations(self.dual.target - self.value);
        [rising, -falling]
    }
}

/// From the coordinator to all shards: the coefficients that have changed.
#[derive(Serialize, Deserialize)]
pub struct Orders {
    pub(super) points: Points,
    /// Each point's row in the whole data.
    pub(super) rows: Vec<u64>,
    /// `None` for a pair that is finished.
    pub(super) pairs: Vec<Option<Order>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    /// If so, the changes are all those since the last check, and name every support vector.
    pub is_check: bool,
    pub changes: Vec<Change>,
    pub offset: f64,
    /// The share of its rows that a shard is to offer, beside the free ones.
    pub intake: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Change {
    pub point: u32,
    pub by: f64,
    pub to: f64,
}

/// From a shard to the coordinator: the rows to solve for next.
#[derive(Serialize, Deserialize)]
pub struct Offer {
    pub(super) points: Points,
    /// Each point's row in the whole data.
    pub(super) rows: Vec<u64>,
    pub(super) pairs: Vec<(Vec<Member>, Tally)>,
}

/// What is known of the active rows, which after a check are all.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Tally {
    /// The highest of the rows' lowest [offsets](Member::offsets).
    pub floor: f64,
    /// The lowest of their highest.
    pub ceiling: f64,
    pub objective: f64,
    pub bounded: usize,
    /// The rows that stay active, but were not offered.
    pub withheld: usize,
}

impl Tally {
    pub const EMPTY: Self = Self {
        floor: f64::NEG_INFINITY,
        ceiling: f64::INFINITY,
        objective: 0.0,
        bounded: 0,
        withheld: 0,
    };

    pub fn merge(self, other: Self) -> Self {
        Self {
            floor: self.floor.max(other.floor),
            ceiling: self.ceiling.min(other.ceiling),
            objective: self.objective + other.objective,
            bounded: self.bounded + other.bounded,
            withheld: self.withheld + other.withheld,
        }
    }

    /// LIBSVM's largest violation.
    pub fn gap(&self) -> f64 {
        (self.floor - self.ceiling).max(0.0)
    }
}
