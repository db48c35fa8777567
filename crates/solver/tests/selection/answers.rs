//! Intervals and reasons, on data whose truth is known.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rkbs_kernel::Points;
use rkbs_kernel::kernels::{Linear, Polynomial, Rbf};
use rkbs_solver::explain::Reasons;
use rkbs_solver::{Loss, OneClassSvm, ParzenDensity, Regressor, Scaling, Svr, TableRegressor};
use rkbs_table::{Column, Table};

use crate::{assert_near, assert_refused, blobs};

/// Between −1 and 1.
fn uniform(rows: usize, columns: usize, seed: u64) -> Points {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let values = (0..rows * columns).map(|_| random.random_range(-1.0..1.0));
    Points::from_vec(values.collect(), columns).unwrap()
}

/// A line in the first feature, with skewed noise that is four times as wide where the second is positive.
fn uneven(rows: usize, seed: u64) -> (Points, Vec<f64>) {
    let (x, noise) = (uniform(rows, 3, seed), uniform(rows, 1, seed + 100));
    let y = x.iter().zip(noise.iter()).map(|(x, noise)| {
        10.0 * x.get(0)
            + if x.get(1) > 0.0 { 4.0 } else { 1.0 } * (noise.get(0).powi(2) - 1.0 / 3.0)
    });
    (x.clone(), y.collect())
}

fn total(reasons: &Reasons) -> f64 {
    reasons.baseline + reasons.rest + reasons.leading.iter().map(|it| it.effect).sum::<f64>()
}

fn effect(reasons: &Reasons, column: usize) -> f64 {
    reasons.leading.iter().find(|reason| reason.column == column).unwrap().effect
}

#[test]
fn intervals_widen_where_errors_do_and_each_tail_gets_its_share() {
    let ((x, y), (later, truth)) = (uneven(800, 1), uneven(2000, 2));
    let model = Svr::new(Linear).loss(Loss::Squared).probability(true).fit(&x, &y).unwrap();
    let model = Regressor::from_json(model.to_json().unwrap()).unwrap();
    for level in [0.5, 0.9] {
        let bounds = model.predict_interval(&later, level).unwrap();
        let widths = [false, true].map(|is_noisy| {
            let rows = (0..later.len()).filter(|&row| (later.row(row).get(1) > 0.0) == is_noisy);
            let rows = Vec::from_iter(rows);
            let mean = |of: &dyn Fn(usize) -> f64| {
                rows.iter().map(|&row| of(row)).sum::<f64>() / rows.len() as f64
            };
            let below = mean(&|row| f64::from(truth[row] < bounds[row][0]));
            let above = mean(&|row| f64::from(truth[row] > bounds[row][1]));
            assert_near(&[below, above], &[(1.0 - level) / 2.0; 2], 0.08);
            mean(&|row| bounds[row][1] - bounds[row][0])
        });
        assert_near(&[widths[1] / widths[0]], &[4.0], 0.3);
    }
}

#[test]
fn intervals_follow_the_rows_that_have_weight() {
    let (x, noise) = (uniform(200, 1, 3), uniform(200, 1, 4));
    let is_wild = |row: usize| row >= 100;
    let y = (0..200).map(|row| noise.row(row).get(0) * if is_wild(row) { 100.0 } else { 1.0 });
    let weights = Vec::from_iter((0..200).map(|row| if is_wild(row) { 1e-3 } else { 1.0 }));
    let model = Svr::new(Linear).loss(Loss::Squared).probability(true);
    let model = model.fit_weighted(&x, &Vec::from_iter(y), &weights).unwrap();
    assert_near(&model.predict_interval(&x, 0.8).unwrap()[0], &[-0.8, 0.8], 0.35);
    assert_refused(model.predict_interval(&x, 0.99), "199 held-out rows, but the model has 100");
}

#[test]
fn a_level_needs_enough_rows() {
    let fit = |rows| {
        let (x, y) = uneven(rows, 5);
        TableRegressor::new().fit(&x, &y).unwrap()
    };
    let (model, x) = (fit(19), uniform(1, 3, 6));
    let [lower, upper] = model.predict_interval(&x, 0.9).unwrap()[0];
    assert!(lower < upper);
    assert_refused(model.predict_interval(&x, 0.95), "39 held-out rows, but the model has 19");
    assert_refused(model.predict_interval(&x, 90.0), "between 0 and 1");
    assert_refused(fit(6).predict_interval(&x, 0.5), "too few rows");
}

