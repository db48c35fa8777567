//! Scalers, alone and inside a model.

use rkbs_kernel::Points;
use rkbs_kernel::kernels::Rbf;
use rkbs_solver::{Classifier, Scaler, Scaling, Svc};

use crate::{assert_close, blobs, sparse};

fn scaled(scaling: Scaling, points: &Points) -> Vec<f64> {
    let scaled = Scaler::fit(scaling, points).unwrap().transform(points).unwrap();
    scaled.to_dense().as_slice().unwrap().to_vec()
}

#[test]
fn scalers_give_the_textbook_values_and_leave_constants_harmless() {
    let points = Points::from_rows(&[[0.0, 7.0, 0.0], [5.0, 7.0, 0.0], [10.0, 7.0, 0.0]]).unwrap();
    let z = 1.5_f64.sqrt();
    assert_close(
        &scaled(Scaling::Standard, &points),
        &[-z, 0.0, 0.0, 0.0, 0.0, 0.0, z, 0.0, 0.0],
        1e-15,
    );
    assert_close(
        &scaled(Scaling::MinMax, &points),
        &[0.0, 0.0, 0.0, 0.5, 0.0, 0.0, 1.0, 0.0, 0.0],
        0.0,
    );
    let uncentred = [0.0, 7.0, 0.0, z, 7.0, 0.0, 2.0 * z, 7.0, 0.0];
    assert_close(&scaled(Scaling::Standard, &sparse(&points)), &uncentred, 1e-15);
}

#[test]
fn extreme_magnitudes_scale_like_any_other() {
    for size in [1e-200, 1e200] {
        let points = Points::from_slice(&[size, 3.0 * size], 1).unwrap();
        assert_close(&scaled(Scaling::Standard, &points), &[-1.0, 1.0], 1e-15);
    }
}

#[test]
fn a_model_scales_its_queries_also_after_saving() {
    let (x, y) = blobs(1, 200, 4, 2, 0.7);
    let scaler = Scaler::fit(Scaling::Standard, &x).unwrap();
    let by_hand = Svc::new(Rbf::default()).fit(&scaler.transform(&x).unwrap(), &y).unwrap();
    let model = Svc::new(Rbf::default()).scaling(Scaling::Standard).fit(&x, &y).unwrap();
    let model = Classifier::<usize>::from_json(model.to_json().unwrap()).unwrap();
    let expected = by_hand.scores(&scaler.transform(&x).unwrap());
    assert_eq!(model.scores(&x), expected);
    assert_eq!(model.scores(&sparse(&x)), expected);
}
