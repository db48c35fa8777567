use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rkbs_kernel::Points;
use rkbs_kernel::kernels::{Precomputed, Rbf};
use rkbs_solver::selection::{Confusion, CrossValidation, Folds, GridSearch, Metric};
use rkbs_solver::{Scaler, Scaling, Svc, Svr, WarningKind};

use crate::{assert_near, assert_refused, blobs, fold_scores, pick, wave};

#[test]
fn the_scaler_is_fitted_per_fold_and_a_constant_column_is_harmless() {
    let (x, y) = blobs(90, 2);
    // One far row changes the scaler of every fold that trains on it.
    let rows = x
        .iter()
        .enumerate()
        .map(|(row, point)| [point.get(0), if row == 0 { 1e6 } else { point.get(1) }, 7.0]);
    let rows = Vec::from_iter(rows);
    let x = Points::from_rows(&rows).unwrap();
    let (svc, folds) = (Svc::new(Rbf::with_gamma(0.5)), Folds::stratified(&y, 3, 4).unwrap());
    let by_hand = |fold: usize| {
        let (training, held_out) = (folds.training(fold), folds.held_out(fold));
        let varying = Vec::from_iter(rows.iter().map(|row| [row[0], row[1]]));
        let [learn, test] =
            [&training, held_out].map(|part| Points::from_rows(&pick(&varying, part)).unwrap());
        let scaler = Scaler::fit(Scaling::Standard, &learn).unwrap();
        let model = svc.fit(&scaler.transform(&learn).unwrap(), &pick(&y, &training)).unwrap();
        let labels = model.predict(&scaler.transform(&test).unwrap()).unwrap();
        Confusion::new(&pick(&y, held_out), &labels).unwrap().accuracy()
    };
    let validate = |svc, x| CrossValidation::new(svc).folds(3).seed(4).run(x, &y).unwrap();
    let scores = validate(svc.clone().scaling(Scaling::Standard), &x);
    assert_eq!(fold_scores(&scores), Vec::from_iter((0..3).map(by_hand)));
    let leaked = Scaler::fit(Scaling::Standard, &x).unwrap().transform(&x).unwrap();
    assert_ne!(fold_scores(&scores), fold_scores(&validate(svc.clone(), &leaked)));
}

fn shared_bigrams(a: &str, b: &str) -> f64 {
    let [a, b] = [a, b].map(|word| BTreeSet::from_iter(word.as_bytes().windows(2)));
    a.intersection(&b).count() as f64
}

#[test]
fn strings_cross_validate_like_their_precomputed_matrix() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let y = Vec::from_iter((0..60_u8).map(|row| row % 3));
    let mut word = |&class: &u8| -> String {
        (0..9).map(|_| char::from(b'a' + class + random.random_range(0..3))).collect()
    };
    let words = Vec::from_iter(y.iter().map(&mut word));
    let matrix = words.iter().flat_map(|a| words.iter().map(|b| shared_bigrams(a, b))).collect();
    let matrix = Precomputed::rows(&Points::from_vec(matrix, 60).unwrap()).unwrap();
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let svc = Svc::new(move |a: &String, b: &String| {
        counter.fetch_add(1, Relaxed);
        shared_bigrams(a, b)
    });
    let direct = CrossValidation::new(svc.clone()).run(&words, &y).unwrap();
    let looked_up = CrossValidation::new(Svc::new(Precomputed)).run(&matrix, &y).unwrap();
    assert_eq!(fold_scores(&direct), fold_scores(&looked_up));
    assert!(direct.mean() > 0.8);

    let tuned = GridSearch::new(svc.clone()).fit(&words, &y).unwrap();
    let twin = GridSearch::new(Svc::new(Precomputed)).fit(&matrix, &y).unwrap();
    assert_eq!(tuned.best().parameters(), twin.best().parameters());
    assert_eq!(fold_scores(tuned.best().scores()), fold_scores(twin.best().scores()));
    let model = svc.fit(&words, &y).unwrap();
    let support = model.expansion().unwrap().support_count();
    calls.store(0, Relaxed);
    model.predict(&words[..10]).unwrap();
    assert!(support < 60);
    assert_eq!(calls.load(Relaxed), 10 * support);
}

#[test]
fn a_weight_of_two_is_a_repeated_row() {
    let (x, y) = wave(60);
    let svr = Svr::new(Rbf::with_gamma(1e-4)).c(30.0).epsilon(0.1).tolerance(1e-8);
    let weights = Vec::from_iter((0..60).map(|row| (row % 3) as f64));
    let repeated = |rows: std::ops::Range<usize>| {
        Vec::from_iter(rows.flat_map(|row| std::iter::repeat_n(row, row % 3)))
    };
    let validation = |training, held_out| {
        let folds = Folds::from_splits(60, [(training, held_out)]).unwrap();
        CrossValidation::new(svr.clone()).with_folds(folds).metric(Metric::R2)
    };
    let weighted = validation((0..40).collect(), (40..60).collect()).run_weighted(&x, &y, &weights);
    let plain = validation(repeated(0..40), repeated(40..60)).run(&x, &y);
    assert_near(&[weighted.unwrap().mean()], &[plain.unwrap().mean()], 1e-6);
}

#[test]
fn small_classes_and_wrong_metrics_are_named() {
    let (x, mut y) = blobs(30, 2);
    let validation = CrossValidation::new(Svc::new(Rbf::default()).scaling(Scaling::Standard));
    assert_eq!(validation.clone().folds(100).run(&x, &y).unwrap().folds().len(), 30);
    assert_refused(validation.clone().metric(Metric::Mse).run(&x, &y), "cannot judge a classifier");
    let other_rows = Folds::shuffled(20, 2, 0).unwrap();
    assert_refused(validation.clone().with_folds(other_rows).run(&x, &y), "split 20 rows");
    y[0] = 9;
    let scores = validation.run(&x, &y).unwrap();
    assert_eq!(scores.warnings()[0].kind(), WarningKind::Classes);
    let rare = Vec::from_iter((0..30).map(|row| usize::from(row < 3)));
    assert_refused(validation.clone().metric(Metric::Auc).run(&x, &rare), "use fewer folds");
    let single = Vec::from_iter((0..30).map(|row| usize::from(row == 0)));
    assert_refused(validation.run(&x, &single), "only one class");
}
