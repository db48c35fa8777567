//! The wrapped models, and linfa's `Predict` for each.

use std::marker::PhantomData;

use linfa::Float;
use linfa::dataset::Pr;
use linfa::traits::{Predict, PredictInplace};
use ndarray_016::{Array1, ArrayBase, Axis, Data, Ix1, Ix2};

use crate::{Class, Points, Result, ToPoints};

/// A model for linfa, which predicts a `Y` for each record. Use it by a name such as [`Classifier`].
#[derive(Clone, Debug)]
pub struct Fitted<M, Y>(M, PhantomData<Y>);

/// [`rkbs::Classifier`](crate::Classifier) for linfa. It predicts labels.
pub type Classifier<L> = Fitted<crate::Classifier<L>, L>;
/// [`rkbs::Classifier`](crate::Classifier) for linfa. It predicts the probability of `true`.
pub type PrClassifier = Fitted<crate::Classifier<bool>, Pr>;
/// [`rkbs::Regressor`](crate::Regressor) for linfa. It predicts in the type of its targets.
pub type Regressor<F> = Fitted<crate::Regressor, F>;
/// [`rkbs::Detector`](crate::Detector) for linfa. It predicts `false` for an outlier.
pub type Detector = Fitted<crate::Detector, bool>;

/// A model that gives one `Y` for each point.
pub trait Predicts<Y> {
    fn answers(&self, x: &Points) -> Result<Vec<Y>>;

    /// Any value of that type.
    fn blank(&self) -> Y;

    fn support(&self) -> Option<&[usize]>;
}

impl<L: Class> Predicts<L> for crate::Classifier<L> {
    fn answers(&self, x: &Points) -> Result<Vec<L>> {
        self.predict(x)
    }

    fn blank(&self) -> L {
        self.classes()[0].clone()
    }

    fn support(&self) -> Option<&[usize]> {
        self.support_rows()
    }
}

impl Predicts<Pr> for crate::Classifier<bool> {
    fn answers(&self, x: &Points) -> Result<Vec<Pr>> {
        Ok(self.probabilities(x)?.chunks_exact(2).map(|row| Pr::new(row[1] as f32)).collect())
    }

    fn blank(&self) -> Pr {
        Pr::even()
    }

    fn support(&self) -> Option<&[usize]> {
        self.support_rows()
    }
}

impl<F: Float> Predicts<F> for crate::Regressor {
    fn answers(&self, x: &Points) -> Result<Vec<F>> {
        Ok(self.predict(x)?.into_iter().map(F::cast).collect())
    }

    fn blank(&self) -> F {
        F::zero()
    }

    fn support(&self) -> Option<&[usize]> {
        self.support_rows()
    }
}

impl Predicts<bool> for crate::Detector {
    fn answers(&self, x: &Points) -> Result<Vec<bool>> {
        self.predict(x)
    }

    fn blank(&self) -> bool {
        false
    }

    fn support(&self) -> Option<&[usize]> {
        self.support_rows()
    }
}

impl<M, Y> From<M> for Fitted<M, Y> {
    fn from(model: M) -> Self {
        Self(model, PhantomData)
    }
}

impl<M: Predicts<Y>, Y> Fitted<M, Y> {
    /// The wrapped model, which has the report of the fit, scores and support vectors.
    pub fn inner(&self) -> &M {
        &self.0
    }

    /// Unwraps the model.
    pub fn into_inner(self) -> M {
        self.0
    }

    /// The number of support vectors, which is zero for a model that is not an SVM.
    pub fn nsupport(&self) -> usize {
        self.0.support().map_or(0, <[_]>::len)
    }

    /// Like linfa's `predict`, but with an error where that has to panic.
    pub fn try_predict(&self, records: &(impl ToPoints + ?Sized)) -> Result<Array1<Y>> {
        self.0.answers(&records.to_points()?).map(Array1::from)
    }

    fn predict_or_panic(&self, records: &impl ToPoints) -> Array1<Y> {
        self.try_predict(records).unwrap_or_else(|error| panic!("cannot predict: {error}"))
    }
}

impl<M: Predicts<Y>, Y: Clone, D: Data<Elem: Copy + Into<f64>>>
    PredictInplace<ArrayBase<D, Ix2>, Array1<Y>> for Fitted<M, Y>
{
    fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, targets: &mut Array1<Y>) {
        *targets = self.predict_or_panic(records);
    }

    fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Array1<Y> {
        Array1::from_elem(records.nrows(), self.0.blank())
    }
}

/// Predicts a single record.
impl<M: Predicts<Y>, Y: Clone, D: Data<Elem: Copy + Into<f64>>> Predict<ArrayBase<D, Ix1>, Y>
    for Fitted<M, Y>
{
    fn predict(&self, record: ArrayBase<D, Ix1>) -> Y {
        self.predict_or_panic(&record.insert_axis(Axis(0))).to_vec().remove(0)
    }
}
