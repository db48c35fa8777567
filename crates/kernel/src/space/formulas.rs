//! Closed forms of the built-in spaces, for inputs already divided by the scale.

use std::f64::consts::{LN_2, PI};

use libm::lgamma;

use super::family::Family;
use crate::Row;

/// ln ∫ exp⟨x, t⟩ dμ(t) for the standard normal law, or the uniform one on [−1, 1]^d.
pub fn log_mgf(gaussian: bool, x: impl Iterator<Item = f64>) -> f64 {
    x.map(|x| log_mgf_factor(gaussian, x)).sum()
}

fn log_mgf_factor(gaussian: bool, x: f64) -> f64 {
    match x.abs() {
        x if gaussian => x * x / 2.0,
        0.0 => 0.0,
        x if x < 20.0 => (x.sinh() / x).ln(),
        x => x - LN_2 - x.ln(),
    }
}

/// The logarithm of an mgf space's kernel, M(qx)^((2 − q)/q) · M((q − 1)x + y).
pub fn log_mgf_kernel(gaussian: bool, q: f64, scale: f64, x: Row, y: Row) -> f64 {
    let log_factor = |x: f64| log_mgf_factor(gaussian, x / scale);
    let add = |sum, x, y| sum + (2.0 - q) / q * log_factor(q * x) + log_factor((q - 1.0) * x + y);
    x.fold_pairs(y, 0.0, add)
}

/// The reproducing kernel of the twinpeak space on `features` features.
pub fn twinpeak_kernel(q: f64, scale: f64, features: usize, x: Row, y: Row) -> f64 {
    let rate = 1.5 * q;
    let log_norm = (lgamma(q + 0.5) - (q + 0.5) * rate.ln()) / q;
    let shape = x.fold_pairs(y, 1.0, |shape, x, y| shape * twinpeak_shape(q, (x - y) / scale));
    shape * (2.0 * features as f64 * log_norm).exp()
}

/// ∫ θ(t)^(q−1) θ(t + z) dt over its value at zero, by the power series of exp(−3zt).
fn twinpeak_shape(q: f64, z: f64) -> f64 {
    let (square, rate) = (z * z, 1.5 * q);
    if 1.5 * square * (1.0 - 1.0 / q) > 800.0 {
        return 0.0;
    }
    let (mut log_factor, mut term, mut sum) = (-1.5 * square, 1.0, 0.0);
    for index in 0.. {
        let i = f64::from(index);
        let second_moment = (q - 0.5 + i) / rate;
        sum += term * (second_moment + square - 4.0 * i / 3.0);
        let ratio = 9.0 * square * second_moment / ((2.0 * i + 1.0) * (2.0 * i + 2.0));
        term *= ratio;
        if ratio < 1.0 && term * (1.0 + square + i) <= 1e-17 * sum.abs() {
            break;
        }
        if term > 1e100 {
            (log_factor, sum, term) = (log_factor + term.ln(), sum / term, 1.0);
        }
    }
    sum * rate / (q - 0.5) * log_factor.exp()
}

/// The reproducing kernel of the linear space: ‖x‖^(2−q) Σ |x_k|^(q−2) x_k y_k.
pub(super) fn linear_kernel(q: f64, x: Row, y: Row) -> f64 {
    let top = x.entries().fold(0.0, |top, entry| entry.1.abs().max(top));
    let norm =
        top * x.entries().map(|entry| (entry.1.abs() / top).powf(q)).sum::<f64>().powf(1.0 / q);
    let term = |(k, x): (usize, f64)| (x.abs() / norm).powf(q - 1.0).copysign(x) * y.get(k);
    norm * x.entries().map(term).sum::<f64>()
}

/// The Fourier transform of a measure at z, given by all of its coordinates.
pub(super) fn characteristic(family: Family, z: impl ExactSizeIterator<Item = f64>) -> f64 {
    match family {
        Family::Sinc => z.map(|z| if z == 0.0 { 1.0 } else { (PI * z).sin() / (PI * z) }).product(),
        Family::SparseRbf { order } => sparse_rbf(order.min(z.len()), z),
        Family::Matern { nu } => matern(nu, (2.0 * nu * z.map(|z| z * z).sum::<f64>()).sqrt()),
        _ => (-z.map(|z| z * z).sum::<f64>() / 2.0).exp(),
    }
}

/// The Matérn kernel of half-integer order: exp(−r) times a polynomial of degree ν − 1/2.
fn matern(nu: f64, r: f64) -> f64 {
    let degree = nu.floor();
    let r = r.min(800.0);
    let (sum, _) = (0..degree as u32).map(f64::from).fold((1.0, 1.0), |(sum, term), k| {
        let term = term * 2.0 * r * (degree - k) / ((2.0 * degree - k) * (k + 1.0));
        (sum + term, term)
    });
    sum * (-r).exp()
}

/// The mean, over sizes up to `order`, of the mean Gaussian kernel on that many coordinates.
fn sparse_rbf(order: usize, z: impl Iterator<Item = f64>) -> f64 {
    let mut means = vec![0.0; order + 1];
    means[0] = 1.0;
    for (seen, z) in z.enumerate() {
        let factor = (-z * z / 2.0).exp();
        for size in (1..=order.min(seen + 1)).rev() {
            let with_this = size as f64 / (seen + 1) as f64;
            means[size] += with_this * (factor * means[size - 1] - means[size]);
        }
    }
    means[1..].iter().sum::<f64>() / order as f64
}

/// See [`Space::moment`](crate::space::Space::moment).
pub(super) fn moment(family: Family, left: &[&[f64]], right: &[&[f64]]) -> f64 {
    let features = 0..left.first().map_or(0, |x| x.len());
    let sum = |points: &[&[f64]], k: usize| points.iter().map(|x| x[k]).sum::<f64>();
    let all = |k: usize| left.iter().chain(right).map(move |x| x[k]);
    match family {
        Family::Linear => features.map(|k| all(k).product::<f64>()).sum(),
        Family::Twinpeak => features.map(|k| twinpeak_moment(all(k))).product(),
        Family::Mgf | Family::MgfGaussian => {
            log_mgf(family == Family::MgfGaussian, features.map(|k| all(k).sum())).exp()
        }
        _ => characteristic(family, features.map(|k| sum(left, k) - sum(right, k))),
    }
}

/// ∫ Π θ(x_j − t) dt. Around the mean of the x_j it is a squared polynomial times a Gaussian.
fn twinpeak_moment(x: impl Iterator<Item = f64> + Clone) -> f64 {
    let count = x.clone().count();
    let mean = x.clone().sum::<f64>() / count as f64;
    let decay = (-1.5 * x.clone().map(|x| (x - mean).powi(2)).sum::<f64>()).exp();
    if decay == 0.0 {
        return 0.0;
    }
    let mut polynomial = vec![0.0; 2 * count + 1];
    polynomial[0] = 1.0;
    for (done, root) in x.flat_map(|x| [x - mean; 2]).enumerate() {
        for power in (1..=done + 1).rev() {
            polynomial[power] = polynomial[power - 1] - root * polynomial[power];
        }
        polynomial[0] *= -root;
    }
    let rate = 1.5 * count as f64;
    let even = polynomial.iter().step_by(2).zip(0..);
    let (integral, _) = even.fold((0.0, (PI / rate).sqrt()), |(sum, moment), (coefficient, i)| {
        (sum + coefficient * moment, moment * (f64::from(i) + 0.5) / rate)
    });
    decay * integral
}
