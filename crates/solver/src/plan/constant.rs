//! Noticing a model that gives every training row the same answer.
//!
//! A sound model shows itself on a handful of rows, so more are tried only while the answers agree.

use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::{Batch, Input, Setting, Warning, WarningKind, standardise};

use super::examples::{Examples, Targets};
use crate::training::Classes;
use crate::{Class, Classifier, Detector, Method, Model, Regressor};

/// The number of rows to try in each round.
const ROUNDS: [usize; 3] = [16, 256, 4096];

/// A regression is as good as constant if its values span less than this share of the targets'.
const FLAT: f64 = 0.05;

/// Scores that differ by less than this are within the default tolerance of each other.
const SAME_SCORE: f64 = 1e-3;

/// Weights whose mean is below this act as a much lower C.
const LIGHT: f64 = 0.1;

/// Classes whose totals differ by more than this factor are worth balancing.
const UNEVEN: f64 = 1.2;

const OTHER_KERNEL: &str = "try another width or kernel";

/// Warns if the model has learned nothing from the examples. One whose kernel and C are its own choice
/// is not told to try others.
pub(super) fn warning<L: Class, T: Input>(
    model: &Model<L, T>,
    Examples { x, targets, weights }: &Examples<L, T>,
    classes: Option<&Classes<L>>,
    is_own_choice: bool,
) -> Option<Warning> {
    match (model, targets) {
        (Model::Classifier(model), _) => classifier(model, x, classes?, is_own_choice),
        (Model::Regressor(model), _) if is_own_choice && model.validation().is_some() => None,
        (Model::Regressor(model), Targets::Values(y)) => regressor(model, x, y, weights),
        (Model::Regressor(_), _) => None,
        (Model::Detector(model), _) => detector(model, x, weights),
    }
}

fn classifier<L: Class, T: Input>(
    model: &Classifier<L, T>,
    x: &Batch<T>,
    classes: &Classes<L>,
    is_own_choice: bool,
) -> Option<Warning> {
    let mut members = vec![Vec::new(); classes.labels.len()];
    let mut totals = vec![0.0; classes.labels.len()];
    for row in weighted_rows(&classes.weights) {
        members[classes.of_row[row] as usize].push(row);
        totals[classes.of_row[row] as usize] += classes.weights[row];
    }
    let tried = probe(x, &members, |some, _| {
        model.predict_indices(some).is_ok_and(|all| all.iter().all(|&class| class == all[0]))
    })?;
    let label = model.predict(&x.gather(members[0][..1].iter().copied())).ok()?.remove(0);
    if is_own_choice {
        // It may still rank a rare class well, and its score tells if it does not.
        let message = format!("the likeliest class is {label:?} for {tried}");
        let note = Warning::new(WarningKind::Assumption, message);
        return Some(match classes.labels.len() {
            2 => note.hint(("flag the highest scores with ", Setting::Threshold.to("top=10%"))),
            _ => note.hint(("favour rare classes with ", Setting::Balanced)),
        });
    }
    let [least, most] = extremes(&totals);
    let message = format!("the model is constant: it predicts {label:?} for {tried}");
    let warning = constant(message, &classes.weights)
        .hint(("raise ", Setting::C))
        .hint(("raise ", Setting::Nu));
    let warning = match model.method() {
        Method::Svc if most > UNEVEN * least => warning.hint(("use ", Setting::Balanced)),
        Method::ParzenDensity if most > UNEVEN * least => {
            warning.hint("give the classes equal priors")
        }
        _ => warning,
    };
    Some(warning.hint(standardise()).hint(OTHER_KERNEL))
}

fn regressor<T: Input>(
    model: &Regressor<T>,
    x: &Batch<T>,
    y: &[f64],
    weights: &[f64],
) -> Option<Warning> {
    let mut spread = 0.0;
    let tried = probe(x, &[weighted_rows(weights)], |some, rows| {
        // Between the first and the last decile, so that a few wild targets do not count.
        let mut targets = Vec::from_iter(rows.iter().map(|&row| y[row]));
        targets.sort_by(f64::total_cmp);
        spread = targets[targets.len() - 1 - targets.len() / 10] - targets[targets.len() / 10];
        model.predict(some).is_ok_and(|values| span(&values) <= FLAT * spread)
    })?;
    let message =
        format!("the model is almost constant on {tried}, whose targets vary by {spread:.1e}");
    let warning = constant(message, weights).hint(("raise ", Setting::C, " towards that"));
    Some(warning.hint(standardise()).hint(OTHER_KERNEL))
}

fn detector<T: Input>(model: &Detector<T>, x: &Batch<T>, weights: &[f64]) -> Option<Warning> {
    let mut flags_all = false;
    let tried = probe(x, &[weighted_rows(weights)], |some, _| {
        let Ok(scores) = model.scores(some) else { return false };
        flags_all = scores.iter().all(|&score| score <= 0.0);
        // Scores are relative to the offset, which is about the sum of the kernel's terms.
        let size = model.expansion().map_or(1.0, |terms| terms.functions()[0].offset.abs());
        flags_all || span(&scores) <= SAME_SCORE * size.min(1.0)
    })?;
    let warning =
        |what| Warning::new(WarningKind::ConstantModel, ("the model is constant: ", what));
    Some(match flags_all {
        true => warning(format!("it flags {tried} as outliers")).hint(("lower ", Setting::Nu)),
        false => warning(format!("it gives {tried} the same score"))
            .hint(("raise ", Setting::Nu))
            .hint(standardise())
            .hint(OTHER_KERNEL),
    })
}

/// Tries more and more rows, evenly from each group. If their answers always `agree`, it returns
/// the words for the rows that were tried.
fn probe<T: Input>(
    x: &Batch<T>,
    groups: &[Vec<usize>],
    mut agree: impl FnMut(&Batch<T>, &[usize]) -> bool,
) -> Option<String> {
    let total: usize = groups.iter().map(Vec::len).sum();
    let mut rows = Vec::new();
    for size in ROUNDS {
        let each = if size >= total { size } else { size.div_ceil(groups.len()) };
        rows.clear();
        for group in evenly_spaced(groups.len(), size).into_iter().map(|at| &groups[at]) {
            rows.extend(evenly_spaced(group.len(), each).into_iter().map(|at| group[at]));
        }
        if !agree(&x.gather(rows.iter().copied()), &rows) {
            return None;
        }
        if rows.len() == total {
            return (total > 1).then(|| "all the training rows".into());
        }
    }
    Some(format!("all of {} training rows that were tried", rows.len()))
}

fn weighted_rows(weights: &[f64]) -> Vec<usize> {
    (0..weights.len()).filter(|&row| weights[row] > 0.0).collect()
}

/// The warning of a model that has a C, with a hint if light weights lower it.
fn constant(message: String, weights: &[f64]) -> Warning {
    let warning = Warning::new(WarningKind::ConstantModel, message);
    let mean = weights.iter().sum::<f64>() / weighted_rows(weights).len() as f64;
    let hint = ("scale the weights to a mean of 1 (they multiply ", Setting::C, ")");
    if mean < LIGHT { warning.hint(hint) } else { warning }
}

fn extremes(values: &[f64]) -> [f64; 2] {
    [f64::min, f64::max].map(|end| values.iter().copied().fold(f64::NAN, end))
}

fn span(values: &[f64]) -> f64 {
    let [least, most] = extremes(values);
    most - least
}
