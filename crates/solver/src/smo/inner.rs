//! SMO among a few points, in two branch-free vector passes a step.

use rkbs_kernel::gram::padded;
use rkbs_kernel::simd::{
    Aligned, Float, Simd, SimdBase, SimdFloat, Vector, dispatch, level, load, splat,
};

use super::leader::{BLOCKED, Leader, MOST_SLOTS, untag};
use super::problem::Problem;
use super::state::{Extremes, Pair, State};

/// The rows that are loaded along with one that is needed.
const COMPANIONS: usize = 5;

/// The kernel values among the slots, in rows of whole cache lines.
pub(super) trait Rows<F> {
    fn row(&self, slot: usize) -> Option<&[F]>;

    /// Computes rows that are not there yet.
    fn load(&mut self, slots: &[u32]);
}

/// Some active points, one to a slot. Gradients are negated, so that a maximum finds the best one to
/// raise, and are centred and scaled to suit `f32`. A slot's *slope* for going up is its entry in
/// `slopes` plus that in its group's `up`, and so for going down.
pub(super) struct Inner<'a, F> {
    problem: &'a Problem,
    /// The factor from real gradients to those held here.
    per_unit: f64,
    slots: Vec<Slot>,
    slopes: Aligned<F>,
    diagonal: Aligned<F>,
    groups: Vec<Group<F>>,
    /// Blocks the slots whose rows are loaded. It is empty until a row is found absent.
    held: Aligned<F>,
    /// The variables of each point.
    copies: usize,
    grain: Option<f64>,
}

struct Slot {
    variables: [usize; 2],
    values: [f64; 2],
    /// The part of the point's linear terms that its entry in `slopes` includes.
    base: f64,
}

struct Group<F> {
    centre: f64,
    up: Aligned<F>,
    down: Aligned<F>,
}

impl<'a, F: Float> Inner<'a, F> {
    pub fn new(
        problem: &'a Problem,
        state: &State<'_>,
        positions: &[u32],
        extremes: &Extremes,
        grain: Option<f64>,
    ) -> Self {
        debug_assert!(positions.len() <= MOST_SLOTS);
        let filled = |value: f64| {
            let mut values = Aligned::zeroed(padded::<F>(positions.len()));
            values.fill(F::of(value));
            values
        };
        let group = |worst: &Pair| Group {
            centre: worst.middle(),
            up: filled(-BLOCKED),
            down: filled(BLOCKED),
        };
        let mut this = Self {
            problem,
            per_unit: extremes.gap().max(1e-300).recip(),
            slots: Vec::with_capacity(positions.len()),
            slopes: filled(0.0),
            diagonal: filled(0.0),
            held: Aligned::default(),
            groups: extremes.0.iter().map(group).collect(),
            copies: problem.variables.len() / state.len(),
            grain,
        };
        for (slot, position) in positions.iter().map(|&position| position as usize).enumerate() {
            let point = state.order[position] as usize;
            let variables = [point, point + (this.copies - 1) * state.len()];
            // The variable nearest to balance is the one whose slope needs the digits.
            let [first, last] = variables.map(|index| this.linear(index));
            let sum = state.sums[position];
            let base = if (first - sum).abs() <= (last - sum).abs() { first } else { last };
            let values = variables.map(|index| state.beta[index]);
            this.slots.push(Slot { variables, values, base });
            let slope = (base - sum) * this.per_unit;
            this.slopes[slot] = F::of(slope.clamp(-BLOCKED / 8.0, BLOCKED / 8.0));
            this.diagonal[slot] = F::of(state.diagonal[point]);
            this.renew(slot);
        }
        this
    }

