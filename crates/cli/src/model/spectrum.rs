//! The picture of what a Banach model learned.

use std::collections::BTreeMap;

use rkbs::data::Label;
use rkbs::plot::{Figure, View, Weights};
use rkbs::space::{Feature, Space};
use rkbs::{Model, Points, Result};
use rkbs_kernel::error;

use crate::console::rounded;
use crate::options::PictureOptions;

/// Adds a panel with the weight of each node, summed over the pairs of classes.
pub fn spectrum(figure: Figure, model: &Model<Label>, options: &PictureOptions) -> Result<Figure> {
    let learned = model.node_expansion().and_then(|learned| learned.space().zip(Some(learned)));
    let (space, learned) = learned
        .ok_or_else(|| error!(Parameter, "only a model trained with --space has a spectrum"))?;
    let (nodes, mut weights) = (learned.nodes().points(), vec![0.0; learned.nodes().len()]);
    for pair in (0..).map_while(|pair| learned.spectrum(pair)) {
        weights.iter_mut().zip(pair).for_each(|(sum, weight)| *sum += weight);
    }

    let (places, names) = if space.feature() == Feature::COORDINATE {
        let numbers = Vec::from_iter(nodes.iter().map(|node| node.get(0) + 1.0));
        (Points::from_vec(numbers, 1)?, vec!["feature, counted from 1".into()])
    } else {
        // The model's inputs are divided by the scale, which stretches the nodes one way or the other.
        let (kind, factor) = match space.feature() {
            feature if feature == Feature::FOURIER => ("frequency", 1.0 / space.scale()),
            feature if feature == Feature::EXPONENTIAL => ("rate", 1.0 / space.scale()),
            _ => ("position", space.scale()),
        };
        let chosen = options.axes(model.schema(), model.features())?;
        let axes = chosen.map_or_else(|| busiest(nodes, &weights), Vec::from);
        let name = |&feature: &usize| {
            let known = model.schema().feature_names.as_ref().map(|names| names[feature].clone());
            format!("{kind} along {}", known.unwrap_or_else(|| format!("x{}", feature + 1)))
        };
        let places =
            nodes.iter().flat_map(|node| axes.iter().map(move |&at| factor * node.get(at)));
        (Points::from_vec(places.collect(), axes.len())?, Vec::from_iter(axes.iter().map(name)))
    };

    let mut subtitle = rounded(&space.to_string());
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
