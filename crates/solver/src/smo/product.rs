//! Kernel sums at any targets, in slices that bound memory and let a fit be cancelled.

use rkbs_kernel::Result;
use rkbs_kernel::gram::{GROUP, Gram, Packed, Precision, Sums, Targets};

use super::problem::Watch;

/// Cycles between chances to cancel: a small part of a second.
const CYCLES_PER_WATCH: f64 = 3e8;

/// The cycles past which a value takes longer to compute than to fetch from main memory.
const MEMORY_CYCLES: f64 = 6.0;

pub(super) fn is_costly(gram: &dyn Gram) -> bool {
    gram.cost() > MEMORY_CYCLES && gram.factored().is_none()
}

/// How many sources to apply between chances to cancel.
pub(super) fn batch_size(targets: usize, cost: f64) -> usize {
    ((CYCLES_PER_WATCH / (cost * targets.max(1) as f64)) as usize).max(1).next_multiple_of(GROUP)
}

/// Adds Σ coefficient × K(source, target) to the sums, packing a slice of the targets at a time.
pub(crate) fn add_product<F: Precision>(
    gram: &dyn Gram,
    sources: &[u32],
    coefficients: &[f64],
    targets: &[u32],
    sums: &mut Sums<'_>,
    watch: Watch<'_>,
) -> Result<()> {
    if sources.is_empty() || targets.is_empty() {
        return Ok(());
    }
    if let Some(factored) = gram.factored() {
        let weights = factored.combine(sources, coefficients);
        factored.add_products(&weights, Targets::sources(targets), sums.values);
        return Ok(());
    }
    // A few panels for each thread. No sum depends on where the slices end.
    let slice = 4 * rayon::current_num_threads() * gram.panel_width();
    for (targets, mut sums) in targets.chunks(slice).zip(sums.split(slice)) {
        let packed = Packed::<F>::new(gram, Targets::sources(targets));
        let batch = batch_size(targets.len(), gram.cost());
        for (sources, coefficients) in sources.chunks(batch).zip(coefficients.chunks(batch)) {
            packed.add_product(sources, coefficients, &mut sums);
            watch(None)?;
        }
    }
    Ok(())
}
