//! Names and numbers as they are printed on a picture.

use plotters::style::{FontDesc, FontStyle, TextStyle, register_font};

const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";
/// No line has room for more, unless its characters have no width.
const MAX_CHARACTERS: usize = 200;
/// Where the wide characters of East Asia begin. A viewer of SVG finds them in its own fonts.
const FIRST_WIDE: char = '\u{2e80}';

/// The size and weight of a line of text.
#[derive(Clone, Copy)]
pub struct Font(pub i32, FontStyle);

pub const SMALL: Font = Font(50, FontStyle::Normal);
pub const PLAIN: Font = Font(56, FontStyle::Normal);
pub const BOLD: Font = Font(66, FontStyle::Bold);

/// Hands plotters the embedded font, without which it can neither measure nor draw text.
pub fn register_fonts() {
    for (style, file) in [(PLAIN.1, dejavu::sans::regular()), (BOLD.1, dejavu::sans::bold())] {
        assert!(register_font(FAMILY, style, file).is_ok(), "the embedded font is sound");
    }
}

impl Font {
    pub fn style(self) -> TextStyle<'static> {
        FontDesc::new(FAMILY.into(), self.0.into(), self.1).into()
    }

    pub fn width(self, text: &str) -> i32 {
        let wide = text.chars().filter(|&character| character >= FIRST_WIDE).count() as i32;
        self.style().font.box_size(text).map_or(0, |size| size.0 as i32) + wide * self.0 / 3
    }

    /// One line that fits the room. It is cut in the middle, as long names often differ at one end.
    pub fn fit(self, text: &str, room: i32) -> String {
        let all = Vec::from_iter(text.trim().chars().map(printable));
        let cut = |keep: usize| {
            let (head, tail) = (&all[..keep - keep / 3], &all[all.len() - keep / 3..]);
            head.iter().chain((keep < all.len()).then_some(&'…')).chain(tail).collect()
        };
        let mut lines = (0..=all.len().min(MAX_CHARACTERS)).rev().map(cut);
        lines.find(|line: &String| self.width(line) <= room).unwrap_or_default()
    }
}

/// Replaces a character that XML forbids, or that would break or reorder the line.
fn printable(character: char) -> char {
    match character {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        _ if character.is_control() => '\u{fffd}',
        _ => character,
    }
}

/// A number rounded to some significant digits, without trailing zeros.
pub fn number(value: f64, digits: usize) -> String {
    match format!("{value:.*e}", digits - 1).parse().unwrap_or(value) {
        0.0 => "0".into(),
        rounded if (1e-4..1e7).contains(&rounded.abs()) => rounded.to_string(),
        rounded => format!("{rounded:e}"),
    }
}

/// A count with commas between its thousands.
pub fn count(value: usize) -> String {
    match value / 1000 {
        0 => value.to_string(),
        thousands => format!("{},{:03}", count(thousands), value % 1000),
    }
}
