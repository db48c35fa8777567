//! A date becomes its instant, and its place in the year, the week and the day.

use std::f64::consts::TAU;

use jiff::Timestamp;
use rkbs_kernel::Cell;
use serde::{Deserialize, Serialize};

use super::number::Number;

const SECONDS_IN_A_DAY: f64 = 86_400.0;
/// The calendar's mean.
const DAYS_IN_A_YEAR: f64 = 365.2425;
/// Leap years move one day of the calendar about the mean year by less than this.
const LEAP_DRIFT: f64 = 2.5 / DAYS_IN_A_YEAR;
/// The first of January 1970 was a Thursday, and a week starts on Monday.
const FIRST_WEEKDAY: f64 = 3.0;

/// The years since the median instant, and an indicator of missing values if training had any. Then
/// the sine and the cosine of each cycle, so that its end lies beside its start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Date {
    /// In seconds since 1970.
    pub(crate) instant: Number,
    pub(crate) cycles: Vec<Cycle>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cycle {
    Year,
    Week,
    Day,
}

impl Cycle {
    pub fn name(self) -> &'static str {
        match self {
            Self::Year => "time of year",
            Self::Week => "day of week",
            Self::Day => "time of day",
        }
    }

    /// From 0 at the cycle's start to 1 at its end.
    fn place(self, seconds: f64) -> f64 {
        let day = seconds.div_euclid(SECONDS_IN_A_DAY);
        let (time, period) = match self {
            Self::Year => (day, DAYS_IN_A_YEAR),
            Self::Week => (day + FIRST_WEEKDAY, 7.0),
            Self::Day => (seconds, SECONDS_IN_A_DAY),
        };
        time.rem_euclid(period) / period
    }

    fn varies(self, instants: &[f64]) -> bool {
        let slack = if self == Self::Year { LEAP_DRIFT } else { 0.0 };
        instants.iter().any(|&instant| {
            let apart = (self.place(instant) - self.place(instants[0])).abs();
            apart.min(1.0 - apart) > slack
        })
    }
}

impl Date {
    /// From seconds since 1970, with NaN for a missing value.
    pub(super) fn fit(mut instants: Vec<f64>) -> Self {
        let cell = |&it: &f64| if it.is_nan() { Cell::Missing } else { Cell::Number(it) };
        let instant = Number::fit(instants.iter().map(cell), instants.len());
        instants.retain(|instant| !instant.is_nan());
        let mut cycles = vec![Cycle::Year, Cycle::Week, Cycle::Day];
        cycles.retain(|cycle| cycle.varies(&instants));
        Self { instant, cycles }
    }

    pub(super) fn width(&self) -> usize {
        self.instant.width() + 2 * self.cycles.len()
    }

    pub(super) fn names(&self, column: &str) -> Vec<String> {
        let mut names = self.instant.names(column);
        names[0] = format!("{column}: years from {}", written_date(self.instant.median));
        for cycle in &self.cycles {
            names.extend(["sine", "cosine"].map(|it| format!("{column}: {} ({it})", cycle.name())));
        }
        names
    }

    pub(super) fn is_sound(&self) -> bool {
        self.instant.is_sound()
            && self.instant.words.is_none()
            && self.cycles.is_sorted_by(|a, b| a < b)
    }

    /// A missing value, which is NaN, lies at the median and at the centre of each cycle.
    pub(super) fn encode(&self, seconds: f64, mut set: impl FnMut(usize, f64)) {
        if seconds.is_nan() {
            return set(1, f64::from(self.instant.flagged));
        }
        set(0, (seconds - self.instant.median) / (SECONDS_IN_A_DAY * DAYS_IN_A_YEAR));
        for (cycle, place) in self.cycles.iter().zip((self.instant.width()..).step_by(2)) {
            let (sine, cosine) = (TAU * cycle.place(seconds)).sin_cos();
            set(place, sine);
            set(place + 1, cosine);
        }
    }
}

/// An instant as a date, a time of day or both, to the second.
pub(crate) fn written_date(seconds: f64) -> String {
    let format = match seconds.floor() {
        0.0..SECONDS_IN_A_DAY => "%T",
        whole if whole % SECONDS_IN_A_DAY == 0.0 => "%F",
        _ => "%F %T",
    };
    match Timestamp::from_second(seconds.floor() as i64) {
        Ok(instant) => instant.strftime(format).to_string(),
        Err(_) => format!("{seconds:e} seconds since 1970"),
    }
}
