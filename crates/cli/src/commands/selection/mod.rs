//! The commands that cross-validate.

mod compare;
mod folding;
mod heat_map;
mod tune;

pub use compare::Compare;
use rkbs::selection::Metric;
pub use tune::Tune;

type Searched = rkbs_solver::selection::Searched<rkbs::data::Label>;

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
