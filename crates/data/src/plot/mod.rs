//! Pictures as PNG or SVG. `rkbs::plot` describes their use and limits.

mod canvas;
mod figure;
mod frame;
mod kinds;
mod plane;

pub use figure::{Figure, Plot};
pub use frame::Axis;
pub use kinds::{Dots, Field, HeatMap, Lift, Lines, Regions, Series, Weights};
pub use plane::View;
