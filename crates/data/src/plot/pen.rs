//! Colours, and the lines, areas and markers that are drawn in them.

use std::f64::consts::TAU;

use plotters::element::{DashedPathElement, Drawable, PointCollection};
use plotters::style::colors::colormaps::ViridisRGB;
use plotters::style::{Color, RGBAColor, RGBColor};
use plotters_backend::{BackendCoord, DrawingBackend, DrawingErrorKind};

pub const INK: RGBColor = RGBColor(34, 34, 34);
pub const GREY: RGBColor = RGBColor(102, 102, 102);
pub const FAINT: RGBColor = RGBColor(226, 226, 226);
/// A line to compare with, such as a margin or a test's level.
pub const GUIDE: Pen = Pen::Dashes(GREY, 4);
pub const MARKER_RADIUS: u32 = 14;

/// Six colours of Okabe and Ito, then three of Paul Tol and a grey: all made for colour-blind readers.
const COLOURS: [u32; 10] = [
    0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x332288, 0x999933, 0x882255,
    0x555555,
];
/// Regular polygons, as their corners and their turn in eighths. One with no corners is a disc.
const SHAPES: [(u8, u8); 7] = [(0, 0), (3, 6), (4, 1), (4, 0), (3, 2), (3, 0), (3, 4)];
/// How many markers differ: the counts of colours and shapes share no factor.
pub const DISTINCT_MARKERS: usize = COLOURS.len() * SHAPES.len();

/// The colour of a class or series.
pub fn colour(index: usize) -> RGBColor {
    let [_, red, green, blue] = COLOURS[index % COLOURS.len()].to_be_bytes();
    RGBColor(red, green, blue)
}

/// A colour at the given strength, from white at 0 to itself at 1.
pub fn tint(RGBColor(red, green, blue): RGBColor, strength: f64) -> RGBColor {
    let mix = |channel: u8| (255.0 - strength * f64::from(255 - channel)).round() as u8;
    RGBColor(mix(red), mix(green), mix(blue))
}

/// Viridis, from dark at 0 to light at 1.
pub fn sequential(share: f64) -> RGBColor {
    ViridisRGB::get_color(share.clamp(0.0, 1.0))
}

/// What to draw through some points, or at each. The last number is a width or a radius.
#[derive(Clone, Copy)]
pub enum Pen {
    Fill(RGBAColor),
    Line(RGBColor, u32),
    Dashes(RGBColor, u32),
    /// The shape of the class or series at this index.
    Marker(usize, RGBColor, u32),
    Ring(u32),
}

impl Pen {
    pub fn fill(colour: RGBColor) -> Self {
        Self::Fill(colour.to_rgba())
    }

    pub fn marker(index: usize, radius: u32) -> Self {
        Self::Marker(index, colour(index), radius)
    }

    /// A sample for the legend, which starts at the given place.
    pub fn key(self, (x, y): BackendCoord) -> Mark<BackendCoord> {
        let points = match self {
            Self::Fill(_) => vec![(x, y - 22), (x + 70, y - 22), (x + 70, y + 22), (x, y + 22)],
            Self::Line(..) | Self::Dashes(..) => vec![(x, y), (x + 70, y)],
            Self::Marker(..) | Self::Ring(_) => vec![(x + 50, y)],
        };
        Mark(self, points)
    }
}

/// An element of a plotters chart.
#[derive(Clone)]
pub struct Mark<Place>(pub Pen, pub Vec<Place>);

impl<'a, Place> PointCollection<'a, Place> for &'a Mark<Place> {
    type Point = &'a Place;
    type IntoIter = &'a [Place];

    fn point_iter(self) -> Self::IntoIter {
        &self.1
    }
}

impl<Place, B: DrawingBackend> Drawable<B> for Mark<Place> {
    fn draw<I: Iterator<Item = BackendCoord>>(
        &self,
        mut points: I,
        backend: &mut B,
        size: (u32, u32),
    ) -> Result<(), DrawingErrorKind<B::ErrorType>> {
        match self.0 {
            Pen::Fill(colour) => backend.fill_polygon(points, &colour),
            Pen::Line(colour, width) => gentle_runs(points)
                .into_iter()
                .try_for_each(|run| backend.draw_path(run, &colour.stroke_width(width))),
            Pen::Dashes(colour, width) => gentle_runs(points).into_iter().try_for_each(|run| {
                let dashes = DashedPathElement::new(run, 20, 14, colour.stroke_width(width));
                dashes.draw(dashes.point_iter(), backend, size)
            }),
            Pen::Ring(radius) => points
                .try_for_each(|at| backend.draw_circle(at, radius, &INK.stroke_width(3), false)),
            Pen::Marker(index, colour, radius) => points.try_for_each(|(x, y)| {
                let (corners, eighths) = SHAPES[index % SHAPES.len()];
                if corners == 0 {
                    return backend.draw_circle((x, y), radius, &colour, true);
                }
                let corner = |k: u8| {
                    let turn = f64::from(k) / f64::from(corners) + f64::from(eighths) / 8.0;
                    let reach = |along: f64| (1.3 * f64::from(radius) * along).round() as i32;
                    (x + reach((TAU * turn).cos()), y + reach((TAU * turn).sin()))
                };
                backend.fill_polygon((0..corners).map(corner), &colour)
            }),
        }
    }
}

/// Cuts a line where it turns back, since plotters gives a sharp corner a spike of any length.
fn gentle_runs(points: impl Iterator<Item = BackendCoord>) -> Vec<Vec<BackendCoord>> {
    let (mut runs, mut run) = (Vec::new(), Vec::<BackendCoord>::new());
    for next in points {
        if let [.., a, b] = run[..]
            && (b.0 - a.0) * (next.0 - b.0) + (b.1 - a.1) * (next.1 - b.1) < 0
        {
            runs.push(std::mem::replace(&mut run, vec![b]));
        }
        run.extend((run.last() != Some(&next)).then_some(next));
    }
    runs.push(run);
    runs
}
