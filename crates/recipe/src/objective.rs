//! The leave-one-out error of ridge regression on a batch, and its slope in the kernel's values.
//!
//! Let A be the inverse of the kernel matrix with its ridge, less the part that a free offset takes,
//! and c = A y. A fit without a group G of rows misses them by r = (A_GG)⁻¹ c_G. With u = (A_GG)⁻¹ r
//! for each group, the slope of ½ Σ r² is A M A − A u cᵀ, where M holds u rᵀ for each group.

use rkbs_kernel::algebra::{DMatrix, inverse, symmetric_product};

/// Below this mean, squared errors count as none, and no longer steer the weights.
const LEAST_ERROR: f32 = 1e-6;

/// Ridge regression with a free offset, on one batch.
pub(crate) struct Ridge {
    inverse: DMatrix<f32>,
    /// One column for each target.
    pub coefficients: DMatrix<f32>,
}

impl Ridge {
    /// `None` if rounding has left the kernel matrix, with its ridge, indefinite.
    pub fn fit(kernel: &DMatrix<f32>, targets: &DMatrix<f32>) -> Option<Self> {
        let mut inverse = inverse(kernel)?;
        let sums = inverse.column_sum();
        inverse.ger(-sums.sum().recip(), &sums, &sums, 1.0);
        Some(Self { coefficients: &inverse * targets, inverse })
    }

    /// The mean squared error, and the slope of half its logarithm. Rows of one group must lie
    /// together.
    pub fn slope(&self, groups: &[u32], weights: &[f32]) -> Option<(f64, DMatrix<f32>)> {
        let Self { inverse: a, coefficients: c } = self;
        let (rows, targets) = c.shape();
        let (mut left, mut pulls) = (a.clone(), DMatrix::zeros(rows, targets));
        let (mut error, mut first) = (LEAST_ERROR * rows as f32, 0);
        for size in groups.chunk_by(|a, b| a == b).map(<[u32]>::len) {
            let spread = inverse(&a.view((first, first), (size, size)).into_owned())?;
            let misses = &spread * c.rows(first, size);
            let weighed = misses.map_with_location(|row, _, miss| weights[first + row] * miss);
            error += misses.dot(&weighed);
            let pull = spread * weighed;
            let mixed = &pull * misses.transpose();
            let mixed = (mixed.transpose() + mixed) / 2.0;
            left.columns_mut(first, size).gemm(1.0, &a.columns(first, size), &mixed, 0.0);
            pulls.rows_mut(first, size).copy_from(&pull);
            first += size;
        }
        let (mut slope, pulls) = (symmetric_product(&left, a), a * pulls);
        slope.gemm(-0.5 / error, &pulls, &c.transpose(), error.recip());
        slope.gemm(-0.5 / error, c, &pulls.transpose(), 1.0);
        error.is_finite().then_some((f64::from(error) / rows as f64, slope))
    }
}
