//! Situations that trouble users of SVM libraries.

use rand::RngExt;
use rkbs_kernel::kernels::{Linear, Precomputed, Rbf, Sigmoid};
use rkbs_kernel::{Point, Points};
use rkbs_solver::{Classifier, NuSvc, OneClassSvm, Scaling, Status, Svc, Svr, WarningKind};

use crate::optimality::audit;
use crate::{assert_refused, blobs, line, rng, table, warning};

#[test]
fn unscaled_alternating_points_end_with_a_verdict() {
    let (x, y) = (line(&[0.0, 1000.0, 2000.0, 3000.0]), [0, 1, 0, 1]);
    let model = Svc::new(Linear).fit(&x, &y).unwrap();
    assert_eq!(model.report().status(), Status::Converged);
    assert!(audit(&model, &x, &y, &[1.0; 4]).0 <= 1e-3);
    let cut_short = Svc::new(Linear).max_iterations(3).fit(&x, &y).unwrap();
    assert!(warning(cut_short.report(), WarningKind::NotConverged).contains("scaling"));
}

#[test]
fn a_row_scores_the_same_alone_and_last_of_many() {
    for (features, density) in [(9, 1.0), (400, 0.03)] {
        let (x, y) = blobs(1, 4097, features, 3, density);
        let model = Svc::new(Rbf::default()).fit(&x.gather(0..300), &y[..300]).unwrap();
        let all = model.pair_scores(&x).unwrap();
        assert_eq!(model.pair_scores(&x.gather(4096..4097)).unwrap(), all[3 * 4096..]);
    }
}

#[test]
fn a_huge_c_with_a_flat_kernel_reaches_the_optimum() {
    let (x, y) = blobs(2, 300, 5, 2, 1.0);
    let model = Svc::new(Rbf::with_gamma(1e-3)).c(1e5).fit(&x, &y).unwrap();
    assert_eq!(model.report().status(), Status::Converged);
    let (gap, objective) = audit(&model, &x, &y, &[1e5; 300]);
    assert!(gap <= 1e-3 && (objective / model.report().objective() - 1.0).abs() < 1e-9);
}

#[test]
fn neighbours_far_from_the_origin_stay_apart() {
    let x = line(&[100_000_001.0, 100_000_002.0]);
    let model = Svc::new(Rbf::with_gamma(1.0)).fit(&x, &[-1, 1]).unwrap();
    let loaded = Classifier::<i32>::from_json(model.to_json().unwrap()).unwrap();
    assert_eq!([model.predict(&x).unwrap(), loaded.predict(&x).unwrap()], [[-1, 1]; 2]);
}

#[test]
fn scores_follow_sorted_labels_whatever_the_order_of_rows() {
    for (x, y) in [([1.0, -1.0, 2.0, -2.0], [7, 2, 7, 2]), ([-2.0, 2.0, -1.0, 1.0], [2, 7, 2, 7])] {
        let model = Svc::new(Linear).fit(&line(&x), &y).unwrap();
        assert_eq!(model.classes(), [2, 7]);
        assert!(model.scores(&line(&[3.0])).unwrap()[0] > 0.0);
    }
}

#[test]
fn a_voting_cycle_goes_to_the_highest_summed_value() {
    let x = [[0.0, 0.0], [4.0, 0.5], [5.0, -1.0], [4.5, 4.0], [3.0, 4.0], [-1.0, 1.5]];
    let svc = Svc::new(Linear).c(100.0);
    let model = svc.fit(&Points::from_rows(&x).unwrap(), &[0, 0, 1, 1, 2, 2]).unwrap();
    let grid: Vec<[f64; 2]> =
        (0..10_000).map(|at| [at % 100, at / 100].map(|v| f64::from(v) / 20.0)).collect();
    let grid = Points::from_rows(&grid).unwrap();
    let (pairs, labels) = (model.pair_scores(&grid).unwrap(), model.predict(&grid).unwrap());
    let mut cycles = 0;
    for (&[ab, ac, bc], label) in pairs.as_chunks().0.iter().zip(labels) {
        if (ab > 0.0) == (bc > 0.0) && (ab > 0.0) != (ac > 0.0) {
            let totals = [-ab - ac, ab - bc, ac + bc];
            assert!(totals.iter().all(|&total| total <= totals[label]));
            cycles += 1;
        }
    }
    assert!(cycles > 0);
}

#[test]
fn a_class_without_weight_is_left_out() {
    let x = line(&[-9.0, -3.0, -1.0, 1.0, 3.0, 9.0]);
    let model = Svc::new(Linear)
        .fit_weighted(&x, &[0, 0, 1, 1, 2, 2], &[0.0, 0.0, 1.0, 1.0, 1.0, 1.0])
        .unwrap();
    assert_eq!(model.predict(&x).unwrap(), [1, 1, 1, 1, 2, 2]);
    assert_eq!(model.expansion().unwrap().support_rows(), [3, 4]);
    assert!(warning(model.report(), WarningKind::Classes).contains("class 0"));
}

