//! The rows that one machine holds, and their state.

use std::sync::Arc;

use rkbs_kernel::{Batch, Points, Result, SharedKernel, adapted, ensure, gram};
use serde::{Deserialize, Serialize};

use super::messages::{Member, Offer, Orders, Setup, Tally};
use super::part::PairRows;
use crate::Observer;
use crate::class::pairs;
use crate::control::Control;

/// Consecutive rows of the data, after some number of rounds. A round makes a new shard and leaves
/// the old one as it was, so any round can be run again.
#[derive(Serialize, Deserialize)]
pub struct Shard {
    setup: Setup,
    points: Points,
    first_row: u64,
    rounds: u64,
    parts: Vec<PairRows>,
}

impl Shard {
    /// Takes for each row its target, or the position of its label in the survey, and its weight.
    pub fn new(
        setup: Setup,
        points: Points,
        first_row: u64,
        targets: &[f64],
        weights: &[f64],
    ) -> Result<Self> {
        let is_whole = targets.len() == points.len() && weights.len() == points.len();
        ensure!(is_whole, Data, "a shard needs one target and one weight for each row");
        // The kernel has its parameters already, so this only checks that the points suit it.
        adapted(&shared_kernel(&setup), &Batch::from(points.clone()))?;
        let mut members = vec![Vec::new(); setup.classes.max(1)];
        for ((&target, weight), point) in targets.iter().zip(weights).zip(0..) {
            let (class, factor) = setup.labels.get(target as usize).copied().unwrap_or((0, 1.0));
            let weight = weight * factor;
            members[class as usize].extend((weight > 0.0).then_some((point, target, weight)));
        }
        // A class has its sign for a target.
        let side = |class: usize, sign: Option<f64>| {
            members[class].iter().map(move |&(point, target, weight)| Member {
                dual: setup.penalty.row(point, sign.unwrap_or(target), weight),
                value: 0.0,
            })
        };
        let of_pair = |(first, second)| side(first, Some(-1.0)).chain(side(second, Some(1.0)));
        let parts = match setup.penalty.loss.is_regression() {
            true => vec![PairRows::new(side(0, None))],
            false => pairs(setup.classes).map(of_pair).map(PairRows::new).collect(),
        };
        Ok(Self { setup, points, first_row, rounds: 0, parts })
    }

    /// About the bytes that it holds.
    pub fn bytes(&self) -> usize {
        let terms: usize = self.parts.iter().map(PairRows::len).sum();
        size_of::<f64>() * (self.points.non_zeros() + 2 * terms) + size_of::<Member>() * terms
    }

    /// Runs one round.
    pub fn advance(&self, orders: &Orders, observer: impl Observer) -> Result<(Self, Offer)> {
        let control = Control { threads: 0, observer: Some(Arc::new(observer)) };
        let gram = gram::bind(&shared_kernel(&self.setup), &Batch::from(orders.points.clone()));
        let points = Batch::from(self.points.clone());
        let watch = |_| control.report(0, 1, None);
        let own_rows = self.first_row..self.first_row + self.points.len() as u64;
        let mut parts = Vec::new();
        let mut offers = Vec::new();
        for (part, order) in self.parts.iter().zip(&orders.pairs) {
            let Some(order) = order else {
                parts.push(PairRows::default());
                offers.push((Vec::new(), Tally::EMPTY));
                continue;
            };
            let mut part = part.clone();
            for change in &order.changes {
                let row = orders.rows[change.point as usize];
                if own_rows.contains(&row) {
                    part.set_coefficient((row - self.first_row) as u32, change.to);
                }
            }
            let moved = part.update(&*gram, &points, order, &watch)?;
            let seed = self.first_row.rotate_left(32) ^ self.rounds;
            offers.push(part.offer(order, moved, seed));
            parts.push(part);
        }
        let next = Self {
            setup: self.setup.clone(),
            points: self.points.clone(),
            first_row: self.first_row,
            rounds: self.rounds + 1,
            parts,
        };
        Ok((next, self.with_points(offers)))
    }

    /// Adds the points of the offered terms, once each.
    fn with_points(&self, mut pairs: Vec<(Vec<Member>, Tally)>) -> Offer {
        let mut used =
            Vec::from_iter(pairs.iter().flat_map(|pair| &pair.0).map(|term| term.dual.input));
        used.sort_unstable();
        used.dedup();
        for term in pairs.iter_mut().flat_map(|pair| &mut pair.0) {
            term.dual.input = used.partition_point(|&point| point < term.dual.input) as u32;
        }
        Offer {
            points: self.points.gather(used.iter().map(|&point| point as usize)),
            rows: used.iter().map(|&point| self.first_row + u64::from(point)).collect(),
            pairs,
        }
    }
}

pub(super) fn shared_kernel(setup: &Setup) -> SharedKernel {
    SharedKernel::new(setup.kernel.clone())
}
