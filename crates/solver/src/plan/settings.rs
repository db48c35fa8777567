//! The settings of a fit, and their fixed defaults.

use std::sync::Arc;

use rkbs_kernel::{Input, Point, Result, Setting};

use super::basis::Basis;
use crate::control::Control;
use crate::loss::{Loss, Penalty};
use crate::memory::default_cache_mb;
use crate::selection::Threshold;
use crate::svm::formulation::Formulation;
use crate::training::{ClassWeights, Options};
use crate::{Class, Method, Observer, Scaling, Ties, WarmStart};

pub(super) const C: f64 = 1.0;
pub(super) const EPSILON: f64 = 0.1;
pub(super) const DELTA: f64 = 0.5;
pub(super) const TOLERANCE: f64 = 1e-3;
/// The gap of a smooth loss is about the square of the error that it leaves.
pub(super) const SMOOTH_TOLERANCE: f64 = 1e-6;
const NU: f64 = 0.5;
/// The share of rows that a one-class model flags.
const OUTLIERS: f64 = 0.05;

/// A method, a kernel or space, and settings. Each setting is that of the builder method of its name,
/// and `None` leaves it to [`resolve`](Self::resolve).
///
/// A fit ignores the settings that its method does not take; [`check`](Self::check) refuses them.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct Plan<L, T: Input = Point> {
    pub method: Method,
    pub basis: Basis<T>,
    pub loss: Option<Loss>,
    pub c: Option<f64>,
    pub hard_margin: bool,
    pub nu: Option<f64>,
    pub epsilon: Option<f64>,
    pub balanced: bool,
    pub class_weights: Vec<(L, f64)>,
    /// Whether the class weights are priors, of which every class needs one.
    pub has_priors: bool,
    pub positive: Option<L>,
    pub threshold: Option<Threshold>,
    pub one_vs_rest: bool,
    /// Makes the offset of a linear model the weight of one more feature with this value, as in
    /// LIBLINEAR. The squared loss then takes an epsilon too.
    pub offset_feature: Option<f64>,
    pub cell_rows: Option<usize>,
    pub probability: bool,
    pub tolerance: Option<f64>,
    pub max_iterations: Option<u64>,
    pub scaling: Option<Scaling>,
    pub cache_mb: Option<f64>,
    pub seed: u64,
    /// Those of the examples that the plan is for.
    pub ties: Ties,
    pub warm_start: Option<WarmStart<L, T>>,
    pub threads: usize,
    pub observer: Option<Arc<dyn Observer>>,
}

/// A parameter's name as it is matched.
pub(crate) fn key(name: &str) -> String {
    name.trim().to_lowercase()
}

impl<L: Class, T: Input> Plan<L, T> {
    /// The method with its default settings.
    pub fn new(method: Method, basis: Basis<T>) -> Self {
        Self {
            method,
            basis,
            loss: None,
            c: None,
            hard_margin: false,
            nu: None,
            epsilon: None,
            balanced: false,
            class_weights: Vec::new(),
            has_priors: false,
            positive: None,
            threshold: None,
            one_vs_rest: false,
            offset_feature: None,
            cell_rows: None,
            probability: false,
            tolerance: None,
            max_iterations: None,
            scaling: None,
            cache_mb: None,
            seed: 0,
            ties: Ties::default(),
            warm_start: None,
            threads: 0,
            observer: None,
        }
    }

    /// The same plan, watched by this observer.
    pub fn observed_by(self, observer: impl Observer) -> Self {
        Self { observer: Some(Arc::new(observer)), ..self }
    }

    /// Whether a setting has any effect.
    pub fn takes(&self, setting: Setting) -> bool {
        let suits_loss =
            setting != Setting::Epsilon || matches!(self.loss, None | Some(Loss::AutoEpsilon));
        let is_on_table = setting == Setting::CellRows && self.basis.is_table_space();
        suits_loss && self.method.takes(setting, self.basis.is_space() && !is_on_table)
    }

    /// The loss that was given, if the method takes one.
    pub(crate) fn given_loss(&self) -> Option<Loss> {
        self.loss.filter(|_| self.takes(Setting::Loss))
    }

