//! Finding an earlier model's support vectors among the rows of a new fit.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use rkbs_kernel::{Batch, ErrorKind, Input, Point, Points, Result, Row, Setting, ensure, error};

use crate::class::{pair_number, pairs};
use crate::model::{Core, Functions};
use crate::{Class, Function, Method, Model};

/// A model to start from.
#[derive(Clone)]
pub struct WarmStart<L = (), T: Input = Point> {
    core: Arc<Core<T>>,
    /// The labels of its classes, if it has any.
    pub classes: Vec<L>,
}

/// The coefficient of each training input that has one, in one solve.
pub(crate) type Start = HashMap<u32, f64>;

impl<L: Class, T: Input> From<&Model<L, T>> for WarmStart<L, T> {
    fn from(model: &Model<L, T>) -> Self {
        let classes = if let Model::Classifier(model) = model { model.classes() } else { &[] };
        Self { core: Arc::new(model.core().clone()), classes: classes.to_vec() }
    }
}

impl<L: Class, T: Input> WarmStart<L, T> {
    /// The start of each solve of a fit that has these `classes`, and the `kept` rows of `x`.
    pub(crate) fn starts(
        &self,
        method: Method,
        x: &Batch<T>,
        kept: &[usize],
        classes: &[L],
    ) -> Result<Vec<Option<Start>>> {
        let earlier = self.core.method;
        ensure!(
            earlier.target_kind() == method.target_kind(),
            Parameter,
            (
                format!("{method} cannot take a model of method {earlier} as its "),
                Setting::WarmStart
            )
        );
        let Functions::Expansion(expansion) = &self.core.functions else {
            return Err(error!(Parameter, (Setting::WarmStart, " must be an SVM with a kernel")));
        };
        let is_precomputed = expansion.shared_kernel().known_properties().is_precomputed();
        let rows = match expansion.support().points().filter(|_| !is_precomputed) {
            Some(vectors) => {
                let seen = self.core.prepare(x.clone());
                let seen = seen.map_err(|error| {
                    error.causing(ErrorKind::Data, (Setting::WarmStart, " does not fit"))
                })?;
                locate(vectors, expansion.support_rows(), seen.points().unwrap_or(vectors))
            }
            // Such inputs cannot be compared, so they are taken to have kept their places.
            None => expansion.support_rows().iter().copied().map(Some).collect(),
        };
        let input = |vector: u32| kept.binary_search(&rows[vector as usize]?).ok();
        let start = |function: &Function, sign: f64| -> Start {
            let terms = function.support.iter().zip(&function.coefficients);
            terms
                .filter_map(|(&vector, value)| Some((input(vector)? as u32, sign * value)))
                .collect()
        };
        if classes.is_empty() {
            return Ok(vec![Some(start(&expansion.functions()[0], 1.0))]);
        }
        let place = |label| self.classes.iter().position(|known| known == label);
        let places = Vec::from_iter(classes.iter().map(place));
        let of_pair = |(first, second): (usize, usize)| {
            let (pair, sign) = pair_number(self.classes.len(), places[first]?, places[second]?);
            Some(start(expansion.functions().get(pair)?, sign))
        };
        Ok(pairs(classes.len()).map(of_pair).collect())
    }
}

/// The row of `x` that equals each vector: its `old_row` if that still does, or else one that no
/// other vector has taken.
fn locate(vectors: &Points, old_rows: &[usize], x: &Points) -> Vec<Option<usize>> {
    let digests = Vec::from_iter(vectors.rows().map(digest));
    let stayed = |(&row, &wanted): (&usize, &u64)| {
        (row < x.len() && digest(x.row(row)) == wanted).then_some(row)
    };
    let mut found = Vec::from_iter(old_rows.iter().zip(&digests).map(stayed));
    if found.contains(&None) {
        let mut is_taken = vec![false; x.len()];
        found.iter().flatten().for_each(|&row| is_taken[row] = true);
        let mut others: HashMap<u64, Vec<usize>> = HashMap::new();
        for row in (0..x.len()).rev().filter(|&row| !is_taken[row]) {
            others.entry(digest(x.row(row))).or_default().push(row);
        }
        for (row, wanted) in found.iter_mut().zip(&digests).filter(|entry| entry.0.is_none()) {
            *row = others.get_mut(wanted).and_then(Vec::pop);
        }
    }
    found
}

fn digest(row: Row<'_>) -> u64 {
    let mut hasher = DefaultHasher::new();
    row.entries().for_each(|(feature, value)| (feature, value.to_bits()).hash(&mut hasher));
    hasher.finish()
}
