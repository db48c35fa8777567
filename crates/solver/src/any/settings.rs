//! An estimator as plain data.

use std::fmt;
use std::sync::Arc;

use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::space::{AnySpace, Parts, Space};
use rkbs_kernel::{Kernel, Points, Properties, Result, Width, error};

use crate::control::Control;
use crate::training::Options;
use crate::{Method, Observer, Scaling, WarmStart};

/// What a model is built on.
#[derive(Clone)]
pub enum Basis {
    /// Kernel values, in the Hilbert way.
    Kernel(AnyKernel),
    /// The norm of a Banach space.
    Space(AnySpace),
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kernel(kernel) => kernel.fmt(f),
            Self::Space(space) => space.fmt(f),
        }
    }
}

/// Any method on any built-in kernel or space. Each setting is that of the builder method of its
/// name, and `None` stands for its default.
///
/// A fit ignores the settings that its method does not take; [`check`](Self::check) refuses them.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct AnyEstimator<L> {
    pub method: Method,
    pub basis: Basis,
    /// A space that has no SPEC. It takes the place of the space that the basis must then be.
    pub own_space: Option<Arc<dyn Space>>,
    pub c: Option<f64>,
    pub hard_margin: bool,
    pub nu: Option<f64>,
    pub epsilon: Option<f64>,
    pub balanced: bool,
    pub class_weights: Vec<(L, f64)>,
    pub probability: bool,
    pub tolerance: Option<f64>,
    pub max_iterations: Option<u64>,
    pub scaling: Option<Scaling>,
    pub cache_mb: Option<f64>,
    pub seed: u64,
    pub warm_start: Option<WarmStart<L>>,
    pub observer: Option<Arc<dyn Observer>>,
}

impl Basis {
    /// What is known of the kernel. Of a sum's, only the inputs that its parts take.
    pub fn properties(&self) -> Properties {
        match self {
            Self::Kernel(kernel) => kernel.known_properties(),
            Self::Space(space) => match space.sum_parts() {
                Some(Parts::Given(sum)) => sum.kernel_with(sum.factors()).known_properties(),
                Some(Parts::Table) | None => Properties::UNKNOWN,
            },
        }
    }

    /// The scaling of these points where none was chosen, for one fit or for a search.
    pub fn default_scaling(&self, points: &Points, is_search: bool) -> Scaling {
        let width = match self {
            Self::Kernel(kernel) => Width::of(kernel),
            Self::Space(space) => space.width(),
        };
        Scaling::by_default(width, self.properties().domain, points, is_search)
    }

    /// Whether the method can learn with this.
    pub fn suits(&self, method: Method) -> bool {
        !self.is_space() || method.learns_in_a_space()
    }

    fn is_space(&self) -> bool {
        matches!(self, Self::Space(_))
    }
}

impl<L> AnyEstimator<L> {
    /// The method with its default settings.
    pub fn new(method: Method, basis: Basis) -> Self {
        Self {
            method,
            basis,
            own_space: None,
            c: None,
            hard_margin: false,
            nu: None,
            epsilon: None,
            balanced: false,
            class_weights: Vec::new(),
            probability: false,
            tolerance: None,
            max_iterations: None,
            scaling: None,
            cache_mb: None,
            seed: 0,
            warm_start: None,
            observer: None,
        }
    }

    /// The same estimator, watched by this observer.
    pub fn observed_by(self, observer: impl Observer) -> Self {
        Self { observer: Some(Arc::new(observer)), ..self }
    }

    /// Whether the setting of this name has any effect.
    pub fn takes(&self, setting: &str) -> bool {
        self.method.takes(setting, self.basis.is_space())
    }

    /// The parameters that were given, and that a search therefore leaves as they are.
    pub fn fixed_parameters(&self) -> impl Iterator<Item = &'static str> {
        let given = self.parameters().into_iter().filter(|parameter| parameter.1.is_some());
        given.map(|parameter| parameter.0).chain(self.hard_margin.then_some("c"))
    }

    pub(super) fn parameters(&self) -> [(&'static str, Option<f64>); 3] {
        [("c", self.c), ("nu", self.nu), ("epsilon", self.epsilon)]
    }

    pub(crate) fn options(&self) -> Options {
        let default = Options::default();
        Options {
            scaling: self.scaling.unwrap_or_default(),
            control: Control { threads: 0, observer: self.observer.clone() },
            tolerance: self.tolerance.unwrap_or(default.tolerance),
            max_iterations: self.max_iterations,
            cache_mb: self.cache_mb.unwrap_or(default.cache_mb),
            probability: self.probability,
            seed: self.seed,
        }
    }

    pub(super) fn refuse_unused_settings(&self) -> Result<()> {
        let refusal = |setting: &str, is_taken_by: &dyn Fn(Method) -> bool| {
            let takers = Method::all().filter(|&method| is_taken_by(method));
            let takers = Vec::from_iter(takers.map(|method| method.to_string())).join(", ");
            let method = self.method;
            error!(Parameter, "`{setting}` does not apply to `method={method}`; it is for {takers}")
        };
        if !self.basis.suits(self.method) {
            return Err(refusal("space", &|method| self.basis.suits(method)));
        }
        let given = [
            ("c", self.c.is_some()),
            ("hard_margin", self.hard_margin),
            ("nu", self.nu.is_some()),
            ("epsilon", self.epsilon.is_some()),
            ("probability", self.probability),
            ("class_weight", self.balanced || !self.class_weights.is_empty()),
            ("tolerance", self.tolerance.is_some()),
            ("max_iterations", self.max_iterations.is_some()),
            ("warm_start", self.warm_start.is_some()),
        ];
        match given.into_iter().find(|&(setting, is_given)| is_given && !self.takes(setting)) {
            Some((setting, _)) if self.method.takes(setting, false) => {
                let remedy = if setting == "hard_margin" { "; use a large `c`" } else { "" };
                Err(error!(Parameter, "`{setting}` does not apply to `space`{remedy}"))
            }
            Some((setting, _)) => Err(refusal(setting, &|method| method.takes(setting, false))),
            None => Ok(()),
        }
    }
}
