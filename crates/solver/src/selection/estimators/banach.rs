//! The estimators of Banach spaces.

use std::sync::Arc;
use std::time::Instant;

use rkbs_kernel::space::{Parts, Space};
use rkbs_kernel::{Batch, Point, Result, error};

use super::{Estimator, common_items};
use crate::banach::solve_bytes;
use crate::selection::defaults::{multiples, space_penalties, with_space_parameters};
use crate::selection::grid::{Grid, key};
use crate::selection::judge::Judged;
use crate::selection::trials::{Fold, Rows, Trial};
use crate::{BanachParzen, BanachSvc, BanachSvr, Class, Classifier, Regressor};

/// The epsilons of a regression's default grid, in standard deviations of the targets. A sum is
/// costlier, and less sensitive to it.
const EPSILONS: [f64; 2] = [0.2, 0.05];

impl<L: Class> Estimator for BanachSvc<L> {
    type Input = Point;
    type Target = L;
    type Model = Classifier<L>;
    const PATH: &'static str = "c";
    common_items!();

    fn with_parameter(self, name: &str, value: f64) -> Result<Self> {
        match key(name).as_str() {
            "c" => Ok(self.c(value)),
            key => Ok(Self { space: space_with(&self.space, key, value)?, ..self }),
        }
    }

    fn validate(&self) -> Result<()> {
        self.check()
    }

    fn default_grid(&self, scaled: &Batch, _rows: &Rows<Point, L>) -> Result<Grid> {
        let grid = Grid::default().with_open_ends("C", space_penalties(&self.space, scaled, 1.0)?);
        Ok(with_space_parameters(grid, &self.space, scaled))
    }

    fn cache_need(&self, x: &Batch) -> usize {
        solve_bytes(&self.space, x.len())
    }

    fn try_path(path: &[Self], fold: &Fold<Point, L>) -> Result<Vec<Result<Trial<L>>>> {
        let Rows { x, y, weights } = &fold.training;
        let penalties = Vec::from_iter(path.iter().map(|svm| svm.c));
        trials(fold, || path[0].fit_path(x.clone(), y, Some(weights), &penalties))
    }
}

impl Estimator for BanachSvr {
    type Input = Point;
    type Target = f64;
    type Model = Regressor;
    const PATH: &'static str = "c";
    common_items!();

    fn with_parameter(self, name: &str, value: f64) -> Result<Self> {
        match key(name).as_str() {
            "c" => Ok(self.c(value)),
            "epsilon" => Ok(self.epsilon(value)),
            key => Ok(Self { space: space_with(&self.space, key, value)?, ..self }),
        }
    }

    fn validate(&self) -> Result<()> {
        self.check()
    }

    fn default_grid(&self, scaled: &Batch, rows: &Rows<Point, f64>) -> Result<Grid> {
        let unit = crate::spread::spread(&rows.y, &rows.weights);
        let is_table = matches!(self.space.sum_parts(), Some(Parts::Table));
        let penalties =
            space_penalties(&self.space, scaled, if is_table { 0.3 * unit } else { unit })?;
        let grid = with_space_parameters(
            Grid::default().with_open_ends("C", penalties),
            &self.space,
            scaled,
        );
        let epsilons = if self.space.sum_parts().is_some() { &EPSILONS[1..] } else { &EPSILONS };
        Ok(grid.with("epsilon", multiples(unit, epsilons)))
    }

    fn cache_need(&self, x: &Batch) -> usize {
        solve_bytes(&self.space, x.len())
    }

    fn try_path(path: &[Self], fold: &Fold<Point, f64>) -> Result<Vec<Result<Trial<f64>>>> {
        let Rows { x, y, weights } = &fold.training;
        let penalties = Vec::from_iter(path.iter().map(|svm| svm.c));
        trials(fold, || path[0].fit_path(x.clone(), y, Some(weights), &penalties))
    }
}

impl<L: Class> Estimator for BanachParzen<L> {
    type Input = Point;
    type Target = L;
    type Model = Classifier<L>;
    common_items!();

    fn with_parameter(self, name: &str, value: f64) -> Result<Self> {
        Ok(Self { space: space_with(&self.space, &key(name), value)?, ..self })
    }

    fn validate(&self) -> Result<()> {
        self.options.validate()
    }

    fn default_grid(&self, scaled: &Batch, _rows: &Rows<Point, L>) -> Result<Grid> {
        Ok(with_space_parameters(Grid::default(), &self.space, scaled))
    }
}

/// The trials of models that were fitted together, and so share their time equally.
fn trials<Y, M: Judged<Point, Y>>(
    fold: &Fold<Point, Y>,
    fit: impl FnOnce() -> Result<Vec<Result<M>>>,
) -> Result<Vec<Result<Trial<Y>>>> {
    let start = Instant::now();
    let models = fit()?;
    let seconds = start.elapsed().as_secs_f64() / models.len() as f64;
    Ok(models.into_iter().map(|model| Trial::of_model(&model?, fold, seconds)).collect())
}

/// A built-in space with one parameter replaced.
fn space_with(space: &Arc<dyn Space>, key: &str, value: f64) -> Result<Arc<dyn Space>> {
    let known = space.as_builtin().ok_or_else(|| {
        error!(
            Parameter,
            "{key:?} is no parameter of the method, and a custom space has no named ones"
        )
    })?;
    Ok(Arc::new(known.with_parameter(key, value)?))
}
