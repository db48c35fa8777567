//! The numbers and lines that scripts written for LIBSVM parse.

use std::fmt;

use rkbs::selection::Residuals;
use rkbs::{Method, Result};
use rkbs_libsvm::Correlation;

use crate::console::Output;

/// Prints on the standard output.
pub fn say(text: impl AsRef<[u8]>) -> Result<()> {
    Output::stdout().save(text)
}

/// A number as C prints it with `%g`, to so many significant digits.
pub struct General(f64, usize);

/// `%g`.
pub fn short(value: f64) -> General {
    General(value, 6)
}

/// `%.17g`, which reads back exactly.
pub fn exact(value: f64) -> General {
    General(value, 17)
}

impl fmt::Display for General {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn trimmed(text: &str) -> &str {
            if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
        }
        let &Self(value, digits) = self;
        let scientific = format!("{value:.*e}", digits - 1);
        let Some((mantissa, exponent)) = scientific.split_once('e') else {
            return f.write_str(&scientific.to_lowercase());
        };
        let exponent: isize = exponent.parse().map_err(|_| fmt::Error)?;
        match (digits - 1).checked_add_signed(-exponent).filter(|_| exponent >= -4) {
            Some(decimals) => f.write_str(trimmed(&format!("{value:.decimals$}"))),
            None => write!(f, "{}e{exponent:+03}", trimmed(mantissa)),
        }
    }
}

/// The two lines about a regression's errors. In training, a space comes before the number.
pub fn noise_lines(scale: f64, is_training: bool) -> String {
    format!(
        "Prob. model for test data: target value = predicted value + z,\n\
         z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma={}{}\n",
        if is_training { " " } else { "" },
        short(scale)
    )
}

/// How predictions compare with the labels of the data.
pub enum Tally {
    Labels { right: usize, rows: usize },
    Values(Residuals, Correlation),
}

impl Tally {
    pub fn new(method: Method) -> Self {
        match method.is_regression() {
            true => Self::Values(Residuals::default(), Correlation::default()),
            false => Self::Labels { right: 0, rows: 0 },
        }
    }

    pub fn add(&mut self, truth: &[f64], predicted: &[f64]) -> Result<()> {
        let pairs = truth.iter().zip(predicted);
        match self {
            Self::Labels { right, rows } => {
                *right += pairs.filter(|pair| pair.0 == pair.1).count();
                *rows += truth.len();
            }
            Self::Values(residuals, correlation) => {
                residuals.add(truth, predicted)?;
                pairs.for_each(|(&truth, &predicted)| correlation.add([truth, predicted]));
            }
        }
        Ok(())
    }

    /// The result lines of a prediction, or of a cross-validation.
    pub fn lines(&self, is_cross_validation: bool) -> String {
        let line = |result: String, detail: &str| match is_cross_validation {
            true => format!("Cross Validation {result}\n"),
            false => format!("{result} {detail}\n"),
        };
        match self {
            Self::Labels { right, rows } => line(
                format!("Accuracy = {}%", short(*right as f64 / *rows as f64 * 100.0)),
                &format!("({right}/{rows}) (classification)"),
            ),
            Self::Values(residuals, correlation) => [
                ("Mean squared error", residuals.mse()),
                ("Squared correlation coefficient", correlation.squared()),
            ]
            .map(|(name, value)| line(format!("{name} = {}", short(value)), "(regression)"))
            .concat(),
        }
    }
}
