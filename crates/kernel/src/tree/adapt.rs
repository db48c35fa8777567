//! Trees with other parameters: from the training data, from an encoding, or from a search.

use std::ops::Range;
use std::sync::Arc;

use super::kernel::SharedKernel;
use crate::{Batch, Input, InputMap, LinearMap, Points, Result, Row, Scale, ensure, error};

/// The features of each column.
type FeaturesOf<'a> = &'a dyn Fn(usize) -> Range<usize>;

/// The kernel, checked, with the parameters that it takes from the training data filled in.
pub fn adapted<T: Input>(kernel: &SharedKernel<T>, training: &Batch<T>) -> Result<SharedKernel<T>> {
    kernel.validate()?;
    let kernel = kernel.filled(training)?;
    kernel.validate().map(|()| kernel)
}

impl<T: Input> SharedKernel<T> {
    fn filled(&self, training: &Batch<T>) -> Result<Self> {
        match (self, training.points()) {
            (Self::Named(named), Some(points)) => named.adapted(points).map(Self::Named),
            (Self::Mapped { map, kernel }, _) => {
                if let InputMap::Linear(map) = map {
                    let last = map.entries().last().map_or(0, |entry| entry.feature as usize + 1);
                    let features = training.features();
                    ensure!(
                        last <= features,
                        Parameter,
                        "the kernel reads column {last}, counted from 1, but the rows have {features} features"
                    );
                }
                let kernel = Arc::new(kernel.filled(&map.images(training)?)?);
                Ok(Self::Mapped { map: map.clone(), kernel })
            }
            _ => self.with_parts(|part| part.filled(training)),
        }
    }

    /// The scale that it would take from the training data, if it leaves that open.
    pub fn open_scale(&self, training: &Batch<T>) -> Result<Option<Scale>> {
        let is_open = self.known_properties().scale.is_some_and(|scale| scale.value.is_none());
        Ok(adapted(self, training)?.known_properties().scale.filter(|_| is_open))
    }

    /// A named kernel with one parameter replaced.
    pub fn with_parameter(&self, key: &str, value: f64) -> Result<Self> {
        let Some(named) = self.named() else {
            return Err(match self.spec().map(|spec| crate::text::brief(&spec)) {
                Some(spec) => {
                    error!(Parameter, "{key:?} cannot be set on the combined kernel {spec}")
                }
                None => error!(
                    Parameter,
                    "{key:?} is no parameter of the method, and a custom kernel has no named ones"
                ),
            });
        };
        named.with_parameter(key, value).map(Self::Named)
    }

    /// The same kernel, with each column that it names replaced by that column's features.
    pub fn on_features(&self, features_of: FeaturesOf<'_>) -> Result<Self> {
        let Self::Mapped { map: InputMap::Linear(map), kernel } = self else {
            return self.with_parts(|part| part.on_features(features_of));
        };
        let map = InputMap::Linear(Arc::new(expanded(map, features_of)?));
        Ok(Self::Mapped { map, kernel: kernel.clone() })
    }

    /// The part of the support vectors that prediction needs: of precomputed rows, their numbers.
    pub fn trim(&self, support: Batch<T>) -> Batch<T> {
        let matrix = support.points().filter(|_| self.known_properties().is_precomputed());
        let trimmed = matrix.and_then(|matrix| {
            let serials = Vec::from_iter(matrix.rows().map(|row| row.get(0)));
            Batch::from_points(Points::collect(serials.chunks(1).map(Row::dense), 1, false))
        });
        trimmed.unwrap_or(support)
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
                "the kernel's map mixes column {} with others, but it has categories or missing values",
                column + 1
            );
            Ok((features.start, weight))
        };
        outputs.push(terms.into_iter().map(only_feature).collect::<Result<_>>()?);
    }
    Ok(LinearMap::new(outputs))
}
