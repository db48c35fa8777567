//! Any space, as the one value that estimators hold.

use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;

use super::family::Family;
use super::sum::check_exponent;
use super::{Exponent, NamedSpace, Space, SumSpace};
use crate::spec::unknown_key;
use crate::tree::scales::spread;
use crate::{Points, Properties, Result, Spec, Width, error};

/// What estimators and tests take as their space: an [`AnySpace`](super::AnySpace), a
/// [`SumSpace`], or any [`Space`].
pub trait IntoSpace: Into<SharedSpace> {}

impl<S: Into<SharedSpace>> IntoSpace for S {}

/// Any space. Each kind has its own solver.
#[derive(Clone)]
pub enum SharedSpace {
    /// An integral over nodes.
    Nodes(NodeSpace),
    /// A sum of given kernels.
    Sum(SumSpace),
    /// A kernel that a fit learns from its rows.
    Table(Exponent),
}

/// A space that is an integral over nodes.
#[derive(Clone)]
pub enum NodeSpace {
    /// A built-in one.
    Named(NamedSpace),
    /// The user's own.
    Own(Arc<dyn Space>),
}

impl SharedSpace {
    /// The exponents p and q.
    pub fn exponent(&self) -> Exponent {
        match self {
            Self::Nodes(space) => space.exponent(),
            Self::Sum(sum) => sum.exponent(),
            Self::Table(exponent) => *exponent,
        }
    }

    /// Whether its SPEC gave neither p nor q.
    pub fn needs_exponent(&self) -> bool {
        matches!(
            self,
            Self::Nodes(NodeSpace::Named(NamedSpace { exponent: None, .. }))
                | Self::Sum(SumSpace { exponent: None, .. })
        )
    }

    /// `None` if the user's own code gives the exponent.
    pub(super) fn with_exponent(&self, exponent: Exponent) -> Option<Self> {
        Some(match self {
            Self::Nodes(space) => NamedSpace { exponent: Some(exponent), ..*space.named()? }.into(),
            Self::Sum(sum) => Self::Sum(SumSpace { exponent: Some(exponent), ..sum.clone() }),
            Self::Table(_) => Self::Table(exponent),
        })
    }

    /// The same space with one parameter replaced.
    pub fn with_parameter(&self, key: &str, value: f64) -> Result<Self> {
        let space = match (self, key) {
            (Self::Nodes(NodeSpace::Named(space)), _) => {
                Some(space.with_parameter(key, value)?.into())
            }
            (_, "p" | "q") => self.with_exponent(Exponent::by_key(key, value)?),
            (Self::Nodes(NodeSpace::Own(_)), _) => None,
            (Self::Sum(_), _) => return Err(unknown_key("sum", key, &["p", "q"])),
            (Self::Table(_), _) => return Err(unknown_key("table", key, &["p", "q"])),
        };
        let space = space.ok_or_else(|| {
            error!(
                Parameter,
                "{key:?} is no parameter of the method, and a custom space has no named ones"
            )
        })?;
        space.validate().map(|()| space)
    }

    /// Refuses what no data could suit.
    pub fn validate(&self) -> Result<()> {
        match self {
            Self::Nodes(_) => Ok(()),
            Self::Sum(sum) => sum.validate(),
            Self::Table(exponent) => check_exponent(*exponent),
        }
    }

    /// See [`Space::is_injective`].
    pub fn is_injective(&self, features: usize) -> bool {
        match self {
            Self::Nodes(space) => space.is_injective(features),
            Self::Sum(sum) => sum.is_injective(),
            Self::Table(_) => true,
        }
    }

    /// Who decides its scale.
    pub fn width(&self) -> Width {
        match self {
            Self::Nodes(NodeSpace::Named(NamedSpace { family: Family::Linear, .. })) => {
                Width::Absent
            }
            Self::Nodes(NodeSpace::Named(NamedSpace { scale: None, .. })) | Self::Table(_) => {
                Width::Open
            }
            Self::Nodes(_) => Width::Given,
            Self::Sum(sum) => sum.hilbert_kernel().width(),
        }
    }

    /// Of a sum, the inputs that its parts take.
    pub fn known_properties(&self) -> Properties {
        let Self::Sum(sum) = self else { return Properties::UNKNOWN };
        Properties { domain: sum.hilbert_kernel().known_properties().domain, ..Properties::UNKNOWN }
    }

    /// The SPEC that reads back as this space, unless it holds the user's own code.
    pub fn spec(&self) -> Option<String> {
        match self {
            Self::Nodes(space) => space.named().map(NamedSpace::to_string),
            Self::Sum(sum) => sum.spec(),
            Self::Table(exponent) => Some(exponent.write(Spec::new("table")).to_string()),
        }
    }
}

impl NodeSpace {
    /// The space, if it is a built-in one.
    pub fn named(&self) -> Option<&NamedSpace> {
        if let Self::Named(space) = self { Some(space) } else { None }
    }

    /// The space with a missing scale taken from training data, as its kernel would take it.
    pub fn scaled_to(&self, training: &Points) -> Self {
        match self.named().filter(|space| space.needs_scale()) {
            Some(&open) => Self::Named(NamedSpace { scale: self.open_scale(training), ..open }),
            None => self.clone(),
        }
    }

    /// The scale to search around on these training points, if the space has one that was not given.
    pub fn open_scale(&self, training: &Points) -> Option<f64> {
        let family = self.named().filter(|space| space.scale.is_none())?.family;
        Some(match family {
            Family::Linear => return None,
            Family::Rbf | Family::SparseRbf { .. } => (0.5 * spread(training)).sqrt(),
            Family::Matern { .. } | Family::Sinc => spread(training).sqrt(),
            // The exponent ⟨x, t⟩ grows with the length of a row.
            Family::Mgf | Family::MgfGaussian => 2.0 * spread(training).sqrt(),
            // The bump spans a few widths along each feature.
            Family::Twinpeak => 2.0 * (spread(training) / training.features() as f64).sqrt(),
        })
    }
}

impl Deref for NodeSpace {
    type Target = dyn Space;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Named(space) => space,
            Self::Own(space) => &**space,
        }
    }
}

impl<S: Space + 'static> From<S> for SharedSpace {
    fn from(space: S) -> Self {
        Self::Nodes(match (&space as &dyn Any).downcast_ref() {
            Some(&named) => NodeSpace::Named(named),
            None => NodeSpace::Own(Arc::new(space)),
        })
    }
}

impl From<SumSpace> for SharedSpace {
    fn from(sum: SumSpace) -> Self {
        Self::Sum(sum)
    }
}
