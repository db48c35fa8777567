//! Kernel sums at any targets, in slices that bound memory and let a fit be cancelled.

use rkbs_kernel::Result;
use rkbs_kernel::gram::{GROUP, Gram, Packed, Precision, Sums, Targets, add_rows, padded};
use rkbs_kernel::simd::{Aligned, dot};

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
pub(super) fn add_product<F: Precision>(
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

/// Like [`add_product`] in `f64` with the sources as targets, from little more than one triangle.
pub(super) fn add_symmetric_product(
    gram: &dyn Gram,
    points: &[u32],
    coefficients: &[f64],
    sums: &mut [f64],
    watch: Watch<'_>,
) -> Result<()> {
    const ROWS: usize = 8 * GROUP;
    let width = (points.len() / 8).clamp(128, 2048).next_multiple_of(64);
    let mut buffer = Aligned::default();
    for (start, targets) in (0..).step_by(width).zip(points.chunks(width)) {
        let (earlier, own) = sums[..start + targets.len()].split_at_mut(start);
        let mut own = Sums::plain(own);
        let own_coefficients = &coefficients[start..][..targets.len()];
        let packed = Packed::<f64>::new(gram, Targets::sources(targets));
        let stride = padded::<f64>(targets.len());
        for (first, earlier) in (0..).step_by(ROWS).zip(earlier.chunks_mut(ROWS)) {
            watch(None)?;
            let span = first..first + earlier.len();
            let block = buffer.scratch(earlier.len() * stride);
            packed.fill_rows(&points[span.clone()], block.chunks_exact_mut(stride));
            let rows: Vec<&[f64]> = block.chunks_exact(stride).collect();
            add_rows(&rows, &coefficients[span], &mut own);
            for (sum, row) in earlier.iter_mut().zip(rows) {
                *sum += dot(&row[..targets.len()], own_coefficients);
            }
        }
        for (sources, coefficients) in targets.chunks(ROWS).zip(own_coefficients.chunks(ROWS)) {
            watch(None)?;
            packed.add_product(sources, coefficients, &mut own);
        }
    }
    Ok(())
}
