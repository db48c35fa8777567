//! The facts about a model.

use rkbs::Model;
use rkbs::data::Label;

use super::sorted;
use crate::console::Summary;

/// What the model is and how its fit went. Its warnings go to stderr.
pub fn describe(model: &Model<Label>) -> Summary {
    let mut summary = Summary::default();
    summary.fact("method", model.method().to_string());
    if let Some(kernel) = model.expansion().and_then(|expansion| expansion.kernel()) {
        summary.fact("kernel", kernel.to_string());
    }
    summary.fact("scale", model.scaler().scaling().to_string());
    summary.fact("rows", model.rows()).fact("features", model.features());
    if let Model::Classifier(classifier) = model {
        let classes = sorted(classifier.classes());
        summary.fact("classes", Vec::from_iter(classes.iter().map(Label::as_str)));
    }
    let report = model.report();
    if let Some(expansion) = model.expansion() {
        summary.fact("support_vectors", expansion.support_count());
    }
    if !report.solves().is_empty() {
        summary.fact("status", report.status().to_string()).fact("objective", report.objective());
        summary.fact("gap", report.gap()).fact("iterations", report.iterations());
    }
    summary.warnings(report.warnings());
    summary
}
