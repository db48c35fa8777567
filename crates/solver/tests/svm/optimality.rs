//! The optimality conditions, recomputed from single kernel values in `f64`.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rkbs_kernel::kernels::{AnyKernel, Rbf};
use rkbs_kernel::{Kernel, Points};
use rkbs_solver::{Classifier, Expansion, Function, NuSvc, NuSvr, OneClassSvm, Status, Svc, Svr};

use crate::{blobs, rng};

const KERNELS: [&str; 12] = [
    "rbf",
    "rbf:gamma=3",
    "linear",
    "poly:degree=3,coef0=1",
    "sigmoid:gamma=0.05",
    "laplacian",
    "matern:nu=1.5",
    "matern:nu=2.5,sigma=0.7",
    "sinc:width=2",
    "radial-sinc",
    "rbf:gamma=0.5 + 0.1 * linear",
    "laplacian * poly:degree=2,coef0=1",
];

/// Each row's coefficient, and its value of the function without the offset.
fn unfold(expansion: &Expansion, function: &Function, x: &Points) -> (Vec<f64>, Vec<f64>) {
    let (kernel, points) = (expansion.kernel().unwrap(), Vec::from_iter(x.iter()));
    let rows = || function.support.iter().map(|&number| expansion.support_rows()[number as usize]);
    let terms = || rows().zip(&function.coefficients);
    let mut beta = vec![0.0; x.len()];
    terms().for_each(|(row, &coefficient)| beta[row] = coefficient);
    let sum_at = |point| terms().map(|(row, c)| c * kernel.eval(&points[row], point)).sum();
    (beta, points.iter().map(sum_at).collect())
}

/// The largest violation among (value, lower bound, upper bound, gradient), which must be feasible.
pub fn violation(variables: impl Iterator<Item = [f64; 4]>) -> f64 {
    let (mut highest, mut lowest) = (f64::NEG_INFINITY, f64::INFINITY);
    for [value, lower, upper, gradient] in variables {
        let slack = 1e-12 * (upper - lower).min(1e6);
        assert!(
            lower - slack <= value && value <= upper + slack,
            "{value} is outside {lower}..{upper}"
        );
        if value < upper - slack {
            highest = highest.max(-gradient);
        }
        if value > lower + slack {
            lowest = lowest.min(-gradient);
        }
    }
    highest - lowest
}

/// The worst gap and the summed objective of a C-SVC with these bounds.
pub fn audit(model: &Classifier<usize>, x: &Points, y: &[usize], bounds: &[f64]) -> (f64, f64) {
    let (expansion, classes) = (model.expansion().unwrap(), model.classes());
    let pairs = classes
        .iter()
        .enumerate()
        .flat_map(|(at, a)| classes[at + 1..].iter().map(move |b| (a, b)));
    let (mut gap, mut objective) = (0.0_f64, 0.0);
    for (function, (first, second)) in expansion.functions().iter().zip(pairs) {
        let (beta, sums) = unfold(expansion, function, x);
        let size: f64 = beta.iter().map(|value| value.abs()).sum();
        assert!(beta.iter().sum::<f64>().abs() <= 1e-10 * size);
        let rows = (0..x.len())
            .filter(|&row| (y[row] == *first || y[row] == *second) && bounds[row] > 0.0);
        gap = gap.max(violation(rows.map(|row| match y[row] == *second {
            true => [beta[row], 0.0, bounds[row], sums[row] - 1.0],
            false => [beta[row], -bounds[row], 0.0, sums[row] + 1.0],
        })));
        objective += beta.iter().zip(&sums).map(|(beta, sum)| beta * sum / 2.0).sum::<f64>() - size;
    }
    (gap, objective)
}

#[test]
fn classifiers_meet_their_tolerance_on_random_problems() {
    let mut rng = rng(0);
    for case in 0..144 {
        let (features, density) =
            *[(2, 1.0), (7, 1.0), (90, 1.0), (40, 0.15), (600, 0.02)].choose(&mut rng).unwrap();
        let rows = rng.random_range(6..if features > 50 { 120 } else { 400 });
        let (x, y) = blobs(case, rows, features, rng.random_range(2..4), density);
        let kernel: AnyKernel = KERNELS[case as usize % KERNELS.len()].parse().unwrap();
        let (c, tolerance) =
            (10_f64.powf(rng.random_range(-2.0..2.0)), 10_f64.powi(-rng.random_range(2..=8)));
        let weight =
            |row| if row < 3 { 1.0 } else { *[0.0, 0.3, 1.0, 1.0, 7.0].choose(&mut rng).unwrap() };
        let weights: Vec<f64> = (0..rows).map(weight).collect();
        let svc = Svc::new(kernel.clone()).c(c).tolerance(tolerance).class_weight(1, 2.0);
        let svc = svc.cache_mb(*[0.0, 0.05, 100.0].choose(&mut rng).unwrap());
        let model = svc.fit_weighted(&x, &y, &weights).unwrap();
        let bounds: Vec<f64> =
            (0..rows).map(|row| c * weights[row] * if y[row] == 1 { 2.0 } else { 1.0 }).collect();
        let ((gap, objective), report) = (audit(&model, &x, &y, &bounds), model.report());
        let case =
            format!("case {case}: {kernel}, C {c}, tolerance {tolerance}, gap {gap}, {report:?}");
        assert_eq!(report.status(), Status::Converged, "{case}");
        assert!(gap <= tolerance && (gap - report.gap()).abs() <= 0.01 * tolerance, "{case}");
        assert!((objective / report.objective() - 1.0).abs() < 1e-5, "{case}");
    }
}

