//! The first two principal components, with no matrix of features by features.

use nalgebra::{DMatrix, DVector};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// A row's non-zero values, each with its column.
pub type NonZeros = Vec<(usize, f64)>;

/// Spare directions make the first two settle faster.
const BLOCK: usize = 6;
const MAX_ROUNDS: usize = 60;

/// Two orthonormal directions with their variances, by subspace iteration. Centring is implicit, so
/// sparse rows stay sparse. There must be two columns or more, and values of moderate size.
pub fn leading(rows: &[NonZeros], mean: &[f64]) -> [(Vec<f64>, f64); 2] {
    let (mean, block) = (DVector::from_column_slice(mean), BLOCK.min(mean.len()));
    let covariance_times = |basis: &DMatrix<f64>| {
        let mut image = DMatrix::zeros(mean.len(), block);
        for (direction, mut out) in basis.column_iter().zip(image.column_iter_mut()) {
            let (centre, mut total) = (direction.dot(&mean), 0.0);
            let (direction, sums) = (direction.as_slice(), out.as_mut_slice());
            for row in rows {
                let score =
                    row.iter().map(|&(at, value)| value * direction[at]).sum::<f64>() - centre;
                row.iter().for_each(|&(at, value)| sums[at] += score * value);
                total += score;
            }
            out.axpy(-total, &mean, 1.0);
        }
        image / rows.len() as f64
    };
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut image = DMatrix::from_fn(mean.len(), block, |_, _| rng.random_range(-1.0..1.0));
    let mut found = [(); 2].map(|()| (Vec::new(), f64::NAN));
    for _ in 0..MAX_ROUNDS {
        let basis = image.qr().q();
        image = covariance_times(&basis);
        let eigen = basis.tr_mul(&image).symmetric_eigen();
        let mut order: Vec<usize> = (0..block).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let earlier = found[0].1 + found[1].1;
        found = [order[0], order[1]].map(|at| {
            let direction = &basis * eigen.eigenvectors.column(at);
            let sign = direction[direction.iamax()].signum();
            ((direction * sign).data.into(), eigen.eigenvalues[at].max(0.0))
        });
        if (found[0].1 + found[1].1 - earlier).abs() <= 1e-9 * found[1].1 {
            break;
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_singular_value_decomposition() {
        for (rows, columns) in [(50, 3), (200, 30), (8, 100)] {
            let mut rng = ChaCha8Rng::seed_from_u64(1);
            let x = DMatrix::from_fn(rows, columns, |_, at| {
                3.0 + rng.random::<f64>() / (1 + at) as f64
            });
            let mean = x.row_mean();
            let svd = DMatrix::from_fn(rows, columns, |i, j| x[(i, j)] - mean[j]).svd(false, true);
            let entries: Vec<NonZeros> =
                x.row_iter().map(|row| row.iter().copied().enumerate().collect()).collect();
            for (k, (direction, variance)) in
                leading(&entries, mean.as_slice()).into_iter().enumerate()
            {
                assert!(
                    (variance * rows as f64 / svd.singular_values[k].powi(2) - 1.0).abs() < 1e-7
                );
                let cosine =
                    svd.v_t.as_ref().unwrap().row(k).transpose().dot(&DVector::from(direction));
                assert!((cosine.abs() - 1.0).abs() < 1e-7);
            }
        }
    }
}
