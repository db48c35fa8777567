//! Turning options into an estimator, and that into a model.

use rkbs::data::Label;
use rkbs::kernel::AnyKernel;
use rkbs::space::AnySpace;
use rkbs::{
    BanachParzen, BanachSvc, Method, Model, NuSvc, NuSvr, Observer, OneClassSvm, Parzen,
    ParzenDensity, Result, Svc, Svr,
};
use rkbs_kernel::error;

use super::{Basis, TrainOptions, TrainingSet};

/// Applies groups of options to an estimator. Estimators share these methods but no trait.
macro_rules! configured {
    ($options:expr, $estimator:expr; $($group:ident),*) => {{
        let estimator = $estimator.scaling($options.scale.unwrap_or_default());
        $(let estimator = configured!(@$group $options, estimator);)*
        estimator
    }};
    (@solver $options:expr, $estimator:expr) => {{
        let estimator = $estimator.tolerance($options.tolerance()).cache_mb($options.cache_mb);
        $options.max_iter.into_iter().fold(estimator, |e, steps| e.max_iterations(steps))
    }};
    (@classes $options:expr, $estimator:expr) => {{
        let given = || $options.class_weight.iter();
        let estimator = $estimator.balanced(given().any(|weights| weights.balanced));
        let factors = given().flat_map(|weights| weights.factors.clone());
        factors.fold(estimator, |e, (label, weight)| e.class_weight(label, weight))
    }};
    (@probability $options:expr, $estimator:expr) => {
        $estimator.probability($options.probability)
    };
    (@calibration $options:expr, $estimator:expr) => {
        $estimator.probability($options.probability).seed($options.seed)
    };
    (@$parameter:ident $options:expr, $estimator:expr) => {
        $options.$parameter.into_iter().fold($estimator, |e, value| e.$parameter(value))
    };
}

impl TrainOptions {
    pub fn svc(&self, kernel: &AnyKernel) -> Svc<Label> {
        let svc = configured!(self, Svc::new(kernel.clone()); c, solver, classes, calibration);
        if self.hard_margin { svc.hard_margin() } else { svc }
    }

    pub fn nu_svc(&self, kernel: &AnyKernel) -> NuSvc<Label> {
        configured!(self, NuSvc::new(kernel.clone()); nu, solver, classes, calibration)
    }

    pub fn svr(&self, kernel: &AnyKernel) -> Svr {
        configured!(self, Svr::new(kernel.clone()); c, epsilon, solver, calibration)
    }

    pub fn nu_svr(&self, kernel: &AnyKernel) -> NuSvr {
        configured!(self, NuSvr::new(kernel.clone()); c, nu, solver, calibration)
    }

    pub fn one_class(&self, kernel: &AnyKernel) -> OneClassSvm {
        configured!(self, OneClassSvm::new(kernel.clone()); nu, solver, probability)
    }

    pub fn parzen(&self, kernel: &AnyKernel) -> Parzen<Label> {
        configured!(self, Parzen::new(kernel.clone()); classes)
    }

    pub fn parzen_density(&self, kernel: &AnyKernel) -> ParzenDensity<Label> {
        configured!(self, ParzenDensity::new(kernel.clone()); classes)
    }

    pub fn banach_svc(&self, space: &AnySpace) -> BanachSvc<Label> {
        configured!(self, BanachSvc::new(space.clone()); c, solver, classes, calibration)
    }

    pub fn banach_parzen(&self, space: &AnySpace) -> BanachParzen<Label> {
        let parzen = configured!(self, BanachParzen::new(space.clone()); classes);
        parzen.tolerance(self.tolerance()).seed(self.seed)
    }

    /// Fits the chosen method. The model records the columns of the training file.
    pub fn fit(
        &self,
        basis: &Basis,
        set: &TrainingSet,
        observer: impl Observer,
    ) -> Result<Model<Label>> {
        macro_rules! fit {
            ($estimator:expr $(, $labels:ident)?) => {
                $estimator
                    .observer(observer)
                    .fit_weighted(&set.points, $(&set.data.$labels()?,)? &set.weights)?
                    .into()
            };
        }
        let model: Model<Label> = match (self.method, basis) {
            (Method::Svc, Basis::Kernel(kernel)) => fit!(self.svc(kernel), class_labels),
            (Method::NuSvc, Basis::Kernel(kernel)) => fit!(self.nu_svc(kernel), class_labels),
            (Method::Svr, Basis::Kernel(kernel)) => fit!(self.svr(kernel), targets),
            (Method::NuSvr, Basis::Kernel(kernel)) => fit!(self.nu_svr(kernel), targets),
            (Method::OneClass, Basis::Kernel(kernel)) => fit!(self.one_class(kernel)),
            (Method::Parzen, Basis::Kernel(kernel)) => fit!(self.parzen(kernel), class_labels),
            (Method::ParzenDensity, Basis::Kernel(kernel)) => {
                fit!(self.parzen_density(kernel), class_labels)
            }
            (Method::Svc, Basis::Space(space)) => fit!(self.banach_svc(space), class_labels),
            (Method::Parzen, Basis::Space(space)) => fit!(self.banach_parzen(space), class_labels),
            (method, _) => return Err(error!(Parameter, "{method} cannot learn with {basis}")),
        };
        model.with_schema(set.schema.clone())
    }
}
