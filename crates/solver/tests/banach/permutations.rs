//! The two-sample test.

use std::ops::ControlFlow;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rkbs_kernel::kernels::{AnyKernel, Rbf};
use rkbs_kernel::{ErrorKind, Points};
use rkbs_solver::two_sample::{Algorithm, Distance, TwoSampleTest};
use rkbs_table::{Column, Table};

use crate::*;

/// One test for each way of computing the distance.
fn every_kind() -> [TwoSampleTest; 5] {
    [
        TwoSampleTest::combined(),
        TwoSampleTest::with_kernel(Rbf::default()),
        TwoSampleTest::new(space("rbf:q=1.5")),
        TwoSampleTest::new(space("rbf:q=4")).algorithm(Algorithm::ClosedForm),
        TwoSampleTest::new(space("laplacian:q=3,nodes=64"))
            .kernel(Rbf::default())
            .space(space("linear")),
    ]
}

#[test]
fn distant_samples_get_the_smallest_p_value() {
    let (a, b) = (normal(20, 1, 0.0, 1.0, 1), normal(20, 1, 100.0, 1.0, 2));
    for test in every_kind() {
        let result = test.permutations(99).run(&a, &b).unwrap();
        assert_eq!((result.p_value(), result.reject()), (0.01, true), "{result:?}");
        let scores = result.witness().unwrap().scores(&column(&[0.0, 100.0])).unwrap();
        assert!(scores[0] > 0.0 && scores[1] < 0.0, "{result:?}");
    }
}

#[test]
fn equal_and_mostly_equal_samples_give_one() {
    let mostly = column(&[&[0.7; 11][..], &[3.7]].concat());
    for test in every_kind() {
        let result = test.run(&column(&[0.7; 7]), &column(&[0.7; 13])).unwrap();
        assert_eq!(result.p_value(), 1.0, "{result:?}");
        assert!(result.distance() <= result.error().max(1e-12), "{result:?}");
        assert_eq!(test.run(&mostly, &column(&[0.7; 12])).unwrap().p_value(), 1.0);
    }
    let mut values = vec![0.0; 50_000];
    values[17] = 3.0;
    let result = TwoSampleTest::new(space("rbf:q=4"))
        .permutations(9)
        .run(&column(&values), &column(&[0.0; 9]))
        .unwrap();
    assert_eq!(result.most_significant().spec(), "rbf:sigma=3,q=4");
    assert!(result.warnings()[0].to_string().contains("at least 19"));
}

#[test]
fn all_methods_rank_the_permutations_alike() {
    let (a, b) = (normal(170, 1, 0.0, 1.0, 1), normal(150, 1, 0.0, 1.0, 2));
    let p_value = |test: TwoSampleTest, a: &Points, b: &Points| {
        test.permutations(1500).run(a, b).unwrap().p_value()
    };
    let by = |spec, algorithm| TwoSampleTest::new(space(spec)).algorithm(algorithm);
    let expected = p_value(TwoSampleTest::with_kernel(Rbf::with_sigma(1.0)), &a, &b);
    assert!(expected > 0.01 && expected < 0.99, "{expected}");
    assert_near(p_value(by("rbf:sigma=1", Algorithm::Quadrature), &a, &b), expected, 1e-3, "nodes");
    assert_eq!(p_value(by("rbf:sigma=1", Algorithm::ClosedForm), &a, &b), expected);
    let (a, b) = (a.gather(0..14), b.gather(0..11));
    let expected = p_value(by("mgf:q=4", Algorithm::ClosedForm), &a, &b);
    assert_near(p_value(by("mgf:q=4", Algorithm::Quadrature), &a, &b), expected, 1e-3, "q = 4");
}

#[test]
fn the_p_value_approaches_the_exact_one() {
    // Of the ten ways to pick two of these five, two have means as far apart as the observed.
    let test = TwoSampleTest::new(space("linear:q=3")).permutations(20_000);
    let result = test.run(&column(&[1.0, 2.0]), &column(&[3.0, 4.0, 5.0])).unwrap();
    assert_near(result.p_value(), 0.2, 0.01, "exact");
    assert!(result.warnings()[0].to_string().contains("injective"));
}

