//! One builder for each kind of plot.

mod dots;
mod field;
mod heat_map;
mod lift;
mod lines;
mod regions;
mod series;
mod weights;

pub use dots::Dots;
pub use field::Field;
pub use heat_map::HeatMap;
pub use lift::Lift;
pub use lines::Lines;
pub use regions::Regions;
pub use series::Series;
pub use weights::Weights;
