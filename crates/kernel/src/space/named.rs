//! The built-in spaces that are integrals over nodes.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::family::Family;
use super::measure::{Integral, MAX_SAMPLED};
use super::region::check_features;
use super::{Exponent, Feature, NodeRequest, Nodes, Space, formulas};
use crate::spec::{unknown_key, whole};
use crate::tree::{Formula, Named};
use crate::{Error, Point, Result, Spec, check, ensure, error, standardise};

const MAX_ORDER: u32 = 64;

const BY_WIDTH: &[&str] = &["p", "q", "width", "nodes"];

/// Each name in a SPEC, with its defaults and its keys.
const NAMES: [(&str, Family, &[&str]); 8] = [
    ("rbf", Family::Rbf, &["p", "q", "gamma", "order", "sigma", "nodes"]),
    ("laplacian", Family::Matern { nu: 0.5 }, &["p", "q", "sigma", "nodes"]),
    ("matern", Family::Matern { nu: 1.5 }, &["p", "q", "nu", "sigma", "nodes"]),
    ("sinc", Family::Sinc, BY_WIDTH),
    ("mgf", Family::Mgf, BY_WIDTH),
    ("mgf-gaussian", Family::MgfGaussian, BY_WIDTH),
    ("twinpeak", Family::Twinpeak, BY_WIDTH),
    ("linear", Family::Linear, &["p", "q"]),
];

/// An [`AnySpace`](super::AnySpace) that is no sum of kernels, and so is a [`Space`] with a feature
/// and nodes. It prints and serialises as its SPEC.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct NamedSpace {
    pub(super) family: Family,
    /// It is 2 while a SPEC leaves it open.
    pub(super) exponent: Option<Exponent>,
    pub(super) scale: Option<f64>,
    pub(super) nodes: Option<usize>,
}

impl NamedSpace {
    pub(super) fn new(family: Family, exponent: Option<Exponent>) -> Self {
        Self { family, exponent, scale: None, nodes: None }
    }

    pub(super) fn read(spec: &Spec) -> Result<Self> {
        let name = spec.name();
        let (_, family, keys) = NAMES.into_iter().find(|row| row.0 == name).ok_or_else(|| {
            let names = NAMES.map(|row| row.0).join(", ");
            error!(
                Parameter,
                "there is no space {name:?}",
                hint = format!("choose from table, sum(...), {names}")
            )
        })?;
        spec.fill(Self::new(family, None), keys, Self::with_parameter)
    }

    fn name_and_keys(&self) -> (&'static str, &'static [&'static str]) {
        let named = match self.family {
            Family::SparseRbf { .. } => Family::Rbf,
            Family::Matern { nu } if nu != 0.5 => Family::Matern { nu: 1.5 },
            family => family,
        };
        let row = NAMES.iter().find(|row| row.1 == named);
        row.map(|row| (row.0, row.2)).expect("every family has a name")
    }

    /// The same space with one key of its SPEC replaced.
    pub fn with_parameter(mut self, key: &str, value: f64) -> Result<Self> {
        let (name, keys) = self.name_and_keys();
        match key {
            // The Laplacian space is the roughest Matérn space.
            "nu" if matches!(self.family, Family::Matern { .. }) => {
                Named::new(Formula::Matern { nu: value }, None).validate()?;
                self.family = Family::Matern { nu: value };
            }
            _ if !keys.contains(&key) => return Err(unknown_key(name, key, keys)),
            "p" | "q" => self.exponent = Some(Exponent::by_key(key, value)?),
            "gamma" => {
                check::positive(key, value)?;
                return self.with_parameter("sigma", (0.5 / value).sqrt());
            }
            "order" => {
                let order = whole(key, value)?;
                let holds = (1..=MAX_ORDER).contains(&order);
                ensure!(
                    holds,
                    Parameter,
                    "order must lie between 1 and {MAX_ORDER}, but is {order}"
                );
                self.family = Family::SparseRbf { order: order as usize };
            }
            "nodes" => {
                let nodes = whole(key, value)? as usize;
                ensure!(nodes >= 2, Parameter, "nodes must be at least 2, but is {nodes}");
                ensure!(
                    nodes <= MAX_SAMPLED,
                    Limit,
                    "{nodes} nodes are past the limit of {MAX_SAMPLED}"
                );
                self.nodes = Some(nodes);
            }
            _ => self.scale = Some(check::positive(key, value).map(|()| value)?),
        }
        Ok(self)
    }

    /// Whether the scale was left for the data to decide.
    pub fn needs_scale(&self) -> bool {
        self.family.is_fourier() && self.scale.is_none()
    }

    /// What a SPEC calls the scale: `sigma` or `width`.
    pub fn scale_name(&self) -> &'static str {
        if self.family.has_sigma() { "sigma" } else { "width" }
    }

    /// The number of nodes, if it was fixed.
    pub fn fixed_nodes(&self) -> Option<usize> {
        self.nodes
    }

    /// Whether moving all points by the same step changes no distance.
    pub fn is_shift_invariant(&self) -> bool {
        self.family.is_fourier() || self.family == Family::Twinpeak
    }
}

impl Space for NamedSpace {
    fn exponent(&self) -> Exponent {
        self.exponent.unwrap_or(Exponent::HILBERT)
    }

    fn feature(&self) -> Feature {
        match self.family {
            Family::Mgf | Family::MgfGaussian => Feature::EXPONENTIAL,
            Family::Twinpeak => Feature::TWINPEAK,
            Family::Linear => Feature::COORDINATE,
            Family::Rbf | Family::SparseRbf { .. } | Family::Matern { .. } | Family::Sinc => {
                Feature::FOURIER
            }
        }
    }

    fn nodes(&self, request: &NodeRequest) -> Result<Nodes> {
        check_features(request.features)?;
        let (family, q, scale) = (self.family, self.exponent().q(), self.scale());
        Integral { family, q, scale, request }.nodes(self.nodes)
    }

    fn scale(&self) -> f64 {
        self.scale.unwrap_or(1.0)
    }

    fn is_injective(&self, features: usize) -> bool {
        match self.family {
            Family::Sinc | Family::Linear => false,
            Family::SparseRbf { order } => features <= order,
            _ => true,
        }
    }

    fn kernel(&self, x: &Point, y: &Point) -> Result<f64> {
        let (q, scale, features) =
            (self.exponent().q(), self.scale(), x.features().max(y.features()));
        check_features(features)?;
        let (x, y) = (x.row(), y.row());
        let value = match self.family {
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
        Some(formulas::moment(self.family, left, right))
    }
}

impl fmt::Display for NamedSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spec = Spec::new(self.name_and_keys().0);
        let spec = match self.family {
            Family::SparseRbf { order } => spec.with("order", order as f64),
            Family::Matern { nu } if nu != 0.5 => spec.with("nu", nu),
            _ => spec,
        };
        let spec = self.exponent().write(spec.with(self.scale_name(), self.scale));
        f.pad(&spec.with("nodes", self.nodes.map(|nodes| nodes as f64)).to_string())
    }
}

impl TryFrom<String> for NamedSpace {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::read(&text.parse()?)
    }
}

impl From<NamedSpace> for String {
    fn from(space: NamedSpace) -> Self {
        space.to_string()
    }
}
