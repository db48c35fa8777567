//! SMO within one working set, on its own square tile of kernel values.

use rkbs_kernel::simd::{
    Aligned, Float, Simd, SimdBase, SimdFloat, Vector, dispatch, level, load, splat,
};

use super::Variable;

/// Added to the score of a variable that cannot move that way. It is finite, so that an index can
/// still ride in its low bits.
const BLOCKED: f64 = 1e18;

/// Low bits of a value that carry its index through a plain maximum.
const INDEX_BITS: u32 = 12;

/// A working set, group after group. Each group is padded to whole cache lines with idle slots.
pub(super) struct Inner<'a, F> {
    tile: &'a [F],
    /// Where each group starts and ends.
    groups: Vec<[usize; 2]>,
    /// The real size of one unit of `scores`, which are centred and scaled to suit `f32`.
    unit: f64,
    scores: Aligned<F>,
    rise_penalties: Aligned<F>,
    fall_penalties: Aligned<F>,
    diagonal: Aligned<F>,
    bounds: Vec<[f64; 2]>,
    pub values: Vec<f64>,
}

impl<'a, F: Float> Inner<'a, F> {
    /// A set whose slots are all idle.
    pub fn new(tile: &'a [F], groups: Vec<[usize; 2]>, unit: f64) -> Self {
        let len = groups.last().map_or(0, |group| group[1]);
        debug_assert!(len <= 1 << INDEX_BITS);
        let mut this = Self {
            tile,
            groups,
            unit,
            scores: Aligned::zeroed(len),
            rise_penalties: Aligned::zeroed(len),
            fall_penalties: Aligned::zeroed(len),
            diagonal: Aligned::zeroed(len),
            bounds: vec![[0.0; 2]; len],
            values: vec![0.0; len],
        };
        (0..len).for_each(|slot| this.set_value(slot, 0.0));
        this
    }

    /// Puts a variable in a slot, with its score less any constant of its group.
    pub fn set(&mut self, slot: usize, variable: &Variable, value: f64, score: f64) {
        self.bounds[slot] = [variable.lower, variable.upper];
        self.scores[slot] = F::of(score / self.unit);
        self.diagonal[slot] = self.row(slot)[slot];
        self.set_value(slot, value);
    }

    #[inline(always)]
    fn set_value(&mut self, slot: usize, value: f64) {
        let [lower, upper] = self.bounds[slot];
        self.values[slot] = value;
        self.rise_penalties[slot] = F::of(if value < upper { 0.0 } else { -BLOCKED });
        self.fall_penalties[slot] = F::of(if value > lower { 0.0 } else { BLOCKED });
    }

