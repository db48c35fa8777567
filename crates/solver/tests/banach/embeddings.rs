//! Embeddings, dual functions and the sums beneath them.

use rkbs_kernel::space::*;
use rkbs_kernel::{Points, SparseBuilder};
use rkbs_solver::with_threads;
use serde_json::{Value, from_value, json, to_value};

use crate::*;

const SPECS: [&str; 6] = [
    "rbf:sigma=1,p=1.5,nodes=77",
    "sinc:width=2,q=4",
    "mgf:p=3",
    "mgf-gaussian:width=2,q=3",
    "twinpeak:p=1.5",
    "linear:p=1.2",
];

fn nodes_for(space: &impl OnNodes, points: &Points) -> Discretisation {
    Discretisation::new(space, &NodeRequest::for_data(points).unwrap()).unwrap()
}

fn embed(nodes: &Discretisation, points: &Points) -> Embedding {
    let mut embedding = Embedding::new(nodes);
    embedding.add(points).unwrap();
    embedding
}

#[test]
fn batches_threads_and_sparsity_change_no_digit() {
    let dense = normal(150, 2, 0.3, 1.0, 1);
    let mut builder = SparseBuilder::default();
    for row in dense.rows() {
        row.entries().for_each(|(feature, value)| builder.push(feature as u32, value));
        builder.end_row();
    }
    let sparse = builder.finish(2).unwrap();
    for spec in SPECS {
        let nodes = nodes_for(&space(spec), &dense);
        let whole = with_threads(1, || embed(&nodes, &dense)).unwrap();
        let mut streamed = embed(&nodes, &sparse.gather(0..7));
        with_threads(3, || streamed.add(&dense.gather(7..150))).unwrap().unwrap();
        assert_eq!(whole, streamed, "{spec}");
        let function = whole.dual().unwrap();
        let alone = function.evaluate(&sparse.gather(149..150)).unwrap();
        assert_eq!(alone[0], function.evaluate(&dense).unwrap()[149], "{spec}");
    }
}

#[test]
fn shards_merge_across_processes_without_seeing_the_data() {
    let (points, rbf) = (normal(90, 5, 0.0, 1.0, 2), space("rbf:sigma=2,q=4"));
    let nodes = |seed| Discretisation::new(&rbf, &NodeRequest::new(5).with_seed(seed)).unwrap();
    let shard = |rows| {
        let text = serde_json::to_string(&embed(&nodes(7), &points.gather(rows))).unwrap();
        serde_json::from_str::<Embedding>(&text).unwrap()
    };
    let (mut merged, whole) = (shard(0..40), embed(&nodes(7), &points));
    merged.merge(&shard(40..90)).unwrap();
    assert_eq!(merged.total_weight(), 90.0);
    assert!(merged.distance(&whole).unwrap().value < 1e-14);
    assert_eq!(merged.dual().unwrap().window(), whole.dual().unwrap().window());
    assert_refused(merged.merge(&embed(&nodes(8), &points)), "different nodes");
    assert_refused(merged.add(&normal(3, 6, 0.0, 1.0, 0)), "6 features");
    assert_refused(merged.distance(&Embedding::new(&nodes(7))), "no mean");
}

#[test]
fn the_semi_inner_product_obeys_its_axioms() {
    let points = normal(40, 2, 0.0, 1.0, 3);
    for spec in SPECS {
        let nodes = nodes_for(&space(spec), &points);
        let [(v, _), (w, weights)] = [4, 5].map(|seed| {
            let (mut embedding, weights) = (Embedding::new(&nodes), normal(40, 1, 0.0, 1.0, seed));
            embedding.add_weighted(&points, weights.as_slice().unwrap()).unwrap();
            (embedding, weights)
        });
        let [norm, other] = [&v, &w].map(|embedding| embedding.norm().unwrap().value);
        assert_near(v.semi_inner_product(&v).unwrap(), norm * norm, 1e-11 * norm * norm, spec);
        let product = w.semi_inner_product(&v).unwrap();
        assert!(product.abs() <= norm * other, "{spec}");
        let values = v.dual().unwrap().evaluate(&points).unwrap();
        let sum = values.iter().zip(weights.as_slice().unwrap()).map(|(f, c)| f * c).sum();
        assert_near(sum, product, 1e-11 * norm * other, spec);
    }
}

#[test]
fn blocks_and_many_functions_agree_with_plain_arithmetic() {
    let (points, rows) = (normal(70, 3, 0.0, 30.0, 6), Vec::from_iter((0..70).rev()));
    let nodes = nodes_for(&space("laplacian:sigma=2,nodes=601"), &points);
    let (mut block, mut single) = (vec![0.0; 70 * 1202], vec![0.0_f32; 70 * 1202]);
    nodes.features(&points, &rows, &mut block).unwrap();
    nodes.features(&points, &rows, &mut single).unwrap();
    assert!(block.iter().zip(&single).all(|(&wide, &narrow)| wide as f32 == narrow));
    let u = normal(5, 1202, 0.0, 1.0, 7);
    let values = nodes.evaluate(&points, Some(&rows), u.as_slice().unwrap()).unwrap();
    for ((&row, features), values) in rows.iter().zip(block.chunks(1202)).zip(values.chunks(5)) {
        for (at, node) in nodes.nodes().points().rows().enumerate() {
            let phase = points.row(row).dot(node) / 2.0;
            let tolerance = 1e-15 * (1.0 + 100.0 * node.squared_norm().sqrt());
            assert_near(features[at], phase.cos(), tolerance, phase);
            assert_near(features[601 + at], phase.sin(), tolerance, phase);
        }
        for (u, &value) in u.rows().zip(values) {
            assert_near(value, u.dot(rkbs_kernel::Row::dense(features)), 1e-11, row);
        }
    }
}

