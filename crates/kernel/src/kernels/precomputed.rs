//! Kernel values that the user computed.

use super::built_in::{built_in, leaf};
use crate::tree::Formula;
use crate::{Points, Result, ensure};

/// Reads kernel values from the rows themselves.
///
/// Feature 0 of a training row is its serial number, counted from 1, and feature `j` of any row is
/// its kernel value with training row number `j`. This is LIBSVM's layout, and any subset of such
/// rows can be trained on. [`Precomputed::rows`] makes them from a plain matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Precomputed;

impl Precomputed {
    /// Numbers the rows of a matrix that has one column per training row: the square matrix for
    /// training, or one row per query for prediction.
    pub fn rows(matrix: &Points) -> Result<Points> {
        matrix.require_numbers()?;
        let width = matrix.features() + 1;
        let cells = matrix.len().saturating_mul(width);
        let sound = cells <= matrix.non_zeros().saturating_mul(1000).max(1 << 28);
        ensure!(
            sound,
            Limit,
            "a kernel matrix is held dense, and this sparse one has {cells} cells"
        );
        let mut values = vec![0.0; cells];
        for ((out, row), serial) in values.chunks_exact_mut(width).zip(matrix.rows()).zip(1..) {
            out[0] = f64::from(serial);
            row.write_dense(&mut out[1..]);
        }
        Points::from_vec(values, width)
    }
}

built_in!(Precomputed, |_| leaf(Formula::Precomputed, None));
