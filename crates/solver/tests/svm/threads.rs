//! Every estimator on few and many threads, with data large enough to split.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rkbs_kernel::kernels::{AnyKernel, Rbf};
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{Points, Result};
use rkbs_solver::selection::GridSearch;
use rkbs_solver::{BanachParzen, BanachSvc, Classifier, Parzen, ParzenDensity, Regressor};
use rkbs_solver::{Loss, NuSvc, NuSvr, OneClassSvm, Svc, Svr, with_threads};

use crate::blobs;

/// A saved model, and its answers.
type Outcome = Result<(String, Vec<f64>)>;

/// Runs a job on each number of threads, and fails if one hangs or any digit differs.
#[track_caller]
fn assert_alike(counts: &[usize], job: impl Fn() -> Outcome + Send + Sync + 'static) {
    let (sender, receiver) = mpsc::channel();
    let planned = counts.to_vec();
    std::thread::spawn(move || {
        for threads in planned {
            sender.send(with_threads(threads, &job).unwrap().unwrap()).unwrap();
        }
    });
    let mut first = None;
    for threads in counts {
        let outcome = match receiver.recv_timeout(Duration::from_secs(300)) {
            Ok(outcome) => outcome,
            Err(RecvTimeoutError::Timeout) => panic!("it hangs on {threads} threads"),
            Err(RecvTimeoutError::Disconnected) => panic!("it fails on {threads} threads"),
        };
        assert!(*first.get_or_insert(outcome.clone()) == outcome, "{threads} threads differ");
    }
}

const COUNTS: &[usize] = &[1, 3, 16, 64];

fn classified(model: Classifier<usize>, x: &Points) -> Outcome {
    let labels = model.predict(x)?.into_iter().map(|label| label as f64);
    Ok((model.to_json()?, labels.chain(model.scores(x)?).collect()))
}

fn regressed(model: Regressor, x: &Points) -> Outcome {
    Ok((model.to_json()?, model.predict(x)?))
}

#[test]
fn many_classes_of_wide_rows_never_deadlock() {
    let (x, y) = blobs(1, 600, 784, 10, 1.0);
    assert_alike(&[16, 64].repeat(8), move || {
        let model = Svc::new(Rbf::default()).fit(&x, &y)?;
        Ok((format!("{:?}", model.report()), model.scores(&x.gather(0..8))?))
    });
}

#[test]
fn first_predictions_may_come_from_many_threads_at_once() {
    use rayon::prelude::*;
    let (x, y) = blobs(1, 400, 784, 2, 1.0);
    assert_alike(&[16, 64].repeat(2), move || {
        let model = Svc::new(Rbf::with_gamma(0.01)).c(0.01).fit(&x, &y)?;
        let predict = |part: usize| model.predict(&x.gather(8 * part..8 * part + 8)).unwrap()[0];
        Ok((String::new(), (0..50).into_par_iter().map(|part| predict(part) as f64).collect()))
    });
}

#[test]
fn threads_change_no_digit_of_a_classifier() {
    let cases = [
        ("rbf", 12_000, 3, 2, 1.0),
        ("rbf", 1500, 100, 4, 1.0),
        ("rbf", 1500, 900, 2, 0.02),
        ("linear", 3000, 20, 3, 1.0),
    ];
    for (kernel, rows, features, classes, density) in cases {
        let (x, y) = blobs(1, rows, features, classes, density);
        let svc = Svc::new(kernel.parse::<AnyKernel>().unwrap()).cache_mb(3.0);
        assert_alike(COUNTS, move || classified(svc.fit(&x, &y)?, &x));
    }
    let (x, y) = blobs(1, 1500, 100, 2, 1.0);
    let counts = x.as_slice().unwrap().iter().map(|value| (9.0 * value).round()).collect();
    let x = Points::from_vec(counts, 100).unwrap();
    assert_alike(COUNTS, move || classified(Svc::new(Rbf::default()).fit(&x, &y)?, &x));
    let (x, y) = blobs(1, 1000, 900, 20, 0.02);
    let svc = Svc::new(rkbs_kernel::kernels::Linear);
    assert_alike(COUNTS, move || classified(svc.fit(&x, &y)?, &x));
    let (x, y) = blobs(2, 1200, 10, 3, 1.0);
    let svc = NuSvc::new(Rbf::default()).probability(true);
    assert_alike(COUNTS, move || classified(svc.fit(&x, &y)?, &x));
}

