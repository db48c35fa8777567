//! The columns that moved one row's answer: Shapley values, from walks that turn each of the model's
//! background rows into the row, a column at a time.

use std::collections::{BTreeMap, BTreeSet};

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use rkbs_kernel::{Point, Points, Result, Row, Samples, SparseBuilder, ensure, error};

use super::importance::{WEIGHTY_COLUMNS, faint_columns};
use super::probes::{Crossing, Probes, Query, crossings};
use crate::model::Core;
use crate::{Class, Classifier, Detector, Model, Regressor};

const MOST_REASONS: usize = 2000;
/// So many columns get a step of their own in a walk. All others move in one.
const LEADERS: usize = 24;
/// Past this many columns each answer costs more, so that fewer do.
const MANY_COLUMNS: usize = 256;
const LEADERS_OF_MANY: usize = 10;

/// Why a row got its answer, which is the baseline plus the leading effects plus the rest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reasons {
    /// The mean answer for rows that are typical of the training data.
    pub baseline: f64,
    /// The largest in size first.
    pub leading: Vec<Reason>,
    /// The effect of all other columns.
    pub rest: f64,
}

/// What one column did to a row's answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reason {
    /// The column's position, from 0.
    pub column: usize,
    /// Its name in the model's schema, or else `x1`, `x2` and so on.
    pub name: String,
    /// How far it moved the answer, up or down.
    pub effect: f64,
}

impl Regressor {
    /// For each row, the `count` columns that moved its prediction most, or all if there are fewer.
    pub fn reasons(&self, x: &Points, count: usize) -> Result<Vec<Reasons>> {
        Reasoner::new(&self.core, count)?.of_rows(x, |_| None)
    }
}

impl Detector {
    /// For each row, the `count` columns that moved its [score](Self::scores) most, or all if there are
    /// fewer. Those that make it an outlier have negative effects.
    pub fn reasons(&self, x: &Points, count: usize) -> Result<Vec<Reasons>> {
        Reasoner::new(&self.core, count)?.of_rows(x, |_| None)
    }
}

impl<L: Class> Classifier<L> {
    /// For each row, the `count` columns that moved its [score](Self::scores) most, or all if there are
    /// fewer. Past two classes the score is −ln Σ exp(−lead), over the predicted class's
    /// [lead](Self::pair_scores) on each other. In a table model that is the logarithm of its odds.
    pub fn reasons(&self, x: &Points, count: usize) -> Result<Vec<Reasons>> {
        let (reasoner, classes) = (Reasoner::new(&self.core, count)?, self.classes.len());
        let is_open = classes > 2 && !x.is_empty();
        let winners = if is_open { self.predict_indices(x)? } else { Vec::new() };
        reasoner.of_rows(x, |row| Some((*winners.get(row)?, classes)))
    }
}

impl<L: Class> Model<L> {
    /// The reasons of the [classifier](Classifier::reasons), [regressor](Regressor::reasons) or
    /// [detector](Detector::reasons).
    pub fn reasons(&self, x: &Points, count: usize) -> Result<Vec<Reasons>> {
        match self {
            Self::Classifier(model) => model.reasons(x, count),
            Self::Regressor(model) => model.reasons(x, count),
            Self::Detector(model) => model.reasons(x, count),
        }
    }
}

struct Reasoner<'a> {
    core: &'a Core<Point>,
    count: usize,
    most_leaders: usize,
    background: Points,
    /// The mean of the background, as one row.
    centre: Points,
    /// The columns that may not lead.
    faint: BTreeSet<usize>,
}

impl<'a> Reasoner<'a> {
    fn new(core: &'a Core<Point>, asked: usize) -> Result<Self> {
        ensure!(
            (1..=MOST_REASONS).contains(&asked),
            Parameter,
            "the number of reasons must lie from 1 to {MOST_REASONS}, but is {asked}"
        );
        let (count, background) = (asked.min(core.features), core.background()?);
        let (mut means, mut centre) = (BTreeMap::<usize, f64>::new(), SparseBuilder::default());
        for (feature, value) in background.rows().flat_map(Row::entries) {
            *means.entry(feature).or_default() += value / background.len() as f64;
        }
        means.into_iter().for_each(|(feature, mean)| centre.push(feature as u32, mean));
        centre.end_row();
        let centre = centre.finish(background.features())?;
        let usual = if core.features > MANY_COLUMNS { LEADERS_OF_MANY } else { LEADERS };
        let most_leaders = usual.max(2 * count);
        let faint = faint_columns(core, WEIGHTY_COLUMNS.max(most_leaders));
        Ok(Self { core, count, most_leaders, background, centre, faint })
    }

    fn of_rows(
        &self,
        x: &Points,
        class: impl Fn(usize) -> Option<(usize, usize)> + Sync,
    ) -> Result<Vec<Reasons>> {
        if x.is_empty() {
            return Ok(Vec::new());
        }
        let x = self.core.prepare(x.batch())?;
        let x = x.points().ok_or_else(|| error!(Data, "reasons need points"))?;
        let of_row = |row: usize| {
            // A sparse row may have features that training had not.
            let (known, features) = (self.background.features(), x.row(row));
            let width = features.entries().last().map_or(known, |last| known.max(last.0 + 1));
            let is_sparse = self.background.is_sparse() || width > known;
            self.of_row(features, Query { core: self.core, class: class(row), width, is_sparse })
        };
        (0..x.len()).into_par_iter().map(of_row).collect()
    }

