//! Asking a model about rows that are mixed from two others.

use std::collections::BTreeMap;

use rkbs_kernel::{Point, Result, Row, SparseBuilder};

use crate::class::pair_number;
use crate::model::Core;

/// The most values that wait to be evaluated.
const BATCH_VALUES: usize = 1 << 18;

/// A feature that either of two rows has.
pub(super) struct Crossing {
    pub feature: u32,
    /// The features of a group move together. At first it is their column.
    pub group: usize,
    pub from: f64,
    pub to: f64,
}

/// The features of two rows, in rising order.
pub(super) fn crossings(core: &Core<Point>, from: Row<'_>, to: Row<'_>) -> Vec<Crossing> {
    let mut ends = BTreeMap::from_iter(from.entries().map(|(at, value)| (at, [value, 0.0])));
    to.entries().for_each(|(feature, value)| ends.entry(feature).or_default()[1] = value);
    let crossing = |(feature, [from, to]): (usize, [f64; 2])| {
        let group = core.scaler.encoder().column_of(feature);
        Crossing { feature: feature as u32, group, from, to }
    };
    ends.into_iter().map(crossing).collect()
}

/// What is asked of a model.
#[derive(Clone, Copy)]
pub(super) struct Query<'a> {
    pub core: &'a Core<Point>,
    /// Past two classes, the one whose score is meant, and how many there are.
    pub class: Option<(usize, usize)>,
    pub width: usize,
    pub is_sparse: bool,
}

impl Query<'_> {
    /// The value of a model's one function, or the soft minimum of a class's leads over the others.
    /// Where those are logarithms of odds, that is the logarithm of its odds against all.
    fn answer(&self, values: &[f64]) -> f64 {
        let Some((class, classes)) = self.class else { return values[0] };
        let lead = |other| {
            let (pair, sign) = pair_number(classes, other, class);
            sign * values[pair]
        };
        let leads = || (0..classes).filter(|&other| other != class).map(lead);
        let least = leads().fold(f64::INFINITY, f64::min);
        least - leads().map(|lead| (least - lead).exp()).sum::<f64>().ln()
    }
}

/// Collects mixed rows, and evaluates them a batch at a time.
pub(super) struct Probes<'a> {
    query: Query<'a>,
    waiting: SparseBuilder,
    values: usize,
    answers: Vec<f64>,
}

impl<'a> Probes<'a> {
    pub fn new(query: Query<'a>) -> Self {
        Self { query, waiting: SparseBuilder::default(), values: 0, answers: Vec::new() }
    }

    /// Adds the row in which some groups have crossed.
    pub fn add(
        &mut self,
        crossings: &[Crossing],
        has_crossed: impl Fn(usize) -> bool,
    ) -> Result<()> {
        if self.values >= BATCH_VALUES {
            self.evaluate()?;
        }
        for &Crossing { feature, group, from, to } in crossings {
            self.waiting.push(feature, if has_crossed(group) { to } else { from });
        }
        self.waiting.end_row();
        self.values += if self.query.is_sparse { crossings.len() } else { self.query.width };
        Ok(())
    }

    /// The answer for each row in turn.
    pub fn finish(mut self) -> Result<Vec<f64>> {
        self.evaluate().map(|()| self.answers)
    }

    fn evaluate(&mut self) -> Result<()> {
        let query = self.query;
        let rows = std::mem::take(&mut self.waiting).finish(query.width)?;
        let rows = if query.is_sparse { rows } else { rows.to_dense() };
        let answer = |values: &[f64], out: &mut [f64]| out[0] = query.answer(values);
        self.answers.extend(query.core.functions.map_rows(&rows.into(), 1, &answer)?);
        self.values = 0;
        Ok(())
    }
}