#[test]
fn threads_change_no_digit() {
    let (a, b) = (normal(17, 4, 0.0, 1.0, 1), normal(11, 4, 0.3, 1.0, 2));
    for test in every_kind() {
        let [one, three] = [1, 3].map(|threads| {
            rkbs_solver::with_threads(threads, || {
                test.clone().permutations(99).run(&a, &b).unwrap()
            })
            .unwrap()
        });
        assert_eq!(format!("{one:?}"), format!("{three:?}"));
    }
}

#[test]
fn the_combined_test_keeps_its_level() {
    let test = TwoSampleTest::combined().permutations(39).alpha(0.2);
    let rejects = |&seed: &u64| {
        let (a, b) = (normal(12, 1, 0.0, 1.0, 2 * seed), normal(20, 1, 0.0, 1.0, 2 * seed + 1));
        test.clone().seed(seed).run(&a, &b).unwrap().reject()
    };
    let rejections = (0..300).filter(rejects).count();
    assert!((40..=80).contains(&rejections), "{rejections}");
}

#[test]
fn a_large_q_finds_a_ripple_that_the_mmd_misses() {
    let rejections = |q: u32| {
        let test = TwoSampleTest::new(space(&format!("rbf:sigma=1/3,q={q}"))).permutations(99);
        let rejects = |&seed: &u64| {
            let (draws, mut random) =
                (normal(600, 1, 0.0, 1.0, 1000 + seed), ChaCha8Rng::seed_from_u64(seed));
            let kept = |x: &f64| 1.45 * random.random::<f64>() < 1.0 + 0.45 * (6.0 * x).sin();
            let rippled: Vec<f64> = draws.rows().map(|x| x.get(0)).filter(kept).take(200).collect();
            test.run(&normal(200, 1, 0.0, 1.0, 2000 + seed), &column(&rippled)).unwrap().reject()
        };
        (0..60).filter(rejects).count()
    };
    assert!(rejections(16) >= 2 * rejections(2).max(10));
}

#[test]
fn strings_are_compared_by_a_kernel() {
    let shared_bigrams = |a: &String, b: &String| {
        let pairs =
            a.as_bytes().windows(2).flat_map(|x| b.as_bytes().windows(2).map(move |y| x == y));
        pairs.filter(|&same| same).count() as f64
    };
    let words = |stem: &str| Vec::from_iter((0..12).map(|number| format!("{stem}{number}")));
    let result = TwoSampleTest::with_kernel(shared_bigrams)
        .permutations(99)
        .run(&words("banana"), &words("cherry"))
        .unwrap();
    assert_eq!(result.p_value(), 0.01);
    let scores =
        result.witness().unwrap().scores(&["bandana".to_string(), "sherry".to_string()]).unwrap();
    assert!(scores[0] > 0.0 && scores[1] < 0.0);
}

