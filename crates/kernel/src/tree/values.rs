//! The values of a tree.

use super::kernel::SharedKernel;
use crate::input::as_point;
use crate::{Input, Samples, gram};

impl<T: Input> SharedKernel<T> {
    /// K(a, b). It is NaN if a map has no finite image of either.
    pub fn eval(&self, a: &T, b: &T) -> f64 {
        match self {
            Self::Named(named) => named.eval(as_point(a), as_point(b)),
            Self::Own(kernel) => kernel.eval(a, b),
            Self::Sum(parts) => parts.iter().map(|part| part.eval(a, b)).sum(),
            Self::Product { factor, parts } => {
                factor * parts.iter().map(|part| part.eval(a, b)).product::<f64>()
            }
            Self::Symmetrised(kernel) => (kernel.eval(a, b) + kernel.eval(b, a)) / 2.0,
            Self::Mapped { map, kernel } => {
                map.image(a).zip(map.image(b)).map_or(f64::NAN, |(a, b)| kernel.eval(&a, &b))
            }
        }
    }

    /// Its logarithm, also where it underflows.
    pub fn log_eval(&self, a: &T, b: &T) -> f64 {
        let logs = |parts: &[Self]| Vec::from_iter(parts.iter().map(|part| part.log_eval(a, b)));
        let log = match self {
            Self::Named(named) => return named.log_eval(as_point(a), as_point(b)),
            Self::Own(kernel) => return kernel.log_eval(a, b),
            Self::Sum(parts) => {
                let logs = logs(parts);
                let most = logs.iter().copied().fold(f64::MIN, f64::max);
                most + logs.iter().map(|log| (log - most).exp()).sum::<f64>().ln()
            }
            Self::Product { factor, parts } => logs(parts).iter().sum::<f64>() + factor.ln(),
            Self::Symmetrised(_) => return self.eval(a, b).ln(),
            Self::Mapped { map, kernel } => {
                map.image(a).zip(map.image(b)).map_or(f64::NAN, |(a, b)| kernel.log_eval(&a, &b))
            }
        };
        // A negative part has no logarithm, though the whole may.
        if log.is_nan() { self.eval(a, b).ln() } else { log }
    }

    /// K(row, column) for all pairs, row after row.
    pub fn block(&self, rows: &[T], columns: &[T]) -> Vec<f64> {
        match self {
            Self::Own(kernel) => kernel.block(rows, columns),
            Self::Symmetrised(kernel) => {
                let (direct, mirrored) = (kernel.block(rows, columns), kernel.block(columns, rows));
                let mean = |(value, at): (&f64, usize)| {
                    let (row, column) = (at / columns.len(), at % columns.len());
                    Some((value + mirrored.get(column * rows.len() + row)?) / 2.0)
                };
                direct.iter().zip(0..).filter_map(mean).collect()
            }
            _ => match gram::tuned(self, &rows.batch()) {
                Some(gram) => gram::block(&*gram, rows.len(), &columns.batch()),
                None => rows.iter().flat_map(|a| columns.iter().map(|b| self.eval(a, b))).collect(),
            },
        }
    }

    /// For each column, the sum over rows of coefficient × K(row, column).
    pub fn block_times(&self, rows: &[T], coefficients: &[f64], columns: &[T]) -> Vec<f64> {
        let count = rows.len().min(coefficients.len());
        let gram = gram::bind(self, &rows[..count].batch());
        gram::block_times(&*gram, &coefficients[..count], &columns.batch())
    }
}
