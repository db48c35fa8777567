//! What a bound kernel offers, and what it is asked for.

use std::any::Any;

use crate::simd::{Aligned, Float};
use crate::{Batch, Input, Result};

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

    /// About the bytes that a point takes in `f32`, once as a source and once packed as a target.
    fn single_bytes(&self) -> usize {
        0
    }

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

/// A panel from a function that writes one tile.
pub struct Filler<G>(pub G);

impl<F, G: Fn(&[u32], &mut [F]) + Send + Sync> Panel<F> for Filler<G> {
    fn fill(&self, sources: &[u32], tile: &mut [F]) {
        self.0(sources, tile);
    }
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

    pub(super) fn points(&self) -> Option<&'a crate::Points> {
        self.batch::<crate::Point>()?.points()
    }

    pub(super) fn indices(&self) -> impl ExactSizeIterator<Item = usize> + 'a {
        self.rows.iter().map(|&row| row as usize)
    }
}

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

    /// The error of Σ c K, given Σ |c| K and Σ |c|.
    pub fn of_sum(&self, absolute_sum: f64, size: f64) -> f64 {
        // Covers coefficients too small for `f32`.
        const UNDERFLOW: f64 = 1e-20;
        self.relative * absolute_sum.abs() + self.absolute * size + UNDERFLOW
    }
}

/// Whether a job of about this many cycles repays waking other threads.
pub fn is_worth_threads(cycles: f64) -> bool {
    cycles > 100_000.0 && rayon::current_num_threads() > 1
}
