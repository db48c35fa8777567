//! A space as a SPEC.

use std::fmt;
use std::str::FromStr;

use super::{AnySpace, Kind};
use crate::kernels::{AnyKernel, Matern};
use crate::space::family::Family;
use crate::space::sum::check_exponent;
use crate::space::{Exponent, Parts, Space};
use crate::{Error, Kernel, Result, Spec, check, ensure, error};

const MAX_ORDER: u32 = 64;

const NAMED: &[(&str, Family)] = &[
    ("rbf", Family::Rbf),
    ("laplacian", Family::Matern { nu: 0.5 }),
    ("matern", Family::Matern { nu: 1.5 }),
    ("sinc", Family::Sinc),
    ("mgf", Family::Mgf),
    ("mgf-gaussian", Family::MgfGaussian),
    ("twinpeak", Family::Twinpeak),
    ("linear", Family::Linear),
];

impl Exponent {
    /// Takes `p` or `q` from a SPEC.
    pub(crate) fn read(spec: &mut Spec) -> Result<Option<Self>> {
        match (spec.take("p"), spec.take("q")) {
            (Some(_), Some(_)) => Err(error!(Parameter, "{} takes p or q, not both", spec.name())),
            (Some(p), None) => Self::from_p(p).map(Some),
            (None, q) => q.map(Self::from_q).transpose(),
        }
    }

    /// Adds whichever of `p` and `q` is the shorter to write and reads back exactly.
    pub(crate) fn write(self, spec: Spec) -> Spec {
        let (p, q) = (self.p(), self.q());
        let by_p = Self::from_p(p) == Ok(self) && format!("{p:?}").len() <= format!("{q:?}").len();
        if by_p && q != 2.0 { spec.with("p", p) } else { spec.with("q", q) }
    }
}

impl AnySpace {
    /// The same space with one key of its SPEC replaced, as a parameter search needs. `p` and `q`
    /// replace each other, as do `sigma` and `gamma`.
    pub fn with_parameter(&self, name: &str, value: f64) -> Result<Self> {
        let spec = match name {
            "p" | "q" => self.spec().with("p", None).with("q", None),
            "gamma" => self.spec().with("sigma", None),
            "nu" if matches!(self.family(), Some(Family::Matern { .. })) => {
                self.keys(Spec::new("matern"))
            }
            _ => self.spec(),
        };
        match self.kind {
            Kind::Sum(_) => Self::read_sum(self.kind.clone(), spec.with(name, value)),
            Kind::Integral(_) | Kind::Table => Self::read(spec.with(name, value)),
        }
    }

    /// A sum of kernels, with the keys that follow its colon.
    fn read_sum(kind: Kind, mut spec: Spec) -> Result<Self> {
        let given = Exponent::read(&mut spec)?;
        spec.finish()?;
        let is_table = kind == Kind::Table;
        let usual = if is_table { Self::table().exponent } else { Exponent::HILBERT };
        let mut space = Self::of_kind(kind, given.unwrap_or(usual));
        space.needs_exponent = given.is_none() && !is_table;
        match space.sum_parts() {
            Some(Parts::Given(sum)) => sum.validate()?,
            _ => check_exponent(space.exponent)?,
        }
        Ok(space)
    }

    fn read(mut spec: Spec) -> Result<Self> {
        if spec.name() == "table" {
            return Self::read_sum(Kind::Table, spec);
        }
        let &(_, mut family) =
            NAMED.iter().find(|named| named.0 == spec.name()).ok_or_else(|| {
                let names: Vec<_> = NAMED.iter().map(|named| named.0).collect();
                error!(
                    Parameter,
                    "there is no space {:?}",
                    spec.name(),
                    hint = format!("choose from table, sum(...), {}", names.join(", "))
                )
            })?;
        let exponent = Exponent::read(&mut spec)?;
        let mut gamma = None;
        if spec.name() == "matern"
            && let Some(nu) = spec.take("nu")
        {
            Matern::new(nu).validate()?;
            family = Family::Matern { nu };
        } else if family == Family::Rbf {
            gamma = spec.take("gamma");
            if let Some(order) = spec.take_count("order")? {
                let holds = (1..=MAX_ORDER).contains(&order);
                ensure!(
                    holds,
                    Parameter,
                    "order must lie between 1 and {MAX_ORDER}, but is {order}"
                );
                family = Family::SparseRbf { order: order as usize };
            }
        }
        let mut space = Self::of(family, exponent.unwrap_or(Exponent::HILBERT));
        space.needs_exponent = exponent.is_none();
        if family != Family::Linear {
            let mut scale = spec.take(space.scale_name());
            if let Some(gamma) = gamma {
                ensure!(scale.is_none(), Parameter, "rbf takes gamma or sigma, not both");
                check::positive("gamma", gamma)?;
                scale = Some((0.5 / gamma).sqrt());
            }
            if let Some(scale) = scale {
                space = space.with_scale(scale)?;
            }
            if let Some(nodes) = spec.take_count("nodes")? {
                space = space.with_nodes(nodes as usize)?;
            }
        }
        spec.finish()?;
        Ok(space)
    }

    fn spec(&self) -> Spec {
        let named = NAMED.iter().find(|named| Some(named.1) == self.family()).map(|named| named.0);
        self.keys(match self.kind {
            Kind::Integral(Family::SparseRbf { order }) => {
                Spec::new("rbf").with("order", order as f64)
            }
            Kind::Integral(Family::Matern { nu }) if nu != 0.5 => {
                Spec::new("matern").with("nu", nu)
            }
            Kind::Integral(_) => Spec::new(named.unwrap_or_default()),
            Kind::Sum(_) => Spec::new("sum"),
            Kind::Table => Spec::new("table"),
        })
    }

    fn keys(&self, spec: Spec) -> Spec {
        let spec = self.exponent.write(spec.with(self.scale_name(), self.scale));
        spec.with("nodes", self.nodes.map(|nodes| nodes as f64))
    }
}

impl FromStr for AnySpace {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let inside = text.trim().strip_prefix("sum(").and_then(|rest| rest.rsplit_once(')'));
        let Some((terms, keys)) = inside else { return Self::read(text.parse()?) };
        let spec: Spec = format!("sum{keys}").parse()?;
        ensure!(spec.name() == "sum", Parameter, "{keys:?} follows sum(...), in place of :p=...");
        Self::read_sum(Kind::Sum(AnyKernel::read_terms(terms)?), spec)
    }
}

impl fmt::Display for AnySpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spec = self.spec().to_string();
        match &self.kind {
            Kind::Sum(terms) => {
                f.pad(&spec.replacen(':', &format!("({}):", AnyKernel::print_terms(terms)), 1))
            }
            Kind::Integral(_) | Kind::Table => f.pad(&spec),
        }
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
