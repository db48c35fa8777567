//! The nearest class mean in a Banach space.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::simd::dot;
use rkbs_kernel::space::{AnySpace, Discretisation, Embedding, NodeSpace, SharedSpace};
use rkbs_kernel::{Point, Points, Result, ensure};

use super::embedder::Embedder;
use super::ladder::{Ladder, check_size};
use super::sum::mean_weights;
use crate::class::{MAX_CLASSES, pairs};
use crate::model::{Core, Functions, Means, NodeExpansion};
use crate::parzen::same_means_warning;
use crate::svm::fit::Bound;
use crate::svm::learned::Learned;
use crate::training::{Options, Training};
use crate::{Class, Classifier, Function, Method, Report};

/// At the default tolerance, no finer grid takes more than this many rows × nodes.
const MOST_WORK: f64 = 1e9;

/// The score of one pair of classes on one set of nodes.
struct Rule {
    u: Vec<f64>,
    offset: f64,
    distance: f64,
    /// The score at a few training rows.
    probes: Vec<f64>,
}

/// The classifier of classes that were embedded elsewhere, on the same nodes of a built-in
/// space. Its count of rows is their total weight.
pub fn parzen_of_embeddings<L: Class>(
    space: &AnySpace,
    classes: &BTreeMap<L, Embedding>,
) -> Result<Classifier<L>> {
    let (count, embeddings) = (classes.len(), Vec::from_iter(classes.values()));
    ensure!(
        (2..=MAX_CLASSES).contains(&count),
        Data,
        "classification needs 2 to {MAX_CLASSES} classes, but there are {count}"
    );
    let mut all = embeddings[0].clone();
    embeddings[1..].iter().try_for_each(|embedding| all.merge(embedding))?;
    let (nodes, rows) = (all.discretisation(), all.total_weight() as usize);
    check_size(pairs(count).count(), nodes)?;
    let mean = |(label, embedding): (&L, &Embedding)| {
        embedding.mean().map_err(|error| error.context(format_args!("class {label:?}")))
    };
    let means = classes.iter().map(mean).collect::<Result<Vec<_>>>()?;
    let rule = |(first, second): (usize, usize)| {
        Rule::between(nodes, means[first].values(), means[second].values(), rows)
    };
    let rules: Vec<Rule> = Vec::from_iter(pairs(count)).into_par_iter().map(rule).collect();
    let warning = rules.iter().any(|rule| rule.distance == 0.0).then(same_means_warning);
    let features = nodes.input_features();
    let functions = rules.into_iter().map(|rule| (rule.u, rule.offset));
    let no_inputs = Points::from_vec(Vec::new(), features)?;
    let functions = Functions::Nodes(NodeExpansion::new(
        Some(space.on_nodes()?),
        nodes,
        functions,
        &no_inputs,
    )?);
    let report = Report::new(Vec::new(), Vec::from_iter(warning));
    let core = Core { rows, report, ..Core::plain(Method::Parzen, features, functions) };
    Ok(Classifier::new(core, classes.keys().cloned().collect()))
}

/// The rule between the `means` of the classes, each a sum over the training inputs.
pub(crate) fn nearest_mean(
    space: &SharedSpace,
    training: &Training<Point>,
    means: Vec<Function>,
    options: &Options,
) -> Result<Learned<'static>> {
    let space = match space {
        SharedSpace::Nodes(space) => return on_nodes(space, training.points(), &means, options),
        SharedSpace::Sum(sum) => sum,
        SharedSpace::Table(_) => unreachable!("the table model has a fit of its own"),
    };
    // With the weights that the means call for, this is the rule of one kernel.
    let (kernel, learned) = mean_weights(space, training, &means, options)?;
    let gram = rkbs_kernel::gram::bind(&kernel, &training.inputs);
    let mut bound = Bound {
        training: Training { warnings: Vec::new(), ..training.clone() },
        kernel,
        gram,
        design: None,
    };
    let mut means = Means::new(&mut bound, means, &options.control)?;
    means.expansion.sum = Some(learned);
    Ok(Learned::directly(Functions::Means(means), bound.training.warnings))
}

