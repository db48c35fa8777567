//! Between an estimator's own types and the plain ones of a plan.

use rkbs_kernel::{Batch, Input, Result, Samples};

use super::builder::Builder;
use super::kinds::{ByKernel, Labels, Mark, Outliers, Rule, Svm, Values};
use crate::{Class, Classifier, Detector, Examples, Model, Plan, Regressor, Targets};

/// Anything that learns to predict labels, numbers or outliers, and so can be cross-validated and tuned.
/// Only this library implements it.
pub trait Estimator: Planned<<Self as Estimator>::Input> {
    /// The type of an input.
    type Input: Input;
    /// The type of a label, `f64` for a regression, or for a one-class SVM `true` for an ordinary row.
    type Target: Clone + Send + Sync;
    /// What a fit gives.
    type Model: Send + Clone + Into<Model<Self::Label, Self::Input>>;

    /// The same estimator with one parameter replaced: `C`, `nu`, `epsilon`, or any key of its
    /// kernel's or space's SPEC, in either case. Write `kernel.nu` for the Matérn kernel of a ν-SVM.
    fn with_parameter(self, name: &str, value: f64) -> Result<Self> {
        self.plan().clone().with_parameter(name, value).map(Self::from_plan)
    }

    #[doc(hidden)]
    fn targets(y: &[Self::Target]) -> Targets<Self::Label>;

    /// `None` for a model of another kind.
    #[doc(hidden)]
    fn typed(model: Model<Self::Label, Self::Input>) -> Option<Self::Model>;
}

/// A wrapper of a plan. Other crates cannot name it, and so cannot implement [`Estimator`].
pub trait Planned<T: Input>: Clone + Send + Sync {
    /// The type of a label, or `()`.
    type Label: Class;

    /// The plan inside.
    fn plan(&self) -> &Plan<Self::Label, T>;

    /// Wraps a plan of the same method.
    fn from_plan(plan: Plan<Self::Label, T>) -> Self;
}

impl<R: Rule, W: Mark, Y: Mark, L: Class, T: Input> Planned<T> for Builder<R, W, Y, L, T> {
    type Label = L;

    fn plan(&self) -> &Plan<L, T> {
        &self.0
    }

    fn from_plan(plan: Plan<L, T>) -> Self {
        Self::of(plan)
    }
}

fn fit<E: Estimator>(
    estimator: &E,
    x: Batch<E::Input>,
    targets: Targets<E::Label>,
    weights: Option<&[f64]>,
) -> Result<E::Model> {
    estimator.plan().validate()?;
    let model = estimator.plan().fit(&Examples::new(x, targets, weights)?)?;
    Ok(E::typed(model).expect("the method decides the kind of model"))
}

impl<R: Svm, Y, L: Class, T: Input> Builder<R, ByKernel, Y, L, T>
where
    Self: Estimator<Input = T> + Planned<T, Label = L>,
{
    /// Starts from the solution of an earlier SVM: to resume its fit, or after rows were added
    /// or settings changed. The optimum is the same, and is reached the sooner the nearer it is.
    ///
    /// Its support vectors are looked up among the new points by value. Other inputs, and the
    /// rows of a precomputed kernel, are taken to have kept their places.
    pub fn warm_start(self, earlier: &<Self as Estimator>::Model) -> Self {
        let earlier: Model<L, T> = earlier.clone().into();
        Self::of(Plan { warm_start: Some((&earlier).into()), ..self.0 })
    }
}

impl<R: Rule, W: Mark, L: Class, T: Input> Builder<R, W, Labels, L, T> {
    /// Learns from inputs `x` with labels `y`.
    pub fn fit(&self, x: &(impl Samples<T> + ?Sized), y: &[L]) -> Result<Classifier<L, T>> {
        fit(self, x.batch(), Self::targets(y), None)
    }

    /// Like [`fit`](Self::fit), with each row counting as often as its weight says.
    pub fn fit_weighted(
        &self,
        x: &(impl Samples<T> + ?Sized),
        y: &[L],
        weights: &[f64],
    ) -> Result<Classifier<L, T>> {
        fit(self, x.batch(), Self::targets(y), Some(weights))
    }
}

impl<R: Rule, W: Mark, L: Class, T: Input> Estimator for Builder<R, W, Labels, L, T> {
    type Input = T;
    type Target = L;
    type Model = Classifier<L, T>;

    fn targets(y: &[L]) -> Targets<L> {
        Targets::Classes(y.to_vec())
    }

    fn typed(model: Model<L, T>) -> Option<Self::Model> {
        if let Model::Classifier(model) = model { Some(model) } else { None }
    }
}

impl<R: Rule, W: Mark, T: Input> Builder<R, W, Values, (), T> {
    /// Learns from inputs `x` with targets `y`.
    pub fn fit(&self, x: &(impl Samples<T> + ?Sized), y: &[f64]) -> Result<Regressor<T>> {
        fit(self, x.batch(), Self::targets(y), None)
    }

    /// Like [`fit`](Self::fit), with each row counting as often as its weight says.
    pub fn fit_weighted(
        &self,
        x: &(impl Samples<T> + ?Sized),
        y: &[f64],
        weights: &[f64],
    ) -> Result<Regressor<T>> {
        fit(self, x.batch(), Self::targets(y), Some(weights))
    }
}

impl<R: Rule, W: Mark, T: Input> Estimator for Builder<R, W, Values, (), T> {
    type Input = T;
    type Target = f64;
    type Model = Regressor<T>;

    fn targets(y: &[f64]) -> Targets<()> {
        Targets::Values(y.to_vec())
    }

    fn typed(model: Model<(), T>) -> Option<Self::Model> {
        if let Model::Regressor(model) = model { Some(model) } else { None }
    }
}

impl<R: Rule, W: Mark, T: Input> Builder<R, W, Outliers, (), T> {
    /// Learns from inputs `x`.
    pub fn fit(&self, x: &(impl Samples<T> + ?Sized)) -> Result<Detector<T>> {
        fit(self, x.batch(), Targets::None, None)
    }

    /// Like [`fit`](Self::fit), with each row counting as often as its weight says.
    pub fn fit_weighted(
        &self,
        x: &(impl Samples<T> + ?Sized),
        weights: &[f64],
    ) -> Result<Detector<T>> {
        fit(self, x.batch(), Targets::None, Some(weights))
    }
}

/// A target is `true` for an ordinary row. Every fit learns from all its rows, and sees no target.
impl<R: Rule, W: Mark, T: Input> Estimator for Builder<R, W, Outliers, (), T> {
    type Input = T;
    type Target = bool;
    type Model = Detector<T>;

    fn targets(y: &[bool]) -> Targets<()> {
        Targets::Ordinary(y.to_vec())
    }

    fn typed(model: Model<(), T>) -> Option<Self::Model> {
        if let Model::Detector(model) = model { Some(model) } else { None }
    }
}
