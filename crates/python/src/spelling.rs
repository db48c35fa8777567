//! The parameters that stand for the library's settings in messages.

use std::fmt::Display;

use rkbs_kernel::spelling::{look_up, respell};

const PARAMETERS: &[(&str, &str)] = &[
    ("alpha", "alpha"),
    ("balanced", "class_weight='balanced'"),
    ("c", "C"),
    ("cache_mb", "cache_size"),
    ("class_weight", "class_weight"),
    ("epsilon", "epsilon"),
    ("folds", "cv"),
    ("hard_margin", "an infinite C"),
    ("kernel", "kernel"),
    ("max_iterations", "max_iter"),
    ("method=nu-svc", "NuSVC"),
    ("method=nu-svr", "NuSVR"),
    ("method=one-class", "OneClassSVM"),
    ("method=parzen", "ParzenClassifier"),
    ("method=parzen-density", "ParzenClassifier(density=True)"),
    ("method=svc", "SVC"),
    ("method=svr", "SVR"),
    ("metric", "scoring"),
    ("nu", "nu"),
    ("permutations", "permutations"),
    ("probability", "probability=True"),
    ("scaling=standard", "standard scaling (scikit-learn's StandardScaler)"),
    ("space", "space"),
    ("threads", "threads"),
    ("tolerance", "tol"),
    ("warm_start", "warm_start"),
];

/// A message of the library, in the words of the Python package.
pub fn spelled(message: impl Display) -> String {
    respell(&message.to_string(), |setting| look_up(PARAMETERS, "=", setting))
}
