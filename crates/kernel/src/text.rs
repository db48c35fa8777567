//! Users' text: what counts as a gap, and how any is made harmless.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;

use unicode_normalization::UnicodeNormalization;

/// The most characters of a SPEC or a name that a message shows.
const LONGEST_MENTION: usize = 100;

/// The most characters of a whole message.
const LONGEST_MESSAGE: usize = 1000;

/// A SPEC or a name as a message mentions it, without the middle of a long one.
pub fn brief(text: impl Display) -> String {
    abridged(text.to_string(), LONGEST_MENTION)
}

/// A message of readable length, whatever it quotes. Its cause and its remedy stay.
pub fn bounded(message: String) -> String {
    abridged(message, LONGEST_MESSAGE)
}

fn abridged(text: String, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return text;
    }
    let places = || text.char_indices().map(|(place, _)| place);
    let end_of_head = places().nth(most / 2).unwrap_or_default();
    let start_of_tail = places().nth_back(most / 3).unwrap_or_default();
    format!("{} … {}", &text[..end_of_head], &text[start_of_tail..])
}

/// Whether a terminal would act on the character, or reorder the line around it.
pub fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text for a terminal, with all that it would act on spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    escaped(text, is_active)
}

/// The text for one line of a file, where direction marks belong to it and stay.
pub fn one_line(text: &str) -> Cow<'_, str> {
    escaped(text, char::is_control)
}

/// The usual ways to say that there is no value.
pub const GAP_WORDS: [&str; 13] =
    ["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "nan", "-nan", "NaN", "NAN"];

/// Whether the text is one of the [`GAP_WORDS`].
pub fn is_missing(text: &str) -> bool {
    GAP_WORDS.contains(&text)
}

/// The number that a reader would have made of this name, in a column of numbers.
pub fn as_number(name: &str) -> Option<f64> {
    let flag = ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(name));
    let number = || name.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
    flag.map(|flag| flag as f64).or_else(number)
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

fn escaped(text: &str, needs_escape: fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(needs_escape) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if needs_escape(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown.into()
}
