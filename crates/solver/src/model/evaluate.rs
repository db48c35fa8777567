//! Evaluating many functions that share support vectors, so that each vector meets each query once.

use rayon::prelude::*;
use rkbs_kernel::gram::{
    GROUP, Gram, Panel, Precision, Sums, Targets, add_runs, is_worth_threads, padded,
};
use rkbs_kernel::simd::Aligned;
use rkbs_kernel::{Result, ensure};

use super::Function;

/// Turns the values of all functions at one input into that input's outputs.
pub(crate) type Reduce<'a> = &'a (dyn Fn(&[f64], &mut [f64]) + Sync);

/// Gives a class from values known to within the errors, if those leave no doubt.
pub(crate) type Decide<'a> = &'a (dyn Fn(&[f64], &[f64]) -> Option<usize> + Sync);

/// The most values that a thread holds for its block of queries.
const BLOCK_VALUES: usize = 1 << 20;

/// Up to this many queries leave most of a vector idle, and are better taken one at a time.
const FEW_QUERIES: usize = 3;

/// The most weights that a linear model unfolds into.
const MOST_WEIGHTS: usize = 1 << 25;

pub(crate) struct Evaluator {
    offsets: Vec<f64>,
    /// Σ |coefficient| for each function.
    sizes: Vec<f64>,
    stages: Vec<Stage>,
    /// For a kernel of finite rank, each function as one vector.
    weights: Option<Vec<Vec<f64>>>,
    cycles_per_query: f64,
}

/// Some support vectors, whose tile stays in cache while every function takes its terms from it.
#[derive(Default)]
struct Stage {
    sources: Vec<u32>,
    /// Runs of at most [`GROUP`] terms: the function, and where its terms end.
    runs: Vec<(u32, u32)>,
    /// Each term's row of the tile.
    rows: Vec<u16>,
    coefficients: Vec<f64>,
}

impl Evaluator {
    /// Plans the evaluation of functions over the first `count` sources of `gram`.
    pub fn new(gram: &dyn Gram, functions: &[Function], count: usize) -> Self {
        // Vectors that serve the same functions share a stage, which makes the runs long.
        let mut signatures = vec![(u32::MAX, 0_u32); count];
        for (function, index) in functions.iter().zip(0..) {
            for (&number, &coefficient) in function.support.iter().zip(&function.coefficients) {
                let signature = &mut signatures[number as usize];
                *signature = (signature.0.min(2 * index + u32::from(coefficient > 0.0)), index);
            }
        }
        let mut order: Vec<u32> =
            (0..count as u32).filter(|&number| signatures[number as usize].0 < u32::MAX).collect();
        let (mut places, per_stage) =
            (vec![0; count], if functions.len() == 1 { GROUP } else { 8 * GROUP });
        if functions.len() > 1 {
            order.sort_by_key(|&number| signatures[number as usize]);
        }
        order.iter().enumerate().for_each(|(place, &number)| places[number as usize] = place);
        let mut stages: Vec<Stage> = order
            .chunks(per_stage)
            .map(|sources| Stage { sources: sources.to_vec(), ..Stage::default() })
            .collect();
        for (function, index) in functions.iter().zip(0..) {
            for (&number, &coefficient) in function.support.iter().zip(&function.coefficients) {
                let place = places[number as usize];
                stages[place / per_stage].push(index, (place % per_stage) as u16, coefficient);
            }
        }
        let weights = gram.factored().and_then(|factored| {
            let unfold =
                |function: &Function| factored.combine(&function.support, &function.coefficients);
            let fits = unfold(functions.first()?).len() * functions.len() <= MOST_WEIGHTS;
            fits.then(|| functions.iter().map(unfold).collect())
        });
        Self {
            offsets: functions.iter().map(|function| function.offset).collect(),
            sizes: functions
                .iter()
                .map(|function| function.coefficients.iter().map(|c| c.abs()).sum())
                .collect(),
            cycles_per_query: gram.cost()
                * if weights.is_some() { 8 * functions.len() } else { order.len() } as f64,
            stages,
            weights,
        }
    }

