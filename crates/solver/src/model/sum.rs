//! What a fit in a sum of kernels found out about its parts.

use rkbs_kernel::SharedKernel;
use rkbs_kernel::space::{AnySpace, SharedSpace};
use serde::{Deserialize, Serialize};

/// The parts of a model that was learned in a sum of kernels, or of a table model.
///
/// The model's kernel is Σ weight × part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LearnedSum {
    space: Option<AnySpace>,
    parts: Vec<LearnedPart>,
}

/// One kernel of a [`LearnedSum`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LearnedPart {
    name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    columns: Vec<usize>,
    weight: f64,
    share: f64,
}

impl LearnedSum {
    pub(crate) fn new(
        space: &SharedSpace,
        names: &[LearnedPart],
        weights: &[f64],
        shares: &[f64],
    ) -> Self {
        let part = |((named, &weight), &share): ((&LearnedPart, &f64), &f64)| LearnedPart {
            weight,
            share,
            ..named.clone()
        };
        let parts = names.iter().zip(weights).zip(shares).map(part).collect();
        Self { space: space.built_in(), parts }
    }

    /// The space as it was asked for, if it is a built-in one.
    pub fn space(&self) -> Option<&AnySpace> {
        self.space.as_ref()
    }

    /// The parts, in the order of the sum.
    pub fn parts(&self) -> &[LearnedPart] {
        &self.parts
    }

    /// The model's kernel, from a sum of the user's own that was handed back.
    pub(super) fn kernel_in(&self, space: &SharedSpace) -> Option<SharedKernel> {
        let SharedSpace::Sum(sum) = space else { return None };
        Some(sum.kernel_with(&Vec::from_iter(self.parts.iter().map(LearnedPart::weight))))
    }
}

impl LearnedPart {
    /// A part that has no weight yet.
    pub(crate) fn new(name: String, columns: Vec<usize>) -> Self {
        Self { name, columns, weight: 0.0, share: 0.0 }
    }

    /// The part's SPEC, or in a table model a short description.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The columns that a part of a table model is limited to, counted from zero. It is empty for
    /// any other part.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// Its factor in the model's kernel.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// Its share of the p-th power of the model's norm, or in a table model of the kernel's variance.
    /// The shares add up to one.
    pub fn share(&self) -> f64 {
        self.share
    }
}
