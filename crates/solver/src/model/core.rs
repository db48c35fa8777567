//! What every kind of model holds.

use std::fmt;

use rkbs_kernel::kernels::Precomputed;
use rkbs_kernel::{Batch, Input, Points, Result, Schema, ensure};
use rkbs_table::matching::matched;
use serde::{Deserialize, Serialize};

use super::{Expansion, FitSettings, Functions, Method, Reduce, TargetKind};
use crate::report::SavedReport;
use crate::{Report, Scaler, Validated};

/// The way from inputs to the values of a model's functions, with the record of its fit.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Core<T: Input> {
    pub method: Method,
    /// Unknown for a model of LIBSVM, of embeddings, or of a file before version 3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<FitSettings>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validation: Option<Validated>,
    /// The rows that it learned from.
    pub rows: usize,
    pub features: usize,
    pub schema: Schema,
    #[serde(with = "SavedReport")]
    pub report: Report,
    pub scaler: Scaler,
    pub functions: Functions<T>,
    /// Whether the inputs are rows of a kernel matrix that lack their serial numbers.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub plain_matrix: bool,
    /// Some typical rows in scaled features, which reasons start from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub background: Option<Points>,
}

impl<T: Input> Core<T> {
    /// A core that scales nothing, and has no record of a fit.
    pub fn plain(method: Method, features: usize, functions: Functions<T>) -> Self {
        Self {
            method,
            settings: None,
            validation: None,
            rows: 0,
            features,
            schema: Schema::default(),
            report: Report::default(),
            scaler: Scaler::default(),
            functions,
            plain_matrix: false,
            background: None,
        }
    }

    /// Finds the columns of a table, and checks and scales the queries.
    /// Sparse ones may have any width, since their width is only the
    /// highest index that happens to occur.
    pub fn prepare(&self, x: Batch<T>) -> Result<Batch<T>> {
        x.map_points(|points| {
            let points = &matched(points, &self.schema, self.features)?;
            let (given, known) = (points.features(), self.features);
            if self.plain_matrix && !points.is_sparse() && given.checked_sub(1) == Some(known) {
                return Ok(points.clone());
            }
            // A LIBSVM file tells neither the rows nor the true width of its training data.
            if self.rows == 0 && given > known && !points.is_sparse() && !points.is_raw() {
                return self.scaler.transform(&Points::collect(points.rows(), given, true));
            }
            let fits = points.is_sparse() || points.is_empty() || given == known;
            ensure!(
                fits,
                Data,
                "the points have {given} features, but the model was trained on {known}"
            );
            if self.plain_matrix {
                Precomputed::rows(points)
            } else {
                self.scaler.transform(points)
            }
        })
    }

    pub fn is_precomputed(&self) -> bool {
        let kernel = self.functions.expansion().and_then(Expansion::kernel);
        kernel.is_some_and(|kernel| kernel.is_precomputed())
    }

    /// Makes a model of a precomputed kernel number the rows of its queries itself.
    pub fn take_plain_matrix(&mut self) {
        self.plain_matrix = true;
        self.features -= 1;
    }

    /// The values of all functions, row after row.
    pub fn values(&self, x: Batch<T>) -> Result<Vec<f64>> {
        let copy = |values: &[f64], out: &mut [f64]| out.copy_from_slice(values);
        self.map_rows(x, self.functions.len(), &copy)
    }

    /// `width` outputs for each input, which `reduce` makes of the functions' values.
    pub fn map_rows(&self, x: Batch<T>, width: usize, reduce: Reduce<'_>) -> Result<Vec<f64>> {
        self.functions.map_rows(&self.prepare(x)?, width, reduce)
    }

    pub fn set_schema(&mut self, schema: Schema) -> Result<()> {
        let (names, features) = (schema.feature_names.as_ref().map(Vec::len), self.features);
        let count = names.unwrap_or(features);
        ensure!(count == features, Data, "there are {count} feature names for {features} features");
        self.schema = schema;
        self.scaler.encoder().describe(&mut self.schema)
    }

