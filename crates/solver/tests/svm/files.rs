//! The model file.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::ZlibEncoder;
use rkbs_kernel::kernels::{AnyKernel, Linear, Mapped, Rbf, Sum, Symmetrised};
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{ErrorKind, error};
use rkbs_output::file::write_atomically;
use rkbs_solver::{
    BanachSvr, Classifier, FitSettings, Model, OneClassSvm, Regressor, Scaling, Svc, Svr,
};
use serde_json::{Value, json};

use crate::optimality::audit;
use crate::{assert_refused, blobs, sparse};

#[test]
fn models_round_trip_exactly() {
    let (x, y) = blobs(1, 120, 8, 3, 0.3);
    for (kernel, x) in [("rbf", &x), ("0.3 * (matern + poly) * sinc", &x), ("linear", &sparse(&x))]
    {
        let svc = Svc::new(kernel.parse::<AnyKernel>().unwrap()).scaling(Scaling::MinMax);
        let model = svc.fit(x, &y).unwrap();
        let loaded = Classifier::<usize>::from_json(model.to_json().unwrap()).unwrap();
        assert_eq!(
            (loaded.to_json(), loaded.pair_scores(x)),
            (model.to_json(), model.pair_scores(x))
        );
    }
    let regressor =
        Svr::new(Rbf::default()).fit(&x, &Vec::from_iter(x.iter().map(|p| p.get(0)))).unwrap();
    assert_eq!(
        Regressor::from_json(regressor.to_json().unwrap()).unwrap().predict(&x),
        regressor.predict(&x)
    );
    let detector = OneClassSvm::new(Rbf::default()).fit(&x).unwrap();
    let Ok(Model::<usize>::Detector(loaded)) = Model::from_json(detector.to_json().unwrap()) else {
        panic!()
    };
    assert_eq!(loaded.scores(&x), detector.scores(&x));
    assert_refused(
        Classifier::<usize>::from_json(detector.to_json().unwrap()),
        "one-class is no Classifier",
    );
}

#[test]
fn a_damaged_or_newer_file_is_refused_by_cause() {
    let (x, y) = blobs(2, 30, 2, 3, 1.0);
    let text =
        Svc::new(Rbf::default()).scaling(Scaling::Standard).fit(&x, &y).unwrap().to_json().unwrap();
    assert_refused(Classifier::<usize>::from_json(&text[..text.len() / 2]), "cut short");
    let edits = [
        ("/version", json!(4), "version 4, newer"),
        ("/format", json!("other"), "no rkbs model"),
        ("/kind/classifier/classes", json!([0, 1]), "3 functions where 1"),
        ("/kind/classifier/classes", json!([0, 1, 1]), "same label"),
        ("/model/method", json!("svr"), "does not fit"),
        ("/model/settings/class_weights", json!([2.0]), "1 class weights for 3"),
        ("/model/features", json!(3), "2 features where 3"),
        ("/model/schema/feature_names", json!(["a"]), "1 feature names for 2"),
        ("/model/scaler/divisors/0", json!(0.0), "scaler"),
        ("/model/functions/expansion/kernel", json!("rbf:gamma=-1"), "gamma must be positive"),
        (
            "/model/functions/expansion/kernel",
            json!(format!("{}rbf{}", "(".repeat(99), ")".repeat(99))),
            "nest past",
        ),
        ("/model/functions/expansion/functions/0/support/0", json!(30), "support vector 30"),
        ("/model/functions/expansion/functions/1/coefficients", json!([]), "0 coefficients"),
        ("/model/functions/expansion/functions/2/offset", json!(null), "null"),
        ("/model/functions/expansion/support/dense/values", json!([1.0]), "whole rows"),
    ];
    for (place, value, cause) in edits {
        let mut document: Value = serde_json::from_str(&text).unwrap();
        *document.pointer_mut(place).unwrap() = value;
        let loaded = Classifier::<usize>::from_json(document.to_string());
        assert_eq!(loaded.as_ref().unwrap_err().kind(), ErrorKind::Model, "{place}");
        assert_refused(loaded, cause);
    }
}

#[test]
fn many_classes_are_packed_whole_in_under_eight_bytes_a_coefficient() {
    let (x, y) = blobs(3, 500, 4, 100, 1.0);
    let model = Svc::new(Rbf::with_gamma(1.0)).c(10.0).fit(&x, &y).unwrap();
    assert!(audit(&model, &x, &y, &[10.0; 500]).0 <= model.report().gap() + 1e-12);
    let text = model.to_json().unwrap();
    let loaded = Classifier::<usize>::from_json(&text).unwrap();
    let functions = model.expansion().unwrap().functions();
    assert_eq!(loaded.expansion().unwrap().functions(), functions);
    assert_eq!(loaded.report(), model.report());

    let document: Value = serde_json::from_str(&text).unwrap();
    let place = "/model/functions/expansion/functions";
    let column = |name: &str| document.pointer(place).unwrap()[name].as_str().unwrap();
    let terms: usize = functions.iter().map(|function| function.support.len()).sum();
    assert!(column("coefficients").len() < 8 * terms);
    let edits = [
        ("support", &column("support")[..100]),
        ("support", column("terms")),
        ("terms", column("offset")),
        ("offset", column("coefficients")),
        ("offset", "?"),
        ("other", column("terms")),
    ];
    for (name, value) in edits {
        let mut document = document.clone();
        document.pointer_mut(place).unwrap()[name] = json!(value);
        assert_refused(Classifier::<usize>::from_json(document.to_string()), "list is damaged");
    }
}

