//! Turning labels into class numbers and weights.

use std::collections::{BTreeMap, BTreeSet};

use rkbs_kernel::{Result, check, ensure};

use super::row_weights;
use crate::class::MAX_CLASSES;
use crate::{Class, Function, Warning, WarningKind};

/// Factors on the weights of whole classes.
#[derive(Clone)]
pub(crate) struct ClassWeights<L> {
    pub balanced: bool,
    pub factors: BTreeMap<L, f64>,
}

/// The classes that have weight, sorted, and each row's class and weight.
pub(crate) struct Classes<L> {
    pub labels: Vec<L>,
    /// Meaningless for a row of weight zero.
    pub of_row: Vec<u32>,
    pub weights: Vec<f64>,
    /// What the weights of each class's rows were multiplied by.
    pub factors: Vec<f64>,
    /// Of the first two, the one with less weight before those factors, or else the later.
    pub rarer: usize,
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
                "the labels are past the limit of {MAX_CLASSES} classes",
                hint = "if they are quantities, use regression"
            );
        }
        let mut warnings = Vec::new();
        let mut warn =
            |message, hint| warnings.push(Warning::new(WarningKind::Classes, message).hint(hint));
        for (label, &factor) in &by_class.factors {
            check::non_negative(format!("the weight of class {label:?}"), factor)?;
            if !totals.contains_key(label) {
                warn(format!("class {label:?} has a weight but no rows"), "check its spelling");
            }
        }
        let factor_of = |label: &L| by_class.factors.get(label).copied().unwrap_or(1.0);
        let (kept, weightless): (BTreeSet<&L>, _) =
            totals.keys().partition(|&&label| totals[label] * factor_of(label) > 0.0);
        for label in weightless {
            warn(
                format!("class {label:?} has weight zero and is left out"),
                "give it weight to predict it",
            );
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
        let are_some_omitted = totals.keys().any(|label| factor_of(label) == 0.0);
        let rarer = usize::from(totals[&labels[1]] <= totals[&labels[0]]);
        Ok(Self { labels, of_row, weights, factors, rarer, are_some_omitted, warnings })
    }

    /// Each class's weighted mean, as a sum over the inputs that have weight.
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
