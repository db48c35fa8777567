//! Buffers that start on a cache line.

use std::ops::{Deref, DerefMut};

use super::Float;

/// A buffer that starts on a cache line, so that no vector load straddles two.
#[derive(Debug, Default)]
pub struct Aligned<F> {
    values: Vec<F>,
    start: usize,
}

impl<F: Float> Aligned<F> {
    /// `len` zeros.
    pub fn zeroed(len: usize) -> Self {
        let mut values = vec![F::default(); len + F::LINE];
        let start = values.as_ptr().align_offset(64).min(F::LINE);
        values.truncate(start + len);
        Self { values, start }
    }

    /// The first `len` values, whatever they hold, growing the buffer if need be.
    pub fn scratch(&mut self, len: usize) -> &mut [F] {
        if self.len() < len {
            *self = Self::zeroed(len);
        }
        &mut self[..len]
    }
}

impl<F> Deref for Aligned<F> {
    type Target = [F];

    #[inline]
    fn deref(&self) -> &[F] {
        &self.values[self.start..]
    }
}

impl<F> DerefMut for Aligned<F> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [F] {
        &mut self.values[self.start..]
    }
}
