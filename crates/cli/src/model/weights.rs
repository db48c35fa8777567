//! The signed weights of a linear model, by column name.

use rkbs::data::Label;
use rkbs::{Method, Model, Point, Points};
use serde_json::{Value, json};

use crate::console::{Summary, note, number};

const LISTED_FEATURES: usize = 20;
const LISTED_FUNCTIONS: usize = 10;
const MOST_FUNCTIONS: usize = 5000;

/// One function of a linear model, in the units of the data as given.
struct Linear {
    /// It is negative for the first and positive for the second.
    classes: Option<[Label; 2]>,
    offset: f64,
    /// The largest scaled weight first. Those of zero are left out.
    weights: Vec<Weight>,
}

struct Weight {
    name: String,
    per_unit: f64,
    scaled: f64,
}

/// Adds the weights, if the model is linear.
pub fn report_weights(model: &Model<Label>, summary: &mut Summary) {
    let Some((weights, offsets)) = scaled_weights(model) else { return };
    let classes = match model {
        Model::Classifier(classifier) => classifier.classes(),
        _ => &[],
    };
    let later = |first: usize| (first + 1..classes.len()).map(move |second| [first, second]);
    let mut pairs =
        (0..classes.len()).flat_map(later).map(|pair| pair.map(|at| classes[at].clone()));
    let name = feature_namer(model);
    let linear = |(row, offset)| Linear::new(model, &row, offset, pairs.next(), &name);
    let functions = Vec::from_iter(weights.iter().zip(offsets).map(linear));
    summary.field("weights", Value::from_iter(functions.iter().map(Linear::json)));
    let is_scaled = model.scaler().scaling() != rkbs::Scaling::None;
    for function in functions.iter().take(LISTED_FUNCTIONS) {
        summary.table(&function.table(is_scaled), 1);
    }
    if functions.len() > LISTED_FUNCTIONS {
        note(format_args!("--json lists the weights of all {} pairs of classes", functions.len()));
    }
}

/// One row of weights for each function, and its offset.
fn scaled_weights(model: &Model<Label>) -> Option<(Points, Vec<f64>)> {
    if let Some(learned) = model.node_expansion() {
        return Some((learned.linear_weights()?, learned.offsets().to_vec()));
    }
    // The functions of a Parzen rule are class means, which decide nothing by themselves.
    let is_parzen = matches!(model.method(), Method::Parzen | Method::ParzenDensity);
    let expansion =
        model.expansion().filter(|e| !is_parzen && e.functions().len() <= MOST_FUNCTIONS)?;
    let offsets = expansion.functions().iter().map(|function| function.offset);
    Some((expansion.linear_weights()?, offsets.collect()))
}

/// Names the encoded features, such as `colour=red`.
fn feature_namer(model: &Model<Label>) -> impl Fn(usize) -> String {
    let encoder = model.scaler().encoder();
    let columns = (0..encoder.columns().len()).map(|column| model.schema().name_of(column));
    let names = encoder.feature_names(&Vec::from_iter(columns));
    move |feature| names.get(feature).cloned().unwrap_or_else(|| model.schema().name_of(feature))
}

impl Linear {
    fn new(
        model: &Model<Label>,
        scaled_weights: &Point,
        mut offset: f64,
        classes: Option<[Label; 2]>,
        name: impl Fn(usize) -> String,
    ) -> Self {
        let mut weights = Vec::new();
        for (feature, scaled) in scaled_weights.entries() {
            let (shift, divisor) = model.scaler().shift_and_divisor(feature);
            offset -= scaled * shift / divisor;
            weights.push(Weight { name: name(feature), per_unit: scaled / divisor, scaled });
        }
        weights.sort_by(|a, b| b.scaled.abs().total_cmp(&a.scaled.abs()));
        Self { classes, offset, weights }
    }

    fn json(&self) -> Value {
        let entry = |weight: &Weight| json!({ "name": weight.name, "weight": weight.per_unit, "scaled_weight": weight.scaled });
        json!({
            "classes": self.classes.as_ref().map(|pair| pair.each_ref().map(Label::as_str)),
            "offset": self.offset,
            "columns": Value::from_iter(self.weights.iter().map(entry)),
        })
    }

    fn table(&self, is_scaled: bool) -> Vec<Vec<String>> {
        let heading = self.classes.as_ref().map_or("column".into(), |[negative, positive]| {
            format!("{} (+) against {} (−)", positive.as_str(), negative.as_str())
        });
        let mut rows = vec![vec![heading, "weight".into(), "after scaling".into()]];
        for Weight { name, per_unit, scaled } in self.weights.iter().take(LISTED_FEATURES) {
            rows.push(vec![name.clone(), number(*per_unit), number(*scaled)]);
        }
        if self.weights.len() > LISTED_FEATURES {
            rows.push(vec![format!("({} smaller ones)", self.weights.len() - LISTED_FEATURES)]);
        }
        rows.push(vec!["(offset)".into(), number(self.offset)]);
        rows.iter_mut().for_each(|row| row.truncate(2 + usize::from(is_scaled)));
        rows
    }
}
