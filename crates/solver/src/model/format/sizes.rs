//! A look at a model file's sizes, before any packed list takes memory.

use std::collections::BTreeMap;

use rkbs_kernel::{Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::json::parse;
use crate::{MAX_CLASSES, packing};

/// The columns with a word for each term. All others have one for each function.
const TERM_COLUMNS: [&str; 2] = ["support", "coefficients"];

/// Refuses a packed list that holds more than the model's classes and support vectors allow.
pub(super) fn check_packed_lists(json: &[u8]) -> Result<()> {
    let Outline { kind, model: CoreOutline { report, functions } } = parse(json)?;
    let classes = kind.get("classifier").map_or(0, |head| head.classes.len()).clamp(2, MAX_CLASSES);
    // A Parzen rule has a function for each class, and an SVM one for each pair.
    let most_functions = classes.max(classes * (classes - 1) / 2) as u64;
    check_list(report.solves, |_| most_functions)?;
    for form in functions.values() {
        // Each cell takes some bytes of the file.
        let cells = form.count.clamp(1, json.len()) as u64;
        let Lists { rows, functions, .. } = form.expansion.as_deref().unwrap_or(form);
        // A support vector only serves the pairs of its own class.
        let most_terms = rows.len() as u64 * (classes as u64 - 1);
        check_list(*functions, |column| {
            cells.saturating_mul(if TERM_COLUMNS.contains(&column) {
                most_terms
            } else {
                most_functions
            })
        })?;
    }
    Ok(())
}

fn check_list(list: Option<&RawValue>, most_words: impl Fn(&str) -> u64) -> Result<()> {
    let Some(packed) = list.map(RawValue::get).filter(|list| list.starts_with('{')) else {
        return Ok(());
    };
    for (column, text) in parse::<BTreeMap<String, String>>(packed.as_bytes())? {
        let most = most_words(&column);
        ensure!(
            !packing::is_longer(&text, most),
            Model,
            "a packed list is damaged: its column {column:?} holds more than the {most} values \
             that the model's classes and support vectors allow"
        );
    }
    Ok(())
}

#[derive(Deserialize)]
struct Outline<'a> {
    kind: BTreeMap<String, HeadOutline>,
    #[serde(borrow)]
    model: CoreOutline<'a>,
}

#[derive(Deserialize)]
struct HeadOutline {
    #[serde(default)]
    classes: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
struct CoreOutline<'a> {
    report: Lists<'a>,
    functions: BTreeMap<String, Lists<'a>>,
}

/// What matters of a report, an expansion or a Parzen rule, which holds an expansion.
#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
struct Lists<'a> {
    solves: Option<&'a RawValue>,
    functions: Option<&'a RawValue>,
    #[serde(default)]
    rows: Vec<IgnoredAny>,
    /// Of its cells.
    #[serde(default)]
    count: usize,
    expansion: Option<Box<Self>>,
}
