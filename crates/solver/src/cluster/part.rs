//! A shard's rows of one pair of classes, or of a regression.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rkbs_kernel::gram::{Gram, Packed, Sums, Targets};
use rkbs_kernel::{Batch, Result, ensure};
use serde::{Deserialize, Serialize};

use super::messages::{Loss, Order, Tally, Term};
use crate::smo::Watch;

/// Rows between chances to cancel.
const BLOCK: usize = 8192;

/// The worst rows of each direction are always offered, so that every round makes progress.
const WORST: usize = 16;

/// A row stays active while it is within this many times the last round's movement of violating.
const REACH: f64 = 3.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Part {
    /// In the order of the shard's points.
    terms: Vec<Term>,
    /// Each term's value at the last check.
    checked: Vec<f64>,
    /// The terms whose values are up to date, in rising order.
    active: Vec<u32>,
}

impl Part {
    pub fn new(terms: Vec<Term>) -> Self {
        Self { checked: vec![0.0; terms.len()], terms, active: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.terms.len()
    }

    pub fn set_coefficient(&mut self, point: u32, coefficient: f64) {
        if let Ok(place) = self.terms.binary_search_by_key(&point, |term| term.point) {
            self.terms[place].coefficient = coefficient;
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
        if order.is_check {
            self.active = (0..self.terms.len() as u32).collect();
        }
        let changes = order.changes.iter().filter(|change| change.by != 0.0);
        let (sources, factors): (Vec<u32>, Vec<f64>) =
            changes.map(|change| (change.point, change.by)).unzip();
        let rows = Vec::from_iter(self.active.iter().map(|&at| self.terms[at as usize].point));
        let mut moves = vec![0.0; rows.len()];
        let blocks = rows.chunks(BLOCK).zip(moves.chunks_mut(BLOCK));
        for (rows, moves) in blocks.filter(|_| !sources.is_empty()) {
            watch(None)?;
            let targets = Targets::queries(points, rows);
            let sums = &mut Sums::plain(moves);
            if !order.is_check && gram.pack_single(targets).is_some() {
                Packed::<f32>::new(gram, targets).add_product(&sources, &factors, sums);
            } else {
                Packed::<f64>::new(gram, targets).add_product(&sources, &factors, sums);
            }
        }
        ensure!(
            moves.iter().all(|value| value.is_finite()),
            Data,
            "the kernel has values that are not finite; scale the data, or lower `c`"
        );
        if order.is_check {
            for ((term, checked), moved) in self.terms.iter_mut().zip(&mut self.checked).zip(moves)
            {
                *checked += moved;
                term.value = *checked;
            }
            return Ok(0.0);
        }
        self.active.iter().zip(&moves).for_each(|(&at, by)| self.terms[at as usize].value += by);
        let count = moves.len().max(1) as f64;
        let mean = moves.iter().sum::<f64>() / count;
        Ok((moves.iter().map(|moved| (moved - mean).powi(2)).sum::<f64>() / count).sqrt())
    }

    /// Sets idle rows aside, and picks those to offer.
    ///
    /// Where violators abound they are drawn at random. The worst are mostly noise, and a solve
    /// on them alone would swing the function, and many coefficients with it.
    pub fn offer(
        &mut self,
        loss: Loss,
        order: &Order,
        moved: f64,
        seed: u64,
    ) -> (Vec<Term>, Tally) {
        let mut tally = Tally::EMPTY;
        let mut offered = Vec::new();
        let mut others = Vec::new();
        for &at in &self.active {
            let term = &self.terms[at as usize];
            let [floor, ceiling] = loss.offsets(term);
            let is_free = loss.is_free(term);
            let bounded = usize::from(!is_free && term.coefficient != 0.0);
            let objective = loss.objective(term);
            tally = tally.merge(Tally { floor, ceiling, objective, bounded, withheld: 0 });
            match is_free {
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
        let staying = count_above(-REACH * moved).max(quota);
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
