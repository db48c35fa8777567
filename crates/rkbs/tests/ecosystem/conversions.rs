use rkbs::{Points, Result, ToPoints};

const ROWS: [[f32; 3]; 2] = [[1.0, 0.0, 3.0], [0.0, 5.5, 6.0]];

fn expected(rows: &[usize]) -> Result<Points> {
    Points::from_rows(&ROWS)?.select(rows)
}

macro_rules! ndarray_test {
    ($name:ident, $ndarray:ident) => {
        #[test]
        fn $name() -> Result<()> {
            use $ndarray::{Array2, Axis, ShapeBuilder, arr2};
            let by_columns = Array2::from_shape_fn((2, 3).f(), |(i, j)| f64::from(ROWS[i][j]));
            assert_eq!(arr2(&ROWS).to_points()?, expected(&[0, 1])?);
            assert_eq!(by_columns.to_points()?, expected(&[0, 1])?);
            let mut reversed = by_columns.view();
            reversed.invert_axis(Axis(0));
            assert_eq!(reversed.to_points()?, expected(&[1, 0])?);
            assert_eq!(Array2::<f64>::zeros((0, 3)).to_points()?, expected(&[])?);
            assert!(Array2::<f64>::zeros((3, 0)).to_points().is_err());
            let error = arr2(&[[0.0, f64::NAN], [0.0, 0.0]]).t().to_points().unwrap_err();
            assert!(error.to_string().contains("row 1, feature 0"), "{error}");
            Ok(())
        }
    };
}

ndarray_test!(ndarray_016_in_any_order, ndarray_016);
ndarray_test!(ndarray_017_in_any_order, ndarray_017);

#[test]
fn nalgebra_matrices_and_views() -> Result<()> {
    let matrix = nalgebra::DMatrix::from_row_slice(2, 3, ROWS.as_flattened());
    assert_eq!(matrix.to_points()?, expected(&[0, 1])?);
    assert_eq!(matrix.map(f64::from).fixed_rows::<1>(1).to_points()?, expected(&[1])?);
    Ok(())
}

#[test]
fn sprs_by_rows_by_columns_and_sliced() -> Result<()> {
    let by_rows = sprs::CsMatI::<f32, u32>::new(
        (2, 3),
        vec![0, 2, 4],
        vec![0, 2, 1, 2],
        vec![1.0, 3.0, 5.5, 6.0],
    );
    assert!(by_rows.to_points()?.is_sparse());
    assert_eq!(by_rows.to_points()?, expected(&[0, 1])?);
    assert_eq!(by_rows.map(|&value| f64::from(value)).to_csc().to_points()?, expected(&[0, 1])?);
    assert_eq!(by_rows.slice_outer(1..).to_points()?, expected(&[1])?);
    let last_columns = Points::from_rows(&[[0.0, 3.0], [5.5, 6.0]])?;
    assert_eq!(by_rows.to_csc().slice_outer(1..).to_points()?, last_columns);
    let tall = sprs::CsMat::<f64>::new_csc((1 << 40, 1), vec![0, 0], vec![], vec![]);
    assert_eq!(tall.to_points().unwrap_err().kind(), rkbs::ErrorKind::Limit);
    Ok(())
}
