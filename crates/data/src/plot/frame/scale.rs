//! From values to shares of an axis, and where its ticks go.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use rkbs_kernel::{Result, ensure};

use super::number::{number, scientific, to_step};
use super::tick_text;

/// Below this, sums of squares cannot overflow.
const MAX_MAGNITUDE: f64 = 1e100;

/// The label and scale of one axis of a chart.
#[derive(Clone, Debug)]
#[must_use]
pub struct Axis {
    pub(in crate::plot) label: String,
    log: bool,
    included: Vec<f64>,
}

impl Axis {
    /// A linear axis that spans the data.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), log: false, included: Vec::new() }
    }

    /// Makes the axis logarithmic. Values that are not positive are left out, and counted in a note.
    pub fn log(self) -> Self {
        Self { log: true, ..self }
    }

    /// Extends the axis to a value, such as zero.
    pub fn include(mut self, value: f64) -> Self {
        self.included.push(value);
        self
    }

    pub(in crate::plot) fn shows(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !self.log)
    }

    pub(in crate::plot) fn scale(&self, values: impl Iterator<Item = f64>) -> Result<Scale> {
        let shown = values.chain(self.included.iter().copied()).filter(|&value| self.shows(value));
        let scale =
            Scale::spanning(shown.map(|value| if self.log { value.log10() } else { value }))?;
        Ok(Scale { log: self.log, ..scale.padded() })
    }
}

pub fn check_magnitude(value: f64) -> Result<()> {
    let fits = value.abs() <= MAX_MAGNITUDE;
    ensure!(fits, Limit, "{value:e} is too large to plot; the limit is {MAX_MAGNITUDE:e}");
    Ok(())
}

/// A range that is never empty. The ends of a logarithmic one are exponents.
#[derive(Clone, Copy)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    log: bool,
}

/// A share of an axis, and what is printed there.
pub type Tick = (f64, String);

impl Scale {
    /// The linear range of the finite values.
    pub fn spanning(values: impl IntoIterator<Item = f64>) -> Result<Self> {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let ends = finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = ends.unwrap_or((0.0, 1.0));
        [low, high].into_iter().try_for_each(check_magnitude)?;
        let (scale, size) = (Self { low, high, log: false }, low.abs().max(high.abs()));
        Ok(match high - low > (1e-13 * size).max(1e-290) {
            true => scale,
            false => scale.with_span(if size > 1e-280 { size / 5.0 } else { 2.0 }),
        })
    }

    pub fn span(self) -> f64 {
        self.high - self.low
    }

    pub fn with_span(self, span: f64) -> Self {
        let middle = self.value(0.5);
        Self { low: middle - span / 2.0, high: middle + span / 2.0, ..self }
    }

    pub fn padded(self) -> Self {
        self.with_span(1.1 * self.span())
    }

    /// Widens the range to a whole number of round steps, and says how many.
    pub fn in_steps(self, most: f64) -> (Self, usize) {
        let step = round_step(self.span(), most);
        let (first, last) = ((self.low / step).floor(), (self.high / step).ceil());
        (Self { low: first * step, high: last * step, ..self }, (last - first) as usize)
    }

    /// Where a value lies, from 0 to 1. Values outside go to the nearer end.
    pub fn share(self, value: f64) -> f64 {
        let value = if self.log { value.max(0.0).log10() } else { value };
        ((value - self.low) / self.span()).clamp(0.0, 1.0)
    }

    /// The value at a share of a linear range.
    pub fn value(self, share: f64) -> f64 {
        self.low + share * self.span()
    }

    /// Round ticks for an axis of the given length, whose labels fit side by side.
    pub fn ticks(self, length: f64) -> Vec<Tick> {
        let fits = |ticks: &Vec<Tick>| {
            ticks.windows(2).all(|pair| {
                let needed = (tick_text(&pair[0].1).width() + tick_text(&pair[1].1).width()) / 2.0;
                (pair[1].0 - pair[0].0) * length > needed + 10.0
            })
        };
        let tries = (2..=(length / 45.0) as usize).rev().map(|most| self.at_most(most as f64));
        tries.into_iter().find(fits).unwrap_or_else(|| self.at_most(2.0))
    }

    fn at_most(self, most: f64) -> Vec<Tick> {
        let linear = |low: f64, high: f64| {
            let step = round_step(high - low, most);
            let label =
                move |value| (self.share(value), to_step(value, step, low.abs().max(high.abs())));
            multiples(low, high, step).map(label).collect()
        };
        if !self.log {
            return linear(self.low, self.high);
        }
        let (low, high) = (self.low.max(-307.0), self.high.min(308.0));
        if self.span() < 1.0 && low < high {
            return linear(10f64.powf(low), 10f64.powf(high));
        }
        let leading: &[f64] = if 3.0 * self.span() < most { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let decades = multiples(low.floor(), high, round_step(self.span(), most).max(1.0));
        let values =
            decades.flat_map(|decade| leading.iter().map(move |lead| lead * 10f64.powf(decade)));
        let print = if low > -4.0 && high < 5.0 { number } else { scientific };
        let inside = values.filter(|value| (low..=high).contains(&value.log10()));
        inside.map(|value| (self.share(value), print(value, 2))).collect()
    }
}

/// The step of plotters' ticks, when it may cut this span into at most so many parts.
fn round_step(span: f64, most: f64) -> f64 {
    // Its tolerances are absolute, so it is asked about a span from 1 to 10.
    let unit = 10f64.powf(span.log10().floor());
    let ticks = RangedCoordf64::from(0.0..(span / unit).max(1.0)).key_points(most as usize);
    unit * ticks.get(1).unwrap_or(&10.0)
}

fn multiples(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
    let (first, last) = ((low / step - 1e-9).ceil() as i64, (high / step + 1e-9).floor() as i64);
    (first..=last).take(100).map(move |index| index as f64 * step)
}