#[test]
fn reasons_recover_an_additive_function() {
    let numbers = uniform(240, 3, 7);
    let column = |at| Vec::from_iter(numbers.rows().map(|row| row.get(at)));
    let terms = |row: usize| {
        let x = numbers.row(row);
        [3.0 * x.get(0), 4.0 * x.get(1).powi(2), 0.0, [0.0, 1.0, 5.0][row % 3]]
    };
    let y = Vec::from_iter((0..240).map(|row| terms(row).iter().sum::<f64>()));
    let table = Table::new([
        Column::numbers("line", column(0)),
        Column::numbers("bowl", column(1)),
        Column::numbers("idle", column(2)),
        Column::cells("colour", ["red", "green", "blue"].repeat(80)),
    ]);
    let x = table.unwrap().points().clone();
    let model = TableRegressor::new().fit(&x, &y).unwrap();
    let means = [0, 1, 2, 3].map(|at| (0..240).map(|row| terms(row)[at] / 240.0).sum::<f64>());
    let some = x.select(&[0, 1, 2, 3, 4, 5]).unwrap();
    let (found, predictions) = (model.reasons(&some, 9).unwrap(), model.predict(&some).unwrap());
    for (row, reasons) in found.iter().enumerate() {
        let truth = [0, 1, 2, 3].map(|at| terms(row)[at] - means[at]);
        assert_near(&[0, 1, 2, 3].map(|at| effect(reasons, at)), &truth, 0.1);
        assert_near(&[total(reasons), reasons.rest], &[predictions[row], 0.0], 1e-9);
    }
    let alone = rkbs_solver::with_threads(1, || model.reasons(&x.select(&[4]).unwrap(), 9));
    assert_eq!(alone.unwrap().unwrap(), found[4..5]);
}

#[test]
fn two_columns_share_what_they_only_do_together() {
    let grid = Vec::from_iter((0..9).map(|at| [f64::from(at / 3 - 1), f64::from(at % 3 - 1)]));
    let (x, y) =
        (Points::from_rows(&grid).unwrap(), Vec::from_iter(grid.iter().map(|[a, b]| a * b)));
    let kernel = Polynomial::new(2);
    let model = Svr::new(kernel).loss(Loss::Squared).c(1e4).fit(&x, &y).unwrap();
    let found = &model.reasons(&Points::from_rows(&[[4.0, 4.0]]).unwrap(), 2).unwrap()[0];
    assert_near(&[effect(found, 0), effect(found, 1)], &[8.0, 8.0], 0.1);
}

#[test]
fn an_outlier_among_many_columns_is_told_by_the_two_that_make_it() {
    let model = OneClassSvm::new(Rbf::default()).fit(&uniform(60, 300, 8)).unwrap();
    let mut row = uniform(1, 300, 9).get(0).unwrap().to_vec();
    (row[17], row[250]) = (90.0, -90.0);
    let row = Points::from_vec(row, 300).unwrap();
    let found = &model.reasons(&row, 2).unwrap()[0];
    let score = model.scores(&row).unwrap()[0];
    assert_near(&[effect(found, 17) / score, effect(found, 250) / score], &[0.5, 0.5], 0.15);
    assert_near(&[total(found)], &[score], 1e-9);
}

#[test]
fn past_two_classes_reasons_add_up_to_the_odds_of_the_predicted_one() {
    let (x, y) = blobs(60, 3);
    let model = ParzenDensity::new(Rbf::with_sigma(1.0)).scaling(Scaling::Standard);
    let (model, some) = (model.fit(&x, &y).unwrap(), x.select(&[0, 1, 2]).unwrap());
    let chances = model.probabilities(&some).unwrap();
    let best = chances.chunks(3).map(|row| row.iter().copied().fold(0.0, f64::max));
    let totals = Vec::from_iter(model.reasons(&some, 1).unwrap().iter().map(total));
    assert_near(&totals, &Vec::from_iter(best.map(|p| (p / (1.0 - p)).ln())), 1e-9);
    assert_refused(model.reasons(&some, 0), "number of reasons");
}
