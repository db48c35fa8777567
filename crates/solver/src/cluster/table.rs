//! The table model in cells, across machines. Each step here is one task, which can be run again.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use rkbs_kernel::{Cell, Points, Result, Schema};
use serde::{Deserialize, Serialize};

use crate::control::Control;
use crate::memory::default_cache_mb;
use crate::model::Piece;
use crate::plan::cell_fit::FOLDS;
use crate::table_model::cells::{Layout, Load, Rehearsed, Role};
use crate::table_model::{Aim, Course, check_size};
use crate::training::Options;
use crate::{CellFit, Class, Examples, Observer, Plan, Scaling, Solve, Targets, Ties};

/// If fewer than this share of the rows differ, and they are no copies, they are equal by chance.
const LEAST_DISTINCT: f64 = 0.9;

/// What a worker needs for its part in the fit.
#[derive(Serialize, Deserialize)]
pub struct Brief {
    /// What every cell shares.
    pub layout: Layout,
    /// What the columns mean.
    pub schema: Schema,
    /// How many there are.
    pub columns: usize,
    /// For each of the leader's labels, its class, unless it is left out. A regression has none.
    classes: Vec<Option<u32>>,
    /// Whether a row's cells decide if it is held out, so that its copies are too. If not, its place does.
    holds_by_content: bool,
    tolerance: f64,
    max_iterations: Option<u64>,
    cache_mb: Option<f64>,
}

/// The same on every machine, whatever codes it gave the levels.
fn digest(points: &Points, row: usize) -> u64 {
    let mut hasher = DefaultHasher::new();
    for column in 0..points.features() {
        match points.cell(column, points.row(row).get(column)) {
            Cell::Number(number) => (number + 0.0).to_bits().hash(&mut hasher),
            Cell::Level(name) => name.hash(&mut hasher),
            Cell::Missing => column.hash(&mut hasher),
        }
    }
    hasher.finish()
}

/// Whether a row at this place in its block may be held out for its place. The sample has no such row.
pub fn is_reserved(place: usize) -> bool {
    place % FOLDS == FOLDS - 1
}

impl Brief {
    /// Learns from a `sample` of so many `rows`, whose weights add up to those of all. Workers know each
    /// of the `labels` by its position.
    pub fn lead<L: Class>(
        plan: &Plan<L>,
        sample: &Examples<L>,
        labels: &[L],
        rows: usize,
    ) -> Result<(CellFit<L>, Self)> {
        plan.validate()?;
        let (plan, (mut sample, _)) = (plan.resolve(sample), sample.tamed());
        let (course, kept) = plan.course(&sample)?;
        check_size(plan.table_cell_rows(rows).unwrap_or(rows), labels.len())?;
        let digests = Vec::from_iter((0..course.len()).map(|row| digest(&course.points, row)));
        let units = course.units.iter().max().map_or(0.0, |&last| f64::from(last) + 1.0);
        let holds_by_content =
            HashSet::<&u64>::from_iter(&digests).len() as f64 >= LEAST_DISTINCT * units;
        if holds_by_content {
            let (strata, mut seen) = (course.aim.strata(), HashSet::new());
            // The first row of each class stays in any case.
            let stays = |&row: &usize| {
                seen.insert(strata[row]) || !digests[row].is_multiple_of(FOLDS as u64)
            };
            let learned = Vec::from_iter((0..course.len()).filter(stays).map(|row| kept[row]));
            sample = sample.gather(&learned);
            sample
                .weights
                .iter_mut()
                .for_each(|weight| *weight *= course.len() as f64 / learned.len() as f64);
        }
        let (tolerance, max_iterations, cache_mb) =
            (plan.options().tolerance, plan.max_iterations, plan.cache_mb);
        let fit = CellFit::new(plan, sample, rows)?;
        let class =
            |label: &L| fit.lesson.labels().binary_search(label).ok().map(|class| class as u32);
        let (layout, classes) = (fit.layout.clone(), labels.iter().map(class).collect());
        let (schema, columns) =
            (course.points.schema().cloned().unwrap_or_default(), course.points.features());
        Ok((
            fit,
            Self {
                layout,
                schema,
                columns,
                classes,
                holds_by_content,
                tolerance,
                max_iterations,
                cache_mb,
            },
        ))
    }

    fn options(&self, observer: impl Observer) -> Options {
        Options {
            scaling: Scaling::None,
            control: Control { threads: 0, observer: Some(Arc::new(observer)) },
            tolerance: self.tolerance,
            max_iterations: self.max_iterations,
            cache_mb: self.cache_mb.unwrap_or_else(default_cache_mb),
            probability: false,
            seed: 0,
        }
    }

    /// Deals one block of rows. The target of a class is the position of its label.
    pub fn deal(
        &self,
        points: Points,
        targets: Vec<f64>,
        weights: &[f64],
        observer: impl Observer,
    ) -> Result<Vec<Load>> {
        let checked = Examples::<()>::new(
            points.clone().into(),
            Targets::Values(targets.clone()),
            Some(weights),
        )?;
        let class = |row: usize| self.classes.get(targets[row] as usize).copied().flatten();
        let counts =
            |&row: &usize| weights[row] > 0.0 && (self.classes.is_empty() || class(row).is_some());
        let rows = Vec::from_iter((0..points.len()).filter(counts));
        let aim = match self.classes.iter().flatten().count() {
            0 => Aim::Values(targets.clone()),
            count => Aim::Classes {
                of_row: (0..points.len()).map(|row| class(row).unwrap_or(0)).collect(),
                count,
            },
        };
        let digests = Vec::from_iter((0..points.len()).map(|row| digest(&points, row)));
        let role = |&row: &usize| {
            let is_held = if self.holds_by_content {
                digests[row].is_multiple_of(FOLDS as u64)
            } else {
                is_reserved(row)
            };
            if is_held { Role::Held } else { Role::Learned }
        };
        let unit = |row: usize| {
            if self.holds_by_content {
                (digests[row] >> u32::BITS) as u32
            } else {
                (row / FOLDS) as u32
            }
        };
        let (roles, units) =
            (Vec::from_iter(rows.iter().map(role)), (0..points.len()).map(unit).collect());
        let course = Course { points, aim, weights: checked.weights, units, ties: Ties::default() };
        self.layout.deal(
            &course.gather(&rows),
            &roles,
            &self.layout.encoder,
            &self.options(observer),
        )
    }

    /// Rehearses one cell.
    pub fn rehearse(&self, load: &Load, observer: impl Observer) -> Result<Rehearsed> {
        let options = &self.options(observer);
        let bytes = options.cache_bytes().min(self.layout.cache_need());
        self.layout.rehearse(load, options, bytes, &|gap| options.control.report(0, 1, gap))
    }

    /// Fits one cell with this factor on C.
    pub fn fit(
        &self,
        load: &Load,
        factor: f64,
        observer: impl Observer,
    ) -> Result<(Piece, Vec<Solve>)> {
        let options = &self.options(observer);
        let bytes = options.cache_bytes().min(self.layout.cache_need());
        self.layout.fit(load, factor, options, bytes, &|gap| options.control.report(0, 1, gap))
    }
}
