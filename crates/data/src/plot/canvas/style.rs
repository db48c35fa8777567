//! Colours, pens and markers.

use std::f64::consts::FRAC_1_SQRT_2;

use plotters::style::RGBColor;
pub use plotters::style::WHITE;
use plotters::style::colors::colormaps::ViridisRGB;

use super::{Spot, between};

pub const INK: RGBColor = RGBColor(34, 34, 34);
pub const GREY: RGBColor = RGBColor(102, 102, 102);
pub const FAINT: RGBColor = RGBColor(226, 226, 226);

/// Six colours of Okabe and Ito, then three of Paul Tol and a grey: all made for colour-blind readers.
const COLOURS: [RGBColor; 10] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(51, 34, 136),
    RGBColor(153, 153, 51),
    RGBColor(136, 34, 85),
    RGBColor(85, 85, 85),
];
const SHAPES: usize = 7;

/// The colour at the given strength, from white at 0 to itself at 1.
pub fn tint(RGBColor(red, green, blue): RGBColor, strength: f64) -> RGBColor {
    let mixed = between([255.0; 3], [red, green, blue].map(f64::from), strength);
    let [red, green, blue] = mixed.map(|channel| channel.round() as u8);
    RGBColor(red, green, blue)
}

/// Viridis, from dark at 0 to light at 1.
pub fn sequential(share: f64) -> RGBColor {
    ViridisRGB::get_color(share.clamp(0.0, 1.0))
}

/// From the second class's colour at 0, through white, to the first class's at 1.
pub fn diverging(share: f64) -> RGBColor {
    tint(COLOURS[usize::from(share < 0.5)], 1.6 * (share - 0.5).abs())
}

#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: RGBColor,
    pub width: f64,
    pub dashed: bool,
}

impl Pen {
    pub const fn solid(colour: RGBColor, width: f64) -> Self {
        Self { colour, width, dashed: false }
    }

    pub const fn dashed(colour: RGBColor, width: f64) -> Self {
        Self { colour, width, dashed: true }
    }
}

/// The colour and shape of a class or series.
#[derive(Clone, Copy)]
pub struct Marker {
    pub colour: RGBColor,
    index: usize,
}

impl Marker {
    /// How many markers differ: the counts of colours and shapes share no factor.
    pub const DISTINCT: usize = COLOURS.len() * SHAPES;

    pub fn nth(index: usize) -> Self {
        Self { colour: COLOURS[index % COLOURS.len()], index }
    }

    pub fn coloured(self, colour: RGBColor) -> Self {
        Self { colour, ..self }
    }

    /// The colour of the class's region. Classes that share a colour differ in its strength.
    pub fn region_colour(self) -> RGBColor {
        tint(self.colour, [0.2, 0.36, 0.09][self.index / COLOURS.len() % 3])
    }

    /// A polygon with about the area of the unit disc, or `None` for the disc itself.
    pub(super) fn outline(self) -> Option<Vec<Spot>> {
        let triangle = |up: f64| vec![[0.0, -1.4 * up], [1.25, 0.8 * up], [-1.25, 0.8 * up]];
        let fourfold = |arm: &[Spot]| -> Vec<Spot> {
            let turns = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]];
            turns.iter().flat_map(|&by| arm.iter().map(move |&corner| turn(corner, by))).collect()
        };
        let plus = [[1.3, -0.38], [1.3, 0.38], [0.38, 0.38]];
        Some(match self.index % SHAPES {
            0 => return None,
            1 => triangle(1.0),
            2 => fourfold(&[[0.87, 0.87]]),
            3 => fourfold(&[[1.25, 0.0]]),
            4 => triangle(-1.0),
            5 => fourfold(&plus),
            _ => fourfold(&plus.map(|corner| turn(corner, [FRAC_1_SQRT_2; 2]))),
        })
    }
}

fn turn([x, y]: Spot, [cos, sin]: Spot) -> Spot {
    [x * cos - y * sin, x * sin + y * cos]
}