    /// Whether the loss has a slope everywhere. C and the gap of such a loss have no unit.
    pub(crate) fn is_smooth(&self) -> bool {
        self.given_loss().is_some_and(Loss::is_smooth)
    }

    /// Whether the model is linear, and is to keep its weights in place of support vectors. With a
    /// smooth loss, nearly every row would be one.
    pub(crate) fn keeps_weights(&self) -> bool {
        self.is_linear()
            && self.cell_rows.is_none()
            && (self.one_vs_rest || self.offset_feature.is_some() || self.is_smooth())
    }

    /// Whether it minimises a loss with the linear kernel.
    pub(super) fn is_linear(&self) -> bool {
        matches!(&self.basis, Basis::Kernel(kernel) if kernel.known_properties().is_linear())
            && matches!(self.formulation(), Some(Formulation::Penalised(_)))
    }

    /// Whether the value of each pair of classes is their log odds, which needs no calibration.
    pub(super) fn learns_odds(&self) -> bool {
        self.given_loss() == Some(Loss::Logistic) && !self.basis.is_table_space()
    }

    /// The same plan with one parameter replaced: `C`, `nu`, `epsilon`, `delta`, or a key of its SPEC.
    pub fn with_parameter(mut self, name: &str, value: f64) -> Result<Self> {
        match key(name).as_str() {
            "c" if self.takes(Setting::C) => (self.c, self.hard_margin) = (Some(value), false),
            "nu" if self.takes(Setting::Nu) => self.nu = Some(value),
            "epsilon" if self.takes(Setting::Epsilon) => self.epsilon = Some(value),
            "delta" if matches!(self.loss, Some(Loss::Huber(_) | Loss::AutoHuber)) => {
                self.loss = Some(Loss::Huber(value));
            }
            key => self.basis = self.basis.with_parameter(key, value)?,
        }
        Ok(self)
    }

    /// The parameters that were given, and that a default grid therefore leaves as they are.
    pub fn given_parameters(&self) -> impl Iterator<Item = &'static str> + use<L, T> {
        let c = self.c.is_some() || self.hard_margin;
        let delta = matches!(self.loss, Some(Loss::Huber(_)));
        let all = [
            ("c", c),
            ("delta", delta),
            ("nu", self.nu.is_some()),
            ("epsilon", self.epsilon.is_some()),
        ];
        all.into_iter().filter(|parameter| parameter.1).map(|parameter| parameter.0)
    }

    /// The problem that an SVM solves. A Parzen rule has none.
    pub(crate) fn formulation(&self) -> Option<Formulation> {
        let (c, nu) = (self.c.unwrap_or(C), self.nu.unwrap_or(NU));
        let penalised = |loss| Formulation::Penalised(Penalty { loss, c });
        Some(match self.method {
            Method::Svc if self.hard_margin && self.takes(Setting::HardMargin) => {
                Formulation::HardMargin
            }
            Method::Svc => penalised(self.loss.unwrap_or(Loss::Hinge)),
            Method::NuSvc => Formulation::NuSvc { nu },
            Method::Svr => penalised(match self.loss.unwrap_or(Loss::AutoEpsilon) {
                Loss::AutoEpsilon => Loss::Epsilon(self.epsilon.unwrap_or(EPSILON)),
                Loss::AutoHuber => Loss::Huber(DELTA),
                loss => loss,
            }),
            Method::NuSvr => Formulation::NuSvr { c, nu },
            Method::OneClass => Formulation::OneClass { nu: self.nu.unwrap_or(OUTLIERS) },
            Method::Parzen | Method::ParzenDensity => return None,
        })
    }

    pub(crate) fn by_class(&self) -> ClassWeights<L> {
        ClassWeights {
            balanced: self.balanced,
            factors: self.class_weights.iter().cloned().collect(),
        }
    }

    pub(crate) fn options(&self) -> Options {
        Options {
            scaling: self.scaling.unwrap_or_default(),
            control: Control { threads: self.threads, observer: self.observer.clone() },
            tolerance: self.tolerance.unwrap_or(TOLERANCE),
            max_iterations: self.max_iterations,
            cache_mb: self.cache_mb.unwrap_or_else(default_cache_mb),
            probability: self.probability && !self.learns_odds(),
            seed: self.seed,
        }
    }
}
