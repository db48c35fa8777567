//! Panels side by side, and their way to a file.

use std::fmt;
use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::{BitMapBackend, DrawingArea, DrawingBackend, IntoDrawingArea, SVGBackend};
use plotters::style::WHITE;
use rkbs_kernel::{Error, Result, ensure, error};
use rkbs_output::file::write_atomically;

use super::pen::INK;
use super::sketch::{Drawn, MARGIN, Sketch, centred};
use super::text::{BOLD, PLAIN, register_fonts};

const MAX_PANELS: usize = 24;
const TITLE_HEIGHT: i32 = 120;
/// Plotters has only whole coordinates, so a drawing counts in quarters of an SVG's pixel.
const UNITS_IN_A_PIXEL: i32 = 4;
/// How far plotters sets the text of a bitmap above that of an SVG.
const BITMAP_RISE: i32 = PLAIN.0 / 5;

/// Anything that can be a panel of a [`Figure`]. Only this library implements it.
pub trait Plot {
    /// Evaluates the plot's model, and says what to draw.
    #[doc(hidden)]
    fn into_sketch(self) -> Result<Sketch>;
}

/// One picture, made of panels in rows of three. Four panels make a square.
#[derive(Clone, Default)]
#[must_use]
pub struct Figure {
    title: String,
    panels: Vec<Sketch>,
}

impl Figure {
    /// A figure with no panel yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A title above all panels.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Draws a plot as the next panel. This is when its model is evaluated.
    pub fn panel(mut self, plot: impl Plot) -> Result<Self> {
        let has_room = self.panels.len() < MAX_PANELS;
        ensure!(has_room, Limit, "a figure holds at most {MAX_PANELS} panels");
        register_fonts();
        self.panels.push(plot.into_sketch()?);
        Ok(self)
    }

    /// Refuses a path that ends in neither `.png` nor `.svg`, so that one can ask before long work.
    pub fn check_path(path: impl AsRef<Path>) -> Result<()> {
        is_svg(path.as_ref()).map(drop)
    }

    /// Writes PNG or SVG, as the extension says. A failure leaves an existing file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let bytes = self.to_bytes(path.as_ref())?;
        write_atomically(path.as_ref(), |out| Ok(out.write_all(&bytes)?))
    }

    /// What [`save`](Self::save) would write to this path.
    pub fn to_bytes(&self, path: &Path) -> Result<Vec<u8>> {
        if is_svg(path)? { self.to_svg().map(String::into_bytes) } else { self.to_png() }
    }

    /// The figure as an SVG document of paths and text.
    pub fn to_svg(&self) -> Result<String> {
        let ([widths, heights], mut drawing) = (self.lay_out()?, String::new());
        let [width, height]: [i32; 2] = [widths.iter().sum(), heights.iter().sum()];
        let backend = SVGBackend::with_string(&mut drawing, (width as u32, height as u32));
        heights.iter().enumerate().try_fold(
            backend.into_drawing_area(),
            |area, (row, &height)| {
                let (strip, below) = area.split_vertically(height);
                self.draw_row(row, &widths, &strip, 0).map_err(failure).map(|()| below)
            },
        )?;
        // An outer element brings the drawing down to its natural size.
        let [across, down] = [width, height].map(|side| side / UNITS_IN_A_PIXEL);
        let size = format!(r#"width="{across}" height="{down}" viewBox="0 0 {width} {height}""#);
        Ok(format!("<svg xmlns=\"http://www.w3.org/2000/svg\" {size}>\n{drawing}</svg>\n"))
    }

    /// The bytes of a PNG file, about 1,000 pixels across for each panel.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let [widths, heights] = self.lay_out()?;
        let (width, mut pixels) = (widths.iter().sum::<i32>() as usize, Vec::new());
        // Each row of panels is drawn at twice the size and then halved, which smooths its edges.
        for (row, &height) in heights.iter().enumerate() {
            let mut fine = vec![0; 3 * width * height as usize];
            let backend = BitMapBackend::with_buffer(&mut fine, (width as u32, height as u32));
            self.draw_row(row, &widths, &backend.into_drawing_area(), BITMAP_RISE)
                .map_err(failure)?;
            for (upper, lower) in fine.chunks(6 * width).map(|lines| lines.split_at(3 * width)) {
                for (a, b) in upper.chunks(6).zip(lower.chunks(6)) {
                    let sum =
                        |k: usize| a[k] as u16 + a[k + 3] as u16 + b[k] as u16 + b[k + 3] as u16;
                    pixels.extend([(sum(0) / 4) as u8, (sum(1) / 4) as u8, (sum(2) / 4) as u8]);
                }
            }
        }
        let (mut file, height) = (Vec::new(), heights.iter().sum::<i32>());
        let mut encoder = png::Encoder::new(&mut file, width as u32 / 2, height as u32 / 2);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header().map_err(failure)?;
        writer.write_image_data(&pixels).and_then(|()| writer.finish()).map_err(failure)?;
        Ok(file)
    }

    /// The widths of the columns, and the heights of the title and the rows, each of whole pixels.
    fn lay_out(&self) -> Result<[Vec<i32>; 2]> {
        let count = self.panels.len();
        ensure!(count > 0, Parameter, "the figure has no panel");
        let columns = if count == 4 { 2 } else { count.min(3) };
        let mut widths = vec![0; columns];
        let mut heights = vec![0; 1 + count.div_ceil(columns)];
        heights[0] = if self.title.is_empty() { UNITS_IN_A_PIXEL } else { TITLE_HEIGHT };
        for (at, panel) in self.panels.iter().enumerate() {
            let [width, height] = panel.size().map(|side| side - side % UNITS_IN_A_PIXEL);
            widths[at % columns] = width.max(widths[at % columns]);
            heights[1 + at / columns] = height.max(heights[1 + at / columns]);
        }
        Ok([widths, heights])
    }

    /// Draws the title as row 0, and the panels in the rows after it.
    fn draw_row<B: DrawingBackend>(
        &self,
        row: usize,
        widths: &[i32],
        area: &DrawingArea<B, Shift>,
        rise: i32,
    ) -> Drawn<B> {
        area.fill(&WHITE)?;
        if row == 0 {
            let width: i32 = widths.iter().sum();
            let (title, at) = (BOLD.fit(&self.title, width - MARGIN), (width / 2, BOLD.0 + rise));
            return area.draw_text(&title, &centred(BOLD, &INK), at);
        }
        let mut rest = area.clone();
        for (panel, &width) in self.panels[(row - 1) * widths.len()..].iter().zip(widths) {
            panel.draw(&rest, rise)?;
            rest = rest.split_horizontally(width).1;
        }
        Ok(())
    }
}

fn is_svg(path: &Path) -> Result<bool> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("svg") => Ok(true),
        Some("png") => Ok(false),
        _ => Err(error!(Parameter, "a picture's name must end in .png or .svg, but is {path:?}")),
    }
}

fn failure(cause: impl fmt::Display) -> Error {
    error!(Io, "cannot draw the figure: {cause}")
}

impl fmt::Debug for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Figure({:?}, {} panels)", self.title, self.panels.len())
    }
}
