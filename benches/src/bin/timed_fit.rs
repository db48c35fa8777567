//! Times rkbs or linfa-svm on one data set for `peers/compare.py`, and prints one JSON object.

use std::path::{Path, PathBuf};

use linfa::prelude::{Fit, Predict};
use rkbs::data::Reader;
use rkbs::kernel::{AnyKernel, Profiled, Rbf};
use rkbs::{Model, Points, Status, Svc, Svr};
use rkbs_benches::{fastest, peak_megabytes, processor_seconds, reset_peak, timed};
use rkbs_kernel::SharedKernel;
use serde::Deserialize;
use serde_json::{Value, json};

type Outcome = Result<Value, Box<dyn std::error::Error>>;

#[derive(Deserialize)]
struct Case {
    train: PathBuf,
    test: PathBuf,
    kernel: String,
    #[serde(rename = "C")]
    c: f64,
    gamma: Option<f64>,
    epsilon: Option<f64>,
    seconds: f64,
    /// If given, the files hold raw `f64` rows: a target, then this many features.
    features: Option<usize>,
    /// Whether to report the size of the saved model.
    #[serde(default)]
    saves: bool,
}

struct Set {
    x: Points,
    y: Vec<f64>,
}

fn read_raw(path: &Path, features: usize) -> Result<Set, Box<dyn std::error::Error>> {
    let (mut x, mut y) = (Vec::new(), Vec::new());
    for row in std::fs::read(path)?.as_chunks::<8>().0.chunks_exact(features + 1) {
        y.push(f64::from_ne_bytes(row[0]));
        x.extend(row[1..].iter().map(|&bytes| f64::from_ne_bytes(bytes)));
    }
    Ok(Set { x: Points::from_vec(x, features)?, y })
}

impl Case {
    fn measure<M>(
        &self,
        fit: impl FnMut() -> M,
        predict: impl Fn(&M) -> Vec<f64>,
        truth: &[f64],
    ) -> std::io::Result<(M, Value)> {
        let before = reset_peak()?;
        let used = processor_seconds();
        let ((model, fit), elapsed) = timed(|| fastest(self.seconds, fit));
        let busy = (processor_seconds() - used) / elapsed;
        let peak = peak_megabytes() - before;
        let (answers, predict) = fastest(self.seconds / 4.0, || predict(&model));
        let loss = |(answer, truth): (&f64, &f64)| match self.epsilon {
            Some(_) => (answer - truth).powi(2),
            None => f64::from(answer == truth),
        };
        let score = answers.iter().zip(truth).map(loss).sum::<f64>() / truth.len() as f64;
        let mut figures =
            json!({ "fit": fit, "predict": predict, "peak_mb": peak, "score": score });
        figures["busy_threads"] = json!(busy);
        figures["threads"] = json!(rayon::current_num_threads());
        Ok((model, figures))
    }
}

/// With `is_own`, the RBF kernel is written as a user's profile.
fn run_rkbs(case: &Case, train: &Set, test: &Set, is_own: bool) -> Outcome {
    let kernel = match case.gamma.filter(|_| case.kernel == "rbf") {
        Some(gamma) if is_own => {
            SharedKernel::new(Profiled::of_squared_distance(move |s| (-gamma * s).exp()))
        }
        Some(gamma) => SharedKernel::new(Rbf::with_gamma(gamma)),
        None => SharedKernel::new(case.kernel.parse::<AnyKernel>()?),
    };
    let Set { x, y } = train;
    let classes: Vec<i64> = y.iter().map(|&label| label as i64).collect();
    let fit = || match case.epsilon {
        Some(epsilon) => {
            Svr::new(kernel.clone()).c(case.c).epsilon(epsilon).fit(x, y).map(Model::from)
        }
        None => Svc::new(kernel.clone()).c(case.c).fit(x, &classes).map(Model::from),
    };
    let answer = |model: &rkbs::Result<Model<i64>>, x: &Points| match model {
        Ok(Model::Classifier(model)) => {
            model.predict(x).into_iter().flatten().map(|label| label as f64).collect()
        }
        Ok(Model::Regressor(model)) => model.predict(x).unwrap_or_default(),
        _ => Vec::new(),
    };
    let (model, mut figures) = case.measure(fit, |model| answer(model, &test.x), &test.y)?;
    let rows = (0..test.x.len().min(200)).map(|row| test.x.select(&[row]));
    let rows = rows.collect::<rkbs::Result<Vec<Points>>>()?;
    let one_by_one = || rows.iter().map(|row| answer(&model, row)).collect::<Vec<Vec<f64>>>();
    figures["one_row"] = json!(fastest(case.seconds / 4.0, one_by_one).1 / rows.len() as f64);
    let model = model?;
    figures["objective"] = json!(model.report().objective());
    if case.saves {
        figures["saved_mb"] = json!(model.to_json()?.len() as f64 / 1e6);
    }
    if model.report().status() != Status::Converged {
        return Err(format!("ended with status {}", model.report().status()).into());
    }
    Ok(figures)
}

fn run_linfa(case: &Case, train: &Set, test: &Set) -> Outcome {
    let Set { x, y } = train;
    let (rows, features) = (x.len(), x.features());
    let mut labels = y.clone();
    labels.sort_by(f64::total_cmp);
    labels.dedup();
    // It holds the whole kernel matrix, and takes dense rows only.
    if rows > 10_000 || rows * features > 5_000_000 {
        return Ok(json!({ "note": "too large for its full matrix" }));
    }
    let (None, &[low, high]) = (case.epsilon, labels.as_slice()) else {
        return Ok(json!({ "note": "run on two classes only" }));
    };
    let array = |x: &Points| {
        ndarray_016::Array2::from_shape_fn((x.len(), features), |(row, k)| x.row(row).get(k))
    };
    let data = linfa::Dataset::new(
        array(x),
        y.iter().map(|&label| label == high).collect::<ndarray_016::Array1<bool>>(),
    );
    let parameters =
        linfa_svm::Svm::<f64, bool>::params().pos_neg_weights(case.c, case.c).eps(1e-3);
    let parameters = match case.gamma.filter(|_| case.kernel == "rbf") {
        Some(gamma) => parameters.gaussian_kernel(1.0 / gamma),
        None => parameters.linear_kernel(),
    };
    let queries = array(&test.x);
    let predict = |model: &Result<linfa_svm::Svm<f64, bool>, _>| {
        let answers =
            model.iter().flat_map(|model| -> ndarray_016::Array1<bool> { model.predict(&queries) });
        answers.map(|is_high| if is_high { high } else { low }).collect()
    };
    let (model, figures) = case.measure(|| parameters.fit(&data), predict, &test.y)?;
    model?;
    Ok(figures)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, solver, case] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: timed_fit SOLVER CASE_JSON".into());
    };
    let case: Case = serde_json::from_str(case)?;
    let [train, test] = match case.features {
        Some(features) => [read_raw(&case.train, features)?, read_raw(&case.test, features)?],
        None => {
            let train = Reader::new().read(&*case.train)?;
            let reader = Reader::new().for_model(train.schema(), train.points().features());
            let test = reader.read(&*case.test)?;
            let set = |data: rkbs::data::Dataset| {
                data.targets().map(|y| Set { x: data.points().clone(), y })
            };
            [set(train)?, set(test)?]
        }
    };
    let figures = match solver.as_str() {
        "linfa-svm" => run_linfa(&case, &train, &test),
        name => run_rkbs(&case, &train, &test, name.ends_with("profile")),
    };
    println!("{}", figures?);
    Ok(())
}
