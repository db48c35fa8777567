//! Turning labels into class numbers and weights.

use std::collections::{BTreeMap, BTreeSet};

use rkbs_kernel::{Batch, Input, Result, check, ensure};

use super::{Training, row_weights};
use crate::class::MAX_CLASSES;
use crate::{Class, Function, Scaling, Warning, WarningKind};

/// Factors on the weights of whole classes.
#[derive(Clone)]
pub(crate) struct ClassWeights<L> {
    pub balanced: bool,
    pub factors: BTreeMap<L, f64>,
}

impl<L> Default for ClassWeights<L> {
    fn default() -> Self {
        Self { balanced: false, factors: BTreeMap::new() }
    }
}

/// The builder methods for a struct with a `class_weights` field.
macro_rules! class_weight_methods {
    () => {
        /// Multiplies the weight of every row of one class. A class of weight zero is left out.
        pub fn class_weight(mut self, class: L, weight: f64) -> Self {
            self.class_weights.factors.insert(class, weight);
            self
        }

        /// Whether to weight the classes so that each has the same total, before any
        /// [`class_weight`](Self::class_weight). The default is not to.
        pub fn balanced(mut self, balanced: bool) -> Self {
            self.class_weights.balanced = balanced;
            self
        }
    };
}

/// The ways to fit a classifier of these inputs, for a struct with a `fit_batch` method.
macro_rules! fit_methods {
    ($input:ty) => {
        /// Learns from inputs `x` with labels `y`.
        pub fn fit(
            &self,
            x: &(impl rkbs_kernel::Samples<$input> + ?Sized),
            y: &[L],
        ) -> Result<Classifier<L, $input>> {
            self.fit_batch(x.batch(), y, None)
        }

        /// Like [`fit`](Self::fit), with each row counting as often as its weight says.
        pub fn fit_weighted(
            &self,
            x: &(impl rkbs_kernel::Samples<$input> + ?Sized),
            y: &[L],
            weights: &[f64],
        ) -> Result<Classifier<L, $input>> {
            self.fit_batch(x.batch(), y, Some(weights))
        }
    };
}

pub(crate) use {class_weight_methods, fit_methods};

/// The classes that have weight, sorted, and each row's class and weight.
pub(crate) struct Classes<L> {
    pub labels: Vec<L>,
    /// Meaningless for a row of weight zero.
    pub of_row: Vec<u32>,
    pub weights: Vec<f64>,
    /// What the weights of each class's rows were multiplied by.
    pub factors: Vec<f64>,
    pub are_only_balanced: bool,
    pub are_some_omitted: bool,
    pub warnings: Vec<Warning>,
}

impl<L: Class> Classes<L> {
    pub fn new(
        rows: usize,
        y: &[L],
        weights: Option<&[f64]>,
        by_class: &ClassWeights<L>,
    ) -> Result<Self> {
        let mut weights = row_weights(rows, y.len(), weights)?;
        let mut totals: BTreeMap<&L, f64> = BTreeMap::new();
        for (label, weight) in y.iter().zip(&weights) {
            *totals.entry(label).or_default() += weight;
            ensure!(
                totals.len() <= MAX_CLASSES,
                Limit,
                "the labels are past the limit of {MAX_CLASSES} classes; if they are quantities, use regression"
            );
        }
        let mut warnings = Vec::new();
        let mut warn = |message| warnings.push(Warning::new(WarningKind::Classes, message));
        for (label, &factor) in &by_class.factors {
            check::non_negative(&format!("the weight of class {label:?}"), factor)?;
            if !totals.contains_key(label) {
                warn(format!("class {label:?} has a weight but no rows; check its spelling"));
            }
        }
        let factor_of = |label: &L| by_class.factors.get(label).copied().unwrap_or(1.0);
        let (kept, weightless): (BTreeSet<&L>, _) =
            totals.keys().partition(|&&label| totals[label] * factor_of(label) > 0.0);
        for label in weightless {
            warn(format!(
                "class {label:?} has weight zero and is left out; give it weight to predict it"
            ));
        }
        let labels: Vec<L> = kept.into_iter().cloned().collect();
        ensure!(
            labels.len() >= 2,
            Data,
            "classification needs at least two classes, but there is {}",
            labels
                .first()
                .map_or("none with weight".into(), |only| format!("only one class, {only:?}"))
        );
        let even_share =
            labels.iter().map(|label| totals[label]).sum::<f64>() / labels.len() as f64;
        let balance = |label| if by_class.balanced { even_share / totals[label] } else { 1.0 };
        let factors: Vec<f64> =
            labels.iter().map(|label| balance(label) * factor_of(label)).collect();
        let classify = |(label, weight): (&L, &mut f64)| {
            let class = labels.binary_search(label);
            *weight *= class.map_or(0.0, |class| factors[class]);
            class.unwrap_or(0) as u32
        };
        let of_row = y.iter().zip(&mut weights).map(classify).collect();
        let are_only_balanced = by_class.balanced && by_class.factors.is_empty();
        let are_some_omitted = totals.keys().any(|label| factor_of(label) == 0.0);
        Ok(Self { labels, of_row, weights, factors, are_only_balanced, are_some_omitted, warnings })
    }

    /// The inputs of the rows that have weight.
    pub fn training<T: Input>(&self, x: Batch<T>, scaling: Scaling) -> Result<Training<T>> {
        let mut training = Training::new(x, self.weights.clone(), scaling)?;
        training.warnings.extend_from_slice(&self.warnings);
        Ok(training)
    }

    /// Each class's weighted mean, as a sum over the [`training`](Self::training) inputs.
    pub fn means(&self) -> Vec<Function> {
        let empty = Function { support: Vec::new(), coefficients: Vec::new(), offset: 0.0 };
        let mut means = vec![empty; self.labels.len()];
        let kept = self.of_row.iter().zip(&self.weights).filter(|row| *row.1 > 0.0);
        for ((&class, &weight), input) in kept.zip(0..) {
            means[class as usize].support.push(input);
            means[class as usize].coefficients.push(weight);
        }
        for Function { coefficients, .. } in &mut means {
            let most = coefficients.iter().copied().fold(0.0, f64::max);
            let total: f64 = coefficients.iter().map(|weight| weight / most).sum();
            coefficients.iter_mut().for_each(|weight| *weight = *weight / most / total);
        }
        means
    }
}
