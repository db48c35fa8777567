//! Carrying a kernel on a table's columns over to the features that they are encoded as.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use super::combined::{Joined, Operation};
use super::{Mapped, Symmetrised};
use crate::{Composition, Input, LinearMap, Result, SharedKernel, ensure};

/// The features of each column.
type FeaturesOf<'a> = &'a dyn Fn(usize) -> Range<usize>;

/// The same kernel, with each column that it names replaced by that column's features.
pub fn on_features<T: Input>(
    kernel: &SharedKernel<T>,
    features_of: FeaturesOf<'_>,
) -> Result<SharedKernel<T>> {
    let joined = |operation, factor, parts: &[SharedKernel<T>]| -> Result<SharedKernel<T>> {
        let parts =
            parts.iter().map(|part| on_features(part, features_of)).collect::<Result<_>>()?;
        Ok(Arc::new(Joined { operation, factor, parts }))
    };
    match kernel.composition() {
        Composition::Single => Ok(kernel.clone()),
        Composition::Sum { factor, parts } => joined(Operation::Add, factor, parts),
        Composition::Product { factor, parts } => joined(Operation::Multiply, factor, parts),
        Composition::Symmetrised(inner) => {
            Ok(Arc::new(Symmetrised(on_features(inner, features_of)?)))
        }
        Composition::Mapped { map, kernel: inner } => {
            let map = Arc::new(expanded(map, features_of)?);
            let mapped: SharedKernel = Arc::new(Mapped::with_map(inner.clone(), map));
            Ok((&mapped as &dyn Any).downcast_ref().unwrap_or(kernel).clone())
        }
    }
}

fn expanded(map: &LinearMap, features_of: FeaturesOf<'_>) -> Result<LinearMap> {
    let mut outputs = Vec::new();
    for terms in map.outputs() {
        if let [(column, weight)] = terms[..] {
            outputs.extend(features_of(column).map(|feature| vec![(feature, weight)]));
            continue;
        }
        let only_feature = |(column, weight): (usize, f64)| {
            let features = features_of(column);
            ensure!(
                features.len() == 1,
                Parameter,
                "the kernel's map mixes column {} with others, but it has categories or gaps",
                column + 1
            );
            Ok((features.start, weight))
        };
        outputs.push(terms.into_iter().map(only_feature).collect::<Result<_>>()?);
    }
    Ok(LinearMap::new(outputs))
}
