//! Block evaluation of kernels that are built from other kernels.

use super::interface::{Factored, Filler, Gram, Panel, Rounding, Targets};
use super::vectors::USEFUL_ERROR;
use crate::simd::{Aligned, Float, Simd, dispatch, level};
use crate::{Batch, Input, Result};

/// `factor` times the product of the parts.
pub(super) struct ProductGram {
    pub factor: f64,
    pub parts: Vec<Box<dyn Gram>>,
}

impl ProductGram {
    fn multiplied<'a, F: Float>(
        &self,
        panels: Vec<Box<dyn Panel<F> + 'a>>,
    ) -> Box<dyn Panel<F> + 'a> {
        let factor = F::of(self.factor);
        Box::new(Filler(move |sources: &[u32], tile: &mut [F]| {
            let mut values = Aligned::zeroed(tile.len());
            tile.fill(factor);
            for panel in &panels {
                panel.fill(sources, &mut values);
                dispatch!(level(), simd => multiply(simd, tile, &values));
            }
        }))
    }

    /// The errors of the product, from those of its parts.
    fn rounding(&self, each: &[Rounding]) -> Rounding {
        let is_relative = each.iter().all(|part| part.relative > 0.0);
        let start = Rounding { relative: 0.0, absolute: 0.0, largest: self.factor };
        each.iter().fold(start, |all, part| {
            let (relative, absolute) =
                if is_relative { (part.relative, part.absolute) } else { (0.0, part.worst()) };
            Rounding {
                relative: all.relative + relative,
                absolute: all.absolute * part.largest
                    + absolute * all.largest
                    + <f32 as Float>::LOWEST_EXPONENT.exp2(),
                largest: all.largest * part.largest,
            }
        })
    }
}

/// Products that are too small to matter become zero, and not denormal and slow.
#[inline(always)]
fn multiply<F: Float>(_: impl Simd, products: &mut [F], values: &[F]) {
    let least = F::of(F::LOWEST_EXPONENT.exp2());
    for (product, &value) in products.iter_mut().zip(values) {
        let next = *product * value;
        *product = if F::BITS == 32 && next < least && -next < least { F::default() } else { next };
    }
}

impl Gram for ProductGram {
    fn diagonal(&self, source: u32) -> f64 {
        self.factor * self.parts.iter().map(|part| part.diagonal(source)).product::<f64>()
    }

    fn magnitude(&self, source: u32) -> f64 {
        self.factor * self.parts.iter().map(|part| part.magnitude(source)).product::<f64>()
    }

    fn cost(&self) -> f64 {
        self.parts.iter().map(|part| part.cost()).sum()
    }

    fn panel_width(&self) -> usize {
        self.parts[0].panel_width()
    }

    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_> {
        self.multiplied(self.parts.iter().map(|part| part.pack(targets)).collect())
    }

    fn single_rounding(&self) -> Option<Rounding> {
        let each: Option<Vec<_>> = self.parts.iter().map(|part| part.single_rounding()).collect();
        let (each, mut size) = (each?, self.factor);
        let stays_in_range = (1e-6..1e12).contains(&size)
            && each.iter().all(|part| {
                size *= part.largest;
                (1e-6..1e12).contains(&size)
            });
        let product = self.rounding(&each);
        (stays_in_range && product.worst() <= USEFUL_ERROR * product.largest).then_some(product)
    }

    fn pack_single(&self, targets: Targets<'_>) -> Option<(Box<dyn Panel<f32> + '_>, Rounding)> {
        self.single_rounding()?;
        let packed = self.parts.iter().map(|part| part.pack_single(targets));
        let (panels, each): (Vec<_>, Vec<_>) = packed.collect::<Option<_>>()?;
        Some((self.multiplied(panels), self.rounding(&each)))
    }

    fn accepts(&self, queries: Targets<'_>) -> Result<()> {
        self.parts.iter().try_for_each(|part| part.accepts(queries))
    }
}

/// A kernel on the images of inputs under a feature map.
pub(super) struct OnImages<T> {
    pub inner: Box<dyn Gram>,
    pub images: Box<Images<T>>,
}

type Images<T> = dyn Fn(&Batch<T>) -> Result<Batch> + Send + Sync;

impl<T: Input> OnImages<T> {
    fn with_images<R>(
        &self,
        targets: Targets<'_>,
        apply: impl FnOnce(Targets<'_>) -> R,
    ) -> Result<R> {
        let Some(queries) = targets.batch::<T>() else { return Ok(apply(targets)) };
        let images = (self.images)(&queries.gather(targets.indices()))?;
        let rows: Vec<u32> = (0..images.len() as u32).collect();
        Ok(apply(Targets::queries(&images, &rows)))
    }
}

impl<T: Input> Gram for OnImages<T> {
    fn diagonal(&self, source: u32) -> f64 {
        self.inner.diagonal(source)
    }

    fn magnitude(&self, source: u32) -> f64 {
        self.inner.magnitude(source)
    }

    fn cost(&self) -> f64 {
        self.inner.cost()
    }

    fn panel_width(&self) -> usize {
        self.inner.panel_width()
    }

    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_> {
        // Estimators refuse values that are not finite.
        let failed = |_| Box::new(Filler(|_: &[u32], tile: &mut [f64]| tile.fill(f64::NAN))) as _;
        self.with_images(targets, |images| self.inner.pack(images)).unwrap_or_else(failed)
    }

    fn single_rounding(&self) -> Option<Rounding> {
        self.inner.single_rounding()
    }

    fn single_rounding_at(&self, target: u32) -> Option<Rounding> {
        self.inner.single_rounding_at(target)
    }

    fn pack_single(&self, targets: Targets<'_>) -> Option<(Box<dyn Panel<f32> + '_>, Rounding)> {
        self.with_images(targets, |images| self.inner.pack_single(images)).ok()?
    }

    fn factored(&self) -> Option<&dyn Factored> {
        self.inner.factored().map(|_| self as _)
    }
}

impl<T: Input> Factored for OnImages<T> {
    fn combine(&self, sources: &[u32], coefficients: &[f64]) -> Vec<f64> {
        self.inner.factored().map_or(Vec::new(), |inner| inner.combine(sources, coefficients))
    }

    fn add_products(&self, weights: &[f64], targets: Targets<'_>, sums: &mut [f64]) {
        let Some(inner) = self.inner.factored() else { return };
        if self.with_images(targets, |images| inner.add_products(weights, images, sums)).is_err() {
            sums.fill(f64::NAN);
        }
    }
}
