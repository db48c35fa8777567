//! Users' text, made harmless to a terminal or a spreadsheet.

use std::borrow::Cow;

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

/// Whether a spreadsheet would run this text. Numbers and lone signs it does not.
pub fn is_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@'])
        && !matches!(text.trim(), "+" | "-")
        && !text.replacen(',', ".", 1).parse().is_ok_and(f64::is_finite)
}

/// Text as one CSV cell, which a spreadsheet does not run as a formula.
pub fn guarded_cell(text: &str) -> String {
    let guard = if is_formula(text) { "'" } else { "" };
    verbatim_cell(&format!("{guard}{text}"))
}

/// Text as one CSV cell that reads back unchanged.
pub fn verbatim_cell(text: &str) -> String {
    match text.contains([',', ';', '|', '"', ' ', '\t', '\r', '\n']) {
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => text.into(),
    }
}
