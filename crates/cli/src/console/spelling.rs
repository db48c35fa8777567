//! The flags that stand for the library's settings in messages.

use std::sync::OnceLock;

use rkbs_kernel::diagnostic::Spelling;
use rkbs_kernel::{Diagnostic, Setting};

/// The spelling of a program other than `rkbs`.
static OWN: OnceLock<Spelling> = OnceLock::new();

/// Makes all later messages use this spelling.
pub fn spell_with(spelling: Spelling) {
    OWN.get_or_init(|| spelling);
}

pub(super) fn spelling() -> Spelling {
    OWN.get().copied().unwrap_or(flag)
}

/// A message and its hints on one line, as JSON holds them.
pub fn spelled(diagnostic: &Diagnostic<impl Copy>) -> String {
    diagnostic.spelled(spelling())
}

/// A setting as `rkbs` takes it.
pub fn flag(setting: Setting, value: Option<&str>) -> String {
    let flag = match setting {
        Setting::Balanced => "--class-weight balanced".into(),
        Setting::C => "-C".into(),
        Setting::MaxIterations => "--max-iter".into(),
        Setting::Scaling => "--scale".into(),
        Setting::Tolerance => "--tol".into(),
        _ => format!("--{setting}").replace('_', "-"),
    };
    value.map(|value| format!("{flag} {value}")).unwrap_or(flag)
}
