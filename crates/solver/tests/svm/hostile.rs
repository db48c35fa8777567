//! Data and settings at the ends of their ranges get an answer or an error, and never a panic.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{Points, Result};
use rkbs_solver::{BanachParzen, BanachSvc, Classifier, Parzen, ParzenDensity, Status};
use rkbs_solver::{NuSvc, NuSvr, OneClassSvm, Regressor, Svc, Svr};

use crate::{rng, sparse, table};

/// Near 1 half the time, and otherwise anywhere within that many powers of ten.
pub fn size(rng: &mut ChaCha8Rng, powers: f64) -> f64 {
    let powers = if rng.random() { 1.0 } else { powers };
    10_f64.powf(rng.random_range(-powers..powers))
}

/// Points that may be far off, of uneven scale, mostly zero, or copies of each other.
pub fn points(rng: &mut ChaCha8Rng, rows: usize, powers: f64) -> Points {
    let features = *[1, 2, 5, 30].choose(rng).unwrap();
    let scale = size(rng, powers);
    let offset = if rng.random_bool(0.3) { size(rng, 4.0) } else { 0.0 };
    let density = *[1.0, 1.0, 0.2].choose(rng).unwrap();
    let spreads: Vec<f64> = (0..features).map(|_| size(rng, 2.0).min(1.0)).collect();
    let mut values = Vec::new();
    for row in 0..rows {
        if row > 0 && rng.random_bool(0.1) {
            values.extend_from_within(values.len() - features..);
            continue;
        }
        for spread in &spreads {
            let value = scale * (offset + spread * rng.random_range(-1.0..1.0));
            values.push(if rng.random_bool(density) { value } else { 0.0 });
        }
    }
    let points = Points::from_vec(values, features).unwrap();
    if rng.random() { sparse(&points) } else { points }
}

fn kernel(rng: &mut ChaCha8Rng) -> AnyKernel {
    let (scale, offset) = (size(rng, 60.0), size(rng, 60.0) - size(rng, 60.0));
    let specs = [
        "rbf".into(),
        "linear".into(),
        "sigmoid".into(),
        format!("rbf:gamma={scale}"),
        format!("poly:degree={},gamma={scale},coef0={offset}", rng.random_range(1..8)),
        format!("sigmoid:gamma={scale},coef0={offset}"),
        format!("laplacian:sigma={scale}"),
        format!("matern:nu=2.5,sigma={scale}"),
        format!("sinc:width={scale}"),
        format!("rbf + {scale} * linear"),
    ];
    specs.choose(rng).unwrap().parse().unwrap()
}

/// Fits one estimator, and uses the model that it saves.
fn try_case(seed: u64) -> Result<()> {
    const STEPS: u64 = 2000;
    let rng = &mut rng(seed);
    let rows = rng.random_range(1..70);
    let powers = *[3.0, 45.0, 200.0].choose(rng).unwrap();
    let x = points(rng, rows, powers);
    let queries = [1, 3, rows].map(|count| x.gather(0..count.min(rows)));
    let labels: Vec<u8> = (0..rows).map(|_| rng.random_range(0..3)).collect();
    let unit = size(rng, powers);
    let targets: Vec<f64> = (0..rows).map(|_| unit * rng.random_range(-1.0..1.0)).collect();
    let weights: Vec<f64> = (0..rows).map(|_| size(rng, 8.0)).collect();
    let (kernel, c, nu) = (kernel(rng), size(rng, powers), size(rng, 8.0).min(1.0) / 2.0);
    let names = ["rbf:nodes=16,", "mgf:nodes=16,", "linear:"];
    let space = format!("{}p={}", names.choose(rng).unwrap(), 1.05 + size(rng, 1.5));
    let space: AnySpace = space.parse()?;
    let classify = |model: Classifier<u8>| {
        let model = Classifier::<u8>::from_json(model.to_json().unwrap()).unwrap();
        queries.iter().try_for_each(|x| model.predict(x).and(model.scores(x)).map(drop))
    };
    let regress = |model: Regressor| {
        let model = Regressor::from_json(model.to_json().unwrap()).unwrap();
        queries.iter().try_for_each(|x| model.predict(x).map(drop))
    };
    match seed % 10 {
        0 => {
            let svc = Svc::new(kernel).c(c).max_iterations(STEPS).probability(rng.random());
            classify(svc.fit_weighted(&x, &labels, &weights)?)
        }
        1 => classify(Svc::new(kernel).hard_margin().max_iterations(STEPS).fit(&x, &labels)?),
        2 => classify(NuSvc::new(kernel).nu(nu).max_iterations(STEPS).fit(&x, &labels)?),
        3 => {
            let svr = Svr::new(kernel).c(c).epsilon(size(rng, powers)).max_iterations(STEPS);
            regress(svr.fit_weighted(&x, &targets, &weights)?)
        }
        4 => regress(NuSvr::new(kernel).c(c).nu(nu).max_iterations(STEPS).fit(&x, &targets)?),
        5 => {
            let model = OneClassSvm::new(kernel).nu(nu).max_iterations(STEPS).fit(&x)?;
            queries.iter().try_for_each(|x| model.predict(x).map(drop))
        }
        6 => classify(Parzen::new(kernel).fit_weighted(&x, &labels, &weights)?),
        7 => classify(ParzenDensity::new(kernel).fit_weighted(&x, &labels, &weights)?),
        8 => classify(BanachParzen::new(space).fit(&x, &labels)?),
        _ => classify(BanachSvc::new(space).c(c).max_iterations(STEPS).fit(&x, &labels)?),
    }
}

#[test]
fn no_input_panics() {
    const CASES: u64 = 3000;
    let outcomes = (0..CASES).map(|seed| (seed, std::panic::catch_unwind(|| try_case(seed))));
    let (ended, panicked): (Vec<_>, Vec<_>) = outcomes.partition(|outcome| outcome.1.is_ok());
    assert_eq!(Vec::from_iter(panicked.iter().map(|outcome| outcome.0)), [0_u64; 0]);
    let answered = ended.iter().filter(|outcome| matches!(outcome.1, Ok(Ok(())))).count();
    assert!(answered as u64 > CASES / 2, "only {answered} cases got an answer");
}

#[test]
fn huge_kernel_values_stall_or_are_refused() {
    let (x, y) = table(include_str!("files/mgf_panic.csv"));
    let y = Vec::from_iter(y.iter().map(|&label| label > 0.0));
    let space: AnySpace = "mgf:p=1.5,nodes=128".parse().unwrap();
    match BanachSvc::new(space).c(14.0).fit(&x, &y) {
        Ok(model) => assert_eq!(model.report().status(), Status::Stalled),
        Err(error) => assert!(error.to_string().contains("not finite"), "{error}"),
    }
}
