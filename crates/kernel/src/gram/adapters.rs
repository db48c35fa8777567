//! Block evaluation of kernels that are built from other kernels.

use super::interface::{Factored, Filler, Gram, Panel, Rounding, Targets};
use crate::{Batch, Input, Result};

/// `factor` times the product of the parts.
pub(super) struct ProductGram {
    pub factor: f64,
    pub parts: Vec<Box<dyn Gram>>,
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
        let panels: Vec<_> = self.parts.iter().map(|part| part.pack(targets)).collect();
        Box::new(Filler(move |sources: &[u32], tile: &mut [f64]| {
            panels[0].fill(sources, tile);
            let mut other = vec![0.0; tile.len()];
            for panel in &panels[1..] {
                panel.fill(sources, &mut other);
                tile.iter_mut().zip(&other).for_each(|(a, &b)| *a *= b);
            }
            tile.iter_mut().for_each(|value| *value *= self.factor);
        }))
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
