//! What a model is built on.

use std::fmt;
use std::sync::Arc;

use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::space::{AnySpace, Parts, Space};
use rkbs_kernel::{Batch, Input, Point, Properties, Result, SharedKernel, Width, adapted, error};

use crate::training::kernel_with;

/// The inputs that show the size of a kernel's values.
const SAMPLED_INPUTS: usize = 200;

/// A kernel or a space, built in or the user's own.
#[derive(Clone)]
pub enum Basis<T: Input = Point> {
    /// Kernel values, in the Hilbert way.
    Kernel(SharedKernel<T>),
    /// The norm of a Banach space, whose inputs must be points.
    Space(Arc<dyn Space>),
}

impl<T: Input> Basis<T> {
    /// Whether it is a space, and not a kernel.
    pub fn is_space(&self) -> bool {
        matches!(self, Self::Space(_))
    }

    /// What is known of the kernel. Of a sum's, only the inputs that its parts take.
    pub fn properties(&self) -> Properties {
        match self {
            Self::Kernel(kernel) => kernel.known_properties(),
            Self::Space(space) => match space.sum_parts() {
                Some(Parts::Given(sum)) => sum.kernel_with(sum.factors()).known_properties(),
                Some(Parts::Table) | None => Properties::UNKNOWN,
            },
        }
    }

    pub(crate) fn is_table_space(&self) -> bool {
        matches!(self, Self::Space(space) if matches!(space.sum_parts(), Some(Parts::Table)))
    }

    /// The user's own code is taken to have its widths inside it.
    pub(crate) fn width(&self) -> Width {
        match self {
            Self::Kernel(kernel) => kernel.spec().map_or(Width::Given, |_| Width::of(&**kernel)),
            Self::Space(space) => space.as_builtin().map_or(Width::Given, AnySpace::width),
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        match self {
            Self::Kernel(kernel) => kernel.validate(),
            Self::Space(space) => match space.sum_parts() {
                Some(Parts::Given(sum)) => sum.validate(),
                Some(Parts::Table) | None => Ok(()),
            },
        }
    }

    pub(super) fn with_parameter(&self, key: &str, value: f64) -> Result<Self> {
        let custom = || {
            error!(
                Parameter,
                "{key:?} is no parameter of the method, and a custom space has no named ones"
            )
        };
        Ok(match self {
            Self::Kernel(kernel) => Self::Kernel(kernel_with(kernel, key, value)?),
            Self::Space(space) => Self::Space(Arc::new(
                space.as_builtin().ok_or_else(custom)?.with_parameter(key, value)?,
            )),
        })
    }

    /// The power of ten that is to this basis what C = 1 is to a kernel with K(x, x) = 1.
    pub(crate) fn unit_penalty(&self, scaled: &Batch<T>) -> Result<f64> {
        let size = match (self, scaled.points()) {
            (Self::Kernel(kernel), _) => mean_diagonal(kernel, scaled)?,
            (Self::Space(space), Some(points)) => match (space.sum_parts(), space.as_builtin()) {
                (Some(Parts::Given(sum)), _) => {
                    mean_diagonal(&sum.kernel_with(sum.factors()), &points.clone().into())?
                }
                // Twinpeak's kernel shrinks fifteenfold with each feature.
                (None, Some(built_in)) => {
                    let origin = Point::from_slice(&vec![0.0; points.features().clamp(1, 3)])?;
                    built_in.kernel(&origin, &origin)?
                }
                _ => 1.0,
            },
            (Self::Space(_), None) => 1.0,
        };
        Ok(if size.is_normal() { 10_f64.powf(-size.log10().round()) } else { 1.0 })
    }
}

fn mean_diagonal<T: Input>(kernel: &SharedKernel<T>, x: &Batch<T>) -> Result<f64> {
    let kernel = adapted(kernel, x)?;
    let sample = x.gather(evenly_spaced(x.len(), SAMPLED_INPUTS).into_iter());
    let total: f64 = sample.items().iter().map(|item| kernel.eval(item, item).abs()).sum();
    Ok(total / sample.len() as f64)
}

impl From<AnyKernel> for Basis {
    fn from(kernel: AnyKernel) -> Self {
        Self::Kernel(Arc::new(kernel))
    }
}

impl From<AnySpace> for Basis {
    fn from(space: AnySpace) -> Self {
        Self::Space(Arc::new(space))
    }
}

impl<T: Input> fmt::Display for Basis<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spec = match self {
            Self::Kernel(kernel) => kernel.spec(),
            Self::Space(space) => space.as_builtin().map(AnySpace::to_string),
        };
        f.pad(spec.as_deref().unwrap_or("custom"))
    }
}
