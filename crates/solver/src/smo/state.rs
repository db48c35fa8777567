//! The coefficients and gradients of all points.
//!
//! Each point has a *position* in an order whose front is the active set.

use rkbs_kernel::Result;
use rkbs_kernel::gram::Gram;

use super::problem::{Problem, check_finite};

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
    /// The sum of the point's variables.
    pub weights: Vec<f64>,
    pub positions: Vec<u32>,

    // By position.
    pub order: Vec<u32>,
    /// Kβ: the gradient, less the linear term.
    pub sums: Vec<f64>,
    /// Σ |change| × K over the `f32` updates since the last check.
    pub absolute_sums: Vec<f64>,
    /// A bound on the error of the sum at the last check.
    pub error_bounds: Vec<f64>,
    /// One for each group.
    pub linear: Vec<LinearTerms>,

    /// The size of the active set.
    pub active: usize,
    /// The size of the sample that the solve has got to. Later points have no sums yet.
    pub sampled: usize,
    /// Of the weights.
    pub squared_norm: f64,
    /// Σ |change| since the last check, in `f32` updates.
    pub single_change: f64,
    /// The same in `f64` updates.
    pub double_change: f64,
}

/// By position, what to add to a point's sum for the gradient of its best variable in one group.
pub(super) struct LinearTerms {
    /// The least p among the variables that may go up, or +∞: LIBSVM's I_up.
    pub up: Vec<f64>,
    /// The largest p among those that may go down, or −∞: LIBSVM's I_low.
    pub down: Vec<f64>,
}

/// The gradients of a group's most violating pair.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    /// The lowest of a variable that may go up.
    pub up: f64,
    /// The highest of one that may go down.
    pub down: f64,
}

impl Pair {
    pub const NONE: Self = Self { up: f64::INFINITY, down: f64::NEG_INFINITY };

    /// Halfway between the two, or at the finite one.
    pub fn middle(self) -> f64 {
        match [self.up, self.down].map(f64::is_finite) {
            [true, true] => (self.up + self.down) / 2.0,
            [true, false] => self.up,
            [false, true] => self.down,
            [false, false] => 0.0,
        }
    }
}

/// Each group's most violating pair.
pub(super) struct Extremes(pub Vec<Pair>);

impl Extremes {
    /// The same, but no further than `reach` from each group's centre.
    pub fn within(&self, reach: f64, centres: [Option<f64>; 2]) -> Self {
        let narrow = |(&pair, centre): (&Pair, Option<f64>)| {
            if pair.up >= pair.down {
                return pair;
            }
            let centre = centre.unwrap_or(pair.middle()).max(pair.up).min(pair.down);
            Pair { up: pair.up.max(centre - reach), down: pair.down.min(centre + reach) }
        };
        Self(self.0.iter().zip(centres).map(narrow).collect())
    }

    pub fn gap(&self) -> f64 {
        let worse = |most: f64, gap: f64| if gap.is_nan() || gap > most { gap } else { most };
        self.0.iter().map(|pair| pair.down - pair.up).fold(f64::NEG_INFINITY, worse)
    }
}

