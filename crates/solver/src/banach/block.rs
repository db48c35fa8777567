//! The dual's Hessian on a block of rows. It is a kernel matrix, so the SMO solver takes it as one.

use rayon::prelude::*;
use rkbs_kernel::gram::{self, Factored, Gram, Packed, Panel, Targets, padded};
use rkbs_kernel::kernels::Linear;
use rkbs_kernel::simd::{Aligned, Float};
use rkbs_kernel::space::{Feature, Strided, add_dots};
use rkbs_kernel::{Result, SharedKernel, SparseBuilder};

use super::curvature::{Bend, Curvature};
use super::embedder::Embedder;

/// The nodes whose features are held at a time.
const NODES: usize = 256;

/// The rows of the matrix that one task sums.
const BAND: usize = 48;

/// The most that `f32` may shift a margin, were every coefficient to cross its range.
const SINGLE_ERROR: f64 = 0.02;

/// The most memory that a block of this many rows takes.
pub(super) fn bytes(rows: usize) -> usize {
    rows * (12 * rows + 16 * NODES)
}

pub(super) struct Block {
    len: usize,
    values: Vec<f64>,
}

impl Block {
    /// `slopes` holds the gradient's function at the rows, and `bound` the largest coefficient, in
    /// units of a typical error.
    pub fn new(
        embedder: Embedder<'_>,
        curvature: &Curvature,
        rows: &[usize],
        slopes: &[f64],
        bound: f64,
    ) -> Result<Self> {
        let (len, bends, feature) = (rows.len(), &curvature.bends, embedder.nodes.feature());
        // The matrix only steers: gradients and gaps are `f64`, and the next round mends its errors.
        let diagonal: f64 = bends.iter().map(|bend| bend.along.max(bend.across)).sum();
        let single_error = f32::UNIT * diagonal * bound * (len as f64).sqrt();
        let mut values = if *feature == Feature::COORDINATE {
            linear_products(embedder, bends, rows)?
        } else if *feature == Feature::FOURIER && single_error <= SINGLE_ERROR {
            products::<f32>(embedder, bends, rows)?
        } else {
            products::<f64>(embedder, bends, rows)?
        };
        for (row, own) in values.chunks_exact_mut(len).zip(slopes) {
            let terms = row.iter_mut().zip(slopes);
            terms.for_each(|(value, other)| *value += curvature.coupling * (own * other));
        }
        embedder.nodes.check_finite(values.iter().copied())?;
        Ok(Self { len, values })
    }

    fn row(&self, source: u32) -> &[f64] {
        &self.values[source as usize * self.len..][..self.len]
    }
}

/// The dot products of the rows' features, after each node's are turned and stretched by its bend.
fn products<F: Float>(embedder: Embedder<'_>, bends: &[Bend], rows: &[usize]) -> Result<Vec<f64>> {
    let Embedder { nodes, inputs, watch } = embedder;
    let (len, parts) = (rows.len(), nodes.feature().components());
    let unit =
        bends.iter().fold(f64::MIN_POSITIVE, |top, bend| top.max(bend.along.max(bend.across)));
    // Each band of rows ends at the diagonal.
    let end_of = |band: usize| len.min((band + 1) * BAND);
    let mut bands: Vec<Vec<F>> = (0..len.div_ceil(BAND))
        .map(|band| vec![F::default(); (end_of(band) - band * BAND) * end_of(band)])
        .collect();
    let mut buffer = Aligned::default();
    for (start, bends) in (0..).step_by(NODES).zip(bends.chunks(NODES)) {
        watch(None)?;
        let depth = parts * bends.len();
        let features = buffer.scratch(len * depth);
        nodes.features_at(inputs, rows, start..start + bends.len(), features)?;
        let maps = Maps::new(bends, unit);
        features.par_chunks_mut(depth).with_min_len(2 * BAND).for_each(|row| maps.apply(row));
        let features = &*features;
        bands.par_iter_mut().enumerate().with_max_len(1).for_each(|(band, sums)| {
            let earlier = &features[..end_of(band) * depth];
            let own = &earlier[band * BAND * depth..];
            add_dots(Strided::new(own, depth), Strided::new(earlier, depth), sums);
        });
    }
    let mut values = vec![0.0; len * len];
    values.par_chunks_mut(BAND * len).enumerate().for_each(|(band, out)| {
        let (first, end) = (band * BAND, end_of(band));
        for (out, sums) in out.chunks_mut(len).zip(bands[band].chunks(end)) {
            out.iter_mut().zip(sums).for_each(|(out, sum)| *out = unit * sum.get());
        }
        for column in end..len {
            let sums = &bands[column / BAND][column % BAND * end_of(column / BAND)..][first..end];
            let cells = out[column..].iter_mut().step_by(len);
            cells.zip(sums).for_each(|(out, sum)| *out = unit * sum.get());
        }
    });
    Ok(values)
}

