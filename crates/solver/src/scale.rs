//! Bringing features to a common scale.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use rkbs_kernel::{Domain, Error, Points, Result, SparseBuilder, Width, ensure, error};
use serde::{Deserialize, Serialize};

use crate::encode::{Encoder, Encoding};

/// How to scale features before the kernel sees them. The model keeps the fitted scaler.
///
/// Sparse points are only divided, never shifted, so they stay sparse. That makes no difference
/// to a kernel of the distance. A constant feature is not divided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scaling {
    /// Leaves the features as they are.
    #[default]
    None,
    /// To mean 0 and standard deviation 1.
    Standard,
    /// To the range from 0 to 1.
    MinMax,
}

impl Scaling {
    /// The scaling where none was chosen. A width that rkbs picks is one for all columns, so a table's
    /// must be in like units. A search scales any points, and for a kernel without a width too.
    pub(crate) fn by_default(
        width: Width,
        domain: Domain,
        points: &Points,
        is_search: bool,
    ) -> Self {
        let is_wanted = match width {
            Width::Given => false,
            Width::Open => is_search || points.is_table(),
            Width::Absent => is_search,
        };
        match domain {
            Domain::Any if is_wanted => Self::Standard,
            Domain::Counts if is_wanted => Self::MinMax,
            _ => Self::None,
        }
    }
}

const NAMES: [(Scaling, &str); 3] =
    [(Scaling::None, "none"), (Scaling::Standard, "standard"), (Scaling::MinMax, "minmax")];

impl FromStr for Scaling {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let known = NAMES.iter().find(|entry| entry.1 == text).map(|entry| entry.0);
        known.ok_or_else(|| {
            error!(Parameter, "scaling must be none, standard or minmax, but is {text:?}")
        })
    }
}

impl fmt::Display for Scaling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(NAMES.iter().find(|entry| entry.0 == *self).map_or("", |entry| entry.1))
    }
}

/// The summary of one feature, with absent values counted as zeros.
#[derive(Clone, Copy)]
pub(crate) struct FeatureSummary {
    pub feature: u32,
    pub least: f64,
    pub most: f64,
    mean: f64,
    /// The sum of squared deviations, in units of the largest magnitude so that it cannot overflow.
    squares: f64,
    count: usize,
}

impl FeatureSummary {
    pub fn magnitude(&self) -> f64 {
        self.least.abs().max(self.most.abs()).max(f64::MIN_POSITIVE)
    }

    pub fn deviation(&self, rows: usize) -> f64 {
        let zeros = (rows - self.count) as f64 * (self.mean / self.magnitude()).powi(2);
        ((self.squares + zeros) / rows as f64).sqrt() * self.magnitude()
    }
}

/// The least and the greatest value of each feature that varies, in order.
pub fn feature_ranges(points: &Points) -> impl Iterator<Item = (usize, [f64; 2])> {
    let varying = columns(points).into_iter().filter(|column| column.least < column.most);
    varying.map(|column| (column.feature as usize, [column.least, column.most]))
}

/// The summaries of the features that are not all zero, in order.
pub(crate) fn columns(points: &Points) -> Vec<FeatureSummary> {
    let entries = || points.rows().flat_map(|row| row.entries());
    // A table over all features would outgrow very sparse data.
    let places = (points.features() > 4096 + points.non_zeros()).then(|| {
        let mut places: BTreeMap<usize, usize> = entries().map(|entry| (entry.0, 0)).collect();
        places.values_mut().zip(0..).for_each(|(place, rank)| *place = rank);
        places
    });
    let place = |feature: usize| places.as_ref().map_or(feature, |places| places[&feature]);
    let empty = FeatureSummary {
        feature: 0,
        least: f64::MAX,
        most: f64::MIN,
        mean: 0.0,
        squares: 0.0,
        count: 0,
    };
    let mut columns = vec![empty; places.as_ref().map_or(points.features(), BTreeMap::len)];
    let share = 1.0 / points.len() as f64;
    entries().for_each(|(feature, value)| {
        let column = &mut columns[place(feature)];
        (column.feature, column.count) = (feature as u32, column.count + 1);
        (column.least, column.most) = (column.least.min(value), column.most.max(value));
        column.mean += value * share;
    });
    for column in columns.iter_mut().filter(|column| column.count < points.len()) {
        (column.least, column.most) = (column.least.min(0.0), column.most.max(0.0));
    }
    entries().for_each(|(feature, value)| {
        let column = &mut columns[place(feature)];
        column.squares += ((value - column.mean) / column.magnitude()).powi(2);
    });
    columns.retain(|column| column.count > 0);
    columns
}

/// A fitted [`Scaling`]: each listed feature becomes (value − shift) / divisor.
///
/// A table is encoded first, whatever the scaling. A category becomes an indicator for each level,
/// the missing value among them. A missing value in numbers takes the median, and sets an
/// indicator. A date becomes an instant and its cycles, and text the weights of its words. Only
/// numbers and instants are scaled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scaler {
    scaling: Scaling,
    features: Vec<u32>,
    shifts: Vec<f64>,
    divisors: Vec<f64>,
    #[serde(default, skip_serializing_if = "has_no_columns")]
    encoder: Encoder,
}

fn has_no_columns(encoder: &Encoder) -> bool {
    encoder.columns().is_empty()
}

