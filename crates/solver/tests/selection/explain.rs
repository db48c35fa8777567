//! Permutation importance and partial dependence, on models whose truth is known.

use rkbs_kernel::Points;
use rkbs_kernel::kernels::{Linear, Rbf};
use rkbs_solver::explain::{ColumnValues, Explainer};
use rkbs_solver::selection::Metric;
use rkbs_solver::{Scaling, Svc, Svr};
use rkbs_table::{Column, Table};

use crate::{assert_near, assert_refused, blobs};

#[test]
fn a_category_is_shuffled_whole_and_its_levels_have_their_true_effects() {
    let codes = Vec::from_iter((0..300).map(|row| (row % 4 < 3).then_some(row % 4)));
    let sizes = Vec::from_iter((0..300).map(|row| f64::from(row / 4 % 3)));
    let bonus = |code: Option<u32>| code.map_or(-4.0, |code| [0.0, 1.0, 5.0][code as usize]);
    let y = Vec::from_iter(codes.iter().zip(&sizes).map(|(&code, size)| bonus(code) + 2.0 * size));
    let colours = ["red", "green", "blue", ""].repeat(75);
    let table = Table::new([Column::numbers("size", sizes), Column::cells("colour", colours)]);
    let x = table.unwrap().points().clone();
    let model = Svr::new(Linear).epsilon(0.0).tolerance(1e-6).fit(&x, &y).unwrap();
    let explainer = Explainer::new().metric(Metric::Mse).repeats(60);
    let found = explainer.regressor(&model, &x, Some(&y)).unwrap();

    let [colour, size] = &found.columns[..] else { panic!("there are two columns") };
    // A shuffle adds twice the variance of the column's term.
    assert_near(&[colour.importance, size.importance], &[20.5, 16.0 / 3.0], 0.03);
    let effect = colour.effect.as_ref().unwrap();
    assert_eq!(
        effect.values,
        ColumnValues::Levels(["red", "green", "blue", ""].map(String::from).into())
    );
    assert_near(&effect.means[0], &[2.0, 3.0, 7.0, -2.0], 1e-4);
    let effect = size.effect.as_ref().unwrap();
    assert_eq!(effect.values, ColumnValues::Numbers(vec![0.0, 1.0, 2.0]));
    assert_near(&effect.means[0], &[0.5, 2.5, 4.5], 1e-4);
}

#[test]
fn neither_threads_nor_sparse_storage_change_an_explanation() {
    let (x, y) = blobs(600, 3);
    let values = x.as_slice().unwrap().iter().map(|&value| if value < 0.5 { 0.0 } else { value });
    let x = Points::from_vec(values.collect(), 3).unwrap();
    let sparse = Points::collect(x.rows(), 3, true);
    let model = Svc::new(Rbf::default()).scaling(Scaling::Standard).fit(&x, &y).unwrap();
    let explain = |x, threads| {
        let explain = || Explainer::new().rows(400).classifier(&model, x, Some(&y)).unwrap();
        rkbs_solver::with_threads(threads, explain).unwrap()
    };
    let found = explain(&x, 1);
    assert_eq!(found, explain(&sparse, 16));
    assert!(found.rows == 400 && found.columns[2].column == 2 && found.columns[1].importance > 0.1);
    assert_refused(Explainer::new().classifier(&model, &x, Some(&y[1..])), "599 labels");
}

#[test]
fn of_billions_of_columns_those_in_use_are_shuffled() {
    let indices = Vec::from_iter((0..40_u32).map(|row| row % 2 * 4_000_000_000));
    let x = Points::from_csr(&Vec::from_iter(0..=40), &indices, &[1.0; 40], 4_000_000_001).unwrap();
    let y = Vec::from_iter((0..40).map(|row| row % 2));
    let model = Svc::new(Rbf::with_gamma(1.0)).fit(&x, &y).unwrap();
    let found = Explainer::new().metric(Metric::Auc).classifier(&model, &x, None).unwrap();
    assert!(found.columns.len() == 2 && found.columns.iter().all(|it| it.importance > 0.03));
}
