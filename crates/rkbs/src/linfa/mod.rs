//! Estimators and models with the `Fit` and `Predict` traits of linfa 0.8.
//!
//! Each has the name and the settings of the type that it wraps, and converts from it with `From`.
//! They are separate types because the inherent `fit` and `predict` would hide linfa's.
//!
//! ```
//! # use ndarray_016 as ndarray;
//! use linfa::prelude::*;
//! use ndarray::array;
//! use rkbs::{kernel::Rbf, linfa::Svc};
//!
//! let records = array![[0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0]];
//! let dataset = Dataset::new(records, array![false, false, true, true]);
//! let model = Svc::new(Rbf::with_sigma(0.5)).c(10.0).fit(&dataset)?;
//! assert_eq!(model.predict(&dataset).confusion_matrix(&dataset)?.accuracy(), 1.0);
//! # Ok::<(), rkbs::linfa::Error>(())
//! ```
//!
//! # Panics
//!
//! linfa's `predict` cannot return an error, so it panics on records that are not finite or have
//! the wrong number of columns. Each model's `try_predict` returns the error instead.

mod error;
mod estimators;
mod fit;
mod models;

pub use error::Error;
pub use estimators::{
    BanachParzen, BanachSvc, NuSvc, NuSvr, OneClassSvm, Params, Parzen, ParzenDensity, Svc, Svr,
    WithPr,
};
pub use models::{Classifier, Detector, Fitted, PrClassifier, Regressor};
