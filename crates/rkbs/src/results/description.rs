//! The facts about a model.

use rkbs_data::Label;
use serde::Serialize;

use crate::{BasisSpec, Method, Model, Scaling, Status};

/// What a model is and how its fit went, as `rkbs info` prints it. What does not apply is null.
#[derive(Clone, Debug, Serialize)]
pub struct Description {
    method: Method,
    /// The kernel or space, with every parameter filled in.
    #[serde(flatten)]
    pub basis: Option<BasisSpec>,
    scale: Scaling,
    rows: Option<usize>,
    features: usize,
    classes: Option<Vec<String>>,
    probability: bool,
    noise_scale: Option<f64>,
    nodes: Option<usize>,
    parts: Option<usize>,
    support_vectors: Option<usize>,
    status: Option<Status>,
    objective: Option<f64>,
    gap: Option<f64>,
    iterations: Option<u64>,
}

impl Description {
    /// Describes a model whose labels came from a file.
    pub fn new(model: &Model<Label>) -> Self {
        let (mut classes, noise_scale) = match model {
            Model::Classifier(model) => (Some(model.classes().to_vec()), None),
            Model::Regressor(model) => (None, model.noise_scale()),
            _ => (None, None),
        };
        classes.iter_mut().for_each(|classes| Label::sort(classes));

        let solved = Some(model.report()).filter(|report| !report.solves().is_empty());
        Self {
            method: model.method(),
            basis: basis(model),
            scale: model.scaler().scaling(),
            // A LIBSVM file does not record its training data.
            rows: Some(model.rows()).filter(|&rows| rows > 0),
            features: model.features(),
            classes: classes.map(|all| all.iter().map(|class| class.as_str().into()).collect()),
            probability: model.has_probabilities(),
            noise_scale,
            nodes: model.node_expansion().map(|learned| learned.nodes().len()),
            parts: model.learned_sum().map(|sum| sum.parts().len()),
            support_vectors: model.support_rows().map(<[usize]>::len),
            status: solved.map(|report| report.status()),
            objective: solved.map(|report| report.objective()),
            gap: solved.map(|report| report.gap()),
            iterations: solved.map(|report| report.iterations()),
        }
    }
}

fn basis(model: &Model<Label>) -> Option<BasisSpec> {
    Some(match (model.learned_sum(), model.node_expansion()) {
        (Some(sum), _) => BasisSpec::Space(sum.space()?.to_string()),
        (_, Some(learned)) => BasisSpec::Space(learned.space()?.to_string()),
        _ => BasisSpec::Kernel(model.expansion()?.kernel()?.to_string()),
    })
}
