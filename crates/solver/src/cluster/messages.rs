//! What the coordinator and the shards tell each other.

use rkbs_kernel::Points;
use rkbs_kernel::kernels::AnyKernel;
use serde::{Deserialize, Serialize};

use crate::smo::Variable;

/// What a shard must know of the fit.
#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    pub(super) kernel: AnyKernel,
    pub(super) loss: Loss,
    /// For each label, its class and the factor on its weights. A regression has none.
    pub(super) labels: Vec<(u32, f64)>,
    pub(super) classes: usize,
}

/// The dual problem of one row.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Loss {
    pub c: f64,
    /// `None` for a classifier.
    pub epsilon: Option<f64>,
}

/// A row in one pair of classes, or in a regression.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Term {
    /// Its place among the points of the shard or the message.
    pub point: u32,
    /// +1 or −1 for a class, or the value to regress on.
    pub target: f64,
    pub weight: f64,
    pub coefficient: f64,
    /// The function's value at the row, without the offset.
    pub value: f64,
}

impl Loss {
    /// The row's rising and falling variable. A classifier's row has only one of them.
    pub fn variables(self, term: &Term) -> [Variable; 2] {
        [1.0, -1.0].map(|sign| {
            let has_room = self.epsilon.is_some() || sign == term.target;
            let bound = if has_room { sign * self.c * term.weight } else { 0.0 };
            Variable::up_to(bound, sign * self.epsilon.unwrap_or(0.0) - term.target)
        })
    }

    /// The lowest and the highest offset at which the row's coefficient is optimal.
    pub fn offsets(self, term: &Term) -> [f64; 2] {
        let [rising, falling] = self.variables(term);
        let at = |variable: Variable| -(term.value + variable.linear);
        let lowest = match term.coefficient {
            size if size >= rising.upper => f64::NEG_INFINITY,
            size => at(if size < 0.0 { falling } else { rising }),
        };
        let highest = match term.coefficient {
            size if size <= falling.lower => f64::INFINITY,
            size => at(if size > 0.0 { rising } else { falling }),
        };
        [lowest, highest]
    }

    pub fn is_free(self, term: &Term) -> bool {
        term.coefficient != 0.0 && term.coefficient.abs() < self.c * term.weight
    }

    /// The row's share of the dual objective.
    pub fn objective(self, term: &Term) -> f64 {
        let tube = self.epsilon.unwrap_or(0.0) * term.coefficient.abs();
        term.coefficient * (term.value / 2.0 - term.target) + tube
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
    pub(super) pairs: Vec<(Vec<Term>, Tally)>,
}

/// What is known of the active rows, which after a check are all.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Tally {
    /// The highest of the rows' lowest [offsets](Loss::offsets).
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
