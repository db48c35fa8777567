//! Sums of kernels, and regression in every space.

use rkbs_kernel::kernels::{AnyKernel, Linear};
use rkbs_kernel::space::{CustomSpace, Exponent, Feature, Nodes, SharedSpace, SumSpace};
use rkbs_kernel::{Kernel, Point, Points};
use rkbs_solver::{
    BanachParzen, BanachSvc, BanachSvr, Classifier, Function, LearnedSum, Model, Parzen, Status,
    Svc, Svr,
};
use serde::Deserialize;

use crate::{assert_all_near, assert_near, assert_refused, blobs, space};

const PARTS: &str = "0.5 * rbf:gamma=1 + 0.3 * manhattan:sigma=3 + 0.2 * linear";

/// Optima from a cone solver.
#[derive(Deserialize)]
struct Reference {
    x: Vec<Vec<f64>>,
    labels: Vec<i32>,
    targets: Vec<f64>,
    nodes: Vec<Vec<f64>>,
    cases: Vec<Case>,
}

#[derive(Debug, Deserialize)]
struct Case {
    space: String,
    p: f64,
    #[serde(rename = "C")]
    c: f64,
    epsilon: Option<f64>,
    objective: f64,
    first_values: Vec<f64>,
    shares: Vec<f64>,
}

fn shares(sum: Option<&LearnedSum>) -> Vec<f64> {
    sum.unwrap().parts().iter().map(|part| part.share()).collect()
}

#[test]
fn every_space_matches_a_cone_solver() {
    let data: Reference = serde_json::from_str(include_str!("sums.json")).unwrap();
    let x = Points::from_rows(&data.x).unwrap();
    let nodes = Nodes::with_equal_weights(Points::from_rows(&data.nodes).unwrap()).unwrap();
    for case in &data.cases {
        let name = format!("{case:?}");
        let space = match case.space.starts_with("rbf") {
            true => SharedSpace::from(CustomSpace::new(
                Feature::FOURIER,
                nodes.clone(),
                Exponent::from_p(case.p).unwrap(),
            )),
            false => SharedSpace::from(space(&format!("{}:p={}", case.space, case.p))),
        };
        let (values, model): (_, Model<i32>) = match case.epsilon {
            Some(epsilon) => {
                let svr = BanachSvr::new(space).c(case.c).epsilon(epsilon).tolerance(1e-9);
                let model = svr.fit(&x, &data.targets).unwrap();
                (model.predict(&x).unwrap(), model.into())
            }
            None => {
                let svc = BanachSvc::new(space).c(case.c).tolerance(1e-9);
                let model = svc.fit(&x, &data.labels).unwrap();
                (model.scores(&x).unwrap(), model.into())
            }
        };
        assert_eq!(model.report().status(), Status::Converged, "{name}");
        assert_near(model.report().objective(), case.objective, 1e-5, &name);
        assert_all_near(&values[..4], &case.first_values, 1e-3, &name);
        let found = match model.node_expansion() {
            None => shares(model.learned_sum()),
            Some(learned) => {
                let terms = learned.spectrum(0).unwrap().into_iter().zip(learned.nodes().weights());
                let powers =
                    Vec::from_iter(terms.map(|(u, weight)| weight * (u / weight).powf(case.p)));
                powers.iter().map(|power| power / powers.iter().sum::<f64>()).collect()
            }
        };
        assert_all_near(&found, &case.shares, 1e-3, &name);
    }
}

