//! The kernel bound to some rows, as solvers and models need it.

use std::sync::Arc;

use once_cell::race::OnceBox;
use rkbs_kernel::gram::{self, GROUP, Gram, Panel, Precision, Rounding, Targets, padded};
use rkbs_kernel::kernels::Linear;
use rkbs_kernel::simd::{Float, Simd, SimdBase, Vector, dispatch, level};
use rkbs_kernel::{Point, Points, Result, SharedKernel};

use crate::images::{Images, Lanes, Parts};
use crate::kernel::TableKernel;

/// Roundings of a value beside those of its sums.
const FIXED_ROUNDINGS: usize = 16 + GROUP;

struct TableGram {
    kernel: TableKernel,
    cells: Arc<[f64]>,
    double: Images<f64>,
    single: OnceBox<Images<f32>>,
    magnitude: f64,
    words: Option<Box<dyn Gram>>,
}

struct TablePanel<'a, F> {
    sources: &'a Images<F>,
    targets: Lanes<F>,
    stride: usize,
    words: Option<Box<dyn Panel<F> + 'a>>,
}

impl TableKernel {
    /// The whole kernel among rows of encoded features.
    pub fn bind(&self, features: &Points) -> Result<Box<dyn Gram>> {
        let words = (!self.texts.is_empty()).then(|| -> Result<_> {
            let words = Self::words(&self.texts, &self.weights.texts, features)?;
            Ok(gram::bind(&SharedKernel::new(Linear), &words.into()))
        });
        Ok(self.bound(features.len(), self.cells(features).into(), words.transpose()?))
    }

    /// The kernel without its texts, between rows of these [cells](Self::cells) and queries of
    /// encoded features.
    pub fn bind_cells(&self, rows: usize, cells: Arc<[f64]>) -> Box<dyn Gram> {
        self.bound(rows, cells, None)
    }

    fn bound(&self, rows: usize, cells: Arc<[f64]>, words: Option<Box<dyn Gram>>) -> Box<dyn Gram> {
        let double = self.images(rows, &cells);
        let magnitude = double.largest_magnitude();
        let single = OnceBox::new();
        Box::new(TableGram { kernel: self.clone(), cells, double, single, magnitude, words })
    }

    fn images<F: Float>(&self, rows: usize, cells: &[f64]) -> Images<F> {
        Images::new(self, rows, |row, at| self.axes[at].position(cells[row * self.axes.len() + at]))
    }
}

impl TableGram {
    /// Also gives the largest magnitude of any source or target.
    fn panel<'a, F: Precision>(
        &'a self,
        sources: &'a Images<F>,
        targets: Targets<'_>,
    ) -> (Box<dyn Panel<F> + 'a>, f64) {
        let (count, rows) = (targets.rows.len(), targets.rows.iter().map(|&row| row as usize));
        let (lanes, magnitude) = match targets.batch::<Point>().and_then(|queries| queries.points())
        {
            Some(queries) => {
                let images = self.kernel.images(count, &self.kernel.cells(&queries.gather(rows)));
                (images.pack(0..count), images.largest_magnitude().max(self.magnitude))
            }
            None => (sources.pack(rows), self.magnitude),
        };
        let words = self.words.as_deref().map(|words| F::pack(words, targets));
        (
            Box::new(TablePanel { sources, targets: lanes, stride: padded::<F>(count), words }),
            magnitude,
        )
    }

    fn rounding(&self, magnitude: f64) -> Option<Rounding> {
        let roundings = (self.single().terms() + FIXED_ROUNDINGS) as f64 * f32::UNIT;
        let mut sum =
            Rounding { relative: 0.0, absolute: roundings * magnitude, largest: magnitude };
        if let Some(words) = &self.words {
            let words = words.single_rounding()?;
            sum.absolute += words.worst();
            sum.largest += words.largest;
        }
        Some(sum)
    }

    fn single(&self) -> &Images<f32> {
        self.single.get_or_init(|| Box::new(self.kernel.images(self.double.len(), &self.cells)))
    }
}

impl Gram for TableGram {
    fn diagonal(&self, source: u32) -> f64 {
        self.double.diagonal(source as usize)
            + self.words.as_ref().map_or(0.0, |words| words.diagonal(source))
    }

    fn magnitude(&self, source: u32) -> f64 {
        self.double.magnitude(source as usize)
            + self.words.as_ref().map_or(0.0, |words| words.magnitude(source))
    }

    fn cost(&self) -> f64 {
        2.0 + self.double.terms() as f64 / 9.0 + self.words.as_ref().map_or(0.0, |it| it.cost())
    }

    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_> {
        self.panel(&self.double, targets).0
    }

    fn single_rounding(&self) -> Option<Rounding> {
        self.rounding(self.magnitude)
    }

    fn pack_single(&self, targets: Targets<'_>) -> Option<(Box<dyn Panel<f32> + '_>, Rounding)> {
        self.single_rounding()?;
        let (panel, magnitude) = self.panel(self.single(), targets);
        Some((panel, self.rounding(magnitude)?))
    }
}

impl<F: Float> TablePanel<'_, F> {
    #[inline(always)]
    fn add_with<S: Simd>(&self, simd: S, sources: &[u32], tile: &mut [F]) {
        self.sources.meet(
            simd,
            sources,
            &self.targets,
            #[inline(always)]
            |row, lane, Parts { value, .. }: Parts<F, S>| {
                let out = &mut tile[row * self.stride + lane..][..Vector::<F, S>::LEN];
                match self.words {
                    Some(_) => (value + Vector::<F, S>::from_slice(simd, out)).store_slice(out),
                    None => value.store_slice(out),
                }
            },
        );
    }
}

impl<F: Float> Panel<F> for TablePanel<'_, F> {
    fn fill(&self, sources: &[u32], tile: &mut [F]) {
        if let Some(words) = &self.words {
            words.fill(sources, tile);
        }
        dispatch!(level(), simd => self.add_with(simd, sources, tile));
    }
}
