//! The range and ticks of an axis, in a form that is safe to give to plotters.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;
use rkbs_kernel::{Result, ensure};

use super::text::{PLAIN, number};

/// Below this, sums of squares cannot overflow.
const MAX_MAGNITUDE: f64 = 1e100;
/// The length of an axis, in the quarters of a pixel that measure every drawing.
pub const SIDE: i32 = 1600;
const LONGEST_TICK: i32 = 1000;
const MOST_TICKS: usize = 9;

/// The label and scale of one axis of a chart.
#[derive(Clone, Debug)]
#[must_use]
pub struct Axis {
    pub(super) label: String,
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

    pub(super) fn shows(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !self.log)
    }

    /// A ruler a little longer than the values need.
    pub(super) fn over(&self, values: impl Iterator<Item = f64>) -> Result<Ruler> {
        let shown = values.chain(self.included.iter().copied()).filter(|&value| self.shows(value));
        let [low, high] = extent(shown.map(|value| if self.log { value.log10() } else { value }))?;
        let ends = [low - (high - low) / 20.0, high + (high - low) / 20.0];
        Ok(Ruler::round(&self.label, ends, self.log))
    }
}

pub fn check_magnitude(value: f64) -> Result<()> {
    let fits = value.abs() <= MAX_MAGNITUDE;
    ensure!(fits, Limit, "{value:e} is too large to plot; the limit is {MAX_MAGNITUDE:e}");
    Ok(())
}

/// The least and greatest finite values, moved apart if only rounding separates them.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Result<[f64; 2]> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    let ends = finite.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    let [low, high] = ends.unwrap_or([0.0, 1.0]);
    [low, high].into_iter().try_for_each(check_magnitude)?;
    let size = low.abs().max(high.abs());
    let room = if size > 1e-280 { size / 10.0 } else { 1.0 };
    Ok(if high - low > (1e-12 * size).max(1e-290) { [low, high] } else { [low - room, low + room] })
}

/// An axis with its ends and ticks settled. The ends of a logarithmic one are exponents.
#[derive(Clone)]
pub struct Ruler {
    pub label: String,
    pub ends: [f64; 2],
    pub ticks: Vec<(f64, String)>,
    log: bool,
}

impl Ruler {
    /// A linear ruler with names at the given places.
    pub fn named(label: &str, ends: [f64; 2], ticks: impl Iterator<Item = (f64, String)>) -> Self {
        let ticks = ticks.map(|(at, name)| (at, PLAIN.fit(&name, LONGEST_TICK))).collect();
        Self { label: PLAIN.fit(label, SIDE), ends, ticks, log: false }
    }

    /// A lane for each name, from `i` to `i + 1`, with as many ticks as have `room` each.
    pub fn lanes(label: &str, names: Vec<String>, room: i32) -> Self {
        let count = names.len().max(1);
        let ticks = (0..).map(|lane| f64::from(lane) + 0.5).zip(names);
        let stride = 1 + count * room as usize / SIDE as usize;
        Self::named(label, [0.0, count as f64], ticks.step_by(stride))
    }

    /// A ruler with as many round numbers as fit side by side.
    pub fn round(label: &str, ends: [f64; 2], log: bool) -> Self {
        let mut ruler = Self { log, ..Self::named(label, ends, std::iter::empty()) };
        for most in (3..=MOST_TICKS).rev() {
            let values = if log { round_powers(ends, most) } else { round_values(ends, most) };
            let inside = values.into_iter().filter(|&at| (0.0..=1.0).contains(&ruler.share(at)));
            ruler.ticks = inside.map(|value| (value, number(value, 14))).collect();
            if (ruler.widest_tick() + PLAIN.0) * ruler.ticks.len() as i32 <= SIDE {
                break;
            }
        }
        ruler
    }

    /// Where a value lies, from 0 at the low end to 1 at the high end.
    pub fn share(&self, value: f64) -> f64 {
        let value = if self.log { value.max(0.0).log10() } else { value };
        (value - self.ends[0]) / (self.ends[1] - self.ends[0])
    }

    /// The value at a share of the way.
    pub fn value(&self, share: f64) -> f64 {
        let value = self.ends[0] + share * (self.ends[1] - self.ends[0]);
        if self.log { 10f64.powf(value) } else { value }
    }

    pub fn tick_name(&self, value: f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == value).map_or(String::new(), |tick| tick.1.clone())
    }

    pub fn widest_tick(&self) -> i32 {
        self.ticks.iter().map(|tick| PLAIN.width(&tick.1)).max().unwrap_or(0)
    }
}

impl Ranged for &Ruler {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.share(*value).clamp(-1.0, 2.0) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let is_bold = !hint.weight().allow_light_points();
        self.ticks.iter().filter(|_| is_bold).map(|tick| tick.0).collect()
    }

    fn range(&self) -> Range<f64> {
        self.value(0.0)..self.value(1.0)
    }
}

/// Plotters' ticks. Its tolerances are absolute, so it is asked about a span from 1 to 10.
fn round_values([low, high]: [f64; 2], most: usize) -> Vec<f64> {
    let unit = 10f64.powf((high - low).log10().floor());
    let ticks = RangedCoordf64::from(low / unit..high / unit).key_points(most);
    ticks.into_iter().map(|tick| (tick * 100.0).round() / 100.0 * unit).collect()
}

/// Ticks between two exponents. Plotters' logarithmic axis has none short of a power of ten.
fn round_powers([low, high]: [f64; 2], most: usize) -> Vec<f64> {
    let power = |exponent: f64| 10f64.powf(exponent);
    if high - low < 1.0 {
        return extent([low, high].map(power)).map_or(Vec::new(), |ends| round_values(ends, most));
    }
    let leads: &[f64] = if 3.0 * (high - low) < most as f64 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let decades =
        round_values([low.floor(), high], most).into_iter().filter(|at| at.fract() == 0.0);
    decades.flat_map(|decade| leads.iter().map(move |lead| lead * power(decade))).collect()
}