#[test]
fn a_constant_regression_names_its_remedy() {
    let x = line(&[1.0, 2.0, 3.0, 4.0]);
    let model = Svr::new(Rbf::default()).epsilon(0.1).fit(&x, &[0.01, 0.02, 0.03, 0.04]).unwrap();
    assert!(warning(model.report(), WarningKind::ConstantModel).contains("lower `epsilon`"));
    let loaded = rkbs_solver::Regressor::from_json(model.to_json().unwrap()).unwrap();
    for rows in 1..=4 {
        let values = loaded.predict(&x.gather(0..rows)).unwrap();
        crate::assert_close(&values, &vec![0.025; rows], 1e-12);
    }
}

#[test]
fn too_small_a_nu_soon_gives_a_model_and_advice() {
    let (moons, signs) = table(include_str!("files/moons300.csv"));
    let cases = [
        (moons, Vec::from_iter(signs.iter().map(|&sign| usize::from(sign > 0.0))), 0.1),
        (line(&[1.0, 1.0, 2.0, 2.0]), vec![0, 1, 0, 1], 0.5),
    ];
    for (x, y, nu) in cases {
        let svc = NuSvc::new(Rbf::default()).nu(nu);
        let model = svc.clone().probability(true).fit(&x, &y).unwrap();
        assert_eq!(model.report().status(), Status::Stalled);
        assert!(model.report().iterations() < 200_000, "{:?}", model.report());
        assert!(warning(model.report(), WarningKind::NotConverged).ends_with("raise `nu`"));
        assert!(model.scores(&x).unwrap().iter().all(|score| score.is_finite()));
        if x.len() > 4 {
            assert_eq!(svc.nu(0.8).fit(&x, &y).unwrap().report().warnings(), []);
        }
    }
}

#[test]
fn a_thin_margin_is_still_found() {
    let (x, y) = blobs(5, 200, 4, 2, 1.0);
    let svc = NuSvc::new(Linear).nu(0.8);
    let tiny = x.times(1e-3).unwrap();
    let [plain, thin] = [&x, &tiny].map(|x| svc.fit(x, &y).unwrap());
    assert_eq!(thin.report().status(), Status::Converged);
    crate::assert_close(&thin.scores(&tiny).unwrap(), &plain.scores(&x).unwrap(), 0.1);
}

#[test]
fn unsuitable_scales_are_reported() {
    let y = [0, 1, 0, 1];
    let apart =
        Svc::new(Rbf::with_gamma(1.0)).fit(&line(&[0.0, 1000.0, 2000.0, 3000.0]), &y).unwrap();
    assert!(warning(apart.report(), WarningKind::Scaling).contains("`scaling=standard`"));
    let uneven =
        Points::from_rows(&[[0.0, 0.0], [1.0, 300.0], [2.0, 100.0], [3.0, 200.0]]).unwrap();
    let svc = Svc::new(Rbf::default());
    assert!(
        warning(svc.fit(&uneven, &y).unwrap().report(), WarningKind::Scaling).contains("100-fold")
    );
    assert_eq!(svc.scaling(Scaling::Standard).fit(&uneven, &y).unwrap().report().warnings(), []);
}

#[test]
fn one_class_flags_about_nu_at_both_extremes() {
    let mut rng = rng(3);
    let x = Points::from_vec((0..400).map(|_| rng.random()).collect(), 2).unwrap();
    for (nu, flagged) in [(1e-6, 0..=0), (0.3, 50..=60), (1.0, 199..=200)] {
        let model = OneClassSvm::new(Rbf::default()).nu(nu).fit(&x).unwrap();
        let outliers = model.predict(&x).unwrap().iter().filter(|&&inside| !inside).count();
        assert!(flagged.contains(&outliers), "nu {nu} flags {outliers}");
        assert_eq!(model.predict(&Points::from_rows(&[[3.0, 3.0]]).unwrap()).unwrap(), [false]);
    }
}

#[test]
fn indefinite_kernels_are_reported_and_asymmetric_ones_refused() {
    let matrix =
        |rows: [[f64; 2]; 2]| Precomputed::rows(&Points::from_rows(&rows).unwrap()).unwrap();
    let indefinite = Svc::new(Precomputed).fit(&matrix([[1.0, 2.0], [2.0, 1.0]]), &[0, 1]).unwrap();
    assert!(warning(indefinite.report(), WarningKind::Indefinite).contains("stationary"));
    let asymmetric = Svc::new(Precomputed).fit(&matrix([[1.0, 0.9], [0.1, 1.0]]), &[0, 1]);
    assert_refused(asymmetric, "asymmetric: K(0, 1) = 0.9 but K(1, 0) = 0.1");

    let (x, y) = blobs(4, 50, 2, 2, 1.0);
    warning(Svc::new(Sigmoid::default()).fit(&x, &y).unwrap().report(), WarningKind::Indefinite);
    assert_refused(Svc::new(|a: &Point, b: &Point| a.get(0) * b.get(1)).fit(&x, &y), "Banach SVM");
    assert_refused(Svc::new(Precomputed).fit(&x, &y), "serial number");
}

