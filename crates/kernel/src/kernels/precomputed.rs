//! Kernel values that the user computed.

use crate::gram::{Gram, Lookup};
use crate::{Batch, Domain, Kernel, Point, Points, Properties, Result, Row, SharedKernel, ensure};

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

impl Kernel for Precomputed {
    fn eval(&self, a: &Point, b: &Point) -> f64 {
        b.get(a.get(0) as usize)
    }

    fn spec(&self) -> Option<String> {
        Some("precomputed".into())
    }

    fn known_properties(&self) -> Properties {
        Properties { domain: Domain::KernelValues, ..Properties::UNKNOWN }
    }

    fn adapt(&self, training: &Batch) -> Result<Option<SharedKernel>> {
        let Some(points) = training.points() else { return Ok(None) };
        let columns = points.features().saturating_sub(1);
        for (index, row) in points.rows().enumerate() {
            let serial = row.get(0);
            ensure!(
                serial.fract() == 0.0 && (1.0..=columns as f64).contains(&serial),
                Data,
                "row {index} of the precomputed kernel has the serial number {serial:?}, not \
                 one from 1 to {columns}",
                hint = "the matrix must be square, with each row's number as feature 0"
            );
        }
        Ok(None)
    }

    fn trim(&self, support: Batch) -> Batch {
        let Some(points) = support.points() else { return support };
        let serials: Vec<f64> = points.rows().map(|row| row.get(0)).collect();
        Points::collect(serials.chunks(1).map(Row::dense), 1, false).into()
    }

    fn tuned(&self, sources: &Batch) -> Option<Box<dyn Gram>> {
        Some(Box::new(Lookup::new(sources.points()?, false)))
    }
}
