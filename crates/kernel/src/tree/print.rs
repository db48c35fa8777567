//! A tree as a SPEC.

use super::kernel::SharedKernel;
use crate::spec::shortest;
use crate::{Input, InputMap, LinearMap};

/// The most brackets around any part of a SPEC.
pub(super) const MAX_NESTING: usize = 32;

impl<T: Input> SharedKernel<T> {
    /// The SPEC that reads back as this tree, unless it holds the user's own code.
    pub fn spec(&self) -> Option<String> {
        let of_parts = |parts: &[Self]| -> Option<Vec<String>> {
            parts.iter().map(|part| part.bracketed_if(self.brackets(part))).collect()
        };
        Some(match self {
            Self::Named(named) => named.spec().to_string(),
            Self::Own(_) | Self::Mapped { map: InputMap::Own(_), .. } => return None,
            Self::Sum(parts) => of_parts(parts)?.join(" + "),
            Self::Product { factor, parts } => with_factor(*factor, of_parts(parts)?.join(" * ")),
            Self::Symmetrised(kernel) => format!("symmetrised({})", kernel.spec()?),
            Self::Mapped { map: InputMap::Linear(map), kernel } => match map.chosen() {
                Some(columns) => {
                    format!("columns({}; {})", kernel.spec()?, print_columns(&columns))
                }
                None => format!("mapped({}; {})", kernel.spec()?, print_matrix(map)),
            },
        })
    }

    /// How deep the brackets of that SPEC go.
    pub(super) fn nesting(&self) -> Option<usize> {
        match self {
            Self::Named(_) => Some(0),
            Self::Own(_) | Self::Mapped { map: InputMap::Own(_), .. } => None,
            Self::Sum(parts) | Self::Product { parts, .. } => {
                parts.iter().try_fold(0, |most, part| {
                    Some(most.max(part.nesting()? + usize::from(self.brackets(part))))
                })
            }
            Self::Symmetrised(kernel) => Some(kernel.nesting()? + 1),
            Self::Mapped { kernel, .. } => Some(kernel.nesting()? + 1),
        }
    }

    /// Brackets keep the order of operations, and so the last digits.
    fn brackets(&self, part: &Self) -> bool {
        matches!((self, part), (_, Self::Sum(_)) | (Self::Product { .. }, Self::Product { .. }))
    }

    fn bracketed_if(&self, is_needed: bool) -> Option<String> {
        self.spec().map(|spec| if is_needed { format!("({spec})") } else { spec })
    }
}

/// One part of a sum space, with its factor.
pub(crate) fn term((factor, kernel): (&f64, &SharedKernel)) -> Option<String> {
    let is_joined = matches!(kernel, SharedKernel::Sum(_) | SharedKernel::Product { .. });
    Some(with_factor(*factor, kernel.bracketed_if(is_joined)?))
}

fn with_factor(factor: f64, spec: String) -> String {
    if factor == 1.0 { spec } else { format!("{} * {spec}", shortest(factor)) }
}

fn print_columns(columns: &[usize]) -> String {
    let run = |run: &[usize]| match run {
        [first, .., last] => format!("{}-{}", first + 1, last + 1),
        _ => (run[0] + 1).to_string(),
    };
    Vec::from_iter(columns.chunk_by(|a, b| a + 1 == *b).map(run)).join(", ")
}

fn print_matrix(map: &LinearMap) -> String {
    let term = |(feature, weight): (usize, f64)| format!("{}:{}", feature + 1, shortest(weight));
    let row = |terms: Vec<(usize, f64)>| Vec::from_iter(terms.into_iter().map(term)).join(" ");
    Vec::from_iter(map.outputs().into_iter().map(row)).join(", ")
}
