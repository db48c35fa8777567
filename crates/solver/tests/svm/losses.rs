//! The losses other than the hinge and the epsilon loss. `losses.py` writes the reference.

use rkbs_kernel::kernels::{AnyKernel, Rbf};
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{Points, Result};
use rkbs_solver::selection::{GridSearch, Metric};
use rkbs_solver::{
    BanachSvc, Basis, Examples, Loss, Method, Model, Plan, Status, Svc, Svr, Targets,
};
use serde_json::{Value, from_value};

use crate::{assert_close, assert_refused, blobs, line};

const OF_CLASSES: [Loss; 2] = [Loss::SquaredHinge, Loss::Logistic];
const OF_VALUES: [Loss; 3] = [Loss::Squared, Loss::AutoHuber, Loss::Quantile(0.8)];

fn reference() -> (Value, Points, Vec<f64>) {
    let all: Value = serde_json::from_str(include_str!("losses.json")).unwrap();
    let x = Points::from_rows(&from_value::<Vec<Vec<f64>>>(all["x"].clone()).unwrap()).unwrap();
    let y = from_value(all["y"].clone()).unwrap();
    (all, x, y)
}

fn posed(
    basis: &str,
    loss: Loss,
    x: &Points,
    y: &[f64],
    weights: Option<&[f64]>,
) -> (Plan<bool>, Examples<bool>) {
    let basis: Basis = match basis.contains("p=") {
        true => basis.parse::<AnySpace>().unwrap().into(),
        false => basis.parse::<AnyKernel>().unwrap().into(),
    };
    let (method, targets) = match loss.is_regression() {
        true => (Method::Svr, Targets::Values(y.to_vec())),
        false => (Method::Svc, Targets::Classes(y.iter().map(|&y| y > 0.0).collect())),
    };
    let examples = Examples::new(x.clone().into(), targets, weights).unwrap();
    (Plan { loss: Some(loss), ..Plan::new(method, basis) }, examples)
}

fn values(model: &Model<bool>, x: &Points) -> Vec<f64> {
    match model {
        Model::Classifier(model) => model.scores(x).unwrap(),
        Model::Regressor(model) => model.predict(x).unwrap(),
        _ => unreachable!(),
    }
}

#[test]
fn every_loss_reaches_the_optimum_of_a_cone_solver() {
    let (all, x, y) = reference();
    let weights: Vec<f64> = from_value(all["weights"].clone()).unwrap();
    for case in all["cases"].as_array().unwrap() {
        let loss = from_value(case["loss"].clone()).unwrap();
        let (plan, examples) = posed(case["basis"].as_str().unwrap(), loss, &x, &y, Some(&weights));
        let model =
            Plan { c: all["c"].as_f64(), tolerance: Some(1e-8), ..plan }.fit(&examples).unwrap();
        let (report, optimum) = (model.report(), case["objective"].as_f64().unwrap());
        assert_eq!(report.status(), Status::Converged, "{case}");
        assert!((report.objective() / optimum + 1.0).abs() < 1e-6, "{case}: {report:?}");
        let expected: Vec<f64> = from_value(case["values"].clone()).unwrap();
        assert_close(&values(&model, &x)[..expected.len()], &expected, 2e-3);
    }
}

#[test]
fn a_change_of_unit_changes_nothing() {
    let (_, x, y) = reference();
    for (basis, loss) in ["rbf", "sum(rbf + linear):p=1.5"]
        .into_iter()
        .flat_map(|it| OF_VALUES.map(|loss| (it, loss)))
    {
        let in_unit = |unit: f64| {
            let y = Vec::from_iter(y.iter().map(|y| y * unit));
            let (plan, examples) = posed(basis, loss, &x, &y, None);
            Vec::from_iter(
                values(&plan.fit(&examples).unwrap(), &x).iter().map(|value| value / unit),
            )
        };
        [1e-9, 1e12].into_iter().for_each(|unit| assert_close(&in_unit(unit), &in_unit(1.0), 0.02));
    }
}

#[test]
fn the_size_of_a_wild_target_does_not_move_a_huber_fit() {
    let (_, x, mut y) = reference();
    for basis in ["rbf", "sum(rbf + linear):p=1.5"] {
        let [near, far] = [1e3, 1e12].map(|wild| {
            y[7] = wild;
            let (plan, examples) = posed(basis, Loss::AutoHuber, &x, &y, None);
            let model = plan.fit(&examples).unwrap();
            assert_eq!(model.report().status(), Status::Converged, "{basis} and {wild}");
            values(&model, &x)
        });
        assert_close(&near, &far, 0.05);
    }
}