#[test]
fn bad_parameters_and_data_are_named() {
    let (x, y) = (line(&[0.0, 1.0, 2.0]), [0, 1, 1]);
    for (value, text) in [(f64::NAN, "NaN"), (f64::INFINITY, "inf"), (-1.0, "-1.0"), (0.0, "0.0")] {
        let is = |name: &str| format!("{name} must be positive and finite, but is {text}");
        assert_refused(Svc::new(Linear).c(value).fit(&x, &y), &is("`c`"));
        assert_refused(Svc::new(Rbf::with_gamma(value)).fit(&x, &y), &is("gamma"));
        assert_refused(Svc::new(Linear).tolerance(value).fit(&x, &y), &is("`tolerance`"));
        assert_refused(
            NuSvc::new(Linear).nu(value).fit(&x, &y),
            &format!("at most 1, but is {text}"),
        );
    }
    assert_refused(NuSvc::new(Linear).nu(0.9).fit(&x, &y), "at most 0.666667");
    assert_refused(Svc::new(Linear).fit(&x, &[5, 5, 5]), "only one class, 5");
    assert_refused(Svc::<u8>::new(Linear).fit(&line(&[]), &[]), "no rows");
    assert_refused(Svc::new(Linear).fit(&x, &[0, 1]), "2 labels for 3 rows");
    assert_refused(Svc::new(Linear).fit_weighted(&x, &y, &[1.0, -1.0, 1.0]), "row 1 has -1.0");
    assert_refused(Svr::new(Linear).fit(&x, &[0.0, f64::NAN, 1.0]), "row 1 has NaN");
    assert_refused(
        Svc::new(Linear).fit(&line(&[0.0; 3000]), &Vec::from_iter(0..3000)),
        "limit of 2000 classes",
    );
}

#[test]
fn a_huge_feature_index_takes_no_room() {
    let indices: [i64; 4] = [2_000_000_000, 0, 7, 2_000_000_000];
    let x = Points::from_csr(&[0, 2, 3, 4], &indices, &[1.0_f32, 1.0, 2.0, 1.5], 2_000_000_001)
        .unwrap();
    for svc in [Svc::new(Rbf::default()).scaling(Scaling::Standard), Svc::new(Linear)] {
        let model = svc.c(10.0).fit(&x, &[1, 0, 1]).unwrap();
        assert_eq!(model.predict(&x).unwrap(), [1, 0, 1]);
        assert!(model.to_json().unwrap().len() < 2000);
    }
}

#[test]
fn a_matrix_that_is_asymmetric_by_rounding_is_averaged() {
    let (x, y) = blobs(1, 60, 3, 2, 1.0);
    let kernel = |a: usize, b: usize| (-x.row(a).squared_distance(x.row(b))).exp();
    let matrix = |skew: f64| {
        let cell =
            |at: usize| kernel(at / 60, at % 60) + skew * (at / 60).cmp(&(at % 60)) as i8 as f64;
        Precomputed::rows(&Points::from_vec((0..3600).map(cell).collect(), 60).unwrap()).unwrap()
    };
    let fit = |spec: &str, skew| {
        Svc::new(spec.parse::<rkbs_kernel::kernels::AnyKernel>()?)
            .tolerance(1e-9)
            .fit(&matrix(skew), &y)
    };
    let exact = fit("precomputed", 0.0).unwrap().scores(&matrix(0.0)).unwrap();

    let rounded = fit("precomputed", 1e-4).unwrap();
    assert!(warning(rounded.report(), WarningKind::Asymmetric).contains("averaged"));
    crate::assert_close(&rounded.scores(&matrix(0.0)).unwrap(), &exact, 1e-6);

    assert_refused(fit("precomputed", 0.1), "symmetrised(...)");
    let asked = fit("symmetrised(precomputed)", 0.1).unwrap();
    let loaded = Classifier::<usize>::from_json(asked.to_json().unwrap()).unwrap();
    crate::assert_close(&loaded.scores(&matrix(0.0)).unwrap(), &exact, 1e-6);
}

#[test]
fn a_large_c_on_noisy_rows_takes_few_steps() {
    let (x, y) = blobs(5, 900, 4, 2, 1.0);
    let model = Svc::new(Rbf::with_gamma(0.5)).c(1e5).fit(&x, &y).unwrap();
    assert_eq!(model.report().status(), Status::Converged);
    // SMO alone takes millions.
    assert!(model.report().iterations() < 500_000, "{:?}", model.report());
}

#[test]
fn a_tiny_margin_is_still_found() {
    let iris = include_str!("../../../../datasets/iris.csv").lines().skip(1);
    let sepals = iris.map(|line| [0, 1].map(|k| line.split(',').nth(k).unwrap().parse().unwrap()));
    let sepals = Points::from_rows::<f64>(&Vec::from_iter(sepals)).unwrap();
    let y = Vec::from_iter((0..150).map(|row| row / 50));
    let model = NuSvc::new(Rbf::default()).fit(&sepals, &y).unwrap();
    let right = model.predict(&sepals).unwrap().iter().zip(&y).filter(|(a, b)| a == b).count();
    assert!(right >= 120, "{right}");
}
