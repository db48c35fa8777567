//! Small rules about text that comes from a table.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// The usual ways to say that there is no value.
pub const MISSING_WORDS: [&str; 13] =
    ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "nan", "-nan", "NaN", "NAN"];

/// Whether the text is one of the [`MISSING_WORDS`].
pub fn is_missing(text: &str) -> bool {
    MISSING_WORDS.contains(&text)
}

/// Shows text from a file in a message: in quotes, cut short, and harmless to a terminal.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    match text.char_indices().nth(SHOWN) {
        Some((cut, _)) => format!("{:?}…", &text[..cut]),
        None => format!("{text:?}"),
    }
}

/// A column as messages give it: by its name if it has one, else by its position from 1.
pub fn mention(name: Option<&str>, position: usize) -> String {
    name.filter(|name| !name.is_empty()).map_or_else(|| (position + 1).to_string(), quoted)
}

/// A row as messages give it: by its line, if it has one.
pub(crate) fn place(row: usize, lines: &[u64]) -> String {
    lines.get(row).map_or(format!("row {row}"), |line| format!("line {line}"))
}

/// One form for texts that look the same, however their accents and spaces are encoded.
pub fn canonical(text: &str) -> String {
    text.nfc().map(|c| if c == '\u{a0}' { ' ' } else { c }).collect()
}

/// What two spellings of one level have in common. Match a level by its spelling first, since a
/// column may tell apart two that have one key.
pub fn level_key(text: &str) -> String {
    canonical(text.trim()).to_lowercase()
}

/// What texts have in common that differ only in letter case, letter width or a final full stop.
pub fn likeness(text: &str) -> String {
    text.trim_end_matches('.').nfkc().collect::<String>().to_lowercase()
}

/// The places of the first two texts that have one [`likeness`].
pub fn lookalikes(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Option<[usize; 2]> {
    let mut seen = HashMap::new();
    let mut texts = texts.into_iter().enumerate();
    texts.find_map(|(at, text)| Some([seen.insert(likeness(text.as_ref()), at)?, at]))
}

/// The finite number that the text spells.
#[inline]
pub fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// Whether the text is one or more decimal digits.
pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A count with its noun, such as "1 row" or "2 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few items, and how many more there are.
pub fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 8;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

/// Many short texts in one allocation.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    /// The texts, one after another.
    pub joined: String,
    /// Where each ends.
    pub ends: Vec<usize>,
}

impl Texts {
    /// Adds a text at the end.
    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    /// One text. Those past the end are empty.
    #[inline]
    pub fn get(&self, at: usize) -> &str {
        let Some(&end) = self.ends.get(at) else { return "" };
        &self.joined[at.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }
}
