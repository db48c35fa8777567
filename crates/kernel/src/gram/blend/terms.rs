//! Sorting the terms of a sum by the work that they share.

use std::sync::Arc;

use crate::gram::interface::Gram;
use crate::gram::metric::Metric;
use crate::gram::pointwise::{bind, bind_mapped};
use crate::gram::profile::Profile;
use crate::{Batch, Composition, Input, LinearMap, Points, Result, SharedKernel};

/// A one-column term is fast if its sources lie within this many widths of their middle. The
/// product of two exponentials of that size still fits `f32`.
pub const COLUMN_REACH: f64 = 40.0;

/// Each squaring doubles a value's relative error.
pub(super) const MOST_SQUARINGS: usize = 4;

/// A term's place in its sum.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Which of the given kernels it belongs to.
    pub part: usize,
    pub weight: f64,
}

/// Terms whose kernels are powers of one: exp(−2s) is the square of exp(−s).
pub(super) struct Family {
    pub gram: Box<dyn Gram>,
    /// The terms of the kernel itself, of its square, of its fourth power, and so on.
    pub powers: Vec<Vec<Place>>,
}

/// exp(−|a − b|) for a = rate × (feature − centre).
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub feature: usize,
    pub centre: f64,
    pub rate: f64,
    pub place: Place,
}

/// The terms of some kernels, on one set of sources.
#[derive(Default)]
pub(super) struct Terms {
    pub families: Vec<Family>,
    pub columns: Vec<Column>,
    /// Dot products of mapped points.
    pub dots: Vec<(Arc<LinearMap>, Place)>,
}

/// A kernel that is no sum, after any map.
struct Term {
    kernel: SharedKernel,
    map: Option<Arc<LinearMap>>,
    place: Place,
}

impl Term {
    /// Its metric and scale, if it is exp(−scale × metric).
    fn decay(&self) -> Option<(Metric, f64)> {
        let shape = self.kernel.known_properties().shape?;
        (shape.profile == Profile::Decay).then_some((shape.metric, shape.scale))
    }

    fn as_column(&self, sources: &Points) -> Option<Column> {
        let (Metric::Manhattan, scale) = self.decay()? else { return None };
        let [entry] = self.map.as_ref()?.entries() else { return None };
        let feature = entry.feature as usize;
        let values = || sources.rows().map(|row| row.get(feature));
        let least = values().reduce(f64::min)?;
        let most = values().reduce(f64::max)?;
        let column = Column {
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

fn flatten(kernel: &SharedKernel, map: Option<&Arc<LinearMap>>, place: Place, out: &mut Vec<Term>) {
    match kernel.composition() {
        Composition::Sum { factor, parts }
        | Composition::Product { factor, parts: parts @ [_] } => {
            let place = Place { weight: place.weight * factor, ..place };
            parts.iter().for_each(|part| flatten(part, map, place, out));
        }
        Composition::Mapped { map: own, kernel } if map.is_none() => {
            flatten(kernel, Some(own), place, out);
        }
        _ => out.push(Term { kernel: kernel.clone(), map: map.cloned(), place }),
    }
}

impl Terms {
    /// Sorts the terms of kernels on vectors. Each kernel is multiplied by `weight`.
    pub fn of_points(kernels: &[SharedKernel], weight: f64, sources: &Points) -> Result<Self> {
        let mut all = Vec::new();
        for (part, kernel) in kernels.iter().enumerate() {
            flatten(kernel, None, Place { part, weight }, &mut all);
        }
        // The widest of a family comes first, and leads it.
        let scale = |term: &Term| term.decay().map_or(0.0, |decay| decay.1);
        all.sort_by(|a, b| scale(a).total_cmp(&scale(b)));

        let mut terms = Self::default();
        let mut leaders: Vec<Term> = Vec::new();
        for term in all {
            let join =
                |(family, leader): (usize, &Term)| Some((family, leader.squarings_to(&term)?));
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
                let gram = match &term.map {
                    Some(map) => bind_mapped(&term.kernel, map, sources)?,
                    None => bind(&term.kernel, &sources.clone().into()),
                };
                terms.families.push(Family { gram, powers: vec![vec![term.place]] });
                leaders.push(term);
            }
        }
        Ok(terms)
    }

    /// Kernels on other inputs share nothing.
    pub fn apart<T: Input>(kernels: &[SharedKernel<T>], weight: f64, sources: &Batch<T>) -> Self {
        let family = |(part, kernel)| Family {
            gram: bind(kernel, sources),
            powers: vec![vec![Place { part, weight }]],
        };
        Self { families: kernels.iter().enumerate().map(family).collect(), ..Self::default() }
    }
}