fn on_nodes(
    space: &NodeSpace,
    inputs: &Points,
    means: &[Function],
    options: &Options,
) -> Result<Learned<'static>> {
    let Options { control, tolerance, seed, .. } = options;
    let mut ladder = Ladder::new(space, inputs, pairs(means.len()).count(), *seed)?;
    let rules_on = |nodes: &Discretisation| {
        rules(Embedder { nodes, inputs, watch: &|_| control.report(0, 1, None) }, means)
    };
    let most_nodes = MOST_WORK / inputs.len() as f64 * (1e-3 / tolerance).max(1.0);
    let (mut rules, mut finer) = (rules_on(&ladder.nodes)?, Vec::new());
    while ladder.climb(*tolerance, most_nodes, |nodes| {
        finer = rules_on(nodes)?;
        Ok(rules.iter().zip(&finer).map(|(old, new)| new.change_from(old)).fold(0.0, f64::max))
    })? {
        rules = std::mem::take(&mut finer);
    }
    let any_same = rules.iter().any(|rule| rule.distance == 0.0);
    let functions = rules.into_iter().map(|rule| (rule.u, rule.offset));
    let expansion = NodeExpansion::new(ladder.space.named(), &ladder.nodes, functions, inputs)?;
    let mut warnings = Vec::from_iter(ladder.narrow_warning(inputs));
    warnings.extend(ladder.warning.into_iter().chain(any_same.then(same_means_warning)));
    control.report(1, 1, None)?;
    Ok(Learned::directly(Functions::Nodes(expansion), warnings))
}

fn rules(embedder: Embedder<'_>, means: &[Function]) -> Result<Vec<Rule>> {
    let Embedder { nodes, inputs, watch } = embedder;
    let embed = |mean: &Function| {
        let rows = mean.support.iter().map(|&row| row as usize);
        embedder.embed(rows.zip(mean.coefficients.iter().copied()))
    };
    let means = means.iter().map(embed).collect::<Result<Vec<_>>>()?;
    let is_refined = nodes.is_refinable() && !nodes.is_sampled();
    let probes = if is_refined { evenly_spaced(inputs.len(), 48) } else { Vec::new() };
    let rule = |(first, second): (usize, usize)| {
        watch(None)?;
        let rule = Rule::between(nodes, &means[first], &means[second], inputs.len());
        let values = embedder.evaluate(&probes, &rule.u)?;
        Ok(Rule { probes: values.iter().map(|value| value + rule.offset).collect(), ..rule })
    };
    Vec::from_iter(pairs(means.len())).into_par_iter().map(rule).collect()
}

impl Rule {
    fn between(nodes: &Discretisation, first: &[f64], second: &[f64], rows: usize) -> Self {
        let (difference, middle): (Vec<f64>, Vec<f64>) =
            first.iter().zip(second).map(|(a, b)| (b - a, a.midpoint(*b))).unzip();
        let (mut distance, mut u) = nodes.dual_map(&difference);
        // A difference this small is what rounding leaves of equal means.
        if distance <= 1e-15 * (rows as f64).sqrt() * nodes.norm(&middle) {
            distance = 0.0;
        }
        u.iter_mut().for_each(|u| *u = if distance > 0.0 { *u / distance } else { 0.0 });
        Self { offset: -dot(&u, &middle), u, distance, probes: Vec::new() }
    }

    fn change_from(&self, old: &Self) -> f64 {
        let changes = self.probes.iter().zip(&old.probes).map(|(new, old)| (new - old).abs());
        let most = changes.fold((self.distance - old.distance).abs(), f64::max);
        most / self.distance.max(old.distance).max(f64::MIN_POSITIVE)
    }
}
