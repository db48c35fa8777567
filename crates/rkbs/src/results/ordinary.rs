//! Which label marks the ordinary rows, when a detector of outliers is judged.

use std::collections::BTreeMap;

use rkbs_data::{Label, Labels};

/// 1 if the only other label is −1, as in LIBSVM. Otherwise the label of more than half the rows.
pub fn ordinary_label(labels: &Labels) -> Option<Label> {
    let mut counts = BTreeMap::new();
    labels.to_vec().into_iter().for_each(|label| *counts.entry(label).or_default() += 1.0);
    among(&counts)
}

fn among(counts: &BTreeMap<Label, f64>) -> Option<Label> {
    if counts.keys().all(|label| label.number().is_some_and(|number| number.abs() == 1.0)) {
        return Some("1".into());
    }
    let half = counts.values().sum::<f64>() / 2.0;
    counts.iter().find(|label| *label.1 > half).map(|label| label.0.clone())
}

/// The same for test rows. The training data goes first, since there outliers are surely the fewer.
pub(super) fn of_test(counts: &BTreeMap<Label, f64>, of_training: Option<Label>) -> Option<Label> {
    let own = among(counts).filter(|label| counts.len() > 1 || *label == "1".into());
    of_training.filter(|_| !counts.contains_key(&"-1".into())).or(own)
}
