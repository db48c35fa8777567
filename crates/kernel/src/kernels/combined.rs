//! Kernels made from other kernels.

use std::sync::Arc;

use super::expression::{as_factor, check_printed, split};
use crate::gram::{self, Gram, Lookup};
use crate::spec::shortest;
use crate::{
    Batch, Composition, Definiteness, Input, Kernel, Point, Properties, Result, SharedKernel, check,
};

/// The most kernels that one sum or product joins.
const MOST_PARTS: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Add,
    Multiply,
}

/// factor × kernel.
pub fn scaled(factor: f64, kernel: SharedKernel) -> SharedKernel {
    Arc::new(Joined { operation: Operation::Multiply, factor, parts: vec![kernel] })
}

/// Σ weight × kernel.
pub(crate) fn weighted_sum(terms: impl Iterator<Item = (f64, SharedKernel)>) -> SharedKernel {
    let parts = terms.map(|(weight, kernel)| scaled(weight, kernel)).collect();
    Arc::new(Joined { operation: Operation::Add, factor: 1.0, parts })
}

/// One or more kernels, joined by an operation and multiplied by a factor.
#[derive(Clone)]
pub(super) struct Joined<T: Input> {
    pub operation: Operation,
    pub factor: f64,
    pub parts: Vec<SharedKernel<T>>,
}

impl<T: Input> Kernel<T> for Joined<T> {
    fn eval(&self, a: &T, b: &T) -> f64 {
        let values = self.parts.iter().map(|part| part.eval(a, b));
        match self.operation {
            Operation::Add => self.factor * values.sum::<f64>(),
            Operation::Multiply => self.factor * values.product::<f64>(),
        }
    }

    fn log_eval(&self, a: &T, b: &T) -> f64 {
        let logs: Vec<f64> = self.parts.iter().map(|part| part.log_eval(a, b)).collect();
        let log = match self.operation {
            Operation::Multiply => logs.iter().sum(),
            Operation::Add => {
                let most = logs.iter().copied().fold(f64::MIN, f64::max);
                most + logs.iter().map(|log| (log - most).exp()).sum::<f64>().ln()
            }
        };
        // A negative part has no logarithm, though the whole may.
        if log.is_nan() { self.eval(a, b).ln() } else { log + self.factor.ln() }
    }

    fn definiteness(&self, features: usize) -> Definiteness {
        use Definiteness::{Asymmetric, Indefinite, PositiveDefinite, Unknown};
        let claims: Vec<_> = self.parts.iter().map(|part| part.definiteness(features)).collect();
        let mut weakest_first = [Asymmetric, Unknown, Indefinite].into_iter();
        weakest_first.find(|claim| claims.contains(claim)).unwrap_or(PositiveDefinite)
    }

    fn validate(&self) -> Result<()> {
        check::positive("the factor of a kernel", self.factor)?;
        let count = self.parts.len();
        crate::ensure!(
            count <= MOST_PARTS,
            Limit,
            "{count} kernels in one sum or product are past the limit of {MOST_PARTS}"
        );
        check_printed(self.spec())?;
        let precomputed = self.parts.iter().any(|part| part.known_properties().is_precomputed());
        crate::ensure!(
            !precomputed,
            Parameter,
            "combine precomputed matrices before passing them in"
        );
        self.parts.iter().try_for_each(|part| part.validate())
    }

    fn spec(&self) -> Option<String> {
        let multiplies = self.operation == Operation::Multiply;
        let mut terms = Vec::from_iter((self.factor != 1.0).then(|| shortest(self.factor)));
        for part in &self.parts {
            let spec = part.spec()?;
            let is_sum = split(&spec, b'+').is_ok_and(|terms| terms.len() > 1);
            terms.push(if multiplies || is_sum { as_factor(spec) } else { spec });
        }
        Some(terms.join(if multiplies { " * " } else { " + " }))
    }

    fn known_properties(&self) -> Properties {
        let start = Properties { is_non_negative: true, ..Properties::UNKNOWN };
        self.parts.iter().map(|part| part.known_properties()).fold(start, |all, part| Properties {
            domain: all.domain.max(part.domain),
            is_non_negative: all.is_non_negative && part.is_non_negative,
            ..all
        })
    }

    fn composition(&self) -> Composition<'_, T> {
        let Self { factor, ref parts, .. } = *self;
        match self.operation {
            Operation::Add => Composition::Sum { factor, parts },
            Operation::Multiply => Composition::Product { factor, parts },
        }
    }

    fn adapt(&self, training: &Batch<T>) -> Result<Option<SharedKernel<T>>> {
        let parts = self.parts.iter().map(|part| crate::adapted(part, training));
        Ok(Some(Arc::new(Self { parts: parts.collect::<Result<_>>()?, ..*self })))
    }

    fn tuned(&self, sources: &Batch<T>) -> Option<Box<dyn Gram>> {
        if self.operation == Operation::Add || self.parts.len() == 1 {
            return gram::bind_sum(&self.parts, self.factor, sources).ok();
        }
        let parts = self.parts.iter().map(|part| gram::bind(part, sources)).collect();
        Some(Box::new(gram::Product { factor: self.factor, parts }))
    }
}

