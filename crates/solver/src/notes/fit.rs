//! Notes on what a fit is given.

use std::collections::BTreeSet;

use rkbs_kernel::{Input, Points, Schema, Setting, Warning, WarningKind};
use rkbs_table::text::lookalikes;

use super::words::column;
use crate::{Basis, Class, Encoder, Encoding, Examples, Plan, Targets};

/// Fewer labels may all differ by design.
const LEAST_IDS: usize = 10;

impl<L: Class, T: Input> Plan<L, T> {
    /// Notes on the examples, and on what one fit assumes where a search would choose.
    pub fn notes(&self, examples: &Examples<L, T>, schema: &Schema) -> Vec<Warning> {
        let mut notes = examples.notes(schema);
        if let Basis::Space(space) = &self.basis
            && space.needs_exponent()
        {
            let message = "without p, the space is the Hilbert one of p = 2";
            notes
                .push(Warning::new(WarningKind::Assumption, message).hint("try p=1.5 in its SPEC"));
        }
        notes
    }
}

impl<L: Class, T: Input> Examples<L, T> {
    /// Tells of pooled levels and of doubtful labels, with the names that the schema gives.
    pub fn notes(&self, schema: &Schema) -> Vec<Warning> {
        let table = self.x.points().filter(|points| points.is_raw());
        let mut notes = table.map_or_else(Vec::new, |table| pooled_levels(table, schema));
        if let Targets::Classes(labels) = &self.targets {
            let classes = BTreeSet::from_iter(labels);
            notes.extend(doubtful_label(classes.len(), labels.len(), schema));
            notes.extend(lookalike_classes(&classes));
        }
        notes
    }
}

fn pooled_levels(table: &Points, schema: &Schema) -> Vec<Warning> {
    let note = |(at, encoding): (usize, &Encoding)| {
        let Encoding::Category(category) = encoding else { return None };
        let levels = category.pooled.then_some(&category.levels)?;
        let (name, all, kept) = (column(schema, at), table.levels(at)?.len(), levels.len());
        let message = format!(
            "column {name} has {all} levels, so all but the {kept} commonest are pooled as one"
        );
        Some(Warning::new(WarningKind::Assumption, message))
    };
    Encoder::fit(table).columns().iter().enumerate().filter_map(note).collect()
}

/// Where the labels make no classes worth the name, their column may be the wrong one.
fn doubtful_label(classes: usize, rows: usize, schema: &Schema) -> Option<Warning> {
    let are_ids = classes == rows && rows >= LEAST_IDS;
    let message = match &schema.label_name {
        Some(name) if classes == 1 => format!("the label, {name:?}, is the same in every row"),
        Some(name) if are_ids => format!("the label, {name:?}, differs in every row"),
        None if are_ids => "the label differs in every row".into(),
        _ => return None,
    };
    Some(Warning::new(WarningKind::Columns, message).hint(("choose another with ", Setting::Label)))
}

fn lookalike_classes<L: Class>(classes: &BTreeSet<&L>) -> Option<Warning> {
    // A class need only be `Debug`, which puts text in quotes.
    let names = Vec::from_iter(classes.iter().map(|class| format!("{class:?}")));
    let [first, second] = lookalikes(names.iter().map(|name| name.trim_matches(['"', '\''])))?;
    let message = format!("{} and {} are two classes", names[first], names[second]);
    Some(Warning::new(WarningKind::Assumption, message).hint("if they are one, spell them alike"))
}
