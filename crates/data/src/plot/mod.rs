//! Pictures as PNG or SVG. `rkbs::plot` describes their use and limits.

mod axis;
mod figure;
mod kinds;
mod pen;
mod plane;
mod sketch;
mod text;

pub use axis::Axis;
pub use figure::{Figure, Plot};
pub use kinds::{Dots, Field, HeatMap, Lift, Lines, Regions, Series, Weights};
pub use plane::View;
