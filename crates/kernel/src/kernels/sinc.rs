//! The band-limited kernels.

use super::shaped::{Shaped, check_length, shaped_kernel, spread};
use crate::gram::{Metric, Profile, Shape};
use crate::{Definiteness, Domain, Points, Result, Scale, ScaleKind, Spec};

/// The product over features of sin(πz) / πz, where z = (a_k − b_k) / width.
///
/// By default an estimator sets the width to √(features × variance of the training data).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sinc {
    pub(super) width: Option<f64>,
}

/// sin(πr) / πr, where r = ‖a − b‖ / width. It is positive definite up to three features only.
///
/// The default width is that of [`Sinc`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RadialSinc {
    pub(super) width: Option<f64>,
}

macro_rules! sinc_kernel {
    ($kernel:ty, $name:literal, $metric:expr, $profile:expr, positive_definite_up_to: $features:expr) => {
        impl $kernel {
            /// The kernel whose first zero lies at the given width.
            pub fn with_width(width: f64) -> Self {
                Self { width: Some(width) }
            }
        }

        impl Shaped for $kernel {
            const DOMAIN: Domain = Domain::Any;
            const IS_NON_NEGATIVE: bool = false;

            fn shape(&self) -> Shape {
                Shape::new($metric, $profile, self.width.unwrap_or(1.0).powi(-2))
            }

            fn describe(&self) -> Spec {
                Spec::new($name).with("width", self.width)
            }

            fn check(&self) -> Result<()> {
                check_length("width", self.width)
            }

            fn scale(&self) -> Option<Scale> {
                Some(Scale { name: "width", kind: ScaleKind::Length, value: self.width })
            }

            fn scaled_to(&self, points: &Points) -> Self {
                Self::with_width(spread(points).sqrt())
            }

            fn claim(&self, features: usize) -> Definiteness {
                match features {
                    0..=$features => Definiteness::PositiveDefinite,
                    _ => Definiteness::Indefinite,
                }
            }
        }

        shaped_kernel!($kernel);
    };
}

sinc_kernel!(Sinc, "sinc", Metric::SincProduct, Profile::Identity, positive_definite_up_to: usize::MAX);
sinc_kernel!(RadialSinc, "radial-sinc", Metric::SquaredDistance, Profile::RadialSinc, positive_definite_up_to: 3);
