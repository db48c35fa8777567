//! The nearest class mean in a Banach space.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::simd::dot;
use rkbs_kernel::space::{AnySpace, Discretisation, Embedding, Space};
use rkbs_kernel::{Batch, Point, Points, Result, ensure};

use super::embedder::Embedder;
use super::ladder::{Ladder, check_size};
use super::machine::{self, options_in};
use super::sum::mean_weights;
use crate::class::{MAX_CLASSES, pairs};
use crate::model::{Core, Functions, Means, NodeExpansion};
use crate::parzen::{same_means_warning, unused_class_weights};
use crate::review::Review;
use crate::svm::ClassPairs;
use crate::svm::fit::Bound;
use crate::training::{
    ClassWeights, Classes, Options, class_weight_methods, common_methods, fit_methods,
};
use crate::{Class, Classifier, Function, Method, Report};

/// At the default tolerance, no finer grid takes more than this many rows × nodes.
const MOST_WORK: f64 = 1e9;

/// The Parzen classifier of a Banach space.
///
/// The score of two classes is the function of norm one that best separates their mean embeddings,
/// shifted to be zero midway. More classes vote in pairs. A fit takes time linear in the rows. As
/// in [`Parzen`](crate::Parzen), class weights only leave out a class of weight zero.
#[derive(Clone)]
pub struct BanachParzen<L> {
    pub(crate) space: Arc<dyn Space>,
    pub(crate) class_weights: ClassWeights<L>,
    pub(crate) options: Options,
}

/// The score of one pair of classes on one set of nodes.
struct Rule {
    u: Vec<f64>,
    offset: f64,
    distance: f64,
    /// The score at a few training rows.
    probes: Vec<f64>,
}

impl<L: Class> BanachParzen<L> {
    /// An estimator in the given space, with default settings.
    pub fn new(space: impl Space + 'static) -> Self {
        let (class_weights, options) = Default::default();
        Self { space: Arc::new(space), class_weights, options }
    }

    /// Sets the change in the scores, relative to the distance between the classes, below which a
    /// grid of nodes is not refined further. The default is 1e-3.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.options.tolerance = tolerance;
        self
    }

    /// Sets the seed of sampled nodes. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.seed = seed;
        self
    }

    class_weight_methods!();
    common_methods!();
    fit_methods!(Point);

    /// The classifier of classes that were embedded elsewhere, on the same nodes of a built-in
    /// space. Its count of rows is their total weight.
    #[doc(hidden)]
    pub fn from_embeddings(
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
        let functions = Functions::Nodes(NodeExpansion::new(space, nodes, functions, &no_inputs)?);
        let report = Report::new(Vec::new(), Vec::from_iter(warning));
        let core = Core { rows, report, ..Core::plain(Method::Parzen, features, functions) };
        Ok(Classifier::new(core, classes.keys().cloned().collect()))
    }

    fn fit_batch(&self, x: Batch, y: &[L], weights: Option<&[f64]>) -> Result<Classifier<L>> {
        self.options.validate().and(machine::validate(&self.space))?;
        let classes = Classes::new(x.len(), y, weights, &self.class_weights)?;
        let options = &options_in(&self.space, &self.options);
        Review::new(Method::Parzen, None, options, &x).classifier(&classes, || {
            match self.space.sum_parts() {
                Some(_) => self.fit_in_sum(x.clone(), &classes, options),
                None => self.fit_on_nodes(x.clone(), &classes),
            }
        })
    }

    /// With the weights that the means call for, this is the rule of one kernel.
    fn fit_in_sum(
        &self,
        x: Batch,
        classes: &Classes<L>,
        options: &Options,
    ) -> Result<Classifier<L>> {
        let training = classes.training(x, options.scaling)?;
        let tasks =
            ClassPairs::new(&classes.labels, &training.kept(&classes.of_row), &training.weights);
        let (kernel, learned) =
            mean_weights(&self.space, &training, &tasks, &classes.means(), options)?;
        let gram = rkbs_kernel::gram::bind(&kernel, &training.inputs);
        let mut bound = Bound { training, kernel, gram };
        let mut means = Means::new(&mut bound, classes.means(), &options.control)?;
        means.expansion.sum = Some(learned);
        let mut warnings = std::mem::take(&mut bound.training.warnings);
        warnings.extend(unused_class_weights(&self.class_weights));
        let report = Report::new(Vec::new(), warnings);
        let core = Core::new(Method::Parzen, bound.training, Functions::Means(means), report);
        Ok(Classifier::new(core, classes.labels.clone()))
    }

    fn fit_on_nodes(&self, x: Batch, classes: &Classes<L>) -> Result<Classifier<L>> {
        let Options { scaling, control, tolerance, seed, .. } = &self.options;
        let training = classes.training(x, *scaling)?;
        let (inputs, means) = (training.points(), classes.means());
        let mut ladder = Ladder::new(&self.space, inputs, pairs(means.len()).count(), *seed)?;
        let rules_on = |nodes: &Discretisation| {
            rules(Embedder { nodes, inputs, watch: &|_| control.report(0, 1, None) }, &means)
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
        let expansion = NodeExpansion::new(&ladder.space, &ladder.nodes, functions, inputs)?;
        let mut warnings = training.warnings.clone();
        warnings.extend(ladder.narrow_warning(inputs));
        warnings.extend(ladder.warning.into_iter().chain(any_same.then(same_means_warning)));
        warnings.extend(unused_class_weights(&self.class_weights));
        control.report(1, 1, None)?;
        let (functions, report) = (Functions::Nodes(expansion), Report::new(Vec::new(), warnings));
        Ok(Classifier::new(
            Core::new(Method::Parzen, training, functions, report),
            classes.labels.clone(),
        ))
    }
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
