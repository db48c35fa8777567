use rkbs_kernel::Points;
use rkbs_kernel::kernels::{Linear, Rbf};
use rkbs_solver::{Classifier, NuSvc, OneClassSvm, Report, Svc, Svr, WarningKind};

use crate::{clouds, largest_difference};

fn on_axis(xs: &[f64]) -> Points {
    Points::from_vec(xs.iter().flat_map(|&x| [x, 0.0]).collect(), 2).unwrap()
}

fn doubts_probabilities(report: &Report) -> bool {
    report.warnings().iter().any(|warning| warning.kind() == WarningKind::Probabilities)
}

/// Bayes' rule for `clouds`, at points on the axis.
fn posterior(priors: &[f64], xs: &[f64]) -> Vec<f64> {
    let at = |x: f64| {
        let density = |(prior, class): (&f64, i32)| {
            prior * (-0.5 * (x - 2.0 * f64::from(class)).powi(2)).exp()
        };
        let joint: Vec<f64> = priors.iter().zip(0..).map(density).collect();
        let total: f64 = joint.iter().sum();
        joint.into_iter().map(move |share| share / total)
    };
    xs.iter().flat_map(|&x| at(x)).collect()
}

const PROBES: [f64; 7] = [-1.0, 0.0, 0.7, 1.0, 2.0, 3.0, 4.5];

#[test]
fn probabilities_approach_bayes_rule() {
    for sizes in [&[900, 900][..], &[1200, 300], &[700, 700, 700]] {
        let (x, y) = clouds(sizes, 1);
        let truth = posterior(&Vec::from_iter(sizes.iter().map(|&size| size as f64)), &PROBES);
        let svc = Svc::new(Linear).probability(true).fit(&x, &y).unwrap();
        let nu = NuSvc::new(Linear).nu(0.4).probability(true).fit(&x, &y).unwrap();
        for model in [svc, nu] {
            let found = model.probabilities(&on_axis(&PROBES)).unwrap();
            assert!(largest_difference(&found, &truth) < 0.07, "{sizes:?}: {found:?}");
            assert!(!doubts_probabilities(model.report()));
        }
    }
}

#[test]
fn row_weights_shift_the_prior_and_class_weights_do_not() {
    let ((x, y), svc) = (clouds(&[900, 900], 2), Svc::new(Linear).probability(true));
    let weights: Vec<f64> = y.iter().map(|&class| [4.0, 1.0][class as usize]).collect();
    let by_rows = svc.fit_weighted(&x, &y, &weights).unwrap();
    let by_class = svc.class_weight(0, 4.0).fit(&x, &y).unwrap();
    for (model, priors) in [(by_rows, [4.0, 1.0]), (by_class, [1.0, 1.0])] {
        let found = model.probabilities(&on_axis(&PROBES)).unwrap();
        assert!(largest_difference(&found, &posterior(&priors, &PROBES)) < 0.06, "{found:?}");
    }
}