#[test]
fn at_p_2_a_sum_is_the_summed_kernel() {
    let (x, y) = blobs(200, 3, 3, 1);
    let targets = Vec::from_iter(x.iter().map(|row| row.get(0).sin() + row.get(1)));
    let kernel: AnyKernel = PARTS.parse().unwrap();
    let sum = space(&format!("sum({PARTS})"));

    let banach = BanachSvc::new(sum.clone()).tolerance(1e-10).fit(&x, &y).unwrap();
    let plain = Svc::new(kernel.clone()).tolerance(1e-8).fit(&x, &y).unwrap();
    assert_near(banach.report().objective(), plain.report().objective(), 1e-6, "classes");
    assert_all_near(
        &banach.pair_scores(&x).unwrap(),
        &plain.pair_scores(&x).unwrap(),
        1e-4,
        "classes",
    );

    let banach = BanachSvr::new(sum.clone()).tolerance(1e-10).fit(&x, &targets).unwrap();
    let plain = Svr::new(kernel.clone()).tolerance(1e-8).fit(&x, &targets).unwrap();
    assert_all_near(&banach.predict(&x).unwrap(), &plain.predict(&x).unwrap(), 1e-4, "regression");

    let banach = BanachParzen::new(sum).fit(&x, &y).unwrap();
    let plain = Parzen::new(kernel).fit(&x, &y).unwrap();
    assert_all_near(
        &banach.pair_scores(&x).unwrap(),
        &plain.pair_scores(&x).unwrap(),
        1e-12,
        "means",
    );
}

#[test]
fn one_column_dot_products_make_the_linear_space() {
    let (x, y) = blobs(120, 3, 2, 2);
    let columns = "sum(columns(linear; 1) + columns(linear; 2) + columns(linear; 3)):p=1.25";
    let [sum, linear] = [columns, "linear:p=1.25"].map(space);
    let scores = |space| BanachParzen::new(space).fit(&x, &y).unwrap().scores(&x).unwrap();
    assert_all_near(&scores(sum.clone()), &scores(linear.clone()), 1e-10, "means");
    let objective =
        |space| BanachSvc::new(space).tolerance(1e-9).fit(&x, &y).unwrap().report().objective();
    assert_near(objective(sum), objective(linear), 1e-6, "margins");
}

/// The relative duality gap of a two-class model, from its own coefficients and plain kernel values.
fn naive_gap(
    model: &Classifier<usize>,
    sum: &[(f64, AnyKernel)],
    p: f64,
    c: f64,
    x: &Points,
    y: &[usize],
) -> f64 {
    let expansion = model.expansion().unwrap();
    let Function { support, coefficients, .. } = &expansion.functions()[0];
    let vector = |&number: &u32| expansion.support_vectors().get(number as usize).unwrap();
    let vectors = Vec::from_iter(support.iter().map(vector));
    let q = p / (p - 1.0);
    let (mut function_norm, mut dual_norm) = (0.0, 0.0);
    for ((factor, kernel), part) in sum.iter().zip(model.learned_sum().unwrap().parts()) {
        let products = kernel.block_times(&vectors, coefficients, &vectors);
        let size = products.iter().zip(coefficients).map(|(a, b)| a * b).sum::<f64>().sqrt();
        function_norm += factor * (part.weight() / factor * size).powf(p);
        dual_norm += factor * size.powf(q);
    }
    let margins = model
        .scores(x)
        .unwrap()
        .into_iter()
        .zip(y)
        .map(|(score, &class)| score * (2.0 * class as f64 - 1.0));
    let primal =
        function_norm.powf(2.0 / p) / 2.0 + c * margins.map(|m| (1.0 - m).max(0.0)).sum::<f64>();
    let dual = dual_norm.powf(2.0 / q) / 2.0 - coefficients.iter().map(|c| c.abs()).sum::<f64>();
    (primal + dual) / primal
}

