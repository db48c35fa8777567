//! Playing marks to plotters, whose whole-number coordinates call for a magnified drawing.

use std::f64::consts::TAU;
use std::fmt::Display;

use plotters::element::{DashedPathElement, Drawable, PointCollection};
use plotters::prelude::{BitMapBackend, Color, DrawingBackend, SVGBackend};
use plotters_backend::{BackendCoord, DrawingErrorKind};
use rkbs_kernel::{Error, Result, error};

use super::path::distance;
use super::{Canvas, Mark, Pen, Spot, WHITE};

const SVG_NAMESPACE: &str = "http://www.w3.org/2000/svg";
const SVG_SCALE: f64 = 10.0;
const PNG_SCALE: usize = 2;
const SUPERSAMPLING: usize = 3;
const DASH: f64 = 5.0;
/// On a longer line the dashes grow, or they would swell the file.
const MOST_DASHES: f64 = 3000.0;

/// Canvases that do not overlap, each with the place of its origin.
pub struct Sheet {
    pub size: [f64; 2],
    pub tiles: Vec<(Spot, Canvas)>,
}

pub fn svg(sheet: &Sheet) -> Result<String> {
    let [width, height] = sheet.size;
    let [inner_width, inner_height] = sheet.size.map(|side| (side * SVG_SCALE) as u32);
    let mut drawing = String::new();
    let mut backend = SVGBackend::with_string(&mut drawing, (inner_width, inner_height));
    let corner = (inner_width as i32, inner_height as i32);
    backend.draw_rect((0, 0), corner, &WHITE, true).map_err(failure)?;
    for &(origin, ref canvas) in &sheet.tiles {
        let mut painter =
            Painter { backend: &mut backend, origin, scale: SVG_SCALE, raster: false };
        painter.paint(canvas).map_err(failure)?;
    }
    backend.present().map_err(failure)?;
    drop(backend);
    // An outer element brings the drawing back to its natural size.
    let size =
        format!(r#"width="{width}" height="{height}" viewBox="0 0 {inner_width} {inner_height}""#);
    Ok(format!(
        "<svg xmlns=\"{SVG_NAMESPACE}\" {size} stroke-linejoin=\"round\">\n{drawing}</svg>\n"
    ))
}

pub fn png(sheet: &Sheet) -> Result<Vec<u8>> {
    let [width, height] = sheet.size.map(|side| side as usize * PNG_SCALE);
    let mut pixels = vec![u8::MAX; 3 * width * height];
    // One tile at a time is magnified, which bounds the memory.
    for (origin, canvas) in &sheet.tiles {
        let start = [0, 1].map(|k| (origin[k] + canvas.low[k] - 2.0).floor());
        let size =
            [0, 1].map(|k| (origin[k] + canvas.high[k] + 2.0 - start[k]) as usize * PNG_SCALE);
        let [fine_width, fine_height] = size.map(|side| side * SUPERSAMPLING);
        let mut fine = vec![u8::MAX; 3 * fine_width * fine_height];
        let mut backend =
            BitMapBackend::with_buffer(&mut fine, (fine_width as u32, fine_height as u32));
        let (origin, scale) =
            ([0, 1].map(|k| origin[k] - start[k]), (PNG_SCALE * SUPERSAMPLING) as f64);
        Painter { backend: &mut backend, origin, scale, raster: true }
            .paint(canvas)
            .map_err(failure)?;
        drop(backend);
        let [left, top] = start.map(|side| side as usize * PNG_SCALE);
        let bands = fine.chunks(3 * fine_width * SUPERSAMPLING);
        for (row, band) in pixels.chunks_mut(3 * width).skip(top).zip(bands) {
            shrink(band, &mut row[3 * left..][..3 * size[0]]);
        }
    }
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().map_err(failure)?;
    writer.write_image_data(&pixels).and_then(|()| writer.finish()).map_err(failure)?;
    Ok(file)
}

/// Averages a band of magnified rows into one row.
fn shrink(band: &[u8], row: &mut [u8]) {
    let mut sums = vec![[0usize; 3]; row.len() / 3];
    for line in band.chunks(row.len() * SUPERSAMPLING) {
        for (sum, block) in sums.iter_mut().zip(line.as_chunks::<{ 3 * SUPERSAMPLING }>().0) {
            (0..block.len()).for_each(|at| sum[at % 3] += usize::from(block[at]));
        }
    }
    for (channel, sum) in row.iter_mut().zip(sums.as_flattened()) {
        *channel = (sum / SUPERSAMPLING.pow(2)) as u8;
    }
}

fn failure(cause: impl Display) -> Error {
    error!(Io, "cannot draw the figure: {cause}")
}

type Painted<B> = Result<(), DrawingErrorKind<<B as DrawingBackend>::ErrorType>>;

struct Painter<'a, B> {
    backend: &'a mut B,
    origin: Spot,
    scale: f64,
    raster: bool,
}

