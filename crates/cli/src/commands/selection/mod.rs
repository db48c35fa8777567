//! The commands that cross-validate.

mod compare;
mod entries;
mod folding;
mod heat_map;
mod tune;

pub use compare::Compare;
use rkbs::selection::{Metric, Scores};
use serde_json::{Map, Value};
pub use tune::Tune;

use crate::console::{number, spelled};

type Searched = rkbs_solver::selection::Searched<rkbs::data::Label>;

/// The fields that describe one cross-validation. Figures are null if a fit failed.
fn fields(scores: &Scores) -> Map<String, Value> {
    let folds = scores.folds().iter().map(|fold| fold.as_ref().ok().map(|fold| fold.score));
    let status = scores.error().map_or_else(|| scores.status().to_string(), |_| "failed".into());
    let fields = [
        ("score", scores.mean().into()),
        ("spread", scores.spread().into()),
        ("fold_scores", Value::from_iter(folds)),
        ("support_vectors", support_vectors(scores).into()),
        ("fit_seconds", scores.mean_of(|fold| fold.fit_seconds).into()),
        ("predict_seconds", scores.mean_of(|fold| fold.predict_seconds).into()),
        ("status", status.into()),
        ("error", scores.error().map(spelled).into()),
    ];
    fields.into_iter().map(|(key, value)| (key.into(), value)).collect()
}

/// The mean over the folds, or NaN for a method that has none.
fn support_vectors(scores: &Scores) -> f64 {
    scores.mean_of(|fold| fold.support_vectors.map_or(f64::NAN, |count| count as f64))
}

/// Cells for the score ± its spread, and for the support vectors.
fn cells(scores: &Scores) -> [String; 2] {
    let (mean, spread, support) = (scores.mean(), scores.spread(), support_vectors(scores));
    let size = if scores.metric().is_loss() && mean > 0.0 { mean } else { 0.5 };
    let digits = (3.0 - size.log10().floor()).max(0.0) as usize;
    let score = match (1e-5..1e9).contains(&size) {
        true => format!("{mean:.digits$} ± {spread:.digits$}"),
        false => format!("{mean:.3e} ± {spread:.1e}"),
    };
    [score, if support.is_nan() { "-".into() } else { format!("{support:.0}") }]
}

/// Such as `C=10, gamma=0.5`.
fn settings(parameters: &[(String, f64)]) -> String {
    let shown = parameters.iter().map(|(name, value)| format!("{name}={}", number(*value)));
    Vec::from_iter(shown).join(", ")
}

fn by_name<V: Clone + Into<Value>>(parameters: &[(String, V)]) -> Value {
    parameters.iter().cloned().collect()
}

/// What a picture calls a metric.
fn axis_name(metric: Metric) -> String {
    match metric {
        Metric::Accuracy
        | Metric::BalancedAccuracy
        | Metric::AveragePrecision
        | Metric::LogLoss => metric.to_string().replace('-', " "),
        Metric::R2 => "R²".into(),
        _ => metric.to_string().to_uppercase(),
    }
}

/// What a picture calls the data.
fn file_name(path: &std::path::Path) -> String {
    let name = path.file_name().filter(|_| path != "-");
    name.map_or("the standard input".into(), |name| name.to_string_lossy().into())
}
