//! Budgets, progress and cancellation.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use rkbs_kernel::ErrorKind;
use rkbs_kernel::kernels::AnyKernel;
use rkbs_solver::{Progress, Status, Svc, WarningKind};

use crate::{blobs, warning};

#[test]
fn the_cache_changes_no_optimum() {
    let (x, y) = blobs(3, 1200, 100, 2, 1.0);
    let fit = |megabytes| Svc::new(AnyKernel::default()).cache_mb(megabytes).fit(&x, &y).unwrap();
    let [none, small, large] =
        [0.0, 1.0, 5000.0].map(|megabytes| fit(megabytes).report().objective());
    assert!((none / large - 1.0).abs() < 1e-6 && (small / large - 1.0).abs() < 1e-6);
}

#[test]
fn the_observer_sees_progress_and_can_cancel() {
    let (x, y) = blobs(4, 600, 3, 4, 1.0);
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let svc = Svc::new(AnyKernel::default()).observer(move |progress: Progress| {
        log.lock().unwrap().push(progress);
        ControlFlow::Continue(())
    });
    svc.fit(&x, &y).unwrap();
    let seen = seen.lock().unwrap();
    assert_eq!(seen.last().map(|last| (last.done, last.total)), Some((6, 6)));
    assert!(seen.iter().any(|progress| progress.gap == Some(2.0)));

    let stop = |progress: Progress| {
        if progress.done == 2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert_eq!(svc.threads(1).observer(stop).fit(&x, &y).unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn a_spent_budget_reports_the_true_gap() {
    let (x, y) = blobs(5, 800, 3, 2, 1.0);
    let model = Svc::new(AnyKernel::default()).max_iterations(50).fit(&x, &y).unwrap();
    let report = model.report();
    assert_eq!((report.status(), report.iterations()), (Status::IterationLimit, 50));
    assert!((crate::optimality::audit(&model, &x, &y, &[1.0; 800]).0 - report.gap()).abs() < 1e-6);
    assert!(warning(report, WarningKind::NotConverged).contains("more iterations"));
}

#[test]
fn a_tolerance_below_rounding_stalls() {
    let (x, y) = blobs(6, 300, 3, 2, 1.0);
    let model = Svc::new(AnyKernel::default()).c(10.0).tolerance(1e-300).fit(&x, &y).unwrap();
    assert_eq!(model.report().status(), Status::Stalled);
    assert!(model.report().gap() < 1e-10);
}
