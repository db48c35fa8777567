//! The recipe: where the weights start, their prior, and the descent.

use std::f64::consts::PI;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use rkbs_kernel::algebra::DMatrix;
use rkbs_kernel::gram::{self, Gram};
use rkbs_kernel::kernels::Linear;
use rkbs_kernel::{Points, Result, SharedKernel};

use crate::axis::{Axis, Field};
use crate::gradient::{Batch, Placed};
use crate::kernel::{AxisWeights, DIRECTIONS, TableKernel, Text, Weights};
use crate::knob;
use crate::objective::Ridge;

/// What a kernel is learned from.
pub struct Study<'a> {
    /// The encoded rows.
    pub features: &'a Points,
    /// What the columns say of a row.
    pub fields: &'a [Field],
    /// The columns of free text.
    pub texts: &'a [Text],
    /// Each target's value for every row. Together they have a variance of about 1.
    pub targets: &'a [Vec<f64>],
    /// Of the rows, with a mean of 1.
    pub weights: &'a [f64],
    /// Rows with the same number are left out together.
    pub groups: &'a [u32],
    /// The exponent of the norm over the columns.
    pub p: f64,
    /// What draws the batches.
    pub seed: u64,
    /// Called at each step. An error ends the learning.
    pub watch: &'a (dyn Fn() -> Result<()> + Sync),
}

struct Learner<'a> {
    study: &'a Study<'a>,
    kernel: TableKernel,
    placed: Vec<Placed>,
    spreads: Vec<f64>,
    texts: Vec<Box<dyn Gram>>,
    random: ChaCha8Rng,
}

impl Study<'_> {
    /// The kernel, and the mean squared error that it leaves.
    pub fn learn(&self) -> Result<(TableKernel, f64)> {
        // Once glibc has freed a block this large, it stops handing each step's matrices back to the system.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(30 << 20)));
        let mut learner = Learner::new(self)?;
        learner.weigh_columns()?;
        let error = learner.descend()?;
        Ok((learner.kernel, error))
    }
}

