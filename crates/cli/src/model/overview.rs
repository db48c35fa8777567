//! A model in a few lines, for the person who has the table.

use rkbs::data::Label;
use rkbs::explain::Explainer;
use rkbs::results::Description;
use rkbs::selection::Cut;
use rkbs::{BasisSpec, Model, Points, Result};
use rkbs_solver::Targets;

use crate::console::{Summary, listed, number, rounded};

/// Each kind of column, and the heading of its line.
const KINDS: [(&str, &str); 5] = [
    ("number", "numbers"),
    ("category", "categories"),
    ("date", "dates"),
    ("text", "texts"),
    ("left out", "left out"),
];
const MOST_LEADERS: usize = 5;
/// A leading column matters at least this share as much as the first.
const LEAST_SHARE: f64 = 0.1;
/// About so many cells are shuffled to find them, in this many rows at least and at most.
const CELLS: usize = 3000;
const ROWS: [usize; 2] = [30, 300];

/// What was learned, how good it is, and what became of the columns. The solver's figures are only in
/// the JSON object. The model's warnings go to stderr.
pub fn describe(model: &Model<Label>) -> Summary {
    let (mut summary, description) = (Summary::default(), Description::new(model));
    summary.record(&description).warnings(model.report().warnings());
    let method = model.method();
    summary.line(
        "model",
        match &description.basis {
            _ if model.is_table_model() => "the table model".into(),
            Some(BasisSpec::Space(space)) => format!("{method} in the space {}", rounded(space)),
            Some(kernel) => format!("{method} with the kernel {}", rounded(kernel.as_str())),
            None => method.to_string(),
        },
    );
    if let Some(name) = &model.schema().label_name {
        summary.line("label", name);
    }
    summary.show(["task", "classes", "positive_class", "rows", "cells"]);
    if let Some(validation) = model.validation() {
        summary.line("on new rows", validation);
    }
    if let Some(cut) = model.decision().and_then(|decision| decision.threshold) {
        threshold(&mut summary, cut);
    }
    let Some(columns) = &description.columns else {
        summary.show(["features"]);
        return summary;
    };
    for (kind, heading) in KINDS {
        let names = Vec::from_iter(columns.iter().filter(|it| it.kind == kind).map(|it| &it.name));
        if !names.is_empty() {
            summary.line(heading, listed(&names));
        }
    }
    summary
}

fn threshold(summary: &mut Summary, cut: Cut) {
    let Cut { goal, precision, recall, rows, .. } = cut;
    let place = match cut.probability {
        Some(probability) => format!("a probability of {}", number(probability)),
        None => format!("a score of {}", number(cut.score)),
    };
    summary.line("threshold", format_args!("{place}, for {goal}"));
    let share = format!("{:.1}% of {rows} held-out rows", 100.0 * cut.flagged);
    summary.line(
        "flags",
        format_args!("{share}, with precision {precision:.3} and recall {recall:.3}"),
    );
}

/// Names the columns that move a table model's answers most.
pub fn leading_columns(summary: &mut Summary, model: &Model<Label>, x: &Points) -> Result<()> {
    if !model.is_table_model() || x.features() < 2 || x.is_sparse() {
        return Ok(());
    }
    let explainer = Explainer::new().rows((CELLS / x.features()).clamp(ROWS[0], ROWS[1]));
    let columns = explainer.repeats(2).effects(0).model(model, x, Targets::None)?.columns;
    let leaders =
        columns.iter().filter(|it| it.importance > LEAST_SHARE * columns[0].importance.abs());
    let names = Vec::from_iter(leaders.take(MOST_LEADERS).map(|it| &it.name));
    if !names.is_empty() {
        summary.line("leans on", listed(&names));
    }
    Ok(())
}
