//! Fits that start from an earlier model.

use rand::RngExt;
use rkbs_kernel::kernels::{Linear, Rbf};
use rkbs_solver::{NuSvc, NuSvr, OneClassSvm, Parzen, Report, Scaling, Status, Svc, Svr};

use crate::{assert_refused, blobs, line, rng};

#[track_caller]
fn assert_same_optimum(warm: &Report, cold: &Report) {
    assert_eq!(warm.status(), Status::Converged);
    let error = (warm.objective() / cold.objective() - 1.0).abs();
    assert!(error < 1e-5, "{} is not {}", warm.objective(), cold.objective());
}

#[test]
fn every_method_resumes_at_once_and_takes_more_rows() {
    let (x, y) = blobs(1, 420, 3, 3, 1.0);
    let values = Vec::from_iter(x.iter().map(|point| (3.0 * point.get(0)).sin() * point.get(1)));
    let kernel = || Rbf::with_gamma(1.0);
    let early = x.gather(0..400);
    macro_rules! check {
        ($estimator:expr $(, $y:ident)?) => {
            let estimator = $estimator.tolerance(1e-6);
            let cold = estimator.fit(&x $(, &$y)?).unwrap();
            let first = estimator.fit(&early $(, &$y[..400])?).unwrap();
            let warm = estimator.clone().warm_start(&first).fit(&x $(, &$y)?).unwrap();
            assert_same_optimum(warm.report(), cold.report());
            let again = $estimator.warm_start(&cold).fit(&x $(, &$y)?).unwrap();
            assert_same_optimum(again.report(), cold.report());
            let steps = [&again, &cold].map(|model| model.report().iterations());
            assert!(10 * steps[0] < steps[1], "{}: {steps:?}", stringify!($estimator));
        };
    }
    check!(Svc::new(kernel()).c(3.0).scaling(Scaling::Standard).balanced(true), y);
    check!(Svc::new(Rbf::with_gamma(30.0)).hard_margin(), y);
    check!(NuSvc::new(kernel()).nu(0.7), y);
    check!(Svr::new(kernel()).epsilon(0.05), values);
    check!(NuSvr::new(kernel()).c(0.5), values);
    check!(OneClassSvm::new(kernel()).nu(0.2));
}

#[test]
fn support_vectors_are_found_in_any_order() {
    let (x, y) = blobs(2, 300, 4, 2, 0.8);
    let svc = Svc::new(Rbf::with_gamma(0.5));
    let cold = svc.fit(&x, &y).unwrap();
    let reversed = Vec::from_iter(y.iter().rev().copied());
    let warm = svc.warm_start(&cold).fit(&x.gather((0..300).rev()), &reversed).unwrap();
    assert_same_optimum(warm.report(), cold.report());
    assert!(warm.report().iterations() < 3);
}

#[test]
fn any_earlier_model_leads_to_the_optimum() {
    let mut random = rng(3);
    for seed in 0..20 {
        let mut fit = |earlier| {
            let (x, y) =
                blobs(seed, random.random_range(30..90), 2, random.random_range(2..5), 1.0);
            let weights = Vec::from_iter(y.iter().map(|_| f64::from(random.random_range(0..4))));
            let c = 10_f64.powi(random.random_range(-2..3));
            let svc = Svc::new(Rbf::default()).c(c).tolerance(1e-7);
            let warm = Option::iter(&earlier).fold(svc.clone(), Svc::warm_start);
            [warm, svc].map(|svc| svc.fit_weighted(&x, &y, &weights).unwrap())
        };
        let [earlier, _] = fit(None);
        let [warm, cold] = fit(Some(earlier));
        assert_same_optimum(warm.report(), cold.report());
    }
}

#[test]
fn a_model_that_is_no_start_is_refused() {
    let (x, y) = blobs(4, 20, 2, 2, 1.0);
    let parzen = Parzen::new(Linear).fit(&x, &y).unwrap();
    assert_refused(Svc::new(Linear).warm_start(&parzen).fit(&x, &y), "must be an SVM");
    let narrow = Svc::new(Linear).fit(&line(&[0.0, 1.0]), &[0, 1]).unwrap();
    assert_refused(Svc::new(Linear).warm_start(&narrow).fit(&x, &y), "have 2 features");
}
