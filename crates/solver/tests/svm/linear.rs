//! The linear kernel in its weights, against the kernel's own solvers.

use rand::RngExt;
use rkbs_kernel::kernels::{AnyKernel, Linear};
use rkbs_kernel::{Points, Result};
use rkbs_solver::{Classifier, Loss, Report, Status, Svc, Svr};

use crate::{assert_close, assert_refused, blobs, rng};

/// The same values, by way of kernel rows.
fn dot_product() -> AnyKernel {
    "poly:degree=1,gamma=1,coef0=0".parse().unwrap()
}

#[track_caller]
fn assert_same_optimum(found: &Report, known: &Report) {
    assert_eq!(found.status(), Status::Converged, "{found:?}");
    assert!((found.objective() / known.objective() - 1.0).abs() < 1e-5, "{found:?} {known:?}");
}

/// Rows, features and density: narrow, narrow and many, sparse, and wider than long.
const SHAPES: [(usize, usize, f64); 4] =
    [(200, 5, 1.0), (2400, 8, 1.0), (2100, 300, 0.03), (150, 2000, 0.02)];

#[test]
fn every_loss_reaches_the_kernels_optimum() -> Result<()> {
    for (rows, features, density) in SHAPES {
        let (x, y) = blobs(1, rows, features, 2, density);
        let weights = Vec::from_iter((0..rows).map(|row| (row % 3) as f64));
        for loss in [Loss::Hinge, Loss::SquaredHinge, Loss::Logistic] {
            let found = Svc::new(Linear).loss(loss).fit_weighted(&x, &y, &weights)?;
            let known = Svc::new(dot_product()).loss(loss).fit_weighted(&x, &y, &weights)?;
            assert_same_optimum(found.report(), known.report());
            assert_close(&found.scores(&x)?, &known.scores(&x)?, 0.03);
        }
        let mut random = rng(2);
        let y = Vec::from_iter(y.iter().map(|&y| 7.0 + y as f64 + random.random_range(-1.0..1.0)));
        for loss in [Loss::Epsilon(0.1), Loss::Squared, Loss::Huber(0.3), Loss::Quantile(0.8)] {
            let found = Svr::new(Linear).loss(loss).fit(&x, &y)?;
            let known = Svr::new(dot_product()).loss(loss).fit(&x, &y)?;
            assert_same_optimum(found.report(), known.report());
        }
    }
    Ok(())
}

#[test]
fn features_of_any_scale_and_copies_of_them_converge() -> Result<()> {
    let (x, y) = blobs(3, 3000, 3, 2, 1.0);
    for scale in [1e-6, 1.0, 1e3] {
        let row =
            |x: rkbs_kernel::Point| [x.get(0), x.get(0), scale * x.get(1), 50.0 + x.get(2), 0.0];
        let x = Points::from_rows(&Vec::from_iter(x.iter().map(row)))?;
        for loss in [Loss::Hinge, Loss::SquaredHinge, Loss::Logistic] {
            let model = Svc::new(Linear).loss(loss).fit(&x, &y)?;
            assert_eq!(model.report().status(), Status::Converged, "{loss} at {scale}");
        }
    }
    Ok(())
}

#[test]
fn one_against_the_rest_is_a_fit_for_each_class() -> Result<()> {
    let (x, y) = blobs(4, 300, 6, 4, 1.0);
    let svc = Svc::new(Linear).loss(Loss::SquaredHinge);
    let model = svc.clone().one_vs_rest(true).fit(&x, &y)?;
    let alone = |class| {
        let is_own = Vec::from_iter(y.iter().map(|&y| usize::from(y == class)));
        svc.fit(&x, &is_own)?.scores(&x)
    };
    let scores = (0..4).map(alone).collect::<Result<Vec<_>>>()?;
    let best = |row: usize| (0..4).max_by(|&a, &b| scores[a][row].total_cmp(&scores[b][row]));
    let labels = Vec::from_iter((0..300).filter_map(best));
    assert_eq!(model.predict(&x)?, labels);
    assert_eq!(Classifier::<usize>::from_json(model.to_json()?)?.predict(&x)?, labels);
    assert_refused(Svc::new(dot_product()).one_vs_rest(true).fit(&x, &y), "the linear kernel");
    Ok(())
}