#[test]
fn a_packed_list_holds_no_more_than_the_sizes_allow() {
    let (x, y) = blobs(2, 30, 2, 3, 1.0);
    let text = Svc::new(Rbf::default()).fit(&x, &y).unwrap().to_json().unwrap();
    let zeros = |words: u64| {
        let mut deflated = Vec::new();
        let bytes = std::io::repeat(0).take(8 * words);
        ZlibEncoder::new(bytes, Compression::fast()).read_to_end(&mut deflated).unwrap();
        BASE64_STANDARD.encode(deflated)
    };
    let load_with = |place: &str, list: Value| {
        let mut document: Value = serde_json::from_str(&text).unwrap();
        *document.pointer_mut(place).unwrap() = list;
        Classifier::<usize>::from_json(document.to_string())
    };
    let with_solves = |count| {
        let columns = ["status", "objective", "gap", "iterations", "bounded", "implied"];
        load_with(
            "/model/report/solves",
            columns.into_iter().map(|name| (name, zeros(count))).collect(),
        )
    };
    assert_eq!(with_solves(3).unwrap().report().solves().len(), 3);
    assert_refused(with_solves(4), "more than the 3 values");
    let with_functions = |count, terms| {
        let (each, all) = (zeros(count), zeros(terms));
        let list = json!({"terms": each, "offset": each, "support": all, "coefficients": all});
        load_with("/model/functions/expansion/functions", list)
    };
    assert!(with_functions(3, 0).is_ok());
    assert_refused(with_functions(100_000, 0), "more than the 3 values");
    assert_refused(with_functions(3, 61), "classes and support vectors allow");
}

#[test]
fn the_file_records_the_settings_that_had_an_effect() {
    let (x, y) = blobs(2, 30, 2, 3, 1.0);
    let saved = |json: String| Model::<usize>::from_json(json).unwrap().settings().cloned();
    let svc = Svc::new(Rbf::default()).c(7.0).class_weight(1, 3.0).scaling(Scaling::MinMax);
    let model = svc.tolerance(0.01).seed(5).cache_mb(1.0).fit(&x, &y).unwrap();
    let expected = FitSettings {
        c: Some(7.0),
        class_weights: vec![1.0, 3.0, 1.0],
        tolerance: Some(0.01),
        scaling: Scaling::MinMax,
        ..FitSettings::default()
    };
    assert_eq!(saved(model.to_json().unwrap()), Some(expected));

    let svr = BanachSvr::new("table".parse::<AnySpace>().unwrap()).c(2.0).epsilon(0.3).seed(5);
    let model = svr.tolerance(0.01).fit(&x, &Vec::from_iter(x.iter().map(|p| p.get(0)))).unwrap();
    let expected = FitSettings {
        loss: Some(rkbs_solver::Loss::Epsilon(0.3)),
        c: Some(2.0),
        epsilon: Some(0.3),
        tolerance: Some(0.01),
        seed: Some(5),
        ..FitSettings::default()
    };
    assert_eq!(saved(model.to_json().unwrap()), Some(expected));
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.json");
    std::fs::write(&path, "old").unwrap();
    let result = write_atomically(&path, |out| {
        out.write_all(&[b'x'; 100_000])?;
        Err(error!(Io, "the disk is full"))
    });
    assert_refused(result, "the disk is full");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_kernel_that_would_not_load_again_is_refused_before_the_fit() {
    let (x, y) = blobs(1, 20, 3, 2, 1.0);
    let fit = |kernel: AnyKernel| Svc::new(kernel).fit(&x, &y);
    let sum_of = |count| vec!["rbf"; count].join("+").parse::<AnyKernel>();
    let saved = fit(sum_of(250).unwrap()).unwrap().to_json().unwrap();
    assert_eq!(Classifier::<usize>::from_json(&saved).unwrap().to_json().unwrap(), saved);
    assert_refused(sum_of(2400), "past the limit of 2000");
    let matrix = rkbs_kernel::Points::from_vec(vec![0.123456789; 3 * 120_000], 3).unwrap();
    let saved = Svc::new(Mapped::linear(Linear, &matrix)).fit(&x, &y).unwrap().to_json().unwrap();
    assert_eq!(Classifier::<usize>::from_json(&saved).unwrap().to_json().unwrap(), saved);
    let too_many = Mapped::columns(Linear, std::iter::repeat_n(0, 1_048_577));
    assert_refused(Svc::new(too_many).fit(&x, &y), "past the limit of 1048576");

    let deepest = format!("{}linear{}", "(".repeat(32), " + linear)".repeat(32)) + " + linear";
    let deepest: AnyKernel = deepest.parse().unwrap();
    assert!(fit(deepest.clone()).is_ok());
    assert_refused(Svc::new(Sum::new(deepest.clone(), Linear)).fit(&x, &y), "nest past");
    assert_refused(Svc::new(Symmetrised::new(deepest)).fit(&x, &y), "nest past");
}
