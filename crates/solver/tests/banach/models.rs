//! What the Parzen rules and the Banach SVM share: files, threads and forms of input.

use rkbs_kernel::SparseBuilder;
use rkbs_kernel::kernels::Rbf;
use rkbs_kernel::space::{CustomSpace, Exponent, Feature, Nodes};
use rkbs_solver::{BanachParzen, BanachSvc, Parzen, ParzenDensity, Scaling};
use serde_json::{Value, json};

use crate::*;

fn every_kind(x: &Points, y: &[usize], threads: usize) -> [Classifier<usize>; 5] {
    let (fourier, linear) = (space("rbf:p=1.3,nodes=300"), space("linear:p=1.3"));
    [
        Parzen::new(Rbf::default()).threads(threads).fit(x, y),
        ParzenDensity::new(Rbf::default()).threads(threads).fit(x, y),
        BanachParzen::new(fourier.clone()).threads(threads).fit(x, y),
        BanachSvc::new(fourier).threads(threads).fit(x, y),
        BanachSvc::new(linear).threads(threads).fit(x, y),
    ]
    .map(Result::unwrap)
}

#[test]
fn threads_batches_and_saving_change_no_digit() {
    let (x, y) = blobs(400, 6, 3, 1);
    for (one, two) in every_kind(&x, &y, 1).into_iter().zip(every_kind(&x, &y, 2)) {
        let (json, scores) = (one.to_json().unwrap(), one.scores(&x).unwrap());
        assert_eq!(json, two.to_json().unwrap());
        let loaded = Classifier::<usize>::from_json(&json).unwrap();
        assert_eq!((loaded.to_json().unwrap(), &loaded.scores(&x).unwrap()), (json, &scores));
        assert_eq!(loaded.scores(&x.select(&[399]).unwrap()).unwrap(), scores[3 * 399..]);
        assert_eq!(loaded.predict(&x.select(&[]).unwrap()).unwrap(), [0; 0]);
    }
}

#[test]
fn sparse_points_give_the_scores_of_dense_ones() {
    let ((x, y), mut sparse) = (blobs(60, 8, 3, 2), SparseBuilder::default());
    for row in x.iter() {
        row.entries()
            .filter(|entry| entry.1 > 1.0)
            .for_each(|(k, value)| sparse.push(k as u32, value));
        sparse.end_row();
    }
    let sparse = sparse.finish(8).unwrap();
    let dense = sparse.to_dense();
    for (a, b) in every_kind(&sparse, &y, 0).into_iter().zip(every_kind(&dense, &y, 0)) {
        assert_all_near(&a.scores(&sparse).unwrap(), &b.scores(&dense).unwrap(), 1e-2, a.method());
    }
}

#[test]
fn inconsistent_files_are_refused() {
    let (x, y) = blobs(30, 4, 3, 3);
    let models = every_kind(&x, &y, 0);
    let edits = [
        (0, "/functions/means/distances", json!([1.0, 0.0, 1.0]), "not positive"),
        (0, "/functions/means/expansion/functions", json!([]), "0 class means"),
        (0, "/method", json!("parzen-density"), "does not fit"),
        (1, "/functions/densities/expansion/functions/1/coefficients/0", json!(-0.1), "class 1"),
        (2, "/functions/nodes/offsets", json!([0.0]), "1 functions where 3"),
        (2, "/functions/nodes/space", json!("mgf:p=1.3"), "do not belong"),
        (3, "/functions/nodes/function/coefficients", json!(vec![0.0; 600]), "for 1 functions"),
        (3, "/functions/nodes/support_rows", json!([2, 1]), "do not rise"),
        (4, "/features", json!(5), "4 features"),
    ];
    for (model, path, value, cause) in edits {
        let mut file: Value = serde_json::from_str(&models[model].to_json().unwrap()).unwrap();
        *file["model"].pointer_mut(path).unwrap() = value;
        assert_refused(Classifier::<usize>::from_json(file.to_string()), cause);
    }
}

#[test]
fn a_custom_feature_is_handed_back_and_checked() {
    let ramps = |slope: f64| {
        let feature = Feature::real(move |x, t| (slope * x[0] * t[0] + x[1] * t[1]).max(0.0));
        let nodes = Nodes::with_equal_weights(normal(40, 2, 0.0, 1.0, 4)).unwrap();
        CustomSpace::new(feature, nodes, Exponent::from_p(1.4).unwrap())
    };
    let ((x, y), folder) = (blobs(60, 2, 2, 5), tempfile::tempdir().unwrap());
    let model = BanachSvc::new(ramps(1.0)).scaling(Scaling::Standard).fit(&x, &y).unwrap();
    let path = folder.path().join("model.json");
    model.save(&path).unwrap();
    let loaded = Classifier::<usize>::load_with_space(&path, ramps(1.0)).unwrap();
    assert_eq!(loaded.scores(&x).unwrap(), model.scores(&x).unwrap());
    assert_refused(Classifier::<usize>::load(&path), "must be handed back");
    assert_refused(Classifier::<usize>::load_with_space(&path, ramps(2.0)), "differs");
}
