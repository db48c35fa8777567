//! Gauss–Legendre rules.

use std::num::NonZero;

use gauss_quad::GaussLegendre;

/// The most points in one panel. Longer rules repeat a panel, which keeps their cost linear.
pub(super) const PANEL: usize = 64;

/// At least `count` nodes with weights for the uniform law on [−half, half], symmetric about zero
/// and with none at zero.
pub(super) fn uniform(half: f64, count: usize) -> Vec<(f64, f64)> {
    let panels = count.div_ceil(PANEL);
    let degree = NonZero::new(count.div_ceil(panels).next_multiple_of(2));
    let rule = GaussLegendre::new(degree.expect("a rule has nodes")).into_node_weight_pairs();
    let place = |panel: usize, &(node, weight): &(f64, f64)| {
        let at = ((2 * panel + 1) as f64 + node) / panels as f64 - 1.0;
        (at * half, weight / (2 * panels) as f64)
    };
    (0..panels).flat_map(|panel| rule.iter().map(move |pair| place(panel, pair))).collect()
}
