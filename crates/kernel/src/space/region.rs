//! Boxes in the space of inputs.

use serde::{Deserialize, Serialize};

use crate::{Error, Points, Result, ensure};

/// A box with a lower and an upper bound for each feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Bounds")]
pub struct Region {
    low: Vec<f64>,
    high: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Bounds {
    low: Vec<f64>,
    high: Vec<f64>,
}

impl Region {
    /// The most features that a Banach space takes.
    pub const MAX_FEATURES: usize = 1 << 22;

    /// The box between two corners.
    pub fn new(low: Vec<f64>, high: Vec<f64>) -> Result<Self> {
        let (lows, highs) = (low.len(), high.len());
        ensure!(lows == highs, Parameter, "a region has {lows} lower and {highs} upper bounds");
        check_features(lows)?;
        for (feature, (low, high)) in low.iter().zip(&high).enumerate() {
            ensure!(
                low <= high && (high - low).is_finite(),
                Parameter,
                "feature {feature} runs from {low:?} to {high:?}, which is no finite range"
            );
        }
        Ok(Self { low, high })
    }

    /// The smallest box that holds the points.
    pub fn around(points: &Points) -> Result<Self> {
        ensure!(!points.is_empty(), Data, "there are no rows");
        points.require_numbers()?;
        let features = points.features();
        check_features(features)?;
        let (mut low, mut high) = (vec![f64::MAX; features], vec![f64::MIN; features]);
        let mut filled = vec![0; features];
        for (feature, value) in points.rows().flat_map(|row| row.entries()) {
            low[feature] = low[feature].min(value);
            high[feature] = high[feature].max(value);
            filled[feature] += 1;
        }
        for feature in (0..features).filter(|&feature| filled[feature] < points.len()) {
            low[feature] = low[feature].min(0.0);
            high[feature] = high[feature].max(0.0);
        }
        Self::new(low, high)
    }

    /// The smallest box that holds both. Features that one of them lacks are zero in it.
    pub fn union(&self, other: &Self) -> Result<Self> {
        let features = 0..self.features().max(other.features());
        let (low, high) = features
            .map(|k| (self.bounds(k), other.bounds(k)))
            .map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)))
            .unzip();
        Self::new(low, high)
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.low.len()
    }

    /// The lower and upper bound of a feature. Both are zero past the last feature.
    pub fn bounds(&self, feature: usize) -> (f64, f64) {
        self.low.get(feature).map_or((0.0, 0.0), |&low| (low, self.high[feature]))
    }

    pub(super) fn middle(&self, feature: usize) -> f64 {
        let (low, high) = self.bounds(feature);
        low + (high - low) / 2.0
    }

    pub(super) fn nearest_to_zero(&self, feature: usize) -> f64 {
        let (low, high) = self.bounds(feature);
        0f64.clamp(low, high)
    }

    pub(super) fn extent(&self, feature: usize) -> f64 {
        let (low, high) = self.bounds(feature);
        high - low
    }

    pub(super) fn holds(&self, feature: usize, value: f64) -> bool {
        let (low, high) = self.bounds(feature);
        (low..=high).contains(&value)
    }

    pub(super) fn divided(&self, scale: f64) -> Result<Self> {
        let divide = |bounds: &[f64]| bounds.iter().map(|bound| bound / scale).collect();
        Self::new(divide(&self.low), divide(&self.high))
            .map_err(|error| error.context(format_args!("divided by the scale {scale:?}")))
    }

    /// The box with each side moved outwards by that feature's margin.
    pub(super) fn widened(&self, features: usize, margin: impl Fn(usize) -> f64) -> Result<Self> {
        let side = |k| (self.bounds(k).0 - margin(k), self.bounds(k).1 + margin(k));
        let (low, high) = (0..features).map(side).unzip();
        Self::new(low, high)
    }
}

pub(super) fn check_features(features: usize) -> Result<()> {
    let most = Region::MAX_FEATURES;
    ensure!(features > 0, Data, "a space needs at least one feature");
    ensure!(features <= most, Limit, "{features} features are past a space's limit of {most}");
    Ok(())
}

impl TryFrom<Bounds> for Region {
    type Error = Error;

    fn try_from(bounds: Bounds) -> Result<Self> {
        Self::new(bounds.low, bounds.high)
    }
}
