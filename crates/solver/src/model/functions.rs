//! The real-valued functions that a model's answers come from.

use rkbs_kernel::space::SharedSpace;
use rkbs_kernel::{Batch, Input, Result, SharedKernel, error};
use serde::{Deserialize, Serialize};

use super::{
    Cells, Densities, Expansion, LearnedSum, Means, Method, NodeExpansion, Reduce, TableFunctions,
    Weights,
};
use crate::cells::Tree;

/// The forms that the functions can take. All work on scaled inputs.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Functions<T: Input> {
    Expansion(Expansion<T>),
    Means(Means<T>),
    Densities(Densities<T>),
    Weights(Weights<T>),
    Cells(Cells<T>),
    Nodes(NodeExpansion),
    Table(Box<TableFunctions>),
}

/// What a model file cannot hold, and its caller has supplied.
pub(crate) struct HandedBack<'a, T: Input> {
    pub kernel: Option<SharedKernel<T>>,
    pub space: Option<&'a SharedSpace>,
}

impl<T: Input> Functions<T> {
    pub fn len(&self) -> usize {
        match self {
            Self::Expansion(expansion) => expansion.functions().len(),
            Self::Means(means) => means.distances.len(),
            Self::Densities(densities) => {
                densities.classes() * densities.classes().saturating_sub(1) / 2
            }
            Self::Weights(weights) => weights.pairs(),
            Self::Cells(cells) => cells.pairs(),
            Self::Nodes(nodes) => nodes.offsets().len(),
            Self::Table(table) => table.pairs(),
        }
    }

    /// Whether the method gives functions of this form.
    pub fn suit(&self, method: Method) -> bool {
        match self {
            Self::Expansion(_) => !matches!(method, Method::Parzen | Method::ParzenDensity),
            Self::Weights(_) | Self::Cells(_) => matches!(method, Method::Svc | Method::Svr),
            Self::Means(_) => method == Method::Parzen,
            Self::Densities(_) => method == Method::ParzenDensity,
            Self::Nodes(nodes) if nodes.support_rows.is_some() => {
                matches!(method, Method::Svc | Method::Svr)
            }
            Self::Nodes(_) => method == Method::Parzen,
            Self::Table(_) => method.learns_in_a_space(),
        }
    }

    pub fn expansion(&self) -> Option<&Expansion<T>> {
        match self {
            Self::Expansion(expansion)
            | Self::Means(Means { expansion, .. })
            | Self::Weights(Weights { expansion, .. })
            | Self::Cells(Cells { expansion, .. })
            | Self::Densities(Densities { expansion }) => Some(expansion),
            Self::Nodes(_) | Self::Table(_) => None,
        }
    }

    pub fn table(&self) -> Option<&TableFunctions> {
        if let Self::Table(table) = self { Some(table) } else { None }
    }

    pub fn weights(&self) -> Option<&Weights<T>> {
        if let Self::Weights(weights) = self { Some(weights) } else { None }
    }

    /// The number of cells, if the functions were fitted in any.
    pub fn cells(&self) -> Option<usize> {
        match self {
            Self::Cells(cells) => Some(cells.count),
            _ => self.table()?.tree.as_ref().map(Tree::count),
        }
    }

    pub fn learned_sum(&self) -> Option<&LearnedSum> {
        self.table().map(|table| &table.sum).or_else(|| self.expansion()?.sum.as_ref())
    }

    pub fn node_expansion(&self) -> Option<&NodeExpansion> {
        if let Self::Nodes(nodes) = self { Some(nodes) } else { None }
    }

    pub fn densities(&self) -> Option<&Densities<T>> {
        if let Self::Densities(densities) = self { Some(densities) } else { None }
    }

    pub fn support_rows(&self) -> Option<&[usize]> {
        match self {
            Self::Expansion(expansion) | Self::Cells(Cells { expansion, .. }) => {
                Some(expansion.support_rows())
            }
            Self::Nodes(nodes) => nodes.support_rows.as_deref(),
            Self::Table(table) => table.tree.is_none().then_some(&table.rows),
            Self::Means(_) | Self::Densities(_) | Self::Weights(_) => None,
        }
    }

    /// `width` outputs per input, without holding all values of all inputs at once.
    pub fn map_rows(&self, x: &Batch<T>, width: usize, reduce: Reduce<'_>) -> Result<Vec<f64>> {
        match self {
            Self::Expansion(expansion) => expansion.map_rows(x, width, reduce),
            Self::Means(means) => means.map_rows(x, width, reduce),
            Self::Densities(densities) => densities.map_rows(x, width, reduce),
            Self::Weights(weights) => weights.map_rows(x, width, reduce),
            Self::Cells(cells) => cells.map_rows(x, width, reduce),
            Self::Table(table) => table.map_rows(x, width, reduce),
            Self::Nodes(nodes) => match x.points() {
                Some(points) => nodes.map_rows(points, width, reduce),
                None => Err(error!(Model, "a space takes points, not this type of input")),
            },
        }
    }

    /// The classes that a faster evaluation settles.
    pub fn screen(&self, x: &Batch<T>, classes: usize) -> Vec<Option<usize>> {
        match self {
            Self::Expansion(expansion) => expansion.screen_votes(x, classes),
            Self::Means(means) => means.screen(x),
            Self::Densities(densities) => densities.screen(x),
            Self::Weights(weights) => weights.screen(x, classes),
            Self::Nodes(_) | Self::Cells(_) => vec![None; x.len()],
            Self::Table(table) => table.screen(x),
        }
    }

    /// Refuses stored functions that are inconsistent.
    pub fn validate(&self, columns: usize, features: usize) -> Result<()> {
        match self {
            Self::Expansion(expansion) | Self::Weights(Weights { expansion, .. }) => {
                expansion.validate(features)
            }
            Self::Cells(cells) => cells.validate(features),
            Self::Means(means) => means.validate(features),
            Self::Densities(densities) => densities.validate(features),
            Self::Nodes(nodes) => nodes.validate(features),
            Self::Table(table) => table.validate(columns, features),
        }
    }

    /// Completes stored functions.
    pub fn attach(&mut self, handed_back: HandedBack<'_, T>) -> Result<()> {
        match self {
            Self::Expansion(expansion)
            | Self::Means(Means { expansion, .. })
            | Self::Weights(Weights { expansion, .. })
            | Self::Cells(Cells { expansion, .. })
            | Self::Densities(Densities { expansion }) => {
                let of_sum = expansion.sum.as_ref().zip(handed_back.space);
                let of_sum = of_sum.and_then(|(sum, space)| sum.kernel_in(space)?.for_inputs());
                expansion.attach(handed_back.kernel.or(of_sum))
            }
            Self::Nodes(nodes) => nodes.attach(handed_back.space),
            Self::Table(_) => Ok(()),
        }
    }
}
