//! Banach spaces whose nodes are whole Hilbert spaces.

use std::fmt;

use super::Exponent;
use crate::gram::Profile;
use crate::tree::print;
use crate::{
    Batch, Definiteness, Kernel, Point, Result, SharedKernel, Spec, adapted, check, ensure,
};

/// The functions f = Σ μ f_m, with each f_m in the Hilbert space of one positive definite kernel,
/// under the least norm (Σ μ ‖f_m‖^p)^(1/p), for 1 < p ≤ 2.
///
/// At p = 2 this is the Hilbert space of the kernel Σ μ K_m. Below 2 a fit learns how much each part
/// matters. A sum of built-in kernels is also an [`AnySpace`](super::AnySpace), such as
/// `sum(0.5 * rbf + 0.5 * manhattan):p=1.2`.
#[derive(Clone)]
pub struct SumSpace {
    /// It is 2 while a SPEC leaves it open.
    pub(super) exponent: Option<Exponent>,
    pub(super) factors: Vec<f64>,
    pub(super) kernels: Vec<SharedKernel>,
}

impl SumSpace {
    /// A sum that has no parts yet.
    pub fn new(exponent: Exponent) -> Self {
        Self { exponent: Some(exponent), factors: Vec::new(), kernels: Vec::new() }
    }

    /// Adds a kernel with its factor μ.
    pub fn part(mut self, factor: f64, kernel: impl Kernel) -> Self {
        self.factors.push(factor);
        self.kernels.push(SharedKernel::new(kernel));
        self
    }

    /// The exponents p and q.
    pub fn exponent(&self) -> Exponent {
        self.exponent.unwrap_or(Exponent::HILBERT)
    }

    /// Whether a part is known to tell all distributions apart.
    pub fn is_injective(&self) -> bool {
        let mut shapes = self.kernels.iter().filter_map(|kernel| kernel.known_properties().shape);
        shapes.any(|shape| matches!(shape.profile, Profile::Decay | Profile::Matern { .. }))
    }

    /// The reproducing kernel: the dual function of the point `x`, at `y`.
    pub fn kernel(&self, x: &Point, y: &Point) -> Result<f64> {
        self.validate()?;
        let energies: Vec<f64> = self.kernels.iter().map(|kernel| kernel.eval(x, x)).collect();
        Ok(self.kernel_with(&self.dual_weights(&energies)).eval(x, y))
    }

    pub(super) fn spec(&self) -> Option<String> {
        let terms: Option<Vec<_>> =
            self.factors.iter().zip(&self.kernels).map(print::term).collect();
        let name = format!("sum({})", terms?.join(" + "));
        Some(self.exponent().write(Spec::new(&name)).to_string())
    }
}

/// The inner crates' access. A part's *energy* is s² = cᵀK c, for coefficients c on some points.
#[doc(hidden)]
impl SumSpace {
    /// The same sum of changed kernels.
    pub fn with_kernels(
        &self,
        change: impl Fn(&SharedKernel) -> Result<SharedKernel>,
    ) -> Result<Self> {
        Ok(Self {
            kernels: self.kernels.iter().map(change).collect::<Result<_>>()?,
            ..self.clone()
        })
    }

    /// Σ μ K: the kernel of the space at p = 2.
    pub fn hilbert_kernel(&self) -> SharedKernel {
        self.kernel_with(&self.factors)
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
        check_exponent(self.exponent())?;
        ensure!(!self.kernels.is_empty(), Parameter, "a sum needs at least one part");
        self.factors.iter().try_for_each(|&factor| check::positive("a part's factor", factor))?;
        SharedKernel::validate_parts(&self.kernels)?;
        // A fit gives each part a weight, whose brackets count towards the model's nesting.
        self.kernel_with(&vec![0.5; self.kernels.len()]).validate()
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
        let parts = parts.filter(|part| part.0 > 0.0).map(|(weight, kernel)| kernel.times(weight));
        SharedKernel::sum(parts.collect())
    }

    /// N² = (Σ μ s^q)^(2/q): the squared norm of an embedding whose parts have these energies.
    pub fn squared_norm(&self, energies: &[f64]) -> f64 {
        power_mean(&self.factors, energies, self.exponent().q() / 2.0)
    }

    /// μ (s / N)^(q−2): the weights of the kernel whose expansion is the embedding's dual function.
    /// If the embedding is zero, all parts count alike.
    pub fn dual_weights(&self, energies: &[f64]) -> Vec<f64> {
        let total = self.squared_norm(energies);
        if total <= 0.0 {
            return self.dual_weights(&vec![1.0; energies.len()]);
        }
        let power = self.exponent().q() / 2.0 - 1.0;
        let weight =
            |(factor, energy): (&f64, &f64)| factor * (energy.max(0.0) / total).powf(power);
        self.factors.iter().zip(energies).map(weight).collect()
    }

    /// The squared norm, as a sum of its parts, of the function Σ weight × K c.
    pub fn squared_function_norm(&self, weights: &[f64], energies: &[f64]) -> f64 {
        power_mean(&self.factors, &self.part_squares(weights, energies), self.exponent().p() / 2.0)
    }

    /// Each part's share μ ‖f_m‖^p / ‖f‖^p in that function. All are zero if the function is.
    pub fn shares(&self, weights: &[f64], energies: &[f64]) -> Vec<f64> {
        let total = self.squared_function_norm(weights, energies).max(f64::MIN_POSITIVE);
        let share = |(factor, square): (&f64, f64)| {
            factor * (square / total).powf(self.exponent().p() / 2.0)
        };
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

impl fmt::Debug for SumSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SumSpace({} parts, p = {})", self.kernels.len(), self.exponent().p())
    }
}
