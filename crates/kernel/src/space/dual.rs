//! Functions of a space, ready to evaluate and to save.

use serde::{Deserialize, Serialize};

use super::{Discretisation, OnNodes, Region};
use crate::{Error, Points, Result, ensure};

/// One or more functions f(x) = Re ∫ u(t) b(x, t) dμ(t) on the same nodes.
///
/// On finitely many frequencies a function repeats, or turns to noise, where the true one fades.
/// So outside the [`window`](Self::window) the nodes that depend on the stray feature count as
/// zero. Features past those that the nodes were made for are ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct DualFunction {
    space: Discretisation,
    window: Option<Region>,
    coefficients: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    space: Discretisation,
    window: Option<Region>,
    coefficients: Vec<f64>,
}

impl DualFunction {
    /// The functions ⟨u, b(x, ·)⟩ for each run u of `space.width()` coefficients, weights included.
    #[doc(hidden)]
    pub fn new(space: &Discretisation, coefficients: Vec<f64>) -> Result<Self> {
        Self::around(space, None, coefficients)
    }

    pub(super) fn around(
        space: &Discretisation,
        data: Option<&Region>,
        coefficients: Vec<f64>,
    ) -> Result<Self> {
        space.check_finite(coefficients.iter().copied())?;
        Self::try_from(Stored { space: space.clone(), window: space.window(data)?, coefficients })
    }

    /// The value of every function at every point: [`outputs`](Self::outputs) numbers per row.
    pub fn evaluate(&self, points: &Points) -> Result<Vec<f64>> {
        self.space.evaluate_within(points, None, &self.coefficients, self.window.as_ref())
    }

    /// How many functions there are.
    pub fn outputs(&self) -> usize {
        self.coefficients.len() / self.space.width()
    }

    /// The nodes that the functions live on.
    pub fn discretisation(&self) -> &Discretisation {
        &self.space
    }

    /// The box in which the nodes resolve the functions, unless they do so everywhere.
    pub fn window(&self) -> Option<&Region> {
        self.window.as_ref()
    }

    /// |u(t)| times the node's weight, for each node of one function: the spectrum that it uses.
    pub fn spectrum(&self, output: usize) -> Option<Vec<f64>> {
        let u = self.coefficients.chunks(self.space.width()).nth(output)?;
        let (real, imaginary) = u.split_at(self.space.nodes().len());
        let size = |(node, real): (usize, &f64)| real.hypot(*imaginary.get(node).unwrap_or(&0.0));
        Some(real.iter().enumerate().map(size).collect())
    }

    /// Hands a custom feature back after loading.
    pub fn with_feature_of(self, space: &(impl OnNodes + ?Sized)) -> Result<Self> {
        Ok(Self { space: self.space.with_feature_of(space)?, ..self })
    }

    /// The coefficients of all functions, one after another.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }
}

impl TryFrom<Stored> for DualFunction {
    type Error = Error;

    fn try_from(Stored { space, window, coefficients }: Stored) -> Result<Self> {
        let (count, width) = (coefficients.len(), space.width());
        ensure!(
            count > 0 && count.is_multiple_of(width),
            Model,
            "{count} coefficients do not make whole functions of {width} each"
        );
        space.check_region(window.as_ref())?;
        Ok(Self { space, window, coefficients })
    }
}
