//! The SVMs in Hilbert spaces.

use rkbs_kernel::{Batch, Input, Result, SharedKernel, adapted, gram};

use super::path::Path;
use super::{Estimator, common_items, kernel_with};
use crate::model::votes;
use crate::selection::Evidence;
use crate::selection::defaults::{
    LENGTHS, PENALTIES, largest_nu, multiples, penalty_unit, with_kernel_scale,
};
use crate::selection::grid::{Grid, key};
use crate::selection::judge::Answers;
use crate::selection::trials::{Fold, Rows, Trial};
use crate::svm::ClassPairs;
use crate::svm::fit::Whole;
use crate::svm::formulation::Formulation;
use crate::training::{ClassWeights, Classes, Training, row_weights};
use crate::{Class, Classifier, NuSvc, NuSvr, Regressor, Svc, Svr};

/// The items that the four SVMs have alike, given the builder method for each of their parameters.
macro_rules! svm_items {
    ($formulation:expr; $($parameter:ident),+) => {
        type Input = T;

        const PATH: &'static str = [$(stringify!($parameter)),+][0];

        common_items!();

        fn with_parameter(mut self, name: &str, value: f64) -> Result<Self> {
            match key(name).as_str() {
                $(stringify!($parameter) => self = self.$parameter(value),)+
                key => self.kernel = kernel_with(&self.kernel, key, value)?,
            }
            Ok(self)
        }

        fn validate(&self) -> Result<()> {
            $formulation(self).validate().and(self.options.validate()).and(self.kernel.validate())
        }

        fn cache_need(&self, x: &Batch<T>) -> usize {
            cache_need(&self.kernel, x)
        }
    };
}

macro_rules! classifier {
    ($estimator:ident, $parameter:ident) => {
        impl<L: Class, T: Input> Estimator for $estimator<L, T> {
            type Target = L;
            type Model = Classifier<L, T>;

            svm_items!(|svm: &Self| svm.formulation; $parameter);

            fn default_grid(&self, scaled: &Batch<T>, rows: &Rows<T, L>) -> Result<Grid> {
                let grid = match self.formulation {
                    Formulation::Svc { .. } => Grid::default()
                        .with_open_ends("C", multiples(penalty_unit(&self.kernel, scaled)?, &PENALTIES)),
                    Formulation::NuSvc { .. } => nu_grid(rows, &self.class_weights)?,
                    _ => Grid::default(),
                };
                with_kernel_scale(grid, &self.kernel, scaled, &LENGTHS)
            }

            fn try_path(path: &[Self], fold: &Fold<T, L>) -> Result<Vec<Result<Trial<L>>>> {
                let (first, formulations) = (&path[0], path.iter().map(|svm| svm.formulation));
                let path = Path::new(&first.kernel, formulations.collect(), &first.options);
                classify(path, &first.class_weights, fold)
            }
        }
    };
}

classifier!(Svc, c);
classifier!(NuSvc, nu);

macro_rules! regressor {
    ($estimator:ident, $parameter:ident, $values:expr) => {
        impl<T: Input> Estimator for $estimator<T> {
            type Target = f64;
            type Model = Regressor<T>;

            svm_items!(Self::formulation; c, $parameter);

            fn default_grid(&self, scaled: &Batch<T>, rows: &Rows<T, f64>) -> Result<Grid> {
                let unit = crate::spread::spread(&rows.y, &rows.weights);
                let penalties = multiples(unit * penalty_unit(&self.kernel, scaled)?, &PENALTIES[..4]);
                let grid = with_kernel_scale(Grid::default().with_open_ends("C", penalties), &self.kernel, scaled, &LENGTHS)?;
                Ok(grid.with(stringify!($parameter), $values(unit)))
            }

            fn try_path(path: &[Self], fold: &Fold<T, f64>) -> Result<Vec<Result<Trial<f64>>>> {
                let (first, formulations) = (&path[0], path.iter().map(Self::formulation));
                regress(Path::new(&first.kernel, formulations.collect(), &first.options), fold)
            }
        }
    };
}

regressor!(Svr, epsilon, |unit| multiples(unit, &[0.3, 0.1, 0.03]));
regressor!(NuSvr, nu, |_| [0.2, 0.5, 0.8]);

/// A kernel that the data does not suit needs nothing: each fold will say what is wrong.
pub(super) fn cache_need<T: Input>(kernel: &SharedKernel<T>, x: &Batch<T>) -> usize {
    adapted(kernel, x).map_or(0, |kernel| crate::smo::cache_need(&*gram::bind(&kernel, x), x.len()))
}

fn classes<L: Class, T>(rows: &Rows<T, L>, by_class: &ClassWeights<L>) -> Result<Classes<L>> {
    Classes::new(rows.y.len(), &rows.y, Some(&rows.weights), by_class)
}

fn nu_grid<L: Class, T>(rows: &Rows<T, L>, by_class: &ClassWeights<L>) -> Result<Grid> {
    let Classes { of_row, weights, .. } = classes(rows, by_class)?;
    let shares = [0.7, 0.4, 0.2, 0.1, 0.05];
    Ok(Grid::default().with("nu", multiples(largest_nu(&of_row, &weights), &shares)))
}

fn classify<L: Class, T: Input>(
    path: Path<'_, T>,
    by_class: &ClassWeights<L>,
    fold: &Fold<T, L>,
) -> Result<Vec<Result<Trial<L>>>> {
    let classes = classes(&fold.training, by_class)?;
    let bound = path.bind(|scaling| classes.training(fold.training.x.clone(), scaling))?;
    let Classes { labels, of_row, .. } = classes;
    let tasks = ClassPairs::new(&labels, &bound.training.kept(&of_row), &bound.training.weights);
    let solved = path.solve(&bound, &tasks)?;
    let (x, count) = (&fold.held_out, labels.len());
    if fold.metric.evidence() == Evidence::Scores {
        let answers = |scores| Answers::Scored { classes: labels.clone(), scores };
        return match count {
            2 => solved.answer(x, 1, &|value, out| out[0] = value[0], answers),
            _ => solved.answer(x, count, &votes::scores, answers),
        };
    }
    let vote = |values: &[f64], out: &mut [f64]| {
        let mut scores = vec![0.0; count];
        votes::scores(values, &mut scores);
        out[0] = votes::best(&scores) as f64;
    };
    solved.answer(x, 1, &vote, |winners| {
        Answers::Predicted(winners.iter().map(|&class| labels[class as usize].clone()).collect())
    })
}

fn regress<T: Input>(path: Path<'_, T>, fold: &Fold<T, f64>) -> Result<Vec<Result<Trial<f64>>>> {
    let Rows { x, y, weights } = &fold.training;
    let weights = row_weights(x.len(), y.len(), Some(weights))?;
    let bound = path.bind(|scaling| Training::new(x.clone(), weights, scaling))?;
    let task = Whole { targets: bound.training.kept(y), weights: &bound.training.weights };
    let solved = path.solve(&bound, &task)?;
    solved.answer(&fold.held_out, 1, &|value, out| out[0] = value[0], Answers::Predicted)
}