impl<B: DrawingBackend> Painter<'_, B> {
    fn paint(&mut self, canvas: &Canvas) -> Painted<B> {
        canvas.marks.iter().try_for_each(|mark| match *mark {
            Mark::Fill(ref outline, colour) => {
                self.backend.fill_polygon(self.places(outline), &colour)
            }
            Mark::Stroke(ref line, pen) if pen.dashed => self.dashes(line, pen),
            Mark::Stroke(ref line, pen) if self.raster => self.stroke_in_pieces(line, pen),
            Mark::Stroke(ref line, pen) => {
                let style = pen.colour.stroke_width(self.length(pen.width));
                self.backend.draw_path(self.places(line), &style)
            }
            Mark::Disc(at, radius, colour) => {
                self.backend.draw_circle(self.place(at), self.length(radius), &colour, true)
            }
            Mark::Ring([x, y], radius, pen) if self.raster => {
                let angles = (0..=24).map(|step| f64::from(step) * TAU / 24.0);
                let line: Vec<_> =
                    angles.map(|a| [x + radius * a.cos(), y + radius * a.sin()]).collect();
                self.stroke_in_pieces(&line, pen)
            }
            Mark::Ring(at, radius, pen) => {
                let style = pen.colour.stroke_width(self.length(pen.width));
                self.backend.draw_circle(self.place(at), self.length(radius), &style, false)
            }
            Mark::Text(at, ref text) => {
                let (text, at) = text.scaled(self.scale, at);
                self.backend.draw_text(&text.content, &text, self.place(at))
            }
        })
    }

    fn dashes(&mut self, line: &[Spot], pen: Pen) -> Painted<B> {
        let total: f64 = line.windows(2).map(|pair| distance(pair[0], pair[1])).sum();
        let dash = self.length(DASH.max(total / MOST_DASHES));
        // A filled shape gains half a pixel on each side.
        let style = pen.colour.stroke_width(self.length(pen.width) - u32::from(self.raster));
        let dashes = DashedPathElement::new(self.places(line), dash, dash * 7 / 10, style);
        dashes.draw(dashes.point_iter(), self.backend, (0, 0))
    }

    /// Plotters rasterises a wide line as one polygon, which leaves holes where it meets itself.
    fn stroke_in_pieces(&mut self, line: &[Spot], pen: Pen) -> Painted<B> {
        // A filled shape gains half a pixel on each side.
        let half = (pen.width - 1.0 / self.scale) / 2.0;
        for (index, pair) in line.windows(2).enumerate() {
            let (a, b) = (pair[0], pair[1]);
            let stretch = half / distance(a, b).max(1e-9);
            let aside = |[x, y]: Spot, by: f64| [x + by * (b[1] - a[1]), y - by * (b[0] - a[0])];
            let corners =
                [aside(a, stretch), aside(b, stretch), aside(b, -stretch), aside(a, -stretch)];
            self.backend.fill_polygon(self.places(&corners), &pen.colour)?;
            if index > 0 {
                self.backend.draw_circle(self.place(a), self.length(half), &pen.colour, true)?;
            }
        }
        Ok(())
    }

    fn place(&self, at: Spot) -> BackendCoord {
        [0, 1].map(|k| ((self.origin[k] + at[k]) * self.scale).round() as i32).into()
    }

    fn places(&self, spots: &[Spot]) -> Vec<BackendCoord> {
        spots.iter().map(|&at| self.place(at)).collect()
    }

    fn length(&self, length: f64) -> u32 {
        (length * self.scale).round() as u32
    }
}
