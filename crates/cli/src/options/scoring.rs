//! How a model's answers are judged against labels.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use rkbs::data::{Label, Labels};
use rkbs::{Method, Result};
use rkbs_kernel::ensure;

use crate::console::{Output, Paths};

/// The options of a command that can score a model.
#[derive(Args, Clone)]
#[command(next_help_heading = "Scoring")]
pub struct ScoreOptions {
    /// Draw the ROC curve, and with probabilities the calibration curve, in a .png or .svg file
    #[arg(long, value_name = "FILE")]
    pub curves: Option<PathBuf>,
    #[command(flatten)]
    pub outliers: OutlierOptions,
}

/// Which labels mark outliers.
#[derive(Args, Clone)]
#[command(next_help_heading = "Scoring")]
pub struct OutlierOptions {
    /// For one-class, the label of ordinary rows; any other marks an outlier [default: 1 among 1 and
    /// -1, or else the label of most rows]
    #[arg(long, value_name = "LABEL")]
    ordinary: Option<String>,
}

/// The options, checked for one model.
pub struct Scoring {
    pub curves: Option<Output>,
    given: Option<Label>,
    /// The label of the training data's ordinary rows.
    of_training: Option<Label>,
}

impl ScoreOptions {
    /// Refuses what does not apply to the method, and claims the picture's file.
    pub fn scoring(&self, method: Method, paths: &mut Paths) -> Result<Scoring> {
        ensure!(
            self.curves.is_none() || !method.is_regression(),
            Parameter,
            "--curves does not apply to method {method}, which predicts a number"
        );
        let given = self.outliers.given(method)?;
        Ok(Scoring { curves: paths.picture(self.curves.as_deref())?, given, of_training: None })
    }
}

impl OutlierOptions {
    /// The label of ordinary rows, if it was named.
    pub fn given(&self, method: Method) -> Result<Option<Label>> {
        ensure!(
            self.ordinary.is_none() || method == Method::OneClass,
            Parameter,
            "--ordinary does not apply to method {method}",
            hint = "it is for one-class"
        );
        Ok(self.ordinary.as_deref().map(Label::new))
    }
}

impl Scoring {
    /// Takes what is ordinary from the training data, which is where outliers are surely the fewer.
    pub fn after_training(self, method: Method, labels: Option<&Labels>) -> Self {
        let labels = labels.filter(|_| method == Method::OneClass);
        Self { of_training: labels.and_then(|labels| ordinary_label(&counts(labels))), ..self }
    }

    /// The label of ordinary rows in a file with these counts of labels.
    pub fn ordinary(&self, counts: &BTreeMap<Label, f64>) -> Option<Label> {
        let own = ordinary_label(counts).filter(|label| counts.len() > 1 || *label == "1".into());
        let of_training = self.of_training.clone().filter(|_| !counts.contains_key(&"-1".into()));
        self.given.clone().or(of_training).or(own)
    }
}

/// The rows of each label.
pub(super) fn counts(labels: &Labels) -> BTreeMap<Label, f64> {
    let mut counts = BTreeMap::new();
    labels.to_vec().into_iter().for_each(|label| *counts.entry(label).or_default() += 1.0);
    counts
}

/// 1 if the only other label is −1, as in LIBSVM. Otherwise the label of more than half the rows.
pub(super) fn ordinary_label(counts: &BTreeMap<Label, f64>) -> Option<Label> {
    if counts.keys().all(|label| label.number().is_some_and(|number| number.abs() == 1.0)) {
        return Some("1".into());
    }
    let half = counts.values().sum::<f64>() / 2.0;
    counts.iter().find(|label| *label.1 > half).map(|label| label.0.clone())
}
