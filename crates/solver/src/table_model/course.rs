//! The rows that a table model learns from.

use rkbs_kernel::{Points, Warning, WarningKind};

use crate::Ties;
use crate::spread::lone_rows;
use crate::svm::tasks::Task;

/// A period is about as long as a fold in time.
const PERIODS: usize = 10;

/// What is to be learned about each row.
#[derive(Clone)]
pub(crate) enum Aim {
    Classes { of_row: Vec<u32>, count: usize },
    Values(Vec<f64>),
}

impl Aim {
    /// The functions that it takes.
    pub fn outputs(&self) -> usize {
        match self {
            Self::Classes { count: count @ 3.., .. } => *count,
            _ => 1,
        }
    }

    /// A row's value, or the number of its class.
    pub fn of_row(&self, row: usize) -> f64 {
        match self {
            Self::Classes { of_row, .. } => of_row[row].into(),
            Self::Values(values) => values[row],
        }
    }

    /// Each row's class. A regression has a single one.
    pub fn strata(&self) -> Vec<u32> {
        match self {
            Self::Classes { of_row, .. } => of_row.clone(),
            Self::Values(values) => vec![0; values.len()],
        }
    }
}

/// Rows of a table as they were given, all with some weight.
pub(crate) struct Course {
    pub points: Points,
    pub aim: Aim,
    pub weights: Vec<f64>,
    /// Rows with the same number are held out together.
    pub units: Vec<u32>,
    pub ties: Ties,
}

fn pick<V: Copy>(values: &[V], rows: &[usize]) -> Vec<V> {
    rows.iter().map(|&row| values[row]).collect()
}

/// The weights without those of targets that stand alone, whose squared errors would outweigh all
/// others, and a warning if there are any.
pub(crate) fn without_lone_targets(
    targets: &[f64],
    weights: &[f64],
) -> (Vec<f64>, Option<Warning>) {
    let weighted = Vec::from_iter((0..targets.len()).filter(|&row| weights[row] > 0.0));
    let lone = pick(&weighted, &lone_rows(&pick(targets, &weighted)));
    let mut weights = weights.to_vec();
    lone.iter().for_each(|&row| weights[row] = 0.0);
    (weights, lone_targets_warning(lone.len(), lone.first().map(|&row| targets[row])))
}

pub(crate) fn lone_targets_warning(count: usize, example: Option<f64>) -> Option<Warning> {
    let example = example.map(|target| format!(" such as {target},")).unwrap_or_default();
    let message = format!(
        "the model leaves out {count} of the targets,{example} which lie far from all others"
    );
    let warning = Warning::new(WarningKind::Targets, message);
    (count > 0).then(|| warning.hint("check whether they are mistakes"))
}

impl Course {
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn gather(&self, rows: &[usize]) -> Self {
        let aim = match &self.aim {
            Aim::Classes { of_row, count } => {
                Aim::Classes { of_row: pick(of_row, rows), count: *count }
            }
            Aim::Values(values) => Aim::Values(pick(values, rows)),
        };
        let (weights, units) = (pick(&self.weights, rows), pick(&self.units, rows));
        let points = self.points.gather(rows.iter().copied());
        Self { points, aim, weights, units, ties: self.ties.gather(rows) }
    }

    /// The ways to leave rows out while the kernel is learned: by unit, by period, or both in turn.
    pub fn groupings(&self) -> Vec<Vec<u32>> {
        let periods = self.ties.periods(PERIODS);
        let units = (periods.is_none() || self.ties.has_groups()).then(|| self.units.clone());
        units.into_iter().chain(periods).collect()
    }

    pub fn mean_weight(&self) -> f64 {
        self.weights.iter().map(|weight| weight / self.len() as f64).sum()
    }

    /// For each function, what it should tell: the value, or 1 in a class and 0 outside it. Two classes
    /// have one function, for the later.
    pub fn targets(&self) -> Vec<Vec<f64>> {
        match &self.aim {
            Aim::Values(values) => vec![values.clone()],
            Aim::Classes { of_row, count } => (u32::from(*count == 2)..*count as u32)
                .map(|class| of_row.iter().map(|&own| f64::from(own == class)).collect())
                .collect(),
        }
    }

    /// The task of each function, where each class goes against the rest.
    pub fn tasks(&self) -> impl Iterator<Item = Task> {
        self.targets().into_iter().map(|mut targets| {
            if matches!(self.aim, Aim::Classes { .. }) {
                targets.iter_mut().for_each(|target| *target = 2.0 * *target - 1.0);
            }
            Task { rows: (0..self.len() as u32).collect(), targets, weights: self.weights.clone() }
        })
    }

    /// The [`targets`](Self::targets) less their means, over their common deviation, and that deviation.
    pub fn standard_targets(&self) -> (Vec<Vec<f64>>, f64) {
        let (mut targets, total) = (self.targets(), self.weights.iter().sum::<f64>());
        let mean = |of: &dyn Fn(usize) -> f64| -> f64 {
            self.weights.iter().enumerate().map(|(row, weight)| weight / total * of(row)).sum()
        };
        for values in &mut targets {
            let centre = mean(&|row| values[row]);
            values.iter_mut().for_each(|value| *value -= centre);
        }
        // In units of the largest, so that no square overflows.
        let unit = targets.iter().flatten().fold(f64::MIN_POSITIVE, |most, it| it.abs().max(most));
        let variances = targets.iter().map(|values| mean(&|row| (values[row] / unit).powi(2)));
        let deviation = unit * (variances.sum::<f64>() / targets.len() as f64).sqrt();
        let deviation = if deviation.is_normal() { deviation } else { 1.0 };
        targets.iter_mut().flatten().for_each(|value| *value /= deviation);
        (targets, deviation)
    }
}
