//! Gauss–Legendre rules.

use std::f64::consts::PI;

/// The most points in one panel. Longer rules repeat a panel, which keeps their cost linear.
pub(super) const PANEL: usize = 64;

/// At least `count` nodes with weights for the uniform law on [−half, half], symmetric about zero
/// and with none at zero.
pub(super) fn uniform(half: f64, count: usize) -> Vec<(f64, f64)> {
    let panels = count.div_ceil(PANEL);
    let rule = gauss_legendre(count.div_ceil(panels).next_multiple_of(2));
    let place = |panel: usize, &(node, weight): &(f64, f64)| {
        let at = ((2 * panel + 1) as f64 + node) / panels as f64 - 1.0;
        (at * half, weight / (2 * panels) as f64)
    };
    (0..panels).flat_map(|panel| rule.iter().map(move |pair| place(panel, pair))).collect()
}

/// The roots of a Legendre polynomial by Newton's method, with their weights on [−1, 1].
fn gauss_legendre(degree: usize) -> Vec<(f64, f64)> {
    let n = degree as f64;
    let value_and_slope = |x: f64| {
        let (last, value) = (1..degree).fold((1.0, x), |(last, value), k| {
            let k = k as f64;
            (value, ((2.0 * k + 1.0) * x * value - k * last) / (k + 1.0))
        });
        (value, n * (x * value - last) / (x * x - 1.0))
    };
    let root = |index: usize| {
        let mut x = -(PI * (index as f64 + 0.75) / (n + 0.5)).cos();
        for _ in 0..5 {
            let (value, slope) = value_and_slope(x);
            x -= value / slope;
        }
        (x, 2.0 / ((1.0 - x * x) * value_and_slope(x).1.powi(2)))
    };
    (0..degree).map(root).collect()
}