impl<'a> State<'a> {
    pub fn new(gram: &'a dyn Gram, sources: &[u32]) -> Result<Self> {
        let diagonal: Vec<f64> = sources.iter().map(|&source| gram.diagonal(source)).collect();
        check_finite(diagonal.iter().all(|value| value.is_finite()))?;
        let len = sources.len();
        Ok(Self {
            gram,
            kernel_scale: diagonal.iter().fold(0.0_f64, |most, value| most.max(value.abs())),
            diagonal,
            lengths: sources.iter().map(|&at| gram.magnitude(at).min(f64::MAX).sqrt()).collect(),
            beta: Vec::new(),
            sources: sources.to_vec(),
            weights: vec![0.0; len],
            positions: (0..len as u32).collect(),
            order: (0..len as u32).collect(),
            sums: vec![0.0; len],
            absolute_sums: vec![0.0; len],
            error_bounds: vec![0.0; len],
            linear: Vec::new(),
            active: len,
            sampled: len,
            squared_norm: 0.0,
            single_change: 0.0,
            double_change: 0.0,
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

    pub fn variables_of(&self, point: usize) -> impl Iterator<Item = usize> + use<> {
        (point..self.beta.len()).step_by(self.len())
    }

    pub fn sources_at(&self, positions: impl Iterator<Item = usize>) -> Vec<u32> {
        positions.map(|position| self.sources[self.order[position] as usize]).collect()
    }

    pub fn rescale(&mut self, factor: f64) {
        for values in [&mut self.beta, &mut self.weights, &mut self.sums, &mut self.error_bounds] {
            values.iter_mut().for_each(|value| *value *= factor);
        }
        self.squared_norm *= factor * factor;
    }

    /// Brings a point's weight and [`LinearTerms`] in line with its variables, and returns the
    /// change of its weight.
    pub fn renew(&mut self, problem: &Problem, point: usize) -> f64 {
        let position = self.positions[point] as usize;
        for LinearTerms { up, down } in &mut self.linear {
            (up[position], down[position]) = (Pair::NONE.up, Pair::NONE.down);
        }
        let mut weight = 0.0;
        for index in self.variables_of(point) {
            let variable = &problem.variables[index];
            let LinearTerms { up, down } = &mut self.linear[usize::from(variable.group)];
            if self.beta[index] < variable.upper {
                up[position] = up[position].min(variable.linear);
            }
            if self.beta[index] > variable.lower {
                down[position] = down[position].max(variable.linear);
            }
            weight += self.beta[index];
        }
        let old = std::mem::replace(&mut self.weights[point], weight);
        self.squared_norm += weight * weight - old * old;
        weight - old
    }

    /// For each group, the mean gradient of those of the given variables that are free.
    pub fn centres(
        &self,
        problem: &Problem,
        variables: impl Iterator<Item = usize>,
    ) -> [Option<f64>; 2] {
        let mut free = [(0.0, 0.0); 2];
        for index in variables.filter(|&at| problem.variables[at].is_free_at(self.beta[at])) {
            let variable = &problem.variables[index];
            let (total, count) = &mut free[usize::from(variable.group)];
            *total = *total + self.sum_of(index) + variable.linear;
            *count += 1.0;
        }
        free.map(|(total, count)| (count > 0.0).then(|| total / count))
    }

    pub fn sum_of(&self, variable: usize) -> f64 {
        self.sums[self.positions[self.point_of(variable)] as usize]
    }

    /// Puts the points from these old positions first, in this order.
    pub fn reorder(&mut self, from: &[u32]) {
        permute(&mut self.order, from);
        let linear = self.linear.iter_mut().flat_map(|group| [&mut group.up, &mut group.down]);
        let sums = [&mut self.sums, &mut self.absolute_sums, &mut self.error_bounds];
        linear.chain(sums).for_each(|values| permute(values, from));
        for (position, &point) in self.order[..from.len()].iter().enumerate() {
            self.positions[point as usize] = position as u32;
        }
    }

    pub fn extremes(&self) -> Extremes {
        self.extremes_within(self.active)
    }

    pub fn extremes_of_all(&self) -> Extremes {
        self.extremes_within(self.sampled)
    }

    pub fn extremes_within(&self, len: usize) -> Extremes {
        let sums = &self.sums[..len];
        if !sums.iter().fold(true, |all, sum| all & sum.is_finite()) {
            return Extremes(vec![Pair { up: f64::NAN, down: f64::NAN }]);
        }
        let pair = |group: &LinearTerms| Pair {
            up: -furthest(&group.up[..len], sums, -1.0),
            down: furthest(&group.down[..len], sums, 1.0),
        };
        Extremes(self.linear.iter().map(pair).collect())
    }
}

fn permute<V: Copy>(values: &mut [V], from: &[u32]) {
    let moved: Vec<V> = from.iter().map(|&position| values[position as usize]).collect();
    values[..from.len()].copy_from_slice(&moved);
}

/// The largest of sign × (linear term + sum).
fn furthest(linear: &[f64], sums: &[f64], sign: f64) -> f64 {
    // Separate running maxima let the compiler use vectors.
    let mut most = [f64::NEG_INFINITY; 8];
    let mut take = |linear: &[f64], sums: &[f64]| {
        for ((most, linear), sum) in most.iter_mut().zip(linear).zip(sums) {
            let value = sign * (linear + sum);
            *most = if value > *most { value } else { *most };
        }
    };
    let (eights, rest) = linear.as_chunks::<8>();
    eights.iter().zip(sums.as_chunks::<8>().0).for_each(|(linear, sums)| take(linear, sums));
    take(rest, &sums[8 * eights.len()..]);
    most.into_iter().fold(f64::NEG_INFINITY, f64::max)
}
