//! Finding the largest of many values and its place, with one vector maximum.

use rkbs_kernel::simd::{Float, Simd, SimdBase, SimdFloat, Vector, splat};

/// Stands for the infinite linear term of a variable that may not move. It is finite, so that an index can still ride in its low bits.
pub(super) const BLOCKED: f64 = 1e18;

/// Low bits of a value that carry its index through a plain maximum.
const INDEX_BITS: u32 = 12;

/// The most points that the inner solver takes.
pub(super) const MOST_SLOTS: usize = 1 << INDEX_BITS;

/// A running maximum over consecutive vectors that also knows where it lies.
pub(super) struct Leader<F: Float, S: Simd> {
    pub most: Vector<F, S>,
    /// The slots of the next vector.
    slots: Bits<F, S>,
    stride: Bits<F, S>,
}

type Bits<F, S> = <Vector<F, S> as SimdFloat<S>>::Bits;

impl<F: Float, S: Simd> Leader<F, S> {
    #[inline(always)]
    pub fn new(simd: S, floor: f64) -> Self {
        let lanes = Vector::<F, S>::from_fn(simd, |lane| F::from_low_bits(lane as u32));
        let stride = Vector::<F, S>::splat(simd, F::from_low_bits(Vector::<F, S>::LEN as u32));
        Self { most: splat::<F, S>(simd, floor), slots: lanes.to_bits(), stride: stride.to_bits() }
    }

    #[inline(always)]
    pub fn offer(&mut self, values: Vector<F, S>) {
        let tagged = (values.to_bits() >> INDEX_BITS << INDEX_BITS) | self.slots;
        self.most = self.most.max(Vector::<F, S>::from_bits(tagged));
        self.slots += self.stride;
    }

    /// The leading slot, if it is one of the first `len`. Values that have overflowed, or outgrown
    /// [`BLOCKED`], can put a padding lane in the lead.
    #[inline(always)]
    pub fn unless_blocked(self, len: usize) -> Option<usize> {
        let (slot, most) = self.finish();
        (most > -BLOCKED / 2.0 && slot < len).then_some(slot)
    }

    #[inline(always)]
    pub fn finish(self) -> (usize, f64) {
        untag(self.most.reduce_max())
    }
}

/// The slot that rides in a value, and the value.
#[inline(always)]
pub(super) fn untag<F: Float>(value: F) -> (usize, f64) {
    (value.low_bits() as usize & (MOST_SLOTS - 1), value.get())
}
