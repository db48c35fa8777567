//! What ties rows together, and the folds that respect it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rkbs_kernel::{Kind, Points, Result, Setting, Warning, WarningKind, ensure};

use crate::copies::copies;
use crate::encode::kind_of;
use crate::folds::{Folds, shuffled_rows};

/// Folds in time share this later part of the rows among them.
const LATER_SHARE: f64 = 0.5;

/// The group and the time of each row, if it has them.
#[derive(Clone, Debug, Default)]
pub struct Ties {
    groups: Option<Arc<[u32]>>,
    times: Option<Arc<[f64]>>,
}

/// Numbers values from 0, in the order in which they first come.
fn numbered<V: Ord>(values: impl IntoIterator<Item = V>) -> Vec<u32> {
    let mut numbers = BTreeMap::new();
    let number = |value| {
        let next = numbers.len() as u32;
        *numbers.entry(value).or_insert(next)
    };
    values.into_iter().map(number).collect()
}

impl Ties {
    /// The same, with a group for each row.
    pub fn grouped<G: Ord>(self, groups: impl IntoIterator<Item = G>) -> Self {
        Self { groups: Some(numbered(groups).into()), ..self }
    }

    /// The same, with a time for each row.
    pub fn timed(self, times: impl IntoIterator<Item = f64>) -> Self {
        Self { times: Some(times.into_iter().collect()), ..self }
    }

    /// The setting that gave the first of them, if there are any.
    pub fn setting(&self) -> Option<Setting> {
        self.groups.as_ref().map(|_| Setting::Group).or(self.times.as_ref().map(|_| Setting::Time))
    }

    pub(crate) fn has_groups(&self) -> bool {
        self.groups.is_some()
    }

    pub(crate) fn times(&self) -> Option<&[f64]> {
        self.times.as_deref()
    }

    pub(crate) fn check(&self, rows: usize) -> Result<()> {
        let counts = [
            ("groups", self.groups.as_deref().map(<[_]>::len)),
            ("times", self.times().map(<[_]>::len)),
        ];
        for (name, count) in counts.map(|(name, count)| (name, count.unwrap_or(rows))) {
            ensure!(count == rows, Data, "there are {count} {name} for {rows} rows");
        }
        let is_sound = self.times().unwrap_or_default().iter().all(|time| time.is_finite());
        ensure!(is_sound, Data, "every row needs a finite time");
        Ok(())
    }

    pub(crate) fn gather(&self, rows: &[usize]) -> Self {
        Self {
            groups: self.groups.as_ref().map(|all| rows.iter().map(|&row| all[row]).collect()),
            times: self.times().map(|all| rows.iter().map(|&row| all[row]).collect()),
        }
    }

    /// The *unit* of each of this many rows, counted from 0: its group, joined with those of its copies.
    pub(crate) fn units(
        &self,
        rows: usize,
        points: Option<&Points>,
        agree: &dyn Fn(usize, usize) -> bool,
    ) -> Vec<u32> {
        let groups = self
            .groups
            .as_ref()
            .map_or_else(|| (0..rows as u32).collect(), |it| numbered(it.iter()));
        // Each group points to one that it has joined, or to itself.
        let mut joined = Vec::from_iter(0..rows);
        let root = |joined: &mut [usize], row: usize| {
            let mut group = groups[row] as usize;
            while joined[group] != group {
                joined[group] = joined[joined[group]];
                group = joined[group];
            }
            group
        };
        for set in points.iter().flat_map(|points| copies(points, agree)) {
            for &row in &set[1..] {
                let [first, other] = [set[0], row].map(|row| root(&mut joined, row));
                joined[other] = first;
            }
        }
        numbered((0..rows).map(|row| root(&mut joined, row)))
    }

    /// Folds that keep each unit together and, with times, hold out rows that are later than those
    /// they learn from, the latest first. `None` if nothing ties the rows. Units are dealt evenly
    /// within the `strata` of their rows, and the `spared` rows are never held out.
    pub(crate) fn folds(
        &self,
        units: &[u32],
        strata: &[u32],
        spared: &[usize],
        count: usize,
        seed: u64,
    ) -> Result<Option<Folds>> {
        let rows = units.len();
        let unit_count = units.iter().max().map_or(0, |&last| last as usize + 1);
        if unit_count == rows && self.times.is_none() {
            return Ok(None);
        }
        ensure!(
            unit_count > 1,
            Data,
            ("all rows are in one group, so none can be held out; check ", Setting::Group)
        );
        let count =
            if self.has_groups() || self.times.is_none() { count.min(unit_count) } else { count };
        let fold_of_unit = dealt(units, unit_count, strata, count, seed);
        let (spared, cuts) = (HashSet::<&usize>::from_iter(spared), self.cuts(count)?);
        let split = |fold: usize| {
            let is_dealt = |row: usize| fold_of_unit[units[row] as usize] == fold;
            let is_held = |&row: &usize| match self.times() {
                None => is_dealt(row),
                Some(times) => {
                    (cuts[fold + 1]..cuts[fold]).contains(&times[row])
                        && (is_dealt(row) || !self.has_groups())
                }
            };
            let held =
                Vec::from_iter((0..rows).filter(|row| is_held(row) && !spared.contains(row)));
            let held_units = HashSet::<u32>::from_iter(held.iter().map(|&row| units[row]));
            let is_earlier =
                |row: usize| self.times().is_none_or(|times| times[row] < cuts[fold + 1]);
            let learned = Vec::from_iter(
                (0..rows).filter(|&row| is_earlier(row) && !held_units.contains(&units[row])),
            );
            (!held.is_empty() && !learned.is_empty()).then_some((learned, held))
        };
        let splits = Vec::from_iter((0..count).filter_map(split));
        ensure!(
            !splits.is_empty(),
            Data,
            "no rows can be held out from the groups and times of the others"
        );
        Folds::from_splits(rows, splits).map(Some)
    }

