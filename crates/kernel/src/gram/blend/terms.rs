//! Sorting the terms of a sum by the work that they share.

use std::sync::Arc;

use crate::gram::metric::Metric;
use crate::gram::profile::Profile;
use crate::tree::{Formula, Named};
use crate::{InputMap, LinearMap, Points, SharedKernel};

/// A one-column term is fast if its sources lie within this many widths of their middle. The
/// product of two exponentials of that size still fits `f32`.
const COLUMN_REACH: f64 = 40.0;

/// Each squaring doubles a value's relative error.
pub(super) const MOST_SQUARINGS: usize = 4;

/// A term's place in its sum.
#[derive(Clone, Copy)]
pub struct Place {
    /// Which of the given kernels it belongs to.
    pub part: usize,
    pub weight: f64,
}

/// Terms whose kernels are powers of one: exp(−2s) is the square of exp(−s).
pub struct Powers {
    pub kernel: SharedKernel,
    /// The terms of the kernel itself, of its square, of its fourth power, and so on.
    pub powers: Vec<Vec<Place>>,
}

impl Powers {
    /// The total weight of each power.
    pub fn weights(&self) -> Vec<f64> {
        self.powers.iter().map(|places| places.iter().map(|place| place.weight).sum()).collect()
    }
}

/// exp(−|a − b|) for a = rate × (feature − centre).
#[derive(Clone, Copy)]
pub struct ColumnTerm {
    pub feature: usize,
    pub centre: f64,
    pub rate: f64,
    pub place: Place,
}

/// The terms of some kernels, on one set of sources.
#[derive(Default)]
pub struct Terms {
    pub families: Vec<Powers>,
    pub columns: Vec<ColumnTerm>,
    /// Dot products of mapped points.
    pub dots: Vec<(Arc<LinearMap>, Place)>,
}

/// A kernel that is no sum, after any map.
struct FlatTerm {
    kernel: SharedKernel,
    map: Option<Arc<LinearMap>>,
    place: Place,
}

impl FlatTerm {
    /// Its metric and scale, if it is exp(−scale × metric).
    fn decay(&self) -> Option<(Metric, f64)> {
        let shape = self.kernel.known_properties().shape?;
        (shape.profile == Profile::Decay).then_some((shape.metric, shape.scale))
    }

    fn as_column(&self, sources: &Points) -> Option<ColumnTerm> {
        let (Metric::Manhattan, scale) = self.decay()? else { return None };
        let [entry] = self.map.as_ref()?.entries() else { return None };
        let feature = entry.feature as usize;
        let values = || sources.rows().map(|row| row.get(feature));
        let least = values().reduce(f64::min)?;
        let most = values().reduce(f64::max)?;
        let column = ColumnTerm {
            feature,
            centre: least.midpoint(most),
            rate: scale * entry.weight,
            place: self.place,
        };
        (column.rate.abs() * (most - column.centre) <= COLUMN_REACH).then_some(column)
    }

    /// How often this term's values must be squared to give the other's.
    fn squarings_to(&self, other: &Self) -> Option<usize> {
        let ((metric, scale), narrower) = self.decay().zip(other.decay())?;
        let fits = |&times: &usize| narrower == (metric, scale * f64::from(1 << times));
        (0..=MOST_SQUARINGS).find(fits).filter(|_| self.map == other.map)
    }
}

fn flatten(
    kernel: &SharedKernel,
    map: Option<&Arc<LinearMap>>,
    place: Place,
    out: &mut Vec<FlatTerm>,
) {
    match kernel {
        SharedKernel::Sum(parts) => parts.iter().for_each(|part| flatten(part, map, place, out)),
        SharedKernel::Product { factor, parts } if parts.len() == 1 => {
            flatten(&parts[0], map, Place { weight: place.weight * factor, ..place }, out);
        }
        SharedKernel::Mapped { map: InputMap::Linear(own), kernel } if map.is_none() => {
            flatten(kernel, Some(own), place, out);
        }
        _ => out.push(FlatTerm { kernel: kernel.clone(), map: map.cloned(), place }),
    }
}

impl Terms {
    /// Sorts the terms of kernels on vectors. Each kernel is multiplied by `weight`.
    pub fn new(kernels: &[SharedKernel], weight: f64, sources: &Points) -> Self {
        let mut all = Vec::new();
        for (part, kernel) in kernels.iter().enumerate() {
            flatten(kernel, None, Place { part, weight }, &mut all);
        }
        // The widest of a family comes first, and leads it.
        let scale = |term: &FlatTerm| term.decay().map_or(0.0, |decay| decay.1);
        all.sort_by(|a, b| scale(a).total_cmp(&scale(b)));

        let mut terms = Self::default();
        let mut leaders: Vec<FlatTerm> = Vec::new();
        for term in all {
            let join =
                |(family, leader): (usize, &FlatTerm)| Some((family, leader.squarings_to(&term)?));
            if let Some(column) = term.as_column(sources) {
                terms.columns.push(column);
            } else if let Some(map) = &term.map
                && term.kernel.known_properties().is_linear()
            {
                terms.dots.push((map.clone(), term.place));
            } else if let Some((family, squarings)) = leaders.iter().enumerate().find_map(join) {
                let powers = &mut terms.families[family].powers;
                powers.resize(powers.len().max(squarings + 1), Vec::new());
                powers[squarings].push(term.place);
            } else {
                let kernel =
                    term.map.iter().cloned().fold(term.kernel.clone(), SharedKernel::after);
                terms.families.push(Powers { kernel, powers: vec![vec![term.place]] });
                leaders.push(term);
            }
        }
        terms
    }

    /// The sum of the dot products as one, on all of their outputs.
    pub fn merged_dots(&self) -> Option<SharedKernel> {
        let outputs = self.dots.iter().flat_map(|(map, place)| {
            let stretch = move |(feature, weight)| (feature, weight * place.weight.sqrt());
            map.outputs().into_iter().map(move |terms| terms.into_iter().map(stretch))
        });
        (!self.dots.is_empty()).then(|| dot_product(Arc::new(LinearMap::new(outputs))))
    }

    /// The families, and each dot product as one of its own.
    pub fn apart(self) -> impl Iterator<Item = Powers> {
        let alone = |(map, place)| Powers { kernel: dot_product(map), powers: vec![vec![place]] };
        self.families.into_iter().chain(self.dots.into_iter().map(alone))
    }
}

fn dot_product(map: Arc<LinearMap>) -> SharedKernel {
    SharedKernel::Named(Named::new(Formula::Linear, None)).after(map)
}