#[test]
fn bad_settings_are_refused_and_an_observer_can_cancel() {
    let a = normal(9, 1, 0.0, 1.0, 1);
    assert_refused(TwoSampleTest::combined().alpha(f64::NAN).run(&a, &a), "NaN");
    assert_refused(TwoSampleTest::combined().permutations(usize::MAX).run(&a, &a), "limit");
    assert_refused(TwoSampleTest::combined().tolerance(0.0).run(&a, &a), "tolerance");
    for test in every_kind() {
        let stopped = test.observer(|_| ControlFlow::Break(())).run(&a, &a);
        assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

fn column_p_values(a: &Points, b: &Points, permutations: usize) -> Vec<(usize, f64)> {
    let test = TwoSampleTest::new(space("linear")).permutations(permutations);
    let found = rkbs_solver::with_threads(16, || test.run(a, b).unwrap()).unwrap();
    found.columns().iter().map(|test| (test.column, test.p_value)).collect()
}

#[test]
fn a_column_has_the_p_value_of_scipy() {
    // The exact permutation p-values of `anderson_ksamp` without midranks, and of Pearson's χ².
    let (a, b) = (column(&[-3.0, -2.0, 0.0, 1.0, 5.0]), column(&[-1.0, 2.0, 3.0, 4.0, 6.0, 7.0]));
    assert_near(column_p_values(&a, &b, 20_000)[0].1, 0.1299, 0.01, "numbers");
    let category = |codes: &[u32]| {
        let cells = codes.iter().map(|&code| ["x", "y", ""][code as usize]);
        Table::new([Column::category("c", cells)]).unwrap().points().clone()
    };
    let (a, b) = (category(&[0, 0, 0, 1, 2]), category(&[0, 1, 1, 1, 2, 2]));
    assert_near(column_p_values(&a, &b, 20_000)[0].1, 0.4545, 0.01, "categories");
}

/// Normal columns, of which the third is shifted, the fourth mostly zero and the fifth constant.
fn mixed(rows: usize, shift: f64, seed: u64) -> Points {
    let cell = |(at, &value): (usize, &f64)| match at % 6 {
        2 => value + shift,
        3 if value.abs() < 1.0 => 0.0,
        4 => 1.0,
        _ => value,
    };
    let draws = normal(rows, 6, 0.0, 1.0, seed);
    Points::from_vec(draws.as_slice().unwrap().iter().enumerate().map(cell).collect(), 6).unwrap()
}

#[test]
fn columns_that_agree_keep_the_level_together() {
    let (mut false_alarms, mut found) = (0, 0);
    for seed in 0..200 {
        let (a, b) = (mixed(30, 0.0, 2 * seed), mixed(50, 1.2, 2 * seed + 1));
        let test = TwoSampleTest::new(space("linear")).permutations(99).seed(seed);
        let result = test.run(&a, &b).unwrap();
        let mut differing = result.columns().iter().filter(|test| test.p_value <= 0.2);
        found += usize::from(differing.clone().any(|test| test.column == 2));
        false_alarms += usize::from(differing.any(|test| test.column != 2));
    }
    assert!(found >= 195 && (24..=56).contains(&false_alarms), "{found}, {false_alarms}");
}

#[test]
fn columns_see_ranks_and_gaps_however_they_are_held() {
    let (a, b) = (mixed(300, 0.0, 1), mixed(200, 0.3, 2));
    let expected = column_p_values(&a, &b, 1500);
    let [sparse_a, sparse_b] = [&a, &b].map(|x| Points::collect(x.rows(), 6, true));
    assert_eq!(column_p_values(&sparse_a, &sparse_b, 1500), expected);
    let warp = |x: &Points| {
        Points::from_vec(x.as_slice().unwrap().iter().map(|v| v.exp()).collect(), 6).unwrap()
    };
    assert_eq!(column_p_values(&warp(&a), &warp(&b), 1500), expected);
    assert_eq!(expected[5], (4, 1.0));

    let with_gaps = |every: usize| {
        let cells = (0..200).map(|row| if row % every == 0 { f64::NAN } else { 1.0 });
        Table::new([Column::numbers("n", cells)]).unwrap().points().clone()
    };
    assert_eq!(column_p_values(&with_gaps(50), &with_gaps(5), 99), [(0, 0.01)]);
}

#[test]
fn a_sum_has_the_q_norm_of_its_kernels_distances() {
    let (a, b) = (mixed(40, 0.0, 1), mixed(30, 0.6, 2));
    let terms = "0.3 * columns(rbf:sigma=1; 1) + 0.7 * columns(rbf:sigma=1; 3)";
    let run = |test: TwoSampleTest| test.permutations(1100).run(&a, &b).unwrap();
    let mmd = |spec: &str| run(TwoSampleTest::with_kernel(spec.parse::<AnyKernel>().unwrap()));
    let hilbert = run(TwoSampleTest::new(space(&format!("sum({terms}):p=2"))));
    assert_near(hilbert.distance(), mmd(terms).distance(), 1e-12, "p = 2");
    assert_eq!(hilbert.p_value(), mmd(terms).p_value());

    let sum = space(&format!("sum({terms}):q=4"));
    let found = run(TwoSampleTest::new(sum.clone()));
    let [idle, shifted] = [1, 3].map(|at| mmd(&format!("columns(rbf:sigma=1; {at})")).distance());
    let power = 0.3 * idle.powi(4) + 0.7 * shifted.powi(4);
    assert_near(found.distance(), power.powf(0.25), 1e-12, "q = 4");
    let part = found.most_significant();
    assert_near(part.summands()[1].share, 0.7 * shifted.powi(4) / power, 1e-9, "share");
    let again = Distance::new(space(part.spec())).between(&a, &b).unwrap();
    assert_near(again.distance(), found.distance(), 1e-12, "its own SPEC");
    let scores = Distance::new(sum).witness(&a, &b).unwrap().scores(&a).unwrap();
    assert_near(scores.iter().sum::<f64>() / 40.0, found.distance() / 2.0, 1e-9, "witness");
    assert_refused(TwoSampleTest::new(space("table")).run(&a, &b), "labels");
}
