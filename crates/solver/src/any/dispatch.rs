//! From plain data to the estimator of each method.

use std::sync::Arc;

use rkbs_kernel::space::{AnySpace, Space};
use rkbs_kernel::{Point, Result, error};

use super::examples::Targets;
use super::settings::{AnyEstimator, Basis};
use crate::selection::Estimator;
use crate::training::ClassWeights;
use crate::{
    BanachParzen, BanachSvc, BanachSvr, Class, Method, Model, NuSvc, NuSvr, OneClassSvm, Parzen,
    ParzenDensity, Svc, Svr, WarmStart,
};

/// An estimator of points whose model is one of the [`Model`]s.
pub(super) trait Typed<L>: Estimator<Input = Point, Model: Into<Model<L>>> {}

impl<L, E: Estimator<Input = Point, Model: Into<Model<L>>>> Typed<L> for E {}

/// Picks the targets of the type that an estimator takes.
pub(super) type Pick<L, Y> = fn(&Targets<L>) -> Result<&[Y]>;

/// Something to do with an estimator, whatever its type.
pub(super) trait Job<L>: Sized {
    type Output;

    fn run<E: Typed<L>>(self, estimator: E, pick: Pick<L, E::Target>) -> Result<Self::Output>;

    fn run_one_class(self, svm: OneClassSvm) -> Result<Self::Output> {
        self.run(svm, Targets::ordinary)
    }
}

impl<L: Class> AnyEstimator<L> {
    pub(super) fn dispatch<J: Job<L>>(&self, job: J) -> Result<J::Output> {
        let factors = self.class_weights.iter().cloned().collect();
        let class_weights = ClassWeights { balanced: self.balanced, factors };
        let warm_start = self.warm_start.clone();
        let classless = self.warm_start.as_ref().map(WarmStart::without_classes);
        match (self.method, self.basis.clone()) {
            (Method::Svc, Basis::Kernel(kernel)) => {
                let svc = self.configure(Svc { class_weights, warm_start, ..Svc::new(kernel) })?;
                job.run(if self.hard_margin { svc.hard_margin() } else { svc }, Targets::classes)
            }
            (Method::Svc, Basis::Space(space)) => {
                let svc = BanachSvc { class_weights, ..BanachSvc::new(self.own_or(space)) };
                job.run(self.configure(svc)?, Targets::classes)
            }
            (Method::NuSvc, Basis::Kernel(kernel)) => {
                let svc = NuSvc { class_weights, warm_start, ..NuSvc::new(kernel) };
                job.run(self.configure(svc)?, Targets::classes)
            }
            (Method::Svr, Basis::Kernel(kernel)) => {
                let svr = Svr { warm_start: classless, ..Svr::new(kernel) };
                job.run(self.configure(svr)?, Targets::values)
            }
            (Method::Svr, Basis::Space(space)) => {
                job.run(self.configure(BanachSvr::new(self.own_or(space)))?, Targets::values)
            }
            (Method::NuSvr, Basis::Kernel(kernel)) => {
                let svr = NuSvr { warm_start: classless, ..NuSvr::new(kernel) };
                job.run(self.configure(svr)?, Targets::values)
            }
            (Method::OneClass, Basis::Kernel(kernel)) => {
                let svm = OneClassSvm { warm_start: classless, ..OneClassSvm::new(kernel) };
                job.run_one_class(self.configure(svm)?)
            }
            (Method::Parzen, Basis::Kernel(kernel)) => {
                let parzen = Parzen { class_weights, ..Parzen::new(kernel) };
                job.run(self.configure(parzen)?, Targets::classes)
            }
            (Method::Parzen, Basis::Space(space)) => {
                let parzen =
                    BanachParzen { class_weights, ..BanachParzen::new(self.own_or(space)) };
                job.run(self.configure(parzen)?, Targets::classes)
            }
            (Method::ParzenDensity, Basis::Kernel(kernel)) => {
                let parzen = ParzenDensity { class_weights, ..ParzenDensity::new(kernel) };
                job.run(self.configure(parzen)?, Targets::classes)
            }
            (method, Basis::Space(space)) => {
                Err(error!(Parameter, "`method={method}` cannot learn in the space {space}"))
            }
        }
    }

    fn own_or(&self, built_in: AnySpace) -> Arc<dyn Space> {
        self.own_space.clone().unwrap_or_else(|| Arc::new(built_in))
    }

    /// Hands an estimator the options, and those of the parameters that it takes.
    fn configure<E: Estimator>(&self, mut estimator: E) -> Result<E> {
        *estimator.options_mut() = self.options();
        for (name, value) in self.parameters() {
            if let Some(value) = value.filter(|_| self.takes(name)) {
                estimator = estimator.with_parameter(name, value)?;
            }
        }
        Ok(estimator)
    }
}
