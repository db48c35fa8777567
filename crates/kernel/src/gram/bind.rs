//! Binding each node of a kernel's tree to its sources.

use super::adapters::{OnImages, ProductGram};
use super::blend::{Blend, ColumnSum, PowerSum, Terms};
use super::interface::Gram;
use super::pointwise::{Lookup, Pointwise};
use crate::{Batch, Input, Point, SharedKernel};

/// Binds any kernel to its sources.
pub fn bind<T: Input>(kernel: &SharedKernel<T>, sources: &Batch<T>) -> Box<dyn Gram> {
    tuned(kernel, sources).unwrap_or_else(|| Box::new(Pointwise::new(kernel, sources)))
}

/// The kernel's own block evaluation, if it has one for these sources.
pub(crate) fn tuned<T: Input>(
    kernel: &SharedKernel<T>,
    sources: &Batch<T>,
) -> Option<Box<dyn Gram>> {
    if kernel.known_properties().is_precomputed() {
        let averages = matches!(kernel, SharedKernel::Symmetrised(_));
        return Some(Box::new(Lookup::new(sources.points()?, averages)));
    }
    Some(match kernel {
        SharedKernel::Named(named) => {
            named.shape()?.gram(sources.points()?, crate::simd::level())?
        }
        SharedKernel::Own(kernel) => kernel.gram(sources)?,
        SharedKernel::Symmetrised(_) => return None,
        SharedKernel::Sum(parts) => Box::new(blend(1.0, parts, sources)),
        SharedKernel::Product { factor, parts } if parts.len() == 1 => {
            Box::new(blend(*factor, parts, sources))
        }
        SharedKernel::Product { factor, parts } => {
            let parts = parts.iter().map(|part| bind(part, sources)).collect();
            Box::new(ProductGram { factor: *factor, parts })
        }
        SharedKernel::Mapped { map, kernel } => {
            let (inner, map) = (bind(kernel, &map.images(sources).ok()?), map.clone());
            Box::new(OnImages {
                inner,
                images: Box::new(move |inputs: &Batch<T>| map.images(inputs)),
            })
        }
    })
}

/// factor × the sum of the parts.
fn blend<T: Input>(factor: f64, parts: &[SharedKernel<T>], sources: &Batch<T>) -> Blend {
    let on_points: Option<Vec<_>> = parts.iter().map(SharedKernel::for_inputs::<Point>).collect();
    let Some((parts, points)) = on_points.zip(sources.points()) else {
        // Kernels on other inputs share nothing.
        let alone = |part| PowerSum { gram: bind(part, sources), weights: vec![factor] };
        return Blend(parts.iter().map(alone).collect());
    };
    let (terms, sources) = (Terms::new(&parts, factor, points), Batch::from(points.clone()));
    let mut all = Vec::from_iter(terms.families.iter().map(|family| PowerSum {
        gram: bind(&family.kernel, &sources),
        weights: family.weights(),
    }));
    let columns =
        (!terms.columns.is_empty()).then(|| ColumnSum::new(terms.columns.clone(), points));
    let dots = terms.merged_dots().map(|kernel| bind(&kernel, &sources));
    let rest = columns.map(|columns| Box::new(columns) as _).into_iter().chain(dots);
    all.extend(rest.map(|gram| PowerSum { gram, weights: vec![1.0] }));
    Blend(all)
}
