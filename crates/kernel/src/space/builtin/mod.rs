//! The built-in spaces.

mod spec;

use serde::{Deserialize, Serialize};

use super::family::Family;
use super::formulas;
use super::measure::{Integral, MAX_SAMPLED};
use super::region::check_features;
use super::sum::has_no_nodes;
use super::{Exponent, Feature, NodeRequest, Nodes, Parts, Space, SumSpace};
use crate::kernels::{AnyKernel, spread};
use crate::{Point, Points, Result, Width, check, ensure, error, standardise};

/// One of the built-in spaces. It parses from a SPEC such as `rbf:sigma=1,p=1.2`, and prints and
/// serialises as one.
///
/// | Name | Feature | Measure | Keys beside `p` or `q` | Injective |
/// |---|---|---|---|---|
/// | `rbf` | exp(i⟨x,t⟩) | standard normal | `sigma` or `gamma`, `nodes` | yes |
/// | `rbf:order=k` | the same | normal in 1 to k random coordinates | the same | up to k features |
/// | `laplacian` | the same | Cauchy | `sigma`, `nodes` | yes |
/// | `matern` | the same | Student's t with 2ν degrees | `sigma`, `nu`, `nodes` | yes |
/// | `sinc` | the same | uniform on [−π, π]^d | `width`, `nodes` | no |
/// | `mgf` | exp⟨x,t⟩ | uniform on [−1, 1]^d | `width`, `nodes` | yes |
/// | `mgf-gaussian` | the same | standard normal | `width`, `nodes` | yes |
/// | `twinpeak` | Π θ(x_k − t_k) | Lebesgue | `width`, `nodes` | yes |
/// | `linear` | x_t | counting | | no |
/// | `sum(μ₁ * K₁ + …)` | see [`SumSpace`] | | | if a part is |
/// | `table` | a sum whose parts a fit learns from its rows | | | |
///
/// Without `p` or `q` both are 2, except that `table` has p = 1.2. An estimator takes a Fourier space's missing scale from its
/// data; any other is 1. `nodes` fixes the number of nodes, which are then sampled in any dimension.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct AnySpace {
    kind: Kind,
    exponent: Exponent,
    scale: Option<f64>,
    nodes: Option<usize>,
    /// Whether the exponent is 2 only because the SPEC gave none, so that a search may vary it.
    needs_exponent: bool,
}

impl PartialEq for AnySpace {
    fn eq(&self, other: &Self) -> bool {
        (&self.kind, self.exponent, self.scale, self.nodes)
            == (&other.kind, other.exponent, other.scale, other.nodes)
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Integral(Family),
    Sum(Vec<(f64, AnyKernel)>),
    Table,
}

impl AnySpace {
    fn of_kind(kind: Kind, exponent: Exponent) -> Self {
        Self { kind, exponent, scale: None, nodes: None, needs_exponent: false }
    }

    fn of(family: Family, exponent: Exponent) -> Self {
        Self::of_kind(Kind::Integral(family), exponent)
    }

    /// `None` for a sum of kernels.
    fn family(&self) -> Option<Family> {
        match self.kind {
            Kind::Integral(family) => Some(family),
            Kind::Sum(_) | Kind::Table => None,
        }
    }

    /// The space for ordinary tables, with p = 1.2. It is a sum of smooth, rough and one-column
    /// kernels that a fit chooses from its training rows, which it standardises unless it is told
    /// to scale them otherwise.
    pub fn table() -> Self {
        Self::of_kind(Kind::Table, Exponent::from_p(1.2).expect("1.2 is in range"))
    }

    /// The space whose kernel is exp(−‖x − y‖² / 2σ²).
    pub fn rbf(exponent: Exponent) -> Self {
        Self::of(Family::Rbf, exponent)
    }

    /// The rbf space with nodes that each use from one to `order` features, for data in which
    /// few features interact. The order is at most 64.
    pub fn sparse_rbf(order: usize, exponent: Exponent) -> Result<Self> {
        Self::rbf(exponent).with_parameter("order", order as f64)
    }

    /// The space whose kernel is exp(−‖x − y‖ / σ).
    pub fn laplacian(exponent: Exponent) -> Self {
        Self::of(Family::Matern { nu: 0.5 }, exponent)
    }

