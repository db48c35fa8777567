//! What the readers of model and range files share.

use std::str::FromStr;

use rkbs_kernel::{Result, error};

/// The lines that hold anything, with their numbers.
pub(super) fn lines(content: &[u8]) -> Result<impl Iterator<Item = (usize, &str)>> {
    let text = str::from_utf8(content).map_err(|_| error!(Model, "this is not a text file"))?;
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    Ok(lines.filter(|line| !line.1.is_empty()))
}

/// Whether the last line lacks its line break. An editor may have saved it so, or the file may have
/// been cut within a number, which then still parses.
pub fn is_unended(content: &[u8]) -> bool {
    content.rsplit(|&byte| byte == b'\n').next().is_some_and(|last| !last.trim_ascii().is_empty())
}

/// A word from a file, cut short and harmless to a terminal.
pub(super) fn shown(word: &str) -> String {
    format!("{:?}", word.chars().take(40).collect::<String>())
}

pub(super) fn finite(word: &str) -> Result<f64> {
    let value = word.parse().ok().filter(|value: &f64| value.is_finite());
    value.ok_or_else(|| error!(Model, "{} is not a finite number", shown(word)))
}

pub(super) fn whole<N: FromStr>(word: &str) -> Result<N> {
    word.parse().map_err(|_| error!(Model, "{} is not a whole number in range", shown(word)))
}