    /// Each variable of the slots, with its value.
    pub fn values(&self) -> impl Iterator<Item = (usize, f64)> + '_ {
        self.slots
            .iter()
            .flat_map(|slot| slot.variables.into_iter().zip(slot.values).take(self.copies))
    }

    /// A variable's linear term, negated and centred.
    #[inline(always)]
    fn linear(&self, index: usize) -> f64 {
        let variable = &self.problem.variables[index];
        self.groups[usize::from(variable.group)].centre - variable.linear
    }

    /// The copy that a slot would move in a group, upward for sign +1 or downward for −1.
    #[inline(always)]
    fn mover(&self, slot: usize, group: usize, sign: f64) -> Option<usize> {
        let Slot { variables, values, .. } = &self.slots[slot];
        let mut best = None;
        let mut least_cost = f64::INFINITY;
        for copy in 0..self.copies {
            let variable = &self.problem.variables[variables[copy]];
            let can_move = values[copy] != variable.bound_towards(sign);
            if can_move
                && usize::from(variable.group) == group
                && sign * variable.linear < least_cost
            {
                (best, least_cost) = (Some(copy), sign * variable.linear);
            }
        }
        best
    }

    #[inline(always)]
    fn renew(&mut self, slot: usize) {
        for group in 0..self.groups.len() {
            self.groups[group].up[slot] = self.entry(slot, group, 1.0);
            self.groups[group].down[slot] = self.entry(slot, group, -1.0);
        }
    }

    #[inline(always)]
    fn entry(&self, slot: usize, group: usize, sign: f64) -> F {
        let Slot { variables, base, .. } = self.slots[slot];
        let Some(copy) = self.mover(slot, group, sign) else { return F::of(-sign * BLOCKED) };
        F::of(((self.linear(variables[copy]) - base) * self.per_unit).clamp(-BLOCKED, BLOCKED))
    }

    /// Steps until the gap is at most `goal` or the budget is spent, and returns the steps taken.
    pub fn descend(&mut self, rows: &mut dyn Rows<F>, goal: f64, budget: u64) -> u64 {
        dispatch!(level(), simd => self.descend_with(simd, rows, goal * self.per_unit, budget))
    }

    #[inline(always)]
    fn descend_with<S: Simd>(
        &mut self,
        simd: S,
        rows: &mut dyn Rows<F>,
        goal: f64,
        budget: u64,
    ) -> u64 {
        let scale = self.diagonal.iter().fold(0.0_f64, |most, value| most.max(value.get().abs()));
        let least_curvature = (F::UNIT * scale).max(1e-24);
        let mut ups = [self.best_up(simd, 0), self.best_up(simd, 1)];
        for step in 0..budget {
            let mut gap = 0.0_f64;
            let mut best = (0.0, 0, [0, 0]);
            for (group, i) in ups.into_iter().enumerate() {
                let Some(i) = i else { continue };
                self.require(simd, rows, i);
                let row = rows.row(i).unwrap_or_default();
                let (j, gain, violation) = self.partner(simd, group, i, row, least_curvature);
                gap = gap.max(violation);
                if violation > 0.0 && gain >= best.0 {
                    best = (gain, group, [i, j]);
                }
            }
            if gap <= goal || gap.is_nan() {
                return step;
            }
            let (_, group, [i, j]) = best;
            self.require(simd, rows, j);
            let pair = [rows.row(i).unwrap_or_default(), rows.row(j).unwrap_or_default()];
            let Some(change) = self.step(group, [i, j], pair) else { return step };
            ups = [self.shift_slopes(simd, pair, change * self.per_unit), self.best_up(simd, 1)];
        }
        budget
    }

    /// Loads a slot's row if it is absent. The micro-kernel takes several rows as fast as one, so
    /// those of the worst violators come along.
    #[inline(always)]
    fn require<S: Simd>(&mut self, simd: S, rows: &mut dyn Rows<F>, slot: usize) {
        if rows.row(slot).is_some() {
            return;
        }
        if self.held.is_empty() {
            self.held = Aligned::zeroed(self.slopes.len());
            let held = (0..self.slots.len()).filter(|&other| rows.row(other).is_some());
            held.for_each(|other| self.held[other] = F::of(-BLOCKED));
        }
        self.held[slot] = F::of(-BLOCKED);
        let mut worst = Leader::<F, S>::new(simd, 0.0);
        for at in (0..self.slopes.len()).step_by(Vector::<F, S>::LEN) {
            let slopes = load(simd, &self.slopes[at..]);
            let mut violation = splat::<F, S>(simd, -BLOCKED);
            for Group { up, down, .. } in &self.groups {
                violation = violation
                    .max(slopes + load(simd, &up[at..]))
                    .max(-(slopes + load(simd, &down[at..])));
            }
            worst.offer(violation + load(simd, &self.held[at..]));
        }
        let mut leaders: Vec<(usize, f64)> =
            worst.most.as_slice().iter().map(|&value| untag(value)).collect();
        leaders.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        let is_wanted = |&(other, violation): &(usize, f64)| {
            violation > F::UNIT && other < self.slots.len() && self.held[other].get() == 0.0
        };
        let violators = leaders.into_iter().take(COMPANIONS).filter(is_wanted);
        let slots: Vec<u32> =
            violators.map(|leader| leader.0 as u32).chain([slot as u32]).collect();
        slots.iter().for_each(|&slot| self.held[slot as usize] = F::of(-BLOCKED));
        rows.load(&slots);
    }

    /// Raises `i` and lowers `j` by the best feasible amount, and returns it unless it is nothing.
    #[inline(always)]
    fn step(&mut self, group: usize, [i, j]: [usize; 2], [row_i, row_j]: [&[F]; 2]) -> Option<f64> {
        let diagonals = [row_i[i].get(), row_j[j].get()];
        let curvature = diagonals[0] + diagonals[1] - row_i[j].get() - row_j[i].get();
        let least = (F::UNIT * (diagonals[0].abs() + diagonals[1].abs())).max(1e-100);
        let Group { up, down, .. } = &self.groups[group];
        let violation =
            ((self.slopes[i] + up[i]).get() - (self.slopes[j] + down[j]).get()) / self.per_unit;
        let moves = [(i, self.mover(i, group, 1.0)?, 1.0), (j, self.mover(j, group, -1.0)?, -1.0)];
        let bound = |this: &Self, (slot, copy, sign): (usize, usize, f64)| {
            let Slot { variables, values, .. } = &this.slots[slot];
            let bound = this.problem.variables[variables[copy]].bound_towards(sign);
            (bound, (bound - values[copy]).abs())
        };
        let ends = [bound(self, moves[0]), bound(self, moves[1])];
        let mut best = violation / curvature.max(least);
        if let Some(grain) = self.grain.filter(|&grain| best > grain) {
            best = (best / grain).floor() * grain;
        }
        let change = best.min(ends[0].1).min(ends[1].1);
        for ((slot, copy, sign), (bound, room)) in
            moves.into_iter().zip(ends).filter(|_| change > 0.0)
        {
            let value = &mut self.slots[slot].values[copy];
            // Landing exactly on a bound keeps dust from counting as a support vector.
            *value = if change >= room * (1.0 - 1e-13) { bound } else { *value + sign * change };
            self.renew(slot);
        }
        (change > 0.0).then_some(change)
    }

    /// Updates the slopes after a step, and finds the [`best_up`](Self::best_up) of group 0 on the way.
    #[inline(always)]
    fn shift_slopes<S: Simd>(
        &mut self,
        simd: S,
        [row_i, row_j]: [&[F]; 2],
        change: f64,
    ) -> Option<usize> {
        let lanes = Vector::<F, S>::LEN;
        let change = splat::<F, S>(simd, change);
        let mut highest = Leader::<F, S>::new(simd, -BLOCKED);
        let rows = row_i.chunks_exact(lanes).zip(row_j.chunks_exact(lanes));
        let slopes = self.slopes.chunks_exact_mut(lanes).zip(self.groups[0].up.chunks_exact(lanes));
        for ((slopes, up), (row_i, row_j)) in slopes.zip(rows) {
            let shifted =
                (load(simd, row_j) - load(simd, row_i)).mul_add(change, load(simd, slopes));
            shifted.store_slice(slopes);
            highest.offer(shifted + load(simd, up));
        }
        highest.unless_blocked(self.slots.len())
    }

    /// The slot with the steepest slope for going up, if there is such a group and slot.
    #[inline(always)]
    fn best_up<S: Simd>(&self, simd: S, group: usize) -> Option<usize> {
        let lanes = Vector::<F, S>::LEN;
        let up = &self.groups.get(group)?.up;
        let mut highest = Leader::<F, S>::new(simd, -BLOCKED);
        for (slopes, up) in self.slopes.chunks_exact(lanes).zip(up.chunks_exact(lanes)) {
            highest.offer(load(simd, slopes) + load(simd, up));
        }
        highest.unless_blocked(self.slots.len())
    }

    /// The partner of `i` that lowers the objective most, that gain, and the group's gap.
    #[inline(always)]
    fn partner<S: Simd>(
        &self,
        simd: S,
        group: usize,
        i: usize,
        row: &[F],
        least: f64,
    ) -> (usize, f64, f64) {
        let lanes = Vector::<F, S>::LEN;
        let zero = splat::<F, S>(simd, 0.0);
        let Group { up, down, .. } = &self.groups[group];
        let top = zero + (self.slopes[i] + up[i]);
        let own = zero + self.diagonal[i];
        let mut best = Leader::<F, S>::new(simd, 0.0);
        let mut gap = zero;
        let slopes = self.slopes.chunks_exact(lanes).zip(down.chunks_exact(lanes));
        let kernels = row.chunks_exact(lanes).zip(self.diagonal.chunks_exact(lanes));
        for ((slopes, down), (kernels, diagonals)) in slopes.zip(kernels) {
            let violation = (top - (load(simd, slopes) + load(simd, down))).max(zero);
            let curvature = load(simd, kernels).mul_add(F::of(-2.0), own + load(simd, diagonals));
            best.offer(violation * violation * curvature.max(F::of(least)).approximate_recip());
            gap = gap.max(violation);
        }
        let (j, gain) = best.finish();
        (j.min(self.slots.len() - 1), gain, gap.reduce_max().get())
    }
}
