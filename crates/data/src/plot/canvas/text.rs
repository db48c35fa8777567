//! One line of text: made safe, measured, and set in the embedded font.

use std::convert::Infallible;

use ab_glyph::{Font, FontRef, GlyphId, point};
use once_cell::race::OnceBox;
use plotters::style::{Color, RGBColor};
use plotters_backend::text_anchor::{HPos, Pos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendTextStyle, FontFamily, FontStyle, FontTransform,
};

use super::Spot;

/// No line has room for more, unless its characters have no width.
const MAX_CHARACTERS: usize = 400;
/// Plotters centres SVG text on half the height of an x, which is this many ems.
const HALF_X_HEIGHT: f64 = 0.273;
const HALF_CAPITAL_HEIGHT: f64 = 0.364;

fn fonts() -> &'static [FontRef<'static>; 2] {
    static FONTS: OnceBox<[FontRef<'static>; 2]> = OnceBox::new();
    let parse = |file| FontRef::try_from_slice(file).expect("the embedded font is sound");
    FONTS.get_or_init(|| Box::new([dejavu::sans::regular(), dejavu::sans::bold()].map(parse)))
}

#[derive(Clone)]
pub struct Text {
    pub(super) content: String,
    size: f64,
    colour: RGBColor,
    bold: bool,
    align: HPos,
    upright: bool,
}

impl Text {
    /// Centred text. Characters that XML forbids, or that would reorder the line, are replaced.
    pub fn new(content: &str, size: f64, colour: RGBColor) -> Self {
        let safe = content.trim().chars().map(|character| match character {
            '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => {
                '\u{fffd}'
            }
            _ if character.is_control() => '\u{fffd}',
            _ => character,
        });
        let content = shorten(&safe.collect::<Vec<_>>(), MAX_CHARACTERS);
        Self { content, size, colour, bold: false, align: HPos::Center, upright: false }
    }

    pub fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    pub fn left(self) -> Self {
        Self { align: HPos::Left, ..self }
    }

    pub fn right(self) -> Self {
        Self { align: HPos::Right, ..self }
    }

    /// Turns the text to read upwards.
    pub fn upright(self) -> Self {
        Self { upright: true, ..self }
    }

    /// Cuts from the middle until the text fits, because long names often differ at one end only.
    pub fn fit(mut self, room: f64) -> Self {
        let characters: Vec<char> = self.content.chars().collect();
        for keep in (0..characters.len()).rev() {
            if self.width() <= room {
                break;
            }
            self.content = shorten(&characters, keep);
        }
        self
    }

    /// Breaks the text between words into at most three lines.
    pub fn wrap(self, room: f64) -> Vec<Self> {
        let line = |content: String| Self { content, ..self.clone() };
        let mut lines: Vec<Self> = Vec::new();
        for word in self.content.split(' ').filter(|word| !word.is_empty()) {
            let full = lines.len() == 3;
            let longer = lines.last().map(|last| line(format!("{} {word}", last.content)));
            match (longer, lines.last_mut()) {
                (Some(longer), Some(last)) if full || longer.width() <= room => *last = longer,
                _ => lines.push(line(word.into())),
            }
        }
        lines.into_iter().map(|line| line.fit(room)).collect()
    }

    pub fn width(&self) -> f64 {
        self.glyphs().last().map_or(0.0, |(_, _, end)| end)
    }

    /// The centre and half sizes of the box that the text fills when set at a spot.
    pub(super) fn extent(&self, [x, y]: Spot) -> (Spot, [f64; 2]) {
        let (along, across) = (self.width() / 2.0, 0.6 * self.size);
        let shift = match self.align {
            HPos::Left => along,
            HPos::Center => 0.0,
            HPos::Right => -along,
        };
        match self.upright {
            true => ([x, y - shift], [across, along]),
            false => ([x + shift, y], [along, across]),
        }
    }

    /// The text at another scale, and where plotters must put it to centre its capitals on `at`.
    pub(super) fn scaled(&self, scale: f64, mut at: Spot) -> (Self, Spot) {
        at[usize::from(!self.upright)] += (HALF_CAPITAL_HEIGHT - HALF_X_HEIGHT) * self.size;
        (Self { size: self.size * scale, ..self.clone() }, at)
    }

    fn font(&self) -> (&'static FontRef<'static>, f64) {
        let font = &fonts()[usize::from(self.bold)];
        (font, self.size / f64::from(font.units_per_em().unwrap_or(2048.0)))
    }

    /// Each glyph, with where it starts and ends.
    fn glyphs(&self) -> impl Iterator<Item = (GlyphId, f64, f64)> {
        let (font, unit) = self.font();
        let missing = GlyphId(0);
        self.content.chars().scan((missing, 0.0), move |(previous, end), character| {
            let id = font.glyph_id(character);
            let start = *end + unit * f64::from(font.kern_unscaled(*previous, id));
            // A viewer of SVG finds a missing character elsewhere, and it is often an em wide.
            let own = unit * f64::from(font.h_advance_unscaled(id));
            (*previous, *end) = (id, start + if id == missing { self.size } else { own });
            Some((id, start, *end))
        })
    }
}

fn shorten(characters: &[char], keep: usize) -> String {
    if characters.len() <= keep {
        return characters.iter().collect();
    }
    let (head, tail) = (&characters[..keep - keep / 3], &characters[characters.len() - keep / 3..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

/// Plotters' own use of ab_glyph drops the side bearings, which spaces letters unevenly, and keeps
/// fonts in a global table.
impl BackendTextStyle for Text {
    type FontError = Infallible;

    fn color(&self) -> BackendColor {
        self.colour.to_backend_color()
    }

    /// The height of a line, which is what plotters means by a size.
    fn size(&self) -> f64 {
        let (font, unit) = self.font();
        unit * f64::from(font.height_unscaled())
    }

    fn transform(&self) -> FontTransform {
        if self.upright { FontTransform::Rotate270 } else { FontTransform::None }
    }

    fn style(&self) -> FontStyle {
        if self.bold { FontStyle::Bold } else { FontStyle::Normal }
    }

    fn anchor(&self) -> Pos {
        Pos::new(self.align, VPos::Center)
    }

    fn family(&self) -> FontFamily<'_> {
        FontFamily::Name("DejaVu Sans, Verdana, sans-serif")
    }

    fn layout_box(&self, _: &str) -> Result<(BackendCoord, BackendCoord), Infallible> {
        Ok(((0, 0), (self.width() as i32, 0)))
    }

    fn draw<E, Paint: FnMut(i32, i32, BackendColor) -> Result<(), E>>(
        &self,
        _: &str,
        (left, middle): BackendCoord,
        mut paint: Paint,
    ) -> Result<Result<(), E>, Infallible> {
        let (font, _) = self.font();
        let scale = self.size() as f32;
        let baseline = HALF_X_HEIGHT * self.size;
        let mut painted = Ok(());
        for (id, start, _) in self.glyphs() {
            let glyph = id.with_scale_and_position(scale, point(start as f32, baseline as f32));
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, cover| {
                if cover > 0.0 && painted.is_ok() {
                    let (x, y) = (corner.x as i32 + x as i32, corner.y as i32 + y as i32);
                    let colour = BackendColor { alpha: f64::from(cover.min(1.0)), ..self.color() };
                    painted = paint(left + x, middle + y, colour);
                }
            });
        }
        Ok(painted)
    }
}
