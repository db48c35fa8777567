//! A category becomes an indicator for each level.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use rkbs_kernel::Cell;
use rkbs_table::number::as_number;
use rkbs_table::text::level_key;
use serde::{Deserialize, Serialize};

/// A column with at most this many levels keeps them all.
const FEW_LEVELS: usize = 100;
/// Any other keeps the levels with at least this many rows.
const LEAST_ROWS: usize = 3;
/// Of those it keeps at most this many, the commonest.
const MOST_LEVELS: usize = 1000;
/// The name of the level that a missing value is.
pub(super) const MISSING: &str = "";

/// An indicator for each level, sorted by name. If some were pooled, one more follows for all
/// other levels; if not, an unknown level sets no indicator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Category {
    pub(crate) levels: Vec<String>,
    pub(crate) pooled: bool,
    /// Whether a level is found in any letter case. Those of format 2 are not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    any_case: bool,
}

impl Category {
    pub(super) fn fit<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let mut counts = BTreeMap::<&str, usize>::new();
        names.for_each(|name| *counts.entry(name).or_default() += 1);
        let mut kept = Vec::from_iter(counts);
        let seen = kept.len();
        if seen > FEW_LEVELS {
            kept.retain(|&(_, rows)| rows >= LEAST_ROWS);
            kept.sort_by_key(|&(_, rows)| Reverse(rows));
            kept.truncate(MOST_LEVELS);
            kept.sort();
        }
        let levels = Vec::from_iter(kept.into_iter().map(|(name, _)| name.to_owned()));
        Self { pooled: levels.len() < seen, levels, any_case: true }
    }

    pub(super) fn width(&self) -> usize {
        self.levels.len() + usize::from(self.pooled)
    }

    pub(super) fn names(&self, column: &str) -> Vec<String> {
        let levels = self.levels.iter().map(String::as_str).chain(self.pooled.then_some("(other)"));
        levels.map(|level| indicator_name(column, level)).collect()
    }

    pub(super) fn is_sound(&self) -> bool {
        self.width() > 0 && self.levels.is_sorted_by(|a, b| a < b)
    }

    pub(super) fn has_numerals(&self) -> bool {
        self.levels.iter().any(|level| as_number(level).is_some())
    }

    pub(super) fn finder(&self) -> Finder<'_> {
        Finder { category: self, keys: OnceCell::new(), values: OnceCell::new() }
    }
}

pub(super) fn indicator_name(column: &str, level: &str) -> String {
    format!("{column}={}", if level == MISSING { "(missing)" } else { level })
}

/// Finds cells among the levels: by name, then in another letter case, and then by value, since
/// one file has `2` where another has `2.0`.
pub(super) struct Finder<'a> {
    category: &'a Category,
    /// A key that several levels share finds none of them.
    keys: OnceCell<HashMap<String, Option<usize>>>,
    values: OnceCell<HashMap<u64, usize>>,
}

impl Finder<'_> {
    /// The cell's own level.
    pub fn level(&self, cell: Cell<'_>) -> Option<usize> {
        match cell {
            Cell::Missing => self.by_name(MISSING),
            Cell::Level(name) => self
                .by_name(name)
                .or_else(|| self.by_key(name))
                .or_else(|| self.by_value(as_number(name)?)),
            Cell::Number(number) => {
                self.by_value(number).or_else(|| self.by_name(&number.to_string()))
            }
        }
    }

    /// The indicator that the cell sets, which may be that of the pooled levels.
    pub fn indicator(&self, cell: Cell<'_>) -> Option<usize> {
        self.level(cell).or(self.category.pooled.then_some(self.category.levels.len()))
    }

    fn by_name(&self, name: &str) -> Option<usize> {
        self.category.levels.binary_search_by(|level| level.as_str().cmp(name)).ok()
    }

    fn by_key(&self, name: &str) -> Option<usize> {
        let keys = self.keys.get_or_init(|| {
            let mut keys = HashMap::new();
            for (place, level) in self.category.levels.iter().enumerate() {
                keys.entry(level_key(level)).and_modify(|it| *it = None).or_insert(Some(place));
            }
            keys
        });
        keys.get(&level_key(name)).copied()?.filter(|_| self.category.any_case)
    }

    fn by_value(&self, number: f64) -> Option<usize> {
        // Larger whole numbers are rounded, and would match their neighbours.
        const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        let bits = |number: f64| (number.abs() < EXACT).then_some((number + 0.0).to_bits());
        let values = self.values.get_or_init(|| {
            let entry = |(place, name): (usize, &String)| Some((bits(as_number(name)?)?, place));
            self.category.levels.iter().enumerate().filter_map(entry).collect()
        });
        values.get(&bits(number)?).copied()
    }
}