#[test]
fn the_seed_alone_decides_and_the_file_keeps_it() {
    let (x, y) = clouds(&[60, 40, 50], 3);
    let svc = Svc::new(Rbf::default()).probability(true);
    let fit = |seed, threads| svc.clone().seed(seed).threads(threads).fit(&x, &y).unwrap();
    let model = fit(7, 1);
    assert_eq!(model.calibrations(), fit(7, 2).calibrations());
    assert_ne!(model.calibrations(), fit(8, 1).calibrations());
    let loaded = Classifier::<i32>::from_json(model.to_json().unwrap()).unwrap();
    assert_eq!(loaded.probabilities(&x), model.probabilities(&x));

    let plain = svc.probability(false).fit(&x, &y).unwrap();
    assert_eq!(plain.pair_scores(&x), model.pair_scores(&x));
    assert!(plain.probabilities(&x).unwrap_err().to_string().contains("no probabilities"));

    let extra = model
        .to_json()
        .unwrap()
        .replace(r#""calibrations":["#, r#""calibrations":[{"a":-1,"b":0},"#);
    assert!(
        Classifier::<i32>::from_json(extra).unwrap_err().to_string().contains("4 calibrations")
    );
}

#[test]
fn probabilities_do_not_undo_class_weights() {
    let (x, y) = clouds(&[270, 30], 4);
    let model = Svc::new(Rbf::default()).balanced(true).probability(true).fit(&x, &y).unwrap();
    let (labels, probabilities) = model.predict_with_probabilities(&x).unwrap();
    assert!(labels.iter().zip(probabilities.chunks(2)).any(|(&label, p)| p[label as usize] < 0.5));
    assert_eq!(labels, model.predict(&x).unwrap());
}

#[test]
fn one_point_per_class_warns_and_keeps_the_ranking() {
    for count in [2, 3, 6] {
        let y = Vec::from_iter(0..count);
        let x = on_axis(&Vec::from_iter(y.iter().map(|&class| f64::from(class))));
        let model = Svc::new(Rbf::with_gamma(1.0)).probability(true).fit(&x, &y).unwrap();
        assert!(doubts_probabilities(model.report()));
        assert_eq!(model.predict_with_probabilities(&x).unwrap().0, y);
    }
}

#[test]
fn scores_that_mislead_on_held_out_rows_warn_and_reverse_nothing() {
    let (x, y) = (on_axis(&Vec::from_iter((0..20).map(f64::from))), [0, 1].repeat(10));
    let model = Svc::new(Rbf::with_gamma(1.0)).c(100.0).probability(true).fit(&x, &y).unwrap();
    assert!(doubts_probabilities(model.report()));
    assert!(largest_difference(&model.probabilities(&x).unwrap(), &[0.5; 40]) < 1e-12);
}

#[test]
fn a_rare_class_with_a_tiny_penalty_or_the_largest_nu_gives_sound_probabilities() {
    let (x, y) = clouds(&[98, 2], 5);
    let svc = Svc::new(Rbf::default()).c(1e-6).probability(true).fit(&x, &y).unwrap();
    let nu = NuSvc::new(Rbf::default()).nu(0.04).probability(true).fit(&x, &y).unwrap();
    for model in [svc, nu] {
        let p = model.probabilities(&x).unwrap();
        assert!(p.chunks(2).all(|p| p[0] > 0.0 && p[1] > 0.0 && (p[0] + p[1] - 1.0).abs() < 1e-12));
        assert!(p.iter().step_by(2).sum::<f64>() > 80.0, "{:?}", model.calibrations());
    }
}

#[test]
fn the_noise_scale_is_the_mean_error_without_outliers() {
    let (x, _) = clouds(&[1500], 6);
    let line = Points::from_vec(x.iter().map(|point| point.get(0)).collect(), 1).unwrap();
    let mut y: Vec<f64> = x.iter().map(|point| 3.0 * point.get(0) + 0.5 * point.get(1)).collect();
    y[0] = 300.0;
    let scale = Svr::new(Linear)
        .c(1.0)
        .epsilon(0.1)
        .probability(true)
        .fit(&line, &y)
        .unwrap()
        .noise_scale()
        .unwrap();
    assert!((scale - 0.5 * (2.0 / std::f64::consts::PI).sqrt()).abs() < 0.025, "{scale}");
}

#[test]
fn one_class_probabilities_rise_evenly_with_the_score() {
    let ((x, _), svm) =
        (clouds(&[1000], 7), OneClassSvm::new(Rbf::with_gamma(0.05)).nu(0.5).probability(true));
    let model = svm.fit(&x).unwrap();
    let mut rows =
        Vec::from_iter(model.scores(&x).unwrap().into_iter().zip(model.probabilities(&x).unwrap()));
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert!(
        rows.iter().zip(0..).all(|(row, rank)| (row.1 - f64::from(rank) / 1000.0).abs() < 0.11)
    );

    let scarce = svm.nu(0.002).fit(&x).unwrap();
    assert!(!scarce.has_probabilities() && doubts_probabilities(scarce.report()));
}
