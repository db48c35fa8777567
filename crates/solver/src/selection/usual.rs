//! The metric that judges where none is named.

use std::collections::BTreeMap;

use rkbs_kernel::{Input, Result};

use super::metrics::Metric;
use super::validate::Validation;
use crate::folds::Folds;
use crate::{Class, Examples, Plan, Targets};

/// A class is rare if the commonest has more than this many times its weight.
const RARE: f64 = 3.0;

impl Validation {
    /// The one metric that judges these plans, of which there is at least one, on these examples.
    pub fn metric_on<L: Class, T: Input>(
        &self,
        plans: &[Plan<L, T>],
        examples: &Examples<L, T>,
    ) -> Result<Metric> {
        self.metric_in(plans, examples, &self.split(examples, &plans[0].ties)?.0)
    }

    pub(super) fn metric_in<L: Class, T: Input>(
        &self,
        plans: &[Plan<L, T>],
        examples: &Examples<L, T>,
        folds: &Folds,
    ) -> Result<Metric> {
        let plain = self.metric_for(&plans[0])?;
        let has_table_model = plans.iter().any(|plan| plan.basis.is_table_space());
        let has_variances = (0..folds.count()).all(|fold| folds.held_out(fold).len() > 1);
        Ok(match &examples.targets {
            _ if self.metric.is_some() => plain,
            Targets::Classes(y) => {
                let is_for_ranking = has_table_model || plans[0].threshold.is_some();
                let held_out = (0..folds.count()).map(|fold| folds.held_out(fold));
                usual_for_classes(y, &examples.weights, held_out, is_for_ranking)
            }
            Targets::Values(_) if plain == Metric::Mse && has_table_model && has_variances => {
                Metric::R2
            }
            _ => plain,
        })
    }
}

/// The AUC if a class is rare or the model is for ranking, and else the accuracy. A fold that holds
/// out one class alone has no AUC, and so leaves the accuracy too.
pub fn usual_for_classes<'a, L: Ord>(
    y: &[L],
    weights: &[f64],
    mut held_out: impl Iterator<Item = &'a [usize]>,
    is_for_ranking: bool,
) -> Metric {
    let totals = |rows: &[usize]| {
        let mut totals = BTreeMap::<&L, f64>::new();
        for &row in rows.iter().filter(|&&row| weights[row] > 0.0) {
            *totals.entry(&y[row]).or_default() += weights[row];
        }
        Vec::from_iter(totals.into_values())
    };
    let all = totals(&Vec::from_iter(0..y.len()));
    let [least, most] = [f64::min, f64::max].map(|end| all.iter().copied().fold(f64::NAN, end));
    let wants_ranking = is_for_ranking || most > RARE * least;
    if wants_ranking && held_out.all(|rows| totals(rows).len() > 1) {
        Metric::Auc
    } else {
        Metric::Accuracy
    }
}
