//! Learning the model from scratch without some rows, to see how it does on them.

use std::ops::Range;

use rkbs_kernel::Result;
use rkbs_kernel::gram::{Gram, Targets};

use super::course::{Aim, Course};
use super::fitter::{Fitter, Goal, Studied};
use super::link::Link;
use super::score::{Split, validated};
use crate::Validated;
use crate::encode::Encoder;
use crate::folds::Folds;
use crate::loss::Loss;
use crate::model::Evaluator;
use crate::smo::Watch;
use crate::training::{Options, run_jobs};

const FOLDS: usize = 5;
/// Folds are rehearsed until they have held out this many rows.
const ENOUGH_ROWS: usize = 1500;
/// Fewer rows tell nothing when held out.
const LEAST_ROWS: usize = 10;
/// What the C of the learned ridge is multiplied by. The first stands unless another is clearly better.
const FACTORS: [f64; 3] = [1.0, 3.0, 1.0 / 3.0];
/// How many standard errors make a gain clear.
const CLEAR: f64 = 0.5;
/// How far the logarithm of a link's slope may be from 0, for the logistic loss and for others.
const DOUBTS: [f64; 2] = [0.3, 3.0];
/// A rehearsal's fits stop at this gap, unless the model's own stops sooner.
const ROUGH_GAP: f64 = 3e-3;

/// For each factor on C, the values at the held-out rows in turn.
pub(super) type Answers = Vec<Vec<f64>>;

/// What the held-out rows say that the model should be fitted with.
pub(crate) struct Advice {
    /// On the C of the learned ridge.
    pub factor: f64,
    pub link: Link,
    pub held_out: HeldOut,
}

/// What models that had not learned from them said of some rows.
#[derive(Default)]
pub(crate) struct HeldOut {
    /// Among the training inputs.
    pub rows: Vec<usize>,
    /// For each in turn, its prediction, or its calibrated logarithm of each class's probability up to
    /// a constant. Two classes have one value, for the later. Class weights play no part.
    pub values: Vec<f64>,
    /// The score of their answers, before any of them corrected C or the probabilities.
    pub validation: Option<Validated>,
}

/// Rehearses the model.
pub(super) fn rehearse(course: &Course, goal: Goal, options: &Options) -> Result<Advice> {
    let splits = splits(course, FOLDS, options.seed)?;
    let job = |at: usize, bytes, watch: Watch<'_>| {
        let (learned, held) = &splits[at];
        answers(course, [learned, held], goal, options, bytes, watch)
    };
    let needs = course.len().saturating_pow(2).saturating_mul(size_of::<f32>()).max(1 << 24);
    let sizes = vec![course.len(); splits.len()];
    let answers = run_jobs(&sizes, needs, options.cache_bytes(), &options.control, job)?;
    Ok(advise(course, goal, &splits, &answers))
}

fn factors(goal: Goal) -> &'static [f64] {
    &FACTORS[..if goal.c.is_none() && goal.loss.is_some() { FACTORS.len() } else { 1 }]
}

/// Judges what each of the splits said of its held-out rows.
pub(super) fn advise(course: &Course, goal: Goal, splits: &[Split], answers: &[Answers]) -> Advice {
    let first = Vec::from_iter(answers.iter().map(|of_fold| &of_fold[0][..]));
    let validation = validated(course, goal.loss, splits, &first);
    let rows = Vec::from_iter(splits.iter().flat_map(|split| &split.1).copied());
    let held = course.gather(&rows);
    let mean = held.mean_weight();
    let weights = Vec::from_iter(held.weights.iter().map(|weight| weight / mean));
    let judged = |(at, &factor): (usize, &f64)| {
        let values = Vec::from_iter(answers.iter().flat_map(|of_fold| &of_fold[at]).copied());
        let (link, losses) = match &held.aim {
            _ if values.is_empty() => (Link::identity(0), Vec::new()),
            Aim::Classes { of_row, .. } => {
                let doubt = if goal.loss == Some(Loss::Logistic) { DOUBTS[0] } else { DOUBTS[1] };
                let link = Link::fit(&values, of_row, &weights, doubt);
                let rows = values.chunks(values.len() / of_row.len()).zip(of_row);
                let losses = rows.map(|(values, &class)| link.loss(values, class)).collect();
                (link, losses)
            }
            Aim::Values(targets) => {
                let loss = goal.loss.unwrap_or(Loss::Squared);
                let rows = targets.iter().zip(&values);
                (
                    Link::identity(0),
                    rows.map(|(target, value)| loss.of_error(target - value)).collect(),
                )
            }
        };
        let held_out = HeldOut { rows: rows.clone(), values: link.linked(values), validation };
        (Advice { factor, link, held_out }, losses)
    };
    let mut all = factors(goal).iter().enumerate().map(judged);
    let (mut best, usual) = all.next().expect("there is a factor");
    let mut most = 0.0;
    for (advice, losses) in all {
        let gains =
            || usual.iter().zip(&losses).zip(&weights).map(|((a, b), weight)| weight * (a - b));
        let gain = gains().sum::<f64>() - CLEAR * gains().map(|it| it * it).sum::<f64>().sqrt();
        if gain > most {
            (best, most) = (advice, gain);
        }
    }
    best
}

