//! The Banach SVM.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rkbs_kernel::ErrorKind;
use rkbs_kernel::space::{CustomSpace, Exponent, Feature, Nodes};
use rkbs_solver::{BanachSvc, Status, Svc};

use crate::reference::{REFERENCE, cases, labelled, number, points, spec};
use crate::*;

/// Checks the objective by default and when more is asked for.
fn assert_objective(estimator: BanachSvc<bool>, case: &serde_json::Value) {
    let ((x, y), expected) = (labelled(case), number(case, "objective"));
    let estimator = estimator.c(number(case, "C"));
    for (estimator, share) in [(estimator.clone(), 2e-3), (estimator.tolerance(1e-4), 1e-4)] {
        let model = estimator.fit(&x, &y).unwrap();
        let is_constant = model.predict(&x).unwrap().windows(2).all(|two| two[0] == two[1]);
        let kinds = Vec::from_iter(model.report().warnings().iter().map(|warning| warning.kind()));
        assert_eq!(
            kinds,
            Vec::from_iter(is_constant.then_some(WarningKind::ConstantModel)),
            "{case}"
        );
        let tolerance = (share + number(case, "error")) * expected.abs();
        assert_near(model.report().objective(), expected, tolerance, case);
    }
}

#[test]
fn objectives_match_the_reference() {
    cases("svm").iter().for_each(|case| assert_objective(BanachSvc::new(space(&spec(case))), case));
}

#[test]
fn objectives_on_given_nodes_match_the_reference() {
    let nodes = Nodes::with_equal_weights(points(&REFERENCE["given_nodes"])).unwrap();
    for case in cases("svm_given_nodes") {
        let exponent = Exponent::from_p(number(case, "p")).unwrap();
        let estimator = match case["space"] == "linear" {
            true => BanachSvc::new(AnySpace::linear(exponent)),
            false => BanachSvc::new(CustomSpace::new(Feature::FOURIER, nodes.clone(), exponent)),
        };
        assert_objective(estimator, case);
    }
}

#[test]
fn p_2_is_the_hilbert_svm_on_the_same_nodes() {
    let ((x, y), queries) = (blobs(150, 4, 3, 3), normal(30, 4, 0.7, 1.0, 4));
    let weights = Vec::from_iter((0..150).map(|row| f64::from(row % 7) / 3.0));
    let estimator = BanachSvc::new(space("rbf:sigma=1.5,nodes=128")).c(3.0).class_weight(1, 2.0);
    let model = estimator.tolerance(1e-10).fit_weighted(&x, &y, &weights).unwrap();
    let twin = Svc::new(kernel_of_nodes(&model)).c(3.0).class_weight(1, 2.0).tolerance(1e-9);
    let twin = twin.fit_weighted(&x, &y, &weights).unwrap();
    assert_eq!(model.report().status(), Status::Converged);
    assert_near(model.report().objective() / twin.report().objective(), 1.0, 1e-9, "objective");
    assert_eq!(model.support_rows(), twin.support_rows());
    let [scores, expected] = [model, twin].map(|model| model.pair_scores(&queries).unwrap());
    assert_all_near(&scores, &expected, 1e-6, "scores");
}

/// The relative duality gap of a two-class model, from its spectrum and its scores alone.
fn gap_of(model: &Classifier<usize>, x: &Points, y: &[usize], p: f64, c: f64) -> f64 {
    let expansion = model.node_expansion().unwrap();
    let (spectrum, weights) = (expansion.spectrum(0).unwrap(), expansion.nodes().weights());
    let sizes = Vec::from_iter(spectrum.iter().zip(weights).map(|(u, weight)| u / weight));
    let top = sizes.iter().copied().fold(1e-300, f64::max);
    let sum: f64 = sizes.iter().zip(weights).map(|(u, weight)| weight * (u / top).powf(p)).sum();
    let margins =
        model.scores(x).unwrap().into_iter().zip(y).map(|(f, &y)| f * (2.0 * y as f64 - 1.0));
    let loss: f64 = margins.map(|margin| (1.0 - margin).max(0.0)).sum();
    let primal = (top * sum.powf(1.0 / p)).powi(2) / 2.0 + c * loss;
    (primal + model.report().objective()) / primal
}

#[test]
fn the_saved_function_has_the_reported_gap_for_every_p() {
    let spaces = ["rbf:sigma=1,nodes=96,", "linear:", "mgf:width=2,nodes=64,"];
    for (seed, p) in (0..).zip([1.01, 1.05, 1.3, 2.0, 3.0, 6.0, 20.0, 101.0]) {
        for (name, c) in spaces.into_iter().flat_map(|name| [(name, 0.1), (name, 100.0)]) {
            let ((x, y), case) = (blobs(80, 5, 2, seed), format!("{name}p={p}"));
            let model = BanachSvc::new(space(&case)).c(c).tolerance(1e-5).fit(&x, &y).unwrap();
            assert_eq!(model.report().status(), Status::Converged, "{case}, C = {c}");
            assert!(model.report().gap() <= 1e-5);
            assert_near(gap_of(&model, &x, &y, p, c), model.report().gap(), 1e-10, case);
        }
    }
}

