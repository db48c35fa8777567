//! The three Parzen rules.

use std::collections::BTreeMap;

use rkbs_kernel::kernels::{AnyKernel, Linear, Precomputed, Rbf, Sinc};
use rkbs_kernel::space::{Discretisation, Embedding, NodeRequest};
use rkbs_kernel::{Kernel, Point, Points};
use rkbs_solver::{BanachParzen, Parzen, ParzenDensity, WarningKind};

use crate::reference::{cases, labelled, number, samples, spec};
use crate::*;

const PAIRS: [(usize, usize); 3] = [(0, 1), (0, 2), (1, 2)];

/// Three classes with uneven weights, some of them zero.
struct Naive {
    x: Points,
    y: Vec<usize>,
    weights: Vec<f64>,
}

impl Naive {
    fn new() -> Self {
        let (x, y) = blobs(90, 3, 3, 1);
        Self { x, y, weights: (0..90).map(|row| f64::from(row % 5)).collect() }
    }

    /// Σ weight × value over a class.
    fn sum(&self, class: usize, value: impl Fn(&Point) -> f64) -> f64 {
        let rows = self.x.iter().zip(&self.y).zip(&self.weights);
        rows.filter(|row| *row.0.1 == class).map(|((x, _), weight)| weight * value(&x)).sum()
    }

    fn mean(&self, class: usize, value: impl Fn(&Point) -> f64) -> f64 {
        self.sum(class, value) / self.sum(class, |_| 1.0)
    }
}

fn highest(scores: &[f64]) -> Vec<usize> {
    let best = |row: &[f64]| (0..3).max_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap();
    scores.chunks(3).map(best).collect()
}

#[test]
fn the_nearest_mean_matches_its_definition() {
    let (data, queries) = (Naive::new(), normal(60, 3, 0.7, 1.0, 2));
    for spec in ["rbf:sigma=0.9", "linear", "poly:degree=2,gamma=1,coef0=1", "sinc:width=2"] {
        let kernel: AnyKernel = spec.parse().unwrap();
        let model =
            Parzen::new(kernel.clone()).fit_weighted(&data.x, &data.y, &data.weights).unwrap();
        let rules = PAIRS.map(|(a, b)| {
            let (data, kernel) = (&data, &kernel);
            let f = move |z: &Point| {
                data.mean(b, |x| kernel.eval(x, z)) - data.mean(a, |x| kernel.eval(x, z))
            };
            let (low, high) = (data.mean(a, f), data.mean(b, f));
            move |z: &Point| (f(z) - (low + high) / 2.0) / (high - low).sqrt()
        });
        let expected = Vec::from_iter(queries.iter().flat_map(|z| rules.map(|rule| rule(&z))));
        assert_all_near(&model.pair_scores(&queries).unwrap(), &expected, 1e-11, spec);
        assert_eq!(model.predict(&queries).unwrap(), highest(&model.scores(&queries).unwrap()));
    }
}

#[test]
fn the_density_rule_matches_its_definition_with_and_without_priors() {
    let (data, queries, kernel) = (Naive::new(), normal(60, 3, 0.7, 1.0, 2), Rbf::with_sigma(0.7));
    let shares = [0, 1, 2].map(|class| data.sum(class, |_| 1.0));
    let plain = ParzenDensity::new(kernel);
    let given = plain.clone().priors([(0, 0.1), (1, 0.7), (2, 0.2)]);
    for (estimator, priors) in [(plain, shares), (given, [0.1, 0.7, 0.2])] {
        let model = estimator.fit_weighted(&data.x, &data.y, &data.weights).unwrap();
        let (mut probabilities, mut odds) = (Vec::new(), Vec::new());
        for z in queries.iter() {
            let joint =
                [0, 1, 2].map(|class| priors[class] * data.mean(class, |x| kernel.eval(x, &z)));
            probabilities.extend(joint.map(|part| part / joint.iter().sum::<f64>()));
            odds.extend(PAIRS.map(|(a, b)| (joint[b] / joint[a]).ln()));
        }
        assert!(model.has_probabilities());
        assert_all_near(&model.probabilities(&queries).unwrap(), &probabilities, 1e-12, "shares");
        assert_all_near(&model.pair_scores(&queries).unwrap(), &odds, 1e-11, "odds");
        assert_eq!(model.predict(&queries).unwrap(), highest(&probabilities));
        assert_eq!(highest(&model.scores(&queries).unwrap()), highest(&probabilities));
    }
    let partial = ParzenDensity::new(kernel).priors([(0, 0.5), (1, 0.5)]);
    assert_refused(partial.fit(&data.x, &data.y), "class 2 has no prior");
}

#[test]
fn the_density_rule_ranks_classes_far_from_the_data() {
    let model =
        ParzenDensity::new(Rbf::with_sigma(0.01)).fit(&column(&[0.0, 1.0]), &[0, 1]).unwrap();
    let queries = column(&[50.0, -50.0, 0.5001, 0.0]);
    assert_eq!(model.predict(&queries).unwrap(), [1, 0, 1, 0]);
    let odds = [495_000.0, -505_000.0, 1.0, -5000.0];
    assert_all_near(&model.scores(&queries).unwrap(), &odds, 1e-7, "odds");
    let near = 1.0 / (1.0 + 1_f64.exp());
    let expected = [0.0, 1.0, 1.0, 0.0, near, 1.0 - near, 1.0, 0.0];
    assert_all_near(&model.probabilities(&queries).unwrap(), &expected, 1e-9, "probabilities");
}

