//! What must hold for any model that loads.

use rkbs_data::Label;
use rkbs_kernel::Points;
use rkbs_libsvm::LibsvmModel;
use rkbs_solver::Model;

/// Sparse and dense queries, with enough rows for the fast path.
pub fn queries(features: usize) -> [Points; 2] {
    let width = features.clamp(1, 64);
    let values = (0..6 * width).map(|cell| (cell % 5) as f64 - 2.0).collect();
    let dense = Points::from_vec(values, width).unwrap();
    [Points::collect(dense.rows(), width, true), dense]
}

/// The model answers with numbers or an error, and the files that it writes read back.
pub fn check_model(model: &Model<Label>) {
    for x in &queries(model.features()) {
        let answers = match model {
            Model::Classifier(model) => {
                assert!(model.predict(x).iter().all(|labels| labels.len() == x.len()));
                vec![model.scores(x), model.probabilities(x)]
            }
            Model::Regressor(model) => vec![model.predict(x)],
            Model::Detector(model) => vec![model.scores(x), model.probabilities(x)],
            _ => Vec::new(),
        };
        assert!(answers.iter().flatten().flatten().all(|value| !value.is_nan()));
    }
    let json = model.to_json().unwrap();
    assert_eq!(Model::<Label>::from_json(&json).unwrap().to_json().unwrap(), json);
    if let Ok(file) = LibsvmModel::from_model(model) {
        file.write(std::io::sink()).unwrap();
    }
}
