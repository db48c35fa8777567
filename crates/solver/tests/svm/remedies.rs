//! Constant models draw a warning, and advice names only what can be changed.

use rkbs_kernel::kernels::{AnyKernel, Linear, Precomputed, Rbf};
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{Kernel, Points};
use rkbs_solver::selection::GridSearch;
use rkbs_solver::{
    BanachSvc, NuSvc, OneClassSvm, ParzenDensity, Report, Scaler, Scaling, Svc, Svr, WarningKind,
};

use crate::{blobs, line, warning};

fn is_constant(report: &Report) -> bool {
    report.warnings().iter().any(|warning| warning.kind() == WarningKind::ConstantModel)
}

/// Two classes that a line almost separates, of which the second is the smaller.
fn uneven() -> (Points, Vec<bool>) {
    let values = Vec::from_iter((0..300).map(|row| f64::from(row) / 100.0));
    (line(&values), values.iter().map(|&value| value > 2.7).collect())
}

#[test]
fn a_classifier_of_one_answer_says_so() {
    let (x, y) = uneven();
    let svc = Svc::new(Rbf::default());
    let light = svc.fit_weighted(&x, &y, &[1e-4; 300]).unwrap();
    assert_eq!(light.predict(&x).unwrap(), [false; 300]);
    let message = warning(light.report(), WarningKind::ConstantModel);
    for phrase in ["false for all the training rows", "mean of 1", "raise `c`", "`balanced`"] {
        assert!(message.contains(phrase), "{message}");
    }
    assert!(!message.contains("`nu`"), "{message}");
    assert!(!is_constant(svc.fit(&x, &y).unwrap().report()));

    let space: AnySpace = "rbf:p=1.5".parse().unwrap();
    assert!(is_constant(BanachSvc::new(space).c(1e-4).fit(&x, &y).unwrap().report()));
    let wide = ParzenDensity::new(Rbf::with_sigma(50.0)).fit(&x, &y).unwrap();
    let message = warning(wide.report(), WarningKind::ConstantModel);
    assert!(message.contains("priors") && !message.contains("`c`"), "{message}");
}

#[test]
fn a_regression_or_detector_of_one_answer_says_so() {
    let (x, _) = uneven();
    let prices = Vec::from_iter(x.iter().map(|point| 1e5 * point.get(0)));
    let svr = Svr::new(Rbf::default());
    let flat = svr.clone().c(1.0).fit(&x, &prices).unwrap();
    assert!(warning(flat.report(), WarningKind::ConstantModel).contains("raise `c`"));
    assert!(!is_constant(svr.fit(&x, &prices).unwrap().report()));

    assert!(is_constant(OneClassSvm::new(Rbf::with_sigma(1e6)).fit(&x).unwrap().report()));
    assert!(!is_constant(OneClassSvm::new(Rbf::default()).nu(0.001).fit(&x).unwrap().report()));
}

#[test]
fn a_remedy_exists_for_the_method_and_is_not_in_use() {
    let (x, y) = blobs(3, 80, 4, 2, 1.0);
    let x = x.times(30.0).unwrap();
    let advice = |report: &Report| warning(report, WarningKind::NotConverged);
    let svc = Svc::new(Linear).max_iterations(1);
    assert!(advice(svc.fit(&x, &y).unwrap().report()).contains("`scaling=standard`, lower `c`"));

    let nu_svc = NuSvc::new(Rbf::default()).max_iterations(1);
    assert!(!advice(nu_svc.fit(&x, &y).unwrap().report()).contains("`c`"));
    let searched = GridSearch::new(nu_svc).grid("nu", [0.4, 0.5]).run(&x, &y).unwrap();
    assert!(!searched.best().scores().warnings()[0].to_string().contains("`c`"));

    let scaled = Scaler::fit(Scaling::Standard, &x).unwrap().transform(&x).unwrap();
    let points = Vec::from_iter(x.iter());
    let matrix = Points::from_vec(Linear.block(&points, &points), x.len()).unwrap();
    let matrix = Precomputed::rows(&matrix).unwrap();
    for model in [
        svc.clone().scaling(Scaling::Standard).fit(&x, &y),
        svc.fit(&scaled, &y),
        Svc::new(Precomputed).max_iterations(1).fit(&matrix, &y),
    ] {
        assert!(advice(model.unwrap().report()).contains("; lower `c`, or allow more"));
    }

    let steep: AnyKernel = "poly:degree=900,gamma=50,coef0=1".parse().unwrap();
    let refusal = |scaling| Svc::new(steep.clone()).scaling(scaling).fit(&x, &y).unwrap_err();
    assert!(refusal(Scaling::None).to_string().contains("`scaling=standard`"));
    assert!(!refusal(Scaling::Standard).to_string().contains("scaling"));
}
