//! Deterministic product rules, sized from the region that the inputs lie in.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::integral::Integral;
use super::legendre;
use crate::space::family::Family;
use crate::space::nodes::{Reach, check_size};
use crate::space::{Nodes, Region};
use crate::{Points, Result};

/// The growth in nodes per level. Were the spacings of two levels in a whole ratio, they would
/// alias alike and could agree on a wrong value.
const GROWTH: f64 = 3.7;

/// The rule along one feature.
struct Axis {
    count: f64,
    middle: f64,
    half: f64,
    /// How far outside the region queries are still resolved.
    margin: f64,
}

struct ProductRule<'a> {
    integral: &'a Integral<'a>,
    axes: Vec<Axis>,
}

/// The grid of the requested level, or `None` if the measure or the region does not suit one.
pub(super) fn nodes(integral: &Integral, region: &Region) -> Result<Option<Nodes>> {
    let request = integral.request;
    let at = |level: f64| ProductRule::new(integral, region, level);
    // Sampling a box does much worse than sampling the other measures, so it starts later.
    let patience = if integral.family == Family::Twinpeak { 8.0 } else { 1.0 };
    if !at(0.0).is_some_and(|grid| grid.size() <= patience * request.grid_limit as f64) {
        return Ok(None);
    }
    let level = f64::from(request.level());
    let (Some(fine), Some(coarse)) = (at(level), at(level - 1.0)) else { return Ok(None) };
    check_size(fine.size() + coarse.size(), request.features)?;
    fine.build()?.checked_by(coarse.build()?).map(Some)
}

impl<'a> ProductRule<'a> {
    fn new(integral: &'a Integral<'a>, region: &Region, level: f64) -> Option<Self> {
        let (q, features) = (integral.q, integral.request.features);
        let fineness = GROWTH.powf(level / features as f64);
        // |v|^q oscillates faster than |v|², and peaks further out in the normal's tail.
        let spread = (q / 2.0).sqrt().max(1.0);
        let tail = 4.0 + 0.7 * q.sqrt() + 0.5 * level;
        let axis = |feature: usize| {
            let (middle, extent) = (region.middle(feature), region.extent(feature));
            let even = |middle: f64, half: f64, step: f64, margin: f64| {
                let count = 2.0 * (half / step).ceil();
                Axis { count, middle, half: count * step / 2.0, margin }
            };
            Some(match integral.family {
                Family::Rbf => {
                    let period = (extent * spread + 7.0) * fineness;
                    even(0.0, tail, TAU / period, (period - extent) / 2.0)
                }
                Family::Sinc => {
                    let span = (extent * spread + 8.0) * fineness;
                    let least = FRAC_PI_2 * span + 6.0;
                    let count = if least > legendre::PANEL as f64 { 1.25 * least } else { least };
                    Axis { count: count.ceil(), middle: 0.0, half: PI, margin: span - extent }
                }
                Family::Mgf => {
                    let steepest = q * (middle.abs() + extent / 2.0);
                    let count = ((8.0 + 3.0 * steepest.sqrt()) * fineness).ceil();
                    Axis { count, middle: 0.0, half: 1.0, margin: 0.0 }
                }
                Family::MgfGaussian => {
                    let step = (1.5 / extent).min(0.7) / fineness;
                    even(q * middle, q * extent / 2.0 + tail + 1.0, step, 0.0)
                }
                Family::Twinpeak => {
                    let margin = integral.twinpeak_margin(level);
                    even(middle, extent / 2.0 + margin, 0.5 / q.sqrt() / fineness, margin + 30.0)
                }
                // Grids on heavy tails settle falsely, and sparse nodes have no density.
                Family::Matern { .. } | Family::SparseRbf { .. } | Family::Linear => return None,
            })
        };
        Some(Self { integral, axes: (0..features).map(axis).collect::<Option<_>>()? })
    }

    /// About how many nodes the grid has.
    fn size(&self) -> f64 {
        let share = match self.integral.family {
            Family::Rbf => [1.0, PI / 4.0, PI / 6.0][self.axes.len() - 1] / 2.0,
            Family::Sinc => 0.5,
            _ => 1.0,
        };
        share * self.axes.iter().map(|axis| axis.count).product::<f64>()
    }

    fn build(&self) -> Result<Nodes> {
        let Integral { family, q, .. } = *self.integral;
        let mut rules: Vec<_> = self.axes.iter().map(|axis| axis.rule(family)).collect();
        if family.is_fourier() {
            // t and −t carry the same information.
            rules[0].retain(|&(node, _)| node > 0.0);
            rules[0].iter_mut().for_each(|(_, weight)| *weight *= 2.0);
        }
        let radius = self.axes.iter().fold(0.0, |radius, axis| axis.half.max(radius));
        let (mut values, mut weights, mut offsets) = (Vec::new(), Vec::new(), Vec::new());
        let mut node = vec![0.0; rules.len()];
        for mut index in 0..rules.iter().map(Vec::len).product() {
            let mut weight = 1.0;
            for (value, rule) in node.iter_mut().zip(&rules) {
                *value = rule[index % rule.len()].0;
                weight *= rule[index % rule.len()].1;
                index /= rule.len();
            }
            let square: f64 = node.iter().map(|value| value * value).sum();
            let log_normal = -(square + node.len() as f64 * TAU.ln()) / 2.0;
            match family {
                Family::Rbf if square > radius * radius => continue,
                Family::Rbf => weight *= log_normal.exp(),
                Family::MgfGaussian => offsets.push(log_normal / q),
                _ => {}
            }
            values.extend(&node);
            weights.push(weight);
        }
        let reach = match family {
            Family::Mgf | Family::MgfGaussian => Reach::Everywhere,
            _ => Reach::Grid(self.axes.iter().map(|axis| axis.margin).collect()),
        };
        let nodes = Nodes::new(Points::from_vec(values, node.len())?, weights)?;
        Ok(Nodes { offsets, reach, ..nodes })
    }
}

impl Axis {
    fn rule(&self, family: Family) -> Vec<(f64, f64)> {
        if matches!(family, Family::Sinc | Family::Mgf) {
            return legendre::uniform(self.half, self.count as usize);
        }
        // The midpoint rule converges fastest on smooth integrands that vanish at both ends.
        let step = 2.0 * self.half / self.count;
        let node = |index: usize| self.middle + (index as f64 + 0.5 - self.count / 2.0) * step;
        (0..self.count as usize).map(|index| (node(index), step)).collect()
    }
}
