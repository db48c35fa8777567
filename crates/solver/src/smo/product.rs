//! Kernel sums at any targets, in slices that bound memory and let a fit be cancelled.

use rayon::prelude::*;
use rkbs_kernel::Result;
use rkbs_kernel::gram::{GROUP, Gram, Packed, Precision, Sums, Targets, is_worth_threads, padded};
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

/// Like [`add_product`] in `f64` with the sources as targets, from little more than one triangle.
pub(super) fn add_symmetric_product(
    gram: &dyn Gram,
    points: &[u32],
    coefficients: &[f64],
    sums: &mut [f64],
    watch: Watch<'_>,
) -> Result<()> {
    // The width sets the order of the sums, so it must not depend on the threads.
    let width = (gram.panel_width() / 2).min(points.len() / 16).max(1).next_multiple_of(32);
    // What a panel's points and all points up to its end add to each other.
    let exchange = |&start: &usize| {
        let end = points.len().min(start + width);
        let panel = gram.pack(Targets::sources(&points[start..end]));
        let stride = padded::<f64>(end - start);
        let mut buffer = Aligned::default();
        let mut shares = vec![0.0; end];
        let (earlier, own) = shares.split_at_mut(start);
        for (first, group) in (0..).step_by(GROUP).zip(points[..end].chunks(GROUP)) {
            let tile = buffer.scratch(group.len() * stride);
            panel.fill(group, tile);
            let rows: Vec<&[f64]> = tile.chunks_exact(stride).collect();
            f64::add_group(&rows, &coefficients[first..][..rows.len()], &mut Sums::plain(own));
            for (share, row) in earlier.iter_mut().skip(first).zip(rows) {
                *share = dot(&row[..end - start], &coefficients[start..end]);
            }
        }
        watch(None).map(|()| shares)
    };
    let starts = Vec::from_iter((0..points.len()).step_by(width));
    // A few panels for each thread at a time, since each holds a share for every point.
    for starts in starts.chunks(8 * rayon::current_num_threads()) {
        let shares: Result<Vec<_>> =
            match is_worth_threads(points.len().pow(2) as f64 * gram.cost()) {
                true => starts.par_iter().with_max_len(1).map(exchange).collect(),
                false => starts.iter().map(exchange).collect(),
            };
        for shares in shares? {
            sums.iter_mut().zip(shares).for_each(|(sum, share)| *sum += share);
        }
    }
    Ok(())
}
