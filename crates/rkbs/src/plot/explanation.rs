//! The picture of an explanation.

use super::{Axis, Dots, Figure, Lines, Series};
use crate::Result;
use crate::explain::{ColumnValues, Effect, Explanation, Importance, PartShare, Word};

const MOST_RANKED: usize = 14;
const MOST_WORDS: usize = 24;
const MOST_PANELS: usize = 24;
const MOST_OUTPUTS: usize = 5;
const PANELS_IN_A_ROW: usize = 3;

/// The ranking of the columns, then what the model makes of each leading one: a curve, its levels or
/// its strongest words. The shares of the model's parts follow, unless they would stand alone in a row.
pub fn explanation(found: &Explanation) -> Result<Figure> {
    let is_shown = |column: &&Importance| {
        !column.words.is_empty() || column.effect.as_ref().is_some_and(|it| !it.means.is_empty())
    };
    let mut shown = Vec::from_iter(found.columns.iter().filter(is_shown).take(MOST_PANELS - 1));
    // Where not all columns are drawn anyway, the weakest gives way to keep the last row full.
    let panels =
        1 + shown.len() + usize::from(!found.parts.is_empty() && shown.len() < 2 * PANELS_IN_A_ROW);
    if shown.len() < found.columns.len() && is_alone(panels) {
        shown.pop();
    }
    let effects = Vec::from_iter(shown.iter().filter_map(|column| column.effect.as_ref()));
    let outputs = liveliest_outputs(found, &effects);
    // One scale for all panels, so that a column that does little looks flat.
    let means = effects.iter().flat_map(|it| outputs.iter().flat_map(|&at| it.means.get(at)));
    let axis = means.flatten().copied().fold(Axis::new(quantity(found)), Axis::include);

    let mut figure = Figure::new().panel(ranking(found))?;
    for &column in &shown {
        let (name, Some(effect)) = (&column.name, &column.effect) else {
            figure = figure.panel(words(found, column))?;
            continue;
        };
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
    let has_room = !is_alone(2 + shown.len());
    if has_room && !found.parts.is_empty() {
        figure.panel(shares(&found.parts))
    } else {
        Ok(figure)
    }
}

/// Whether the last of so many panels has a row to itself. Four make a square.
fn is_alone(panels: usize) -> bool {
    panels > 2 * PANELS_IN_A_ROW && panels % PANELS_IN_A_ROW == 1
}

/// Each word at the output that it raises most.
fn words(found: &Explanation, column: &Importance) -> Dots {
    let moved = if found.quantity == "prediction" { "prediction" } else { "log-odds" };
    let axis = Axis::new(format!("what the word alone adds to the {moved}")).include(0.0);
    let mut chart = Dots::new(axis).title(&column.name).subtitle("its strongest words");
    for (output, class) in found.outputs.iter().enumerate() {
        let raises_most =
            |it: &&Word| it.weights.get(output) >= it.weights.iter().max_by(|a, b| a.total_cmp(b));
        for Word { word, weights, .. } in column.words.iter().take(MOST_WORDS).filter(raises_most) {
            chart =
                chart.group(class).dot(word, weights.get(output).copied().unwrap_or(f64::NAN), 0.0);
        }
    }
    chart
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
fn liveliest_outputs(found: &Explanation, effects: &[&Effect]) -> Vec<usize> {
    let movement = |output: usize| -> f64 {
        let curves = effects.iter().filter_map(|effect| effect.means.get(output));
        curves.flat_map(|means| means.windows(2)).map(|pair| (pair[1] - pair[0]).abs()).sum()
    };
    let mut outputs = Vec::from_iter(0..found.outputs.len());
    outputs.sort_by(|&a, &b| movement(b).total_cmp(&movement(a)));
    outputs.truncate(MOST_OUTPUTS);
    outputs.sort_unstable();
    outputs
}
