//! A shard's rows of one pair of classes, or of a regression.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rkbs_kernel::gram::Gram;
use rkbs_kernel::{Batch, Result};
use serde::{Deserialize, Serialize};

use super::kernel_sum::KernelSum;
use super::messages::{Member, Order, Tally};
use crate::smo::Watch;

/// One row in this many shows whether a check should start in `f32`.
const PROBED_ONE_IN: usize = 101;

/// The worst rows of each direction are always offered, so that every round makes progress.
const WORST: usize = 16;

/// A row stays active while it is within this many times the last round's movement of violating.
const REACH: f64 = 3.0;

/// At most this many rows stay active for each that is a support vector, or may become one.
const MOST_NEAR: usize = 4;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct PairRows {
    /// In the order of the shard's points.
    terms: Vec<Member>,
    /// Each term's value at the last check, and a bound on its error if it came from `f32`.
    checked: Vec<(f64, f64)>,
    /// The terms whose values are up to date, in rising order.
    active: Vec<u32>,
}

impl PairRows {
    pub fn new(terms: impl Iterator<Item = Member>) -> Self {
        let mut terms = Vec::from_iter(terms);
        terms.sort_by_key(|term| term.dual.input);
        Self { checked: vec![(0.0, 0.0); terms.len()], terms, active: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.terms.len()
    }

    pub fn set_coefficient(&mut self, point: u32, coefficient: f64) {
        if let Ok(place) = self.terms.binary_search_by_key(&point, |term| term.dual.input) {
            self.terms[place].dual.coefficient = coefficient;
        }
    }

    /// Applies the changes, whose points are the sources of `gram`, to the values. It returns the
    /// standard deviation of their movement, which counts as none in a check.
    pub fn update(
        &mut self,
        gram: &dyn Gram,
        points: &Batch,
        order: &Order,
        watch: Watch<'_>,
    ) -> Result<f64> {
        let change = KernelSum::new(gram, points, &order.changes, |change| change.by, watch);
        if order.is_check {
            let function = KernelSum::new(gram, points, &order.changes, |change| change.to, watch);
            return self.check(order.offset, &change, &function).map(|()| 0.0);
        }
        let moves = change.at(&self.points_at(&self.active), true)?;
        let moves = Vec::from_iter(moves.into_iter().map(|(by, _)| by));
        self.active.iter().zip(&moves).for_each(|(&at, by)| self.terms[at as usize].value += by);
        let count = moves.len().max(1) as f64;
        let mean = moves.iter().sum::<f64>() / count;
        Ok((moves.iter().map(|moved| (moved - mean).powi(2)).sum::<f64>() / count).sqrt())
    }

    fn points_at(&self, places: &[u32]) -> Vec<u32> {
        places.iter().map(|&at| self.terms[at as usize].dual.input).collect()
    }

    /// Brings every row up to date: in `f64`, unless its error bound shows that it is idle.
    fn check(
        &mut self,
        offset: f64,
        change: &KernelSum<'_>,
        function: &KernelSum<'_>,
    ) -> Result<()> {
        let is_doubtful = |term: &Member, (value, error): (f64, f64)| {
            let [floor, ceiling] = Member { value, ..*term }.offsets();
            let is_idle = floor + error <= offset && offset <= ceiling - error;
            error > 0.0 && !(term.dual.coefficient == 0.0 && is_idle)
        };
        let plus = |old: (f64, f64), by: (f64, f64)| (old.0 + by.0, old.1 + by.1);
        self.active = (0..self.terms.len() as u32).collect();

        // A row in doubt needs the whole function, so `f32` only pays if few are.
        let probes = Vec::from_iter(self.active.iter().copied().step_by(PROBED_ONE_IN));
        let probed = probes.iter().zip(change.at(&self.points_at(&probes), true)?);
        let doubts = probed.filter(|&(&at, by)| {
            is_doubtful(&self.terms[at as usize], plus(self.checked[at as usize], by))
        });
        let is_rough = 2 * doubts.count() * function.len() < probes.len() * change.len();

        let moves = change.at(&self.points_at(&self.active), is_rough)?;
        self.checked.iter_mut().zip(moves).for_each(|(old, by)| *old = plus(*old, by));
        let mut doubtful = self.active.clone();
        doubtful.retain(|&at| is_doubtful(&self.terms[at as usize], self.checked[at as usize]));
        for (&at, fresh) in doubtful.iter().zip(function.at(&self.points_at(&doubtful), false)?) {
            self.checked[at as usize] = fresh;
        }
        self.terms.iter_mut().zip(&self.checked).for_each(|(term, checked)| term.value = checked.0);
        Ok(())
    }

    /// Sets idle rows aside, and picks those to offer.
    ///
    /// Where violators abound they are drawn at random. The worst are mostly noise, and a solve
    /// on them alone would swing the function, and many coefficients with it.
    pub fn offer(&mut self, order: &Order, moved: f64, seed: u64) -> (Vec<Member>, Tally) {
        let mut tally = Tally::EMPTY;
        let mut offered = Vec::new();
        let mut others = Vec::new();
        for &at in &self.active {
            let term = &self.terms[at as usize];
            let [floor, ceiling] = term.offsets();
            let bounded = usize::from(term.dual.is_bounded());
            let objective = term.dual.coefficient * term.value / 2.0 - term.dual.gain();
            let error = if order.is_check { self.checked[at as usize].1 } else { 0.0 };
            let [highest, lowest] = [floor + error, ceiling - error];
            let own = Tally { floor: highest, ceiling: lowest, objective, bounded, withheld: 0 };
            tally = tally.merge(own);
            match term.dual.is_free() {
                true => offered.push(at),
                false => others.push((at, [floor - order.offset, order.offset - ceiling])),
            }
        }
        for direction in 0..2 {
            let count = bring_forward(&mut others, WORST, |violations| violations[direction]);
            offered.extend(others.drain(..count).map(|row| row.0));
        }
        let violation = |violations: &[f64; 2]| violations[0].max(violations[1]);
        let count_above = |least| others.iter().filter(|row| violation(&row.1) > least).count();
        let quota = (order.intake * self.terms.len() as f64).ceil() as usize;
        let violators = count_above(0.0);
        let support = self.terms.iter().filter(|term| term.dual.coefficient != 0.0).count();
        let staying = count_above(-REACH * moved).min(MOST_NEAR * (violators + support)).max(quota);
        let staying = bring_forward(&mut others, staying, violation);
        others.truncate(staying);
        self.active = offered.iter().copied().chain(others.iter().map(|row| row.0)).collect();
        self.active.sort_unstable();

        let eligible = bring_forward(&mut others, violators.max(quota), violation);
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (drawn, _) = others[..eligible].partial_shuffle(&mut random, quota);
        offered.extend(drawn.iter().map(|row| row.0));
        offered.sort_unstable();
        tally.withheld = self.active.len() - offered.len();
        (offered.into_iter().map(|at| self.terms[at as usize]).collect(), tally)
    }
}

/// Moves the `count` rows of highest rank to the front, and says how many there are.
fn bring_forward(
    rows: &mut [(u32, [f64; 2])],
    count: usize,
    rank: impl Fn(&[f64; 2]) -> f64,
) -> usize {
    if count < rows.len() {
        rows.select_nth_unstable_by(count, |a, b| rank(&b.1).total_cmp(&rank(&a.1)));
    }
    count.min(rows.len())
}