#[test]
fn priors_decide_where_no_class_has_density() {
    let window = |a: &Point, b: &Point| f64::from(a.squared_distance(b) < 1.0);
    let model =
        ParzenDensity::new(window).fit(&column(&[0.0, 5.0, 5.0, 5.0]), &[0, 1, 1, 1]).unwrap();
    let queries = column(&[0.0, 99.0]);
    assert_all_near(&model.probabilities(&queries).unwrap(), &[1.0, 0.0, 0.25, 0.75], 1e-15, "");
    assert!(model.scores(&queries).unwrap().iter().all(|score| score.is_finite()));
}

#[test]
fn unsuitable_kernels_are_refused_by_name() {
    let (x, y) = (column(&[1.0, 2.5]), [0, 1]);
    assert_refused(ParzenDensity::new(Sinc::with_width(1.0)).fit(&x, &y), "sinc:width=1");
    let model = ParzenDensity::new(Linear).fit(&x, &y).unwrap();
    assert_refused(model.predict(&column(&[-1.0])), "linear is negative");
    let indefinite = Precomputed::rows(&Points::from_rows(&[[1.0, 2.0], [2.0, 1.0]]).unwrap());
    assert_refused(Parzen::new(Precomputed).fit(&indefinite.unwrap(), &y), "indefinite");
}

#[test]
fn strings_give_what_their_precomputed_kernel_gives() {
    let shared =
        |a: &&str, b: &&str| ('a'..='z').filter(|&c| a.contains(c) && b.contains(c)).count() as f64;
    let (words, y) =
        (["tree", "free", "three", "moon", "soon", "cat", "hat"], [0, 0, 0, 1, 1, 2, 2]);
    let matrix = Points::from_rows(&words.map(|a| words.map(|b| shared(&a, &b)))).unwrap();
    let rows = Precomputed::rows(&matrix).unwrap();
    let (own, given) =
        (Parzen::new(shared).fit(&words, &y), Parzen::new(Precomputed).fit(&rows, &y));
    let (own, given) = (own.unwrap(), given.unwrap());
    assert_all_near(&own.scores(&words).unwrap(), &given.scores(&rows).unwrap(), 1e-12, "");
    assert_eq!(own.predict(&["spoon", "that"]).unwrap(), [1, 2]);
    let density = ParzenDensity::new(shared).fit(&words, &y).unwrap();
    assert_eq!(density.predict(&["moo", "ca"]).unwrap(), [1, 2]);
}

#[test]
fn equal_means_give_a_constant_score_and_a_warning() {
    let (x, y) = (column(&[0.1, 0.7, 0.7, 0.1]), [0, 0, 1, 1]);
    let banach = BanachParzen::new(space("rbf:sigma=1,p=3")).fit(&x, &y);
    for model in [Parzen::new(Rbf::with_sigma(1.0)).fit(&x, &y).unwrap(), banach.unwrap()] {
        assert!(has_warning(&model, WarningKind::ConstantModel));
        assert_all_near(&model.scores(&x).unwrap(), &[0.0; 4], 1e-8, "scores");
    }
}

#[test]
fn banach_scores_match_the_reference() {
    for case in cases("parzen") {
        let ((x, y), [_, _, queries]) = (labelled(case), samples(case));
        let expected: Vec<f64> = serde_json::from_value(case["scores"].clone()).unwrap();
        let estimator = BanachParzen::new(space(&spec(case)));
        for (estimator, share) in [(estimator.clone(), 2e-3), (estimator.tolerance(1e-4), 1e-4)] {
            let scores = estimator.fit(&x, &y).unwrap().scores(&queries).unwrap();
            let tolerance = share * number(case, "distance") + number(case, "scores_error");
            assert_all_near(&scores, &expected, tolerance, case);
        }
    }
}

#[test]
fn the_banach_rule_at_p_2_is_the_hilbert_one() {
    let (Naive { x, y, weights }, queries) = (Naive::new(), normal(30, 3, 0.7, 1.0, 2));
    let model =
        BanachParzen::new(space("rbf:sigma=0.8,nodes=100")).fit_weighted(&x, &y, &weights).unwrap();
    let twin = Parzen::new(kernel_of_nodes(&model)).fit_weighted(&x, &y, &weights).unwrap();
    let [scores, expected] = [model, twin].map(|model| model.pair_scores(&queries).unwrap());
    assert_all_near(&scores, &expected, 1e-10, "scores");
}

#[test]
fn embeddings_of_the_classes_give_the_rule_of_their_rows() {
    let (x, y) = blobs(90, 3, 3, 1);
    let space: AnySpace = "linear:p=1.5".parse().unwrap();
    let nodes = Discretisation::new(&space, &NodeRequest::new(x.features())).unwrap();
    let mut classes = BTreeMap::from_iter((0..3).map(|class| (class, Embedding::new(&nodes))));
    let empty = rkbs_solver::parzen_of_embeddings(&space, &classes).unwrap_err();
    assert!(empty.to_string().starts_with("class 0: "), "{empty}");
    for (row, class) in y.iter().enumerate() {
        classes.get_mut(class).unwrap().add(&x.select(&[row]).unwrap()).unwrap();
    }
    let merged = rkbs_solver::parzen_of_embeddings(&space, &classes).unwrap();
    let fitted = BanachParzen::new(space).fit(&x, &y).unwrap();
    let [merged_scores, scores] = [&merged, &fitted].map(|model| model.pair_scores(&x).unwrap());
    assert!(merged_scores.iter().zip(scores).all(|(a, b)| (a - b).abs() < 1e-10));
    assert_eq!((merged.rows(), merged.features()), (fitted.rows(), fitted.features()));
}
