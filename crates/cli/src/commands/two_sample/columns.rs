//! Which columns differ, as pictures.

use std::collections::BTreeMap;

use rkbs::plot::{Axis, Dots, Figure, Lines, Series};
use rkbs::two_sample::ColumnTest;
use rkbs::{Points, Result};
use rkbs_kernel::Cell;

use crate::console::number;

const LISTED: usize = 14;
const DRAWN: usize = 4;
const MOST_LEVELS: usize = 10;
const MOST_STEPS: usize = 400;

/// The tests of single columns, the most significant first.
pub(super) struct Columns<'a> {
    pub tests: &'a [ColumnTest],
    pub alpha: f64,
}

impl Columns<'_> {
    pub fn differing(&self) -> impl Iterator<Item = &ColumnTest> {
        self.tests.iter().filter(|test| test.p_value <= self.alpha)
    }

    /// Adds the size of each change, and both samples' distributions of the columns that differ most.
    pub fn draw(&self, mut figure: Figure, samples: [(&str, &Points); 2]) -> Result<Figure> {
        let shown = self.tests.len().min(LISTED);
        let (count, all) = (self.differing().count(), self.tests.len());
        let cut =
            if shown < all { format!("; the first {shown} are shown") } else { String::new() };
        let chart = Dots::new(Axis::new("change, as a share of the rows").include(0.0))
            .title("Which columns differ")
            .subtitle(format!("{count} of {all} columns, allowing for all{cut}"));
        let dot = |chart: Dots, test: &ColumnTest| {
            let side = if test.p_value <= self.alpha { "up to" } else { "above" };
            chart.group(format!("p-value {side} {}", self.alpha)).dot(&test.name, test.change, 0.0)
        };
        figure = figure.panel(self.tests[..shown].iter().fold(chart, dot))?;
        for test in self.differing().take(DRAWN) {
            let name = test.name.clone();
            let subtitle = format!("p-value {}", number(test.p_value));
            figure = match samples.iter().any(|sample| sample.1.levels(test.column).is_some()) {
                true => figure.panel(levels(samples, test.column).title(name).subtitle(subtitle)),
                false => figure.panel(numbers(samples, test.column, &name).subtitle(subtitle)),
            }?;
        }
        Ok(figure)
    }
}

/// Both distribution functions. One stops short of 1 by its share of missing values.
fn numbers(samples: [(&str, &Points); 2], column: usize, name: &str) -> Lines {
    let up = Axis::new("share of rows up to the value").include(0.0).include(1.0);
    let mut chart = Lines::new(Axis::new(name), up).title(name);
    for (name, x) in samples {
        let mut values =
            Vec::from_iter(x.rows().map(|row| row.get(column)).filter(|v| !v.is_nan()));
        values.sort_by(f64::total_cmp);
        let stride = values.len().div_ceil(MOST_STEPS).max(1);
        let mut corners = Vec::new();
        for (run, at) in values.chunks(stride).zip((0..).step_by(stride)) {
            let rows = [at, at + run.len()].map(|rows| rows as f64 / x.len() as f64);
            corners.extend([(run[0], rows[0]), (run[run.len() - 1], rows[1])]);
        }
        let (across, up): (Vec<_>, Vec<_>) = corners.into_iter().unzip();
        chart = chart.series(Series::new(name, &across, &up));
    }
    chart
}

/// The shares of the levels that differ most.
fn levels(samples: [(&str, &Points); 2], column: usize) -> Dots {
    let mut shares: BTreeMap<String, [f64; 2]> = BTreeMap::new();
    for (side, (_, x)) in samples.iter().enumerate() {
        for row in x.rows() {
            let level = match x.cell(column, row.get(column)) {
                Cell::Level(name) => name.into(),
                Cell::Number(number) => number.to_string(),
                Cell::Missing => "(missing)".into(),
            };
            shares.entry(level).or_default()[side] += 1.0 / x.len() as f64;
        }
    }
    let mut shares = Vec::from_iter(shares);
    let difference = |[first, second]: [f64; 2]| (first - second).abs();
    shares.sort_by(|a, b| difference(b.1).total_cmp(&difference(a.1)));
    let mut chart = Dots::new(Axis::new("share of rows").include(0.0));
    for (level, shares) in shares.iter().take(MOST_LEVELS) {
        for ((name, _), share) in samples.into_iter().zip(shares) {
            chart = chart.group(name).dot(level, *share, 0.0);
        }
    }
    chart
}
