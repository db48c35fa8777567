//! The size of error to expect of a row, as a product of boosted steps in its prediction and features.

use std::collections::BTreeMap;

use rkbs_kernel::{Points, Row};
use serde::{Deserialize, Serialize};

use super::Miss;

const FOLDS: usize = 5;
/// The first steps are in the prediction and are always taken, so that high ones are covered too.
const FIRST_STEPS: usize = 12;
const MOST_STEPS: usize = 100;
/// The search ends after this many steps without a gain on rows that they were not learned from.
const PATIENCE: usize = 8;
/// The share of its best height that a step gets.
const RATE: f64 = 0.3;
/// Each side of a step is pulled to no change as if by this many rows.
const RIDGE: f64 = 20.0;
/// An error of more than this many times its expected size pulls no harder.
const WILD: f64 = 4.0;
/// The shares of the rows below the places where a step may be.
const CUTS: [f64; 13] = [0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98];
/// So many of the features most often in use are looked at, and so many of the most telling get steps.
const MOST_SEEN: usize = 2000;
const MOST_USED: usize = 24;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ErrorScale {
    unit: f64,
    steps: Vec<Step>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Step {
    /// `None` for the prediction.
    feature: Option<usize>,
    cut: f64,
    /// The logarithm of the factor up to the cut, and above it.
    logs: [f64; 2],
}

impl ErrorScale {
    /// Also gives each miss the size that a scale learned without it expects.
    pub fn fit(misses: &[Miss], features: Option<&Points>) -> (Self, Vec<f64>) {
        let mut sorted = Vec::from_iter(misses.iter().map(|miss| miss.error.abs()));
        sorted.sort_by(f64::total_cmp);
        let unit = sorted[sorted.len() / 2..].iter().copied().find(|size| size.is_normal());
        let unit = unit.unwrap_or(1.0);
        let sizes = Vec::from_iter(misses.iter().map(|miss| miss.error.abs() / unit));
        let inputs = inputs(misses, features);
        let booster = |fold: Option<usize>| {
            let weight = |at: usize| if fold == Some(at % FOLDS) { 0.0 } else { misses[at].weight };
            Booster::new(&inputs, &sizes, (0..misses.len()).map(weight).collect())
        };

        let mut folds = Vec::from_iter((0..FOLDS).map(Some).map(&booster));
        let (mut least, mut steps, mut best) = (f64::INFINITY, 0, vec![0.0; misses.len()]);
        for taken in FIRST_STEPS..=MOST_STEPS {
            folds.iter_mut().for_each(|fold| fold.grow_to(taken));
            let logs = Vec::from_iter((0..misses.len()).map(|at| folds[at % FOLDS].logs[at]));
            let loss = (0..misses.len()).map(|at| misses[at].weight * loss(sizes[at], logs[at]));
            let loss: f64 = loss.sum();
            if loss < least {
                (least, steps, best) = (loss, taken, logs);
            } else if taken >= steps + PATIENCE {
                break;
            }
        }
        let mut whole = booster(None);
        whole.grow_to(steps);
        (Self { unit, steps: whole.steps }, best.iter().map(|log| unit * log.exp()).collect())
    }

    pub fn at(&self, prediction: f64, features: Row<'_>) -> f64 {
        let log = |step: &Step| {
            let value = step.feature.map_or(prediction, |feature| features.get(feature));
            step.logs[usize::from(value > step.cut)]
        };
        self.unit * self.steps.iter().map(log).sum::<f64>().exp()
    }

    pub fn is_sound(&self) -> bool {
        let largest: f64 = self.steps.iter().map(|step| step.logs[0].max(step.logs[1])).sum();
        self.unit > 0.0 && largest.exp().is_finite()
    }
}

/// Of an error under a Laplace distribution whose scale has this logarithm, but milder on wild ones.
fn loss(size: f64, log: f64) -> f64 {
    let ratio = size / log.exp();
    log + if ratio <= WILD { ratio } else { WILD * (1.0 + (ratio / WILD).ln()) }
}

/// The prediction or a feature, cut into bins.
struct Binned {
    feature: Option<usize>,
    cuts: Vec<f64>,
    /// For each miss, how many cuts lie below it.
    bins: Vec<u8>,
}

impl Binned {
    fn new(feature: Option<usize>, values: Vec<f64>) -> Self {
        let (mut sorted, last) = (values.clone(), values.len() - 1);
        sorted.sort_unstable_by(f64::total_cmp);
        let mut cuts = CUTS.map(|share| sorted[(share * last as f64) as usize]).to_vec();
        cuts.dedup();
        cuts.retain(|&cut| cut < sorted[last]);
        let bin = |value: &f64| cuts.partition_point(|cut| cut < value) as u8;
        Self { feature, bins: values.iter().map(bin).collect(), cuts }
    }
}

/// The prediction, and then the features that enough rows have.
fn inputs(misses: &[Miss], features: Option<&Points>) -> Vec<Binned> {
    let mut inputs = vec![Binned::new(None, misses.iter().map(|miss| miss.prediction).collect())];
    let Some(features) = features else { return inputs };
    let rows = || misses.iter().map(|miss| features.row(miss.row));
    let mut counts = BTreeMap::<usize, usize>::new();
    rows().flat_map(Row::entries).for_each(|(feature, _)| *counts.entry(feature).or_default() += 1);
    let mut used = Vec::from_iter(counts.into_iter().filter(|&(_, count)| count as f64 >= RIDGE));
    used.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    inputs.extend(used.into_iter().take(MOST_SEEN).map(|(feature, _)| {
        Binned::new(Some(feature), rows().map(|row| row.get(feature)).collect())
    }));
    inputs
}

/// Learns steps from the misses that have weight, and applies them to all.
struct Booster<'a> {
    inputs: Vec<&'a Binned>,
    sizes: &'a [f64],
    weights: Vec<f64>,
    /// The logarithm of each miss's expected size.
    logs: Vec<f64>,
    steps: Vec<Step>,
}

