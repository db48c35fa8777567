//! What a model is built on.

use std::fmt;

use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::space::{AnySpace, NodeSpace, SharedSpace, Space};
use rkbs_kernel::{Batch, Input, Point, Properties, Result, SharedKernel, Width, adapted};

/// The inputs that show the size of a kernel's values.
const SAMPLED_INPUTS: usize = 200;

/// A kernel or a space, built in or the user's own.
#[derive(Clone)]
pub enum Basis<T: Input = Point> {
    /// Kernel values, in the Hilbert way.
    Kernel(SharedKernel<T>),
    /// The norm of a Banach space, whose inputs must be points.
    Space(SharedSpace),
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
            Self::Space(space) => space.known_properties(),
        }
    }

    /// Whether it is the table space, in which an SVM is the table model.
    pub fn is_table_space(&self) -> bool {
        matches!(self, Self::Space(SharedSpace::Table(_)))
    }

    pub(crate) fn width(&self) -> Width {
        match self {
            Self::Kernel(kernel) => kernel.width(),
            Self::Space(space) => space.width(),
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        match self {
            Self::Kernel(kernel) => kernel.validate(),
            Self::Space(space) => space.validate(),
        }
    }

    pub(super) fn with_parameter(&self, key: &str, value: f64) -> Result<Self> {
        match self {
            Self::Kernel(kernel) => {
                kernel.with_parameter(key.trim_start_matches("kernel."), value).map(Self::Kernel)
            }
            Self::Space(space) => space.with_parameter(key, value).map(Self::Space),
        }
    }

    /// The power of ten that is to this basis what C = 1 is to a kernel with K(x, x) = 1.
    pub(crate) fn unit_penalty(&self, scaled: &Batch<T>) -> Result<f64> {
        let size = match (self, scaled.points()) {
            (Self::Kernel(kernel), _) => mean_diagonal(kernel, scaled)?,
            (Self::Space(SharedSpace::Sum(sum)), Some(points)) => {
                mean_diagonal(&sum.hilbert_kernel(), &points.clone().into())?
            }
            // Twinpeak's kernel shrinks fifteenfold with each feature.
            (Self::Space(SharedSpace::Nodes(NodeSpace::Named(space))), Some(points)) => {
                let origin = Point::from_slice(&vec![0.0; points.features().clamp(1, 3)])?;
                space.kernel(&origin, &origin)?
            }
            (Self::Space(_), _) => 1.0,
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
        Self::Kernel(SharedKernel::new(kernel))
    }
}

impl From<AnySpace> for Basis {
    fn from(space: AnySpace) -> Self {
        Self::Space(space.into())
    }
}

impl<T: Input> fmt::Display for Basis<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spec = match self {
            Self::Kernel(kernel) => kernel.spec(),
            Self::Space(space) => space.spec(),
        };
        f.pad(spec.as_deref().unwrap_or("custom"))
    }
}
