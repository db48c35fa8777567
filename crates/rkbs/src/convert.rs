//! Points from the matrices of other crates.

use crate::{Points, Result};

/// A matrix whose rows can be copied into [`Points`].
///
/// The features `ndarray-016`, `ndarray-017`, `nalgebra-035` and `sprs-011` implement it for the
/// matrices and views of those crates, in `f32` or `f64` and in any memory order.
///
/// ```
/// # use ndarray_016 as ndarray;
/// use rkbs::{Points, ToPoints};
///
/// let matrix = ndarray::array![[1.0, 2.0], [3.0, 4.0]];
/// assert_eq!(matrix.t().to_points()?, Points::from_rows(&[[1.0, 3.0], [2.0, 4.0]])?);
/// # Ok::<(), rkbs::Error>(())
/// ```
pub trait ToPoints {
    /// One point for each row. A sparse matrix stays sparse. Values must be finite.
    fn to_points(&self) -> Result<Points>;
}

#[cfg(any(feature = "ndarray-016", feature = "ndarray-017"))]
macro_rules! ndarray_to_points {
    ($matrix:ty where $($bounds:tt)+) => {
        impl<$($bounds)+> ToPoints for $matrix {
            fn to_points(&self) -> Result<Points> {
                Points::from_vec(self.iter().map(|&value| value.into()).collect(), self.ncols())
            }
        }
    };
}

#[cfg(feature = "ndarray-016")]
ndarray_to_points!(
    ndarray_016::ArrayBase<S, ndarray_016::Ix2> where S: ndarray_016::Data<Elem: Copy + Into<f64>>
);

// Arrays and views dereference to this type.
#[cfg(feature = "ndarray-017")]
ndarray_to_points!(ndarray_017::ArrayRef2<F> where F: Copy + Into<f64>);

#[cfg(feature = "nalgebra-035")]
impl<F, R, C, S> ToPoints for nalgebra::Matrix<F, R, C, S>
where
    F: Copy + Into<f64>,
    R: nalgebra::Dim,
    C: nalgebra::Dim,
    S: nalgebra::RawStorage<F, R, C>,
{
    fn to_points(&self) -> Result<Points> {
        let (rows, columns) = self.shape();
        let mut values = Vec::with_capacity(rows * columns);
        for row in 0..rows {
            values.extend((0..columns).map(|column| self[(row, column)].into()));
        }
        Points::from_vec(values, columns)
    }
}

#[cfg(feature = "sprs-011")]
impl<F, I, P, Offsets, Indices, Values> ToPoints
    for sprs::CsMatBase<F, I, Offsets, Indices, Values, P>
where
    F: Copy + Default + Into<f64>,
    I: sprs::SpIndex,
    P: sprs::SpIndex,
    Offsets: std::ops::Deref<Target = [P]>,
    Indices: std::ops::Deref<Target = [I]>,
    Values: std::ops::Deref<Target = [F]>,
{
    fn to_points(&self) -> Result<Points> {
        // Refused first, because regrouping by rows takes memory for each of them.
        let ((rows, columns), most) = (self.shape(), Points::MAX_ROWS);
        rkbs_kernel::ensure!(rows <= most, Limit, "{rows} rows are past the limit of {most}");
        let regrouped = self.is_csc().then(|| self.to_csr());
        let by_rows = regrouped.as_ref().map_or(self.view(), |matrix| matrix.view());
        let offsets: Vec<usize> = by_rows.proper_indptr().iter().map(|at| at.index()).collect();
        let indices: Vec<usize> = by_rows.indices().iter().map(|index| index.index()).collect();
        Points::from_csr(&offsets, &indices, by_rows.data(), columns)
    }
}
