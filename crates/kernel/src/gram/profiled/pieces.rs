//! A function as piecewise polynomials.
//!
//! Each doubling of 1 + |x| is cut into equal pieces, so that the leading bits of that number name x's.

use std::f64::consts::PI;

use super::gather::{Gather, PIECE_BITS};
use crate::gram::shape::DECAY_REACH;
use crate::simd::{Float, Simd, dispatch, level};

/// A polynomial is used only if it stays within this many roundings of the function,
pub(super) const SLACK: f64 = 16.0;
/// or of this share of its largest size nearer to zero. In `f64` that share is 1.
pub(super) const FAINT: f64 = 1e-2;
/// The places in a piece at which that is tested, less one.
const TESTS: usize = 8;
/// Smaller values than this share of the largest have no relative bound.
const LEAST_RELATIVE: f64 = 0.05;
/// A distance's errors are bounded as far as this.
const FAR: f64 = 1e12;

/// Where a piece begins.
fn start(piece: usize) -> f64 {
    f64::from_bits(1f64.to_bits() + ((piece as u64) << (f64::FRACTION_BITS - PIECE_BITS))) - 1.0
}

/// Evenly spaced places in a piece, with both ends.
fn places(piece: usize) -> impl Iterator<Item = f64> {
    let (from, to) = (start(piece), start(piece + 1));
    (0..=TESTS).map(move |test| from + (to - from) * test as f64 / TESTS as f64)
}

/// Polynomials of `N` terms in the distance from their piece's start, highest power first. They are for
/// the positive and the negative side of each piece in turn. NaN marks one that would not do, and the last.
pub(super) struct Pieces<F, const N: usize>(Vec<[F; N]>);

impl<F: Float, const N: usize> Pieces<F, N> {
    pub fn new(function: &dyn Fn(f64) -> f64, reach: f64) -> Self {
        let (mut all, mut size) = (Vec::new(), 0.0_f64);
        let (unfit, faint) = ([F::of(f64::NAN); N], if F::BITS == 32 { FAINT } else { 1.0 });
        for piece in (0..).take_while(|&piece| start(piece) <= reach) {
            for sign in [1.0, -1.0] {
                let (from, at) = (start(piece), |x: f64| function(sign * x));
                let known = Vec::from_iter(places(piece).map(|x| (x - from, at(x))));
                size = known.iter().fold(size, |most, it| most.max(it.1.abs()));
                let is_nil = known.iter().all(|it| it.1.abs() < F::UNIT.powi(2) * size);
                let terms = interpolate::<N>(|t| at(from + t), start(piece + 1) - from);
                // Tiny values change no sum, and would be denormal and slow.
                let terms = terms.map(|term| F::of(if is_nil { 0.0 } else { term }));
                let fits = |&(t, value): &(f64, f64)| {
                    let found = terms.iter().fold(0.0, |sum, term| sum * t + term.get());
                    (found - value).abs() <= SLACK / 2.0 * F::UNIT * (value.abs() + faint * size)
                };
                all.push(if known.iter().all(fits) { terms } else { unfit });
            }
        }
        all.push(unfit);
        Self(all)
    }
}

/// The polynomial through a function's values at Chebyshev's nodes between 0 and `width`.
fn interpolate<const N: usize>(function: impl Fn(f64) -> f64, width: f64) -> [f64; N] {
    // The nodes are rounded to few digits, so that adding a piece's start to them is exact.
    let node = |k: usize| (512.0 * (1.0 - (PI * (k as f64 + 0.5) / N as f64).cos())).round();
    let nodes: [f64; N] = std::array::from_fn(|k| width * node(k) / 1024.0);
    let mut differences = nodes.map(function);
    for order in 1..N {
        for k in (order..N).rev() {
            differences[k] = (differences[k] - differences[k - 1]) / (nodes[k] - nodes[k - order]);
        }
    }
    let mut terms = [0.0; N];
    for k in (0..N).rev() {
        let next = |at: usize| terms.get(at + 1).copied().unwrap_or(differences[k]);
        terms = std::array::from_fn(|at| next(at) - nodes[k] * terms[at]);
    }
    terms
}

impl<F: Gather<N>, const N: usize> Pieces<F, N> {
    /// Replaces each argument, of a whole number of cache lines, by its value.
    pub fn apply(&self, tile: &mut [F], function: &dyn Fn(f64) -> f64) {
        dispatch!(level(), simd => self.apply_with(simd, tile, function));
    }

    #[inline(always)]
    fn apply_with<S: Simd>(&self, simd: S, tile: &mut [F], function: &dyn Fn(f64) -> f64) {
        const RUN: usize = 256;
        let (last, mut places, mut arguments) =
            (self.0.len() as u32 - 1, [0; RUN], [F::default(); RUN]);
        for run in tile.chunks_mut(RUN) {
            // In short loops the steps of many values overlap.
            for ((place, argument), x) in places.iter_mut().zip(&mut arguments).zip(&mut *run) {
                let (piece, offset) = x.locate();
                (*place, *argument, *x) = (piece.min(last) * N as u32, *x, offset);
            }
            F::evaluate(simd, self.0.as_flattened(), &places, run);
            if run.iter().fold(false, |any, value| any | value.get().is_nan()) {
                for (value, x) in run.iter_mut().zip(&arguments).filter(|it| it.0.get().is_nan()) {
                    *value = F::of(function(x.get()));
                }
            }
        }
    }
}

/// How far a function moves when its argument x does, by one unit, or for a distance by that times the
/// larger of 1 and x / [`DECAY_REACH`]: at most `relative` × its value + `absolute`.
pub(super) struct Errors {
    pub relative: f64,
    pub absolute: f64,
    pub largest: f64,
    /// The largest argument that they hold for.
    pub reach: f64,
    pub is_of_distance: bool,
}

impl Errors {
    /// `furthest` is the largest argument among the sources.
    pub fn new(function: &dyn Fn(f64) -> f64, furthest: f64, is_of_distance: bool) -> Self {
        let end = if is_of_distance { FAR.max(furthest) } else { furthest };
        let count = (0..).take_while(|&piece| start(piece) <= end).count();
        let signs = &[1.0, -1.0][..if is_of_distance { 1 } else { 2 }];
        let mut steps = Vec::new();
        for (piece, sign) in (0..count).flat_map(|piece| signs.iter().map(move |it| (piece, it))) {
            let (from, to) = (start(piece), start(piece + 1));
            let [a, b, c] = [from, from.midpoint(to), to].map(|x| function(sign * x));
            let growth = if is_of_distance { (to / DECAY_REACH).max(1.0) } else { 1.0 };
            // The steeper half's slope, carried on to its end.
            let rise = (b - a).abs().max((c - b).abs()) + (a - 2.0 * b + c).abs();
            let size = a.abs().max(b.abs()).max(c.abs());
            steps.push((growth * 2.0 * rise / (to - from), a.min(b).min(c), size));
        }
        let largest = steps.iter().fold(0.0_f64, |most, it| most.max(it.2));
        let relative = match steps.iter().all(|it| it.1 >= 0.0) {
            true => (steps.iter().filter(|it| it.1 > LEAST_RELATIVE * largest))
                .fold(f64::MIN_POSITIVE, |most, it| most.max(it.0 / it.1)),
            false => 0.0,
        };
        let absolute = steps.iter().fold(0.0_f64, |most, it| most.max(it.0 - relative * it.1));
        Self { relative, absolute, largest, reach: start(count), is_of_distance }
    }
}