#[test]
fn the_reported_gap_is_the_true_one_at_any_size_and_threads() {
    let kernels = ["rbf:gamma=0.1", "rbf:gamma=1.6", "columns(manhattan:sigma=1; 2)", "linear"];
    let parts = kernels.map(|kernel| (0.25, kernel.parse::<AnyKernel>().unwrap()));
    // The largest starts from a sample.
    for (rows, p, c) in [(40, 1.01, 1.0), (300, 1.1, 1e4), (300, 1.9, 1e-3), (6500, 1.2, 0.3)] {
        let (x, y) = blobs(rows, 3, 2, 3);
        let empty = SumSpace::new(Exponent::from_p(p).unwrap());
        let sum =
            parts.iter().fold(empty, |sum, (factor, kernel)| sum.part(*factor, kernel.clone()));
        let fit = |threads| BanachSvc::new(sum.clone()).c(c).threads(threads).fit(&x, &y).unwrap();
        let model = fit(1);
        assert_eq!(model.report().status(), Status::Converged, "{rows} rows, p = {p}");
        assert_near(naive_gap(&model, &parts, p, c, &x, &y), model.report().gap(), 1e-6, rows);
        assert_eq!(fit(16).to_json().unwrap(), model.to_json().unwrap());
    }
}

#[test]
fn a_sum_of_your_own_kernels_is_handed_back_to_load() {
    let (x, y) = blobs(60, 2, 2, 4);
    let sum = |width: f64| {
        let own = move |a: &Point, b: &Point| (-a.squared_distance(b) / width).exp();
        SumSpace::new(Exponent::from_p(1.3).unwrap()).part(0.5, own).part(0.5, Linear)
    };
    let model = BanachSvc::new(sum(1.0)).fit(&x, &y).unwrap();
    let built_in =
        BanachSvc::new(space("sum(0.5 * rbf:gamma=1 + 0.5 * linear):p=1.3")).fit(&x, &y).unwrap();
    assert_near(model.report().objective() / built_in.report().objective(), 1.0, 1e-3, "objective");

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    model.save(&path).unwrap();
    let loaded = Classifier::<usize>::load_with_space(&path, sum(1.0)).unwrap();
    assert_eq!(loaded.scores(&x).unwrap(), model.scores(&x).unwrap());
    assert_refused(Classifier::<usize>::load_with_space(&path, sum(2.0)), "differ");
    assert_refused(Classifier::<usize>::load(&path), "handed back");
}

#[test]
fn a_sum_reads_back_and_names_its_faults() {
    for spec in [
        "table:p=1.2",
        "sum(rbf + 0.5 * (linear + chi2) + 2 * (rbf * poly:degree=2,coef0=0)):p=1.1",
    ] {
        assert_eq!(space(spec).to_string(), spec);
        assert_eq!(space(spec).with_parameter("p", 1.25).unwrap().exponent().q(), 5.0);
    }
    let parse = |spec: &str| spec.parse::<rkbs_kernel::space::AnySpace>();
    assert_refused(parse("sum(rbf):p=3"), "at most 2");
    assert_refused(parse("sum(rbf) + linear"), "not of the form");
    assert_refused(parse("sum(precomputed + rbf)"), "precomputed");
    assert_refused(parse("table:sigma=1"), "no parameter");
    let (x, y) = blobs(60, 2, 2, 5);
    assert_refused(BanachSvc::new(space("sum(rbf + sigmoid)")).fit(&x, &y), "positive definite");
    let own = SumSpace::new(Exponent::HILBERT).part(1.0, |a: &Point, b: &Point| -a.dot(b));
    assert_refused(BanachSvc::new(own).fit(&x, &y), "part 1 is not");
}

#[test]
fn sampled_mgf_nodes_are_not_refined() {
    let rows = include_str!("mgf_6rows.csv").lines().filter_map(|line| {
        let (features, label) = line.rsplit_once(',')?;
        let features: Option<Vec<f64>> =
            features.split(',').map(|cell| cell.parse().ok()).collect();
        Some((features?, label))
    });
    let (x, y): (Vec<_>, Vec<_>) = rows.unzip();
    let model = BanachSvc::new(space("mgf:p=10")).c(0.74).fit(&Points::from_rows(&x).unwrap(), &y);
    assert_eq!(model.unwrap().node_expansion().unwrap().nodes().len(), 1024);
}
