//! Weighted sums of features.

use serde::{Deserialize, Serialize};

use super::{Discretisation, DualFunction, Estimate, OnNodes, Region};
use crate::{Error, Points, Result, ensure};

/// The embedding v(t) = Σ c_i b(x_i, t) of points x_i with weights c_i.
///
/// Its size depends on the nodes alone. Points may be added in batches of any size, which changes
/// no digit, and embeddings of shards on the same [`Discretisation`] merge. A call that fails
/// leaves the embedding as it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Embedding {
    version: Version,
    space: Discretisation,
    values: Vec<f64>,
    total_weight: f64,
    /// Where the points lay, which decides how far the dual function is believed.
    seen: Option<Region>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    #[serde(default)]
    version: Version,
    space: Discretisation,
    values: Vec<f64>,
    total_weight: f64,
    seen: Option<Region>,
}

/// That of the saved form. It is written first, so that a newer embedding is named as such whatever
/// else it holds. Version 1 differs only in lacking this key.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u64")]
struct Version(u64);

impl Default for Version {
    fn default() -> Self {
        Self(2)
    }
}

impl TryFrom<u64> for Version {
    type Error = Error;

    fn try_from(found: u64) -> Result<Self> {
        let Self(known) = Self::default();
        ensure!(
            found <= known,
            Model,
            "the embedding has version {found}, newer than the {known} that this rkbs reads",
            hint = "upgrade rkbs"
        );
        Ok(Self(known))
    }
}

impl Embedding {
    /// The embedding of no points.
    pub fn new(space: &Discretisation) -> Self {
        Self {
            version: Version::default(),
            space: space.clone(),
            values: vec![0.0; space.width()],
            total_weight: 0.0,
            seen: None,
        }
    }

    /// Adds points with weight one each.
    pub fn add(&mut self, points: &Points) -> Result<()> {
        self.add_terms(points, |_| 1.0)
    }

    /// Adds points with the given weights, which may be negative.
    pub fn add_weighted(&mut self, points: &Points, weights: &[f64]) -> Result<()> {
        let (rows, count) = (points.len(), weights.len());
        ensure!(rows == count, Data, "there are {count} weights for {rows} rows");
        weights.iter().try_for_each(|&weight| crate::check::finite("a weight", weight))?;
        self.add_terms(points, |row| weights[row])
    }

    fn add_terms(&mut self, points: &Points, weight: impl Fn(usize) -> f64) -> Result<()> {
        if points.is_empty() {
            return Ok(());
        }
        let region = Region::around(points)?;
        let seen = self.seen_with(Some(&self.space.admit(&region)?))?;
        let mut values = self.values.clone();
        let terms = (0..points.len()).map(|row| (row, weight(row)));
        self.space.accumulate(points, terms.clone(), &mut values)?;
        let total_weight = terms.fold(self.total_weight, |total, term| total + term.1);
        *self =
            Self { version: self.version, space: self.space.clone(), values, total_weight, seen };
        Ok(())
    }

    /// Adds all that another embedding on the same nodes holds.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        *self = self.combine(1.0, other, 1.0)?;
        Ok(())
    }

    /// The mean of this embedding's points minus the mean of the other's.
    pub fn mean_difference(&self, other: &Self) -> Result<Self> {
        self.combine(self.positive_weight()?, other, -other.positive_weight()?)
    }

    /// The embedding divided by its total weight: that of the sample's distribution.
    pub fn mean(&self) -> Result<Self> {
        self.combine(self.positive_weight()?, &Self::new(&self.space), 1.0)
    }

    /// The distance between the distributions of two samples.
    pub fn distance(&self, other: &Self) -> Result<Estimate> {
        self.mean_difference(other)?.norm()
    }

    /// The norm in L^q. Fails if sampled nodes have missed most of a sharply peaked integrand.
    pub fn norm(&self) -> Result<Estimate> {
        self.space.estimate(&self.values, self.space.exponent())
    }

    /// The semi-inner product [self, other]: the dual function of `other`, summed over this
    /// embedding's weighted points. It is linear in `self` only.
    pub fn semi_inner_product(&self, other: &Self) -> Result<f64> {
        self.check_same_space(other)?;
        let (_, dual) = self.space.dual_map(&other.values);
        let product = dual.iter().zip(&self.values).map(|(u, v)| u * v).sum();
        self.space.check_finite([product])?;
        Ok(product)
    }

    /// The function that has this embedding's norm N, and sums to N² over its weighted points.
    pub fn dual(&self) -> Result<DualFunction> {
        DualFunction::around(&self.space, self.seen.as_ref(), self.space.dual_map(&self.values).1)
    }

    /// The sum of the weights, which is the number of points if none were given.
    pub fn total_weight(&self) -> f64 {
        self.total_weight
    }

    /// The nodes that the embedding lives on.
    pub fn discretisation(&self) -> &Discretisation {
        &self.space
    }

    /// Hands a custom feature back after loading.
    pub fn with_feature_of(self, space: &(impl OnNodes + ?Sized)) -> Result<Self> {
        Ok(Self { space: self.space.with_feature_of(space)?, ..self })
    }

    /// The real part of v at every node, and then any imaginary parts.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    fn positive_weight(&self) -> Result<f64> {
        let total = self.total_weight;
        ensure!(total > 0.0, Data, "an embedding of total weight {total:?} has no mean");
        Ok(total)
    }

    /// self / `divisor` + other / `other_divisor`.
    fn combine(&self, divisor: f64, other: &Self, other_divisor: f64) -> Result<Self> {
        self.check_same_space(other)?;
        let mix = |a: f64, b: f64| a / divisor + b / other_divisor;
        let values: Vec<f64> =
            self.values.iter().zip(&other.values).map(|(&a, &b)| mix(a, b)).collect();
        self.space.check_finite(values.iter().copied())?;
        let total_weight = mix(self.total_weight, other.total_weight);
        let seen = self.seen_with(other.seen.as_ref())?;
        Ok(Self { version: self.version, space: self.space.clone(), values, total_weight, seen })
    }

    fn seen_with(&self, more: Option<&Region>) -> Result<Option<Region>> {
        match (self.seen.as_ref(), more) {
            (Some(seen), Some(more)) => seen.union(more).map(Some),
            (seen, more) => Ok(seen.or(more).cloned()),
        }
    }

    fn check_same_space(&self, other: &Self) -> Result<()> {
        ensure!(
            self.space == other.space,
            Parameter,
            "the embeddings are on different nodes",
            hint = "make both with one space, seed and region"
        );
        Ok(())
    }
}

impl TryFrom<Stored> for Embedding {
    type Error = Error;

    fn try_from(Stored { version, space, values, total_weight, seen }: Stored) -> Result<Self> {
        let (count, width) = (values.len(), space.width());
        ensure!(
            count == width,
            Model,
            "an embedding has {count} values where its nodes need {width}"
        );
        space.check_region(seen.as_ref())?;
        Ok(Self { version, space, values, total_weight, seen })
    }
}
