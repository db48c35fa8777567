//! The function b(x, t) from which a space is built.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The feature b(x, t) of a [`Space`](super::Space), for an input x and a node t.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Feature(pub(super) Form);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Form {
    Fourier,
    Exponential,
    Twinpeak,
    Coordinate,
    Custom {
        complex: bool,
        #[serde(skip)]
        function: Closure,
    },
}

type Function = dyn Fn(&[f64], &[f64]) -> (f64, f64) + Send + Sync;

/// A user's function, which is missing after loading until it is handed back.
#[derive(Clone, Default)]
pub(super) struct Closure(pub Option<Arc<Function>>);

impl Feature {
    /// exp(i⟨x, t⟩).
    pub const FOURIER: Self = Self(Form::Fourier);
    /// exp⟨x, t⟩.
    pub const EXPONENTIAL: Self = Self(Form::Exponential);
    /// Π θ(x_k − t_k), where θ(s) = s² exp(−3s²/2).
    pub const TWINPEAK: Self = Self(Form::Twinpeak);
    /// The coordinate x_t, for nodes of one value each: a feature's number, counted from zero.
    pub const COORDINATE: Self = Self(Form::Coordinate);

    /// Your own real feature, called as `b(x, t)`. Nodes need not have the length of inputs.
    pub fn real(b: impl Fn(&[f64], &[f64]) -> f64 + Send + Sync + 'static) -> Self {
        let function = Closure(Some(Arc::new(move |x, t| (b(x, t), 0.0))));
        Self(Form::Custom { complex: false, function })
    }

    /// Your own complex feature, which returns its real and its imaginary part.
    pub fn complex(b: impl Fn(&[f64], &[f64]) -> (f64, f64) + Send + Sync + 'static) -> Self {
        Self(Form::Custom { complex: true, function: Closure(Some(Arc::new(b))) })
    }

    /// The real numbers in one value of the feature: two if it is complex, else one.
    pub fn components(&self) -> usize {
        1 + usize::from(matches!(self.0, Form::Fourier | Form::Custom { complex: true, .. }))
    }
}

impl fmt::Debug for Closure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "closure" } else { "missing" })
    }
}

/// Functions cannot be compared, and embeddings from different processes must still merge.
impl PartialEq for Closure {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
