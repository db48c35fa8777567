//! Finding a model's columns in a later table.

use std::collections::{HashMap, VecDeque};

use rkbs_kernel::{Points, Result, Schema, ensure};

use crate::text::{canonical, counted, listed, quoted};

/// The ways to compare names, the stricter first.
pub const KEYS: [fn(&str) -> String; 2] = [str::to_owned, |name| canonical(name).to_lowercase()];

/// The points with the columns of a model that was trained with this schema and number of features.
/// Those that come from no table stay as they are.
pub fn matched(points: &Points, schema: &Schema, features: usize) -> Result<Points> {
    let is_other = |own: &&Schema| match (&own.feature_names, &schema.feature_names) {
        (Some(ours), Some(theirs)) => ours != theirs,
        _ if points.features() != features => points.before_picking().features() >= features,
        _ => own.positions.is_some() && schema.positions.is_some() && *own != schema,
    };
    if points.schema().filter(is_other).is_none() {
        return Ok(points.clone());
    }
    let all = points.before_picking();
    let headings = all.schema().and_then(|all| all.feature_names.as_deref());
    let found = find_features(schema, features, headings, all.features())?;
    Ok(all.clone().pick(&found).described(schema.clone()))
}

/// The column of each feature among `width` columns: by name if both sides have names, else by
/// position.
pub(crate) fn find_features(
    schema: &Schema,
    features: usize,
    headings: Option<&[String]>,
    width: usize,
) -> Result<Vec<usize>> {
    if let (Some(names), Some(headings)) = (&schema.feature_names, headings) {
        return by_name(names, headings, vec![true; width]);
    }
    let trained = schema.positions.as_ref().and_then(|trained| trained.without_label(width));
    let found = trained.filter(|_| width != features).unwrap_or_else(|| (0..width).collect());
    let columns = counted(width, "column");
    ensure!(found.len() == features, Data, "the table has {columns}, but training had {features}");
    Ok(found)
}

/// The free column for each name. Names that repeat are matched in order.
pub fn by_name(names: &[String], headings: &[String], mut free: Vec<bool>) -> Result<Vec<usize>> {
    let mut found = vec![None; names.len()];
    for key in KEYS {
        let mut columns: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (at, heading) in headings.iter().enumerate().filter(|heading| free[heading.0]) {
            columns.entry(key(heading)).or_default().push_back(at);
        }
        for (name, slot) in names.iter().zip(&mut found).filter(|pair| pair.1.is_none()) {
            *slot = columns.get_mut(&key(name)).and_then(VecDeque::pop_front);
            slot.inspect(|&at| free[at] = false);
        }
    }
    let lacking = Vec::from_iter(names.iter().zip(&found).filter(|pair| pair.1.is_none()));
    ensure!(
        lacking.is_empty(),
        Data,
        "these columns are lacking or ignored: {}, where the table has {}",
        listed(lacking.iter().map(|pair| quoted(pair.0))),
        listed(headings.iter().map(|heading| quoted(heading)))
    );
    Ok(found.into_iter().flatten().collect())
}
