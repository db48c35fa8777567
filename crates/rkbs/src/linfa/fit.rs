//! linfa's `Fit` for each estimator.

use linfa::dataset::{AsSingleTargets, Records};
use linfa::traits::Fit;
use linfa::{DatasetBase, Float};
use ndarray_016::{ArrayBase, Data, Ix2};

use rkbs_solver::estimators::kinds::{Labels, Mark, Rule, Values};

use super::error::Error;
use super::estimators::{OneClassSvm, Params, WithPr};
use super::models::{Classifier, Detector, PrClassifier, Regressor};
use crate::{Class, ToPoints};

/// The weight of each row, which is 1 if the data set has none.
fn weights<R: Records, T>(dataset: &DatasetBase<R, T>) -> Vec<f64> {
    match dataset.weights.is_empty() {
        true => vec![1.0; dataset.records.nsamples()],
        false => dataset.weights.iter().map(|&weight| weight.into()).collect(),
    }
}

impl<R: Rule, W: Mark, L: Class, D, T> Fit<ArrayBase<D, Ix2>, T, Error> for Params<R, W, Labels, L>
where
    D: Data<Elem: Copy + Into<f64>>,
    T: AsSingleTargets<Elem = L>,
{
    type Object = Classifier<L>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Classifier<L>, Error> {
        let y = dataset.targets.as_single_targets().to_vec();
        Ok(self.0.fit_weighted(&dataset.records.to_points()?, &y, &weights(dataset))?.into())
    }
}

impl<R: Rule, W: Mark, F: Float + Into<f64>, D, T> Fit<ArrayBase<D, Ix2>, T, Error>
    for Params<R, W, Values, ()>
where
    D: Data<Elem: Copy + Into<f64>>,
    T: AsSingleTargets<Elem = F>,
{
    type Object = Regressor<F>;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Regressor<F>, Error> {
        let y =
            Vec::from_iter(dataset.targets.as_single_targets().iter().map(|&target| target.into()));
        Ok(self.0.fit_weighted(&dataset.records.to_points()?, &y, &weights(dataset))?.into())
    }
}

/// Any targets are ignored.
impl<D: Data<Elem: Copy + Into<f64>>, T> Fit<ArrayBase<D, Ix2>, T, Error> for OneClassSvm {
    type Object = Detector;

    fn fit(&self, dataset: &DatasetBase<ArrayBase<D, Ix2>, T>) -> Result<Detector, Error> {
        Ok(self.0.fit_weighted(&dataset.records.to_points()?, &weights(dataset))?.into())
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