/// The methods of [`Kernel`], handed on to the wrapper's one field.
macro_rules! delegate_kernel {
    ($input:ty) => {
        fn eval(&self, a: &$input, b: &$input) -> f64 {
            self.0.eval(a, b)
        }

        fn log_eval(&self, a: &$input, b: &$input) -> f64 {
            self.0.log_eval(a, b)
        }

        fn definiteness(&self, features: usize) -> $crate::Definiteness {
            self.0.definiteness(features)
        }

        fn validate(&self) -> $crate::Result<()> {
            self.0.validate()
        }

        fn spec(&self) -> Option<String> {
            self.0.spec()
        }

        fn known_properties(&self) -> $crate::Properties {
            self.0.known_properties()
        }

        fn composition(&self) -> $crate::Composition<'_, $input> {
            self.0.composition()
        }

        fn adapt(
            &self,
            training: &$crate::Batch<$input>,
        ) -> $crate::Result<Option<$crate::SharedKernel<$input>>> {
            self.0.adapt(training)
        }

        fn trim(&self, support: $crate::Batch<$input>) -> $crate::Batch<$input> {
            self.0.trim(support)
        }

        fn tuned(&self, sources: &$crate::Batch<$input>) -> Option<Box<dyn $crate::gram::Gram>> {
            self.0.tuned(sources)
        }
    };
}

pub(super) use delegate_kernel;

/// The sum of two kernels.
#[derive(Clone)]
pub struct Sum<T: Input = Point>(Joined<T>);

impl<T: Input> Sum<T> {
    /// left(a, b) + right(a, b).
    pub fn new(left: impl Kernel<T>, right: impl Kernel<T>) -> Self {
        let parts = vec![Arc::new(left) as _, Arc::new(right) as _];
        Self(Joined { operation: Operation::Add, factor: 1.0, parts })
    }
}

impl<T: Input> Kernel<T> for Sum<T> {
    delegate_kernel!(T);
}

/// The product of two kernels.
#[derive(Clone)]
pub struct Product<T: Input = Point>(Joined<T>);

impl<T: Input> Product<T> {
    /// left(a, b) × right(a, b).
    pub fn new(left: impl Kernel<T>, right: impl Kernel<T>) -> Self {
        Self(Joined { operation: Operation::Multiply, ..Sum::new(left, right).0 })
    }
}

impl<T: Input> Kernel<T> for Product<T> {
    delegate_kernel!(T);
}

/// A kernel times a positive number.
#[derive(Clone)]
pub struct Scaled<T: Input = Point>(Joined<T>);

impl<T: Input> Scaled<T> {
    /// factor × kernel(a, b).
    pub fn new(factor: f64, kernel: impl Kernel<T>) -> Self {
        Self(Joined { operation: Operation::Multiply, factor, parts: vec![Arc::new(kernel)] })
    }
}

impl<T: Input> Kernel<T> for Scaled<T> {
    delegate_kernel!(T);
}

/// The symmetric part of a kernel, which lets an ordinary SVM use an asymmetric one.
#[derive(Clone)]
pub struct Symmetrised<T: Input = Point>(pub(super) SharedKernel<T>);

impl<T: Input> Symmetrised<T> {
    #[doc(hidden)]
    pub fn shared(kernel: SharedKernel<T>) -> Self {
        Self(kernel)
    }

    /// (kernel(a, b) + kernel(b, a)) / 2.
    pub fn new(kernel: impl Kernel<T>) -> Self {
        Self(Arc::new(kernel))
    }
}

impl<T: Input> Kernel<T> for Symmetrised<T> {
    fn eval(&self, a: &T, b: &T) -> f64 {
        (self.0.eval(a, b) + self.0.eval(b, a)) / 2.0
    }

    fn block(&self, rows: &[T], columns: &[T]) -> Vec<f64> {
        let (direct, mirrored) = (self.0.block(rows, columns), self.0.block(columns, rows));
        let mirror = |at: usize| mirrored.get(at % columns.len() * rows.len() + at / columns.len());
        direct.iter().zip(0..).filter_map(|(value, at)| Some((value + mirror(at)?) / 2.0)).collect()
    }

    fn definiteness(&self, features: usize) -> Definiteness {
        match self.0.definiteness(features) {
            Definiteness::Asymmetric => Definiteness::Unknown,
            claim => claim,
        }
    }

    fn validate(&self) -> Result<()> {
        check_printed(self.spec())?;
        self.0.validate()
    }

    fn spec(&self) -> Option<String> {
        Some(format!("symmetrised({})", self.0.spec()?))
    }

    fn adapt(&self, training: &Batch<T>) -> Result<Option<SharedKernel<T>>> {
        Ok(self.0.adapt(training)?.map(|kernel| Arc::new(Self(kernel)) as _))
    }

    fn known_properties(&self) -> Properties {
        Properties { shape: None, scale: None, ..self.0.known_properties() }
    }

    fn composition(&self) -> Composition<'_, T> {
        Composition::Symmetrised(&self.0)
    }

    fn trim(&self, support: Batch<T>) -> Batch<T> {
        self.0.trim(support)
    }

    fn tuned(&self, sources: &Batch<T>) -> Option<Box<dyn Gram>> {
        let matrix = sources.points().filter(|_| self.known_properties().is_precomputed())?;
        Some(Box::new(Lookup::new(matrix, true)))
    }
}
