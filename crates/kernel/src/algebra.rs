//! Products and inverses of symmetric matrices of a few hundred rows.
//!
//! The work is cut into nalgebra's general products, in blocks that do not depend on the threads.

pub use nalgebra::{DMatrix, DMatrixView, RealField};
use nalgebra::{Dyn, MatrixView};
use rayon::prelude::*;

/// The columns that one thread takes at a time.
const BLOCK: usize = 96;
/// A matrix this small is factored directly.
const SMALL: usize = 16;

type Strided<'a, F> = MatrixView<'a, F, Dyn, Dyn, Dyn, Dyn>;

/// `left` × `right`, where that is known to be symmetric.
pub fn symmetric_product<F: RealField + Copy>(left: &DMatrix<F>, right: &DMatrix<F>) -> DMatrix<F> {
    upper_blocks(left, right, |_| 0)
}

/// The transpose, as a view for the right side of a product. On the left of a narrow one, nalgebra 0.35
/// would run past the end of its columns.
fn transposed<F: RealField + Copy>(matrix: &DMatrix<F>) -> Strided<'_, F> {
    let (rows, columns) = matrix.shape();
    Strided::from_slice_with_strides(matrix.as_slice(), columns, rows, rows, 1)
}

/// The lower triangular W for which WᵀW is the inverse, or `None` if the matrix is not positive
/// definite. Only its lower triangle is read.
pub fn inverse_root<F: RealField + Copy>(matrix: DMatrixView<'_, F>) -> Option<DMatrix<F>> {
    let size = matrix.nrows();
    if size <= SMALL {
        let factor = matrix.into_owned().cholesky()?;
        return factor.l_dirty().solve_lower_triangular(&DMatrix::identity(size, size));
    }
    let (head, tail) = (size / 2, size - size / 2);
    let first = inverse_root(matrix.view((0, 0), (head, head)))?;
    let link = matrix.view((head, 0), (tail, head)) * transposed(&first);
    let mut rest = matrix.view((head, head), (tail, tail)).into_owned();
    rest.gemm(-F::one(), &link, &transposed(&link), F::one());
    let second = inverse_root(rest.as_view())?;
    let mut root = DMatrix::zeros(size, size);
    root.view_mut((head, 0), (tail, head)).gemm(-F::one(), &second, &(link * &first), F::zero());
    root.view_mut((0, 0), (head, head)).copy_from(&first);
    root.view_mut((head, head), (tail, tail)).copy_from(&second);
    Some(root)
}

/// The inverse, or `None` if the matrix is not positive definite.
pub fn inverse<F: RealField + Copy>(matrix: &DMatrix<F>) -> Option<DMatrix<F>> {
    if matrix.nrows() <= SMALL {
        return matrix.clone().cholesky().map(|factor| factor.inverse());
    }
    let root = inverse_root(matrix.as_view())?;
    Some(upper_blocks(&root.transpose(), &root, |column| column))
}

/// A symmetric product, in which `right` is zero above the row `first_term(column)`.
fn upper_blocks<F: RealField + Copy>(
    left: &DMatrix<F>,
    right: &DMatrix<F>,
    first_term: fn(usize) -> usize,
) -> DMatrix<F> {
    let size = left.nrows();
    let mut product = DMatrix::zeros(size, size);
    let blocks = product.as_mut_slice().par_chunks_mut(BLOCK * size.max(1));
    blocks.enumerate().for_each(|(block, values)| {
        let (start, width) = (block * BLOCK, values.len() / size);
        let terms = first_term(start)..left.ncols();
        nalgebra::DMatrixViewMut::from_slice(values, size, width).rows_mut(0, start + width).gemm(
            F::one(),
            &left.view_range(..start + width, terms.clone()),
            &right.view_range(terms, start..start + width),
            F::zero(),
        );
    });
    let values = product.as_mut_slice();
    for column in 0..size {
        let (earlier, later) = values.split_at_mut((column + 1) * size);
        let below = &mut earlier[column * size + column + 1..];
        below
            .iter_mut()
            .zip(later.chunks_exact(size))
            .for_each(|(out, other)| *out = other[column]);
    }
    product
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inverse_is_right_however_narrow_its_last_block() {
        for size in [SMALL, SMALL + 1, BLOCK, BLOCK + 1, BLOCK + 5, BLOCK + 6] {
            let matrix = DMatrix::from_fn(size, size, |a, b| 0.5_f64.powi(a.abs_diff(b) as i32));
            let product = inverse(&matrix).unwrap() * matrix;
            assert!((product - DMatrix::identity(size, size)).amax() < 1e-12, "{size}");
        }
    }
}
