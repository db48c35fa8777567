//! A weighted sum of kernels, as one.

use crate::Result;
use crate::gram::interface::{Gram, Panel, Rounding, Targets};
use crate::gram::vectors::USEFUL_ERROR;
use crate::simd::{Float, Simd, SimdBase, SimdFloat, Vector, dispatch, level, load, splat};

/// Σ weights\[k\] × K^(2^k).
pub struct PowerSum {
    pub gram: Box<dyn Gram>,
    pub weights: Vec<f64>,
}

pub struct Blend(pub Vec<PowerSum>);

impl Blend {
    /// The errors of the sum, from those of each kernel in it.
    fn rounding(&self, each: &[Rounding]) -> Rounding {
        // Only a sum of values that are never negative keeps a relative bound.
        let is_relative = each.iter().all(|rounding| rounding.relative > 0.0);
        let terms: usize = self.0.iter().map(|polynomial| polynomial.weights.len()).sum();
        let own = (terms + 1) as f64 * f32::UNIT;
        let mut sum = Rounding { relative: 0.0, absolute: 0.0, largest: 0.0 };
        for (polynomial, rounding) in self.0.iter().zip(each) {
            for (squarings, weight) in polynomial.weights.iter().enumerate() {
                // Only kernels of at most 1 are squared, and each squaring doubles the error.
                let growth = f64::from(1 << squarings);
                let relative = growth * (rounding.relative + own);
                sum.largest += weight * rounding.largest;
                sum.absolute += weight * growth * rounding.absolute;
                match is_relative {
                    true => sum.relative = sum.relative.max(relative),
                    false => sum.absolute += weight * relative * rounding.largest,
                }
            }
        }
        sum
    }
}

impl Gram for Blend {
    fn diagonal(&self, source: u32) -> f64 {
        // A kernel with powers is 1 on its diagonal.
        let of = |part: &PowerSum| part.gram.diagonal(source) * part.weights.iter().sum::<f64>();
        self.0.iter().map(of).sum()
    }

    fn magnitude(&self, source: u32) -> f64 {
        let of = |part: &PowerSum| {
            let grown = part.weights.iter().zip(0..).map(|(weight, k)| weight * f64::from(1 << k));
            part.gram.magnitude(source) * grown.sum::<f64>()
        };
        self.0.iter().map(of).sum()
    }

    fn cost(&self) -> f64 {
        self.0.iter().map(|part| part.gram.cost() + 0.25 * part.weights.len() as f64).sum()
    }

    fn panel_width(&self) -> usize {
        // Two tiles share the first-level cache.
        self.0.iter().map(|part| part.gram.panel_width() / 2).min().unwrap_or(0).max(64)
    }

    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_> {
        let panels = self.0.iter().map(|part| part.gram.pack(targets)).collect();
        Box::new(BlendPanel { blend: self, panels })
    }

    fn single_rounding(&self) -> Option<Rounding> {
        let each: Option<Vec<_>> = self.0.iter().map(|part| part.gram.single_rounding()).collect();
        let sum = self.rounding(&each?);
        let is_useful = sum.worst() <= USEFUL_ERROR * sum.largest;
        (is_useful && (1e-12..1e12).contains(&sum.largest)).then_some(sum)
    }

    fn pack_single(&self, targets: Targets<'_>) -> Option<(Box<dyn Panel<f32> + '_>, Rounding)> {
        let packed = self.0.iter().map(|part| part.gram.pack_single(targets));
        let (panels, each): (Vec<_>, Vec<_>) = packed.collect::<Option<_>>()?;
        Some((Box::new(BlendPanel { blend: self, panels }), self.rounding(&each)))
    }

    fn accepts(&self, queries: Targets<'_>) -> Result<()> {
        self.0.iter().try_for_each(|part| part.gram.accepts(queries))
    }
}

struct BlendPanel<'a, F> {
    blend: &'a Blend,
    panels: Vec<Box<dyn Panel<F> + 'a>>,
}

impl<F: Float> Panel<F> for BlendPanel<'_, F> {
    fn fill(&self, sources: &[u32], tile: &mut [F]) {
        let mut values = crate::simd::Aligned::zeroed(tile.len());
        tile.fill(F::default());
        for (panel, PowerSum { weights, .. }) in self.panels.iter().zip(&self.blend.0) {
            panel.fill(sources, &mut values);
            dispatch!(level(), simd => add_polynomial(simd, weights, &values, tile));
        }
    }
}

/// The square, kept clear of the slow denormal numbers.
#[inline(always)]
pub fn squared<F: Float, S: Simd>(value: Vector<F, S>, floor: Vector<F, S>) -> Vector<F, S> {
    value.max(floor) * value.max(floor)
}

/// The `floor` of [`squared`].
#[inline(always)]
pub fn least_root<F: Float, S: Simd>(simd: S) -> Vector<F, S> {
    splat::<F, S>(simd, (F::LOWEST_EXPONENT / 2.0).exp2())
}

#[inline(always)]
fn add_polynomial<F: Float, S: Simd>(simd: S, weights: &[f64], values: &[F], sums: &mut [F]) {
    match *weights {
        [a] => add_powers(simd, [a], values, sums),
        [a, b] => add_powers(simd, [a, b], values, sums),
        [a, b, c] => add_powers(simd, [a, b, c], values, sums),
        _ => {
            let padded = std::array::from_fn(|k| weights.get(k).copied().unwrap_or(0.0));
            add_powers::<F, S, { super::terms::MOST_SQUARINGS + 1 }>(simd, padded, values, sums);
        }
    }
}

#[inline(always)]
fn add_powers<F: Float, S: Simd, const N: usize>(
    simd: S,
    weights: [f64; N],
    values: &[F],
    sums: &mut [F],
) {
    let lanes = Vector::<F, S>::LEN;
    let floor = least_root::<F, S>(simd);
    for (sums, values) in sums.chunks_exact_mut(lanes).zip(values.chunks_exact(lanes)) {
        let mut power = load(simd, values);
        let mut sum = power.mul_add(F::of(weights[0]), load(simd, sums));
        for k in 1..N {
            power = squared::<F, S>(power, floor);
            sum = power.mul_add(F::of(weights[k]), sum);
        }
        sum.store_slice(sums);
    }
}