#[test]
fn many_rows_are_certified_alike_on_one_and_two_threads() {
    let (x, y) = blobs(9000, 4, 2, 5);
    let estimator = BanachSvc::new(space("rbf:sigma=2,p=1.5,nodes=48"));
    let [one, two] = [1, 2].map(|threads| estimator.clone().threads(threads).fit(&x, &y).unwrap());
    assert_eq!(one.to_json().unwrap(), two.to_json().unwrap());
    assert!(one.report().gap() <= 1e-3);
    assert_near(gap_of(&one, &x, &y, 1.5, 1.0), one.report().gap(), 1e-10, "gap");
}

#[test]
fn a_small_p_picks_the_one_column_that_matters() {
    let x = normal(200, 20, 0.0, 1.0, 6);
    let y = Vec::from_iter(x.iter().map(|row| row.get(7) > 0.0));
    let share = |p: f64| {
        let model = BanachSvc::new(space(&format!("linear:p={p}"))).c(0.05).fit(&x, &y).unwrap();
        let spectrum = model.node_expansion().unwrap().spectrum(0).unwrap();
        spectrum[7] / spectrum.iter().sum::<f64>()
    };
    assert!(share(1.05) > 0.99 && share(2.0) < 0.7, "{} and {}", share(1.05), share(2.0));
}

#[test]
fn a_spent_budget_is_reported_with_the_true_gap() {
    let (x, y) = blobs(200, 4, 2, 7);
    let estimator = BanachSvc::new(space("rbf:sigma=1,p=1.2,nodes=64")).c(10.0);
    let model = estimator.clone().max_iterations(150).fit(&x, &y).unwrap();
    assert_eq!(
        (model.report().status(), model.report().iterations()),
        (Status::IterationLimit, 150)
    );
    assert_near(gap_of(&model, &x, &y, 1.2, 10.0), model.report().gap(), 1e-10, "gap");
    let model = estimator.tolerance(1e-300).fit(&x, &y).unwrap();
    assert!(model.report().gap() < 1e-9, "{:?}", model.report());
}

#[test]
fn awkward_data_ends_with_an_answer_or_a_cause() {
    let unscaled = column(&[0.0, 1000.0, 2000.0, 3000.0]);
    let model = BanachSvc::new(space("linear:p=1.5")).fit(&unscaled, &[0, 1, 0, 1]).unwrap();
    assert_near(model.report().objective(), -8.0 / 3.0, 3e-3, "unscaled");
    let distant = column(&[100_000_001.0, 100_000_002.0]);
    let model = BanachSvc::new(space("rbf:gamma=1,p=1.5")).fit(&distant, &[0, 1]).unwrap();
    assert_eq!(model.predict(&distant).unwrap(), [0, 1]);
    for spec in ["rbf:p=1.2", "rbf:p=4", "linear:p=1.2", "linear:p=4"] {
        let model = BanachSvc::new(space(spec)).fit(&column(&[2.0; 3]), &[0, 1, 1]).unwrap();
        assert_eq!(model.report().status(), Status::Converged, "{spec}");
        assert_near(model.report().objective(), -2.0, 2e-3, spec);
        assert_eq!(model.predict(&column(&[2.0])).unwrap(), [1]);
    }
    let narrow = BanachSvc::new(space("rbf:gamma=1,p=1.5,nodes=512")).fit(&unscaled, &[0, 1, 0, 1]);
    assert!(has_warning(&narrow.unwrap(), WarningKind::Scaling));
    assert_refused(BanachSvc::new(space("mgf:p=1.5")).fit(&unscaled, &[0, 1, 0, 1]), "scaling");
    assert_refused(BanachSvc::new(space("rbf")).c(f64::NAN).fit(&distant, &[0, 1]), "`c` must");
    assert_refused(BanachSvc::new(space("rbf")).fit(&distant, &[0, 0]), "one class");
}

#[test]
fn an_observer_cancels_at_once() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let (x, y) = blobs(300, 4, 2, 8);
    let observer = |_| match CALLS.fetch_add(1, Relaxed) {
        ..10 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    let result = BanachSvc::new(space("rbf:p=1.1")).observer(observer).fit(&x, &y);
    assert_eq!((result.unwrap_err().kind(), CALLS.load(Relaxed)), (ErrorKind::Cancelled, 11));
}

#[test]
fn probabilities_at_p_2_are_those_of_the_hilbert_svm() {
    let (x, y) = blobs(120, 4, 3, 9);
    let estimator = BanachSvc::new(space("rbf:sigma=2,nodes=64")).probability(true).seed(3);
    let model = estimator.tolerance(1e-9).fit(&x, &y).unwrap();
    let twin = Svc::new(kernel_of_nodes(&model)).probability(true).seed(3).tolerance(1e-9);
    let [found, expected] =
        [model, twin.fit(&x, &y).unwrap()].map(|model| model.probabilities(&x).unwrap());
    assert_all_near(&found, &expected, 1e-5, "probabilities");
}
