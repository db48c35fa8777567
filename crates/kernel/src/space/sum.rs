//! Banach spaces whose nodes are whole Hilbert spaces.

use std::fmt;
use std::sync::Arc;

use super::{Exponent, Feature, NodeRequest, Nodes, Space};
use crate::gram::Profile;
use crate::kernels::weighted_sum;
use crate::{
    Batch, Definiteness, Error, Kernel, Point, Result, SharedKernel, adapted, check, ensure, error,
};

/// The functions f = Σ μ f_m, with each f_m in the Hilbert space of one positive definite kernel,
/// under the least norm (Σ μ ‖f_m‖^p)^(1/p), for 1 < p ≤ 2.
///
/// At p = 2 this is the Hilbert space of the kernel Σ μ K_m. Below 2 a fit learns how much each part
/// matters. A sum of built-in kernels is also an [`AnySpace`](super::AnySpace), such as
/// `sum(0.5 * rbf + 0.5 * manhattan):p=1.2`.
#[derive(Clone)]
pub struct SumSpace {
    exponent: Exponent,
    factors: Vec<f64>,
    kernels: Vec<SharedKernel>,
}

/// Where the parts of a sum come from.
#[derive(Clone)]
pub enum Parts {
    /// They were given.
    Given(SumSpace),
    /// They are to be learned from the training rows.
    Table,
}

impl SumSpace {
    /// The most parts that a sum may have.
    #[doc(hidden)]
    pub const MAX_PARTS: usize = 2000;

    /// A sum that has no parts yet.
    pub fn new(exponent: Exponent) -> Self {
        Self { exponent, factors: Vec::new(), kernels: Vec::new() }
    }

    /// Adds a kernel with its factor μ.
    pub fn part(self, factor: f64, kernel: impl Kernel) -> Self {
        self.shared_part(factor, Arc::new(kernel))
    }
}

/// The inner crates' access. A part's *energy* is s² = cᵀK c, for coefficients c on some points.
#[doc(hidden)]
impl SumSpace {
    /// Like [`part`](Self::part).
    pub fn shared_part(mut self, factor: f64, kernel: SharedKernel) -> Self {
        self.factors.push(factor);
        self.kernels.push(kernel);
        self
    }

    /// The factor μ of each part.
    pub fn factors(&self) -> &[f64] {
        &self.factors
    }

    /// The kernel of each part.
    pub fn kernels(&self) -> &[SharedKernel] {
        &self.kernels
    }

    /// Refuses what no data could suit.
    pub fn validate(&self) -> Result<()> {
        check_exponent(self.exponent)?;
        let (count, most) = (self.kernels.len(), Self::MAX_PARTS);
        ensure!(count > 0, Parameter, "a sum needs at least one part");
        ensure!(count <= most, Limit, "a sum of {count} parts is past the limit of {most}");
        self.factors.iter().try_for_each(|&factor| check::positive("a part's factor", factor))?;
        self.kernel_with(&self.factors).validate()
    }

    /// The space, checked, with the scales that its kernels take from the training data.
    pub fn adapted(&self, training: &Batch) -> Result<Self> {
        self.validate()?;
        let fit = |(index, kernel): (usize, &SharedKernel)| {
            let kernel = adapted(kernel, training)?;
            let claim = kernel.definiteness(training.features());
            ensure!(
                matches!(claim, Definiteness::PositiveDefinite | Definiteness::Unknown),
                Parameter,
                "the parts of a sum must be positive definite, but {} is not",
                kernel.spec().unwrap_or_else(|| format!("part {}", index + 1))
            );
            Ok(kernel)
        };
        let kernels = self.kernels.iter().enumerate().map(fit).collect::<Result<_>>()?;
        Ok(Self { kernels, ..self.clone() })
    }

    /// Σ weight × K, over the parts of positive weight.
    pub fn kernel_with(&self, weights: &[f64]) -> SharedKernel {
        let parts = weights.iter().copied().zip(self.kernels.iter().cloned());
        weighted_sum(parts.filter(|part| part.0 > 0.0))
    }