#[test]
fn constant_targets_give_their_constant() {
    let x = line(&[0.0, 1.0, 1.0, 3.0]);
    for loss in OF_VALUES {
        let model = Svr::new(Rbf::default()).loss(loss).fit(&x, &[0.1; 4]).unwrap();
        assert_eq!(model.report().status(), Status::Converged);
        assert_close(&model.predict(&x).unwrap(), &[0.1; 4], 1e-12);
    }
}

#[test]
fn logistic_probabilities_need_no_asking_and_undo_class_weights() -> Result<()> {
    let (x, y) = (line(&[1.0; 10]), [0, 0, 0, 0, 0, 0, 1, 1, 1, 2]);
    for balanced in [false, true] {
        let model = Svc::new(Rbf::default()).loss(Loss::Logistic).balanced(balanced).fit(&x, &y)?;
        assert_close(&model.probabilities(&x)?[..3], &[0.6, 0.3, 0.1], 2e-3);
    }
    Ok(())
}

#[test]
fn limits_and_warm_starts_count_passes() -> Result<()> {
    let (x, y) = blobs(1, 150, 4, 2, 1.0);
    for loss in OF_CLASSES {
        let svc = Svc::new(Rbf::default()).loss(loss).c(100.0);
        let (cut, whole) = (svc.clone().max_iterations(2).fit(&x, &y)?, svc.fit(&x, &y)?);
        assert_eq!(cut.report().status(), Status::IterationLimit);
        // The gap bounds how far the reported dual lies from the optimum.
        assert!(cut.report().objective() >= whole.report().objective() * (1.0 + 1e-6));
        let again = svc.warm_start(&whole).fit(&x, &y)?;
        assert!(2 * again.report().iterations() < whole.report().iterations());
        assert_close(&again.scores(&x)?, &whole.scores(&x)?, 0.01);
    }
    Ok(())
}

#[test]
fn a_search_along_c_scores_as_single_fits_do() -> Result<()> {
    let (_, x, y) = reference();
    for loss in OF_VALUES {
        let scores = |values: &[f64]| -> Result<Vec<f64>> {
            let svr = Svr::new(Rbf::default()).loss(loss).tolerance(1e-9);
            let tuned = GridSearch::new(svr).grid("C", values.to_vec()).folds(2).fit(&x, &y)?;
            let scores = || tuned.candidates().iter().map(|it| it.scores());
            let is_quantile = matches!(loss, Loss::Quantile(_));
            assert!(scores().all(|it| (it.metric() == Metric::Pinball) == is_quantile));
            Ok(scores().map(|it| it.mean()).collect())
        };
        let single = [scores(&[0.1])?, scores(&[1.0])?, scores(&[30.0])?].concat();
        assert_close(&scores(&[0.1, 1.0, 30.0])?, &single, 1e-3);
    }
    Ok(())
}

#[test]
fn a_loss_is_refused_where_it_cannot_work() {
    let (x, y) = blobs(0, 20, 2, 2, 1.0);
    let logistic = |spec: &str| Svc::new(spec.parse::<AnyKernel>().unwrap()).loss(Loss::Logistic);
    assert_refused(logistic("sigmoid").fit(&x, &y), "positive definite");
    assert_refused(logistic("rbf").hard_margin().fit(&x, &y), "does not go with `hard_margin`");
    assert_refused(logistic("rbf").loss(Loss::Squared).fit(&x, &y), "is for quantities");
    let on_nodes = BanachSvc::new("rbf:p=1.5".parse::<AnySpace>().unwrap()).loss(Loss::Logistic);
    assert_refused(on_nodes.fit(&x, &y), "a space with nodes");
    assert_refused(
        Svr::new(Rbf::default()).loss(Loss::Huber(0.0)).fit(&x, &[0.0; 20]),
        "delta must",
    );
    for (spec, words) in
        [("hubert", "no loss"), ("quantile:q=1", "below 1"), ("squared:q=1", "no parameter")]
    {
        assert_refused(spec.parse::<Loss>(), words);
    }
}
