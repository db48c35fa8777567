//! What estimators and fronts may ask of a kernel, so that none has to test its name.

use crate::gram::Shape;

/// What a kernel claims of its matrices. [`check_kernel`](crate::check_kernel) tests the claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Definiteness {
    /// Symmetric, with no negative eigenvalue. An SVM then finds the optimum.
    PositiveDefinite,
    /// No claim. An SVM tests symmetry and definiteness on a sample of its training data.
    Unknown,
    /// Symmetric, with a negative eigenvalue for some inputs. An SVM finds a stationary point.
    Indefinite,
    /// K(a, b) and K(b, a) differ. An SVM refuses it.
    Asymmetric,
}

/// The facts about a kernel that decide how it is fitted, tuned and stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Properties {
    /// What the kernel's inputs must be.
    pub domain: Domain,
    /// Its metric and profile, if it is made of just those.
    pub shape: Option<Shape>,
    /// The parameter that sets its reach, if it has one that the data can fill in.
    pub scale: Option<Scale>,
    /// Whether it is known to have no negative value.
    pub is_non_negative: bool,
}

impl Properties {
    /// Those of a kernel of which nothing is known.
    pub const UNKNOWN: Self =
        Self { domain: Domain::Any, shape: None, scale: None, is_non_negative: false };

    /// Whether the kernel is the plain dot product.
    pub fn is_linear(&self) -> bool {
        self.shape == Some(Shape::LINEAR)
    }

    /// Whether the inputs are rows of a kernel matrix.
    pub fn is_precomputed(&self) -> bool {
        self.domain == Domain::KernelValues
    }
}

/// The inputs that a kernel takes, from the widest choice to the narrowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Domain {
    /// Any input of its type.
    Any,
    /// Vectors with no negative value, which standard scaling would not leave.
    Counts,
    /// Rows of a precomputed matrix, which must not be scaled or plotted.
    KernelValues,
}

/// A kernel's scale parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// Its key in a SPEC.
    pub name: &'static str,
    /// How it acts.
    pub kind: ScaleKind,
    /// `None` while it is left for the data to decide.
    pub value: Option<f64>,
}

/// How a scale parameter acts on the inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScaleKind {
    /// It divides the Euclidean distance.
    Length,
    /// It multiplies the squared Euclidean distance, and `sigma` is the length that it stands for.
    Gamma,
    /// It multiplies the dot product.
    DotFactor,
    /// It divides a sum of distances, one for each feature.
    SumDivisor,
    /// It multiplies such a sum.
    SumFactor,
}

/// Who decides the width of a kernel or space, and so the units that it needs of its inputs. A whole
/// has the greatest of its parts'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    /// It has none that is known.
    Absent,
    /// It is left to rkbs.
    Open,
    /// The user gave it in the units of the data, or it may be inside the user's own code.
    Given,
}
