//! The coefficients and gradients of all points, and which of them are still in play.
//!
//! Points are kept in an order whose front is the *frame*: the points whose gradients each step
//! updates. The rest left in cohorts, and are brought up to date from what changed since.

use rkbs_kernel::gram::{Gram, Precision, Sums};
use rkbs_kernel::{Result, ensure};

use super::engine::Engine;
use super::problem::NOT_FINITE;
use super::shrink::Cohort;
use super::{Problem, Watch};

pub(super) struct State<'a> {
    pub gram: &'a dyn Gram,
    pub kernel_scale: f64,
    /// By variable.
    pub beta: Vec<f64>,

    // By point.
    pub sources: Vec<u32>,
    pub diagonal: Vec<f64>,
    /// The root of [`Gram::magnitude`].
    pub lengths: Vec<f64>,
    pub weights: Vec<f64>,
    pub positions: Vec<u32>,

    // By position.
    pub order: Vec<u32>,
    /// Kβ.
    pub sums: Vec<f64>,
    /// Σ |change| × K over the `f32` updates since the last check.
    pub masses: Vec<f64>,
    /// A bound on the error of the sum at the last check.
    pub doubts: Vec<f64>,
    pub openings: Vec<Openings>,

    pub frame: usize,
    pub cohorts: Vec<Cohort>,
    squared_norm: f64,
    /// Σ |change| since the last check, in `f32` updates and in `f64` ones.
    pub travel: [f64; 2],
}

/// For one group, by position: the best −p of a point's variables that may rise, and of those that
/// may fall. Subtracting the point's sum gives a score. Where none may move, it is infinite.
pub(super) struct Openings {
    pub rise: Vec<f64>,
    pub fall: Vec<f64>,
}

/// For each group, the highest score that may rise and the lowest that may fall.
pub(super) struct Extremes(pub Vec<[f64; 2]>);

impl Extremes {
    pub fn gap(&self) -> f64 {
        let gaps = self.0.iter().map(|[highest, lowest]| highest - lowest);
        gaps.fold(
            f64::NEG_INFINITY,
            |most, gap| if gap.is_nan() || gap > most { gap } else { most },
        )
    }
}

