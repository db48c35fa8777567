//! Banach spaces, and what is built on them.

mod distances;
mod embeddings;
mod models;
mod parzen;
mod permutations;
mod reference;
mod spaces;
mod sums;
mod svm;
mod table_model;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};
use rkbs_kernel::kernels::FeatureMap;
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{Kernel, Point, Points, Result};
use rkbs_solver::{Class, Classifier, WarningKind};

fn space(spec: &str) -> AnySpace {
    spec.parse().unwrap()
}

/// Rows of independent normal values.
fn normal(rows: usize, features: usize, mean: f64, spread: f64, seed: u64) -> Points {
    let draws = StandardNormal.sample_iter(ChaCha8Rng::seed_from_u64(seed));
    let values = draws.take(rows * features).map(|z: f64| mean + spread * z);
    Points::from_vec(values.collect(), features).unwrap()
}

fn column(values: &[f64]) -> Points {
    Points::from_slice(values, 1).unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64, case: impl std::fmt::Display) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{case}: {found} is not {expected} ± {tolerance:e}"
    );
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, cause: &str) {
    let message = result.err().expect("a refusal").to_string();
    assert!(message.contains(cause), "{message:?} does not mention {cause:?}");
}

/// Overlapping classes 0, 1, …, each shifted further along every feature.
fn blobs(rows: usize, features: usize, classes: usize, seed: u64) -> (Points, Vec<usize>) {
    let noise = normal(rows, features, 0.0, 0.8, seed);
    // Class 0 is twice as common as the others.
    let labels: Vec<usize> = (0..rows).map(|row| row % (classes + 1) % classes).collect();
    let cells = noise.as_slice().unwrap().iter().enumerate();
    let values = cells.map(|(cell, value)| value + 0.7 * labels[cell / features] as f64);
    (Points::from_vec(values.collect(), features).unwrap(), labels)
}

#[track_caller]
fn assert_all_near(found: &[f64], expected: &[f64], tolerance: f64, case: impl std::fmt::Display) {
    assert_eq!(found.len(), expected.len(), "{case}");
    found.iter().zip(expected).for_each(|(a, b)| assert_near(*a, *b, tolerance, &case));
}

/// The Hilbert kernel of a model's own Fourier nodes.
fn kernel_of_nodes(model: &Classifier<usize>) -> impl Kernel {
    let expansion = model.node_expansion().unwrap();
    let (nodes, scale) = (expansion.nodes().clone(), expansion.function().discretisation().scale());
    FeatureMap::new(move |x: &Point| {
        let parts = nodes.points().iter().zip(nodes.weights()).flat_map(|(t, weight)| {
            let (sin, cos) = (x.dot(&t) / scale).sin_cos();
            [cos * weight.sqrt(), sin * weight.sqrt()]
        });
        parts.collect()
    })
}

fn has_warning<L: Class>(model: &Classifier<L>, kind: WarningKind) -> bool {
    model.report().warnings().iter().any(|warning| warning.kind() == kind)
}
