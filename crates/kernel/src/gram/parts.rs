//! The sums of several kernels, each on its own, from one pass over the sources.

use rayon::prelude::*;

use super::bind::bind;
use super::blend::{ColumnTerm, Place, Terms, least_root, squared};
use super::interface::{GROUP, Gram, Targets, padded};
use super::sums::{Precision, Sums};
use crate::simd::{Aligned, Simd, dispatch, level, transform};
use crate::{Batch, Points, SharedKernel};

/// The targets that one thread takes at a time.
const TARGETS: usize = 128;

/// Kernels bound to the same sources.
pub struct PartProducts {
    parts: usize,
    families: Vec<BoundPowers>,
    scans: Vec<Scan>,
}

/// A bound kernel, and the terms of each of its powers.
struct BoundPowers {
    gram: Box<dyn Gram>,
    powers: Vec<Vec<Place>>,
}

/// A one-column term. In order of value, its sums are two running totals.
struct Scan {
    place: Place,
    /// Each source's place among the distinct values.
    ranks: Vec<u32>,
    /// eᵃ and e⁻ᵃ of each distinct value, rising.
    exponentials: Vec<[f64; 2]>,
}

impl PartProducts {
    /// Binds the kernels.
    pub fn new(kernels: &[SharedKernel], sources: &Points) -> Self {
        let (terms, batch) = (Terms::new(kernels, 1.0, sources), Batch::from(sources.clone()));
        let scans = terms.columns.par_iter().map(|column| Scan::new(column, sources)).collect();
        let families = terms.apart().map(|family| BoundPowers {
            gram: bind(&family.kernel, &batch),
            powers: family.powers,
        });
        Self { parts: kernels.len(), families: families.collect(), scans }
    }

    /// Roughly the cycles that one source takes with one target.
    pub fn cost(&self) -> f64 {
        let pairwise = self.families.iter().filter(|family| family.gram.factored().is_none());
        pairwise.map(|family| 2.0 * family.gram.cost()).sum::<f64>().max(1.0)
    }

    /// For each target in turn and each kernel, adds Σ coefficient × K(source, target) in `f64`.
    pub fn add(&self, sources: &[u32], coefficients: &[f64], targets: &[u32], sums: &mut [f64]) {
        let parts = self.parts;
        let combine =
            |family: &BoundPowers| Some(family.gram.factored()?.combine(sources, coefficients));
        let combined: Vec<Option<Vec<f64>>> = self.families.iter().map(combine).collect();
        let scanned: Vec<Vec<f64>> =
            self.scans.par_iter().map(|scan| scan.sums(sources, coefficients, targets)).collect();

        let blocks = targets.par_chunks(TARGETS).zip(sums.par_chunks_mut(TARGETS * parts));
        blocks.enumerate().for_each_init(Aligned::default, |tile, (block, (targets, sums))| {
            let mut add = |Place { part, weight }: Place, values: &[f64]| {
                let cells = sums[part..].iter_mut().step_by(parts);
                cells.zip(values).for_each(|(sum, value)| *sum += weight * value);
            };
            for (family, combined) in self.families.iter().zip(&combined) {
                let mut values = vec![vec![0.0; targets.len()]; family.powers.len()];
                match family.gram.factored().zip(combined.as_ref()) {
                    Some((factored, weights)) => {
                        factored.add_products(weights, Targets::sources(targets), &mut values[0]);
                    }
                    None => add_powers(family, sources, coefficients, targets, &mut values, tile),
                }
                for (places, values) in family.powers.iter().zip(&values) {
                    places.iter().for_each(|&place| add(place, values));
                }
            }
            for (scan, values) in self.scans.iter().zip(&scanned) {
                add(scan.place, &values[block * TARGETS..]);
            }
        });
    }
}

/// Adds the sums of each power of a family's kernel.
fn add_powers(
    family: &BoundPowers,
    sources: &[u32],
    coefficients: &[f64],
    targets: &[u32],
    sums: &mut [Vec<f64>],
    buffer: &mut Aligned<f64>,
) {
    let panel = family.gram.pack(Targets::sources(targets));
    let stride = padded::<f64>(targets.len());
    for (group, coefficients) in sources.chunks(GROUP).zip(coefficients.chunks(GROUP)) {
        let tile = buffer.scratch(group.len() * stride);
        panel.fill(group, tile);
        for (squarings, (places, sums)) in family.powers.iter().zip(&mut *sums).enumerate() {
            if squarings > 0 {
                dispatch!(level(), simd => square_all(simd, tile));
            }
            if !places.is_empty() {
                let mut rows: [&[f64]; GROUP] = [&[]; GROUP];
                rows.iter_mut().zip(tile.chunks_exact(stride)).for_each(|(out, row)| *out = row);
                f64::add_group(&rows[..group.len()], coefficients, &mut Sums::plain(sums));
            }
        }
    }
}

#[inline(always)]
fn square_all<S: Simd>(simd: S, values: &mut [f64]) {
    let floor = least_root::<f64, S>(simd);
    transform(
        simd,
        values,
        #[inline(always)]
        |value| squared::<f64, S>(value, floor),
    );
}

impl Scan {
    fn new(column: &ColumnTerm, sources: &Points) -> Self {
        let own: Vec<[f64; 2]> = sources.rows().map(|row| column.exponentials(row)).collect();
        let mut exponentials = own.clone();
        exponentials.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        exponentials.dedup();
        let rank =
            |pair: &[f64; 2]| exponentials.partition_point(|other| other[0] < pair[0]) as u32;
        Self { place: column.place, ranks: own.iter().map(rank).collect(), exponentials }
    }

    fn sums(&self, sources: &[u32], coefficients: &[f64], targets: &[u32]) -> Vec<f64> {
        let rank = |row: u32| self.ranks[row as usize] as usize;
        let terms = || sources.iter().map(|&source| rank(source)).zip(coefficients);
        // Among many classes, a pair has too few rows to repay a scan of all values.
        if sources.len() * targets.len() < self.exponentials.len() {
            let value = |a: usize, b: usize| {
                self.exponentials[a.min(b)][0] * self.exponentials[a.max(b)][1]
            };
            let sum = |&target: &u32| terms().map(|(at, c)| c * value(at, rank(target))).sum();
            return targets.iter().map(sum).collect();
        }
        let mut masses = vec![0.0; self.exponentials.len()];
        terms().for_each(|(at, coefficient)| masses[at] += coefficient);
        let mut sums = vec![0.0; masses.len()];
        let mut below = 0.0;
        for (at, [rising, falling]) in self.exponentials.iter().enumerate() {
            below += masses[at] * rising;
            sums[at] = below * falling;
        }
        let mut above = 0.0;
        for (at, [rising, falling]) in self.exponentials.iter().enumerate().rev() {
            sums[at] += above * rising;
            above += masses[at] * falling;
        }
        targets.iter().map(|&target| sums[rank(target)]).collect()
    }
}