#[test]
fn threads_change_no_digit_of_a_regression_or_a_detector() {
    let (x, y) = blobs(2, 3000, 4, 5, 1.0);
    let y: Vec<f64> = y.into_iter().map(|class| class as f64).collect();
    assert_alike(COUNTS, move || {
        let fixed = regressed(Svr::new(Rbf::default()).fit(&x, &y)?, &x)?;
        let found = regressed(NuSvr::new(Rbf::default()).fit(&x, &y)?, &x)?;
        let detector = OneClassSvm::new(Rbf::default()).fit(&x)?;
        let answers = [fixed.1, found.1, detector.scores(&x)?].concat();
        Ok((fixed.0 + &found.0 + &detector.to_json()?, answers))
    });
}

#[test]
fn threads_change_no_digit_of_a_parzen_rule_or_in_a_space() {
    let space = || "rbf:sigma=2,p=1.5,nodes=64".parse::<AnySpace>().unwrap();
    let (x, y) = blobs(3, 2000, 6, 3, 1.0);
    assert_alike(COUNTS, move || {
        let models = [
            Parzen::new(Rbf::default()).fit(&x, &y)?,
            ParzenDensity::new(Rbf::default()).fit(&x, &y)?,
            BanachParzen::new(space()).fit(&x, &y)?,
            BanachSvc::new(space()).fit(&x, &y)?,
        ];
        let outcomes = models.map(|model| classified(model, &x).unwrap());
        let (files, answers): (String, Vec<Vec<f64>>) = outcomes.into_iter().unzip();
        Ok((files, answers.concat()))
    });
}

#[test]
fn threads_change_no_digit_of_a_search() {
    let (x, y) = blobs(4, 900, 120, 3, 1.0);
    assert_alike(COUNTS, move || {
        let search = GridSearch::new(Svc::new(Rbf::default())).folds(3);
        let tuned = search.grid("C", [0.1, 1.0]).grid("gamma", [0.01, 0.03]).fit(&x, &y)?;
        let scores = tuned.candidates().iter().map(|candidate| candidate.scores().folds());
        let objectives = scores.flatten().map(|fold| fold.as_ref().unwrap().objective);
        Ok((tuned.model().to_json()?, objectives.collect()))
    });
}

#[test]
fn smooth_losses() {
    let (x, y) = blobs(9, 1100, 5, 2, 1.0);
    assert_alike(&[1, 16], move || {
        // The cache holds only a part of the matrix.
        let svc = Svc::new(Rbf::default()).loss(Loss::Logistic).cache_mb(2.0);
        classified(svc.fit(&x, &y)?, &x)
    });
}

#[test]
fn threads_change_no_digit_of_a_linear_model_or_of_cells() {
    for (rows, features, density) in [(40_000, 6, 1.0), (9000, 400, 0.03)] {
        for loss in [Loss::Hinge, Loss::Logistic] {
            let (x, y) = blobs(5, rows, features, 2, density);
            let svc = Svc::new(rkbs_kernel::kernels::Linear).loss(loss);
            assert_alike(&[1, 16], move || classified(svc.fit(&x, &y)?, &x));
        }
    }
    let (x, y) = blobs(6, 9000, 4, 3, 1.0);
    let svc = Svc::new(Rbf::default()).cell_rows(300);
    assert_alike(COUNTS, move || classified(svc.fit(&x, &y)?, &x));
}
