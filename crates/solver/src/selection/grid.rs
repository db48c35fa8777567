//! Parameters with their values, and all their combinations.

use std::collections::BTreeMap;

use rkbs_kernel::{Result, check, ensure};

use crate::plan::key;

const MOST_CANDIDATES: usize = 10_000;

/// The most candidates on one path, whose models are all held at once.
const LONGEST_PATH: usize = 16;

/// Names that set the same thing.
const ALIASES: [[&str; 2]; 2] = [["gamma", "sigma"], ["p", "q"]];

/// Named lists of values. Candidates are numbered with the last list changing fastest.
#[derive(Clone, Debug, Default)]
pub(super) struct Grid {
    pub axes: Vec<(String, Vec<f64>)>,
    /// The names of the axes that a search may lengthen.
    open: Vec<String>,
}

/// To two significant digits.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}

impl Grid {
    pub fn with(mut self, name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        self.axes.push((name.into(), values.into_iter().collect()));
        self
    }

    /// Adds values in equal ratios, which a search carries on where the best lies at an end.
    pub fn with_open_ends(mut self, name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        self.open.push(name.into());
        self.with(name, values)
    }

    /// The grid with one more value at each open end where `wants_more(axis, last value)`.
    pub fn extended(&self, wants_more: impl Fn(usize, f64) -> bool) -> Self {
        let mut grid = self.clone();
        let open = grid.axes.iter_mut().enumerate().filter(|axis| self.open.contains(&axis.1.0));
        for (axis, (_, values)) in open {
            let beyond = |end: f64, inner: f64| {
                Some(rounded(end * (end / inner)))
                    .filter(|v| v.is_normal() && wants_more(axis, end))
            };
            let (&[first, second, ..], &[.., before, last]) = (&values[..], &values[..]) else {
                continue;
            };
            values.splice(..0, beyond(first, second));
            values.extend(beyond(last, before));
        }
        grid
    }

    /// Checks the grid, and counts its candidates.
    pub fn size(&self) -> Result<usize> {
        let mut size = 1_usize;
        for (at, (name, values)) in self.axes.iter().enumerate() {
            ensure!(!values.is_empty(), Parameter, "the grid has no value for {name:?}");
            values.iter().try_for_each(|&value| check::finite(format!("{name:?}"), value))?;
            for (earlier, _) in &self.axes[..at] {
                let keys = [key(earlier), key(name)];
                let are_one = |names: &[&str; 2]| keys.iter().all(|key| names.contains(&&**key));
                ensure!(
                    keys[0] != keys[1] && !ALIASES.iter().any(are_one),
                    Parameter,
                    "the grid sets one parameter twice, as {earlier:?} and as {name:?}"
                );
            }
            size = size.saturating_mul(values.len());
            ensure!(
                size <= MOST_CANDIDATES,
                Limit,
                "the grid is past the limit of {MOST_CANDIDATES} candidates"
            );
        }
        Ok(size)
    }

    /// A candidate's value of each parameter.
    pub fn values(&self, mut candidate: usize) -> Vec<f64> {
        let mut picked = Vec::new();
        for (_, values) in self.axes.iter().rev() {
            picked.push(values[candidate % values.len()]);
            candidate /= values.len();
        }
        picked.reverse();
        picked
    }

    /// Groups the `size` candidates that differ only on the axis `along`, in rising order of it.
    pub fn paths(&self, size: usize, along: Option<usize>) -> Vec<Vec<usize>> {
        let Some(along) = along else { return (0..size).map(|only| vec![only]).collect() };
        let values = &self.axes[along].1;
        let stride: usize = self.axes[along + 1..].iter().map(|axis| axis.1.len()).product();
        let place = |candidate: usize| candidate / stride % values.len();
        let mut lines: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for candidate in 0..size {
            lines.entry(candidate - place(candidate) * stride).or_default().push(candidate);
        }
        for line in lines.values_mut() {
            line.sort_by(|&a, &b| values[place(a)].total_cmp(&values[place(b)]));
        }
        lines.values().flat_map(|line| line.chunks(LONGEST_PATH)).map(<[_]>::to_vec).collect()
    }
}