impl<'a> Learner<'a> {
    fn new(study: &'a Study<'a>) -> Result<Self> {
        let of_field = |field: &Field| {
            let cells = Vec::from_iter(study.features.rows().map(|row| field.reading.cell(row)));
            let place = |(axis, rises): (Axis, Vec<f64>)| {
                let positions = Vec::from_iter(cells.iter().map(|&it| axis.position(it) as f32));
                let mut keys = positions.clone();
                let mut spread = 0.0;
                let n = keys.len() as f64;
                if axis.is_curve() {
                    let mut order = Vec::from_iter(0..keys.len());
                    order.sort_by(|&a, &b| positions[a].total_cmp(&positions[b]));
                    let heights =
                        AxisWeights { rises: rises.clone(), ..Default::default() }.heights();
                    for (rank, row) in order.into_iter().enumerate() {
                        keys[row] = rank as f32;
                        spread += 2.0 * (2.0 * rank as f64 + 1.0 - n) / (n * n)
                            * crate::axis::interpolate(&heights, positions[row].into());
                    }
                } else {
                    let mut counts = vec![0.0; rises.len()];
                    positions
                        .iter()
                        .filter(|it| !it.is_nan())
                        .for_each(|&it| counts[it as usize] += 1.0 / n);
                    spread = counts
                        .iter()
                        .zip(&rises)
                        .map(|(share, size)| 2.0 * size * share * (1.0 - share))
                        .sum();
                }
                (axis, rises, Placed { positions, keys }, spread)
            };
            Vec::from_iter(Axis::of_field(field, cells.clone()).into_iter().map(place))
        };
        let mut all: Vec<_> = study.fields.par_iter().flat_map_iter(of_field).collect();
        all.sort_by_key(|it| !it.0.is_curve());
        let mut random = ChaCha8Rng::seed_from_u64(study.seed);
        let total = all.iter().map(|it| it.3).sum::<f64>().max(0.1);
        let count = all.iter().map(|it| if it.0.is_curve() { 1 } else { it.1.len().min(40) }).sum::<usize>() as f64;
        let (mut axes, mut weights, mut placed, mut spreads) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (axis, rises, place, spread) in all {
            let directed = match axis.is_curve() {
                true => 1,
                false if rises.len() <= knob("DLEVELS", 40.0) as usize => rises.len(),
                false => 0,
            };
            let size = knob("DSTART", 0.17) / count.sqrt();
            let direction =
                |_| std::array::from_fn::<_, DIRECTIONS, _>(|_| random.random_range(-size..=size));
            weights.push(AxisWeights {
                rough: knob("ROUGH", 0.6) / total,
                additive: knob("ADD", 0.36) / total,
                smooth: knob("SMOOTH", 0.075) / total,
                directions: (0..directed).map(direction).collect(),
                rises,
            });
            axes.push(axis);
            placed.push(place);
            spreads.push(spread);
        }
        let bind = |text| {
            let words = TableKernel::words(std::slice::from_ref(text), &[1.0], study.features)?;
            Ok(gram::bind(&SharedKernel::new(Linear), &words.into()))
        };
        let texts = study.texts.iter().map(bind).collect::<Result<Vec<_>>>()?;
        let text_weight = |text: &Box<dyn Gram>| {
            let rows = study.features.len();
            0.3 * rows as f64
                / (0..rows as u32).map(|row| text.diagonal(row)).sum::<f64>().max(1e-100)
        };
        let weights = Weights {
            rough: knob("F0", 0.3),
            sharp: knob("F1", 0.1),
            smooth: knob("F2", 0.3),
            ridge: knob("RIDGE", 0.3),
            texts: texts.iter().map(text_weight).collect(),
            axes: weights,
        };
        let kernel = TableKernel { axes, texts: study.texts.to_vec(), weights };
        Ok(Self { study, kernel, placed, spreads, texts, random })
    }

    fn draw(&mut self, size: usize, is_local: bool) -> Vec<u32> {
        let count = self.study.features.len();
        let size = size.min(count);
        let mut rows: Vec<u32> = if is_local {
            let pool = (knob("POOL", 8.0) * size as f64) as usize;
            let centre = self.random.random_range(0..count);
            let mut distances = vec![0.0_f32; count];
            for ((axis, weights), placed) in
                self.kernel.axes.iter().zip(&self.kernel.weights.axes).zip(&self.placed)
            {
                let heights = weights.heights();
                let own = placed.positions[centre];
                let height = |it: f32| {
                    if it.is_nan() {
                        0.0
                    } else if axis.is_curve() {
                        crate::axis::interpolate(&heights, it.into())
                    } else {
                        weights.rises[it as usize]
                    }
                };
                let mine = height(own);
                for (distance, &other) in distances.iter_mut().zip(&placed.positions) {
                    let apart = if axis.is_curve() {
                        (height(other) - mine).abs()
                    } else if other == own {
                        0.0
                    } else {
                        height(other) + mine
                    };
                    *distance += (weights.rough * apart) as f32;
                }
            }
            let mut order = Vec::from_iter(0..count as u32);
            let pool = (count * size / pool.max(size)).clamp(size, count);
            let pool = if knob("POOL", 8.0) == 0.0 { size } else { pool };
            order.select_nth_unstable_by(pool - 1, |&a, &b| {
                distances[a as usize].total_cmp(&distances[b as usize])
            });
            rand::seq::index::sample(&mut self.random, pool, size)
                .into_iter()
                .map(|it| order[it])
                .collect()
        } else {
            rand::seq::index::sample(&mut self.random, count, size)
                .into_iter()
                .map(|it| it as u32)
                .collect()
        };
        rows.sort_unstable_by_key(|&row| (self.study.groups[row as usize], row));
        rows
    }

