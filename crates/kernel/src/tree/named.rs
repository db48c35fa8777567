//! The leaves of the tree: the built-in kernels that have a name.

use super::scales::{mean_metric, spread};
use crate::gram::{Metric, Profile, Shape};
use crate::space::{Exponent, formulas};
use crate::spec::{unknown_key, whole};
use crate::{
    Definiteness, Domain, Point, Points, Properties, Result, Scale, ScaleKind, Setting, Spec,
    Width, check, ensure, error,
};

const MAX_DEGREE: u32 = 1000;

/// A built-in kernel with its parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Named {
    formula: Formula,
    /// Its gamma, sigma or width, if that was given or taken from data. It is 1 until then.
    scale: Option<f64>,
}

/// A built-in kernel but for its scale. The types in `kernels` state the formulas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Formula {
    Rbf { by_sigma: bool },
    Linear,
    Polynomial { degree: u32, coef0: f64 },
    Sigmoid { coef0: f64 },
    Laplacian,
    Matern { nu: f64 },
    Manhattan,
    Chi2,
    Intersection,
    Sinc,
    RadialSinc,
    Mgf(Exponent),
    MgfGaussian(Exponent),
    // Each feature contributes a factor even where both inputs are zero, so the count is fixed
    // by the training data and a narrower or wider query does not change it.
    Twinpeak { exponent: Exponent, features: Option<u32> },
    Precomputed,
}

use Formula::*;

/// Each name in a SPEC, with its defaults and its keys.
const NAMES: [(&str, Formula, &[&str]); 15] = [
    ("rbf", Rbf { by_sigma: false }, &["gamma", "sigma"]),
    ("linear", Linear, &[]),
    ("poly", Polynomial { degree: 3, coef0: 0.0 }, &["degree", "gamma", "coef0"]),
    ("sigmoid", Sigmoid { coef0: 0.0 }, &["gamma", "coef0"]),
    ("laplacian", Laplacian, &["sigma"]),
    ("matern", Matern { nu: 1.5 }, &["nu", "sigma"]),
    ("manhattan", Manhattan, &["sigma"]),
    ("chi2", Chi2, &["gamma"]),
    ("intersection", Intersection, &[]),
    ("sinc", Sinc, &["width"]),
    ("radial-sinc", RadialSinc, &["width"]),
    ("mgf", Mgf(Exponent::HILBERT), &["p", "q", "width"]),
    ("mgf-gaussian", MgfGaussian(Exponent::HILBERT), &["p", "q", "width"]),
    (
        "twinpeak",
        Twinpeak { exponent: Exponent::TWINPEAK, features: None },
        &["p", "q", "width", "features"],
    ),
    ("precomputed", Precomputed, &[]),
];

impl Named {
    pub(crate) fn new(formula: Formula, scale: Option<f64>) -> Self {
        Self { formula, scale }
    }

    pub(crate) fn read(spec: &Spec) -> Result<Self> {
        let name = spec.name();
        let (_, formula, keys) = NAMES.into_iter().find(|row| row.0 == name).ok_or_else(|| {
            let names = NAMES.map(|row| row.0).join(", ");
            error!(Parameter, "there is no kernel {name:?}", hint = format!("choose from {names}"))
        })?;
        spec.fill(Self::new(formula, None), keys, Self::with_parameter)
    }

