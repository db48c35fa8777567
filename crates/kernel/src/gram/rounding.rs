//! Bounds on the error of `f32` values.

/// A first-order bound on how far an `f32` kernel value K, and its share of a sum, lies from the
/// true one: `relative` × K + `absolute`. Only non-negative kernels have a relative part.
#[derive(Clone, Copy, Debug)]
pub struct Rounding {
    /// The error per unit of kernel value.
    pub relative: f64,
    /// The error that remains for the smallest values.
    pub absolute: f64,
    /// No value is larger in size.
    pub largest: f64,
}

impl Rounding {
    /// The error of any one value.
    pub fn worst(&self) -> f64 {
        self.relative * self.largest + self.absolute
    }
}
