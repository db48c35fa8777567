//! The quadratic model of N²/2 around an embedding v, where N = ‖v‖ in L^q.

use rkbs_kernel::simd::dot;

/// The norm that a round of the descent works with.
#[derive(Clone, Copy)]
pub(super) struct Norm<'a> {
    pub weights: &'a [f64],
    pub exponent: f64,
    /// Each |v| counts as √(|v|² + smoothing²), which rounds off the kink at zero for q < 2.
    pub smoothing: f64,
}

/// The real and imaginary part at each node. A real feature's imaginary parts are zero.
fn parts(v: &[f64], nodes: usize) -> impl Iterator<Item = [f64; 2]> + '_ {
    (0..nodes).map(move |node| [v[node], v.get(nodes + node).copied().unwrap_or(0.0)])
}

/// `hypot`, which is slow, only where the squares leave the range of `f64`.
fn length([a, b]: [f64; 2]) -> f64 {
    let square = a * a + b * b;
    if square.is_normal() {
        square.sqrt()
    } else if b == 0.0 {
        a.abs()
    } else {
        a.hypot(b)
    }
}

fn power(base: f64, exponent: f64) -> f64 {
    let whole = exponent as i32;
    if f64::from(whole) == exponent { base.powi(whole) } else { base.powf(exponent) }
}

/// (Σ weight × size^exponent)^(1/exponent), with no overflow.
fn weighted_norm(sizes: &[f64], weights: &[f64], exponent: f64) -> f64 {
    let terms = || sizes.iter().zip(weights).filter(|term| *term.0 != 0.0 && *term.1 > 0.0);
    let top = terms().fold(f64::MIN_POSITIVE, |top, term| top.max(*term.0));
    let sum: f64 = terms().map(|(size, weight)| weight * power(size / top, exponent)).sum();
    top * sum.powf(1.0 / exponent)
}

/// The norm in L^p of the function whose coefficients `u` include the nodes' weights.
pub(super) fn function_norm(u: &[f64], weights: &[f64], p: f64) -> f64 {
    let sizes = parts(u, weights.len()).zip(weights).map(|(u, weight)| length(u) / weight);
    weighted_norm(&Vec::from_iter(sizes), weights, p)
}

impl Norm<'_> {
    fn sizes(&self, v: &[f64]) -> Vec<f64> {
        parts(v, self.weights.len()).map(|v| length([length(v), self.smoothing])).collect()
    }

    pub fn of(&self, v: &[f64]) -> f64 {
        weighted_norm(&self.sizes(v), self.weights, self.exponent)
    }
}

/// The curvature at one node, along v's own direction in the complex plane and across it.
#[derive(Clone, Copy)]
pub(super) struct Bend {
    pub direction: [f64; 2],
    pub along: f64,
    pub across: f64,
}

/// The gradient, and a Hessian of one [`Bend`] per node plus `coupling` × gradient × gradientᵀ.
pub(super) struct Curvature {
    pub norm: f64,
    /// The coefficients of the dual function of v.
    pub gradient: Vec<f64>,
    pub bends: Vec<Bend>,
    pub coupling: f64,
}

impl Curvature {
    /// `damping` adds that share of the Hilbert curvature at every node. `predicted` is the gradient
    /// that the last model expected here.
    pub fn new(norm: Norm<'_>, v: &[f64], predicted: &[f64], damping: f64) -> Self {
        let Norm { weights, exponent: q, .. } = norm;
        let (sizes, count) = (norm.sizes(v), weights.len());
        let total = weighted_norm(&sizes, weights, q);
        let is_flat = q == 2.0 || total == 0.0;
        let floor = match is_flat || damping == 0.0 {
            true => 0.0,
            false => damping * (total / weighted_norm(&sizes, weights, 2.0)).powi(2),
        };
        let (mut gradient, mut bends) = (v.to_vec(), Vec::with_capacity(count));
        for (node, (v, predicted)) in parts(v, count).zip(parts(predicted, count)).enumerate() {
            let (size, weight, radius) = (sizes[node], weights[node], length(v));
            let is_plain = is_flat || weight == 0.0;
            let slope = if is_plain { weight } else { weight * power(size / total, q - 2.0) };
            let direction = if radius > 0.0 { v.map(|part| part / radius) } else { [1.0, 0.0] };
            let mut share = if radius > 0.0 { (radius / size).powi(2) } else { 0.0 };
            if q < 2.0 && share > 0.0 && slope > 0.0 {
                // Newton overshoots the kink at zero. So the curvature is lowered only as far as
                // the last prediction agrees, as in Chan, Golub and Mulet's primal-dual method.
                let expected = predicted[0] * direction[0] + predicted[1] * direction[1];
                share *= (expected / (slope * radius)).clamp(0.0, 1.0);
            }
            gradient[node..].iter_mut().step_by(count).for_each(|part| *part *= slope);
            let along = if is_plain { slope } else { slope * (1.0 + (q - 2.0) * share) };
            let extra = weight * floor;
            bends.push(Bend { direction, along: along + extra, across: slope + extra });
        }
        let coupling = if is_flat { 0.0 } else { (2.0 - q) / total / total };
        Self { norm: total, gradient, bends, coupling }
    }

    /// The gradient that the model expects after v changes by `step`.
    pub fn predict(&self, step: &[f64]) -> Vec<f64> {
        let (count, growth) = (self.bends.len(), 1.0 + self.coupling * dot(&self.gradient, step));
        let mut gradient: Vec<f64> = self.gradient.iter().map(|part| part * growth).collect();
        for (node, (bend, [real, imaginary])) in
            self.bends.iter().zip(parts(step, count)).enumerate()
        {
            let [cos, sin] = bend.direction;
            let along = bend.along * (cos * real + sin * imaginary);
            let across = bend.across * (cos * imaginary - sin * real);
            let change = [cos * along - sin * across, sin * along + cos * across];
            gradient[node..]
                .iter_mut()
                .step_by(count)
                .zip(change)
                .for_each(|(part, by)| *part += by);
        }
        gradient
    }
}
