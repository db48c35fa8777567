//! Block evaluation: the one path by which estimators reach kernel values.
//!
//! A [`Gram`] is a kernel bound to its first arguments, the *sources*. Second arguments, the
//! *targets*, are packed into [`Panel`]s with one target to a SIMD lane. A panel fills a small tile
//! that stays in the first-level cache while it passes through the profile and is summed.
//!
//! A value depends on its source, its target and the `Gram` alone, never on the panel it lies in.
//! That is why threads, caches and batch sizes change no digit.

mod adapters;
mod dense;
mod packed;
mod pointwise;
mod profile;
mod rounding;
mod sparse;
mod sums;
mod vectors;

use std::any::Any;

pub(crate) use adapters::{Combination, Mapped, Operation};
pub use packed::{Packed, block, block_times, is_worth_threads};
pub(crate) use pointwise::Lookup;
pub(crate) use profile::{Profile, Shape};
pub use rounding::Rounding;
pub use sums::{Sums, add_rows, add_runs};

use crate::simd::{Aligned, Float};
use crate::{Batch, Input, Result, SharedKernel};

/// The sources in one tile. Sums are rounded into `f64` after each such group.
pub const GROUP: usize = 24;

/// A kernel bound to its sources, which are known by index.
pub trait Gram: Send + Sync {
    /// K(source, source).
    fn diagonal(&self, source: u32) -> f64;

    /// The size of the numbers that a source's values are computed from. Rounding moves an `f64`
    /// value K(a, b) by a few units of √(magnitude(a) × magnitude(b)).
    fn magnitude(&self, source: u32) -> f64 {
        self.diagonal(source).abs()
    }

    /// Roughly the processor cycles that one `f32` value takes, or half those of an `f64` one.
    fn cost(&self) -> f64;

    /// The most targets that suit one panel.
    fn panel_width(&self) -> usize {
        256
    }

    /// Packs targets for evaluation in `f64`.
    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_>;

    /// One target's values with every source, if they come sooner this way than from a panel with
    /// a single lane in use. They equal the panel's bit for bit.
    fn column(&self, _target: Targets<'_>) -> Option<Aligned<f64>> {
        None
    }

    /// The errors of `f32` values among the sources, if this kernel and data can use `f32`.
    ///
    /// The first call makes the sources' `f32` copy. Threads that race to do so each make their
    /// own, so it pays to call this before they start.
    fn single_rounding(&self) -> Option<Rounding> {
        None
    }

    /// The same for the values at one target, which may be far smaller.
    fn single_rounding_at(&self, _target: u32) -> Option<Rounding> {
        self.single_rounding()
    }

    /// Packs targets for evaluation in `f32`, with the errors to expect, if `f32` can be used.
    fn pack_single(&self, _targets: Targets<'_>) -> Option<(Box<dyn Panel<f32> + '_>, Rounding)> {
        None
    }

    /// The kernel as a dot product of short vectors, if it is one.
    fn factored(&self) -> Option<&dyn Factored> {
        None
    }

    /// Refuses queries that the kernel cannot be evaluated on.
    fn accepts(&self, _queries: Targets<'_>) -> Result<()> {
        Ok(())
    }
}

/// A kernel of finite rank, whose sums take time linear in sources plus targets.
pub trait Factored: Sync {
    /// The sum of coefficient × feature vector over the sources.
    fn combine(&self, sources: &[u32], coefficients: &[f64]) -> Vec<f64>;

    /// Adds each target's dot product with a result of [`Self::combine`] to its sum.
    fn add_products(&self, weights: &[f64], targets: Targets<'_>, sums: &mut [f64]);
}

/// Packed targets.
pub trait Panel<F>: Send + Sync {
    /// Writes one row per source, of [`padded`] length. The padding's values mean nothing.
    fn fill(&self, sources: &[u32], tile: &mut [F]);
}

/// The length of a tile's row for this many targets.
pub fn padded<F: Float>(targets: usize) -> usize {
    targets.next_multiple_of(F::LINE)
}

/// Second arguments: some of the sources, or some rows of a batch of queries.
#[derive(Clone, Copy)]
pub struct Targets<'a> {
    // Erased, so that the solver is compiled once and not for each type of input.
    queries: Option<&'a (dyn Any + Sync)>,
    /// Which sources or queries.
    pub rows: &'a [u32],
}

impl<'a> Targets<'a> {
    /// Some of the sources.
    pub fn sources(rows: &'a [u32]) -> Self {
        Self { queries: None, rows }
    }

    /// Some queries, of the type that the kernel takes.
    pub fn queries<T: Input>(batch: &'a Batch<T>, rows: &'a [u32]) -> Self {
        Self { queries: Some(batch), rows }
    }

    /// Other rows of the same origin.
    pub fn with_rows(self, rows: &'a [u32]) -> Self {
        Self { rows, ..self }
    }

    /// The batch that the rows index, unless they are sources.
    pub fn batch<T: Input>(&self) -> Option<&'a Batch<T>> {
        let queries: &dyn Any = self.queries?;
        Some(queries.downcast_ref().expect("a kernel is queried with its own type of input"))
    }

    fn points(&self) -> Option<&'a crate::Points> {
        self.batch::<crate::Point>()?.points()
    }

    fn indices(&self) -> impl ExactSizeIterator<Item = usize> + 'a {
        self.rows.iter().map(|&row| row as usize)
    }
}

/// A type that kernel values can be computed in.
pub trait Precision: Float {
    /// Packs targets. In `f32` the `Gram` must have offered [`Gram::single_rounding`].
    fn pack<'a>(gram: &'a dyn Gram, targets: Targets<'_>) -> Box<dyn Panel<Self> + 'a>;

    /// Adds coefficient × row to the sums, for at most [`GROUP`] rows of [`padded`] length.
    fn add_group(rows: &[&[Self]], coefficients: &[f64], sums: &mut Sums<'_>);
}

impl Precision for f64 {
    fn pack<'a>(gram: &'a dyn Gram, targets: Targets<'_>) -> Box<dyn Panel<f64> + 'a> {
        gram.pack(targets)
    }

    fn add_group(rows: &[&[f64]], coefficients: &[f64], sums: &mut Sums<'_>) {
        sums::add_group(crate::simd::level(), rows, coefficients, sums);
    }
}

impl Precision for f32 {
    fn pack<'a>(gram: &'a dyn Gram, targets: Targets<'_>) -> Box<dyn Panel<f32> + 'a> {
        gram.pack_single(targets).expect("f32 is used only where it is offered").0
    }

    fn add_group(rows: &[&[f32]], coefficients: &[f64], sums: &mut Sums<'_>) {
        sums::add_group(crate::simd::level(), rows, coefficients, sums);
    }
}

/// Binds any kernel to its sources.
pub fn bind<T: Input>(kernel: &SharedKernel<T>, sources: &Batch<T>) -> Box<dyn Gram> {
    kernel.tuned(sources).unwrap_or_else(|| Box::new(pointwise::Pointwise::new(kernel, sources)))
}

#[cfg(test)]
mod tests;