    /// Each row's fold, where every row must be held out once. Without groups, times make whole
    /// periods the units.
    pub(crate) fn fold_numbers(
        &self,
        units: Vec<u32>,
        strata: &[u32],
        count: usize,
        seed: u64,
    ) -> Result<Vec<u32>> {
        let units = numbered(self.periods(count).filter(|_| !self.has_groups()).unwrap_or(units));
        let unit_count = units.iter().max().map_or(0, |&last| last as usize + 1);
        if (2..units.len()).contains(&unit_count) {
            let fold_of_unit = dealt(&units, unit_count, strata, count, seed);
            return Ok(units.iter().map(|&unit| fold_of_unit[unit as usize] as u32).collect());
        }
        let (folds, mut numbers) = (Folds::stratified(strata, count, seed)?, vec![0; strata.len()]);
        for fold in 0..folds.count() {
            folds.held_out(fold).iter().for_each(|&row| numbers[row] = fold as u32);
        }
        Ok(numbers)
    }

    /// The times between the folds, falling from infinity.
    fn cuts(&self, count: usize) -> Result<Vec<f64>> {
        let Some(mut times) = self.times().map(Vec::from) else { return Ok(Vec::new()) };
        times.sort_by(f64::total_cmp);
        let second = times.partition_point(|&time| time <= times[0]);
        ensure!(
            second < times.len(),
            Data,
            ("all rows have the same time, so none is later; check ", Setting::Time)
        );
        let cut = |fold: usize| {
            let later = (LATER_SHARE * (times.len() * fold) as f64 / count as f64).ceil() as usize;
            times[(times.len() - later).max(second)]
        };
        Ok([f64::INFINITY].into_iter().chain((1..=count).map(cut)).collect())
    }

    /// With times, which of `count` equal periods each row lies in.
    pub(crate) fn periods(&self, count: usize) -> Option<Vec<u32>> {
        let mut sorted = Vec::from(self.times()?);
        sorted.sort_by(f64::total_cmp);
        let period = |time: &f64| {
            (sorted.partition_point(|other| other < time) * count / sorted.len()) as u32
        };
        Some(self.times()?.iter().map(period).collect())
    }

    /// A note, if a table with dates is about to be shuffled.
    pub(crate) fn dated_note(&self, points: &Points) -> Option<Warning> {
        let schema = points.schema().filter(|_| self.times.is_none())?;
        let column =
            (0..points.features()).find(|&column| kind_of(points, column) == Kind::Date)?;
        let name = format!("{:?}", schema.name_of(column));
        let message = format!("the score is for shuffled rows, though column {name} holds dates");
        let hint = ("if the model is for later rows, use ", Setting::Time, " for an honest score");
        Some(Warning::new(WarningKind::Assumption, message).hint(hint))
    }
}

/// The fold of each unit. The largest goes first, to the fold that has least of its strata.
fn dealt(units: &[u32], unit_count: usize, strata: &[u32], count: usize, seed: u64) -> Vec<usize> {
    let mut members = vec![Vec::new(); unit_count];
    units
        .iter()
        .zip(strata)
        .for_each(|(&unit, &stratum)| members[unit as usize].push(stratum as usize));
    let mut sizes = vec![0_u32; strata.iter().max().map_or(0, |&last| last as usize + 1)];
    strata.iter().for_each(|&stratum| sizes[stratum as usize] += 1);
    let mut order = shuffled_rows(unit_count, seed);
    order.sort_by_key(|&unit| Reverse(members[unit].len()));
    let (mut shares, mut totals) = (vec![vec![0.0; sizes.len()]; count], vec![0; count]);
    let mut folds = vec![0; unit_count];
    for unit in order {
        let own = &members[unit];
        let load = |fold: usize| {
            own.iter().map(|&it| shares[fold][it] / f64::from(sizes[it])).sum::<f64>()
        };
        let fold =
            (0..count).min_by(|&a, &b| load(a).total_cmp(&load(b)).then(totals[a].cmp(&totals[b])));
        folds[unit] = fold.unwrap_or(0);
        totals[folds[unit]] += own.len();
        own.iter().for_each(|&it| shares[folds[unit]][it] += 1.0 / f64::from(sizes[it]));
    }
    folds
}
