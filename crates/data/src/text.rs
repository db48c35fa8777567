//! Small rules about text that comes from a file.

pub(crate) use rkbs_kernel::text::is_missing;
use unicode_normalization::UnicodeNormalization;

/// Shows text from a file in a message: in quotes, cut short, and harmless to a terminal.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    match text.char_indices().nth(SHOWN) {
        Some((cut, _)) => format!("{:?}…", &text[..cut]),
        None => format!("{text:?}"),
    }
}

/// One form for texts that look the same, however their accents and spaces are encoded.
pub(crate) fn canonical(text: &str) -> String {
    text.nfc().map(|c| if c == '\u{a0}' { ' ' } else { c }).collect()
}

/// The finite number that the text spells.
#[inline]
pub(crate) fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// Whether the text is one or more decimal digits.
pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A count with its noun, such as "1 row" or "2 rows".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few items, and how many more there are.
pub(crate) fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 8;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}