/// For some nodes, the four entries of a 2 × 2 square root of the bend.
struct Maps<F>([Vec<F>; 4]);

impl<F: Float> Maps<F> {
    fn new(bends: &[Bend], unit: f64) -> Self {
        // Products of smaller entries would be denormal, which is slow.
        let least = (F::LOWEST_EXPONENT / 2.0).exp2();
        let entry = |index: usize, bend: &Bend| {
            let [cos, sin] = bend.direction;
            let stretch = if index < 2 { bend.along } else { bend.across };
            let value = (stretch / unit).sqrt() * [cos, sin, -sin, cos][index];
            F::of(if value.abs() < least { 0.0 } else { value })
        };
        Self(std::array::from_fn(|index| bends.iter().map(|bend| entry(index, bend)).collect()))
    }

    fn apply(&self, features: &mut [F]) {
        let [a, b, c, d] = &self.0;
        let (real, imaginary) = features.split_at_mut(a.len());
        if imaginary.is_empty() {
            return real.iter_mut().zip(a).for_each(|(value, &a)| *value = a * *value);
        }
        let maps = a.iter().zip(b).zip(c.iter().zip(d));
        for ((x, y), ((&a, &b), (&c, &d))) in real.iter_mut().zip(imaginary).zip(maps) {
            (*x, *y) = (a * *x + b * *y, c * *x + d * *y);
        }
    }
}

/// For the coordinate feature: the linear kernel of stretched rows, which stay sparse.
fn linear_products(embedder: Embedder<'_>, bends: &[Bend], rows: &[usize]) -> Result<Vec<f64>> {
    let Embedder { nodes, inputs, .. } = embedder;
    let mut stretches = vec![0.0; nodes.input_features()];
    for (node, bend) in nodes.nodes().points().rows().zip(bends) {
        stretches[node.get(0) as usize] += bend.along;
    }
    let mut stretched = SparseBuilder::default();
    for &row in rows {
        for (feature, value) in inputs.row(row).entries() {
            stretched.push(feature as u32, value / nodes.scale() * stretches[feature].sqrt());
        }
        stretched.end_row();
    }
    let linear = SharedKernel::new(Linear);
    let gram = gram::bind(&linear, &stretched.finish(inputs.features())?.into());
    let all = Vec::from_iter(0..rows.len() as u32);
    Ok(Packed::<f64>::new(&*gram, Targets::sources(&all)).block(&all))
}

impl Gram for Block {
    fn diagonal(&self, source: u32) -> f64 {
        self.row(source)[source as usize]
    }

    fn cost(&self) -> f64 {
        0.5
    }

    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_> {
        Box::new(Columns { block: self, columns: targets.rows.to_vec() })
    }

    fn factored(&self) -> Option<&dyn Factored> {
        Some(self)
    }
}

/// Sums of whole rows, which need no gathering until the end.
impl Factored for Block {
    fn combine(&self, sources: &[u32], coefficients: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.len];
        for (&source, coefficient) in sources.iter().zip(coefficients) {
            sums.iter_mut()
                .zip(self.row(source))
                .for_each(|(sum, value)| *sum += coefficient * value);
        }
        sums
    }

    fn add_products(&self, weights: &[f64], targets: Targets<'_>, sums: &mut [f64]) {
        sums.iter_mut().zip(targets.rows).for_each(|(sum, &row)| *sum += weights[row as usize]);
    }
}

struct Columns<'a> {
    block: &'a Block,
    columns: Vec<u32>,
}

impl Panel<f64> for Columns<'_> {
    fn fill(&self, sources: &[u32], tile: &mut [f64]) {
        for (out, &source) in tile.chunks_exact_mut(padded::<f64>(self.columns.len())).zip(sources)
        {
            let row = self.block.row(source);
            out.iter_mut()
                .zip(&self.columns)
                .for_each(|(out, &column)| *out = row[column as usize]);
        }
    }
}
