//! When the table model is the default.

use rkbs_kernel::Points;
use rkbs_kernel::space::AnySpace;

use super::settings::{Plan, key};
use crate::Class;

/// The parameters of the table model that a grid can vary.
const TABLE_PARAMETERS: [&str; 3] = ["c", "p", "q"];

impl<L: Class> Plan<L> {
    /// What to fit where no method, kernel or space was named. For a table that is the table model,
    /// unless a setting or a `searched` parameter is one that only a plain method has.
    pub fn or_table_model(self, points: &Points, searched: &[&str]) -> Self {
        let asks_for_plain = self.scaling.is_some()
            || self.nu.is_some()
            || self.epsilon.is_some()
            || self.hard_margin
            || self.one_vs_rest
            || self.warm_start.is_some()
            || searched.iter().any(|name| !TABLE_PARAMETERS.contains(&key(name).as_str()));
        if asks_for_plain || !points.is_table() {
            return self;
        }
        Self { basis: AnySpace::table().into(), ..self }
    }
}