impl<'a> Booster<'a> {
    fn new(inputs: &'a [Binned], sizes: &'a [f64], weights: Vec<f64>) -> Self {
        let logs = vec![0.0; sizes.len()];
        Self { inputs: inputs.iter().collect(), sizes, weights, logs, steps: Vec::new() }
    }

    /// Takes steps until it has this many, or no input can be cut.
    fn grow_to(&mut self, steps: usize) {
        while self.steps.len() < steps {
            let pull = |at: usize| {
                self.weights[at] * ((self.sizes[at] / self.logs[at].exp()).min(WILD) - 1.0)
            };
            let pulls = Vec::from_iter((0..self.sizes.len()).map(pull));
            let is_first = self.steps.len() < FIRST_STEPS;
            let inputs = &self.inputs[..if is_first { 1 } else { self.inputs.len() }];
            let offer = |&input: &&'a Binned| Some((self.best_cut(input, &pulls)?, input));
            let mut offers = Vec::from_iter(inputs.iter().filter_map(offer));
            offers.sort_by(|(a, _), (b, _)| b.0.total_cmp(&a.0));
            let Some(&((_, cut, logs), input)) = offers.first() else { return };
            if !is_first {
                let is_kept = |(rank, offer): &(usize, &(_, &Binned))| {
                    *rank < MOST_USED || offer.1.feature.is_none()
                };
                self.inputs = offers.iter().enumerate().filter(is_kept).map(|it| it.1.1).collect();
            }
            for (log, &bin) in self.logs.iter_mut().zip(&input.bins) {
                *log += logs[usize::from(usize::from(bin) > cut)];
            }
            self.steps.push(Step { feature: input.feature, cut: input.cuts[cut], logs });
        }
    }

    /// The gain of the best step in an input, the number of its cut, and its logarithms.
    fn best_cut(&self, input: &Binned, pulls: &[f64]) -> Option<(f64, usize, [f64; 2])> {
        let mut bins = [[0.0; 2]; CUTS.len() + 1];
        for ((&bin, pull), weight) in input.bins.iter().zip(pulls).zip(&self.weights) {
            bins[usize::from(bin)][0] += pull;
            bins[usize::from(bin)][1] += weight;
        }
        let side = |bins: &[[f64; 2]]| {
            let [pull, weight] = [0, 1].map(|at| bins.iter().map(|bin| bin[at]).sum::<f64>());
            (pull * pull / (weight + RIDGE), RATE * pull / (weight + RIDGE))
        };
        let step = |cut: usize| {
            let (below, above) = (side(&bins[..=cut]), side(&bins[cut + 1..]));
            (below.0 + above.0, cut, [below.1, above.1])
        };
        (0..input.cuts.len()).map(step).max_by(|a, b| a.0.total_cmp(&b.0))
    }
}
