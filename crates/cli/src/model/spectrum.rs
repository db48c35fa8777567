//! The picture of what a Banach model learned.

use std::collections::BTreeMap;

use rkbs::data::Label;
use rkbs::plot::{Axis, Dots, Figure, View, Weights};
use rkbs::space::{Feature, Space};
use rkbs::{Model, Points, Result};
use rkbs_kernel::error;

use crate::console::rounded;
use crate::options::PictureOptions;

const LISTED_FEATURES: usize = 20;

/// Adds a panel with the weight of each node, summed over the pairs of classes.
pub fn spectrum(figure: Figure, model: &Model<Label>, options: &PictureOptions) -> Result<Figure> {
    let learned = model.node_expansion().and_then(|learned| learned.space().zip(Some(learned)));
    let (space, learned) = learned.ok_or_else(|| {
        let hint = "rkbs explain shows the parts of a table model or a sum";
        error!(Parameter, "only a model trained with --space on nodes has a spectrum").hint(hint)
    })?;
    let (nodes, mut weights) = (learned.locations()?, vec![0.0; learned.nodes().len()]);
    for pair in (0..).map_while(|pair| learned.spectrum(pair)) {
        weights.iter_mut().zip(pair).for_each(|(sum, weight)| *sum += weight);
    }

    let mut subtitle = rounded(&space.to_string());
    let column = |feature: usize| model.schema().name_of(feature);
    if space.feature() == Feature::COORDINATE {
        let mut heaviest =
            Vec::from_iter(nodes.iter().map(|node| node.get(0) as usize).zip(weights));
        heaviest.sort_by(|a, b| b.1.total_cmp(&a.1));
        if heaviest.len() > LISTED_FEATURES {
            subtitle += &format!("; the heaviest {LISTED_FEATURES} of {} features", heaviest.len());
        }
        let chart =
            Dots::new(Axis::new("size of the weight").include(0.0)).title("Learned weights");
        let listed = heaviest.into_iter().take(LISTED_FEATURES);
        let chart =
            listed.fold(chart, |chart, (feature, size)| chart.dot(column(feature), size, 0.0));
        return figure.panel(chart.subtitle(subtitle));
    }

    let kind = match space.feature() {
        feature if feature == Feature::FOURIER => "frequency",
        feature if feature == Feature::EXPONENTIAL => "rate",
        _ => "position",
    };
    let chosen = options.axes(model.schema(), model.features())?;
    let axes = chosen.map_or_else(|| busiest(&nodes, &weights), Vec::from);
    let names = Vec::from_iter(axes.iter().map(|&at| format!("{kind} along {}", column(at))));
    let places = nodes.iter().flat_map(|node| axes.iter().map(move |&at| node.get(at)));
    let places = Points::from_vec(places.collect(), axes.len())?;
    if nodes.features() > 2 {
        subtitle += &format!("; two of {} features", nodes.features());
    }
    let panel = Weights::new("weight", &places, &weights).view(View::new().names(&names));
    figure.panel(panel.title("Learned spectrum").subtitle(subtitle))
}

/// The two features along which the heavy nodes reach furthest, or the only one.
fn busiest(nodes: &Points, weights: &[f64]) -> Vec<usize> {
    let mut reach = BTreeMap::from_iter((0..nodes.features().min(2)).map(|feature| (feature, 0.0)));
    for (node, weight) in nodes.iter().zip(weights) {
        for (feature, value) in node.entries() {
            *reach.entry(feature).or_default() += (weight * value).powi(2);
        }
    }
    let mut features = Vec::from_iter(reach.keys().copied());
    features.sort_by(|a, b| f64::total_cmp(&reach[b], &reach[a]));
    features.truncate(2);
    features.sort_unstable();
    features
}
