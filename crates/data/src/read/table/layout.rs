//! The columns of a table's file, and finding them by name or position.

use rkbs_kernel::{Result, Setting, error};
use rkbs_table::Kind;
use rkbs_table::matching::KEYS;
use rkbs_table::text::{listed, mention, quoted};

use super::record::Record;

/// A column without a heading is named by this and its position.
pub(super) const UNNAMED: &str = "column ";

pub(super) struct Layout {
    pub delimiter: char,
    pub width: usize,
    /// The name of each column, if there is a header. Some may be empty.
    pub names: Option<Vec<String>>,
    /// The kind of each column, if the file declares them.
    pub declared: Vec<Kind>,
    /// Rows that start on this line or earlier are title or header.
    pub last_heading_line: u64,
    /// The first rows of data.
    pub sample: Vec<Record>,
}

/// Whether a column's name says that it is the label.
pub(super) fn is_label_name(name: &str) -> bool {
    ["label", "class", "target"].iter().any(|usual| usual.eq_ignore_ascii_case(name))
}

impl Layout {
    pub fn is_sparse(&self) -> bool {
        self.sample.first().is_some_and(|row| row.sparse.is_some())
    }

    pub fn name(&self, column: usize) -> Option<&str> {
        Some(self.names.as_ref()?.get(column)?.as_str()).filter(|name| !name.is_empty())
    }

    /// A column as messages and options give it.
    pub fn mention(&self, column: usize) -> String {
        mention(self.name(column), column)
    }

    /// A heading for a column, whether or not it has a name.
    pub fn title(&self, column: usize) -> String {
        self.name(column).map_or_else(|| format!("{UNNAMED}{}", column + 1), String::from)
    }

    /// If a row has the wrong length, the column where that shows, and how.
    pub fn misfit(&self, row: &Record) -> Option<(usize, String)> {
        let (Self { width, delimiter, .. }, cells) = (self, row.len());
        let count = || format!("(split at {delimiter:?}, it has {cells} of {width} cells)");
        if cells < *width {
            return Some((cells, format!("the row ends before this column {}", count())));
        }
        (row.used() > *width)
            .then(|| (*width, format!("the row runs past the last column {}", count())))
    }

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

    /// The one column that an option gives.
    pub fn single(&self, entry: &str, option: Setting) -> Result<usize> {
        match self.find(entry, option)?[..] {
            [column] => Ok(column),
            _ => Err(error!(
                Parameter,
                (option.to(quoted(entry)), " is several columns"),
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
                hint = format!(
                    "give a position from 1 to {width}{}",
                    match self.names {
                        Some(_) =>
                            format!(", or one of {}", listed((0..width).map(|at| self.mention(at)))),
                        None => ", since there is no header".into(),
                    }
                )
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
}
