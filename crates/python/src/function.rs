//! A kernel that is a function in Python, of the serial numbers of rows.

use std::panic::resume_unwind;
use std::sync::Arc;

use numpy::PyArray1;
use pyo3::prelude::*;
use rkbs_kernel::gram::{Filler, Gram, Panel, Targets, padded};
use rkbs_kernel::{Batch, Kernel, Point, Points};

use crate::points::Owned;

/// The diagonal is read from squares of so many rows.
const SQUARE: usize = 64;

/// `function(rows, columns)` gives the values among those positions, row after row.
#[derive(Clone)]
pub struct Function(pub Arc<Py<PyAny>>);

impl Function {
    /// An exception unwinds to `job::run`, which raises it again.
    fn values(&self, rows: &[usize], columns: &[usize]) -> Vec<f64> {
        let call = |py: Python<'_>| -> PyResult<Owned<f64>> {
            let positions = (PyArray1::from_slice(py, rows), PyArray1::from_slice(py, columns));
            self.0.bind(py).call1(positions)?.extract()
        };
        match Python::try_attach(call) {
            Some(Ok(values)) => values.0,
            Some(Err(exception)) => resume_unwind(Box::new(exception)),
            None => resume_unwind(Box::new("Python has ended")),
        }
    }
}

fn positions(serials: &Points) -> Vec<usize> {
    serials.rows().map(|row| row.get(0) as usize - 1).collect()
}

impl Kernel for Function {
    fn eval(&self, a: &Point, b: &Point) -> f64 {
        self.values(&[a.get(0) as usize - 1], &[b.get(0) as usize - 1])[0]
    }

    fn gram(&self, sources: &Batch) -> Option<Box<dyn Gram>> {
        let sources = positions(sources.points()?);
        let of_square =
            |rows: &[usize]| self.values(rows, rows).into_iter().step_by(rows.len() + 1);
        let diagonal = sources.chunks(SQUARE).flat_map(of_square).collect();
        Some(Box::new(Bound { function: self.clone(), sources, diagonal }))
    }
}

struct Bound {
    function: Function,
    sources: Vec<usize>,
    diagonal: Vec<f64>,
}

fn pick(all: &[usize], rows: &[u32]) -> Vec<usize> {
    rows.iter().map(|&row| all[row as usize]).collect()
}

impl Gram for Bound {
    fn diagonal(&self, source: u32) -> f64 {
        self.diagonal[source as usize]
    }

    fn cost(&self) -> f64 {
        // Less than it may be, since the small squares of a costlier kernel would take many calls.
        30.0
    }

    fn panel_width(&self) -> usize {
        1 << 14
    }

    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_> {
        let queries = targets.batch::<Point>().and_then(Batch::points).map(positions);
        let columns = pick(queries.as_ref().unwrap_or(&self.sources), targets.rows);
        Box::new(Filler(move |sources: &[u32], tile: &mut [f64]| {
            let values = self.function.values(&pick(&self.sources, sources), &columns);
            let rows = tile.chunks_exact_mut(padded::<f64>(columns.len()));
            for (out, row) in rows.zip(values.chunks_exact(columns.len())) {
                out[..row.len()].copy_from_slice(row);
            }
        }))
    }
}
