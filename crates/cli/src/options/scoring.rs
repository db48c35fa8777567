//! How a model's answers are judged against labels.

use std::path::PathBuf;

use clap::Args;
use rkbs::data::Label;
use rkbs::{Method, Result};
use rkbs_kernel::ensure;

use crate::console::{Output, Paths};

/// The options of a command that can score a model.
#[derive(Args, Clone)]
#[command(next_help_heading = "Scoring")]
pub struct ScoreOptions {
    /// Draw the ROC curve, precision against recall, lift and calibration, in a .png or .svg file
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
    /// The label of ordinary rows, if it was named.
    pub given: Option<Label>,
    /// That of the training data's ordinary rows.
    pub of_training: Option<Label>,
}

impl ScoreOptions {
    /// Refuses what does not apply to the method.
    pub fn check(&self, method: Method) -> Result<()> {
        ensure!(
            self.curves.is_none() || !method.is_regression(),
            Parameter,
            "--curves does not apply to method {method}, which predicts a number"
        );
        self.outliers.given(method).map(drop)
    }

    /// Claims the picture's file.
    pub fn scoring(&self, paths: &mut Paths) -> Result<Scoring> {
        let given = self.outliers.ordinary.as_deref().map(Label::new);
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
