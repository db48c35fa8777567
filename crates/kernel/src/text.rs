//! Keeping messages short, whatever they quote.

use std::fmt::Display;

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
