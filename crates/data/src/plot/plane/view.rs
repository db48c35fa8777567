//! Choosing a plane through the space of features.

use std::collections::BTreeMap;

use rkbs_kernel::{Points, Result, ensure};

use super::components::{self, Entries};
use crate::plot::frame::{check_magnitude, number::count};

const MAX_USED_FEATURES: usize = 2_000_000;

/// Which plane of the data a plot shows, and what the features are called.
///
/// One or two features are shown as they are. For more, the default is the plane of the first two
/// principal components. Means and components are those of the points that are drawn.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct View {
    names: Vec<String>,
    columns: Option<[usize; 2]>,
    units: Option<Units>,
}

/// What features are divided by before components are found.
#[derive(Clone, Debug)]
enum Units {
    Deviations,
    /// Any feature that is not listed stays as it is.
    Given(BTreeMap<usize, f64>),
}

impl Units {
    fn new(standardise: bool) -> Self {
        if standardise { Self::Deviations } else { Self::Given(BTreeMap::new()) }
    }
}

impl View {
    /// The default view, with features called x1, x2 and so on.
    pub fn new() -> Self {
        Self::default()
    }

    /// The names of the features, in order.
    pub fn names(self, names: &[impl AsRef<str>]) -> Self {
        Self { names: names.iter().map(|name| name.as_ref().into()).collect(), ..self }
    }

    /// Shows two features, counted from zero. A model sees the others held at their means.
    pub fn columns(self, across: usize, up: usize) -> Self {
        Self { columns: Some([across, up]), ..self }
    }

    /// Whether features get unit variance before components are found. By default they do, unless
    /// most values are zero.
    pub fn standardise(self, standardise: bool) -> Self {
        Self { units: Some(Units::new(standardise)), ..self }
    }

    /// Finds components after dividing these features by these numbers, as a model does.
    #[doc(hidden)]
    pub fn divisors(self, divisors: impl IntoIterator<Item = (usize, f64)>) -> Self {
        Self { units: Some(Units::Given(divisors.into_iter().collect())), ..self }
    }

    pub(in crate::plot) fn name(&self, feature: usize) -> String {
        self.names.get(feature).cloned().unwrap_or_else(|| format!("x{}", feature + 1))
    }

    pub(super) fn project(&self, points: &Points) -> Result<Projection> {
        let features = points.features();
        ensure!(!points.is_empty(), Data, "there are no points to plot");
        ensure!(features > 0, Data, "the points have no features to plot");
        if let Some([across, up]) = self.columns {
            let last = across.max(up);
            ensure!(
                last < features,
                Parameter,
                "cannot plot feature {last}, counted from 0, of {features}"
            );
            ensure!(across != up, Parameter, "cannot plot {:?} against itself", self.name(up));
        }
        // Only the features in use take room, however many there are.
        let chosen = self.columns.unwrap_or([0, 1.min(features - 1)]);
        let mut used: Vec<usize> =
            points.rows().flat_map(|row| row.entries().map(|entry| entry.0)).collect();
        used.extend(chosen);
        used.sort_unstable();
        used.dedup();
        ensure!(
            used.len() <= MAX_USED_FEATURES,
            Limit,
            "{} features in use are past the limit of {MAX_USED_FEATURES} for a plot",
            used.len()
        );
        let column = |feature: usize| used.partition_point(|&other| other < feature);
        let rows =
            points.rows().map(|row| row.entries().map(|(at, value)| (column(at), value)).collect());
        let rows: Vec<Entries> = rows.collect();
        rows.iter().flatten().try_for_each(|entry| check_magnitude(entry.1))?;
        let mut origin = vec![0.0; used.len()];
        rows.iter().flatten().for_each(|&(at, value)| origin[at] += value);
        origin.iter_mut().for_each(|sum| *sum /= rows.len() as f64);

        if features > 2 && self.columns.is_none() {
            let usual = Units::new(points.is_mostly_filled());
            return Ok(principal(
                rows,
                origin,
                used,
                features,
                self.units.as_ref().unwrap_or(&usual),
            ));
        }
        let mut directions = [(); 2].map(|()| vec![0.0; used.len()]);
        for (direction, feature) in directions.iter_mut().zip(chosen).take(features) {
            (direction[column(feature)], origin[column(feature)]) = (1.0, 0.0);
        }
        let note =
            (features > 2).then(|| format!("Two of {} features are shown.", count(features)));
        Ok(Projection {
            places: points.rows().map(|row| chosen.map(|feature| row.get(feature))).collect(),
            labels: chosen.map(|feature| self.name(feature)),
            model_note: note.as_ref().map(|_| "The model sees the others at their means."),
            used,
            origin,
            directions,
            note,
        })
    }
}