    /// Runs `job` on blocks of queries, each with its share of `out` and a buffer for tiles.
    fn each_block<O: Send, F: Precision>(
        &self,
        gram: &dyn Gram,
        queries: Targets<'_>,
        out: &mut [O],
        job: impl Fn(Targets<'_>, &mut [O], &mut Aligned<F>) + Sync,
    ) {
        let len = queries.rows.len();
        let Some(width) = out.len().checked_div(len).filter(|&width| width > 0) else { return };
        let widest =
            (gram.panel_width() * 4 / size_of::<F>()).min(BLOCK_VALUES / self.offsets.len().max(1));
        let is_parallel = is_worth_threads(len as f64 * self.cycles_per_query);
        let threads = if is_parallel { rayon::current_num_threads() } else { 1 };
        let blocks = len.div_ceil(widest.max(1)).next_multiple_of(threads);
        let block = len.div_ceil(blocks).next_multiple_of(F::LINE);
        let run = |buffer: &mut Aligned<F>, (rows, out)| job(queries.with_rows(rows), out, buffer);
        if is_parallel && len > block {
            queries
                .rows
                .par_chunks(block)
                .zip(out.par_chunks_mut(block * width))
                .for_each_init(Aligned::default, run);
        } else {
            let mut buffer = Aligned::default();
            queries
                .rows
                .chunks(block)
                .zip(out.chunks_mut(block * width))
                .for_each(|part| run(&mut buffer, part));
        }
    }

    /// Function after function, each with one value per query.
    fn offsets_for(&self, len: usize) -> Vec<f64> {
        self.offsets.iter().flat_map(|&offset| std::iter::repeat_n(offset, len)).collect()
    }

    fn add_terms<F: Precision>(
        &self,
        panel: &dyn Panel<F>,
        len: usize,
        sums: &mut Sums<'_>,
        buffer: &mut Aligned<F>,
    ) {
        let stride = padded::<F>(len);
        let mut sums = sums.split(len);
        for stage in &self.stages {
            let tile = buffer.scratch(stage.sources.len() * stride);
            for (sources, part) in stage.sources.chunks(GROUP).zip(tile.chunks_mut(GROUP * stride))
            {
                panel.fill(sources, part);
            }
            let (mut start, mut rows) = (0, [&tile[..0]; GROUP]);
            for &(function, end) in &stage.runs {
                let terms = start..end as usize;
                rows.iter_mut()
                    .zip(&stage.rows[terms.clone()])
                    .for_each(|(out, &row)| *out = &tile[usize::from(row) * stride..]);
                F::add_group(
                    &rows[..terms.len()],
                    &stage.coefficients[terms],
                    &mut sums[function as usize],
                );
                start = end as usize;
            }
        }
    }

    /// The functions' values at a few queries, laid out as by [`Self::offsets_for`], if the kernel
    /// has a faster way for one query.
    fn values_singly(&self, gram: &dyn Gram, queries: Targets<'_>) -> Option<Vec<f64>> {
        let len = queries.rows.len();
        let (mut values, mut staged) = (vec![0.0; self.offsets.len() * len], Vec::new());
        for (lane, query) in queries.rows.chunks(1).enumerate() {
            let column = gram.column(queries.with_rows(query))?;
            let mut sums = self.offsets.clone();
            let column = &column[..];
            for stage in &self.stages {
                staged.clear();
                staged.extend(stage.sources.iter().map(|&source| column[source as usize]));
                add_runs(&staged, &stage.runs, &stage.rows, &stage.coefficients, &mut sums);
            }
            values[lane..].iter_mut().step_by(len).zip(sums).for_each(|(out, sum)| *out = sum);
        }
        Some(values)
    }

    /// `width` outputs per query, from the functions' values in `f64`.
    pub fn map_rows(
        &self,
        gram: &dyn Gram,
        queries: Targets<'_>,
        width: usize,
        reduce: Reduce<'_>,
    ) -> Result<Vec<f64>> {
        if !queries.rows.is_empty() {
            gram.accepts(queries)?;
        }
        let mut out = vec![0.0; queries.rows.len() * width];
        self.each_block::<f64, f64>(gram, queries, &mut out, |block, out, buffer| {
            let len = block.rows.len();
            let mut values = self.offsets_for(len);
            match self.weights.as_ref().zip(gram.factored()) {
                Some((weights, factored)) => {
                    for (weights, sums) in weights.iter().zip(values.chunks_exact_mut(len)) {
                        factored.add_products(weights, block, sums);
                    }
                }
                None => {
                    let is_few = queries.rows.len() <= FEW_QUERIES;
                    if let Some(singly) = is_few.then(|| self.values_singly(gram, block)).flatten()
                    {
                        values = singly;
                    } else {
                        let mut sums = Sums::plain(&mut values);
                        self.add_terms(&*gram.pack(block), len, &mut sums, buffer);
                    }
                }
            }
            let rows = by_query(&values, len);
            for (row, out) in rows.chunks(self.offsets.len()).zip(out.chunks_exact_mut(width)) {
                reduce_finite(reduce, row, out);
            }
        });
        all_finite(out)
    }

    /// For each query, the class if the values in `f32` and their bounds settle it.
    pub fn screen(
        &self,
        gram: &dyn Gram,
        queries: Targets<'_>,
        decide: Decide<'_>,
    ) -> Vec<Option<usize>> {
        let mut out = vec![None; queries.rows.len()];
        // A few queries do not fill a vector, so `f32` would gain nothing.
        if out.len() <= 4 || self.weights.is_some() {
            return out;
        }
        // The threads would otherwise race to make the `f32` copy that these queries need.
        if gram.pack_single(queries.with_rows(&queries.rows[..1])).is_none() {
            return out;
        }
        self.each_block::<_, f32>(gram, queries, &mut out, |block, out, buffer| {
            let Some((panel, rounding)) = gram.pack_single(block) else { return };
            let len = block.rows.len();
            let count = self.offsets.len();
            let (mut values, mut absolute) = (self.offsets_for(len), vec![0.0; len * count]);
            self.add_terms(
                &*panel,
                len,
                &mut Sums { values: &mut values, absolute: Some(&mut absolute) },
                buffer,
            );
            values = by_query(&values, len);
            absolute = by_query(&absolute, len);
            for ((out, row), errors) in
                out.iter_mut().zip(values.chunks(count)).zip(absolute.chunks_mut(count))
            {
                for (error, &size) in errors.iter_mut().zip(&self.sizes) {
                    *error = rounding.of_sum(*error, size);
                }
                if row.iter().chain(&*errors).fold(true, |all, value| all & value.is_finite()) {
                    *out = decide(row, errors);
                }
            }
        });
        out
    }
}

/// Turns the values of function after function, at `len` queries, into those of query after query.
pub(super) fn by_query(values: &[f64], len: usize) -> Vec<f64> {
    // Few enough functions at a time that their values stay in the first-level cache.
    const BAND: usize = 16;
    let functions = values.len() / len;
    let mut rows = vec![0.0; values.len()];
    for (band, first) in values.chunks(BAND * len).zip((0..).step_by(BAND)) {
        for (query, row) in rows.chunks_exact_mut(functions).enumerate() {
            let values = band.chunks_exact(len);
            row[first..].iter_mut().zip(values).for_each(|(out, values)| *out = values[query]);
        }
    }
    rows
}

/// Reduces one query's values, or marks its outputs for [`all_finite`] to refuse.
pub(super) fn reduce_finite(reduce: Reduce<'_>, values: &[f64], out: &mut [f64]) {
    match values.iter().fold(true, |all, value| all & value.is_finite()) {
        true => reduce(values, out),
        false => out.fill(f64::NAN),
    }
}

pub(super) fn all_finite(outputs: Vec<f64>) -> Result<Vec<f64>> {
    ensure!(
        !outputs.iter().any(|value| value.is_nan()),
        Data,
        "the kernel's value is not finite on an input, which may be far too large"
    );
    Ok(outputs)
}

impl Stage {
    fn push(&mut self, function: u32, row: u16, coefficient: f64) {
        self.rows.push(row);
        self.coefficients.push(coefficient);
        let end = self.rows.len() as u32;
        let start = self.runs.len().checked_sub(2).map_or(0, |before| self.runs[before].1);
        match self.runs.last_mut() {
            Some(run) if run.0 == function && (end - start) as usize <= GROUP => run.1 = end,
            _ => self.runs.push((function, end)),
        }
    }
}