/// The rows that each rehearsal learns from, and those that it holds out. Each learns every class.
pub(crate) fn splits(course: &Course, folds: usize, seed: u64) -> Result<Vec<Split>> {
    if course.len() < LEAST_ROWS {
        return Ok(Vec::new());
    }
    let (strata, count) = match &course.aim {
        Aim::Classes { of_row, count } => (of_row, *count),
        Aim::Values(_) => (&vec![0; course.len()], 1),
    };
    let tied = course.ties.folds(&course.units, strata, &[], folds, seed)?;
    let folds = tied.map_or_else(|| Folds::stratified(strata, folds, seed), Ok)?;
    let (mut splits, mut rows) = (Vec::new(), 0);
    for fold in 0..folds.count() {
        if rows >= ENOUGH_ROWS {
            break;
        }
        let (mut learned, mut held) = (folds.training(fold), folds.held_out(fold).to_vec());
        let mut is_learned = vec![false; count];
        learned.iter().for_each(|&row| is_learned[strata[row] as usize] = true);
        // A class that no other row teaches lends one unit, which is then not judged.
        for (class, _) in is_learned.iter().enumerate().filter(|it| !it.1) {
            let first = strata.iter().position(|&own| own as usize == class).unwrap_or(0);
            held.retain(|&row| course.units[row] != course.units[first]);
            learned.push(first);
        }
        if !held.is_empty() {
            rows += held.len();
            splits.push((learned, held));
        }
    }
    Ok(splits)
}

fn answers(
    course: &Course,
    [learned, held]: [&[usize]; 2],
    goal: Goal,
    options: &Options,
    bytes: usize,
    watch: Watch<'_>,
) -> Result<Answers> {
    let known = course.gather(learned);
    let encoder = Encoder::fit(&known.points);
    let features =
        encoder.transform(&course.points.gather([learned, held].concat().into_iter()))?;
    let studied =
        Studied::new(&known, &features.gather(0..learned.len()), &encoder, goal.p, options)?;
    let gram = studied.kernel.bind(&features)?;
    let fitter = Fitter::new(&*gram, &known, goal, &rough(options), bytes)?;
    try_factors(
        fitter,
        &*gram,
        learned.len()..features.len(),
        goal,
        studied.penalty(&known, goal),
        watch,
    )
}

pub(super) fn rough(options: &Options) -> Options {
    Options { tolerance: options.tolerance.max(ROUGH_GAP), ..options.clone() }
}

/// Fits each factor on `c`. The `held` sources of the kernel come after those that are fitted.
pub(super) fn try_factors(
    mut fitter: Fitter<'_>,
    gram: &dyn Gram,
    held: Range<usize>,
    goal: Goal,
    c: f64,
    watch: Watch<'_>,
) -> Result<Answers> {
    fitter.machine.iter_mut().for_each(|(machine, _)| machine.skip_checks());
    let (factors, mut functions) = (factors(goal), Vec::new());
    for factor in factors {
        functions.extend(fitter.fit(factor * c, watch)?.0);
    }
    let evaluator = Evaluator::new(gram, &functions, held.start);
    let held = Vec::from_iter(held.map(|row| row as u32));
    let copy = |values: &[f64], out: &mut [f64]| out.copy_from_slice(values);
    let values = evaluator.map_rows(gram, Targets::sources(&held), functions.len(), &copy)?;
    let of_factor = |at| {
        values
            .chunks(functions.len() / factors.len())
            .skip(at)
            .step_by(factors.len())
            .flatten()
            .copied()
            .collect()
    };
    Ok((0..factors.len()).map(of_factor).collect())
}