    fn name_and_keys(&self) -> (&'static str, &'static [&'static str]) {
        let kind = std::mem::discriminant::<Formula>;
        let row = NAMES.iter().find(|row| kind(&row.1) == kind(&self.formula));
        row.map(|row| (row.0, row.2)).expect("every formula has a name")
    }

    /// The name and parameters.
    pub fn spec(&self) -> Spec {
        let spec = Spec::new(self.name_and_keys().0);
        let scaled = |spec: Spec| spec.with(self.scale_key().unwrap_or_default(), self.scale);
        let with_width = |spec: Spec| spec.with("width", self.scale.unwrap_or(1.0));
        match self.formula {
            Polynomial { degree, coef0 } => {
                scaled(spec.with("degree", f64::from(degree))).with("coef0", coef0)
            }
            Sigmoid { coef0 } => scaled(spec).with("coef0", coef0),
            Matern { nu } => scaled(spec.with("nu", nu)),
            Mgf(exponent) | MgfGaussian(exponent) => exponent.write(with_width(spec)),
            Twinpeak { exponent, features } => {
                exponent.write(with_width(spec)).with("features", features.map(f64::from))
            }
            _ => scaled(spec),
        }
    }

    pub(super) fn with_parameter(mut self, key: &str, value: f64) -> Result<Self> {
        let (name, keys) = self.name_and_keys();
        match (&mut self.formula, key) {
            _ if !keys.contains(&key) => return Err(unknown_key(name, key, keys)),
            (Rbf { by_sigma }, _) => (*by_sigma, self.scale) = (key == "sigma", Some(value)),
            (Polynomial { degree, .. }, "degree") => *degree = whole(key, value)?,
            (Polynomial { coef0, .. } | Sigmoid { coef0 }, "coef0") => *coef0 = value,
            (Matern { nu }, "nu") => *nu = value,
            (Mgf(exponent) | MgfGaussian(exponent) | Twinpeak { exponent, .. }, "p" | "q") => {
                *exponent = Exponent::by_key(key, value)?;
            }
            (Twinpeak { features, .. }, "features") => *features = Some(whole(key, value)?),
            _ => self.scale = Some(value),
        }
        self.validate().map(|()| self)
    }

    fn scale_key(&self) -> Option<&'static str> {
        match self.formula {
            Rbf { by_sigma: false } | Polynomial { .. } | Sigmoid { .. } | Chi2 => Some("gamma"),
            Rbf { by_sigma: true } | Laplacian | Matern { .. } | Manhattan => Some("sigma"),
            Sinc | RadialSinc | Mgf(_) | MgfGaussian(_) | Twinpeak { .. } => Some("width"),
            Linear | Intersection | Precomputed => None,
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if let Some((key, scale)) = self.scale_key().zip(self.scale) {
            check::positive(key, scale)?;
            // The inverse square of a length must be a usable number too.
            let usable = key == "gamma" || (1e-150..=1e150).contains(&scale);
            ensure!(usable, Parameter, "{key} must lie within 1e-150 to 1e150, but is {scale:?}");
        }
        match self.formula {
            Polynomial { degree, .. } if degree > MAX_DEGREE => {
                Err(error!(Parameter, "degree must be at most {MAX_DEGREE}, but is {degree}"))
            }
            Polynomial { coef0, .. } | Sigmoid { coef0 } => check::finite("coef0", coef0),
            Matern { nu } if ![0.5, 1.5, 2.5].contains(&nu) => {
                Err(error!(Parameter, "the nu of matern must be 0.5, 1.5 or 2.5, but is {nu:?}"))
            }
            _ => Ok(()),
        }
    }

    /// Its metric and profile, if it is made of just those.
    pub(crate) fn shape(&self) -> Option<Shape> {
        use Metric::{ChiSquared, Dot, Minimum, SincProduct, SquaredDistance};
        let scale = self.scale.unwrap_or(1.0);
        let matern = |nu: f64| {
            (SquaredDistance, Profile::Matern { order: nu as u32 }, 2.0 * nu / scale.powi(2))
        };
        let (metric, profile, factor) = match self.formula {
            Rbf { by_sigma: false } => (SquaredDistance, Profile::Decay, scale),
            Rbf { by_sigma: true } => (SquaredDistance, Profile::Decay, 0.5 / (scale * scale)),
            Linear => (Dot, Profile::Identity, 1.0),
            Polynomial { degree, coef0 } => (Dot, Profile::Power { degree, offset: coef0 }, scale),
            Sigmoid { coef0 } => (Dot, Profile::Tanh { offset: coef0 }, scale),
            Laplacian => matern(0.5),
            Matern { nu } => matern(nu),
            Manhattan => (Metric::Manhattan, Profile::Decay, scale.recip()),
            Chi2 => (ChiSquared, Profile::Decay, scale),
            Intersection => (Minimum, Profile::Identity, 1.0),
            Sinc => (SincProduct, Profile::Identity, scale.powi(-2)),
            RadialSinc => (SquaredDistance, Profile::RadialSinc, scale.powi(-2)),
            Mgf(_) | MgfGaussian(_) | Twinpeak { .. } | Precomputed => return None,
        };
        Some(Shape::new(metric, profile, factor))
    }

    pub(super) fn eval(&self, a: &Point, b: &Point) -> f64 {
        match (self.shape(), self.formula) {
            (Some(shape), _) => shape.eval(a.row(), b.row()),
            (None, Mgf(_) | MgfGaussian(_)) => self.log_eval(a, b).exp(),
            (None, Twinpeak { exponent, features }) => {
                let features = features.map_or(a.features().max(b.features()), |n| n as usize);
                let width = self.scale.unwrap_or(1.0);
                formulas::twinpeak_kernel(exponent.q(), width, features, a.row(), b.row())
            }
            // A precomputed row starts with its serial number.
            (None, _) => b.get(a.get(0) as usize),
        }
    }

    pub(super) fn log_eval(&self, a: &Point, b: &Point) -> f64 {
        match (self.shape(), self.formula) {
            (Some(shape), _) => shape.log_eval(a.row(), b.row()),
            (None, Mgf(exponent) | MgfGaussian(exponent)) => {
                let (gaussian, width) = (self.formula != Mgf(exponent), self.scale.unwrap_or(1.0));
                formulas::log_mgf_kernel(gaussian, exponent.q(), width, a.row(), b.row())
            }
            (None, _) => self.eval(a, b).ln(),
        }
    }

    pub(super) fn definiteness(&self, features: usize) -> Definiteness {
        let is_definite = match self.formula {
            Precomputed => return Definiteness::Unknown,
            Mgf(exponent) if exponent != Exponent::HILBERT => return Definiteness::Asymmetric,
            Rbf { .. } | Linear | Laplacian | Matern { .. } | Manhattan => true,
            Chi2 | Intersection | Sinc | Mgf(_) | MgfGaussian(_) => true,
            Polynomial { coef0, .. } => coef0 >= 0.0,
            Sigmoid { .. } => false,
            RadialSinc => features <= 3,
            Twinpeak { exponent, .. } => exponent == Exponent::HILBERT,
        };
        if is_definite { Definiteness::PositiveDefinite } else { Definiteness::Indefinite }
    }

    pub(super) fn properties(&self) -> Properties {
        let of_kind = |kind| self.scale_key().map(|name| Scale { name, kind, value: self.scale });
        let (domain, scale, is_non_negative) = match self.formula {
            Rbf { .. } => {
                let value = self.scale.and(self.shape()).map(|shape| shape.scale);
                (Domain::Any, Some(Scale { name: "gamma", kind: ScaleKind::Gamma, value }), true)
            }
            Linear | Mgf(_) | MgfGaussian(_) | Twinpeak { .. } => (Domain::Any, None, false),
            Polynomial { .. } | Sigmoid { .. } => {
                (Domain::Any, of_kind(ScaleKind::DotFactor), false)
            }
            Laplacian | Matern { .. } => (Domain::Any, of_kind(ScaleKind::Length), true),
            Manhattan => (Domain::Any, of_kind(ScaleKind::SumDivisor), true),
            Chi2 | Intersection => (Domain::Counts, of_kind(ScaleKind::SumFactor), true),
            Sinc | RadialSinc => (Domain::Any, of_kind(ScaleKind::Length), false),
            Precomputed => (Domain::KernelValues, None, false),
        };
        Properties { domain, shape: self.shape(), scale, is_non_negative }
    }

    pub(super) fn width(&self) -> Width {
        match (self.scale, self.properties().scale) {
            (Some(_), _) => Width::Given,
            (None, Some(_)) => Width::Open,
            (None, None) => Width::Absent,
        }
    }

    /// Checks the training points, and takes what was left open from them.
    pub(super) fn adapted(mut self, points: &Points) -> Result<Self> {
        let Properties { domain, shape, scale, .. } = self.properties();
        match domain {
            Domain::Any => {}
            Domain::Counts => check_counts(self.name_and_keys().0, points)?,
            Domain::KernelValues => check_serials(points)?,
        }
        if let Twinpeak { features, .. } = &mut self.formula {
            features.get_or_insert(points.features() as u32);
        }
        if let Some((Scale { kind, value: None, .. }, shape)) = scale.zip(shape) {
            self.scale = Some(match kind {
                ScaleKind::Gamma | ScaleKind::DotFactor => 1.0 / spread(points),
                ScaleKind::Length => spread(points).sqrt(),
                ScaleKind::SumDivisor => mean_metric(shape.metric, points),
                ScaleKind::SumFactor => mean_metric(shape.metric, points).recip(),
            });
        }
        Ok(self)
    }
}

fn check_counts(name: &str, points: &Points) -> Result<()> {
    let mut entries = points.rows().flat_map(|row| row.entries());
    let Some((feature, value)) = entries.find(|entry| entry.1 < 0.0) else { return Ok(()) };
    Err(error!(
        Data,
        "{name} takes no negative value, but feature {feature} has {value:?}",
        hint = ("use ", Setting::Scaling.to("minmax"))
    ))
}

fn check_serials(points: &Points) -> Result<()> {
    let columns = points.features().saturating_sub(1);
    for (index, row) in points.rows().enumerate() {
        let serial = row.get(0);
        ensure!(
            serial.fract() == 0.0 && (1.0..=columns as f64).contains(&serial),
            Data,
            "row {index} of the precomputed kernel has the serial number {serial:?}, not one \
             from 1 to {columns}",
            hint = "the matrix must be square, with each row's number as feature 0"
        );
    }
    Ok(())
}
