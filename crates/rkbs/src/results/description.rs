//! The facts about a model.

use std::collections::HashSet;

use rkbs_data::{Label, Task};
use serde::Serialize;

use crate::selection::Cut;
use crate::{BasisSpec, Kind, Loss, Method, Model, Scaling, Schema, Status, Validated};

/// What a model is and how its fit went, as `rkbs info` prints it. What does not apply is null.
#[derive(Clone, Debug, Serialize)]
pub struct Description {
    task: Option<String>,
    method: Method,
    /// Unless it is the hinge or the epsilon loss of a plain SVM.
    loss: Option<Loss>,
    /// The kernel or space, with every parameter filled in.
    #[serde(flatten)]
    pub basis: Option<BasisSpec>,
    scale: Scaling,
    rows: Option<usize>,
    features: usize,
    classes: Option<Vec<String>>,
    positive_class: Option<String>,
    threshold: Option<Cut>,
    probability: bool,
    noise_scale: Option<f64>,
    nodes: Option<usize>,
    parts: Option<usize>,
    cells: Option<usize>,
    support_vectors: Option<usize>,
    validation: Option<Validated>,
    status: Option<Status>,
    objective: Option<f64>,
    gap: Option<f64>,
    iterations: Option<u64>,
    /// What the model makes of each column, if it was trained on a table. The features come first.
    pub columns: Option<Vec<ColumnUse>>,
}

/// What a model makes of a column of its table.
#[derive(Clone, Debug, Serialize)]
pub struct ColumnUse {
    /// Its heading, or else its position.
    pub name: String,
    /// `number`, `category`, `date`, `text` or `left out`.
    pub kind: &'static str,
}

impl Description {
    /// Describes a model whose labels came from a file.
    pub fn new(model: &Model<Label>) -> Self {
        let (task, mut classes, noise_scale) = match model {
            Model::Classifier(it) => (Some(Task::Classify), Some(it.classes().to_vec()), None),
            Model::Regressor(it) => (Some(Task::Regress), None, it.noise_scale()),
            _ => (None, None, None),
        };
        classes.iter_mut().for_each(|classes| Label::sort(classes));

        let classifier = if let Model::Classifier(it) = model { Some(it) } else { None };
        let solved = Some(model.report()).filter(|report| !report.solves().is_empty());
        Self {
            task: task.map(|task| task.to_string()),
            method: model.method(),
            loss: model.settings().and_then(|settings| settings.loss),
            basis: basis(model),
            scale: model.scaler().scaling(),
            // A LIBSVM file does not record its training data.
            rows: Some(model.rows()).filter(|&rows| rows > 0),
            features: model.features(),
            classes: classes.map(|all| all.iter().map(|class| class.as_str().into()).collect()),
            positive_class: classifier.and_then(|it| it.positive()).map(|it| it.as_str().into()),
            threshold: classifier.and_then(|it| it.threshold()),
            probability: model.has_probabilities(),
            noise_scale,
            nodes: model.node_expansion().map(|learned| learned.nodes().len()),
            parts: model.learned_sum().map(|sum| sum.parts().len()),
            cells: model.cells(),
            support_vectors: model.support_rows().map(<[usize]>::len),
            validation: model.validation().copied(),
            status: solved.map(|report| report.status()),
            objective: solved.map(|report| report.objective()),
            gap: solved.map(|report| report.gap()),
            iterations: solved.map(|report| report.iterations()),
            columns: columns(model.schema(), model.features()),
        }
    }
}

fn columns(schema: &Schema, features: usize) -> Option<Vec<ColumnUse>> {
    schema.categories.as_ref()?;
    let kind = |at| match schema.kind(at) {
        Kind::Number => "number",
        Kind::Category => "category",
        Kind::Date => "date",
        Kind::Text => "text",
    };
    let mut left_out = schema.left_out.clone();
    if let (None, Some(positions)) = (&schema.feature_names, &schema.positions) {
        let used = HashSet::<&usize>::from_iter(positions.features.iter().chain(&positions.label));
        let others = (0..positions.width).filter(|at| !used.contains(at));
        left_out.extend(others.map(|at| format!("column {}", at + 1)));
    }
    let used = (0..features).map(|at| ColumnUse { name: schema.name_of(at), kind: kind(at) });
    Some(
        used.chain(left_out.into_iter().map(|name| ColumnUse { name, kind: "left out" })).collect(),
    )
}

fn basis(model: &Model<Label>) -> Option<BasisSpec> {
    Some(match (model.learned_sum(), model.node_expansion()) {
        (Some(sum), _) => BasisSpec::Space(sum.space()?.to_string()),
        (_, Some(learned)) => BasisSpec::Space(learned.space()?.to_string()),
        _ => BasisSpec::Kernel(model.expansion()?.kernel()?.to_string()),
    })
}
