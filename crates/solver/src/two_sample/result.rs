//! What a two-sample test found.

use std::fmt;
use std::sync::Arc;

use rkbs_kernel::{Input, Point, Result, Schema};
use serde::Serialize;

use super::{ColumnTest, Measurement, Summand, Witness};
use crate::{BasisSpec, Scaler, Warning};

/// The outcome of a [`TwoSampleTest`](super::TwoSampleTest). It serialises as `rkbs two-sample`
/// prints it.
#[derive(Clone, Debug, Serialize)]
#[serde(bound = "")]
pub struct TwoSampleResult<T = Point> {
    pub(super) rows: [usize; 2],
    pub(super) features: usize,
    /// That of the most significant part, as are the distance and its error.
    #[serde(flatten)]
    pub(super) basis: BasisSpec,
    pub(super) distance: f64,
    pub(super) error: f64,
    pub(super) permutations: usize,
    pub(super) p_value: f64,
    pub(super) alpha: f64,
    pub(super) reject: bool,
    pub(super) parts: Vec<Part<T>>,
    pub(super) columns: Vec<ColumnTest>,
    #[serde(skip)]
    pub(super) most_significant: usize,
    #[serde(skip)]
    pub(super) warnings: Vec<Warning>,
}

/// One kernel or space of a test.
#[derive(Clone, Serialize)]
#[serde(bound = "")]
pub struct Part<T = Point> {
    #[serde(flatten)]
    pub(super) basis: BasisSpec,
    #[serde(flatten)]
    pub(super) measurement: Measurement,
    pub(super) p_value: f64,
    pub(super) injective: Option<bool>,
    pub(super) summands: Vec<Summand>,
    #[serde(skip)]
    pub(super) scaler: Arc<Scaler>,
    #[serde(skip)]
    pub(super) witness: Arc<dyn Fn() -> Result<Witness<T>> + Send + Sync>,
}

impl<T: Input> TwoSampleResult<T> {
    /// (1 + permutations at least as extreme) / (1 + permutations). It allows for all parts
    /// having been tried, and is never zero.
    pub fn p_value(&self) -> f64 {
        self.p_value
    }

    /// The level of the test.
    pub fn alpha(&self) -> f64 {
        self.alpha
    }

    /// Whether the p-value is at most alpha, so that the distributions are taken to differ.
    pub fn reject(&self) -> bool {
        self.reject
    }

    /// The distance of the most significant part.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// The error of computing that distance.
    pub fn error(&self) -> f64 {
        self.error
    }

    /// Computes the function by which the most significant part separates the samples.
    pub fn witness(&self) -> Result<Witness<T>> {
        self.most_significant().witness()
    }

    /// Every kernel and space that was tried, in the order given.
    pub fn parts(&self) -> &[Part<T>] {
        &self.parts
    }

    /// Each column tested alone, the most significant first. Columns of sparse points that are all
    /// zero are left out, and without permutations all are.
    pub fn columns(&self) -> &[ColumnTest] {
        &self.columns
    }

    /// Names the columns as the samples' files do.
    pub fn with_schema(mut self, schema: &Schema) -> Self {
        self.columns.iter_mut().for_each(|test| test.name = schema.name_of(test.column));
        self
    }

    /// The part with the smallest p-value.
    pub fn most_significant(&self) -> &Part<T> {
        &self.parts[self.most_significant]
    }

    /// What may make the result misleading, each with its remedy.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl<T: Input> Part<T> {
    /// How the samples were scaled.
    pub fn scaler(&self) -> &Scaler {
        &self.scaler
    }

    /// The SPEC of a built-in kernel or space, with its scale filled in, or else `custom`.
    pub fn spec(&self) -> &str {
        self.basis.as_str()
    }

    /// The distance between the samples, and its error.
    pub fn measurement(&self) -> &Measurement {
        &self.measurement
    }

    /// For a sum of kernels, what each of them sees, which says where the samples differ.
    pub fn summands(&self) -> &[Summand] {
        &self.summands
    }

    /// The p-value that this part would have alone.
    pub fn p_value(&self) -> f64 {
        self.p_value
    }

    /// Computes the function by which this part separates the samples.
    pub fn witness(&self) -> Result<Witness<T>> {
        Ok((self.witness)()?.after(self.scaler.clone()))
    }
}

impl<T> fmt::Debug for Part<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {:?}, p-value {}", self.basis, self.measurement, self.p_value)
    }
}
