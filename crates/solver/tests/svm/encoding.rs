//! Tables with categories and missing values.

use rkbs_kernel::kernels::{Linear, Precomputed, Rbf};
use rkbs_kernel::space::Region;
use rkbs_kernel::{Cell, Point};
use rkbs_solver::selection::CrossValidation;
use rkbs_solver::two_sample::{Mmd, TwoSampleTest};
use rkbs_solver::{Classifier, Scaler, Scaling, Svc};
use rkbs_table::{Column, Table};

use super::*;

const GAP: f64 = f64::NAN;

fn category<'a>(cells: impl IntoIterator<Item = &'a str>) -> Column {
    Column::category("", cells)
}

fn points<const N: usize>(columns: [Column; N]) -> Points {
    Table::new(columns).unwrap().points().clone()
}

fn table(numbers: &[f64], words: &str) -> Points {
    points([Column::numbers("", numbers.to_vec()), category(words.split(' '))])
}

fn rows(points: &Points) -> Vec<Vec<f64>> {
    points.iter().map(|point| point.to_vec()).collect()
}

#[test]
fn gaps_take_the_median_and_a_flag_and_levels_are_matched_by_name() {
    let scaler =
        Scaler::fit(Scaling::None, &table(&[0.0, GAP, 9.0, 4.0, 1.0], "b a ? b b")).unwrap();
    let later = table(&[GAP, 7.0, 0.0], "? new b");
    let expected =
        [[2.5, 1.0, 1.0, 0.0, 0.0], [7.0, 0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0, 1.0]];
    assert_eq!(rows(&scaler.transform(&later).unwrap()), expected);

    let encoder = scaler.encoder();
    let names = encoder.feature_names(&["n".into(), "c".into()]);
    assert_eq!(names, ["n", "n=(missing)", "c=(missing)", "c=a", "c=b"]);
    assert_eq!([0, 1].map(|column| encoder.features_of(column)), [0..2, 2..5]);
    assert_eq!([0, 1, 2, 4].map(|at| encoder.is_measure(at)), [true, false, false, false]);
    assert_eq!(encoder.unseen(&later, 1), [Cell::Level("new")]);
}

#[test]
fn numbers_are_standardised_and_indicators_are_not() {
    let x = table(&[1.0, 1.0, 5.0, 5.0], "a b b b");
    let scaled = Scaler::fit(Scaling::Standard, &x).unwrap().transform(&x).unwrap();
    assert_eq!(rows(&scaled)[..3], [[-1.0, 1.0, 0.0], [-1.0, 0.0, 1.0], [1.0, 0.0, 1.0]]);
}

#[test]
fn a_table_without_gaps_still_fills_a_later_one_but_plain_points_cannot() {
    let column = |numbers: &[f64]| Points::from_cells(numbers.into(), vec![None]).unwrap();
    let svc = Svc::new(Linear);
    let model = svc.fit(&column(&[1.0, 2.0, 7.0]), &[0, 0, 1]).unwrap();
    assert_eq!(model.scores(&column(&[GAP])), model.scores(&line(&[2.0])));
    let plain = svc.fit(&line(&[1.0, 2.0, 7.0]), &[0, 0, 1]).unwrap();
    assert_refused(plain.scores(&column(&[GAP])), "no table");
}

#[test]
fn a_coded_level_is_found_however_its_number_is_written() {
    let scaler = Scaler::fit(Scaling::None, &table(&[0.0; 3], "2 04 more")).unwrap();
    let expected = [[0.0, 0.0, 1.0, 0.0], [0.0, 1.0, 0.0, 0.0]];
    for later in [table(&[0.0; 2], "2.0 4"), Points::from_rows(&[[0.0, 2.0], [0.0, 4.0]]).unwrap()]
    {
        assert_eq!(rows(&scaler.transform(&later).unwrap()), expected);
    }
    let swapped = points([category(["tall"]), category(["2"])]);
    assert_refused(scaler.transform(&swapped), "\"tall\", but held numbers");
    let words = Scaler::fit(Scaling::None, &table(&[0.0; 2], "a b")).unwrap();
    assert_refused(words.transform(&Points::from_rows(&[[0.0, 1.0]]).unwrap()), "held words");
}

#[test]
fn thousands_of_levels_are_pooled_and_stay_sparse() {
    let name = |row: usize| format!("z{}", if row < 9000 { row % 3000 } else { row });
    let names = Vec::from_iter((0..12_000).map(name));
    let x = points([Column::category("", &names)]);
    let encoded = Scaler::fit(Scaling::Standard, &x).unwrap().transform(&x).unwrap();
    assert!(encoded.is_sparse());
    assert_eq!((encoded.features(), encoded.non_zeros()), (1001, 12_000));
    assert_eq!(encoded.rows().filter(|row| row.get(1000) == 1.0).count(), 9000);
}