    fn of_row(&self, row: Row<'_>, query: Query<'_>) -> Result<Reasons> {
        let mut paths =
            Vec::from_iter(self.background.rows().map(|from| crossings(self.core, from, row)));
        let leaders = self.leaders(row, &paths, query)?;
        for crossing in paths.iter_mut().flatten() {
            crossing.group = leaders.binary_search(&crossing.group).unwrap_or(leaders.len());
        }
        let (baseline, effects) = walk(&paths, leaders.len() + 1, query)?;

        // Columns in which all rows agree have no effect, and only fill the list.
        let idle = (0..).filter(|column| leaders.binary_search(column).is_err());
        let mut ranked = Vec::from_iter(leaders.iter().copied().zip(effects.iter().copied()));
        ranked
            .extend(idle.map(|column| (column, 0.0)).take(self.count.saturating_sub(ranked.len())));
        ranked.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let others = ranked.split_off(self.count);
        let rest = others.iter().fold(effects[leaders.len()], |rest, other| rest + other.1);
        let reason = |(column, effect): (usize, f64)| Reason {
            column,
            name: self.core.schema.name_of(column),
            effect,
        };
        Ok(Reasons { baseline, leading: ranked.into_iter().map(reason).collect(), rest })
    }

    /// The columns that are worth a step of their own, in rising order. Each is tried alone at both
    /// ends of the way, since an answer may be flat at either, as it is around an outlier.
    fn leaders(
        &self,
        row: Row<'_>,
        paths: &[Vec<Crossing>],
        query: Query<'_>,
    ) -> Result<Vec<usize>> {
        let mut differing = BTreeMap::<usize, Vec<usize>>::new();
        for (at, path) in paths.iter().enumerate() {
            for column in moving(path).into_iter().filter(|column| !self.faint.contains(column)) {
                differing.entry(column).or_default().push(at);
            }
        }
        if differing.len() <= self.most_leaders {
            return Ok(differing.into_keys().collect());
        }
        let (central, mut probes) =
            (crossings(self.core, self.centre.row(0), row), Probes::new(query));
        probes.add(&central, |_| false)?;
        probes.add(&central, |_| true)?;
        for (&column, others) in &differing {
            probes.add(&central, |group| group == column)?;
            probes.add(&paths[others[column % others.len()]], |group| group != column)?;
        }
        let answers = probes.finish()?;
        let size = |((&column, others), tried): ((&usize, &Vec<usize>), &[f64])| {
            let share = others.len() as f64 / paths.len() as f64;
            (column, (tried[0] - answers[0]).abs() + share * (tried[1] - answers[1]).abs() / 2.0)
        };
        let mut sizes = Vec::from_iter(differing.iter().zip(answers[2..].chunks(2)).map(size));
        sizes.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut leaders = Vec::from_iter(sizes[..self.most_leaders].iter().map(|it| it.0));
        leaders.sort_unstable();
        Ok(leaders)
    }
}

/// The groups that change on a path, in rising order.
fn moving(path: &[Crossing]) -> BTreeSet<usize> {
    path.iter().filter(|it| it.from != it.to).map(|it| it.group).collect()
}

/// The mean answer at the start of the paths, and the mean change at each group's step.
///
/// Each path is walked in some order and in its reverse, so that two groups share evenly what they only
/// do together.
fn walk(paths: &[Vec<Crossing>], groups: usize, query: Query<'_>) -> Result<(f64, Vec<f64>)> {
    let (mut random, mut probes) = (ChaCha8Rng::seed_from_u64(0), Probes::new(query));
    let mut orders = Vec::new();
    probes.add(&paths[0], |_| true)?;
    for path in paths {
        let mut order = Vec::from_iter(moving(path));
        order.shuffle(&mut random);
        let mut places = vec![0; groups];
        order.iter().enumerate().for_each(|(place, &group)| places[group] = place);
        probes.add(path, |_| false)?;
        for steps in 1..order.len() {
            probes.add(path, |group| places[group] < steps)?;
            probes.add(path, |group| places[group] >= steps)?;
        }
        orders.push(order);
    }
    let mut answers = probes.finish()?.into_iter();
    let mut next = || answers.next().expect("each probe has an answer");
    let (end, share) = (next(), 1.0 / paths.len() as f64);
    let (mut baseline, mut effects) = (0.0, vec![0.0; groups]);
    for order in orders {
        let start = next();
        baseline += share * start;
        // The reverse walk is read from its end, so that both meet the groups in one order.
        let mut before = [start, end];
        for (place, &group) in order.iter().enumerate() {
            let after = if place + 1 < order.len() { [next(), next()] } else { [end, start] };
            effects[group] += share * ((after[0] - before[0]) + (before[1] - after[1])) / 2.0;
            before = after;
        }
    }
    Ok((baseline, effects))
}
