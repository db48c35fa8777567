//! The signed weights of a linear model, by column name.

use rkbs_data::Label;
use rkbs_solver::pairs;
use serde::Serialize;

use crate::{Method, Model, Point, Points};

const MOST_FUNCTIONS: usize = 5000;

/// One function of a linear model: its offset, plus each column's weight times its value.
#[derive(Clone, Debug, Serialize)]
pub struct LinearFunction {
    /// It is negative for the first class and positive for the second.
    pub classes: Option<[String; 2]>,
    /// Its value where every column is zero.
    pub offset: f64,
    /// The largest scaled weight first. Those of zero are left out.
    pub columns: Vec<Weight>,
}

/// The weight of one encoded feature, in the units of the data as given and after scaling.
#[derive(Clone, Debug, Serialize)]
pub struct Weight {
    name: String,
    weight: f64,
    scaled_weight: f64,
}

/// If the model is linear, its function for each pair of classes, or its only one.
pub fn linear_functions(model: &Model<Label>) -> Option<Vec<LinearFunction>> {
    let (weights, offsets) = scaled_weights(model)?;
    let classes = if let Model::Classifier(model) = model { model.classes() } else { &[] };
    let name = |at: usize| String::from(classes[at].as_str());
    let mut pairs: Box<dyn Iterator<Item = _>> = match model.keeps_weights() {
        Some(true) => Box::new((0..classes.len()).map(|class| ["the rest".into(), name(class)])),
        _ => Box::new(pairs(classes.len()).map(|(first, second)| [name(first), name(second)])),
    };
    let (encoder, schema) = (model.scaler().encoder(), model.schema());
    let columns = (0..encoder.columns().len()).map(|column| schema.name_of(column));
    let names = encoder.feature_names(&Vec::from_iter(columns));
    let function = |(scaled_weights, mut offset): (Point, f64)| {
        let mut columns = Vec::new();
        for (feature, scaled_weight) in scaled_weights.entries() {
            let (shift, divisor) = model.scaler().shift_and_divisor(feature);
            let name = names.get(feature).cloned().unwrap_or_else(|| schema.name_of(feature));
            offset -= scaled_weight * shift / divisor;
            columns.push(Weight { name, weight: scaled_weight / divisor, scaled_weight });
        }
        columns.sort_by(|a, b| b.scaled_weight.abs().total_cmp(&a.scaled_weight.abs()));
        LinearFunction { classes: pairs.next(), offset, columns }
    };
    Some(weights.iter().zip(offsets).map(function).collect())
}

/// One row of weights for each function, and its offset.
fn scaled_weights(model: &Model<Label>) -> Option<(Points, Vec<f64>)> {
    if let Some(learned) = model.node_expansion() {
        return Some((learned.linear_weights()?, learned.offsets().to_vec()));
    }
    // The functions of a Parzen rule are class means, which decide nothing by themselves.
    let is_parzen = matches!(model.method(), Method::Parzen | Method::ParzenDensity);
    let expansion = model.expansion().filter(|e| {
        !is_parzen && model.cells().is_none() && e.functions().len() <= MOST_FUNCTIONS
    })?;
    let offsets = expansion.functions().iter().map(|function| function.offset);
    Some((expansion.linear_weights()?, offsets.collect()))
}
