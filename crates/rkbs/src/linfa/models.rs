//! The wrapped models, and linfa's `Predict` for each.

use std::marker::PhantomData;

use linfa::Float;
use linfa::dataset::Pr;
use linfa::traits::{Predict, PredictInplace};
use ndarray_016::{Array1, ArrayBase, Axis, Data, Ix1, Ix2};

use crate::{Class, Points, Result, ToPoints};

/// Declares the wrapper of a model. `$predict` gives one `$target` for each point, and `$blank`
/// any value of that type.
macro_rules! wrap {
    (
        $(#[$doc:meta])*
        $name:ident $(<$parameter:ident: $bound:ident>)? ($inner:ty) -> $target:ty,
        $predict:expr, $blank:expr
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name $(<$parameter>)? ($inner, PhantomData<$target>);

        impl $(<$parameter>)? From<$inner> for $name $(<$parameter>)? {
            fn from(model: $inner) -> Self {
                Self(model, PhantomData)
            }
        }

        impl $(<$parameter: $bound>)? $name $(<$parameter>)? {
            /// The wrapped model, which has the report of the fit, scores and support vectors.
            pub fn inner(&self) -> &$inner {
                &self.0
            }

            /// Unwraps the model.
            pub fn into_inner(self) -> $inner {
                self.0
            }

            /// The number of support vectors, which is zero for a model that is not an SVM.
            pub fn nsupport(&self) -> usize {
                self.0.support_rows().map_or(0, <[_]>::len)
            }

            /// Like linfa's `predict`, but with an error where that has to panic.
            pub fn try_predict(&self, records: &(impl ToPoints + ?Sized)) -> Result<Array1<$target>> {
                let predict: fn(&$inner, &Points) -> Result<Vec<$target>> = $predict;
                predict(&self.0, &records.to_points()?).map(Array1::from)
            }

            fn predict_or_panic(&self, records: &impl ToPoints) -> Array1<$target> {
                self.try_predict(records).unwrap_or_else(|error| panic!("cannot predict: {error}"))
            }
        }

        impl<$($parameter: $bound,)? D: Data<Elem: Copy + Into<f64>>>
            PredictInplace<ArrayBase<D, Ix2>, Array1<$target>> for $name $(<$parameter>)?
        {
            fn predict_inplace(&self, records: &ArrayBase<D, Ix2>, targets: &mut Array1<$target>) {
                *targets = self.predict_or_panic(records);
            }

            fn default_target(&self, records: &ArrayBase<D, Ix2>) -> Array1<$target> {
                let blank: fn(&$inner) -> $target = $blank;
                Array1::from_elem(records.nrows(), blank(&self.0))
            }
        }

        /// Predicts a single record.
        impl<$($parameter: $bound,)? D: Data<Elem: Copy + Into<f64>>>
            Predict<ArrayBase<D, Ix1>, $target> for $name $(<$parameter>)?
        {
            fn predict(&self, record: ArrayBase<D, Ix1>) -> $target {
                self.predict_or_panic(&record.insert_axis(Axis(0))).to_vec().remove(0)
            }
        }
    };
}

wrap! {
    /// [`rkbs::Classifier`](crate::Classifier) for linfa. It predicts labels.
    Classifier<L: Class>(crate::Classifier<L>) -> L,
    |model, x| model.predict(x),
    |model| model.classes()[0].clone()
}

wrap! {
    /// [`rkbs::Classifier`](crate::Classifier) for linfa. It predicts the probability of `true`.
    PrClassifier(crate::Classifier<bool>) -> Pr,
    |model, x| Ok(model.probabilities(x)?.chunks_exact(2).map(|row| Pr::new(row[1] as f32)).collect()),
    |_| Pr::even()
}

wrap! {
    /// [`rkbs::Regressor`](crate::Regressor) for linfa. It predicts in the type of its targets.
    Regressor<F: Float>(crate::Regressor) -> F,
    |model, x| Ok(model.predict(x)?.into_iter().map(F::cast).collect()),
    |_| F::zero()
}

wrap! {
    /// [`rkbs::Detector`](crate::Detector) for linfa. It predicts `false` for an outlier.
    Detector(crate::Detector) -> bool,
    |model, x| model.predict(x),
    |_| false
}
