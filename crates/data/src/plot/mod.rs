//! Pictures of models and results, as PNG or SVG, with no need of a system font or library.
//!
//! Describe each plot with its builder, then add it to a [`Figure`] as a panel. A model enters as a
//! function of [`Points`](rkbs_kernel::Points).
//!
//! ```
//! # use rkbs_data::generate::Generator;
//! # use rkbs_data::plot::{Figure, Regions};
//! let (x, y) = Generator::circles().rows(200).generate()?;
//! let regions = Regions::new(&x, &y).title("A circle of radius 1.5").predict(|points| {
//!     Ok(points.iter().map(|p| if p.squared_norm() < 2.25 { 1 } else { -1 }).collect())
//! });
//! let svg = Figure::new().panel(regions)?.to_svg()?;
//! assert!(svg.contains("A circle of radius 1.5"));
//! # Ok::<(), rkbs_kernel::Error>(())
//! ```
//!
//! | Limit | Past it |
//! |---|---|
//! | 2,000 points in a panel (fewer above 2,000 features), 4,000 in a line | Thinned, and the picture says so |
//! | 70 entries in a legend | The rest are counted |
//! | 24 panels, 1,000 classes, 70 series or samples, 200 dots, 100 × 100 cells | Refused |
//! | Coordinates of 10¹⁰⁰, or 2,000,000 features in use among the drawn points | Refused |
//!
//! Long names are shortened in the middle. PNG text is set in DejaVu Sans, which lacks Chinese,
//! Japanese and Korean characters; SVG leaves those to the viewer's fonts.

mod canvas;
mod figure;
mod frame;
mod kinds;
mod plane;

pub use figure::{Figure, Plot};
pub use frame::Axis;
pub use kinds::{Dots, Field, HeatMap, Lift, Lines, Regions, Series, Weights};
pub use plane::View;