    /// Refuses a stored core that is inconsistent, or is not of this kind with `functions` functions.
    pub fn validate(&mut self, kind: TargetKind, functions: usize) -> Result<()> {
        ensure!(
            self.method.target_kind() == kind && self.functions.suit(self.method),
            Model,
            "method {} does not fit this kind of model",
            self.method
        );
        let stored = self.functions.len();
        ensure!(
            stored == functions,
            Model,
            "there are {stored} functions where {functions} are needed"
        );
        ensure!(self.is_precomputed() || !self.plain_matrix, Model, "its kernel takes no matrix");
        self.set_schema(self.schema.clone())?;
        self.scaler.validate(self.features)?;
        let features = self.scaler.encoder().features(self.features);
        self.functions.validate(self.features, features)?;
        let fits = |rows: &Points| !rows.is_empty() && rows.features() == features;
        ensure!(
            self.background.iter().all(fits),
            Model,
            "its background does not fit its features"
        );
        Ok(())
    }
}

/// The methods of every model, which `$pattern` takes apart to find its `$core`.
macro_rules! model_methods {
    ($core:ident in $pattern:pat) => {
        pub(crate) fn core(&self) -> &$crate::model::Core<T> {
            match self {
                $pattern => $core,
            }
        }

        pub(crate) fn core_mut(&mut self) -> &mut $crate::model::Core<T> {
            match self {
                $pattern => $core,
            }
        }

        /// The way the model was learned.
        pub fn method(&self) -> $crate::Method {
            self.core().method
        }

        /// How the fit went: status, objective, gap, iterations and warnings.
        pub fn report(&self) -> &$crate::Report {
            &self.core().report
        }

        /// How a table model should do on new rows, if it had enough of them to tell.
        pub fn validation(&self) -> Option<&$crate::Validated> {
            self.core().validation.as_ref()
        }

        /// The number of training rows, not counting those of weight zero.
        pub fn rows(&self) -> usize {
            self.core().rows
        }

        /// The number of features, or of a table's columns before they are encoded. It is zero for
        /// inputs that are not vectors.
        pub fn features(&self) -> usize {
            self.core().features
        }

        /// The encoding and scaling that the model applies to its inputs.
        pub fn scaler(&self) -> &$crate::Scaler {
            &self.core().scaler
        }

        /// What the columns of the training data meant.
        pub fn schema(&self) -> &rkbs_kernel::Schema {
            &self.core().schema
        }

        /// Records what the columns of the training data meant, for the model file.
        pub fn with_schema(mut self, schema: rkbs_kernel::Schema) -> rkbs_kernel::Result<Self> {
            self.core_mut().set_schema(schema)?;
            Ok(self)
        }

        /// The kernel, support vectors and coefficients, if the model is a sum of kernel values. A linear
        /// model that keeps only its weights has those as its vectors. In cells, each function comes
        /// once for each cell.
        pub fn expansion(&self) -> Option<&$crate::Expansion<T>> {
            self.core().functions.expansion()
        }

        /// The space, nodes and learned spectrum, if the model was learned on the nodes of a space.
        pub fn node_expansion(&self) -> Option<&$crate::NodeExpansion> {
            self.core().functions.node_expansion()
        }

        /// The parts and their shares, if the model was learned in a sum of kernels.
        pub fn learned_sum(&self) -> Option<&$crate::LearnedSum> {
            self.core().functions.learned_sum()
        }

        /// The number of cells, if the model was fitted in cells of nearby rows.
        pub fn cells(&self) -> Option<usize> {
            self.core().functions.cells()
        }

        /// The training rows that are support vectors, in rising order, if the model is an SVM.
        pub fn support_rows(&self) -> Option<&[usize]> {
            self.core().functions.support_rows()
        }
    };
}

pub(super) use model_methods;

impl<T: Input> fmt::Debug for Core<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {} rows of {} features", self.method, self.rows, self.features)
    }
}
