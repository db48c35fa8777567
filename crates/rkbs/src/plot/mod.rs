//! Pictures of models and results, as PNG or SVG, with no need of a system font or library.
//!
//! Describe each plot with its builder, then add it to a [`Figure`] as a panel. A model enters as a
//! function of [`Points`], and [`classifier`] does that for you.
//!
//! ```
//! use rkbs::data::Generator;
//! use rkbs::plot::{Figure, Regions};
//!
//! let (x, y) = Generator::circles().rows(200).generate()?;
//! let regions = Regions::new(&x, &y).title("A circle of radius 1.5").predict(|points| {
//!     Ok(points.iter().map(|p| if p.squared_norm() < 2.25 { 1 } else { -1 }).collect())
//! });
//! let svg = Figure::new().panel(regions)?.to_svg()?;
//! assert!(svg.contains("A circle of radius 1.5"));
//! # Ok::<(), rkbs::Error>(())
//! ```
//!
//! | Limit | Past it |
//! |---|---|
//! | 2,000 points in a panel (fewer above 2,000 features), 4,000 in a line | Thinned, and the picture says so |
//! | 70 classes in a legend | The rest are counted |
//! | 24 panels, 1,000 classes, 70 series or samples, 200 dots, 100 × 100 cells | Refused |
//! | Coordinates of 10¹⁰⁰, or 2,000,000 features in use among the drawn points | Refused |
//!
//! Long names are shortened in the middle. PNG text is set in DejaVu Sans, which lacks Chinese,
//! Japanese and Korean characters; SVG leaves those to the viewer's fonts.

mod curves;
mod explanation;

use std::fmt::Display;
use std::rc::Rc;

pub use curves::{curves, curves_of};
pub use explanation::explanation;
pub use rkbs_data::plot::{
    Axis, Dots, Field, Figure, HeatMap, Lift, Lines, Plot, Regions, Series, View, Weights,
};

use crate::{Class, Classifier, Method, Model, Points, Scaler, Scaling};

/// A classifier's decision regions behind the rows that it was trained on. A plain SVM's support vectors
/// are ringed, and with two classes its margins are drawn. For other rows, use [`Regions`].
/// A table is drawn as the model encodes it, and principal components follow the model's scaling.
pub fn classifier<'a, L: Class + Display>(
    model: &'a Classifier<L>,
    x: &'a Points,
    y: &'a [L],
) -> Regions<'a, L> {
    // Rows that cannot be encoded stay raw, and are refused when they are drawn.
    let features = model.scaler().encoder().transform(x);
    let (features, original) = (features.as_ref().unwrap_or(x), Model::from(model.clone()));
    let model = original.of_encoded().into_owned();
    let view = View::new().names(model.schema().feature_names.as_deref().unwrap_or_default());
    let mut regions = Regions::new(features, y).view(scaled_as(&original, features, view));
    let Model::Classifier(model) = model else {
        unreachable!("encoding keeps the kind of a model")
    };
    let model = Rc::new(model);
    let shared = model.clone();
    regions = regions.predict(move |points| shared.predict(points));
    if has_margins(&original) {
        regions = regions.support(model.support_rows().unwrap_or_default());
        if model.classes().len() == 2 {
            regions = regions.margins(move |points| model.scores(points));
        }
    }
    regions
}

/// Whether a classifier has margins to draw, and support vectors to ring. A table model keeps every row.
fn has_margins<L: Class>(model: &Model<L>) -> bool {
    matches!(model.method(), Method::Svc | Method::NuSvc) && !model.is_table_model()
}

/// The view whose principal components follow a model's scaling of these encoded features. A table
/// model needs none, so its numbers are standardised, while its indicators stay small beside them.
pub fn scaled_as<L: Class>(model: &Model<L>, features: &Points, view: View) -> View {
    let own = model.scaler();
    let standard = model.is_table_model().then(|| Scaler::fit(Scaling::Standard, features));
    let divisors = standard.iter().flatten().next().unwrap_or(own).divisors();
    view.divisors(divisors.filter(|&(feature, _)| own.encoder().is_measure(feature)))
}
