//! What is known of a tree without any data.

use super::kernel::SharedKernel;
use super::print::MAX_NESTING;
use crate::{Definiteness, Input, InputMap, Points, Properties, Result, Width, check, ensure};

/// The most kernels that one sum or product joins.
const MOST_PARTS: usize = 2000;

impl<T: Input> SharedKernel<T> {
    /// The claim for inputs with this many features.
    pub fn definiteness(&self, features: usize) -> Definiteness {
        use Definiteness::{Asymmetric, Indefinite, PositiveDefinite, Unknown};
        match self {
            Self::Named(named) => named.definiteness(features),
            Self::Own(kernel) => kernel.definiteness(features),
            Self::Sum(parts) | Self::Product { parts, .. } => {
                let claims = Vec::from_iter(parts.iter().map(|part| part.definiteness(features)));
                let mut weakest_first = [Asymmetric, Unknown, Indefinite].into_iter();
                weakest_first.find(|claim| claims.contains(claim)).unwrap_or(PositiveDefinite)
            }
            Self::Symmetrised(kernel) => match kernel.definiteness(features) {
                Asymmetric => Unknown,
                claim => claim,
            },
            Self::Mapped { map: InputMap::Linear(map), kernel } => kernel.definiteness(map.width()),
            // The images' width is unknown here, so only a claim for every width carries over.
            Self::Mapped { map: InputMap::Own(_), kernel } => match kernel.definiteness(1) {
                claim if claim == kernel.definiteness(Points::MAX_FEATURES) => claim,
                _ => Unknown,
            },
        }
    }

    /// What decides how it is fitted, tuned and stored.
    pub fn known_properties(&self) -> Properties {
        let of_whole = |part: Properties| Properties { shape: None, scale: None, ..part };
        match self {
            Self::Named(named) => named.properties(),
            Self::Own(_) | Self::Mapped { map: InputMap::Own(_), .. } => Properties::UNKNOWN,
            Self::Sum(parts) | Self::Product { parts, .. } => {
                let start = Properties { is_non_negative: true, ..Properties::UNKNOWN };
                parts.iter().map(Self::known_properties).fold(start, |all, part| Properties {
                    domain: all.domain.max(part.domain),
                    is_non_negative: all.is_non_negative && part.is_non_negative,
                    ..all
                })
            }
            Self::Symmetrised(kernel) => of_whole(kernel.known_properties()),
            Self::Mapped { kernel, .. } => of_whole(kernel.known_properties()),
        }
    }

    /// Who decides its width. A linear map's weights count as widths.
    pub fn width(&self) -> Width {
        match self {
            Self::Named(named) => named.width(),
            Self::Sum(parts) | Self::Product { parts, .. } => {
                parts.iter().map(Self::width).max().unwrap_or(Width::Absent)
            }
            Self::Symmetrised(kernel) => kernel.width(),
            Self::Mapped { map: InputMap::Linear(map), kernel } if map.chosen().is_some() => {
                kernel.width()
            }
            Self::Own(_) | Self::Mapped { .. } => Width::Given,
        }
    }

    /// Whether it holds none of the user's code, so that a model file can hold all of it.
    pub fn is_built_in(&self) -> bool {
        self.nesting().is_some()
    }

    /// Refuses parameters that are out of range, and a tree that a model file could not give back.
    pub fn validate(&self) -> Result<()> {
        let fits = self.nesting().is_none_or(|nesting| nesting <= MAX_NESTING);
        ensure!(fits, Limit, "kernels nest past the limit of {MAX_NESTING} levels");
        self.validate_nodes()
    }

    fn validate_nodes(&self) -> Result<()> {
        match self {
            Self::Named(named) => named.validate(),
            Self::Own(kernel) => kernel.validate(),
            Self::Sum(parts) => Self::validate_parts(parts),
            Self::Product { factor, parts } => {
                check::positive("the factor of a kernel", *factor).and(Self::validate_parts(parts))
            }
            Self::Symmetrised(kernel) => kernel.validate_nodes(),
            Self::Mapped { map: InputMap::Own(_), kernel } => kernel.validate_nodes(),
            Self::Mapped { map: InputMap::Linear(map), kernel } => {
                let has_columns = !kernel.known_properties().is_precomputed();
                ensure!(
                    has_columns,
                    Parameter,
                    "a precomputed kernel has no columns to choose or map"
                );
                map.validate().and(kernel.validate_nodes())
            }
        }
    }

    /// Refuses kernels that cannot be joined.
    pub(crate) fn validate_parts(parts: &[Self]) -> Result<()> {
        let count = parts.len();
        ensure!(
            count <= MOST_PARTS,
            Limit,
            "{count} kernels in one sum or product are past the limit of {MOST_PARTS}"
        );
        let precomputed = parts.iter().any(|part| part.known_properties().is_precomputed());
        ensure!(!precomputed, Parameter, "combine precomputed matrices before passing them in");
        parts.iter().try_for_each(Self::validate_nodes)
    }
}
