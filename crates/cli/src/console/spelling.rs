//! The flags that stand for the library's settings in messages.

use std::fmt::Display;
use std::sync::OnceLock;

use rkbs_kernel::spelling::{look_up, respell};

const FLAGS: &[(&str, &str)] = &[
    ("alpha", "--alpha"),
    ("balanced", "--class-weight balanced"),
    ("c", "-C"),
    ("cache_mb", "--cache-mb"),
    ("categorical", "--categorical"),
    ("class_weight", "--class-weight"),
    ("columns", "--columns"),
    ("delimiter", "--delimiter"),
    ("drop_missing", "--drop-missing"),
    ("encoding", "--encoding"),
    ("epsilon", "--epsilon"),
    ("folds", "--folds"),
    ("grid", "--grid"),
    ("hard_margin", "--hard-margin"),
    ("header", "--header"),
    ("ignore", "--ignore"),
    ("keep", "--keep"),
    ("kernel", "--kernel"),
    ("label", "--label"),
    ("max_iterations", "--max-iter"),
    ("method", "--method"),
    ("metric", "--metric"),
    ("no_header", "--no-header"),
    ("no_label", "--no-label"),
    ("nu", "--nu"),
    ("permutations", "--permutations"),
    ("probability", "--probability"),
    ("repeats", "--repeats"),
    ("rows", "--rows"),
    ("scaling", "--scale"),
    ("space", "--space"),
    ("threads", "--threads"),
    ("tolerance", "--tol"),
    ("warm_start", "--warm-start"),
    ("weight_column", "--weight-column"),
];

/// The spellings of a program other than `rkbs`.
static OWN: OnceLock<&[(&str, &str)]> = OnceLock::new();

/// Makes all later messages use these spellings, and refer to `rkbs` for a setting that has none.
pub fn spell_with(table: &'static [(&str, &str)]) {
    OWN.get_or_init(|| table);
}

/// A message of the library, in the words of this program.
pub fn spelled(message: impl Display) -> String {
    respell(&message.to_string(), |setting| {
        let flag = look_up(FLAGS, " ", setting);
        let Some(own) = OWN.get() else { return flag };
        look_up(own, " = ", setting).or(flag.map(|flag| format!("rkbs train's {flag}")))
    })
}