#[test]
fn a_model_takes_raw_rows_in_any_form_and_after_saving() {
    let x = table(&[1.0, GAP, 3.0, 4.0, 5.0, 6.0], "a b a b ? b");
    let y = [0, 1, 0, 1, 0, 1];
    let model = Svc::new(Rbf::default()).c(10.0).scaling(Scaling::Standard).fit(&x, &y).unwrap();
    assert_eq!((model.features(), model.predict(&x).unwrap()), (2, y.to_vec()));
    let loaded = Classifier::<i32>::from_json(model.to_json().unwrap()).unwrap();
    assert_eq!(loaded.scores(&x), model.scores(&x));
    let mixed: Vec<Point> =
        [table(&[GAP, 2.0], "b b"), x.clone()].iter().flat_map(|x| x.get(0)).collect();
    assert_eq!(model.scores(&mixed), model.scores(&x.select(&[1, 0]).unwrap()));
}

#[test]
fn each_fold_has_an_encoder_of_its_own() {
    // Rare levels are known only to some folds, and a fold's width sets its default gamma.
    let words = "a b c a b d a b e a b f";
    let x = table(&[1.0, 2.0, GAP, 4.0, 9.0, 6.0, 3.0, 8.0, GAP, 1.0, 7.0, 2.0], words);
    let y = Vec::from_iter((0..12).map(|row| f64::from(row % 3)));
    let folds = rkbs_solver::selection::Folds::shuffled(12, 3, 0).unwrap();
    let svr = rkbs_solver::Svr::new(Rbf::default()).scaling(Scaling::None).tolerance(1e-9);
    let svr = svr.c(1.0).epsilon(0.1);
    let scores = CrossValidation::new(svr.clone()).with_folds(folds.clone()).run(&x, &y).unwrap();
    let error_of = |fold: usize| {
        let learned = folds.training(fold);
        let held = folds.held_out(fold);
        let learn = x.select(&learned).unwrap();
        let scaler = Scaler::fit(Scaling::None, &learn).unwrap();
        let targets = Vec::from_iter(learned.iter().map(|&row| y[row]));
        let model = svr.fit(&scaler.transform(&learn).unwrap(), &targets).unwrap();
        let values = model.predict(&scaler.transform(&x.select(held).unwrap()).unwrap()).unwrap();
        held.iter().zip(values).map(|(&row, value)| (value - y[row]).powi(2)).sum::<f64>() / 12.0
    };
    assert_close(&[scores.mean()], &[(0..3).map(error_of).sum()], 1e-6);
}

#[test]
fn two_samples_share_one_encoder() {
    let a = table(&[1.0; 12], "a a a a a a a a a a a b");
    let b = table(&[1.0; 12], "c c c c c c c c c c c b");
    let result = TwoSampleTest::combined().kernel(Rbf::default()).run(&a, &b).unwrap();
    assert!(result.reject());
    let sides = result.witness().unwrap().scores(&table(&[1.0, 1.0], "c a")).unwrap();
    assert!(sides[0] < 0.0 && sides[1] > 0.0);
}

#[test]
fn what_needs_plain_numbers_refuses_a_raw_set() {
    let x = table(&[1.0, GAP], "a b");
    assert_refused(Region::around(&x), "categories or missing values");
    assert_refused(Precomputed::rows(&x), "categories or missing values");
    assert_refused(Svc::new(Precomputed).fit(&x, &[0, 1]), "categories or missing values");
    assert_refused(Mmd::new(Rbf::default()).between(&x, &x), "categories or missing values");
    assert_refused(rkbs_kernel::check_kernel(&Linear, &x), "categories or missing values");
}

fn customers(ids: &[&str], ages: &[&str], plans: &[&str]) -> [Column; 3] {
    [Column::cells("id", ids), Column::cells("age", ages), Column::cells("plan", plans)]
}

#[test]
fn a_model_knows_the_columns_of_its_table_and_finds_them_in_a_later_one() {
    let plans = ["basic", "plus", "max"].repeat(2);
    let ids = ["A", "B", "C", "D", "E", "F"];
    let x = Table::new(customers(&ids, &["20", "21", "?", "23", "24", "25"], &plans)).unwrap();
    assert!(x.warnings()[0].to_string().starts_with("left out column \"id\""));
    let model = Svc::new(Linear).c(100.0).fit(&x, &[0, 1, 0, 0, 1, 0]).unwrap();
    assert_eq!(model.schema().feature_names.as_ref().unwrap(), &["age", "plan"]);

    // By their own cells, these plans would be left out as IDs.
    let [id, age, plan] = customers(&["G", "G", "G"], &["22", "22", ""], &["plus", "max", "basic"]);
    let later = Table::new([plan.clone(), id.clone(), age.clone()]).unwrap();
    assert_eq!(model.predict(&later).unwrap(), [1, 0, 0]);
    let told = Table::for_model(model.schema(), 2, [plan, id.clone(), age.clone()]).unwrap();
    assert_eq!(model.scores(&told), model.scores(&later));
    assert_refused(model.predict(&Table::new([id, age]).unwrap()), "lacking or ignored: \"plan\"");
}

#[test]
fn a_table_refuses_what_a_file_would() {
    let sizes = Column::cells("size", ["1", "1,234", "2,345"]);
    assert_refused(Table::new([sizes]), "row 1, column \"size\": the comma in \"1,234\"");
    assert_refused(Table::new([Column::numbers("a", [1]), Column::numbers("b", [1, 2])]), "length");
    assert_refused(Table::new([]), "needs a column");
}
