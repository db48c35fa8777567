//! Finding columns by name or by position.

use std::collections::{HashMap, VecDeque};

use rkbs_kernel::{Result, Setting, error};

use super::layout::Layout;
use crate::text::{canonical, listed, quoted};

impl Layout {
    /// The columns that the entries of an option stand for, each once.
    pub fn find_all(&self, entries: &[String], option: Setting) -> Result<Vec<usize>> {
        let mut found = Vec::new();
        let mut taken = vec![false; self.width];
        for entry in entries {
            let columns = self.find(entry, option)?.into_iter();
            found.extend(columns.filter(|&at| !std::mem::replace(&mut taken[at], true)));
        }
        Ok(found)
    }

    /// The one column that the option `label` gives.
    pub fn single(&self, label: &str) -> Result<usize> {
        match self.find(label, Setting::Label)?[..] {
            [column] => Ok(column),
            _ => Err(error!(
                Parameter,
                (Setting::Label.to(quoted(label)), " is several columns"),
                hint = "give one position"
            )),
        }
    }

    /// The columns that a name, a position or a range of positions stands for.
    pub fn find(&self, entry: &str, option: Setting) -> Result<Vec<usize>> {
        let entry = entry.trim();
        let width = self.width;
        let named = self.named(entry);
        let (from, to) = entry.split_once('-').unwrap_or((entry, entry));
        match (from.parse::<usize>(), to.parse::<usize>()) {
            _ if !named.is_empty() => Ok(named),
            (Ok(from @ 1..), Ok(to)) if from <= to && to <= width => Ok((from - 1..to).collect()),
            _ => Err(error!(
                Parameter,
                (option.to(quoted(entry)), " matches no column"),
                hint = match self.names {
                    Some(_) => format!(
                        "give a position from 1 to {width}, or one of {}",
                        self.all_columns()
                    ),
                    None => format!("give a position from 1 to {width}, since there is no header"),
                }
            )),
        }
    }

    /// The columns with exactly this name or, failing that, with this name in another case.
    pub fn named(&self, name: &str) -> Vec<usize> {
        let matches = KEYS.iter().map(|key| {
            let wanted = key(name);
            let headings = self.names.iter().flatten().enumerate();
            headings.filter(|heading| key(heading.1) == wanted).map(|heading| heading.0).collect()
        });
        matches.into_iter().find(|columns: &Vec<usize>| !columns.is_empty()).unwrap_or_default()
    }

    pub fn all_columns(&self) -> String {
        listed((0..self.width).map(|at| self.mention(at)))
    }
}

/// The ways to compare names, the stricter first.
const KEYS: [fn(&str) -> String; 2] = [str::to_owned, |name| canonical(name).to_lowercase()];

/// The free column for each name. Names that repeat are matched in order.
pub(super) fn match_names(
    names: &[String],
    headings: &[String],
    free: &[bool],
) -> Vec<Option<usize>> {
    let mut found = vec![None; names.len()];
    let mut free = free.to_vec();
    for key in KEYS {
        let mut columns: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (at, heading) in headings.iter().enumerate().filter(|heading| free[heading.0]) {
            columns.entry(key(heading)).or_default().push_back(at);
        }
        for (name, slot) in names.iter().zip(&mut found).filter(|pair| pair.1.is_none()) {
            *slot = columns.get_mut(&key(name)).and_then(VecDeque::pop_front);
            slot.inspect(|&at| free[at] = false);
        }
    }
    found
}