impl<'a> State<'a> {
    pub fn new(gram: &'a dyn Gram, sources: &[u32]) -> Result<Self> {
        let diagonal: Vec<f64> = sources.iter().map(|&source| gram.diagonal(source)).collect();
        ensure!(diagonal.iter().all(|value| value.is_finite()), Data, "{NOT_FINITE}");
        let kernel_scale = diagonal.iter().fold(0.0_f64, |most, value| most.max(value.abs()));
        let (len, order) = (sources.len(), Vec::from_iter(0..sources.len() as u32));
        Ok(Self {
            gram,
            kernel_scale,
            diagonal,
            lengths: sources.iter().map(|&at| gram.magnitude(at).min(f64::MAX).sqrt()).collect(),
            beta: Vec::new(),
            sources: sources.to_vec(),
            weights: vec![0.0; len],
            positions: order.clone(),
            order,
            sums: vec![0.0; len],
            masses: vec![0.0; len],
            doubts: vec![0.0; len],
            openings: Vec::new(),
            frame: len,
            cohorts: Vec::new(),
            squared_norm: 0.0,
            travel: [0.0; 2],
        })
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    pub fn weight_norm(&self) -> f64 {
        self.squared_norm.max(0.0).sqrt()
    }

    pub fn point_of(&self, variable: usize) -> usize {
        if variable < self.len() { variable } else { variable - self.len() }
    }

    pub fn position_of(&self, variable: usize) -> usize {
        self.positions[self.point_of(variable)] as usize
    }

    pub fn variables_of(&self, point: usize) -> impl Iterator<Item = usize> + use<> {
        (point..self.beta.len()).step_by(self.len())
    }

    pub fn sources_at(&self, positions: impl Iterator<Item = usize>) -> Vec<u32> {
        positions.map(|position| self.sources[self.order[position] as usize]).collect()
    }

    pub fn rescale(&mut self, factor: f64) {
        for values in [&mut self.beta, &mut self.weights, &mut self.sums, &mut self.doubts] {
            values.iter_mut().for_each(|value| *value *= factor);
        }
        self.squared_norm *= factor * factor;
    }

    /// Moves to the start of a problem, from zero or from the last solution.
    pub fn begin<F: Precision>(
        &mut self,
        problem: &Problem,
        start: Vec<f64>,
        engine: &mut Engine<'a, F>,
        watch: Watch<'_>,
    ) -> Result<()> {
        let len = self.len();
        self.beta = start;
        self.openings.resize_with(problem.groups, || Openings {
            rise: vec![0.0; len],
            fall: vec![0.0; len],
        });
        self.cohorts.clear();
        self.frame = len;
        engine.reframe(
            self.sources_at(0..len),
            &Vec::from_iter(0..engine.frame_len() as u32),
            watch,
        )?;
        self.propagate(problem, 0..len, engine, watch)
    }

    /// Gives variables of the frame new values, and returns how many points moved.
    pub fn assign<F: Precision>(
        &mut self,
        problem: &Problem,
        values: impl Iterator<Item = (usize, f64)>,
        engine: &mut Engine<'a, F>,
        watch: Watch<'_>,
    ) -> Result<usize> {
        let mut touched = Vec::new();
        for (variable, value) in values {
            if std::mem::replace(&mut self.beta[variable], value) != value {
                touched.push(self.point_of(variable));
            }
        }
        self.propagate(problem, touched.iter().copied(), engine, watch)?;
        Ok(touched.len())
    }

    /// Brings the frame's gradients in line with the variables of the given points.
    fn propagate<F: Precision>(
        &mut self,
        problem: &Problem,
        points: impl Iterator<Item = usize>,
        engine: &mut Engine<'a, F>,
        watch: Watch<'_>,
    ) -> Result<()> {
        let (mut moved, mut changes) = (Vec::new(), Vec::new());
        for point in points {
            let weight = self.reopen(problem, point);
            let old = std::mem::replace(&mut self.weights[point], weight);
            if weight != old {
                moved.push(self.positions[point]);
                changes.push(weight - old);
                self.squared_norm += weight * weight - old * old;
            }
        }
        let is_rough = engine.rounds_to_single();
        self.travel[usize::from(!is_rough)] +=
            changes.iter().map(|change| change.abs()).sum::<f64>();
        let masses = is_rough.then(|| &mut self.masses[..self.frame]);
        engine.update(
            &moved,
            &changes,
            &mut Sums { values: &mut self.sums[..self.frame], masses },
            watch,
        )
    }

    /// Renews a point's [`Openings`], and returns the sum of its variables.
    fn reopen(&mut self, problem: &Problem, point: usize) -> f64 {
        let (position, mut weight) = (self.positions[point] as usize, 0.0);
        for Openings { rise, fall } in &mut self.openings {
            (rise[position], fall[position]) = (f64::NEG_INFINITY, f64::INFINITY);
        }
        for index in self.variables_of(point) {
            let (variable, value) = (&problem.variables[index], self.beta[index]);
            let Openings { rise, fall } = &mut self.openings[usize::from(variable.group)];
            if value < variable.upper {
                rise[position] = rise[position].max(-variable.linear);
            }
            if value > variable.lower {
                fall[position] = fall[position].min(-variable.linear);
            }
            weight += value;
        }
        weight
    }

    pub fn extremes(&self) -> Extremes {
        self.extremes_within(self.frame)
    }

    pub fn extremes_of_all(&self) -> Extremes {
        self.extremes_within(self.len())
    }

    fn extremes_within(&self, len: usize) -> Extremes {
        let sums = &self.sums[..len];
        if !sums.iter().fold(true, |all, sum| all & sum.is_finite()) {
            return Extremes(vec![[f64::NAN; 2]]);
        }
        let of = |group: &Openings| {
            [furthest(&group.rise, sums, 1.0), -furthest(&group.fall, sums, -1.0)]
        };
        Extremes(self.openings.iter().map(of).collect())
    }
}

/// The largest of sign × (opening − sum).
fn furthest(openings: &[f64], sums: &[f64], sign: f64) -> f64 {
    // Separate running maxima let the compiler use vectors.
    let mut most = [f64::NEG_INFINITY; 8];
    let mut take = |openings: &[f64], sums: &[f64]| {
        for ((most, opening), sum) in most.iter_mut().zip(openings).zip(sums) {
            let score = sign * (opening - sum);
            *most = if score > *most { score } else { *most };
        }
    };
    let (eights, rest) = sums.as_chunks::<8>();
    openings
        .as_chunks::<8>()
        .0
        .iter()
        .zip(eights)
        .for_each(|(openings, sums)| take(openings, sums));
    take(&openings[8 * eights.len()..], rest);
    most.into_iter().fold(f64::NEG_INFINITY, f64::max)
}
