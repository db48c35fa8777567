//! The table model.

use rkbs_kernel::kernels::Rbf;
use rkbs_kernel::{Point, Points};
use rkbs_solver::{
    BanachParzen, BanachSvc, Loss, Regressor, Scaling, Status, Svr, TableClassifier,
    TableRegressor, WarningKind, with_threads,
};

use crate::{assert_all_near, assert_near, assert_refused, normal, space};

/// Of eight columns, the first two decide, the second through a threshold.
fn table(rows: usize, seed: u64) -> (Points, Vec<f64>) {
    let x = normal(rows, 8, 50.0, 10.0, seed);
    let target = |row: Point| (row.get(0) / 5.0).sin() + f64::from(row.get(1) > 55.0);
    let y = x.iter().map(target).collect();
    (x, y)
}

fn noise(rows: usize, seed: u64) -> Vec<f64> {
    normal(rows, 1, 0.0, 1.0, seed).as_slice().unwrap().to_vec()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

fn error(model: &Regressor) -> f64 {
    let (queries, truth) = table(300, 2);
    mean(model.predict(&queries).unwrap().iter().zip(truth).map(|(a, b)| (a - b).abs()))
}

#[test]
fn it_finds_the_columns_that_matter() {
    let (x, y) = table(200, 1);
    let model = TableRegressor::new().fit(&x, &y).unwrap();
    let plain = Svr::new(Rbf::default()).scaling(Scaling::Standard).c(10.0).fit(&x, &y).unwrap();
    assert!(error(&model) < 0.2 * error(&plain), "{} {}", error(&model), error(&plain));

    let parts = model.learned_sum().unwrap().parts();
    assert_near(parts.iter().map(|part| part.share()).sum(), 1.0, 1e-12, "shares");
    let share = |column| parts.iter().find(|part| part.columns() == [column]).unwrap().share();
    assert!((2..8).all(|noise| 5.0 * share(noise) < share(1)), "{parts:?}");

    let loaded = Regressor::from_json(model.to_json().unwrap()).unwrap();
    assert_eq!(loaded.predict(&x).unwrap(), model.predict(&x).unwrap());
    assert_eq!(loaded.learned_sum(), model.learned_sum());
}

#[test]
fn a_low_p_finds_two_useful_columns_among_many() {
    let rows = |count, seed| {
        let x = normal(count, 150, 0.0, 1.0, seed);
        let class = |(row, noise): (Point, f64)| row.get(3) + row.get(17) + 0.35 * noise > 0.0;
        let y = Vec::from_iter(x.iter().zip(noise(count, seed + 9)).map(class));
        (x, y)
    };
    let [(x, y), (queries, truth)] = [rows(300, 1), rows(1000, 2)];
    let labels = TableClassifier::new().fit(&x, &y).unwrap().predict(&queries).unwrap();
    let accuracy = mean(labels.iter().zip(&truth).map(|(a, b)| f64::from(a == b)));
    assert!(accuracy >= 0.88, "{accuracy}");
}

#[test]
fn a_wild_cell_or_target_and_the_targets_unit_change_little() {
    let (x, y) = table(150, 1);
    let clean = TableRegressor::new().fit(&x, &y).unwrap();
    let (mut cells, mut targets) = (x.as_slice().unwrap().to_vec(), y.clone());
    (cells[0], cells[17], targets[5]) = (1e300, -1e9, 1e7);
    let wild = TableRegressor::new().fit(&Points::from_vec(cells, 8).unwrap(), &targets).unwrap();
    assert!(error(&wild) < error(&clean) + 0.05, "{} {}", error(&wild), error(&clean));
    assert!(wild.report().warnings().iter().any(|it| it.kind() == WarningKind::Targets));

    for unit in [1e-40, 1e40] {
        let scaled = Vec::from_iter(y.iter().map(|target| unit * target));
        let values = TableRegressor::new().fit(&x, &scaled).unwrap().predict(&x).unwrap();
        let values = Vec::from_iter(values.iter().map(|value| value / unit));
        assert_all_near(&values, &clean.predict(&x).unwrap(), 0.02, unit);
    }
}

#[test]
fn skewed_targets_keep_their_mean_and_a_quantile_its_share() {
    let x = normal(200, 2, 0.0, 1.0, 4);
    let y = Vec::from_iter(x.iter().zip(noise(200, 5)).map(|(row, it)| (row.get(0) + it).exp()));
    let values = TableRegressor::new().fit(&x, &y).unwrap().predict(&x).unwrap();
    assert_near(mean(values.into_iter()) / mean(y.iter().copied()), 1.0, 0.01, "the mean");
    let high = TableRegressor::new().loss(Loss::Quantile(0.9)).fit(&x, &y).unwrap();
    let below = high.predict(&x).unwrap().into_iter().zip(&y).map(|(a, b)| f64::from(*b <= a));
    assert_near(mean(below), 0.9, 0.05, "the share below");
}

#[test]
fn a_long_tail_is_learned_and_long_tailed_noise_is_not() {
    let x = normal(150, 2, 0.0, 1.0, 4);
    let mut y = Vec::from_iter(x.iter().map(|row| (2.0 * row.get(0)).exp()));
    let top = (0..150).max_by(|&a, &b| y[a].total_cmp(&y[b])).unwrap();
    y[top] *= 3.0;
    let unexplained = |y: &[f64]| {
        let model = TableRegressor::new().fit(&x, y).unwrap();
        let (values, centre) = (model.predict(&x).unwrap(), mean(y.iter().copied()));
        let error = mean(values.iter().zip(y).map(|(a, b)| (a - b).abs()));
        let kinds = Vec::from_iter(model.report().warnings().iter().map(|it| it.kind()));
        (error / mean(y.iter().map(|it| (it - centre).abs())), kinds)
    };
    assert!(unexplained(&y).0 < 0.5, "{:?}", unexplained(&y));
    let (share, kinds) = unexplained(&Vec::from_iter(noise(150, 5).iter().map(|it| it.exp())));
    assert!(share > 0.9, "{share}");
    assert_eq!(kinds, [WarningKind::Weak]);
}

#[test]
fn a_model_without_a_score_says_why() {
    let (x, y) = (normal(30, 1, 0.0, 1.0, 4), Vec::from_iter((0..30).map(|row| row == 7)));
    let model = TableClassifier::new().fit(&x, &y).unwrap();
    assert!(model.validation().is_none());
    assert!(model.report().warnings()[0].to_string().starts_with("the model has no score"));
}

#[test]
fn it_takes_many_classes_weights_and_any_threads() {
    // More rows with weight than a batch holds.
    let (x, values) = table(750, 3);
    let y = Vec::from_iter(values.iter().map(|value| (value + 1.0) as usize));
    let weights = Vec::from_iter((0..750).map(|row| f64::from(row % 3)));
    let svc = BanachSvc::new(space("table"));
    let fit =
        |threads| with_threads(threads, || svc.fit_weighted(&x, &y, &weights).unwrap()).unwrap();
    let model = fit(1);
    assert_eq!(fit(16).to_json().unwrap(), model.to_json().unwrap());
    let unseen = Vec::from_iter((0..750).step_by(3));
    let probabilities = model.probabilities(&x.select(&unseen).unwrap()).unwrap();
    let of_truth = unseen.iter().zip(probabilities.chunks(3)).map(|(&row, all)| all[y[row]]);
    assert!(mean(of_truth) > 0.85);
}

#[test]
fn every_loss_gives_calibrated_probabilities_and_class_weights_only_move_the_labels() {
    let chance = |row: Point| 1.0 / (1.0 + (1.0 - 2.0 * row.get(0)).exp());
    let (x, queries) = (normal(200, 2, 0.0, 1.0, 6), normal(200, 2, 0.0, 1.0, 7));
    // The golden ratio spreads the draws evenly.
    let y = Vec::from_iter(
        x.iter().zip(0..).map(|(row, at)| f64::from(at) * 0.618_034 % 1.0 < chance(row)),
    );
    for loss in [Loss::Logistic, Loss::Hinge, Loss::SquaredHinge] {
        let found =
            TableClassifier::new().loss(loss).fit(&x, &y).unwrap().probabilities(&queries).unwrap();
        let miss =
            mean(found.chunks(2).zip(queries.iter()).map(|(it, row)| (it[1] - chance(row)).abs()));
        assert!(miss < 0.08, "{loss}: {miss}");
    }
    let model = TableClassifier::new().class_weight(true, 4.0).fit(&x, &y).unwrap();
    let (labels, found) = model.predict_with_probabilities(&queries).unwrap();
    assert_eq!(labels, Vec::from_iter(found.chunks(2).map(|it| 4.0 * it[1] > it[0])));
    assert_eq!(found, TableClassifier::new().fit(&x, &y).unwrap().probabilities(&queries).unwrap());

    let nearest = BanachParzen::new(space("table")).fit(&x, &y).unwrap();
    let ends = Points::from_rows(&[[-1.5, 0.0], [1.5, 0.0]]).unwrap();
    assert_eq!(nearest.predict(&ends).unwrap(), [false, true]);
}

#[test]
fn it_survives_tables_with_nothing_to_learn() {
    let tables =
        [vec![[1.0, 2.0]; 16], vec![[0.0, 0.0]; 2], vec![[0.0, 1.0], [1e300, 1.0], [0.0, 1.0]]];
    for rows in tables {
        let x = Points::from_rows(&rows).unwrap();
        let y = Vec::from_iter((0..x.len()).map(|row| row % 2));
        let classifier = TableClassifier::new().fit(&x, &y).unwrap();
        assert_eq!(classifier.report().status(), Status::Converged);
        let constant = TableRegressor::new().fit(&x, &vec![7.0; x.len()]).unwrap();
        assert_all_near(&constant.predict(&x).unwrap(), &vec![7.0; x.len()], 1e-12, "constant");
    }
}

#[test]
fn too_many_rows_of_too_many_classes_are_refused() {
    let y = Vec::from_iter((0..30_000).map(|row| row % 1500));
    assert_refused(TableClassifier::new().fit(&normal(30_000, 1, 0.0, 1.0, 8), &y), "limit");
}

#[test]
fn cells_keep_most_of_the_accuracy_on_any_threads() {
    let (x, y) = table(1200, 1);
    let in_cells = TableRegressor::new().cell_rows(300);
    let fit = |threads| with_threads(threads, || in_cells.fit(&x, &y).unwrap()).unwrap();
    let model = fit(16);
    assert!(fit(1).to_json().unwrap() == model.to_json().unwrap());
    assert!(error(&model) < 0.03, "{}", error(&model));
    assert!(model.validation().unwrap().score > 0.98);
    assert!(model.report().warnings().iter().any(|it| it.to_string().contains("4 cells")));
    let loaded = Regressor::from_json(model.to_json().unwrap()).unwrap();
    assert_eq!(loaded.predict(&x.gather(5..6)).unwrap(), model.predict(&x).unwrap()[5..6]);
}

#[test]
fn cells_take_a_rare_class_and_times() {
    let x = normal(600, 2, 0.0, 1.0, 3);
    let class = |row: Point| if row.get(1) > 1.9 { 2 } else { usize::from(row.get(0) > 0.0) };
    let y = Vec::from_iter(x.iter().map(class));
    let model = TableClassifier::new().cell_rows(100).times((0..600).map(f64::from));
    let model = model.fit(&x, &y).unwrap();
    let ends = Points::from_rows(&[[-1.5, 0.0], [1.5, 0.0], [0.0, 2.5]]).unwrap();
    assert_eq!(model.predict(&ends).unwrap(), [0, 1, 2]);
    assert!(model.validation().unwrap().score > 0.95);
}
