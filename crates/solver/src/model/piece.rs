//! The sums of a learned kernel's values over one set of rows: all of a table's, or those of a cell.

use std::sync::Arc;

use once_cell::race::OnceBox;
use rkbs_kernel::gram::{Gram, Packed, Sums, Targets};
use rkbs_kernel::{Result, numbers};
use rkbs_recipe::TableKernel;
use serde::{Deserialize, Serialize};

use super::{Evaluator, Function};

/// One function of this many rows takes its kernel values in `f32`. That is three times as fast, and
/// moves an answer far less than the fit's tolerance does.
const LARGE: usize = 5000;

type Prepared = (Box<dyn Gram>, Option<Evaluator>);

/// One function for each output of a table model.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Piece {
    /// For each support vector in turn, its cell on each axis of the kernel.
    #[serde(with = "numbers")]
    cells: Arc<[f64]>,
    /// For each output in turn, one for each support vector.
    #[serde(with = "numbers")]
    coefficients: Vec<f64>,
    pub(crate) offsets: Vec<f64>,
    #[serde(skip)]
    prepared: Arc<OnceBox<Prepared>>,
}

impl Piece {
    /// Takes functions of some rows, and what gives the cells of those that they use. It tells which
    /// those are.
    pub(crate) fn new(
        functions: &[Function],
        cells: impl FnOnce(&[usize]) -> Vec<f64>,
    ) -> (Self, Vec<usize>) {
        let mut used =
            Vec::from_iter(functions.iter().flat_map(|it| &it.support).map(|&it| it as usize));
        used.sort_unstable();
        used.dedup();
        let mut coefficients = vec![0.0; functions.len() * used.len()];
        for (function, out) in functions.iter().zip(coefficients.chunks_mut(used.len().max(1))) {
            for (&row, &coefficient) in function.support.iter().zip(&function.coefficients) {
                out[used.partition_point(|&other| other < row as usize)] = coefficient;
            }
        }
        let offsets = functions.iter().map(|function| function.offset).collect();
        (Self { cells: cells(&used).into(), coefficients, offsets, prepared: Arc::default() }, used)
    }

    pub(crate) fn len(&self) -> usize {
        self.coefficients.len() / self.offsets.len().max(1)
    }

    pub(crate) fn scale(&mut self, factor: f64) {
        self.coefficients.iter_mut().chain(&mut self.offsets).for_each(|it| *it *= factor);
        self.prepared = Arc::default();
    }

    pub(crate) fn fits(&self, axes: usize, outputs: usize) -> bool {
        (self.offsets.len(), self.coefficients.len(), self.cells.len())
            == (outputs, outputs * self.len(), axes * self.len())
    }

    /// Each output's value at query after query. `kernel` is asked only the first time.
    pub(crate) fn values(
        &self,
        kernel: impl FnOnce() -> TableKernel,
        queries: Targets<'_>,
    ) -> Result<Vec<f64>> {
        let (count, outputs) = (self.len(), self.offsets.len());
        let sources = Vec::from_iter(0..count as u32);
        let (gram, evaluator) = self.prepared.get_or_init(|| {
            let gram = kernel().bind_cells(count, self.cells.clone());
            let function = |at: usize| {
                Function::new(
                    sources.clone(),
                    self.coefficients[at * count..][..count].to_vec(),
                    self.offsets[at],
                )
            };
            let functions = || Vec::from_iter((0..outputs).map(function));
            let evaluator =
                (outputs > 1 || count < LARGE).then(|| Evaluator::new(&*gram, &functions(), count));
            Box::new((gram, evaluator))
        });
        if let Some(evaluator) = evaluator {
            return evaluator
                .map_rows(&**gram, queries, outputs, &|it, out| out.copy_from_slice(it));
        }
        let mut sums = vec![self.offsets[0]; queries.rows.len()];
        Packed::<f32>::new(&**gram, queries).add_product(
            &sources,
            &self.coefficients,
            &mut Sums::plain(&mut sums),
        );
        Ok(sums)
    }
}