#[test]
fn far_queries_never_alias() {
    let (points, far) =
        (column(&[-1.0, 0.0, 1.0]), Vec::from_iter((200..4000).map(|x| f64::from(x) / 4.0)));
    for spec in ["rbf:sigma=1,p=1.1", "rbf:sigma=1,p=1.1,nodes=8", "sinc:width=1,q=4", "twinpeak"] {
        let function = embed(&nodes_for(&space(spec), &points), &points).dual().unwrap();
        assert!(function.evaluate(&points).unwrap()[0] > 0.01, "{spec}");
        let values = function.evaluate(&column(&[&far[..], &[-1e300]].concat())).unwrap();
        assert!(values.iter().all(|&value| value == 0.0), "{spec}");
    }
    // Sparse nodes that do not use the stray feature still count, as they do in the true kernel.
    let (origin, additive) =
        (Points::from_rows(&[[0.0, 0.0]]).unwrap(), space("rbf:order=1,sigma=1"));
    let function = embed(&nodes_for(&additive, &origin), &origin).dual().unwrap();
    let value = function.evaluate(&Points::from_rows(&[[0.0, 1e9]]).unwrap()).unwrap()[0];
    assert_near(value, 0.5, 1e-3, "additive");
}

#[test]
fn what_the_nodes_cannot_embed_is_refused() {
    let near = column(&[0.0, 1.0]);
    let mut embedding = embed(&nodes_for(&space("rbf:sigma=1"), &near), &near);
    let before = embedding.clone();
    assert_refused(embedding.add(&column(&[50.0])), "larger region");
    assert_refused(embedding.add_weighted(&near, &[1.0, f64::NAN]), "NaN");
    assert_eq!(embedding, before);
    let growing = embed(&nodes_for(&space("mgf"), &near), &near).dual().unwrap();
    assert_refused(growing.evaluate(&column(&[1e4])), "larger width");
    assert_refused(Discretisation::new(&space("twinpeak"), &NodeRequest::new(1)), "region");
    assert_refused(Discretisation::new(&space("rbf"), &NodeRequest::new(1 << 20)), "limit");
    assert_refused(
        Discretisation::new(&space("rbf"), &NodeRequest::new(2).with_level(u32::MAX)),
        "limit",
    );
    assert_refused(Nodes::new(near.clone(), vec![1.0, -1.0]), "weight");
}

#[test]
fn a_custom_feature_is_handed_back_after_loading() {
    let (points, nodes) =
        (normal(9, 2, 0.0, 1.0, 8), Nodes::new(normal(40, 2, 0.0, 1.0, 9), vec![0.1; 40]).unwrap());
    let phase = |x: &[f64], t: &[f64]| x[0] * t[0] + x[1] * t[1];
    let waves = Feature::complex(move |x, t| (phase(x, t).cos(), phase(x, t).sin()));
    let exponent = Exponent::from_p(1.5).unwrap();
    let own = CustomSpace::new(waves, nodes.clone(), exponent);
    let built_in = CustomSpace::new(Feature::FOURIER, nodes, exponent);
    let function = embed(&nodes_for(&own, &points), &points).dual().unwrap();
    let loaded: DualFunction = from_value(to_value(&function).unwrap()).unwrap();
    assert_refused(loaded.evaluate(&points), "hand its space back");
    assert_refused(loaded.clone().with_feature_of(&built_in), "differs");
    let values = loaded.with_feature_of(&own).unwrap().evaluate(&points).unwrap();
    let expected =
        embed(&nodes_for(&built_in, &points), &points).dual().unwrap().evaluate(&points).unwrap();
    values
        .iter()
        .zip(expected)
        .for_each(|(&value, expected)| assert_near(value, expected, 1e-12, "waves"));
    // A measure of mass 4 scales the kernel by mass^((p − 2) / p).
    let x = points.get(0).unwrap();
    assert_near(own.kernel(&x, &x).unwrap(), 4.0 * 4f64.powf(-1.0 / 3.0), 1e-12, "mass");
}

#[test]
fn damaged_functions_do_not_load() {
    let points = normal(5, 2, 0.0, 1.0, 1);
    let saved =
        to_value(embed(&nodes_for(&space("rbf:sigma=2"), &points), &points).dual().unwrap())
            .unwrap();
    from_value::<DualFunction>(saved.clone()).unwrap();
    let edits: [(&str, Value); 10] = [
        ("/coefficients", json!([1.0])),
        ("/window", json!({"low": [0.0], "high": [1.0]})),
        ("/space/features", json!(3)),
        ("/space/scale", json!(0.0)),
        ("/space/exponent/q", json!(1.0)),
        ("/space/feature", json!("coordinate")),
        ("/space/region/low", json!([9.0, 9.0])),
        ("/space/nodes/weights", json!([1.0])),
        ("/space/nodes/check", json!({"replicates": 0})),
        ("/space/nodes/reach", json!({"grid": [1.0]})),
    ];
    for (path, value) in edits {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(path).unwrap() = value;
        assert!(from_value::<DualFunction>(damaged).is_err(), "{path}");
    }
}