impl Scaler {
    /// Learns the scaling from these points.
    pub fn fit(scaling: Scaling, points: &Points) -> Result<Self> {
        let mut scaler = Self { scaling, encoder: Encoder::fit(points), ..Self::default() };
        if scaling == Scaling::None {
            return Ok(scaler);
        }
        let mut columns = columns(&scaler.encoder.transform(points)?);
        columns.retain(|column| scaler.encoder.is_measure(column.feature as usize));
        for column in columns {
            let range = column.most - column.least;
            ensure!(range.is_finite(), Data, "feature {} spans too much to scale", column.feature);
            let (shift, divisor) = match scaling {
                // Values that differ by rounding alone are constant too.
                _ if range <= 4.0 * f64::EPSILON * column.magnitude() || range < 1e-300 => {
                    (column.least, 1.0)
                }
                Scaling::Standard => (column.mean, column.deviation(points.len())),
                _ => (column.least, range),
            };
            scaler.features.push(column.feature);
            scaler.shifts.push(if points.is_sparse() { 0.0 } else { shift });
            scaler.divisors.push(divisor);
        }
        Ok(scaler)
    }

    /// The kind of scaling.
    pub fn scaling(&self) -> Scaling {
        self.scaling
    }

    /// How the columns of a table become features.
    #[doc(hidden)]
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// The scaler of points that are encoded already.
    pub(crate) fn without_encoder(self) -> Self {
        Self { encoder: Encoder::default(), ..self }
    }

    /// This scaler, for columns that must first become (value − shift) / divisor.
    pub(crate) fn after(&self, scaling: Scaling, shifts: &[f64], divisors: &[f64]) -> Result<Self> {
        let mut encodings = self.encoder.columns().to_vec();
        let mut both = Self { scaling, ..Self::default() };
        for (column, (shift, divisor)) in shifts.iter().zip(divisors).enumerate() {
            ensure!(
                shift.is_finite() && divisor.is_finite(),
                Data,
                "column {column} has no finite scale"
            );
            match encodings.get_mut(column) {
                Some(Encoding::Number(number)) => number.unscale(*shift, *divisor),
                Some(_) => {
                    return Err(error!(
                        Data,
                        "column {column} is a category, a date or text, which cannot be scaled"
                    ));
                }
                None => {}
            }
            let feature = self.encoder.features_of(column).start;
            let (own_shift, own_divisor) = self.shift_and_divisor(feature);
            both.features.push(feature as u32);
            both.shifts.push(shift + own_shift * divisor);
            both.divisors.push(divisor * own_divisor);
        }
        Ok(Self { encoder: encodings.into(), ..both })
    }

    /// What is subtracted from an encoded feature, and what it is then divided by.
    pub fn shift_and_divisor(&self, feature: usize) -> (f64, f64) {
        let found = self.features.binary_search_by_key(&feature, |&known| known as usize);
        found.map_or((0.0, 1.0), |at| (self.shifts[at], self.divisors[at]))
    }

    /// Each encoded feature that is scaled, and what it is divided by.
    pub fn divisors(&self) -> impl Iterator<Item = (usize, f64)> {
        self.features.iter().map(|&feature| feature as usize).zip(self.divisors.iter().copied())
    }

    /// Encodes and scales points. Features that the scaler has not met stay as they are.
    pub fn transform(&self, points: &Points) -> Result<Points> {
        let points = &self.encoder.transform(points)?;
        let Some(&last) = self.features.last() else { return Ok(points.clone()) };
        let width = points.features().max(last as usize + 1);
        let overflowed = |error: Error| error.context("after scaling");
        if let Some(values) = points.as_slice().filter(|_| width == points.features()) {
            let steps: Vec<(f64, f64)> =
                (0..width).map(|feature| self.shift_and_divisor(feature)).collect();
            let mut values = values.to_vec();
            for row in values.chunks_exact_mut(width) {
                row.iter_mut()
                    .zip(&steps)
                    .for_each(|(value, (shift, divisor))| *value = (*value - shift) / divisor);
            }
            return Points::from_vec(values, width).map_err(overflowed);
        }
        // A shift turns an absent value into a present one.
        let shifted = self.features.iter().zip(&self.shifts).filter(|pair| *pair.1 != 0.0);
        let shifted: Vec<(usize, f64)> = shifted.map(|pair| (*pair.0 as usize, 0.0)).collect();
        let (mut builder, mut entries) = (SparseBuilder::default(), Vec::new());
        for row in points.rows() {
            entries.extend(row.entries().chain(shifted.iter().copied()));
            entries.sort_by_key(|entry| entry.0);
            entries.dedup_by_key(|entry| entry.0);
            for (feature, value) in entries.drain(..) {
                let (shift, divisor) = self.shift_and_divisor(feature);
                builder.push(feature as u32, (value - shift) / divisor);
            }
            builder.end_row();
        }
        builder.finish(width).map_err(overflowed)
    }

    /// Refuses a stored scaler that does not fit a model of this many columns.
    pub(crate) fn validate(&self, columns: usize) -> Result<()> {
        self.encoder.validate(columns)?;
        let features = self.encoder.features(columns);
        let sound = [self.shifts.len(), self.divisors.len()] == [self.features.len(); 2]
            && self.features.is_sorted_by(|a, b| a < b)
            && self
                .features
                .last()
                .is_none_or(|&last| (last as usize) < features && self.scaling != Scaling::None)
            && self.divisors.iter().all(|&divisor| divisor > 0.0);
        ensure!(
            sound,
            Model,
            "the scaler needs a shift and a positive divisor for each of its features, in order"
        );
        Ok(())
    }
}
