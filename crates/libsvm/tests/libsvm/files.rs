use rkbs_kernel::kernels::{AnyKernel, Linear, Precomputed};
use rkbs_kernel::{Point, Points};
use rkbs_libsvm::{LibsvmModel, Ranges};
use rkbs_solver::{Model, NuSvc, NuSvr, OneClassSvm, Scaling, Svc, Svr};

use crate::{clouds, largest_difference};

/// Worked by hand: the pairs' values are x − 1, 2x − 4 and 2.5 − x, positive for the earlier label.
const THREE_CLASSES: &str = "svm_type c_svc\nkernel_type linear\nnr_class 3\ntotal_sv 3\n\
    rho 1 4 -2.5\nlabel 7 2 5\nprobA -1 -2 -3\nprobB 0.1 0.2 0.3\nnr_sv 1 1 1\nSV\n\
    1 2 1:2 \n-1 0 1:1 \n-2 -1 1:1 \n";

fn on_line(xs: &[f64]) -> Points {
    Points::from_slice(xs, 1).unwrap()
}

pub fn text(model: &LibsvmModel) -> String {
    let mut text = Vec::new();
    model.write(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// Every method with every kernel of LIBSVM, with probabilities, and the points that it learned.
pub fn every_kind(size: usize) -> Vec<(Model<i32>, Points)> {
    let (points, y) = clouds(&[size; 3], 11);
    let (targets, two) = (
        Vec::from_iter(points.iter().map(|p| p.get(0).sin())),
        Vec::from_iter(y.iter().map(|y| y % 2)),
    );
    let products = points.iter().flat_map(|a| points.iter().map(move |b| a.dot(&b))).collect();
    let matrix = Precomputed::rows(&Points::from_vec(products, points.len()).unwrap()).unwrap();
    let kernels = [
        "linear",
        "poly:degree=2,coef0=1",
        "rbf:sigma=1.5",
        "sigmoid:gamma=0.05,coef0=-0.1",
        "precomputed",
    ];
    let models = |spec: &str| {
        let kernel = || spec.parse::<AnyKernel>().unwrap();
        let x = if spec == "precomputed" { &matrix } else { &points };
        let models: [Model<i32>; 6] = [
            Svc::new(kernel()).probability(true).fit(x, &y).unwrap().into(),
            Svc::new(kernel()).probability(true).fit(x, &two).unwrap().into(),
            NuSvc::new(kernel()).nu(0.8).fit(x, &y).unwrap().into(),
            OneClassSvm::new(kernel()).nu(0.5).probability(true).fit(x).unwrap().into(),
            Svr::new(kernel()).probability(true).fit(x, &targets).unwrap().into(),
            NuSvr::new(kernel()).fit(x, &targets).unwrap().into(),
        ];
        models.map(|model| (model, x.clone()))
    };
    kernels.into_iter().flat_map(models).collect()
}

/// All that a model can say of some points.
pub fn answers(model: &Model<i32>, x: &Points) -> rkbs_kernel::Result<Vec<f64>> {
    let (values, more) = match model {
        Model::Classifier(model) => {
            let labels = model.predict(x)?.into_iter().map(f64::from).collect();
            (
                [labels, model.scores(x)?, model.pair_scores(x)?].concat(),
                model.probabilities(x).ok(),
            )
        }
        Model::Regressor(model) => {
            (model.predict(x)?, model.noise_scale().map(|scale| vec![scale]))
        }
        Model::Detector(model) => (model.scores(x)?, model.probabilities(x).ok()),
        _ => unreachable!(),
    };
    Ok([values, more.unwrap_or_default()].concat())
}

#[test]
fn every_kind_of_model_survives_the_file_in_any_label_order() {
    for (model, x) in every_kind(15) {
        for order in [[0, 1, 2], [2, 0, 1]] {
            let written =
                text(&LibsvmModel::from_model(&model).unwrap().with_label_order(&order).unwrap());
            let read = LibsvmModel::from_text(&written).unwrap();
            assert_eq!(text(&read), written);
            let found = answers(&read.to_model(|label| label).unwrap(), &x).unwrap();
            assert!(largest_difference(&found, &answers(&model, &x).unwrap()) < 1e-10, "{written}");
        }
    }
}

#[test]
fn signs_columns_and_ties_follow_libsvm() {
    let file = LibsvmModel::from_text(THREE_CLASSES).unwrap();
    assert_eq!(text(&file), THREE_CLASSES);
    // At 1.5 the votes form a cycle, which goes to the first label. At 1 a zero votes for the later.
    assert_eq!(file.predict(&on_line(&[0.0, 1.0, 1.5, 3.0])).unwrap(), [2.0, 2.0, 7.0, 7.0]);
    let Model::Classifier(model) = file.to_model(|label| label).unwrap() else { panic!() };
    assert_eq!(model.classes(), [2, 5, 7]);
    assert_eq!(model.pair_scores(&on_line(&[3.0])).unwrap(), [0.5, 2.0, 2.0]);
    let sigmoids = model.calibrations().unwrap().iter().map(|sigmoid| (sigmoid.a, sigmoid.b));
    assert_eq!(Vec::from_iter(sigmoids), [(-3.0, -0.3), (-1.0, 0.1), (-2.0, 0.2)]);
}

#[test]
fn features_that_no_support_vector_has_count_in_the_distance() {
    let file =
        "svm_type nu_svr\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv 1\nrho -1\nSV\n2 1:1 \n";
    let wide = Points::from_rows(&[[1.0, 0.0, 2.0]]).unwrap();
    let values = LibsvmModel::from_text(file).unwrap().predict(&wide).unwrap();
    assert!(largest_difference(&values, &[1.0 + 2.0 * (-2.0_f64).exp()]) < 1e-14);
}

#[test]
fn a_file_from_an_editor_reads_the_same() {
    let edited = format!("\u{feff}{}\r\n", THREE_CLASSES.replace('\n', "\r\n").replace(' ', "\t "));
    for edited in [edited, THREE_CLASSES.trim_end().into(), THREE_CLASSES.replace(':', ": ")] {
        assert_eq!(text(&LibsvmModel::from_text(edited).unwrap()), THREE_CLASSES);
    }
}

#[test]
fn a_damaged_file_is_refused_with_the_cause() {
    let cases = [
        ("c_svc", "c_svm", "\"c_svm\" is not one"),
        ("linear", "rbf", "lacks gamma"),
        ("linear", "polynomial\ndegree 2.5\ngamma 1\ncoef0 0", "degree must be a whole"),
        ("nr_class 3", "nr_class 4000000000", "nr_class cannot be"),
        ("nr_class 3", "nr_class 2000", "rho has 3 values where 1999000"),
        ("total_sv 3", "total_sv 99999999999", "cut short after 3"),
        ("total_sv 3", "total_sv 2", "total_sv is 2"),
        ("rho 1", "rho nan", "rho: \"nan\" is not a finite"),
        ("7 2 5", "7 2 7", "the same label"),
        ("probB 0.1 0.2 0.3\n", "", "lacks probB"),
        ("nr_sv 1 1 1", "nr_sv 1 1 4", "adds up to 6"),
        ("nr_sv 1 1 1", "nr_sv 3 1 -1", "\"-1\" is not a whole"),
        ("SV\n", "note \u{1b}[2J\nSV\n", "line 10: \"note\""),
        ("-1 0 1:1", "-1 1:1", "line 12: a support vector needs 2"),
        ("1:2", "3:2 1:2", "index 1 is out of order"),
        ("linear", "precomputed", "serial number"),
    ];
    for (old, new, cause) in cases {
        let message =
            LibsvmModel::from_text(THREE_CLASSES.replacen(old, new, 1)).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    for end in "svm_type".len()..THREE_CLASSES.len() - "1 1:1 \n".len() {
        let message = LibsvmModel::from_text(&THREE_CLASSES[..end]).unwrap_err().to_string();
        assert!(message.contains("cut short"), "{message}");
    }
}

#[test]
fn a_model_without_a_libsvm_form_says_why() {
    let x = on_line(&[0.0, 1.0]);
    let refusal = |svc: Svc<&'static str>, y: [&'static str; 2]| {
        LibsvmModel::from_model(&svc.fit(&x, &y).unwrap().into()).unwrap_err().to_string()
    };
    let named = |spec: &str| Svc::new(spec.parse::<AnyKernel>().unwrap());
    let cases = [
        (Svc::new(Linear).scaling(Scaling::Standard), ["0", "1"], "standard scaling"),
        (Svc::new(Linear), ["1", "oak"], "label \"oak\""),
        (Svc::new(Linear), ["1", "1.5"], "label \"1.5\""),
        (Svc::new(Linear), ["1", "3000000000"], "32 bits"),
        (Svc::new(Linear), ["1", "+1"], "the same label"),
        (named("laplacian"), ["0", "1"], "its kernel is laplacian"),
        (named("linear + rbf"), ["0", "1"], "LIBSVM has only linear, poly"),
        (Svc::new(|a: &Point, b: &Point| a.dot(b)), ["0", "1"], "custom"),
    ];
    for (svc, y, cause) in cases {
        let message = refusal(svc, y);
        assert!(message.contains("no LIBSVM form") && message.contains(cause), "{message}");
    }
}

#[test]
fn ranges_count_absent_values_as_zero_and_drop_constant_features() {
    let x = Points::from_csr(&[0, 2, 5], &[0, 1, 0, 1, 2], &[2.0, 7.0, 6.0, 7.0, 4.0], 3).unwrap();
    let ranges = Ranges::fit(&x, 1, [-1.0, 1.0], &[10.0, 30.0], Some([0.0, 1.0])).unwrap();
    assert_eq!(Ok(&ranges), Ranges::from_text(b"y\n0 1\n10 30\nx\n-1 1\n1 2 6\n3 0 4\n").as_ref());
    assert_eq!(ranges.row_scaler(1)(x.row(0)).unwrap(), [(1, -1.0), (3, -1.0)]);
    let outside = Points::from_rows(&[[10.0, 1.0, 2.0, 5.0]]).unwrap();
    assert_eq!(ranges.row_scaler(1)(outside.row(0)).unwrap(), [(1, 3.0)]);
    assert_eq!(ranges.scale_target(15.0), Ok(0.25));
    for damaged in [
        "",
        "x\n",
        "x\n1 1\n",
        "x\n0 1\n1 2\n",
        "x\n0 1\n1 3 2\n",
        "x\n0 1\n1 2 3\n1 2 3\n",
        "y\n0 1\nx\n0 1\n",
    ] {
        assert!(Ranges::from_text(damaged.as_bytes()).is_err(), "{damaged:?}");
    }
}