    /// The space of the Matérn kernel of order `nu`, which is 0.5, 1.5 or 2.5.
    pub fn matern(nu: f64, exponent: Exponent) -> Result<Self> {
        Self::laplacian(exponent).with_parameter("nu", nu)
    }

    /// The Paley–Wiener space of band-limited functions.
    pub fn sinc(exponent: Exponent) -> Self {
        Self::of(Family::Sinc, exponent)
    }

    /// The space that embeds a distribution as its moment generating function on [−1, 1]^d.
    pub fn mgf(exponent: Exponent) -> Self {
        Self::of(Family::Mgf, exponent)
    }

    /// The space that weighs the moment generating function by the standard normal law.
    pub fn mgf_gaussian(exponent: Exponent) -> Self {
        Self::of(Family::MgfGaussian, exponent)
    }

    /// The space of a two-peaked bump, whose kernel at p = 3/2 is not positive definite.
    pub fn twinpeak(exponent: Exponent) -> Self {
        Self::of(Family::Twinpeak, exponent)
    }

    /// Linear functions, normed by the ℓp norm of their weights.
    pub fn linear(exponent: Exponent) -> Self {
        Self::of(Family::Linear, exponent)
    }

    /// The same space with another exponent.
    pub fn with_exponent(self, exponent: Exponent) -> Self {
        Self { exponent, needs_exponent: false, ..self }
    }

    /// Whether the SPEC gave neither p nor q.
    #[doc(hidden)]
    pub fn needs_exponent(&self) -> bool {
        self.needs_exponent
    }

    /// The same space with the given sigma or width.
    pub fn with_scale(self, scale: f64) -> Result<Self> {
        let family =
            self.family().ok_or_else(|| error!(Parameter, "a sum has no scale of its own"))?;
        ensure!(family != Family::Linear, Parameter, "the linear space has no scale");
        check::positive(self.scale_name(), scale)?;
        Ok(Self { scale: Some(scale), ..self })
    }

    /// The same space on exactly this many sampled nodes, from 2 to 1,048,576.
    pub fn with_nodes(self, nodes: usize) -> Result<Self> {
        let family = self.family().ok_or_else(has_no_nodes)?;
        ensure!(family != Family::Linear, Parameter, "the linear space has fixed nodes");
        ensure!(nodes >= 2, Parameter, "nodes must be at least 2, but is {nodes}");
        ensure!(nodes <= MAX_SAMPLED, Limit, "{nodes} nodes are past the limit of {MAX_SAMPLED}");
        Ok(Self { nodes: Some(nodes), ..self })
    }

    /// Whether the scale was left for the data to decide.
    #[doc(hidden)]
    pub fn needs_scale(&self) -> bool {
        self.family().is_some_and(Family::is_fourier) && self.scale.is_none()
    }

    /// Who decides the scale.
    #[doc(hidden)]
    pub fn width(&self) -> Width {
        match &self.kind {
            Kind::Integral(Family::Linear) => Width::Absent,
            Kind::Integral(_) | Kind::Table => self.scale.map_or(Width::Open, |_| Width::Given),
            Kind::Sum(terms) => {
                terms.iter().map(|term| Width::of(&term.1)).max().unwrap_or(Width::Absent)
            }
        }
    }

    /// The space with a missing scale taken from training data, as its kernel would take it.
    #[doc(hidden)]
    pub fn scaled_to(&self, training: &Points) -> Self {
        let share = if matches!(self.family(), Some(Family::Rbf | Family::SparseRbf { .. })) {
            0.5
        } else {
            1.0
        };
        let from_data = self.needs_scale().then(|| (share * spread(training)).sqrt());
        Self { scale: self.scale.or(from_data), ..self.clone() }
    }

    /// The scale to search around on these training points, if the space has one that was not given.
    #[doc(hidden)]
    pub fn open_scale(&self, training: &Points) -> Option<f64> {
        match self.family().filter(|_| self.scale.is_none())? {
            Family::Linear => None,
            // The exponent ⟨x, t⟩ grows with the length of a row.
            Family::Mgf | Family::MgfGaussian => Some(2.0 * spread(training).sqrt()),
            // The bump spans a few widths along each feature.
            Family::Twinpeak => Some(2.0 * (spread(training) / training.features() as f64).sqrt()),
            Family::Rbf | Family::SparseRbf { .. } | Family::Matern { .. } | Family::Sinc => {
                Some(self.scaled_to(training).scale())
            }
        }
    }

