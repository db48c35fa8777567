//! Weighted nodes that stand for a measure.

use serde::{Deserialize, Serialize};

use crate::{Points, Result, ensure};

/// Points t with weights, which are a space's measure or a quadrature rule for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nodes {
    pub(super) points: Points,
    pub(super) weights: Vec<f64>,
    /// Added to ⟨x, t⟩ in an exponential feature. They carry weights too small for an f64.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) offsets: Vec<f64>,
    pub(super) check: Check,
    pub(super) reach: Reach,
    pub(super) refinable: bool,
}

/// How the error of a rule is estimated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Check {
    /// The nodes are the measure.
    Exact,
    /// No estimate was asked for.
    Unknown,
    /// Node j belongs to the independent rule j modulo this number.
    Replicates(usize),
    /// The last nodes weigh nothing, but with these weights they are a coarser rule.
    Coarse(Vec<f64>),
}

/// How far from the data a function on these nodes is to be believed, in scaled units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reach {
    Everywhere,
    /// Up to a margin for each feature around the region that a grid was sized for.
    Grid(Vec<f64>),
    /// Up to this margin, or the data's own extent, around whatever data is embedded.
    Sampled(f64),
}

impl Nodes {
    /// The most nodes that a rule may have.
    pub const MAX_LEN: usize = 1 << 22;
    /// The most coordinates that a rule may have, over all of its nodes.
    pub const MAX_VALUES: usize = 1 << 26;

    /// The measure that puts each weight on its point. Weights need not sum to one.
    pub fn new(points: Points, weights: Vec<f64>) -> Result<Self> {
        check_size(points.len() as f64, points.features())?;
        let nodes = Self {
            points: points.to_dense(),
            weights,
            offsets: Vec::new(),
            check: Check::Exact,
            reach: Reach::Everywhere,
            refinable: false,
        };
        nodes.validate()?;
        Ok(nodes)
    }

    /// The measure of mass one that weighs the points equally.
    pub fn with_equal_weights(points: Points) -> Result<Self> {
        let count = points.len();
        Self::new(points, vec![1.0 / count as f64; count])
    }

    /// Declares the nodes to be `count` independent random rules, averaged and interleaved: node
    /// j belongs to rule j modulo `count`. Their spread gives the error.
    pub fn replicated(mut self, count: usize) -> Result<Self> {
        self.check = Check::Replicates(count);
        self.validate()?;
        Ok(self)
    }

    /// Adds a coarser rule for the same measure. The difference between the two gives the error.
    pub fn checked_by(mut self, coarse: Self) -> Result<Self> {
        let features = self.points.features();
        ensure!(
            coarse.points.features() == features,
            Parameter,
            "the coarse nodes have {} values each, the fine ones {features}",
            coarse.points.features()
        );
        let rows = self.points.rows().chain(coarse.points.rows());
        self.points = Points::collect(rows, features, false);
        self.weights.resize(self.points.len(), 0.0);
        self.offsets.extend(coarse.offsets);
        self.check = Check::Coarse(coarse.weights);
        self.validate()?;
        Ok(self)
    }

    /// Declares that a request of a higher level would get better nodes.
    pub fn refinable(self) -> Self {
        Self { refinable: true, ..self }
    }

    /// The number of nodes.
    #[expect(clippy::len_without_is_empty, reason = "there is always a node")]
    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// The nodes, one per row.
    pub fn points(&self) -> &Points {
        &self.points
    }

    /// The weight of each node.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// What each node adds to ⟨x, t⟩ in an exponential feature. It is empty if none adds anything.
    pub fn offsets(&self) -> &[f64] {
        &self.offsets
    }

    /// Whether the rule only serves the region that it was sized for.
    pub(super) fn is_grid(&self) -> bool {
        matches!(self.check, Check::Coarse(_)) || matches!(self.reach, Reach::Grid(_))
    }

    /// The rule without what only serves to estimate its error.
    pub(super) fn unchecked(mut self) -> Self {
        if let Check::Coarse(coarse) = &self.check {
            let kept = self.len() - coarse.len();
            self.points = self.points.gather(0..kept);
            self.weights.truncate(kept);
            self.offsets.truncate(kept);
            self.check = Check::Unknown;
        }
        self
    }

    pub(super) fn validate(&self) -> Result<()> {
        let count = self.len();
        check_size(count as f64, self.points.features())?;
        ensure!(!self.points.is_sparse(), Parameter, "nodes must be held dense");
        let weights = self.weights.len();
        ensure!(weights == count, Parameter, "there are {weights} weights for {count} nodes");
        check_weights(&self.weights)?;
        ensure!(
            [0, count].contains(&self.offsets.len()) && self.offsets.iter().all(|o| o.is_finite()),
            Parameter,
            "the offsets do not fit the {count} nodes"
        );
        match &self.check {
            Check::Exact | Check::Unknown => {}
            Check::Replicates(rules) => ensure!(
                (2..=count.min(1024)).contains(rules),
                Parameter,
                "{count} nodes cannot form {rules} replicates: there must be 2 to 1024"
            ),
            Check::Coarse(weights) => {
                ensure!(weights.len() < count, Parameter, "the coarse rule leaves no fine nodes");
                check_weights(weights)?;
            }
        }
        Ok(())
    }
}

fn check_weights(weights: &[f64]) -> Result<()> {
    weights.iter().try_for_each(|&weight| crate::check::non_negative("a node's weight", weight))?;
    crate::check::positive("the sum of the nodes' weights", weights.iter().sum())
}

/// Takes the count as a float, so that a rule can be refused before its size is ever an index.
pub(super) fn check_size(count: f64, features: usize) -> Result<()> {
    let (most, most_values) = (Nodes::MAX_LEN, Nodes::MAX_VALUES);
    ensure!(count <= most as f64, Limit, "{count:.0} nodes are past the limit of {most}");
    ensure!(
        count * features as f64 <= most_values as f64,
        Limit,
        "{count:.0} nodes of {features} features are past the limit of {most_values} values",
        hint = "ask for fewer with nodes=",
        hint = "use the linear space"
    );
    Ok(())
}