/// The plane `origin + a·directions[0] + b·directions[1]`, over the features in use.
pub(super) struct Projection {
    pub used: Vec<usize>,
    pub origin: Vec<f64>,
    pub directions: [Vec<f64>; 2],
    /// Each point's (a, b).
    pub places: Vec<[f64; 2]>,
    pub labels: [String; 2],
    pub note: Option<String>,
    pub model_note: Option<&'static str>,
}

fn principal(
    mut rows: Vec<Entries>,
    origin: Vec<f64>,
    used: Vec<usize>,
    features: usize,
    scaling: &Units,
) -> Projection {
    let total = rows.len() as f64;
    let (mut squares, mut zeros) = (vec![0.0; used.len()], vec![total; used.len()]);
    for &(at, value) in rows.iter().flatten() {
        squares[at] += (value - origin[at]).powi(2);
        zeros[at] -= 1.0;
    }
    let spread = |at: usize| ((squares[at] + zeros[at] * origin[at].powi(2)) / total).sqrt();
    // What varies by no more than the rounding of its mean is constant.
    let varies = |at: usize| spread(at) > 1e-12 * origin[at].abs();
    let divisor = |at: usize| match scaling {
        Units::Deviations => spread(at),
        Units::Given(divisors) => divisors.get(&used[at]).copied().unwrap_or(1.0),
    };
    // The components are found with the widest spread as 1, so that nothing overflows.
    let spreads = (0..used.len()).filter(|&at| varies(at)).map(|at| spread(at) / divisor(at));
    let length = spreads.reduce(f64::max).unwrap_or(1.0);
    let unit = |at: usize| if varies(at) { length * divisor(at) } else { 0.0 };
    let units: Vec<f64> = (0..used.len()).map(unit).collect();
    let in_units = |at: usize, value: f64| if units[at] > 0.0 { value / units[at] } else { 0.0 };
    rows.iter_mut().flatten().for_each(|(at, value)| *value = in_units(*at, *value));
    let mean: Vec<f64> =
        origin.iter().enumerate().map(|(at, &value)| in_units(at, value)).collect();
    let variance: f64 = (0..used.len()).map(|at| in_units(at, spread(at)).powi(2)).sum();

    let found = components::leading(&rows, &mean);
    let centres = [0, 1].map(|k| mean.iter().zip(&found[k].0).map(|(a, b)| a * b).sum::<f64>());
    let score = |row: &Entries, k: usize| {
        let along = row.iter().map(|&(at, value)| value * found[k].0[at]).sum::<f64>() - centres[k];
        // A component with no variance would magnify rounding errors to the size of the plot.
        if found[k].1 > 1e-14 * variance { length * along } else { 0.0 }
    };
    let scaled = match scaling {
        Units::Deviations => " standardised",
        Units::Given(divisors) if divisors.is_empty() => " unscaled",
        Units::Given(_) => " scaled",
    };
    Projection {
        places: rows.iter().map(|row| [score(row, 0), score(row, 1)]).collect(),
        directions: [0, 1]
            .map(|k| found[k].0.iter().zip(&units).map(|(a, unit)| a * unit / length).collect()),
        labels: [0, 1].map(|k| {
            let percent = 100.0 * found[k].1 / variance.max(f64::MIN_POSITIVE);
            format!("principal component {} ({percent:.1}% of variance)", k + 1)
        }),
        note: Some(format!("Points are projected from {}{scaled} features.", count(features))),
        model_note: Some("The model is shown on the plane itself, and may differ at the points."),
        used,
        origin,
    }
}
