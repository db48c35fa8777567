//! A number stays itself. Missing values, and words among the numbers, get indicators beside it.

use rkbs_kernel::Cell;
use serde::{Deserialize, Serialize};

use super::category::{Category, Finder, MISSING, indicator_name};

/// The number, or for a missing value or a word the median. An indicator of missing values follows
/// if training had any, and then one for each word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Number {
    pub(crate) median: f64,
    pub(crate) flagged: bool,
    /// The least and the greatest in training. Format 2 does not tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) range: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) words: Option<Box<Category>>,
}

impl Number {
    /// From a column of this many rows. Zeros may be left out of its cells.
    pub(super) fn fit<'a>(cells: impl Iterator<Item = Cell<'a>>, rows: usize) -> Self {
        let (mut values, mut words, mut missing) = (Vec::new(), Vec::new(), 0);
        for cell in cells {
            match cell {
                Cell::Number(value) => values.extend(Some(value).filter(|&value| value != 0.0)),
                Cell::Level(word) => words.push(word),
                Cell::Missing => missing += 1,
            }
        }
        let count = rows - missing - words.len();
        let zeros = count - values.len();
        let all = || values.iter().copied().chain((zeros > 0).then_some(0.0));
        let range = all().reduce(f64::min).zip(all().reduce(f64::max)).map(Into::into);
        let median = if zeros > values.len() || count == 0 {
            0.0
        } else {
            values.resize(count, 0.0);
            let mut ranked = |rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1;
            ranked((count - 1) / 2).midpoint(ranked(count / 2))
        };
        let words = (!words.is_empty()).then(|| Box::new(Category::fit(words.into_iter())));
        Self { median, flagged: missing > 0, range, words }
    }

    pub(super) fn width(&self) -> usize {
        1 + usize::from(self.flagged) + self.words.as_deref().map_or(0, Category::width)
    }

    pub(super) fn names(&self, column: &str) -> Vec<String> {
        let mut names = vec![column.to_owned()];
        names.extend(self.flagged.then(|| indicator_name(column, MISSING)));
        names.extend(self.words.iter().flat_map(|words| words.names(column)));
        names
    }

    pub(super) fn is_sound(&self) -> bool {
        self.median.is_finite()
            && self.range.is_none_or(|[least, most]| least <= most)
            && self.words.as_deref().is_none_or(Category::is_sound)
    }

    /// A word that has no indicator counts as a missing value.
    pub(super) fn encode(
        &self,
        cell: Cell<'_>,
        words: Option<&Finder<'_>>,
        mut set: impl FnMut(usize, f64),
    ) {
        let word = match cell {
            Cell::Number(number) => return set(0, number),
            Cell::Level(_) => words.and_then(|words| words.indicator(cell)),
            Cell::Missing => None,
        };
        set(0, self.median);
        match word {
            Some(word) => set(1 + usize::from(self.flagged) + word, 1.0),
            None => set(1, f64::from(self.flagged)),
        }
    }

    /// The same for numbers that have yet to become (value − shift) / divisor.
    pub(crate) fn unscale(&mut self, shift: f64, divisor: f64) {
        let values = self.range.iter_mut().flatten().chain([&mut self.median]);
        values.for_each(|value| *value = shift + *value * divisor);
    }
}
