//! The picture of an explanation.

use super::{Axis, Dots, Figure, Lines, Series};
use crate::Result;
use crate::explain::{ColumnValues, Effect, Explanation, PartShare};

const MOST_RANKED: usize = 14;
const MOST_EFFECTS: usize = 11;
const MOST_OUTPUTS: usize = 5;
const PANELS_IN_A_ROW: usize = 3;

/// The ranking of the columns, then how the model's answer moves with each leading one, and for
/// a sum of kernels the shares of its parts.
pub fn explanation(found: &Explanation) -> Result<Figure> {
    let leaders =
        found.columns.iter().filter_map(|it| Some((it.name.as_str(), it.effect.as_ref()?)));
    let mut effects = Vec::from_iter(leaders.take(MOST_EFFECTS));
    // The weakest effect gives way if the shares would start a row of their own.
    let panels = 1 + effects.len();
    if !found.parts.is_empty() && panels > PANELS_IN_A_ROW && panels % PANELS_IN_A_ROW == 0 {
        effects.pop();
    }
    let outputs = liveliest_outputs(found, &effects);
    // One scale for all panels, so that a column that does little looks flat.
    let means = effects.iter().flat_map(|it| outputs.iter().flat_map(|&at| it.1.means.get(at)));
    let axis = means.flatten().copied().fold(Axis::new(quantity(found)), Axis::include);

    let mut figure = Figure::new().panel(ranking(found))?;
    for &(name, effect) in effects.iter().filter(|it| !it.1.means.is_empty()) {
        let curves = outputs.iter().map(|&at| (&found.outputs[at], &effect.means[at]));
        figure = match &effect.values {
            ColumnValues::Numbers(values) => {
                let series = curves.map(|(class, means)| Series::new(class, values, means));
                let chart = series.fold(Lines::new(Axis::new(name), axis.clone()), Lines::series);
                figure.panel(chart.title(name))?
            }
            ColumnValues::Levels(levels) => {
                let mut chart = Dots::new(axis.clone()).title(name);
                for (class, means) in curves {
                    chart = chart.group(class);
                    for (level, &mean) in levels.iter().zip(means) {
                        let level = if level.is_empty() { "(missing)" } else { level };
                        chart = chart.dot(level, mean, 0.0);
                    }
                }
                figure.panel(chart)?
            }
        };
    }
    if found.parts.is_empty() { Ok(figure) } else { figure.panel(shares(&found.parts)) }
}

fn shares(parts: &[PartShare]) -> Dots {
    let shown = &parts[..parts.len().min(MOST_RANKED)];
    let chart = Dots::new(Axis::new("share of the model").include(0.0))
        .title("Which parts the model uses")
        .subtitle(format!("{} of {} parts", shown.len(), parts.len()));
    shown.iter().fold(chart, |chart, part| chart.dot(&part.name, part.share, 0.0))
}

fn ranking(found: &Explanation) -> Dots {
    let change = if found.metric.is_loss() { "rise" } else { "fall" };
    let axis = Axis::new(format!("{change} in {} when shuffled", found.metric)).include(0.0);
    let mut subtitle = format!("{} rows", found.rows);
    if !found.is_labelled {
        subtitle += ", against the model's own answers";
    }
    if found.columns.len() > MOST_RANKED {
        subtitle += &format!("; the first {MOST_RANKED} of {} columns", found.columns.len());
    }
    let chart = Dots::new(axis).title("Which columns matter").subtitle(subtitle);
    let ranked = found.columns.iter().take(MOST_RANKED);
    ranked.fold(chart, |chart, column| chart.dot(&column.name, column.importance, column.spread))
}

fn quantity(found: &Explanation) -> String {
    match &found.outputs[..] {
        [class] if !class.is_empty() => format!("mean {} of {class}", found.quantity),
        _ => format!("mean {}", found.quantity),
    }
}

/// The outputs whose means move the most, in their own order.
fn liveliest_outputs(found: &Explanation, effects: &[(&str, &Effect)]) -> Vec<usize> {
    let movement = |output: usize| -> f64 {
        let curves = effects.iter().filter_map(|effect| effect.1.means.get(output));
        curves.flat_map(|means| means.windows(2)).map(|pair| (pair[1] - pair[0]).abs()).sum()
    };
    let mut outputs = Vec::from_iter(0..found.outputs.len());
    outputs.sort_by(|&a, &b| movement(b).total_cmp(&movement(a)));
    outputs.truncate(MOST_OUTPUTS);
    outputs.sort_unstable();
    outputs
}