    /// Whether moving all points by the same step changes no distance.
    #[doc(hidden)]
    pub fn is_shift_invariant(&self) -> bool {
        self.family().is_some_and(|family| family.is_fourier() || family == Family::Twinpeak)
    }

    /// The number of nodes, if it was fixed.
    #[doc(hidden)]
    pub fn fixed_nodes(&self) -> Option<usize> {
        self.nodes
    }

    /// What a SPEC calls the scale: `sigma` or `width`.
    #[doc(hidden)]
    pub fn scale_name(&self) -> &'static str {
        if self.family().is_some_and(Family::has_sigma) { "sigma" } else { "width" }
    }
}

impl Space for AnySpace {
    fn exponent(&self) -> Exponent {
        self.exponent
    }

    fn feature(&self) -> Feature {
        match self.family() {
            Some(Family::Mgf | Family::MgfGaussian) => Feature::EXPONENTIAL,
            Some(Family::Twinpeak) => Feature::TWINPEAK,
            Some(Family::Linear) | None => Feature::COORDINATE,
            Some(Family::Rbf | Family::SparseRbf { .. } | Family::Matern { .. } | Family::Sinc) => {
                Feature::FOURIER
            }
        }
    }

    fn nodes(&self, request: &NodeRequest) -> Result<Nodes> {
        check_features(request.features)?;
        let family = self.family().ok_or_else(has_no_nodes)?;
        Integral { family, q: self.exponent.q(), scale: self.scale(), request }.nodes(self.nodes)
    }

    fn scale(&self) -> f64 {
        self.scale.unwrap_or(1.0)
    }

    fn is_injective(&self, features: usize) -> bool {
        match (self.family(), self.sum_parts()) {
            (_, Some(Parts::Given(sum))) => sum.is_injective(features),
            (Some(Family::Sinc | Family::Linear), _) => false,
            (Some(Family::SparseRbf { order }), _) => features <= order,
            _ => true,
        }
    }

    fn kernel(&self, x: &Point, y: &Point) -> Result<f64> {
        if let Some(Parts::Given(sum)) = self.sum_parts() {
            return sum.kernel(x, y);
        }
        let unfitted = || error!(Parameter, "the table space has a kernel only once it is fitted");
        let family = self.family().ok_or_else(unfitted)?;
        let (q, scale, features) =
            (self.exponent.q(), self.scale(), x.features().max(y.features()));
        check_features(features)?;
        let (x, y) = (x.row(), y.row());
        let value = match family {
            Family::Mgf => formulas::log_mgf_kernel(false, q, scale, x, y).exp(),
            Family::MgfGaussian => formulas::log_mgf_kernel(true, q, scale, x, y).exp(),
            Family::Twinpeak => formulas::twinpeak_kernel(q, scale, features, x, y),
            Family::Linear => formulas::linear_kernel(q, x, y),
            family => formulas::characteristic(
                family,
                (0..features).map(|k| (x.get(k) - y.get(k)) / scale),
            ),
        };
        ensure!(
            value.is_finite(),
            Data,
            "the kernel of {self} overflows here",
            hint = standardise(),
            hint = "use a larger width"
        );
        Ok(value)
    }

    fn moment(&self, left: &[&[f64]], right: &[&[f64]]) -> Option<f64> {
        Some(formulas::moment(self.family()?, left, right))
    }

    fn sum_parts(&self) -> Option<Parts> {
        match &self.kind {
            Kind::Integral(_) => None,
            Kind::Table => Some(Parts::Table),
            Kind::Sum(terms) => {
                let add = |sum: SumSpace, (factor, kernel): &(f64, AnyKernel)| {
                    sum.part(*factor, kernel.clone())
                };
                Some(Parts::Given(terms.iter().fold(SumSpace::new(self.exponent), add)))
            }
        }
    }

    fn as_builtin(&self) -> Option<&AnySpace> {
        Some(self)
    }
}
