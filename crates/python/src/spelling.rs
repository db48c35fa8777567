//! The parameters that stand for the library's settings in messages.

use rkbs_kernel::{Diagnostic, Setting};

/// A message and its hints, in the words of the Python package.
pub fn spelled(diagnostic: &Diagnostic<impl Copy>) -> String {
    diagnostic.spelled(parameter)
}

fn parameter(setting: Setting, value: Option<&str>) -> String {
    let name = match (setting, value) {
        (Setting::Method, Some(method)) => return class(method),
        (Setting::Scaling, Some(scaling)) => return format!("scale='{scaling}'"),
        (Setting::Loss, Some(loss)) => return format!("loss='{loss}'"),
        (Setting::Balanced, _) => "class_weight='balanced'",
        (Setting::C, _) => "C",
        (Setting::CacheMb, _) => "cache_size",
        (Setting::Folds, _) => "cv",
        (Setting::Grid, _) => "param_grid",
        (Setting::Group, _) => "groups",
        (Setting::Time, _) => "times",
        (Setting::HardMargin, _) => "an infinite C",
        (Setting::Label, _) => "y",
        (Setting::MaxIterations, _) => "max_iter",
        (Setting::Metric, _) => "scoring",
        (Setting::Probability, _) => "probability=True",
        (Setting::Scaling, _) => "scale",
        (Setting::Tolerance, _) => "tol",
        _ => &setting.to_string(),
    };
    value.map_or_else(|| name.into(), |value| format!("{name}={value}"))
}

fn class(method: &str) -> String {
    match method {
        "one-class" => "OneClassSVM".into(),
        "parzen" => "ParzenClassifier".into(),
        "parzen-density" => "ParzenClassifier(density=True)".into(),
        _ => method.to_uppercase().replace("NU-", "Nu"),
    }
}
