//! A kernel SVM in cells.

use rkbs_kernel::kernels::Rbf;
use rkbs_kernel::{Points, Result};
use rkbs_solver::{Classifier, Regressor, Status, Svc, Svr, WarningKind};
use serde_json::{Value, json};

use crate::{assert_close, assert_refused, blobs, line, warning};

#[test]
fn cells_nearly_agree_with_one_fit_and_say_what_is_certified() -> Result<()> {
    let (all, labels) = blobs(1, 8000, 3, 3, 1.0);
    let (x, y) = (all.gather(0..4000), labels[..4000].to_vec());
    let svc = Svc::new(Rbf::default());
    let (whole, cut) = (svc.fit(&x, &y)?, svc.cell_rows(1000).probability(true).fit(&x, &y)?);
    let (later, truth) = (all.gather(4000..8000), &labels[4000..]);
    let [ours, best] = [&cut, &whole].map(|model| {
        model.predict(&later).unwrap().iter().zip(truth).filter(|(a, b)| a == b).count()
    });
    assert!(ours + 60 > best, "{ours} {best}");
    assert_eq!(cut.report().status(), Status::Converged);
    let note = warning(cut.report(), WarningKind::Assumption);
    assert!(note.contains("4 cells") && note.contains("not the whole"), "{note}");
    let loaded = Classifier::<usize>::from_json(cut.to_json()?)?;
    assert_eq!(loaded.probabilities(&x)?, cut.probabilities(&x)?);
    assert_eq!(loaded.scores(&x.gather(7..8))?, cut.scores(&x)?[21..24]);
    Ok(())
}

#[test]
fn an_answer_does_not_jump_at_a_cut() -> Result<()> {
    let places = Vec::from_iter((0..400).map(|at| f64::from(at) / 40.0));
    let y = Vec::from_iter(places.iter().map(|x| x.sin() + 0.5 * (1e4 * x).sin()));
    let model = Svr::new(Rbf::with_gamma(1.0)).cell_rows(50).fit(&line(&places), &y)?;
    let fine = Vec::from_iter((0..10_000).map(|at| f64::from(at) / 1000.0));
    let values = model.predict(&line(&fine))?;
    assert_close(&values[1..], &values[..9999], 0.004);
    assert_close(&values, &Vec::from_iter(fine.iter().map(|x| x.sin())), 0.25);
    assert!(model.predict(&line(&[-1e300, 1e300]))?.iter().all(|value| value.is_finite()));
    Ok(())
}

#[test]
fn cells_of_one_class_rare_classes_and_equal_rows_are_fitted() -> Result<()> {
    let x = line(&Vec::from_iter((0..600).map(|at| f64::from(at) / 10.0)));
    let y = Vec::from_iter((0..600).map(|at| if (100..104).contains(&at) { 2 } else { at / 300 }));
    let svc = Svc::new(Rbf::with_gamma(4.0)).c(1000.0).cell_rows(60);
    assert_eq!(svc.fit(&x, &y)?.predict(&x)?, y);
    let equal = Points::from_vec(vec![1.0; 600], 1)?;
    assert_eq!(svc.fit(&equal, &y)?.predict(&line(&[1.0]))?, [1]);
    Ok(())
}

#[test]
fn damaged_cuts_and_senseless_sizes_are_refused() -> Result<()> {
    let (x, y) = blobs(2, 100, 2, 2, 1.0);
    let y = Vec::from_iter(y.iter().map(|&y| y as f64));
    let svr = Svr::new(Rbf::default());
    let saved: Value =
        serde_json::from_str(&svr.clone().cell_rows(50).fit(&x, &y)?.to_json()?).unwrap();
    for (place, value) in [
        ("count", json!(3)),
        ("tree/cut/reach", json!(0.0)),
        ("tree/cut/sides/1/cell/number", json!(u64::MAX)),
    ] {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(&format!("/model/functions/cells/{place}")).unwrap() = value;
        assert_refused(
            Regressor::<rkbs_kernel::Point>::from_json(damaged.to_string()),
            "inconsistent",
        );
    }
    assert_refused(svr.cell_rows(0).fit(&x, &y), "at least 10");
    Ok(())
}
