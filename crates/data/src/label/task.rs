//! Whether labels are classes or quantities.

use std::fmt;
use std::str::FromStr;

use rkbs_kernel::{Error, Result, error};

/// Up to this many different numbers are classes, if they repeat.
const FEW_CLASSES: usize = 20;
/// Whole numbers this many are no classes, unless they repeat well.
const MANY_CLASSES: usize = 50;
/// Fewer whole numbers may all differ by design.
const LEAST_ROWS: usize = 10;
/// Fewer numbers that come only once may be rare classes.
const LEAST_SINGLES: usize = 4;
/// Codes count up from 0 or 1, and use at least this share of the numbers that they pass.
const USED_CODES: f64 = 0.9;

/// What is to be learned about a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Its class.
    Classify,
    /// Its value.
    Regress,
}

/// The labels that are numbers.
pub(super) struct Numbers {
    /// In rising order.
    pub distinct: Vec<f64>,
    pub rows: usize,
    /// How many of them come only once.
    singles: usize,
}

impl Numbers {
    /// NaN stands for a word.
    pub fn new(values: &[f64]) -> Self {
        let mut distinct = Vec::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
        let rows = distinct.len();
        distinct.sort_by(f64::total_cmp);
        let singles = distinct.chunk_by(|a, b| a == b).filter(|run| run.len() == 1).count();
        distinct.dedup();
        Self { distinct, rows, singles }
    }

    pub fn fraction(&self) -> Option<f64> {
        self.distinct.iter().copied().find(|value| value.fract() != 0.0)
    }

    pub fn are_few(&self) -> bool {
        self.distinct.len() <= FEW_CLASSES
    }

    /// Whether they could not serve as classes, even if that was asked for.
    pub fn are_continuous(&self) -> bool {
        let count = self.distinct.len();
        match self.fraction() {
            Some(_) => !self.are_few() || self.rows < 2 * count,
            None => count > MANY_CLASSES && self.rows < 3 * count,
        }
    }

    pub fn are_quantities(&self) -> bool {
        let (Some(&low), Some(&high)) = (self.distinct.first(), self.distinct.last()) else {
            return false;
        };
        let count = self.distinct.len();
        let are_codes =
            (0.0..=1.0).contains(&low) && count as f64 >= USED_CODES * (high - low + 1.0);
        let hardly_repeat = count >= LEAST_ROWS && self.rows < 2 * count;
        // As the claims do among many zeros.
        let most_are_single =
            self.rows >= LEAST_ROWS && self.singles >= LEAST_SINGLES && 2 * self.singles > count;
        let may_be_classes = are_codes || (self.are_few() && !most_are_single);
        self.are_continuous() || hardly_repeat || !may_be_classes
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Classify => "classify",
            Self::Regress => "regress",
        })
    }
}

impl FromStr for Task {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let known = [Self::Classify, Self::Regress].into_iter().find(|it| it.to_string() == text);
        known.ok_or_else(|| {
            error!(Parameter, "there is no task {text:?}", hint = "choose classify or regress")
        })
    }
}