    #[inline(always)]
    fn row(&self, slot: usize) -> &'a [F] {
        &self.tile[slot * self.values.len()..][..self.values.len()]
    }

    /// Steps until the gap is at most `goal` or the budget is spent, and returns the steps taken.
    pub fn descend(&mut self, goal: f64, budget: u64) -> u64 {
        dispatch!(level(), simd => self.descend_with(simd, goal / self.unit, budget))
    }

    #[inline(always)]
    fn descend_with<S: Simd>(&mut self, simd: S, goal: f64, budget: u64) -> u64 {
        let scale = self.diagonal.iter().fold(0.0_f64, |most, value| most.max(value.get().abs()));
        let least_curvature = (F::UNIT * scale).max(1e-24);
        let mut risers = self.shift_scores(simd, [0, 0], 0.0);
        for step in 0..budget {
            let (mut gap, mut best) = (0.0_f64, (0.0, [0, 0]));
            for (&group, i) in self.groups.iter().zip(risers) {
                if let Some(i) = i {
                    let (j, gain, violation) = self.partner(simd, group, i, least_curvature);
                    gap = gap.max(violation);
                    if violation > 0.0 && gain >= best.0 {
                        best = (gain, [i, j]);
                    }
                }
            }
            let change = if gap > goal { self.step(best.1) } else { 0.0 };
            if change == 0.0 {
                return step;
            }
            risers = self.shift_scores(simd, best.1, change / self.unit);
        }
        budget
    }

    /// Raises `i` and lowers `j` by the best feasible amount, and returns it.
    #[inline(always)]
    fn step(&mut self, [i, j]: [usize; 2]) -> f64 {
        let diagonals = [self.diagonal[i].get(), self.diagonal[j].get()];
        let curvature = diagonals[0] + diagonals[1] - 2.0 * self.row(i)[j].get();
        let least = (F::UNIT * (diagonals[0].abs() + diagonals[1].abs())).max(1e-100);
        let slope = (self.scores[i].get() - self.scores[j].get()) * self.unit;
        let (upper, lower) = (self.bounds[i][1], self.bounds[j][0]);
        let rooms = [upper - self.values[i], self.values[j] - lower];
        let change = (slope / curvature.max(least)).min(rooms[0]).min(rooms[1]).max(0.0);
        // Landing exactly on a bound keeps dust from counting as a support vector.
        let reaches = |room: f64| change >= room * (1.0 - 1e-13);
        self.set_value(i, if reaches(rooms[0]) { upper } else { self.values[i] + change });
        self.set_value(j, if reaches(rooms[1]) { lower } else { self.values[j] - change });
        change
    }

    /// Updates the scores after a step, and finds each group's highest one that may rise.
    #[inline(always)]
    fn shift_scores<S: Simd>(
        &mut self,
        simd: S,
        [i, j]: [usize; 2],
        change: f64,
    ) -> [Option<usize>; 2] {
        let (lanes, change) = (Vector::<F, S>::LEN, splat::<F, S>(simd, change));
        let (row_i, row_j) = (self.row(i), self.row(j));
        let mut risers = [None; 2];
        for (riser, &[start, end]) in risers.iter_mut().zip(&self.groups) {
            let mut highest = Leader::<F, S>::new(simd, start, -BLOCKED);
            let rows =
                row_i[start..end].chunks_exact(lanes).zip(row_j[start..end].chunks_exact(lanes));
            let scores = self.scores[start..end].chunks_exact_mut(lanes);
            let penalties = self.rise_penalties[start..end].chunks_exact(lanes);
            for ((scores, (row_i, row_j)), penalties) in scores.zip(rows).zip(penalties) {
                let shifted =
                    (load(simd, row_j) - load(simd, row_i)).mul_add(change, load(simd, scores));
                shifted.store_slice(scores);
                highest.offer(shifted + load(simd, penalties));
            }
            let (slot, score) = highest.finish();
            *riser = (score > -BLOCKED / 2.0).then_some(slot);
        }
        risers
    }

    /// The partner of `i` that lowers the objective most, that gain, and the group's gap.
    #[inline(always)]
    fn partner<S: Simd>(
        &self,
        simd: S,
        [start, end]: [usize; 2],
        i: usize,
        least: f64,
    ) -> (usize, f64, f64) {
        let (lanes, zero) = (Vector::<F, S>::LEN, splat::<F, S>(simd, 0.0));
        let (top, own) = (zero + self.scores[i], zero + self.diagonal[i]);
        let (mut best, mut gap) = (Leader::<F, S>::new(simd, start, 0.0), zero);
        let scores = self.scores[start..end].chunks_exact(lanes);
        let penalties = self.fall_penalties[start..end].chunks_exact(lanes);
        let kernels = self.row(i)[start..end].chunks_exact(lanes);
        let diagonals = self.diagonal[start..end].chunks_exact(lanes);
        for ((scores, penalties), (kernels, diagonals)) in
            scores.zip(penalties).zip(kernels.zip(diagonals))
        {
            let slope = (top - load(simd, scores) - load(simd, penalties)).max(zero);
            let curvature = load(simd, kernels).mul_add(F::of(-2.0), own + load(simd, diagonals));
            best.offer(slope * slope * curvature.max(F::of(least)).approximate_recip());
            gap = gap.max(slope);
        }
        let (j, gain) = best.finish();
        (j, gain, gap.reduce_max().get())
    }
}

/// A running maximum over consecutive vectors that also knows where it lies.
struct Leader<F: Float, S: Simd> {
    most: Vector<F, S>,
    /// The slots of the next vector.
    slots: Bits<F, S>,
    stride: Bits<F, S>,
}

type Bits<F, S> = <Vector<F, S> as SimdFloat<S>>::Bits;

impl<F: Float, S: Simd> Leader<F, S> {
    #[inline(always)]
    fn new(simd: S, start: usize, floor: f64) -> Self {
        let lanes = Vector::<F, S>::from_fn(simd, |lane| F::from_low_bits(lane as u32));
        let integer = |value: usize| Vector::<F, S>::splat(simd, F::from_low_bits(value as u32));
        Self {
            most: splat::<F, S>(simd, floor),
            slots: lanes.to_bits() + integer(start).to_bits(),
            stride: integer(Vector::<F, S>::LEN).to_bits(),
        }
    }

    #[inline(always)]
    fn offer(&mut self, values: Vector<F, S>) {
        let tagged = (values.to_bits() >> INDEX_BITS << INDEX_BITS) | self.slots;
        self.most = self.most.max(Vector::<F, S>::from_bits(tagged));
        self.slots += self.stride;
    }

    #[inline(always)]
    fn finish(self) -> (usize, f64) {
        let most = self.most.reduce_max();
        (most.low_bits() as usize & ((1 << INDEX_BITS) - 1), most.get())
    }
}
