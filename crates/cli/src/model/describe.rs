//! The facts about a model.

use std::collections::HashMap;

use rkbs::Model;
use rkbs::data::Label;

use super::{has_probabilities, sorted};
use crate::console::{Summary, note, rounded};

/// The word "kernel" or "space", and its SPEC.
pub(super) fn basis(model: &Model<Label>) -> Option<(&'static str, String)> {
    if let Some(sum) = model.learned_sum() {
        return Some(("space", sum.space()?.to_string()));
    }
    match model.node_expansion() {
        Some(learned) => Some(("space", learned.space()?.to_string())),
        None => Some(("kernel", model.expansion()?.kernel()?.to_string())),
    }
}

/// What the model is and how its fit went. Its warnings go to stderr.
pub fn describe(model: &Model<Label>) -> Summary {
    let mut summary = Summary::default();
    summary.fact("method", model.method().to_string());
    if let Some((kind, spec)) = basis(model) {
        summary.line(kind, rounded(&spec)).field(kind, spec);
    }
    summary.fact("scale", model.scaler().scaling().to_string());
    // A LIBSVM file does not record its training data.
    if model.rows() > 0 {
        summary.fact("rows", model.rows());
    }
    summary.fact("features", model.features());
    if let Model::Classifier(classifier) = model {
        let classes = sorted(classifier.classes());
        summary.fact("classes", Vec::from_iter(classes.iter().map(Label::as_str)));
        if let Some([first, second]) = lookalikes(&classes) {
            note(format_args!(
                "{first:?} and {second:?} are two classes; if they are one, spell them alike"
            ));
        }
    }
    summary.field("probability", has_probabilities(model));
    if has_probabilities(model) {
        summary.line("probabilities", "yes");
    }
    if let Model::Regressor(regressor) = model
        && let Some(scale) = regressor.noise_scale()
    {
        summary.fact("noise_scale", scale);
    }
    let report = model.report();
    if let Some(learned) = model.node_expansion() {
        summary.fact("nodes", learned.nodes().len());
    }
    if let Some(sum) = model.learned_sum() {
        summary.fact("parts", sum.parts().len());
    }
    if let Some(rows) = model.support_rows() {
        summary.fact("support_vectors", rows.len());
    }
    if !report.solves().is_empty() {
        summary.fact("status", report.status().to_string()).fact("objective", report.objective());
        summary.fact("gap", report.gap()).fact("iterations", report.iterations());
    }
    summary.warnings(report.warnings());
    summary
}

/// Two labels that differ only in letter case or a final full stop.
fn lookalikes(classes: &[Label]) -> Option<[&Label; 2]> {
    let mut seen = HashMap::new();
    classes
        .iter()
        .find_map(|label| seen.insert(label.likeness(), label).map(|other| [other, label]))
}
