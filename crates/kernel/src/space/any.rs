//! A built-in space chosen at run time.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::family::Family;
use super::{
    Exponent, Feature, NamedSpace, NodeRequest, NodeSpace, Nodes, OnNodes, SharedSpace, Space,
    SumSpace,
};
use crate::tree::parse;
use crate::{Error, Point, Result, Spec, ensure, error};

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
/// | `table` | a kernel that a fit learns from its rows | | | |
///
/// Without `p` or `q` both are 2, except that `table` has p = 1.2. An estimator takes a Fourier space's missing scale from its
/// data; any other is 1. `nodes` fixes the number of nodes, which are then sampled in any dimension.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct AnySpace(SharedSpace);

impl AnySpace {
    fn of(family: Family, exponent: Exponent) -> Self {
        Self(NamedSpace::new(family, Some(exponent)).into())
    }

    /// The space of the table model, whose kernel a fit learns from its rows. Its p, which is 1.2,
    /// sets how readily a few columns outweigh the rest.
    pub fn table() -> Self {
        Self(SharedSpace::Table(Exponent::TABLE))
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
        Self(self.0.with_exponent(exponent).expect("only the user's own code fixes its exponent"))
    }

    /// The same space with the given sigma or width.
    pub fn with_scale(self, scale: f64) -> Result<Self> {
        let unscaled = |_| error!(Parameter, "a sum has no scale of its own");
        self.with_parameter(self.on_nodes().map_err(unscaled)?.scale_name(), scale)
    }

    /// The same space on exactly this many sampled nodes, from 2 to 1,048,576.
    pub fn with_nodes(self, nodes: usize) -> Result<Self> {
        self.with_parameter("nodes", nodes as f64)
    }

    /// The same space with one key of its SPEC replaced, as a parameter search needs. `p` and `q`
    /// replace each other, as do `sigma` and `gamma`.
    pub fn with_parameter(&self, name: &str, value: f64) -> Result<Self> {
        self.0.with_parameter(name, value).map(Self)
    }

    /// The exponents p and q.
    pub fn exponent(&self) -> Exponent {
        self.0.exponent()
    }

    /// Whether the exponent is 2 only because the SPEC gave none, so that a search may vary it.
    pub fn needs_exponent(&self) -> bool {
        self.0.needs_exponent()
    }

    /// See [`Space::is_injective`].
    pub fn is_injective(&self, features: usize) -> bool {
        self.0.is_injective(features)
    }

    /// See [`Space::kernel`].
    pub fn kernel(&self, x: &Point, y: &Point) -> Result<f64> {
        match &self.0 {
            SharedSpace::Nodes(space) => space.kernel(x, y),
            SharedSpace::Sum(sum) => sum.kernel(x, y),
            SharedSpace::Table(_) => {
                Err(error!(Parameter, "the table space has a kernel only once it is fitted"))
            }
        }
    }

    /// The space as a feature with a measure. Fails for a sum of kernels, which has neither.
    pub fn on_nodes(&self) -> Result<&NamedSpace> {
        let SharedSpace::Nodes(NodeSpace::Named(space)) = &self.0 else {
            return Err(error!(
                Parameter,
                "a sum of kernels has no nodes to embed a sample on",
                hint = "use a space such as rbf for that"
            ));
        };
        Ok(space)
    }
}

impl OnNodes for AnySpace {
    fn definition(&self) -> Result<(Feature, Exponent, f64)> {
        self.on_nodes()?.definition()
    }

    fn nodes_for(&self, request: &NodeRequest) -> Result<Nodes> {
        self.on_nodes()?.nodes(request)
    }
}

impl From<AnySpace> for SharedSpace {
    fn from(space: AnySpace) -> Self {
        space.0
    }
}

impl SharedSpace {
    /// The space, unless it holds the user's own code.
    pub fn built_in(&self) -> Option<AnySpace> {
        let is_built_in = match self {
            Self::Nodes(space) => space.named().is_some(),
            Self::Sum(sum) => sum.hilbert_kernel().is_built_in(),
            Self::Table(_) => true,
        };
        is_built_in.then(|| AnySpace(self.clone()))
    }
}

impl FromStr for AnySpace {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let inside = text.trim().strip_prefix("sum(").and_then(|rest| rest.rsplit_once(')'));
        let (space, spec) = match inside {
            Some((terms, keys)) => {
                let spec: Spec = format!("sum{keys}").parse()?;
                ensure!(
                    spec.name() == "sum",
                    Parameter,
                    "{keys:?} follows sum(...), in place of :p=..."
                );
                let (factors, kernels) = parse::terms(terms)?.into_iter().unzip();
                (Self(SumSpace { exponent: None, factors, kernels }.into()), spec)
            }
            None => match text.parse::<Spec>()? {
                spec if spec.name() == "table" => (Self::table(), spec),
                spec => return NamedSpace::read(&spec).map(|space| Self(space.into())),
            },
        };
        space.0.validate()?;
        spec.fill(space, &["p", "q"], |space, key, value| space.with_parameter(key, value))
    }
}

impl fmt::Display for AnySpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.spec().unwrap_or_default())
    }
}

impl fmt::Debug for AnySpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AnySpace({self})")
    }
}

impl PartialEq for AnySpace {
    fn eq(&self, other: &Self) -> bool {
        self.0.spec() == other.0.spec()
    }
}

impl TryFrom<String> for AnySpace {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<AnySpace> for String {
    fn from(space: AnySpace) -> Self {
        space.to_string()
    }
}
