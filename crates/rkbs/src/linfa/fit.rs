//! linfa's `Fit` for each estimator.

use linfa::dataset::{AsSingleTargets, Records};
use linfa::traits::Fit;
use linfa::{DatasetBase, Float};
use ndarray_016::{ArrayBase, Data, Ix2};

use super::*;
use crate::{Class, ToPoints};

/// The weights of the rows, if the data set has any.
fn weights<R: Records, T>(dataset: &DatasetBase<R, T>) -> Option<Vec<f64>> {
    let weights = &dataset.weights;
    (!weights.is_empty()).then(|| weights.iter().map(|&weight| weight.into()).collect())
}

/// Implements `Fit` for estimators that learn from one target per row, which `$convert` prepares.
macro_rules! supervised {
    ($($estimator:ty),+ => $model:ty, [$($bounds:tt)+], $convert:expr) => {
        supervised!(@each [$($estimator),+] $model, [$($bounds)+], $convert);
    };
    (@each [] $($unused:tt)+) => {};
    (@each [$estimator:ty $(, $rest:ty)*] $model:ty, [$($bounds:tt)+], $convert:expr) => {
        impl<L: $($bounds)+, D, T> Fit<ArrayBase<D, Ix2>, T, Error> for $estimator
        where
            D: Data<Elem: Copy + Into<f64>>,
            T: AsSingleTargets<Elem = L>,
        {
            type Object = $model;

            fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<$model, Error> {
                let x = dataset.records.to_points()?;
                let y: Vec<_> = dataset.targets.as_single_targets().iter().map($convert).collect();
                let model = match weights(dataset) {
                    Some(weights) => self.0.fit_weighted(&x, &y, &weights)?,
                    None => self.0.fit(&x, &y)?,
                };
                Ok(model.into())
            }
        }

        supervised!(@each [$($rest),*] $model, [$($bounds)+], $convert);
    };
}

supervised!(
    Svc<L>, NuSvc<L>, BanachSvc<L>, Parzen<L>, ParzenDensity<L>, BanachParzen<L>
    => Classifier<L>, [Class], L::clone
);
supervised!(Svr, NuSvr => Regressor<L>, [Float + Into<f64>], |&target| target.into());

/// Any targets are ignored.
impl<D: Data<Elem: Copy + Into<f64>>, T> Fit<ArrayBase<D, Ix2>, T, Error> for OneClassSvm {
    type Object = Detector;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Detector, Error> {
        let x = dataset.records.to_points()?;
        let model = match weights(dataset) {
            Some(weights) => self.0.fit_weighted(&x, &weights)?,
            None => self.0.fit(&x)?,
        };
        Ok(model.into())
    }
}

impl<R: Records, T, E> Fit<R, T, Error> for WithPr<E>
where
    E: Fit<R, T, Error, Object = Classifier<bool>>,
{
    type Object = PrClassifier;

    fn fit(&self, dataset: &DatasetBase<R, T>) -> Result<PrClassifier, Error> {
        Ok(self.0.fit(dataset)?.into_inner().into())
    }
}