    fn fit<'b>(
        &'b self,
        kernel: &'b TableKernel,
        rows: &'b [u32],
    ) -> Option<(Batch<'b>, Ridge, f64)> {
        let Study { targets, weights, .. } = self.study;
        let (batch, mut values) = Batch::new(kernel, &self.placed, &self.texts, rows);
        let least = knob("LEAST", 1e-3) + 1e-4 * f64::from(values.diagonal().mean());
        for (at, &row) in rows.iter().enumerate() {
            values[(at, at)] +=
                ((kernel.weights.ridge + least) / weights[row as usize].max(1e-6)) as f32;
        }
        let targets = DMatrix::from_fn(rows.len(), targets.len(), |at, target| {
            targets[target][rows[at] as usize] as f32
        });
        Some((batch, Ridge::fit(&values, &targets)?, least))
    }

    fn weigh_columns(&mut self) -> Result<()> {
        let p = knob("P", self.study.p);
        let mut kernel = self.kernel.clone();
        (kernel.weights.rough, kernel.weights.sharp, kernel.weights.smooth) = (0.0, 0.0, 0.0);
        kernel.weights.ridge = knob("PRIDGE", 0.3);
        let mut thetas = vec![1.0; self.spreads.len()];
        let total: f64 = self.spreads.iter().sum();
        for _ in 0..if p < 2.0 { knob("ROUNDS", 8.0) as usize } else { 0 } {
            (self.study.watch)()?;
            let rows = self.draw(knob("BATCH", 480.0) as usize, false);
            let Some((batch, ridge, _)) = self.fit(&kernel, &rows) else { continue };
            let energies = batch.gradient(&(&ridge.coefficients * ridge.coefficients.transpose()));
            for ((theta, energy), spread) in
                thetas.iter_mut().zip(&energies.axes).zip(&self.spreads)
            {
                let spread = spread.max(knob("MINSPREAD", 0.1));
                *theta = (*theta * energy.additive.max(0.0) / spread + 1e-30).powf(1.0 - p / 2.0);
            }
            let mean = thetas.iter().zip(&self.spreads).map(|(a, b)| a * b).sum::<f64>() / total;
            for ((theta, now), start) in
                thetas.iter_mut().zip(&mut kernel.weights.axes).zip(&self.kernel.weights.axes)
            {
                *theta = (*theta / mean).max(1e-6);
                now.additive = start.additive * *theta;
            }
        }
        let mix = knob("MIX", 0.8);
        for (theta, weights) in thetas.iter().zip(&mut self.kernel.weights.axes) {
            let factor = mix * theta + 1.0 - mix;
            weights.rough *= factor;
            weights.additive *= factor;
            weights.smooth *= factor;
        }
        Ok(())
    }

    fn descend(&mut self) -> Result<f64> {
        let count = self.study.features.len();
        let steps = knob("STEPS", 120.0) as usize;
        let axes = self.kernel.axes.iter().map(|it| if it.is_curve() { 1 } else { it.knots.len().min(40) }).sum::<usize>() as f64;
        // How firmly each number is held to its start, and the size of its steps.
        let mut firmness = self.kernel.weights.clone();
        firmness.each_mut().for_each(|(it, _)| *it = knob("PFACT", 0.0));
        firmness.ridge = 0.0;
        for axis in &mut firmness.axes {
            let hold = knob("PW", 0.25);
            (axis.rough, axis.additive, axis.smooth) = (hold, hold, knob("PS", 0.0625));
            axis.rises.fill(if axis.directions.is_empty() { f64::INFINITY } else { knob("PB", 1.0) });
            axis.directions.fill([knob("PD", 8.0); DIRECTIONS]);
        }
        let firmness =
            Vec::from_iter(firmness.each_mut().map(|it| *it.0 * knob("PRIOR", 3.0) / count as f64));
        let mut kinds = self.kernel.weights.clone();
        kinds.each_mut().for_each(|it| *it.0 = 0.0);
        kinds.axes.iter_mut().for_each(|it| (it.rough, it.additive, it.smooth) = (1.0, 2.0, 3.0));
        let kinds = Vec::from_iter(kinds.each_mut().map(|it| *it.0 as usize));
        let centre = knob("CENTRE", 0.0);
        let mut moved = vec![0.0; firmness.len()];
        let (mut means, mut squares) = (moved.clone(), moved.clone());
        let (beta1, beta2) = (knob("B1", 0.8), knob("B2", 0.95));
        let (mut error, mut least) = (1.0, 0.0);
        let (local, batch_size, base_rate, drate) = (
            knob("LOCAL", 0.0) as usize,
            knob("BATCH", 480.0) as usize,
            knob("RATE", 0.1),
            knob("DRATE", 1.0),
        );
        let (eps, tail) = (knob("EPS", 1e-8), knob("TAIL", 0.0));
        for step in 0..steps {
            (self.study.watch)()?;
            let rows = self.draw(batch_size, local > 0 && step % local == local - 1);
            let Some((batch, ridge, floor)) = self.fit(&self.kernel, &rows) else {
                self.kernel.weights.ridge = 2.0 * self.kernel.weights.ridge + least;
                continue;
            };
            let groups = Vec::from_iter(rows.iter().map(|&row| self.study.groups[row as usize]));
            let weights = Vec::from_iter(
                rows.iter().map(|&row| self.study.weights[row as usize].max(1e-6) as f32),
            );
            let Some((batch_error, slope)) = ridge.slope(&groups, &weights) else { continue };
            let mut gradient = batch.gradient(&slope);
            gradient.ridge = self.kernel.weights.ridge
                * weights
                    .iter()
                    .enumerate()
                    .map(|(at, weight)| f64::from(slope[(at, at)] / weight))
                    .sum::<f64>();
            (error, least) = (0.9 * error + 0.1 * batch_error, floor);
            let mut centres = [0.0; 4];
            for (kind, moved) in kinds.iter().zip(&moved).filter(|it| *it.0 > 0) { centres[*kind] += centre * moved / (self.kernel.axes.len() as f64 + 1.0); }
            let rate = base_rate * (1.0 + (PI * step as f64 / steps as f64).cos()) / 2.0;
            let (fix1, fix2) =
                (1.0 - beta1.powi(step as i32 + 1), 1.0 - beta2.powi(step as i32 + 1));
            for (at, ((value, is_factor), (slope, _))) in
                self.kernel.weights.each_mut().zip(gradient.each_mut()).enumerate()
            {
                if firmness[at].is_infinite() { continue; }
                let unit = if is_factor { 1.0 } else { axes.sqrt().recip() };
                let away: f64 = if is_factor { moved[at] - centres[kinds[at]] } else { *value / unit };
                let slope = *slope * unit + firmness[at] * away / (1.0 + tail * away * away);
                means[at] = beta1 * means[at] + (1.0 - beta1) * slope;
                squares[at] = beta2 * squares[at] + (1.0 - beta2) * slope * slope;
                let change = -rate * means[at] / fix1 / ((squares[at] / fix2).sqrt() + eps);
                moved[at] += change;
                *value =
                    if is_factor { *value * change.exp() } else { *value + drate * unit * change };
            }
        }
        self.kernel.weights.ridge += least;
        if knob("SHOW", 0.0) > 0.0 {
            let w = &self.kernel.weights;
            let sum = |of: fn(&AxisWeights) -> f64| {
                w.axes.iter().zip(&self.spreads).map(|(a, s)| of(a) * s).sum::<f64>()
            };
            eprintln!(
                "SHOW axes {axes} err {error:.3} f {:.3} {:.3} {:.3} ridge {:.4} rough {:.2} add {:.2} smooth {:.2} texts {:.3?}",
                w.rough,
                w.sharp,
                w.smooth,
                w.ridge,
                sum(|a| a.rough),
                sum(|a| a.additive),
                sum(|a| a.smooth),
                w.texts
            );
        }
        Ok(error)
    }
}
