//! The leave-one-out error of ridge regression on a batch, and its slope in the kernel's values.
//!
//! Let A be the inverse of the kernel matrix with its ridge, less the part that a free offset takes,
//! and c = A y. A fit without a group G of rows misses them by r = (A_GG)⁻¹ c_G. With u = (A_GG)⁻¹ r
//! for each group, the slope of ½ Σ r² is A M A − A u cᵀ, where M holds u rᵀ for each group. The fit's
//! degrees of freedom are Σ (1 − ridge × A_ii), whose slope is ridge × A A.

use rkbs_kernel::algebra::{DMatrix, inverse, symmetric_product};

/// Below this mean, squared errors count as none, and no longer steer the weights.
const LEAST_ERROR: f32 = 1e-6;

/// Ridge regression with a free offset, on one batch.
pub(crate) struct Ridge<'a> {
    inverse: DMatrix<f32>,
    /// One column for each target.
    coefficients: DMatrix<f32>,
    ridge: f32,
    weights: &'a [f32],
}

/// The slopes of half the logarithm of the error, plus the cost of the degrees of freedom.
pub(crate) struct Slopes {
    /// The mean squared error.
    pub error: f64,
    pub kernel: DMatrix<f32>,
    pub ridge: f64,
}

impl<'a> Ridge<'a> {
    /// `None` if rounding has left the kernel matrix, with its ridge, indefinite.
    pub fn fit(
        mut kernel: DMatrix<f32>,
        ridge: f32,
        targets: &DMatrix<f32>,
        weights: &'a [f32],
    ) -> Option<Self> {
        weights.iter().enumerate().for_each(|(at, weight)| kernel[(at, at)] += ridge / weight);
        let mut inverse = inverse(&kernel)?;
        let sums = inverse.column_sum();
        inverse.ger(-sums.sum().recip(), &sums, &sums, 1.0);
        Some(Self { coefficients: &inverse * targets, inverse, ridge, weights })
    }

    /// Rows of one group must lie together.
    pub fn slopes(&self, groups: &[u32], freedom_cost: f32) -> Option<Slopes> {
        let Self { inverse: a, coefficients: c, ridge, weights } = self;
        let (rows, targets) = c.shape();
        let (mut left, mut pulls) = (DMatrix::zeros(rows, rows), DMatrix::zeros(rows, targets));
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
        for (at, weight) in weights.iter().enumerate() {
            left.column_mut(at).axpy(freedom_cost * ridge / weight, &a.column(at), error.recip());
        }
        let (mut kernel, pulls) = (symmetric_product(&left, a), a * pulls);
        kernel.gemm(-0.5 / error, &pulls, &c.transpose(), 1.0);
        kernel.gemm(-0.5 / error, c, &pulls.transpose(), 1.0);
        let of_row = |(at, weight)| (kernel[(at, at)] - freedom_cost * a[(at, at)]) / weight;
        let ridge = f64::from(weights.iter().enumerate().map(of_row).sum::<f32>());
        (error.is_finite() && ridge.is_finite()).then(|| Slopes {
            error: f64::from(error) / rows as f64,
            kernel,
            ridge,
        })
    }
}
