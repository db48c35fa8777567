//! The classifiers of Banach spaces.

use std::sync::Arc;

use rkbs_kernel::space::Space;
use rkbs_kernel::{Batch, Point, Result, error};

use super::{Estimator, common_items};
use crate::selection::defaults::{PENALTIES, with_space_parameters};
use crate::selection::grid::{Grid, key};
use crate::selection::trials::Rows;
use crate::svm::formulation::Formulation;
use crate::{BanachParzen, BanachSvc, Class, Classifier};

impl<L: Class> Estimator for BanachSvc<L> {
    type Input = Point;
    type Target = L;
    type Model = Classifier<L>;

    common_items!();

    fn with_parameter(self, name: &str, value: f64) -> Result<Self> {
        match key(name).as_str() {
            "c" => Ok(self.c(value)),
            key => Ok(Self { space: space_with(&self.space, key, value)?, ..self }),
        }
    }

    fn validate(&self) -> Result<()> {
        Formulation::Svc { c: self.c }.validate().and(self.options.validate())
    }

    fn default_grid(&self, scaled: &Batch, _rows: &Rows<Point, L>) -> Result<Grid> {
        let grid = Grid::default().with("C", PENALTIES[..4].iter().copied());
        Ok(with_space_parameters(grid, &self.space, scaled))
    }

    fn cache_need(&self, x: &Batch) -> usize {
        crate::banach::solve_bytes(x.len())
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