    /// N² = (Σ μ s^q)^(2/q): the squared norm of an embedding whose parts have these energies.
    pub fn squared_norm(&self, energies: &[f64]) -> f64 {
        power_mean(&self.factors, energies, self.exponent.q() / 2.0)
    }

    /// μ (s / N)^(q−2): the weights of the kernel whose expansion is the embedding's dual function.
    /// If the embedding is zero, all parts count alike.
    pub fn dual_weights(&self, energies: &[f64]) -> Vec<f64> {
        let total = self.squared_norm(energies);
        if total <= 0.0 {
            return self.dual_weights(&vec![1.0; energies.len()]);
        }
        let power = self.exponent.q() / 2.0 - 1.0;
        let weight =
            |(factor, energy): (&f64, &f64)| factor * (energy.max(0.0) / total).powf(power);
        self.factors.iter().zip(energies).map(weight).collect()
    }

    /// The squared norm, as a sum of its parts, of the function Σ weight × K c.
    pub fn squared_function_norm(&self, weights: &[f64], energies: &[f64]) -> f64 {
        power_mean(&self.factors, &self.part_squares(weights, energies), self.exponent.p() / 2.0)
    }

    /// Each part's share μ ‖f_m‖^p / ‖f‖^p in that function. All are zero if the function is.
    pub fn shares(&self, weights: &[f64], energies: &[f64]) -> Vec<f64> {
        let total = self.squared_function_norm(weights, energies).max(f64::MIN_POSITIVE);
        let share =
            |(factor, square): (&f64, f64)| factor * (square / total).powf(self.exponent.p() / 2.0);
        self.factors.iter().zip(self.part_squares(weights, energies)).map(share).collect()
    }

    /// ‖f_m‖² of each part.
    fn part_squares(&self, weights: &[f64], energies: &[f64]) -> Vec<f64> {
        let parts = weights.iter().zip(&self.factors).zip(energies);
        parts
            .map(|((weight, factor), energy)| (weight / factor).powi(2) * energy.max(0.0))
            .collect()
    }
}

/// (Σ factor × value^power)^(1/power), with no overflow. Negative values count as zero.
fn power_mean(factors: &[f64], values: &[f64], power: f64) -> f64 {
    let top = values.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let term = |(factor, value): (&f64, &f64)| factor * (value.max(0.0) / top).powf(power);
    top * factors.iter().zip(values).map(term).sum::<f64>().powf(power.recip())
}

pub(super) fn check_exponent(exponent: Exponent) -> Result<()> {
    let p = exponent.p();
    ensure!(p <= 2.0, Parameter, "a sum of kernels needs p of at most 2, but it is {p}");
    Ok(())
}

pub(super) fn has_no_nodes() -> Error {
    error!(
        Parameter,
        "a sum of kernels has no nodes to embed a sample on",
        hint = "use a space such as rbf for that"
    )
}

impl Space for SumSpace {
    fn exponent(&self) -> Exponent {
        self.exponent
    }

    /// A sum has none. This one only fills the place.
    fn feature(&self) -> Feature {
        Feature::COORDINATE
    }

    /// Fails, since a sum has none.
    fn nodes(&self, _request: &NodeRequest) -> Result<Nodes> {
        Err(has_no_nodes())
    }

    fn is_injective(&self, _features: usize) -> bool {
        let mut shapes = self.kernels.iter().filter_map(|kernel| kernel.known_properties().shape);
        shapes.any(|shape| matches!(shape.profile, Profile::Decay | Profile::Matern { .. }))
    }

    fn kernel(&self, x: &Point, y: &Point) -> Result<f64> {
        self.validate()?;
        let energies: Vec<f64> = self.kernels.iter().map(|kernel| kernel.eval(x, x)).collect();
        Ok(self.kernel_with(&self.dual_weights(&energies)).eval(x, y))
    }

    fn sum_parts(&self) -> Option<Parts> {
        Some(Parts::Given(self.clone()))
    }
}

impl fmt::Debug for SumSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SumSpace({} parts, p = {})", self.kernels.len(), self.exponent.p())
    }
}
