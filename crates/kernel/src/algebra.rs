//! Products and inverses of symmetric matrices of a few hundred rows.
//!
//! The work is cut into nalgebra's general products, in blocks that do not depend on the threads.

pub use nalgebra::{DMatrix, DMatrixView, RealField};
use rayon::prelude::*;

/// The columns that one thread takes at a time.
const BLOCK: usize = 96;
/// A matrix this small is factored directly.
const SMALL: usize = 32;

/// `left` × `right`, where that is known to be symmetric.
pub fn symmetric_product<F: RealField + Copy>(left: &DMatrix<F>, right: &DMatrix<F>) -> DMatrix<F> {
    upper_blocks(left, right, |_| 0)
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
    let link = matrix.view((head, 0), (tail, head)) * first.transpose();
    let rest =
        matrix.view((head, head), (tail, tail)) - symmetric_product(&link, &link.transpose());
    let second = inverse_root(rest.as_view())?;
    let mut root = DMatrix::zeros(size, size);
    root.view_mut((head, 0), (tail, head)).gemm(-F::one(), &second, &(link * &first), F::zero());
    root.view_mut((0, 0), (head, head)).copy_from(&first);
    root.view_mut((head, head), (tail, tail)).copy_from(&second);
    Some(root)
}

/// The inverse, or `None` if the matrix is not positive definite.
pub fn inverse<F: RealField + Copy>(matrix: &DMatrix<F>) -> Option<DMatrix<F>> {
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
    product.fill_lower_triangle_with_upper_triangle();
    product
}