/// The level is chosen once for a process, so each takes one of its own.
#[test]
fn the_solver_meets_its_tolerance_at_every_simd_level() {
    for (name, _) in &rkbs_kernel::simd::levels()[1..] {
        let mut tests = std::process::Command::new(std::env::current_exe().unwrap());
        tests.args(["classifiers_meet", "one_class_meets", "nu_svc_is_the", "a_row_scores_the"]);
        let output = tests.env("RKBS_SIMD", name).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(printed.contains("ok. 4 passed"), "{name}: {printed}");
    }
}

#[test]
fn problems_large_enough_to_shrink_and_evict_meet_it_too() {
    let settings = [
        (6000, 2, 1.0, 1000.0, 1e-3),
        (5000, 4, 1.0, 1000.0, 1e-7),
        (1500, 80, 1.0, 0.5, 1e-6),
        (600, 600, 1.0, 1000.0, 1e-3),
    ];
    for (rows, features, density, cache, tolerance) in settings {
        let (x, y) = blobs(1, rows, features, 2, density);
        let model = Svc::new(Rbf::default())
            .c(3.0)
            .cache_mb(cache)
            .tolerance(tolerance)
            .fit(&x, &y)
            .unwrap();
        assert!(audit(&model, &x, &y, &vec![3.0; rows]).0 <= tolerance);
    }
}

#[test]
fn samples_that_mislead_still_end_at_the_optimum() {
    let (x, mut y) = blobs(7, 7000, 3, 2, 1.0);
    let sorted = Vec::from_iter(x.iter().map(|row| usize::from(row.get(0) > 0.3)));
    // A class of two rows, which the first sample lacks.
    y.iter_mut().enumerate().for_each(|(row, class)| *class = usize::from(row == 1 || row == 3));
    for y in [y, sorted] {
        let svc = Svc::new(Rbf::with_gamma(2.0)).c(30.0);
        let model = svc.clone().fit(&x, &y).unwrap();
        assert!(audit(&model, &x, &y, &[30.0; 7000]).0 <= model.report().gap() + 1e-9);
        assert_eq!(model.report().status(), Status::Converged);
        let cut = svc.max_iterations(5).fit(&x, &y).unwrap();
        assert!((audit(&cut, &x, &y, &[30.0; 7000]).0 - cut.report().gap()).abs() < 1e-6);
    }
}

#[test]
fn regressions_meet_their_tolerance() {
    let mut rng = rng(1);
    for (case, kernel) in KERNELS.iter().enumerate() {
        let (x, kernel) =
            (blobs(case as u64, 300, 3, 2, 1.0).0, kernel.parse::<AnyKernel>().unwrap());
        let y: Vec<f64> =
            x.iter().map(|p| (2.0 * p.get(0)).sin() + rng.random_range(-0.3..0.3)).collect();
        let (c, tolerance) = (rng.random_range(0.1..10.0), [1e-3, 1e-8][case % 2]);
        let fixed =
            Svr::new(kernel.clone()).c(c).epsilon(0.15).tolerance(tolerance).fit(&x, &y).unwrap();
        let found = NuSvr::new(kernel).c(c).nu(0.4).tolerance(tolerance).fit(&x, &y).unwrap();
        let implied = found.report().solves()[0].implied.unwrap();
        for (model, epsilon, allowed) in
            [(fixed, 0.15, tolerance), (found, implied, 2.0 * tolerance)]
        {
            let expansion = model.expansion().unwrap();
            let (beta, sums) = unfold(expansion, &expansion.functions()[0], &x);
            let twins = (0..300).flat_map(|row| {
                let error = sums[row] - y[row];
                [
                    [beta[row].max(0.0), 0.0, c, error + epsilon],
                    [beta[row].min(0.0), -c, 0.0, error - epsilon],
                ]
            });
            assert!(violation(twins) <= allowed, "case {case}: {model:?}");
        }
    }
}

#[test]
fn nu_svc_is_the_c_svc_of_its_implied_c() {
    let (x, y) = blobs(2, 500, 3, 2, 1.0);
    let model = NuSvc::new(Rbf::with_gamma(2.0)).nu(0.6).tolerance(1e-8).fit(&x, &y).unwrap();
    let solve = model.report().solves()[0];
    assert!(audit(&model, &x, &y, &[solve.implied.unwrap(); 500]).0 < 1e-6);
    assert!(solve.bounded <= 300 && model.expansion().unwrap().support_count() >= 300);
}

#[test]
fn one_class_meets_its_tolerance() {
    let x = blobs(3, 700, 4, 3, 1.0).0;
    let model = OneClassSvm::new(Rbf::default()).nu(0.2).tolerance(1e-7).fit(&x).unwrap();
    let expansion = model.expansion().unwrap();
    let (beta, sums) = unfold(expansion, &expansion.functions()[0], &x);
    assert!((beta.iter().sum::<f64>() - 140.0).abs() < 1e-9);
    assert!(violation((0..700).map(|row| [beta[row], 0.0, 1.0, sums[row]])) <= 1e-7);
}
