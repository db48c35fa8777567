//! A look at a model file's sizes, before any packed list takes memory.

use std::collections::BTreeMap;

use rkbs_kernel::{Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::parse;
use crate::{MAX_CLASSES, packing};

/// The columns with a word for each term. All others have one for each function.
const TERM_COLUMNS: [&str; 2] = ["support", "coefficients"];

/// Refuses a packed list that holds more than the model's classes and support vectors allow.
pub(super) fn check_packed_lists(json: &[u8]) -> Result<()> {
    let Document { kind, model: Core { report, functions } } = parse(json)?;
    let classes = kind.classifier.map_or(0, |head| head.classes.len()).clamp(2, MAX_CLASSES);
    // A Parzen rule has a function for each class, and an SVM one for each pair.
    let most_functions = classes.max(classes * (classes - 1) / 2) as u64;
    check_list(report.solves, |_| most_functions)?;
    let Functions { expansion, means, densities } = functions;
    let parzen = [means, densities].into_iter().flatten().map(|rule| rule.expansion);
    for Expansion { rows, functions } in parzen.chain(expansion) {
        // A support vector only serves the pairs of its own class.
        let most_terms = rows.len() as u64 * (classes as u64 - 1);
        check_list(functions, |column| {
            if TERM_COLUMNS.contains(&column) { most_terms } else { most_functions }
        })?;
    }
    Ok(())
}

fn check_list(list: &RawValue, most_words: impl Fn(&str) -> u64) -> Result<()> {
    if !list.get().starts_with('{') {
        return Ok(());
    }
    for (column, text) in parse::<BTreeMap<String, String>>(list.get().as_bytes())? {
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
struct Document<'a> {
    kind: Kind,
    #[serde(borrow)]
    model: Core<'a>,
}

#[derive(Deserialize)]
struct Kind {
    classifier: Option<Head>,
}

#[derive(Deserialize)]
struct Head {
    classes: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
struct Core<'a> {
    report: Report<'a>,
    functions: Functions<'a>,
}

#[derive(Deserialize)]
struct Report<'a> {
    #[serde(borrow)]
    solves: &'a RawValue,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
struct Functions<'a> {
    expansion: Option<Expansion<'a>>,
    means: Option<ParzenRule<'a>>,
    densities: Option<ParzenRule<'a>>,
}

#[derive(Deserialize)]
struct ParzenRule<'a> {
    #[serde(borrow)]
    expansion: Expansion<'a>,
}

#[derive(Deserialize)]
struct Expansion<'a> {
    rows: Vec<IgnoredAny>,
    #[serde(borrow)]
    functions: &'a RawValue,
}
